//! What a comparison says.

use serde::Serialize;

use crate::CostUnit;
use crate::wording::numbers;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Diff {
    /// Of every cost; null when the sides have no measure of cost in common.
    pub unit: Option<CostUnit>,
    pub frame: CostChange,
    /// The share by which the machine ran slower for the new side. It is taken out of the deltas.
    pub drift: Option<f64>,
    pub noise: RunNoise,
    /// Why the costs of the two sides cannot be compared fairly.
    pub obstacles: Vec<String>,
    pub notes: Vec<String>,
    pub counts: PairCounts,
    /// What made the new side slow, if it is a spike and the base side its normal frame.
    pub spike: Option<super::SpikeAccount>,
    /// In the new side's order, and then those that were removed.
    pub passes: Vec<PassDiff>,
    /// Changes beyond the noise first, then draws whose work differs, each by the size of its delta.
    pub draws: Vec<DrawDiff>,
    /// Left to a caller that can turn shaders into text.
    pub shader_edits: Vec<ShaderEdit>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ShaderEdit {
    pub stage: String,
    pub base_shader_id: u64,
    pub new_shader_id: u64,
    /// The hunks of a unified diff of the two sources; null with a `reason`.
    pub diff: Option<String>,
    pub reason: Option<String>,
}

/// How much the machine's speed differs from one run of the app to the next.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunNoise {
    pub base_runs: usize,
    pub new_runs: usize,
    /// The runs of the two sides took turns, so slow drift fell on both alike.
    pub is_interleaved: bool,
    /// One standard deviation, as a share of the time.
    pub deviation: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PairCounts {
    pub paired: usize,
    pub added: usize,
    pub removed: usize,
    /// Of the paired draws, those that changed places, and those whose work differs.
    pub moved: usize,
    pub changed: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CostChange {
    /// As measured.
    pub base: Option<f64>,
    pub new: Option<f64>,
    /// Of a pass, in the new side's fastest run; of the frame, with each pass at its fastest.
    #[serde(skip)]
    pub least_new: Option<f64>,
    /// How much more the new side costs at the base side's machine speed, with its 95% interval.
    pub delta: Option<f64>,
    pub delta_low: Option<f64>,
    pub delta_high: Option<f64>,
    /// `delta` is that of the draw's pass, in which nothing else changed and which was timed better.
    pub is_of_pass: bool,
    /// `delta` as a share of the base frame.
    pub share: Option<f64>,
    pub verdict: CostVerdict,
    /// Why it is `unmeasured`.
    pub reason: Option<String>,
    /// Draws without a cost, which `delta` leaves out.
    pub gap: Option<CostGap>,
}

/// Draws that have no cost on a side, where a pass's cost is the sum of its draws'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CostGap {
    /// How many have none on the base side.
    pub base_draws: usize,
    /// How many have none on the new side.
    pub new_draws: usize,
    /// The part of `base` that belongs to draws with no cost on the new side.
    pub base_cost: f64,
    /// The part of `new` that belongs to draws with no cost on the base side.
    pub new_cost: f64,
}

/// `slower` and `faster` allow for the number of things compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CostVerdict {
    Slower,
    Faster,
    WithinNoise,
    #[default]
    Unmeasured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PairStatus {
    Paired,
    Added,
    Removed,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PassDiff {
    pub name: String,
    pub status: PairStatus,
    pub base_pass_id: Option<u32>,
    pub new_pass_id: Option<u32>,
    pub base_draw_count: Option<usize>,
    pub new_draw_count: Option<usize>,
    pub cost: CostChange,
    pub drift: Option<PassDrift>,
    /// Nothing that a capture records differs, in the pass or in any of its draws.
    pub is_same_work: bool,
    pub differences: Vec<Difference>,
}

/// How much longer the work that did not change took on the new side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PassDrift {
    pub share: f64,
    /// It is more than the noise between runs accounts for, and the runs are too few to say whether
    /// the machine or the build is the cause.
    pub is_unexplained: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawDiff {
    pub name: String,
    pub marker: Option<String>,
    pub status: PairStatus,
    pub is_moved: bool,
    pub base: Option<DrawPlace>,
    pub new: Option<DrawPlace>,
    pub cost: CostChange,
    /// Those likeliest to change its cost first.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawPlace {
    pub api_id: u64,
    pub draw_index: usize,
    pub pass_id: Option<u32>,
    /// Its cost in that snapshot was estimated, not measured.
    pub is_estimated: bool,
}

/// One way in which the work of a pair differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Difference {
    pub kind: DifferenceKind,
    /// "texture Grain: 16×16 → 4096×4096". It holds the app's own names.
    pub text: String,
    /// It is of a kind that animation causes too: a value, or a count that moved by under a tenth.
    pub is_slight: bool,
    /// The position in `shader_edits` of the change to the source.
    pub shader_edit: Option<usize>,
    #[serde(skip)]
    pub data: Option<DifferingData>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    Shader,
    Texture,
    Geometry,
    State,
    Attachment,
    Transfer,
    Coverage,
    Uniforms,
    Storage,
}

/// Names the blobs behind a difference, for a caller that can decode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferingData {
    /// Positions in the two pipelines' `stages`.
    Shader(usize, usize),
    /// Positions in the two draws' `uniforms`.
    Uniforms(usize, usize),
    /// Positions in the `bindings` of the two dispatches' replays.
    Storage(usize, usize),
}

