//! Reads drawscope's own CSV and JSON exports back: draws, counters and labels.

use std::fmt;
use std::path::Path;

use csv::StringRecord;
use drawscope_capture::{
    Arguments, Draw, DrawKind, Estimate, Frame, GpuTime, Interval, Label, Method, WorkCounts,
};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::counters::{self, CounterColumns};
use super::draws::{self, PassRuns, Surroundings};
use super::exported_frame::{PassRow, SampleRow, SnapshotRow, restore_passes, series};
use super::pipelines::Pipelines;
use crate::error::{Error, Result, quoted};
use crate::table_names::{DRAW_COLUMNS, FLAW_COLUMNS, JSON_FORMAT, JSON_VERSION, unguarded};
use crate::text::json::{self, Text, Whole};
use crate::text::table::{Header, Row, Table};

pub(super) fn is_draw_table(header: &Header) -> bool {
    header.columns(["api_id", "api_name"]).iter().all(Option::is_some)
}

/// The draws of a CSV export.
pub(super) fn draws(table: &dyn Table) -> Result<Frame> {
    Ok(read(table, true)?.0)
}

/// Also gives each draw's `pass_id` as it was written.
fn read(table: &dyn Table, is_guarded: bool) -> Result<(Frame, Vec<Option<u64>>)> {
    let header = table.header();
    let time = GpuTime::missing("a table of draws does not give the frame's time");
    let mut frame = Frame { time, ..Frame::default() };
    let (mut counters, mut passes) = (CounterColumns::default(), PassRuns::default());
    let fixed = header.columns(DRAW_COLUMNS);
    let flaws = header.columns(FLAW_COLUMNS);
    let columns = counters.in_table(table, &[&fixed[..], &flaws].concat(), &mut frame.notes)?;
    let (mut ids, mut pass_ids) = (std::collections::HashSet::new(), Vec::new());
    table.each_row(&mut |row| {
        let cells = Cells { row, fixed: &fixed, is_guarded };
        let mut draw = cells.draw()?;
        if !ids.insert(draw.api_id()) {
            return Err(
                row.error(cells.at("api_id"), format!("draw {} appears twice", draw.api_id()))
            );
        }
        draw.counters = counters::read_row(row, &columns)?;
        for (flaw, column) in [&mut frame.partial, &mut frame.throttled].into_iter().zip(flaws) {
            let why = unguarded(row.untrimmed(column));
            if flaw.is_none() && !why.trim().is_empty() {
                *flaw = Some(why.to_owned());
            }
        }
        let pass_id = cells.whole("pass_id")?;
        pass_ids.push(pass_id);
        let stretch = (pass_id.unwrap_or(u64::MAX), 0);
        passes.place(&mut draw, Surroundings { stretch, ..Surroundings::default() });
        frame.draws.push(draw);
        Ok(())
    })?;
    if frame.draws.is_empty() {
        return Err(Error::at(&header.place, "this export has no draws"));
    }
    frame.source.api = draws::api_of(&frame.draws);
    counters.finish(&mut frame);
    passes.finish(&mut frame);
    Pipelines::default().finish(&mut frame);
    Ok((frame, pass_ids))
}

struct Cells<'a> {
    row: Row<'a>,
    /// Where each of `DRAW_COLUMNS` is.
    fixed: &'a [Option<usize>],
    /// Text that a spreadsheet would run has an apostrophe before it.
    is_guarded: bool,
}

