//! `drawscope top`

use std::collections::HashMap;

use anyhow::Result;
use console::style;
use drawscope_service::top::{CostUnit, Count, Grouping, SnapshotSummary, Time, Top, TopRequest};

use super::one_of;
use crate::Status;
use crate::context::Context;
use crate::terminal::layout::{Table, bar, heading, terminal_width, wrap};
use crate::terminal::numbers::{amount, count, counted, duration, interval, percent};
use crate::terminal::{clean, snapshot};

/// Findings beyond these are left to `--count`, so that the tables stay on the screen.
const USUAL_FINDINGS: usize = 5;

/// Show a frame's findings, and its costliest passes and draws
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file [default: the newest]
    snapshot: Option<String>,
    /// How many rows of each kind [default: 10, and 5 findings]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// Show every row
    #[arg(long, conflicts_with = "count")]
    all: bool,
    /// Add up the draws by this, in place of the passes and draws
    #[arg(long, value_name = "GROUP", value_parser = one_of(Grouping::ALL.map(|by| (by.as_str(), by))))]
    by: Option<Grouping>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let count = if args.all { Some(usize::MAX) } else { args.count };
    let request = TopRequest { count: count.unwrap_or(TopRequest::default().count), by: args.by };
    let top = context.service()?.top(args.snapshot.as_deref(), &request)?;
    context.print(&top, |top| describe(top, count.unwrap_or(USUAL_FINDINGS)))?;
    Ok(context.status_after(&top.snapshot.failed_stages))
}

fn describe(top: &Top, finding_count: usize) -> String {
    let tables = match top.grouped_by {
        Some(by) => groups(top, by),
        None => passes(top) + &draws(top),
    };
    header(&top.snapshot) + &findings(top, finding_count) + &replacements(top) + &tables
}

fn header(summary: &SnapshotSummary) -> String {
    let mut text = format!("{}\n", style(snapshot::title(summary)).bold());
    let app = summary.app.as_ref().filter(|app| **app != summary.name);
    let facts = [app, summary.api.as_ref(), summary.gpu.as_ref(), summary.device_model.as_ref()];
    text += &wrap(&clean(&facts.into_iter().flatten().cloned().collect::<Vec<_>>().join(", ")), 0);

    let cost = snapshot::time_with_interval(&summary.time)
        .filter(|_| !snapshot::is_rough(summary))
        .or_else(|| snapshot::frame_cost(summary));
    let cost = cost.unwrap_or_else(|| "not measured".to_owned());
    let draws = counted(summary.draw_count, "draw", "draws");
    let passes = counted(summary.pass_count, "pass", "passes");
    text += &format!("GPU frame: {}; {draws} in {passes}\n", style(cost).bold());

    if let Some(why) = &summary.partial {
        text += &style(wrap(&format!("Partial capture: {}", clean(why)), 0)).yellow().to_string();
    }
    if let Some(why) = &summary.throttled {
        text += &style(wrap(&format!("Throttled: {}", clean(why)), 0)).yellow().to_string();
    }
    let on_cpu = "This device draws on the CPU, so its times say little of any GPU's.".to_owned();
    let of_time =
        summary.time.reason.as_ref().filter(|_| summary.cost_unit != Some(CostUnit::Clocks));
    let of_time = of_time.map(|reason| format!("frame time: {reason}"));
    for note in
        summary.is_software.then_some(&on_cpu).into_iter().chain(&of_time).chain(&summary.notes)
    {
        text += &style(wrap(&format!("Note: {}", clean(note)), 0)).dim().to_string();
    }
    text
}

fn findings(top: &Top, most: usize) -> String {
    let shown = &top.findings[..top.findings.len().min(most)];
    let mut text = heading("Findings", &part_of(shown.len(), top.findings.len()));
    if top.findings.is_empty() {
        text += match (&top.snapshot.failed_stages[..], &top.snapshot.partial) {
            ([], None) => "  None.\n",
            ([], Some(_)) => "  None in the part that was captured.\n",
            _ => "  None, but the analysis did not finish.\n",
        };
    }
    let mut first_with_advice = HashMap::new();
    for finding in shown {
        let first = *first_with_advice.entry(&finding.advice).or_insert(finding.rank);
        text += &snapshot::finding(finding, false, Some(first).filter(|it| *it != finding.rank));
    }
    text
}

fn replacements(top: &Top) -> String {
    let mut text = String::new();
    for experiment in &top.replacements {
        let file = clean(experiment.replacement_file.as_deref().unwrap_or_default());
        let shader = experiment.shader_id.map(|id| format!(" for shader {id}")).unwrap_or_default();
        let draws = snapshot::draws_of(experiment);
        text += &format!("  {file}{shader}, {draws} in pass {}\n", experiment.pass_id);
        text += &wrap(&snapshot::outcome(experiment), 5);
    }
    if text.is_empty() { text } else { heading("Replaced shaders", "") + &text }
}

/// One row of any of the three tables.
struct Line<'a> {
    id: String,
    time: &'a Time,
    clocks: Option<Count>,
    share: Option<f64>,
    /// A sum that is largely estimated, or lacks a draw.
    is_rough: bool,
    /// What stands between the cost and the name.
    about: Vec<String>,
    name: &'a str,
}

