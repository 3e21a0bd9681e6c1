//! The report's tables: cost by group, the costliest draws, and correlations.

use serde::Serialize;

use super::charts::color;
use super::page::{Sources, range};
use crate::cost::sum_known;
use crate::wording::numbers::{count, percent, time};
use crate::{CostUnit, Group};

const GROUP_ROWS: usize = 10;
const DRAW_ROWS: usize = 10;
const METRIC_ROWS: usize = 6;

#[derive(Serialize)]
pub struct Table {
    /// A key of the words.
    title: &'static str,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    draws: Option<String>,
    cost: Option<String>,
    share: Option<String>,
    /// Against the largest row, from 0 to 100.
    bar: f64,
    color: Option<usize>,
}

#[derive(Serialize)]
pub struct DrawRow {
    api_id: u64,
    name: String,
    category: String,
    color: usize,
    cost: String,
    range: Option<String>,
    share: Option<String>,
    method: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Correlation {
    name: String,
    r_squared: String,
    bar: f64,
}

fn cost_text(sources: Sources<'_>, cost: f64) -> String {
    match sources.view.costs.unit {
        Some(CostUnit::Clocks) => format!("{} clk", count(cost)),
        _ => time(cost),
    }
}

pub fn marked(is_rough: bool, figure: String) -> String {
    if is_rough { format!("≈ {figure}") } else { figure }
}

pub fn breakdowns(sources: Sources<'_>) -> Vec<Table> {
    let Some(statistics) = &sources.analysis.statistics else { return Vec::new() };
    let tables = [
        table(sources, "by_category", "category", &statistics.by_category),
        table(sources, "by_pass", "pass", &statistics.by_pass),
        table(sources, "by_pipeline", "pipeline", &statistics.by_pipeline),
        table(sources, "by_marker", "marker", &statistics.by_marker),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

fn table(sources: Sources<'_>, title: &'static str, kind: &str, groups: &[Group]) -> Table {
    let words = sources.words;
    let (shown, rest) =
        groups.split_at(if groups.len() > GROUP_ROWS { GROUP_ROWS - 1 } else { groups.len() });
    let rest = (!rest.is_empty()).then(|| Group {
        name: Some(words.term("object", "rest")),
        draw_count: rest.iter().map(|group| group.draw_count).sum(),
        cost: sum_known(rest.iter().map(|group| group.cost)),
        is_rough: rest.iter().any(|it| it.is_rough || (it.cost.is_none() && it.draw_count > 0)),
        share: sum_known(rest.iter().map(|group| group.share)),
        ..Group::default()
    });
    let groups = || shown.iter().chain(&rest);
    let largest = groups().filter_map(|group| group.cost).fold(f64::MIN_POSITIVE, f64::max);
    let row = |group: &Group| Row {
        name: match (&group.name, group.id) {
            (Some(name), _) if kind == "category" => words.term(kind, name),
            (Some(name), _) => name.clone(),
            (None, id) => unnamed(sources, kind, id.unwrap_or_default()),
        },
        draws: (group.draw_count > 0).then(|| count(group.draw_count.into())),
        cost: group.cost.map(|cost| marked(group.is_rough, cost_text(sources, cost))),
        share: group.share.map(percent),
        bar: (group.cost.unwrap_or(0.0).max(0.0) / largest * 1000.0).round() / 10.0,
        color: group.name.as_deref().filter(|_| kind == "category").map(color),
    };
    Table { title, rows: groups().map(row).collect() }
}

fn unnamed(sources: Sources<'_>, kind: &str, id: u64) -> String {
    let pass = sources.view.frame.passes.get(id as usize).filter(|_| kind == "pass");
    let size =
        pass.and_then(crate::view::pass_size).map(|(width, height)| format!(" · {width}×{height}"));
    format!("{} {id}{}", sources.words.term("object", kind), size.unwrap_or_default())
}

pub fn costliest(sources: Sources<'_>) -> Vec<DrawRow> {
    let Sources { view, analysis, words } = sources;
    let known =
        view.costs.draws.iter().enumerate().filter_map(|(index, cost)| Some((index, (*cost)?)));
    let mut costs: Vec<_> = known.collect();
    costs.sort_by(|a, b| b.1.total_cmp(&a.1));
    let is_timed = view.costs.unit == Some(CostUnit::Ns);
    let row = |(index, cost): (usize, f64)| {
        let draw = view.draw(index);
        let category = analysis.labels.get(index).map_or("", |label| &label.category);
        DrawRow {
            api_id: draw.api_id(),
            name: view.name_of(&[index]).unwrap_or(&draw.call.name).to_owned(),
            category: words.term("category", category),
            color: color(category),
            cost: cost_text(sources, cost),
            // The range of an estimate is no 95% interval.
            range: draw
                .time
                .estimate
                .filter(|_| is_timed && !draw.time.is_estimated())
                .and_then(range),
            share: view.costs.signed_share(&[index]).map(percent),
            method: draw.time.method.filter(|_| is_timed).map(|method| method.as_str()),
        }
    };
    costs.into_iter().take(DRAW_ROWS).map(row).collect()
}

pub fn correlations(sources: Sources<'_>) -> Vec<Correlation> {
    let Sources { view, analysis, .. } = sources;
    let metrics = analysis.statistics.iter().flat_map(|statistics| &statistics.frame.metrics);
    let mut fits: Vec<_> = metrics
        .filter(|metric| metric.key != "clocks")
        .filter_map(|metric| Some((&metric.key, metric.correlation?.powi(2))))
        .collect();
    fits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let row = |(key, fit): (&String, f64)| {
        let counter = view.frame.counters.iter().find(|counter| counter.key == *key);
        Correlation {
            name: counter.map_or_else(|| sources.words.term("work", key), |it| it.name.clone()),
            r_squared: format!("{fit:.2}"),
            bar: (fit * 100.0).round(),
        }
    };
    fits.into_iter().take(METRIC_ROWS).map(row).collect()
}
