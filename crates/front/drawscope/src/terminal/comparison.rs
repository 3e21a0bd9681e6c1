//! A comparison of two builds.

use console::style;
use drawscope_service::compare::{
    Compared, ComparedSnapshot, CostChange, CostVerdict, Diff, Difference, DrawDiff, PairStatus,
    SpikeAccount, cost_text,
};

use super::clean;
use super::layout::{heading, wrap};
use super::numbers::{count, counted, duration};

const MOST_EDIT_LINES: usize = 40;
const MOST_PASSES: usize = 10;

pub fn describe(compared: &Compared) -> String {
    let diff = &compared.diff;
    let mut text = sides(compared);
    for obstacle in &diff.obstacles {
        text +=
            &wrap(&format!("warning: these costs do not compare fairly: {}", clean(obstacle)), 0);
    }
    text.extend(diff.notes.iter().map(|note| wrap(&format!("note: {}", clean(note)), 0)));
    text.extend(diff.spike.as_ref().map(spike));
    text += "\n";
    text += &entry(diff, "Frame", &diff.frame, &[]);
    if let Some(drift) = diff.drift.filter(|drift| drift.abs() >= 0.005) {
        let way = if drift > 0.0 { "longer" } else { "less" };
        let said = format!(
            "Work in which no change was found took {:.1}% {way}. That is taken out of every \
             change as the machine's drift, though a cause that is not compared would look the same.",
            100.0 * drift.abs()
        );
        text += &wrap(&said, 10);
    }

    let mut passes: Vec<_> = diff.passes.iter().collect();
    passes.retain(|it| {
        it.cost.is_beyond_noise()
            || it.cost.gap.is_some()
            || it.status != PairStatus::Paired
            || !it.differences.is_empty()
    });
    passes.sort_by(|a, b| size(&b.cost).total_cmp(&size(&a.cost)));
    if !passes.is_empty() {
        text += &heading("Passes", &format!("{} of {} changed", passes.len(), diff.passes.len()));
    }
    for pass in passes.iter().take(MOST_PASSES) {
        text += &entry(
            diff,
            &format!("{}{}", pass.name, status(pass.status)),
            &pass.cost,
            &pass.differences,
        );
    }

    let counts = diff.counts;
    let [paired, changed, moved, added, removed] =
        [counts.paired, counts.changed, counts.moved, counts.added, counts.removed]
            .map(|it| count(it as u64));
    let remark = format!(
        "{paired} paired ({changed} changed, {moved} moved), {added} added, {removed} removed"
    );
    text += &heading("Draws", &remark);
    text.extend(
        diff.draws.iter().map(|draw| entry(diff, &draw_name(draw), &draw.cost, &draw.differences)),
    );
    if compared.unlisted_draws > 0 {
        text += &format!(
            "and {}: raise --count to see them\n",
            counted(compared.unlisted_draws, "more draw", "more draws")
        );
    } else if diff.draws.is_empty() {
        text += "No draw differs in what is compared, or in its cost beyond the noise.\n";
    }
    text + &shader_edits(diff, diff.draws.iter())
}

pub fn spike(spike: &SpikeAccount) -> String {
    let number =
        spike.frame_number.map_or("A frame".to_owned(), |number| format!("Frame {number}"));
    let title = format!("{number} took {}", duration(spike.ns));
    let mut text =
        heading(&title, &format!("where a normal one takes {}", duration(spike.normal_ns)));
    for cause in &spike.causes {
        let lines = wrap(&clean(&cause.text), 12);
        text += &format!("{:>10}  {}", format!("+{}", duration(cause.ns)), lines.trim_start());
    }
    text
}

pub fn sides(compared: &Compared) -> String {
    let runs = |runs| format!(", {}", counted(runs, "run", "runs"));
    let noise = compared.diff.noise;
    format!(
        "base: {}{}\nnew:  {}{}\n",
        side(&compared.base),
        runs(noise.base_runs),
        side(&compared.new),
        runs(noise.new_runs)
    )
}

