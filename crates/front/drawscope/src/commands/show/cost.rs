//! The sections that say what a draw is and what it costs.

use console::style;
use drawscope_service::show::{Arguments, DrawDetail};
use drawscope_service::top::CostUnit;

use super::{Facts, listed, when};
use crate::terminal::layout::heading;
use crate::terminal::numbers::{amount, count, counted, percent};
use crate::terminal::{clean, snapshot};

pub fn summary(detail: &DrawDetail) -> String {
    let draw = &detail.draw;
    let share = draw.share.map(|share| format!("{} of the frame", percent(share)));
    let mut facts = Facts::default();
    facts.add("in", Some(snapshot::title(&detail.snapshot)));
    facts.add("partial capture", detail.snapshot.partial.clone());
    facts.add("throttled", detail.snapshot.throttled.clone());
    let time = snapshot::time_with_interval(&draw.time);
    let is_timed = time.is_some();
    let by_clocks = detail.snapshot.cost_unit == Some(CostUnit::Clocks);
    facts.add("time", listed([time, share.clone().filter(|_| !by_clocks)]));
    let samples = detail.time_samples.filter(|samples| *samples > 0);
    let samples = samples.map(|samples| counted(samples as usize, "sample", "samples"));
    facts.add("method", listed([draw.time.method.clone(), samples]));
    facts.add(if is_timed { "caution" } else { "no time" }, draw.time.reason.clone());
    facts.add("clocks", listed([draw.clocks.map(|it| amount(it.0)), share.filter(|_| by_clocks)]));
    facts.add("call", Some(format!("{}({})", draw.api_name, detail.parameters)));
    facts.add("arguments", arguments(&detail.arguments).filter(|_| detail.parameters.is_empty()));
    facts.add("id in source", detail.dc_id.clone());
    facts.add("draw index", Some(draw.draw_index.to_string()));
    facts.add("markers", Some(detail.markers.join(" > ")));
    facts.add("label", detail.label.as_ref().map(snapshot::label));
    facts.add("tags", detail.label.as_ref().map(|label| label.reason_tags.join(", ")));
    if let Some(pass) = &detail.pass {
        let size = pass.width.zip(pass.height).map(|(width, height)| format!("{width}×{height}"));
        let about = [
            Some(pass.name.clone()),
            size,
            when(detail.subpass > 0, &format!("subpass {}", detail.subpass)),
            Some(counted(pass.draw_count, "draw", "draws")),
            snapshot::time_with_interval(&pass.time),
        ];
        facts.add(format!("pass {}", pass.pass_id), listed(about));
    }
    let name = detail.pipeline.as_ref().and_then(|pipeline| pipeline.name.clone());
    facts.add("pipeline", listed([draw.pipeline_id.map(|id| id.to_string()), name]));
    for note in detail.notes.iter().chain(detail.pass.iter().flat_map(|pass| &pass.notes)) {
        facts.add("note", Some(note.clone()));
    }
    let title = format!("Draw {}: {}", draw.api_id, clean(&draw.name));
    format!("{}\n{}", style(title).bold(), facts.render())
}

fn arguments(arguments: &Arguments) -> Option<String> {
    let named = |name: &str, value: Option<u32>| Some(format!("{name} {}", value?));
    listed([
        named("vertices", arguments.vertex_count),
        named("indices", arguments.index_count),
        named("instances", arguments.instance_count),
        named("first vertex", arguments.first_vertex),
        named("first index", arguments.first_index),
        arguments.vertex_offset.map(|offset| format!("vertex offset {offset}")),
        named("first instance", arguments.first_instance),
        named("commands", arguments.draw_count),
        arguments.group_count.map(|[x, y, z]| format!("groups {x}×{y}×{z}")),
    ])
}

pub fn findings(detail: &DrawDetail) -> String {
    let text: String = detail.findings.iter().map(|it| snapshot::finding(it, true, None)).collect();
    if text.is_empty() { text } else { heading("Findings", "") + &text }
}

pub fn experiments(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for experiment in &detail.experiments {
        let change = match experiment.kind.as_str() {
            "remove" => "left out",
            "scissor" => "no pixels",
            "flat_shader" => "flat shader",
            "one_texel" => "one texel",
            other => experiment.replacement_file.as_deref().unwrap_or(other),
        };
        let group = (experiment.api_ids.len() > 1).then(|| snapshot::draws_of(experiment));
        let name = listed([Some(change.to_owned()), group]).unwrap_or_default();
        facts.add(name, Some(snapshot::outcome(experiment)));
    }
    facts.section("Experiments")
}

pub fn work(DrawDetail { work, .. }: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for (name, number) in [
        ("vertices", work.vertices),
        ("vertices shaded", work.vertices_shaded),
        ("primitives", work.primitives),
        ("primitives rasterized", work.primitives_rasterized),
        ("fragments shaded", work.fragments),
        ("samples passed", work.samples_passed),
        ("compute invocations", work.compute_invocations),
    ] {
        facts.add(name, number.map(count));
    }
    facts.section("Work")
}

pub fn counters(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for counter in &detail.counters {
        facts.add(&counter.name, counter.value.map(|value| amount(value.0)));
    }
    facts.section("Counters")
}