impl PairStatus {
    pub(super) fn of(base: Option<usize>, new: Option<usize>) -> Self {
        match (base, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Paired,
        }
    }
}

impl CostGap {
    /// "2 draws with no cost on the new side"
    pub fn describe(&self) -> String {
        let sides = [(self.base_draws, "base"), (self.new_draws, "new")];
        let lacking = sides.into_iter().filter(|(draws, _)| *draws > 0);
        let parts: Vec<_> = lacking
            .map(|(draws, side)| format!("{} with no cost on the {side} side", draws_text(draws)))
            .collect();
        if parts.is_empty() {
            "draws that moved to or from another pass, and have no cost there".to_owned()
        } else {
            parts.join(" and ")
        }
    }
}

pub(super) fn draws_text(draws: usize) -> String {
    format!("{} draw{}", numbers::count(draws as f64), if draws == 1 { "" } else { "s" })
}

impl CostChange {
    pub fn is_beyond_noise(&self) -> bool {
        matches!(self.verdict, CostVerdict::Slower | CostVerdict::Faster)
    }

    pub(super) fn is_known(&self) -> bool {
        self.base.or(self.new).is_some()
    }

    /// "+412 µs (+301 to +523 µs), +9.2% of the frame"
    pub fn describe(&self, unit: Option<CostUnit>) -> String {
        let (Some(delta), Some(low), Some(high)) = (self.delta, self.delta_low, self.delta_high)
        else {
            return format!("not measured: {}", self.reason.as_deref().unwrap_or_default());
        };
        let [delta, low, high] = [delta, low, high].map(|cost| signed_cost(cost, unit));
        let share = self.share.map(|it| format!(", {:+.1}% of the frame", 100.0 * it));
        let source = if self.is_of_pass { ", going by its pass" } else { "" };
        let gap = self.gap.map_or(String::new(), |it| format!(", leaving out {}", it.describe()));
        format!("{delta} ({low} to {high}){}{source}{gap}", share.unwrap_or_default())
    }
}

impl DrawDiff {
    /// Whether there is anything to say of it.
    pub fn is_notable(&self) -> bool {
        self.cost.is_beyond_noise()
            || self.cost.gap.is_some()
            || self.is_other_work()
            || self.is_moved
    }

    /// Its index on each side.
    pub(super) fn places(&self) -> [Option<usize>; 2] {
        [self.base, self.new].map(|place| Some(place?.draw_index))
    }

    pub(crate) fn is_other_work(&self) -> bool {
        self.status != PairStatus::Paired || !self.differences.is_empty()
    }

    pub fn is_clearly_other_work(&self) -> bool {
        self.status != PairStatus::Paired || self.differences.iter().any(|it| !it.is_slight)
    }

    pub(crate) fn is_in(&self, pass: &PassDiff) -> bool {
        let holds = |place: Option<DrawPlace>, id| place.is_some_and(|it| it.pass_id == id);
        (pass.new_draw_count.is_some() && holds(self.new, pass.new_pass_id))
            || (pass.base_draw_count.is_some() && holds(self.base, pass.base_pass_id))
    }

    /// "Lake: fragment shader edited"
    pub(crate) fn summary(&self) -> String {
        match (self.status, self.differences.first()) {
            (PairStatus::Added, _) => format!("{} is new", self.name),
            (PairStatus::Removed, _) => format!("{} is gone", self.name),
            (_, Some(difference)) => format!("{}: {}", self.name, difference.text),
            (_, None) => self.name.clone(),
        }
    }

    pub(super) fn rank(&self) -> (bool, bool, bool, f64) {
        let size = self.cost.delta.unwrap_or(0.0).abs();
        (self.cost.is_beyond_noise(), self.is_clearly_other_work(), self.is_notable(), size)
    }
}

/// "1.20 ms", or "48,000 clocks".
pub fn cost_text(cost: f64, unit: Option<CostUnit>) -> String {
    match unit {
        Some(CostUnit::Clocks) => format!("{} clocks", numbers::count(cost)),
        _ => numbers::time(cost.round()),
    }
}

pub fn signed_cost(cost: f64, unit: Option<CostUnit>) -> String {
    format!("{}{}", if cost >= 0.5 { "+" } else { "" }, cost_text(cost, unit))
}
