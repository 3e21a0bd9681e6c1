//! A table with a small chart for each metric, drawn again in place.

use std::collections::HashMap;
use std::io;

use console::{Term, style, truncate_str};
use drawscope_service::telemetry::{Batch, Metric, Monitor, Sample, throttling};

use super::Sink;
use crate::terminal::clean;
use crate::terminal::layout::Table;

/// Enough for the widest terminal, and to tell how fast the GPU ran a while ago.
const KEPT_SAMPLES: usize = 400;
const RECENT_NS: i64 = 5_000_000_000;

pub struct LiveView {
    metrics: Vec<Metric>,
    /// The positions of those that have a row, the most telling first.
    shown: Vec<usize>,
    unavailable: Vec<String>,
    samples: Vec<Sample>,
    spreads: Vec<Option<Spread>>,
    reasons: HashMap<String, String>,
    lines_drawn: usize,
}

/// Of the whole run.
#[derive(Clone, Copy)]
struct Spread {
    low: f64,
    high: f64,
    sum: f64,
    count: f64,
}

impl LiveView {
    /// Unless the user has chosen the metrics, the details shown are each core's load and clock.
    pub fn new(monitor: &Monitor, metrics: &[Metric], is_chosen: bool) -> Self {
        let is_of_core = |key: &str| {
            key.starts_with("cpu.") && (key.ends_with(".load") || key.ends_with(".frequency"))
        };
        let is_shown =
            |at: &usize| is_chosen || !metrics[*at].is_detail || is_of_core(&metrics[*at].key);
        let mut shown: Vec<usize> = (0..metrics.len()).filter(is_shown).collect();
        shown.sort_by_key(|at| metrics[*at].is_detail);
        let unavailable = monitor.backends().into_iter().filter(|it| it.unavailable.is_some());
        Self {
            metrics: metrics.to_vec(),
            shown,
            unavailable: unavailable.map(|it| it.backend).collect(),
            samples: Vec::new(),
            spreads: vec![None; metrics.len()],
            reasons: HashMap::new(),
            lines_drawn: 0,
        }
    }

    fn lines(&self, started_ns: i64, height: usize, width: usize) -> Vec<String> {
        let Some(last) = self.samples.last() else { return Vec::new() };
        let mut footer = Vec::new();
        let recently = last.time_ns - RECENT_NS..=last.time_ns;
        let reasons = throttling::judge(&self.metrics, &self.samples, recently, |_| true).reasons;
        if !reasons.is_empty() {
            footer.push(
                style(format!("Throttled: {}", clean(&reasons.join("; ")))).yellow().to_string(),
            );
        }
        let rows = self.shown.len().min(height.saturating_sub(4).max(1));
        let mut remarks = vec![format!("{:.1} s", (last.time_ns - started_ns) as f64 / 1e9)];
        if rows < self.metrics.len() {
            remarks.push(format!("{} more with --metrics", self.metrics.len() - rows));
        }
        if !self.unavailable.is_empty() {
            remarks.push(format!("no {} (see --list)", self.unavailable.join(", ")));
        }
        footer.push(style(remarks.join(" · ")).dim().to_string());

        let table = |chart_width| {
            // A number must never be cut short, so a narrow terminal goes without the spread.
            let is_kept = |column: usize| width >= 76 || !(3..6).contains(&column);
            let kept = |row: [String; 7]| {
                (0..).zip(row).filter_map(move |(at, it)| is_kept(at).then_some(it))
            };
            let headings = ["", ">now", "", ">min", ">mean", ">max", ""].map(str::to_owned);
            let mut table = Table::new(kept(headings));
            self.shown[..rows]
                .iter()
                .for_each(|at| table.row(kept(self.row(*at, last, chart_width))));
            table.render(0)
        };
        let taken = table(0).lines().map(console::measure_text_width).max().unwrap_or(0);
        let mut lines: Vec<_> =
            table(width.saturating_sub(taken + 3)).lines().map(str::to_owned).collect();
        lines.extend(footer);
        lines
            .iter()
            .map(|line| truncate_str(line, width.saturating_sub(1), "…").into_owned())
            .collect()
    }