/// "main (snapshots 3, 4, 5)"
pub fn side(snapshots: &[ComparedSnapshot]) -> String {
    let ids: Option<Vec<_>> =
        snapshots.iter().map(|it| Some(it.snapshot_id?.to_string())).collect();
    let which = match ids {
        Some(ids) => {
            format!("snapshot{} {}", if ids.len() == 1 { "" } else { "s" }, ids.join(", "))
        }
        None => counted(snapshots.len(), "capture", "captures"),
    };
    format!("{} ({which})", clean(snapshots.last().map_or("", |it| &it.name)))
}

/// Those of these draws, each once.
pub fn shader_edits<'a>(diff: &Diff, draws: impl Iterator<Item = &'a DrawDiff>) -> String {
    let (mut text, mut shown) = (String::new(), Vec::new());
    for draw in draws {
        for at in draw.differences.iter().filter_map(|it| it.shader_edit) {
            if shown.contains(&at) {
                continue;
            }
            shown.push(at);
            let edit = &diff.shader_edits[at];
            let remark = format!("shader {} → {}", edit.base_shader_id, edit.new_shader_id);
            text +=
                &heading(&format!("The {} shader of {}", edit.stage, clean(&draw.name)), &remark);
            text.extend(
                edit.reason.as_ref().map(|why| wrap(&format!("No diff: {}", clean(why)), 0)),
            );
            let lines: Vec<_> = edit.diff.iter().flat_map(|it| it.lines()).collect();
            for line in
                lines.iter().take(MOST_EDIT_LINES).map(|it| clean(&it.replace('\t', "    ")))
            {
                let styled = match line.chars().next() {
                    Some('+') => style(line).green(),
                    Some('-') => style(line).red(),
                    _ => style(line).dim(),
                };
                text += &format!("{styled}\n");
            }
            if lines.len() > MOST_EDIT_LINES {
                text += &format!(
                    "and {} more lines, which --json has\n",
                    lines.len() - MOST_EDIT_LINES
                );
            }
        }
    }
    text
}

fn entry(diff: &Diff, name: &str, cost: &CostChange, differences: &[Difference]) -> String {
    let verdict = match cost.verdict {
        CostVerdict::Slower => style("slower").red(),
        CostVerdict::Faster => style("faster").green(),
        CostVerdict::WithinNoise => style("in noise").dim(),
        CostVerdict::Unmeasured if cost.delta.is_some() => style("unknown").yellow(),
        CostVerdict::Unmeasured => style("no cost").dim(),
    };
    let costs =
        [cost.base, cost.new].map(|it| it.map_or("none".to_owned(), |it| cost_text(it, diff.unit)));
    let mut text = format!(
        "{verdict:<8}  {}  {}\n",
        style(clean(name)).bold(),
        style(costs.join(" → ")).dim()
    );
    text += &wrap(&clean(&cost.describe(diff.unit)), 10);
    text.extend(differences.iter().map(|it| wrap(&clean(&it.text), 10)));
    text
}

fn draw_name(draw: &DrawDiff) -> String {
    let mut ids: Vec<_> =
        [draw.base, draw.new].iter().flatten().map(|it| it.api_id.to_string()).collect();
    ids.dedup();
    let moved = if draw.is_moved { ", moved" } else { "" };
    let is_estimated = [draw.base, draw.new].iter().flatten().any(|it| it.is_estimated);
    let estimated = if is_estimated { ", estimated" } else { "" };
    let name = draw.marker.as_ref().unwrap_or(&draw.name);
    format!("{name} (draw {}){}{moved}{estimated}", ids.join(" → "), status(draw.status))
}

fn status(status: PairStatus) -> &'static str {
    match status {
        PairStatus::Paired => "",
        PairStatus::Added => ", added",
        PairStatus::Removed => ", removed",
    }
}

fn size(cost: &CostChange) -> f64 {
    cost.delta.unwrap_or(0.0).abs()
}
