//! A frame as flat tables, which CSV, JSON and Parquet all write.

use drawscope_capture::{Draw, Frame, GpuTime, KNOWN_COUNTERS, Label, Pass};

use super::{Exportable, ExportedFinding};
use crate::table_names::{COUNTER_PREFIX, DRAW_COLUMNS, FLAW_COLUMNS};
use crate::text::table::same_name;

pub(super) struct Table {
    pub name: &'static str,
    pub rows: usize,
    pub columns: Vec<(String, Values)>,
}

pub(super) enum Values {
    Whole(Vec<Option<i128>>),
    Real(Vec<Option<f64>>),
    Text(Vec<Option<String>>),
    List(Vec<Vec<String>>),
}

struct Builder<'a, R> {
    rows: &'a [R],
    columns: Vec<(String, Values)>,
}

impl<'a, R> Builder<'a, R> {
    fn of(rows: &'a [R]) -> Self {
        Self { rows, columns: Vec::new() }
    }

    fn with(mut self, name: &str, values: Values) -> Self {
        self.columns.push((name.to_owned(), values));
        self
    }

    fn whole<T: Into<i128>>(self, name: &str, get: impl Fn(&'a R) -> Option<T>) -> Self {
        let values = self.rows.iter().map(|row| get(row).map(Into::into)).collect();
        self.with(name, Values::Whole(values))
    }

    fn real(self, name: &str, get: impl Fn(&'a R) -> Option<f64>) -> Self {
        let values = self.rows.iter().map(|row| get(row).filter(|it| it.is_finite())).collect();
        self.with(name, Values::Real(values))
    }

    fn text<T: ToString>(self, name: &str, get: impl Fn(&'a R) -> Option<T>) -> Self {
        let values = self.rows.iter().map(|row| get(row).map(|it| it.to_string())).collect();
        self.with(name, Values::Text(values))
    }

    fn list(self, name: &str, get: impl Fn(&'a R) -> &'a [String]) -> Self {
        let values = self.rows.iter().map(|row| get(row).to_vec()).collect();
        self.with(name, Values::List(values))
    }

    fn time(self, get: fn(&'a R) -> &'a GpuTime) -> Self {
        self.real("gpu_ns", |row| get(row).ns())
            .real("gpu_ns_low", |row| Some(get(row).estimate?.interval?.low_ns))
            .real("gpu_ns_high", |row| Some(get(row).estimate?.interval?.high_ns))
            .whole("samples", |row| Some(get(row).estimate?.samples))
            .text("method", |row| get(row).method)
            .text("reason", |row| get(row).reason.as_ref())
    }

    fn finish(self, name: &'static str) -> Table {
        Table { name, rows: self.rows.len(), columns: self.columns }
    }
}

pub(super) enum Counters {
    /// Those that the frame has, known or not.
    OfFrame,
    /// All that we know and no others, so that the columns are the same for every frame.
    Known,
}

pub(super) fn draws(frame: &Frame, counters: Counters) -> Table {
    fn label(draw: &Draw) -> Option<&Label> {
        draw.label.as_ref()
    }
    let indices = (0..frame.draws.len() as i128).map(Some).collect();
    let group = |axis: usize| move |draw: &Draw| Some(draw.arguments.group_count?[axis]);
    let mut table = Builder::of(&frame.draws)
        .whole("api_id", |draw| Some(draw.api_id()))
        .with("draw_index", Values::Whole(indices))
        .text("dc_id", |draw| draw.dc_id.as_ref())
        .text("api_name", |draw| Some(&draw.call.name))
        .text("kind", |draw| Some(draw.kind))
        .whole("pass_id", |draw| draw.pass_id)
        .text("marker", |draw| marker(&draw.markers))
        .text("category", |draw| Some(&label(draw)?.category))
        .time(|draw| &draw.time)
        .text("subcategory", |draw| Some(&label(draw)?.subcategory))
        .text("detail", |draw| Some(&label(draw)?.detail))
        .list("reason_tags", |draw| label(draw).map_or(&[], |label| &label.reason_tags))
        .real("confidence", |draw| Some(label(draw)?.confidence))
        .text("label_source", |draw| Some(&label(draw)?.source))
        .text("bottleneck_text", |draw| label(draw)?.bottleneck_text.as_ref())
        .list("markers", |draw| &draw.markers)
        .whole("pipeline_id", |draw| draw.pipeline_id)
        .text("parameters", |draw| Some(&draw.call.parameters))
        .whole("vertex_count", |draw| draw.arguments.vertex_count)
        .whole("index_count", |draw| draw.arguments.index_count)
        .whole("instance_count", |draw| draw.arguments.instance_count)
        .whole("first_vertex", |draw| draw.arguments.first_vertex)
        .whole("first_index", |draw| draw.arguments.first_index)
        .whole("vertex_offset", |draw| draw.arguments.vertex_offset)
        .whole("first_instance", |draw| draw.arguments.first_instance)
        .whole("draw_count", |draw| draw.arguments.draw_count)
        .whole("group_count_x", group(0))
        .whole("group_count_y", group(1))
        .whole("group_count_z", group(2))
        .whole("work_vertices", |draw| draw.work.vertices)
        .whole("work_vertices_shaded", |draw| draw.work.vertices_shaded)
        .whole("work_primitives", |draw| draw.work.primitives)
        .whole("work_primitives_rasterized", |draw| draw.work.primitives_rasterized)
        .whole("work_fragments", |draw| draw.work.fragments)
        .whole("work_samples_passed", |draw| draw.work.samples_passed)
        .whole("work_compute_invocations", |draw| draw.work.compute_invocations);
    debug_assert!(table.columns.iter().map(|(name, _)| name.as_str()).eq(DRAW_COLUMNS));
    let keys: Vec<&str> = match counters {
        Counters::OfFrame => frame.counters.iter().map(|counter| counter.key.as_str()).collect(),
        Counters::Known => KNOWN_COUNTERS.iter().map(|known| known.key).collect(),
    };
    for key in keys {
        let column = frame.counters.iter().position(|counter| counter.key == key);
        let is_plain = key.starts_with(|c: char| c.is_alphabetic())
            && !key.starts_with(COUNTER_PREFIX)
            && !DRAW_COLUMNS.iter().chain(&FLAW_COLUMNS).any(|fixed| same_name(fixed, key));
        let name = format!("{}{key}", if is_plain { "" } else { COUNTER_PREFIX });
        table = table.real(&name, |draw| *draw.counters.get(column?)?);
    }
    table.finish("draws")
}

/// A row for each value of a counter that has no column in [`Counters::Known`].
pub(super) fn other_counters(frame: &Frame) -> Table {
    let unknown: Vec<_> =
        frame.counters.iter().enumerate().filter(|it| it.1.known().is_none()).collect();
    let values = frame.draws.iter().flat_map(|draw| {
        unknown.iter().filter_map(|(at, counter)| {
            Some((draw.api_id(), *counter, (*draw.counters.get(*at)?)?))
        })
    });
    Builder::of(&values.collect::<Vec<_>>())
        .whole("api_id", |row| Some(row.0))
        .text("key", |row| Some(&row.1.key))
        .text("name", |row| Some(&row.1.name))
        .real("value", |row| Some(row.2))
        .finish("other_counters")
}

pub(super) fn snapshot(subject: &Exportable<'_>) -> Table {
    Builder::of(std::slice::from_ref(subject.frame))
        .text("capture_id", |_| Some(subject.capture_id))
        .text("name", |frame| Some(&frame.source.name))
        .text("source", |frame| Some(frame.source.kind))
        .whole("frame_number", |frame| frame.source.frame_number)
        .text("captured_at", |frame| frame.source.captured_at.as_ref())
        .text("app", |frame| frame.source.app.as_ref())
        .text("api", |frame| frame.source.api)
        .text("gpu", |frame| frame.source.device.gpu.as_ref())
        .text("device", |frame| frame.source.device.model.as_ref())
        .text("driver", |frame| frame.source.device.driver.as_ref())
        .whole("is_software", |frame| Some(frame.source.device.is_software))
        .whole("draw_count", |frame| Some(frame.draws.len() as u64))
        .time(|frame| &frame.time)
        .text("partial", |frame| frame.partial.as_ref())
        .text("throttled", |frame| frame.throttled.as_ref())
        .whole("measured_from_ns", |frame| Some(frame.measured_during?.0))
        .whole("measured_to_ns", |frame| Some(frame.measured_during?.1))
        .list("notes", |frame| &frame.notes)
        .finish("snapshots")
}

pub(super) fn passes(passes: &[Pass]) -> Table {
    Builder::of(passes)
        .whole("pass_id", |pass| Some(pass.id))
        .text("kind", |pass| Some(pass.kind))
        .text("marker", |pass| marker(&pass.markers))
        .list("markers", |pass| &pass.markers)
        .text("name", |pass| pass.name.as_ref())
        .whole("width", |pass| pass.width)
        .whole("height", |pass| pass.height)
        .time(|pass| &pass.time)
        .finish("passes")
}

pub(super) fn findings(findings: &[ExportedFinding]) -> Table {
    Builder::of(findings)
        .whole("rank", |it| Some(it.rank))
        .text("key", |it| Some(&it.key))
        .whole("api_id", |it| it.api_id)
        .whole("pass_id", |it| it.pass_id)
        .text("cause", |it| Some(&it.cause))
        .text("evidence", |it| Some(&it.evidence))
        .real("saving_ns", |it| it.saving_ns)
        .real("saving_ns_low", |it| it.saving_ns_low)
        .real("saving_ns_high", |it| it.saving_ns_high)
        .real("saving_share", |it| it.saving_share)
        .text("advice", |it| Some(&it.advice))
        .finish("findings")
}

pub(super) fn series(frame: &Frame) -> Table {
    let samples =
        frame.series.iter().flat_map(|it| it.samples.iter().map(move |sample| (it, sample)));
    Builder::of(&samples.collect::<Vec<_>>())
        .text("name", |(series, _)| Some(&series.name))
        .text("category", |(series, _)| series.category.as_ref())
        .text("process", |(series, _)| series.process.as_ref())
        .text("key", |(series, _)| series.key.as_ref())
        .text("unit", |(series, _)| series.unit.as_ref())
        .whole("time_ns", |(_, sample)| Some(sample.0))
        .real("value", |(_, sample)| Some(sample.1))
        .finish("series")
}

fn marker(markers: &[String]) -> Option<String> {
    (!markers.is_empty()).then(|| markers.join("/"))
}
