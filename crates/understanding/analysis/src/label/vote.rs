//! Weighs clues against each other.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scene,
    Terrain,
    Character,
    PostProcess,
    Vfx,
    Ui,
    Other,
}

impl Kind {
    pub fn category(self) -> &'static str {
        match self {
            Self::Scene => "Scene",
            Self::Terrain => "Terrain",
            Self::Character => "Character",
            Self::PostProcess => "PostProcess",
            Self::Vfx => "VFX",
            Self::Ui => "UI",
            Self::Other => "Other",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Clue {
    pub kind: Kind,
    /// How often a draw with this clue and no other is of this kind.
    pub strength: f64,
    pub reason: &'static str,
    pub subcategory: Option<&'static str>,
    /// It says what a draw is when nothing says otherwise, and so contradicts nothing: terrain
    /// and characters are opaque geometry too.
    pub is_fallback: bool,
}

impl Clue {
    pub fn new(kind: Kind, strength: f64, reason: &'static str) -> Self {
        Self { kind, strength, reason, subcategory: None, is_fallback: false }
    }

    pub fn named(self, subcategory: &'static str) -> Self {
        Self { subcategory: Some(subcategory), ..self }
    }

    pub fn fallback(self) -> Self {
        Self { is_fallback: true, ..self }
    }
}

pub struct Verdict {
    pub kind: Kind,
    pub confidence: f64,
    pub subcategory: Option<&'static str>,
    pub reasons: Vec<&'static str>,
}

/// No rule is ever certain; 1 is kept for the user's word.
const MOST_CONFIDENCE: f64 = 0.99;

impl Verdict {
    /// Clues that agree add up as independent witnesses do. A rival that is as well supported as
    /// the winner halves the confidence.
    pub fn of(clues: &[Clue]) -> Self {
        let has_specific = clues.iter().any(|clue| !clue.is_fallback);
        let contenders = || clues.iter().filter(|clue| clue.is_fallback != has_specific);
        let support = |kind: Kind| combined(contenders().filter(|clue| clue.kind == kind));
        let kinds = || contenders().map(|clue| clue.kind);
        let best = kinds().rev().max_by(|a, b| support(*a).total_cmp(&support(*b)));
        let kind = best.unwrap_or(Kind::Other);
        let rival = kinds().filter(|other| *other != kind).map(support).fold(0.0, f64::max);
        let agreeing = || clues.iter().filter(|clue| clue.kind == kind);
        let belief = combined(agreeing());
        let doubt = if rival > 0.0 { 0.5 * (rival / belief).powi(2) } else { 0.0 };
        Self {
            kind,
            confidence: (belief * (1.0 - doubt)).min(MOST_CONFIDENCE),
            subcategory: agreeing().find_map(|clue| clue.subcategory),
            reasons: agreeing().map(|clue| clue.reason).collect(),
        }
    }
}

fn combined<'a>(clues: impl Iterator<Item = &'a Clue>) -> f64 {
    1.0 - clues.map(|clue| 1.0 - clue.strength).product::<f64>()
}