fn passes(top: &Top) -> String {
    let lines = top.passes.iter().map(|pass| {
        let size = pass.width.zip(pass.height).map(|(width, height)| format!("{width}×{height}"));
        Line {
            id: pass.pass_id.to_string(),
            time: &pass.time,
            clocks: pass.clocks,
            share: pass.share,
            is_rough: pass.is_rough && pass.share.is_some(),
            about: vec![
                count(pass.draw_count as u64),
                size.unwrap_or_default(),
                clean(pass.category.as_deref().unwrap_or_default()),
            ],
            name: &pass.name,
        }
    });
    let title = heading("Passes", &part_of(top.passes.len(), top.snapshot.pass_count));
    table(top, title, ">pass", &[">draws", ">size", "category"], lines.collect())
}

fn draws(top: &Top) -> String {
    let lines = top.draws.iter().map(|draw| Line {
        id: draw.api_id.to_string(),
        time: &draw.time,
        clocks: draw.clocks,
        share: draw.share,
        is_rough: false,
        about: vec![
            draw.pass_id.map(|id| id.to_string()).unwrap_or_default(),
            clean(draw.category.as_deref().unwrap_or_default()),
        ],
        name: &draw.name,
    });
    let title = heading("Draws", &part_of(top.draws.len(), top.snapshot.draw_count));
    table(top, title, ">draw", &[">in pass", "category"], lines.collect())
}

fn groups(top: &Top, by: Grouping) -> String {
    let title = heading(&format!("By {}", by.as_str()), "");
    if top.groups.is_empty() {
        return format!("{title}  No draw has a {}.\n", by.as_str());
    }
    let times: Vec<_> =
        top.groups.iter().map(|it| Time { gpu_ns: it.gpu_ns, ..Time::default() }).collect();
    let lines = top.groups.iter().zip(&times).map(|(group, time)| {
        let unmeasured = group.draw_count.saturating_sub(group.measured_count);
        Line {
            id: group.group_id.map(|id| id.to_string()).unwrap_or_default(),
            time,
            clocks: group.clocks,
            share: group.share,
            is_rough: group.is_rough,
            about: vec![
                count(group.draw_count as u64),
                if unmeasured == 0 { String::new() } else { count(unmeasured as u64) },
            ],
            name: group.name.as_deref().unwrap_or_default(),
        }
    });
    table(top, title, &format!(">{}", by.as_str()), &[">draws", ">unmeasured"], lines.collect())
}

fn table(top: &Top, title: String, id: &str, about: &[&str], lines: Vec<Line>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let by_clocks = top.snapshot.cost_unit == Some(CostUnit::Clocks);
    let cost_of =
        |line: &Line| if by_clocks { line.clocks.map(|it| it.0) } else { line.time.gpu_ns };
    let most = lines.iter().filter_map(cost_of).fold(f64::MIN_POSITIVE, f64::max);
    let cost = if by_clocks { ">clocks" } else { ">time" };
    let mut table = Table::new(
        [&[id, cost, ">95% interval", ">share", "", "method"], about, &["name"]].concat(),
    );
    let mut reasons = Reasons::default();
    for line in &lines {
        let no_time = Time::default();
        let (time, cost) = (if by_clocks { &no_time } else { line.time }, cost_of(line));
        let is_estimate = line.is_rough || snapshot::is_estimate(time);
        let shown = cost.map_or("-".to_owned(), if by_clocks { amount } else { duration });
        let method = time.method.iter().map(|it| clean(it)).chain(reasons.mark(&time.reason));
        let figures = [
            if is_estimate { format!("~{shown}") } else { shown },
            interval(time.gpu_ns_low, time.gpu_ns_high).unwrap_or_default(),
            line.share.map(percent).unwrap_or_default(),
            cost.map(|cost| bar(cost / most, is_estimate)).unwrap_or_default(),
            method.collect::<Vec<_>>().join(" "),
        ];
        let figures = figures.map(|it| if is_estimate { style(it).dim().to_string() } else { it });
        let cells = [line.id.clone()].into_iter().chain(figures).chain(line.about.clone());
        table.row(cells.chain([clean(line.name)]));
    }
    let mut table = table.without_empty_columns();
    let spare = ["size", "category", "in pass", "draws", "95% interval"];
    let is_narrowed =
        terminal_width().is_some_and(|width| table.fit(width.saturating_sub(2), &spare));
    let mut text = title + &table.render(2);
    if is_narrowed {
        text += &footnote("A wider terminal shows more columns.");
    }
    if !by_clocks && lines.iter().any(|line| snapshot::is_estimate(line.time)) {
        text += &footnote("~ a share of its group's measured time, not measured by itself");
    }
    if lines.iter().any(|line| line.is_rough) {
        text += &footnote("~ over a tenth of it is estimated, or it lacks a part");
    }
    text + &reasons.footnotes()
}

/// Why times are missing or doubtful, as footnotes: many rows have the same reason.
#[derive(Default)]
struct Reasons(Vec<String>);

impl Reasons {
    fn mark(&mut self, reason: &Option<String>) -> Option<String> {
        let reason = reason.as_ref()?;
        let at = self.0.iter().position(|known| known == reason).unwrap_or_else(|| {
            self.0.push(reason.clone());
            self.0.len() - 1
        });
        Some(format!("[{}]", at + 1))
    }

    fn footnotes(&self) -> String {
        let numbered = self.0.iter().zip(1..);
        numbered
            .map(|(reason, number)| footnote(&format!("[{number}] {}", clean(reason))))
            .collect()
    }
}

fn footnote(text: &str) -> String {
    style(wrap(text, 2)).dim().to_string()
}

fn part_of(shown: usize, all: usize) -> String {
    if shown < all { format!("({shown} of {})", count(all as u64)) } else { String::new() }
}
