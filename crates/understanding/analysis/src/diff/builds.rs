//! Tells the runs of one build from those of another, since an average of two builds is neither's.

use drawscope_capture::Frame;

use super::{CostChange, Diff, DifferenceKind, DrawDiff, PassDiff, diff, is_same_run};

/// A scene differs a little from run to run. Other work counts once it moves this much of the frame.
const LEAST_SHARE: f64 = 0.02;
/// Where values differ throughout a pass, only its time can tell, and a machine drifts up to this.
const MOST_DRIFT: f64 = 0.2;

/// The runs before `start` are not of the newest run's build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewestBuild {
    /// A position among the frames.
    pub start: usize,
    /// What changed after the last of those runs. It holds the app's own names.
    pub change: String,
}

/// `None` if all the runs among these frames, which are oldest first, do much the same work.
pub fn newest_build(frames: &[&Frame]) -> Option<NewestBuild> {
    let mut runs = frames.chunk_by(|a, b| is_same_run(a, b)).rev();
    let newest = runs.next()?;
    let mut start = frames.len() - newest.len();
    for run in runs {
        if let Some(change) = change_of_work(&diff(run, newest)) {
            return Some(NewestBuild { start, change });
        }
        start -= run.len();
    }
    None
}

fn change_of_work(diff: &Diff) -> Option<String> {
    let size = |cost: &CostChange| cost.share.unwrap_or(0.0).abs();
    let changed = || diff.draws.iter().filter(|draw| draw.is_other_work());
    let clear = || changed().filter(|draw| draw.is_clearly_other_work());
    let together: f64 = clear().filter_map(|draw| draw.cost.share).sum();
    let matters = |draw: &&DrawDiff| {
        let is_sure = draw.is_clearly_other_work() || draw.cost.is_beyond_noise();
        is_sure && size(&draw.cost) > LEAST_SHARE
    };
    let of_draws =
        changed().find(matters).or(clear().next().filter(|_| together.abs() > LEAST_SHARE));
    let of_pass = |pass: &PassDiff| {
        let has_moved = size(&pass.cost) > MOST_DRIFT;
        let mut own = pass.differences.iter();
        match own.find(|it| has_moved || it.kind == DifferenceKind::Attachment) {
            Some(difference) => Some(format!("{}: {}", pass.name, difference.text)),
            None => changed().find(|draw| has_moved && draw.is_in(pass)).map(DrawDiff::summary),
        }
    };
    diff.passes.iter().find_map(of_pass).or(of_draws.map(DrawDiff::summary))
}
