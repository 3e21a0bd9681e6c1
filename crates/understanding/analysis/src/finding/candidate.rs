//! What a rule is given, and what it hands back before ranking.

use drawscope_capture::Estimate;

use super::{Evidence, Fact, Rule};
use crate::Thresholds;
use crate::flow::Flow;
use crate::view::FrameView;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub view: &'a FrameView<'a>,
    pub flow: &'a Flow,
    pub limits: &'a Thresholds,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub rule: Rule,
    pub evidence: Evidence,
    /// Draw indices, ascending; empty for a finding about a pass.
    pub draws: Vec<usize>,
    pub pass_id: Option<u32>,
    pub image_id: Option<u64>,
    pub saving: Option<Estimate>,
    pub saving_share: Option<f64>,
    /// Orders findings that have no saving: the part of the frame at stake, if that is known.
    pub stake: f64,
    pub facts: Vec<Fact>,
    /// Advice that may add to a measured finding, but is no finding by itself.
    pub only_explains: bool,
}

impl Candidate {
    pub fn of_draws(view: &FrameView<'_>, rule: Rule, evidence: Evidence, draws: &[usize]) -> Self {
        let mut passes = draws.iter().map(|&index| view.draw(index).pass_id);
        let pass_id =
            passes.next().flatten().filter(|&first| passes.all(|pass| pass == Some(first)));
        let share = view.costs.share(draws).map(|share| view.within_pass(pass_id, share));
        Self {
            evidence,
            draws: draws.to_vec(),
            pass_id,
            stake: share.unwrap_or(0.0),
            facts: share.map(|share| Fact::CostShare { share }).into_iter().collect(),
            ..Self::of_pass(rule, 0)
        }
    }

    pub fn of_pass(rule: Rule, pass_id: u32) -> Self {
        Self {
            rule,
            evidence: Evidence::Heuristic,
            draws: Vec::new(),
            pass_id: Some(pass_id),
            image_id: None,
            saving: None,
            saving_share: None,
            stake: 0.0,
            facts: Vec::new(),
            only_explains: false,
        }
    }

    pub fn with(mut self, facts: impl IntoIterator<Item = Fact>) -> Self {
        self.facts.extend(facts);
        self
    }

    pub fn saving(self, view: &FrameView<'_>, saving: Option<Estimate>) -> Self {
        let saving_share = saving.and_then(|saving| view.share_of_ns(saving.ns));
        let saving_share = saving_share.map(|share| view.within_pass(self.pass_id, share));
        Self { saving, saving_share, ..self }
    }
}
