//! What an archive says of the app and the device, and its counters over time.

use std::collections::{BTreeMap, HashMap};

use drawscope_capture::{Api, Device, Series, Source, SourceKind};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::container::Container;
use super::database::Database;
use crate::error::Result;
use crate::import::listing::{name_of, time_of_run};
use crate::import::series::SeriesSet;
use crate::text::json::{self, Text};
use crate::text::table::Table;

const SNAPSHOT_CAPTURE: u64 = 4;

pub(super) struct Session {
    source: Source,
    captures: BTreeMap<u64, Capture>,
}

struct Capture {
    is_snapshot: bool,
    app: Option<String>,
    renderer: Option<String>,
    started_at: Option<String>,
}

/// The members of `capture_info.json`, `device_info.json` and `session_summary.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    #[serde(alias = "rendering_api")]
    api: Owned,
    #[serde(alias = "app_package")]
    package: Owned,
    #[serde(alias = "app_activity")]
    activity: Owned,
    label: Owned,
    project_id: Owned,
    version_id: Owned,
    gpu_renderer: Owned,
    product_model: Owned,
    product_manufacturer: Owned,
    board_platform: Owned,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    session: Option<Info>,
    device: Option<Info>,
}

#[derive(Default)]
struct Owned(Option<String>);

impl<'de> Deserialize<'de> for Owned {
    fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Ok(Self(Text::deserialize(reader)?.non_empty()))
    }
}

impl Session {
    pub fn read(container: &Container, database: &Database) -> Result<Self> {
        let info: Info = json_entry(container, "capture_info.json")?;
        let gpu: Info = json_entry(container, "device_info.json")?;
        let summary: Summary = json_entry(container, "session_summary.json")?;
        let (session, listed) =
            (summary.session.unwrap_or_default(), summary.device.unwrap_or_default());
        let adb = adb_device(database)?;
        let run = run_name(container);
        let api = info.api.0.or(session.api.0).map(|api| api.to_lowercase());
        let source = Source {
            kind: SourceKind::SdpArchive,
            captured_at: time_of_run(&run),
            name: info.label.0.unwrap_or(run),
            path: Some(container.path.display().to_string()),
            app: info.package.0.or(session.package.0),
            activity: info.activity.0.or(session.activity.0),
            api: match api {
                Some(api) if api.contains("vulkan") => Some(Api::Vulkan),
                Some(api) if api.contains("gl") => Some(Api::Gles),
                _ => None,
            },
            device: Device {
                gpu: gpu.gpu_renderer.0,
                model: adb.model.or(listed.product_model.0),
                manufacturer: adb.manufacturer.or(listed.product_manufacturer.0),
                platform: adb.platform.or(listed.board_platform.0),
                ..Device::default()
            },
            project: info.project_id.0,
            version: info.version_id.0,
            ..Source::default()
        };
        Ok(Self { source, captures: captures(database)? })
    }

    /// The captures that the SDK began as snapshots, whether or not they arrived.
    pub fn snapshots(&self) -> impl Iterator<Item = u64> {
        self.captures.iter().filter(|(_, capture)| capture.is_snapshot).map(|(id, _)| *id)
    }

    /// With `None`, for the archive's counters over time.
    pub fn source(&self, capture: Option<u64>) -> Source {
        let mut source = Source { frame_number: capture, ..self.source.clone() };
        let own = match capture {
            Some(id) => self.captures.get(&id),
            None => self.captures.values().next(),
        };
        if let Some(own) = own {
            source.app = source.app.or(own.app.clone());
            source.captured_at = own.started_at.clone().or(source.captured_at);
        }
        let mut renderers = own.into_iter().chain(self.captures.values());
        source.device.gpu = source.device.gpu.or(renderers.find_map(|it| it.renderer.clone()));
        source
    }
}

/// The name that pysdp files the archive's analysis under.
pub(super) fn run_name(container: &Container) -> String {
    match container.path.file_stem() {
        Some(stem) if container.path.is_file() => stem.to_string_lossy().into_owned(),
        _ => name_of(&container.path),
    }
}