    fn row(&self, at: usize, last: &Sample, chart_width: usize) -> [String; 7] {
        let (metric, spread) = (&self.metrics[at], self.spreads[at]);
        let decimals = match metric.unit {
            "MHz" | "" => 0,
            "W" | "V" | "A" => 2,
            _ => 1,
        };
        let number =
            |value: Option<f64>| value.map_or("-".to_owned(), |it| format!("{it:6.decimals$}"));
        let now = last.values[at].as_ref().map_or("-".to_owned(), |value| {
            value.number().map_or_else(|| clean(&value.to_string()), |it| number(Some(it)))
        });
        let latest = &self.samples[self.samples.len().saturating_sub(chart_width)..];
        let values: Vec<_> = latest.iter().map(|it| it.values[at].as_ref()?.number()).collect();
        let chart = match (self.reasons.get(&metric.key), spread) {
            _ if chart_width == 0 => String::new(),
            (Some(reason), _) if values.iter().all(Option::is_none) => {
                style(clean(reason)).dim().to_string()
            }
            (_, Some(spread)) => {
                style(sparkline(&values, scale(metric.unit, spread))).cyan().to_string()
            }
            _ => String::new(),
        };
        [
            truncate_str(&clean(&metric.name), 30, "…").into_owned(),
            now,
            metric.unit.to_owned(),
            number(spread.map(|it| it.low)),
            number(spread.map(|it| it.sum / it.count)),
            number(spread.map(|it| it.high)),
            chart,
        ]
    }
}

impl Sink for LiveView {
    fn take(&mut self, batch: &Batch, started_ns: i64) -> io::Result<()> {
        for sample in &batch.samples {
            for (spread, value) in self.spreads.iter_mut().zip(&sample.values) {
                let Some(value) = value.as_ref().and_then(|value| value.number()) else { continue };
                let it =
                    spread.get_or_insert(Spread { low: value, high: value, sum: 0.0, count: 0.0 });
                (it.low, it.high) = (it.low.min(value), it.high.max(value));
                (it.sum, it.count) = (it.sum + value, it.count + 1.0);
            }
        }
        self.samples.extend_from_slice(&batch.samples);
        self.samples.drain(..self.samples.len().saturating_sub(KEPT_SAMPLES));
        self.reasons.extend(batch.problems.iter().map(|it| (it.key.clone(), it.reason.clone())));

        let terminal = Term::buffered_stdout();
        let (height, width) = terminal.size();
        let lines = self.lines(started_ns, height.into(), width.into());
        terminal.move_cursor_up(std::mem::replace(&mut self.lines_drawn, lines.len()))?;
        for line in lines {
            terminal.clear_line()?;
            terminal.write_line(&line)?;
        }
        terminal.clear_to_end_of_screen()?;
        terminal.flush()
    }
}

/// What the lowest and the highest bar stand for. Temperatures have no natural zero.
fn scale(unit: &str, spread: Spread) -> (f64, f64) {
    match unit {
        "%" => (0.0, 100.0),
        "°C" => (spread.low, spread.high.max(spread.low + 8.0)),
        _ => (spread.low.min(0.0), spread.high.max(0.0)),
    }
}

fn sparkline(values: &[Option<f64>], (low, high): (f64, f64)) -> String {
    // A full block would run into the row above.
    const BARS: [char; 7] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    let bar = |value: f64| BARS[(((value - low) / (high - low) * 6.0).round() as usize).min(6)];
    values.iter().map(|value| value.map_or(' ', bar)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_value_is_a_gap_and_not_the_lowest_bar() {
        let values = [Some(0.0), None, Some(57.0), Some(100.0), Some(140.0)];
        assert_eq!(super::sparkline(&values, (0.0, 100.0)), "▁ ▄▇▇");
        assert_eq!(super::sparkline(&[Some(0.0)], (0.0, 0.0)), "▁");
    }
}
