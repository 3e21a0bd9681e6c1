//! Reads what a JSON export holds beside its draws: the snapshot, its passes and its series.

use drawscope_capture::{
    Api, Device, Estimate, Frame, GpuTime, Interval, Method, Pass, PassKind, Series, Source,
};
use serde::Deserialize;

use super::draws::NO_TIME;

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object that describes the snapshot")]
pub(super) struct SnapshotRow {
    name: Option<String>,
    frame_number: Option<u64>,
    captured_at: Option<String>,
    app: Option<String>,
    api: Option<Api>,
    gpu: Option<String>,
    device: Option<String>,
    driver: Option<String>,
    is_software: Option<u8>,
    #[serde(flatten)]
    time: TimeCells,
    partial: Option<String>,
    throttled: Option<String>,
    measured_from_ns: Option<i64>,
    measured_to_ns: Option<i64>,
    notes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object that describes a pass")]
pub(super) struct PassRow {
    pass_id: u32,
    kind: PassKind,
    marker: Option<String>,
    markers: Option<Vec<String>>,
    name: Option<String>,
    width: Option<u32>,
    height: Option<u32>,
    #[serde(flatten)]
    time: TimeCells,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object that describes a sample")]
pub(super) struct SampleRow {
    name: String,
    category: Option<String>,
    process: Option<String>,
    key: Option<String>,
    unit: Option<String>,
    time_ns: i64,
    value: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TimeCells {
    gpu_ns: Option<f64>,
    gpu_ns_low: Option<f64>,
    gpu_ns_high: Option<f64>,
    samples: Option<u32>,
    method: Option<Method>,
    reason: Option<String>,
}

impl SnapshotRow {
    pub fn restore(self, frame: &mut Frame) {
        frame.source = Source {
            name: self.name.unwrap_or_default(),
            captured_at: self.captured_at,
            frame_number: self.frame_number,
            app: self.app,
            api: self.api.or(frame.source.api),
            device: Device {
                gpu: self.gpu,
                model: self.device,
                driver: self.driver,
                is_software: self.is_software.is_some_and(|flag| flag != 0),
                ..Device::default()
            },
            ..Source::default()
        };
        (frame.time, frame.partial, frame.throttled) =
            (self.time.into(), self.partial, self.throttled);
        frame.measured_during = self.measured_from_ns.zip(self.measured_to_ns);
        frame.notes.extend(self.notes);
    }
}

/// The passes that the draws imply stay, unless these rows hold every pass that a draw names.
pub(super) fn restore_passes(frame: &mut Frame, rows: Vec<PassRow>, pass_ids: &[Option<u64>]) {
    let is_whole = (0..).zip(&rows).all(|(position, row)| row.pass_id == position)
        && pass_ids.iter().flatten().all(|id| *id < rows.len() as u64);
    if rows.is_empty() || !is_whole {
        return;
    }
    let pass = |row: PassRow| Pass {
        id: row.pass_id,
        kind: row.kind,
        markers: row.markers.unwrap_or_else(|| {
            row.marker.iter().flat_map(|path| path.split('/')).map(str::to_owned).collect()
        }),
        name: row.name,
        width: row.width,
        height: row.height,
        time: row.time.into(),
        overhead: GpuTime::missing("a JSON export does not give it"),
        ..Pass::default()
    };
    frame.passes = rows.into_iter().map(pass).collect();
    for (draw, id) in frame.draws.iter_mut().zip(pass_ids) {
        draw.pass_id = id.map(|id| id as u32);
    }
}

/// The samples of a series are written in a row.
pub(super) fn series(rows: Vec<SampleRow>) -> Vec<Series> {
    let mut all: Vec<Series> = Vec::new();
    for SampleRow { name, category, process, key, unit, time_ns, value } in rows {
        let sample = value.map(|value| (time_ns, value));
        let is_same = |it: &&mut Series| {
            (&it.name, &it.category, &it.process, &it.key) == (&name, &category, &process, &key)
        };
        if let Some(series) = all.last_mut().filter(is_same) {
            series.samples.extend(sample);
        } else {
            all.push(Series {
                name,
                category,
                process,
                key,
                unit,
                samples: Vec::from_iter(sample),
            });
        }
    }
    all
}

impl From<TimeCells> for GpuTime {
    fn from(cells: TimeCells) -> Self {
        let Some(ns) = cells.gpu_ns else {
            return Self::missing(cells.reason.as_deref().unwrap_or(NO_TIME));
        };
        let bounds = cells.gpu_ns_low.zip(cells.gpu_ns_high);
        let interval = bounds.map(|(low_ns, high_ns)| Interval { low_ns, high_ns });
        let estimate = Estimate { ns, interval, samples: cells.samples.unwrap_or(1) };
        let method = cells.method.unwrap_or(Method::Imported);
        Self { reason: cells.reason, ..Self::measured(estimate, method) }
    }
}