impl Cells<'_> {
    fn at(&self, name: &str) -> Option<usize> {
        self.fixed[DRAW_COLUMNS.iter().position(|known| *known == name)?]
    }

    fn text(&self, name: &str) -> String {
        let text = self.row.untrimmed(self.at(name));
        if self.is_guarded { unguarded(text) } else { text }.to_owned()
    }

    fn non_empty(&self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !text.trim().is_empty())
    }

    fn whole<T: TryFrom<i128>>(&self, name: &str) -> Result<Option<T>> {
        self.row.whole(self.at(name))
    }

    fn real(&self, name: &str) -> Result<Option<f64>> {
        self.row.real(self.at(name))
    }

    fn list(&self, name: &str) -> Result<Vec<String>> {
        let Some(text) = self.non_empty(name) else { return Ok(Vec::new()) };
        let not_a_list = |_| format!("{} is not a list such as [\"a\",\"b\"]", quoted(&text));
        self.row.check(self.at(name), serde_json::from_str(&text).map_err(not_a_list))
    }

    fn one_of<T: Copy + fmt::Display>(&self, name: &str, all: &[T]) -> Result<Option<T>> {
        let Some(text) = self.non_empty(name) else { return Ok(None) };
        let known = all.iter().find(|it| it.to_string().eq_ignore_ascii_case(text.trim()));
        let unknown = || format!("{} is not a known {name}", quoted(&text));
        self.row.check(self.at(name), known.map(|it| Some(*it)).ok_or_else(unknown))
    }

    fn draw(&self) -> Result<Draw> {
        let groups = [
            self.whole("group_count_x")?,
            self.whole("group_count_y")?,
            self.whole("group_count_z")?,
        ];
        let arguments = Arguments {
            vertex_count: self.whole("vertex_count")?,
            index_count: self.whole("index_count")?,
            instance_count: self.whole("instance_count")?,
            first_vertex: self.whole("first_vertex")?,
            first_index: self.whole("first_index")?,
            vertex_offset: self.whole("vertex_offset")?,
            first_instance: self.whole("first_instance")?,
            draw_count: self.whole("draw_count")?,
            group_count: groups[0].map(|_| groups.map(Option::unwrap_or_default)),
        };
        let mut draw =
            draws::untimed(self.text("api_name").trim(), &self.text("parameters"), arguments);
        draw.call.id = self.row.required(self.at("api_id"))?;
        draw.kind = self.one_of("kind", DrawKind::ALL)?.unwrap_or(draw.kind);
        Ok(Draw {
            dc_id: self.non_empty("dc_id").map(|id| id.trim().to_owned()),
            markers: self.list("markers")?,
            pipeline_id: self.whole("pipeline_id")?,
            time: self.time()?,
            label: self.label()?,
            work: WorkCounts {
                vertices: self.whole("work_vertices")?,
                vertices_shaded: self.whole("work_vertices_shaded")?,
                primitives: self.whole("work_primitives")?,
                primitives_rasterized: self.whole("work_primitives_rasterized")?,
                fragments: self.whole("work_fragments")?,
                samples_passed: self.whole("work_samples_passed")?,
                compute_invocations: self.whole("work_compute_invocations")?,
            },
            ..draw
        })
    }

    fn time(&self) -> Result<GpuTime> {
        let reason = self.non_empty("reason");
        let Some(ns) = self.real("gpu_ns")? else {
            return Ok(GpuTime::missing(reason.as_deref().unwrap_or(draws::NO_TIME)));
        };
        let bounds = self.real("gpu_ns_low")?.zip(self.real("gpu_ns_high")?);
        let interval = bounds.map(|(low_ns, high_ns)| Interval { low_ns, high_ns });
        let samples = self.whole("samples")?.unwrap_or(1);
        let method = self.one_of("method", Method::ALL)?.unwrap_or(Method::Imported);
        Ok(GpuTime { reason, ..GpuTime::measured(Estimate { ns, interval, samples }, method) })
    }

    fn label(&self) -> Result<Option<Label>> {
        let Some(category) = self.non_empty("category") else { return Ok(None) };
        let confidence = draws::confidence(self.real("confidence")?);
        Ok(Some(Label {
            category: category.trim().to_owned(),
            subcategory: self.text("subcategory"),
            detail: self.text("detail"),
            reason_tags: self.list("reason_tags")?,
            confidence: self.row.check(self.at("confidence"), confidence)?,
            source: self.non_empty("label_source").map_or("user".into(), |it| it.trim().to_owned()),
            bottleneck_text: self.non_empty("bottleneck_text"),
        }))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Export<'a> {
    format: Text<'a>,
    version: Whole<u32>,
    snapshot: SnapshotRow,
    passes: Vec<PassRow>,
    draws: JsonRows,
    series: Vec<SampleRow>,
    draw_calls: Option<IgnoredAny>,
}

pub(super) fn json(text: &str, path: &Path) -> Result<Frame> {
    let text = json::without_non_finite(text);
    let export: Export<'_> = json::parse_with(&text, path.display(), std::marker::PhantomData)?;
    if export.draw_calls.is_some() {
        let cause = "pysdp's files are imported from a folder in which the draw list is dc.json";
        return Err(Error::in_file(path, cause));
    }
    if export.format.trimmed() != JSON_FORMAT {
        let cause =
            format!("this JSON has neither \"draw_calls\" nor \"format\": \"{JSON_FORMAT}\"");
        return Err(Error::in_file(path, cause));
    }
    if export.version.or_zero() > JSON_VERSION {
        return Err(Error::in_file(path, "a newer drawscope wrote this: install that to read it"));
    }
    let JsonRows { names, rows } = export.draws;
    let header = Header { place: format!("{}, draws", path.display()), names };
    let (mut frame, pass_ids) = read(&JsonTable { header, rows }, false)?;
    export.snapshot.restore(&mut frame);
    restore_passes(&mut frame, export.passes, &pass_ids);
    frame.series = series(export.series);
    Ok(frame)
}

/// A list of objects, turned into rows of text as it is read.
#[derive(Default)]
struct JsonRows {
    names: Vec<String>,
    rows: Vec<StringRecord>,
}

impl<'de> Deserialize<'de> for JsonRows {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for JsonRows {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of draws")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        let mut known = std::collections::HashSet::new();
        while let Some(object) = list.next_element::<Map<String, Value>>()? {
            let new =
                object.keys().filter(|name| !known.contains(*name)).cloned().collect::<Vec<_>>();
            known.extend(new.iter().cloned());
            self.names.extend(new);
            if self.names.len() > 2 * counters::MAX_COUNTERS {
                return Err(serde::de::Error::custom("the draws have too many different members"));
            }
            let cells = self.names.iter().map(|name| match object.get(name) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.clone(),
                Some(other) => other.to_string(),
            });
            self.rows.push(cells.collect());
        }
        Ok(self)
    }
}

struct JsonTable {
    header: Header,
    rows: Vec<StringRecord>,
}

impl Table for JsonTable {
    fn header(&self) -> &Header {
        &self.header
    }

    fn each_row(&self, take: &mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        (1..)
            .zip(&self.rows)
            .try_for_each(|(number, cells)| take(Row { table: self, number, cells }))
    }
}
