//! What each draw is, in pysdp's vocabulary.
//!
//! Two questions are kept apart: what the draw's pass is for (`purpose`), and what the draw shows.
//! The second is a vote between clues from names (`names`) and from state and data (`structure`).

mod names;
mod purpose;
mod structure;
mod tags;
mod traits;
mod vote;
mod words;

use drawscope_capture::{Draw, Label};
use rustc_hash::FxHashMap;

use self::names::Names;
use self::purpose::Purpose;
use self::traits::Traits;
use self::vote::{Clue, Kind, Verdict};
use crate::Inputs;
use crate::flow::Flow;
use crate::view::FrameView;

/// Every category that the rules give.
pub const CATEGORIES: [&str; 10] = [
    "Scene",
    "Terrain",
    "Character",
    "PostProcess",
    "VFX",
    "UI",
    "Other",
    "Scene(Shadow)",
    "Terrain(Shadow)",
    "Character(Shadow)",
];

/// A label below this rests on no more than a default.
pub const LOW_CONFIDENCE: f64 = 0.6;

pub fn label_draws(view: &FrameView<'_>, flow: &Flow, inputs: Inputs<'_>) -> Vec<Label> {
    let mut names = Names::new(view, inputs.blobs);
    let purposes = purpose::of_passes(view, flow, &mut names);
    let mut readings = Vec::with_capacity(view.frame.draws.len());
    for draw in &view.frame.draws {
        let traits = Traits::of(view, flow, draw);
        let purpose = purpose::of_draw(draw, &traits, &purposes, names.of_markers(draw));
        let mut clues = names.clues(draw, &traits);
        clues.extend(structure::clues(&traits, purpose.is_some()));
        readings.push(Reading { traits, purpose, clues });
    }
    lend_kinds_to_depth_draws(view, &mut readings);
    let label = |(draw, reading): (&Draw, Reading)| match inputs.corrections.get(&draw.api_id()) {
        Some(label) if label.source == "llm" => label.clone(),
        Some(label) => Label { confidence: 1.0, source: "user".to_owned(), ..label.clone() },
        None => {
            let imported = draw.label.clone().filter(|label| !label.category.is_empty());
            imported.unwrap_or_else(|| reading.into_label())
        }
    };
    view.frame.draws.iter().zip(readings).map(label).collect()
}

struct Reading {
    traits: Traits,
    /// Set for a draw that lays down depth or casts a shadow.
    purpose: Option<Purpose>,
    clues: Vec<Clue>,
}

impl Reading {
    fn into_label(self) -> Label {
        let verdict = Verdict::of(&self.clues);
        let is_shadow = self.purpose.is_some_and(|purpose| purpose.is_shadow);
        let category = match (verdict.kind, is_shadow) {
            (Kind::Terrain, true) => "Terrain(Shadow)",
            (Kind::Character, true) => "Character(Shadow)",
            (_, true) => "Scene(Shadow)",
            (kind, false) => kind.category(),
        };
        let subcategory = match self.purpose {
            Some(_) if is_shadow => "ShadowDepth",
            Some(_) => "DepthOnly",
            None => {
                verdict.subcategory.unwrap_or(structure::subcategory(verdict.kind, &self.traits))
            }
        };
        let confidence = verdict.confidence * self.purpose.map_or(1.0, |it| it.confidence);
        let mut reasons: Vec<&str> = self.purpose.iter().map(|purpose| purpose.reason).collect();
        reasons.extend(&verdict.reasons);
        Label {
            category: category.to_owned(),
            subcategory: subcategory.to_owned(),
            detail: reasons.join("; "),
            reason_tags: tags::of(&self.traits, verdict.kind, subcategory),
            confidence: (confidence * 100.0).round() / 100.0,
            source: "rule".to_owned(),
            bottleneck_text: None,
        }
    }
}

/// A depth-only draw has few clues of its own, but its mesh is usually drawn in colour as well.
fn lend_kinds_to_depth_draws(view: &FrameView<'_>, readings: &mut [Reading]) {
    let mesh = |draw: &Draw| {
        let indices = draw.index_buffer.map(|it| (it.buffer_id, it.offset));
        let vertices = draw.vertex_buffers.first().map(|it| (it.buffer_id, it.offset));
        let (arguments, elements) = (draw.arguments, view.elements(draw));
        Some((indices.or(vertices)?, arguments.first_index, arguments.first_vertex, elements))
    };
    // A mesh that is drawn as two kinds, as a plain cube may be, says nothing.
    let mut kinds: FxHashMap<_, Option<(Kind, f64)>> = FxHashMap::default();
    for (draw, reading) in view.frame.draws.iter().zip(&*readings) {
        if let Some(mesh) = mesh(draw).filter(|_| reading.purpose.is_none()) {
            let verdict = Verdict::of(&reading.clues);
            let known = kinds.entry(mesh).or_insert(Some((verdict.kind, verdict.confidence)));
            *known = known.filter(|(kind, _)| *kind == verdict.kind);
        }
    }
    for (draw, reading) in view.frame.draws.iter().zip(readings) {
        let lent =
            mesh(draw).filter(|_| reading.purpose.is_some()).and_then(|it| *kinds.get(&it)?);
        if let Some((kind @ (Kind::Terrain | Kind::Character), confidence)) = lent {
            reading.clues.push(Clue::new(kind, confidence, "its mesh is also drawn in colour"));
        }
    }
}