fn json_entry<T: DeserializeOwned + Default>(container: &Container, name: &str) -> Result<T> {
    let Some(entry) = container.entry(name) else { return Ok(T::default()) };
    json::parse(&crate::text::decode(container.read(entry)?), container.place(entry))
}

fn adb_device(database: &Database) -> Result<Device> {
    let mut first = None;
    if let Some(table) = database.table("ADBDevice")? {
        let [model, manufacturer, platform] =
            table.header().columns(["productModel", "productManufacturer", "boardPlatform"]);
        table.each_row(&mut |row| {
            first.get_or_insert_with(|| Device {
                model: row.non_empty(model),
                manufacturer: row.non_empty(manufacturer),
                platform: row.non_empty(platform),
                ..Device::default()
            });
            Ok(())
        })?;
    }
    Ok(first.unwrap_or_default())
}

fn captures(database: &Database) -> Result<BTreeMap<u64, Capture>> {
    let mut packages = HashMap::new();
    if let Some(table) = database.table("Process")? {
        let [pid, package] = table.header().columns(["pid", "uid"]);
        table.each_row(&mut |row| {
            packages.extend(row.non_empty(pid).zip(row.non_empty(package)));
            Ok(())
        })?;
    }
    let mut captures = BTreeMap::new();
    if let Some(table) = database.table("Capture")? {
        let names = ["captureID", "captureType", "processID", "rendererString", "startTimeTOD"];
        let [id, kind, pid, renderer, start] = table.header().columns(names);
        table.each_row(&mut |row| {
            let start = row.whole(start)?.filter(|microseconds| *microseconds > 0);
            let start = start.and_then(|it| jiff::Timestamp::from_microsecond(it).ok());
            let capture = Capture {
                is_snapshot: row.whole(kind)? == Some(SNAPSHOT_CAPTURE),
                app: packages.get(row.text(pid)).cloned(),
                renderer: row.non_empty(renderer),
                started_at: start.map(|time| time.to_string()),
            };
            captures.extend(row.object(id)?.map(|id| (id, capture)));
            Ok(())
        })?;
    }
    Ok(captures)
}

/// The realtime counters, and a note on the samples that name no counter or no value.
pub(super) fn series(database: &Database) -> Result<(Vec<Series>, Option<String>)> {
    let tables = ["Metric", "tblMetricDouble", "tblDataLog"].map(|name| database.table(name));
    let [metrics, doubles, log] = tables;
    let (Some(metrics), Some(doubles), Some(log)) = (metrics?, doubles?, log?) else {
        return Ok((Vec::new(), None));
    };
    let mut names = HashMap::new();
    let [id, name] = metrics.header().require(["id", "name"])?;
    metrics.each_row(&mut |row| {
        names.insert(row.or_zero::<i64>(id)?, row.text(name).to_owned());
        Ok(())
    })?;
    // Rows come by rising rowid, so a list serves where a map would take twice the memory.
    let mut values: Vec<(u64, f64)> = Vec::new();
    let [value] = doubles.header().require(["value"])?;
    doubles.each_row(&mut |row| {
        values.extend(row.real(value)?.map(|value| (row.number, value)));
        Ok(())
    })?;
    let (mut set, mut lost) = (SeriesSet::default(), 0);
    let [time, metric, value] = log.header().require(["timestamp", "metric", "valueID"])?;
    log.each_row(&mut |row| {
        let at = values.binary_search_by_key(&row.or_zero(value)?, |(rowid, _)| *rowid);
        match (names.get(&row.or_zero(metric)?), at) {
            (Some(name), Ok(at)) => set.add("", "", name, row.nanoseconds(time)?, values[at].1),
            _ => lost += 1,
        }
        Ok(())
    })?;
    let lost = (lost > 0).then(|| crate::error::counted(lost, "realtime sample"));
    Ok((set.finish(), lost.map(|lost| format!("Left out: {lost} without a counter or a value."))))
}
