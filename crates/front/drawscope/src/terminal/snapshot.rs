//! The parts of a snapshot that several commands print.

use console::style;
use drawscope_capture::Label;
use drawscope_service::top::{CostUnit, ExperimentRow, FindingRow, Saving, SnapshotSummary, Time};

use super::clean;
use super::layout::wrap;
use super::numbers::{amount, count, counted, duration, interval, percent};

/// "snapshot 3: vkcube, frame 12"
pub fn title(snapshot: &SnapshotSummary) -> String {
    let id = snapshot.snapshot_id.map_or("capture file".to_owned(), |id| format!("snapshot {id}"));
    let frame = snapshot.frame_number.map(|number| format!(", frame {number}"));
    format!("{id}: {}{}", clean(&snapshot.name), frame.unwrap_or_default())
}

/// The frame's time, else its clocks.
pub fn frame_cost(snapshot: &SnapshotSummary) -> Option<String> {
    let clocks = snapshot.clocks.map(|clocks| format!("{} clocks", amount(clocks.0)));
    let mark = if is_rough(snapshot) { "~" } else { "" };
    Some(mark.to_owned() + &snapshot.time.gpu_ns.map(duration).or(clocks)?)
}

/// Of the figure that `frame_cost` gives, which is a time even where draws are ranked by clocks.
pub fn is_rough(snapshot: &SnapshotSummary) -> bool {
    snapshot.is_rough
        && (snapshot.time.gpu_ns.is_none() || snapshot.cost_unit == Some(CostUnit::Ns))
}

pub fn is_estimate(time: &Time) -> bool {
    time.method.as_deref() == Some("estimated")
}

/// "1.23 ms (1.20 to 1.27 ms)"
pub fn time_with_interval(time: &Time) -> Option<String> {
    let mark = if is_estimate(time) { "~" } else { "" };
    Some(format!("{mark}{}", with_interval(time.gpu_ns?, time.gpu_ns_low, time.gpu_ns_high)))
}

/// "saves 1.23 ms (1.20 to 1.27 ms), 9.8% of the frame". A gain within the noise is not called one.
pub fn saving(saving: &Saving) -> Option<String> {
    let (low, high) = (saving.saving_ns_low, saving.saving_ns_high);
    let share = saving.saving_share.map(|share| format!("{} of the frame", percent(share.abs())));
    let Some(ns) = saving.saving_ns else {
        return share.map(|share| format!("saves about {share}"));
    };
    if low.zip(high).is_some_and(|(low, high)| low <= 0.0 && high >= 0.0) {
        return Some(format!("no change beyond the noise: {}", with_interval(ns, low, high)));
    }
    let time = if ns < 0.0 {
        format!("costs {}", with_interval(-ns, high.map(|it| -it), low.map(|it| -it)))
    } else {
        format!("saves {}", with_interval(ns, low, high))
    };
    Some(share.map_or(time.clone(), |share| format!("{time}, {share}")))
}

fn with_interval(ns: f64, low: Option<f64>, high: Option<f64>) -> String {
    let interval = interval(low, high).map(|interval| format!(" ({interval})"));
    duration(ns) + &interval.unwrap_or_default()
}

/// What is wrong and where, the gain, and what to do. With `explain`, what it rests on too.
/// `same_advice_as` is the rank of a finding above whose advice need not be repeated.
pub fn finding(finding: &FindingRow, explain: bool, same_advice_as: Option<u32>) -> String {
    let (title, subject) = (clean(&finding.title), clean(&finding.subject));
    let gain = saving(&finding.saving)
        .map_or_else(|| style("saving not measured".to_owned()).dim(), |gain| style(gain).green());
    let basis = clean(&format!("[{}, {}]", finding.cause, finding.evidence));
    let mut text = format!("{:>3}. {}: {subject}\n", finding.rank, style(title).bold());
    text += &format!("     {gain} {}\n", style(basis).dim());
    if explain {
        text += &wrap(&clean(&finding.explanation), 5);
    }
    text + &wrap(
        &same_advice_as.map_or(clean(&finding.advice), |rank| format!("As for {rank}.")),
        5,
    )
}

/// What an experiment gained, or why it could not run, and what it did to the image.
pub fn outcome(experiment: &ExperimentRow) -> String {
    let not_run = || {
        let reason = experiment.saving.reason.as_deref().unwrap_or("no reason was given");
        format!("not measured: {}", clean(reason))
    };
    let mut parts = vec![saving(&experiment.saving).unwrap_or_else(not_run)];
    if experiment.changes_other_draws {
        parts.push("this includes its effect on other draws".to_owned());
    }
    match (experiment.changed_pixels, experiment.pixels, experiment.max_difference) {
        (Some(0), ..) => parts.push("the image is the same".to_owned()),
        (Some(changed), Some(all), Some(most)) => parts.push(format!(
            "changes {} of {} pixels, by at most {}",
            count(changed),
            count(all),
            amount(most)
        )),
        _ => {}
    }
    parts.join("; ")
}

/// "draw 41", "12 draws"
pub fn draws_of(experiment: &ExperimentRow) -> String {
    match experiment.api_ids[..] {
        [api_id] => format!("draw {api_id}"),
        _ => counted(experiment.api_ids.len(), "draw", "draws"),
    }
}

/// "Scene / Opaque: Water (rule, confidence 0.80)"
pub fn label(label: &Label) -> String {
    let mut text = label.category.clone();
    for (mark, part) in [(" / ", &label.subcategory), (": ", &label.detail)] {
        if !part.is_empty() {
            text += &format!("{mark}{part}");
        }
    }
    clean(&format!("{text} ({}, confidence {:.2})", label.source, label.confidence))
}
