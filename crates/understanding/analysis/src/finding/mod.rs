//! Findings: what is wrong, where, on what evidence, and what a fix would gain.

mod candidate;
mod fact;
mod key;
mod ranking;
mod rule;

pub(crate) use candidate::{Candidate, Context};
use drawscope_capture::Estimate;
pub use fact::Fact;
pub(crate) use key::without_frame_number;
pub(crate) use ranking::rank;
pub use rule::{Cause, Evidence, Rule};
use serde::{Deserialize, Serialize};

use crate::Wording;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// From 1.
    pub rank: u32,
    /// Unique in the frame, and the same for the same problem in another capture of the app.
    pub key: String,
    pub rule: Rule,
    pub cause: Cause,
    pub evidence: Evidence,
    /// The draw, or the costliest of several. Absent for a finding about a pass.
    pub api_id: Option<u64>,
    /// All the draws that it is about, in order.
    pub api_ids: Vec<u64>,
    pub pass_id: Option<u32>,
    /// The texture or attachment that it is about.
    pub image_id: Option<u64>,
    pub subject: Subject,
    /// Present only when it was measured.
    pub saving: Option<Estimate>,
    /// The saving as a part of the frame, from 0 to 1. Counters give this and no time.
    pub saving_share: Option<f64>,
    /// What the finding rests on.
    pub facts: Vec<Fact>,
    /// In English. [`Finding::wording`] gives other languages.
    pub text: Wording,
}

/// Where a finding is, in the app's own words where it has any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// The debug label, or the name of the pipeline, mesh or pass.
    pub name: Option<String>,
    /// The label of the draw, or of the costliest of several.
    pub category: Option<String>,
    /// The call: the draw, or the one that began the pass.
    pub call: Option<String>,
}
