//! `.sdp` archives, from SDPCLI or from Snapdragon Profiler's own interface.

mod calls;
mod container;
mod database;
mod meshes;
mod metrics;
mod pairing;
mod payloads;
mod resources;
mod schema;
mod session;
mod shaders;
mod tables;
mod textures;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use drawscope_capture::{Api, Buffer, CaptureWriter, Frame, GpuTime};

use self::calls::{Calls, State};
use self::container::Container;
pub(super) use self::container::verify_zip;
use self::database::Database;
use self::payloads::Payloads;
use self::resources::Resources;
pub use self::schema::{ArchiveSchema, EntrySchema, TableSchema, archive_schema};
use self::session::Session;
use super::draws::{self, PassRuns};
use super::{Conversion, images, pysdp};
use crate::error::{Error, Result, counted};

const PARAMETERS: &str = "DrawCallParameters";

struct Archive<'a> {
    container: &'a Container,
    database: &'a Database,
    payloads: Payloads<'a>,
    /// The id of every snapshot that anything in the archive tells of.
    captures: Vec<u64>,
    /// SDPCLI wrote it, not the profiler's own interface.
    is_sdpcli: bool,
}

/// `analysed` are the pysdp folders that are being imported too. Those that say nothing that an
/// archive's snapshot does not, once it has their labels, are taken out of it.
pub(super) fn import(path: &Path, analysed: &mut Vec<PathBuf>, out: &mut Conversion) -> Result<()> {
    if path.is_file() && path.metadata().is_ok_and(|file| file.len() == 0) {
        return Err(super::recognize::empty_file(path));
    }
    let container = Container::open(path)?;
    if container.entry("sdp.db").is_none() {
        if container.entries().any(|(name, _)| name.rsplit('/').next() == Some("dc.json")) {
            return Err(Error::in_file(path, "this is a pysdp analysis folder: unzip it first"));
        }
        if container.folders.is_empty() {
            return Err(Error::in_file(path, "this is no .sdp archive: it has no sdp.db"));
        }
    }
    let database = Database::open(&container, out.folder())?;
    let session = Session::read(&container, &database)?;
    let archive = Archive::new(&container, &database, &session)?;
    let mut series = Some(session::series(&database)?).filter(|(series, _)| !series.is_empty());

    let (mut has_snapshot, mut empty) = (false, Vec::new());
    for &capture in &archive.captures {
        let mut writer = out.begin()?;
        let mut frame = Frame { source: session.source(Some(capture)), ..Frame::default() };
        if !archive.read_snapshot(capture, &mut frame, &mut writer)? {
            empty.push(format!(
                "snapshot {capture} is empty: its transfer stalled or the app crashed"
            ));
            continue;
        }
        has_snapshot = true;
        if let Some(folder) = analysis_of(&container, capture) {
            // Of a GLES frame, pysdp's folder holds more than we can read from the archive.
            let is_poorer = frame.draws.is_empty() || frame.source.api == Some(Api::Gles);
            if is_poorer && analysed.contains(&folder) {
                continue;
            }
            if pysdp::lend_labels(&folder, &mut frame)? {
                analysed.retain(|other| *other != folder);
            }
        }
        if let Some((series, note)) = series.take() {
            frame.series = series;
            frame.notes.extend(note);
        }
        out.finish(writer, frame)?;
    }
    if let Some((series, note)) = series {
        let only = "This archive has counters over time, and no draws.".to_owned();
        let notes = std::iter::once(only).chain(note).collect();
        let time = GpuTime::missing("a realtime capture holds no single frame");
        let frame = Frame { source: session.source(None), time, notes, series, ..Frame::default() };
        let writer = out.begin()?;
        out.finish(writer, frame)?;
    } else if !has_snapshot {
        let why = empty.first().map_or("it has no snapshot and no realtime samples", |why| why);
        return Err(Error::Empty { path: path.to_owned(), why: why.to_owned() });
    }
    out.warnings.extend(empty.iter().map(|why| format!("{}: {why}", path.display())));
    Ok(())
}

/// pysdp keeps `sdp/<run>.sdp` beside `analysis/<run>/snapshot_N`. An unzipped archive can also
/// have been analysed in place.
fn analysis_of(container: &Container, capture: u64) -> Option<PathBuf> {
    let snapshot = format!("snapshot_{capture}");
    if container.path.is_dir() && container.entry(&format!("{snapshot}/dc.json")).is_some() {
        return Some(container.path.join(snapshot));
    }
    let runs = container.path.parent()?.parent()?.join("analysis");
    let folder = runs.join(session::run_name(container)).join(snapshot);
    folder.canonicalize().ok().filter(|folder| folder.is_dir())
}

impl<'a> Archive<'a> {
    fn new(container: &'a Container, database: &'a Database, session: &Session) -> Result<Self> {
        let has_draw_table = database.table(PARAMETERS)?.is_some();
        let mut captures: BTreeSet<u64> = container.folders.iter().copied().collect();
        captures.extend(database.captures_in(PARAMETERS)?);
        captures.extend(session.snapshots());
        if captures.is_empty() {
            captures.extend(database.captures_in("VulkanSnapshotTextures")?);
            captures.extend(database.captures_in("VulkanSnapshotShaderStages")?);
        }
        if captures.is_empty() && has_draw_table {
            // Rows from before there were capture ids. The first snapshot is always number 2.
            captures.insert(2);
        }
        Ok(Self {
            container,
            database,
            payloads: Payloads::scan(database)?,
            captures: captures.into_iter().collect(),
            is_sdpcli: has_draw_table || !container.folders.is_empty(),
        })
    }

    /// False if nothing of the snapshot arrived.
    fn read_snapshot(
        &self,
        capture: u64,
        frame: &mut Frame,
        writer: &mut CaptureWriter,
    ) -> Result<bool> {
        let resources = Resources::read(self.database, capture)?;
        let mut calls = Calls::read(self, capture)?;
        let files = self.container.files_of(capture);
        let has_stream = self.container.entry(&format!("sdpframe_{capture:03}.gfxrz")).is_some();
        let has_resources =
            resources.images.own_ids().chain(resources.stages.own_ids()).next().is_some();
        if calls.draws.is_empty() && files.is_empty() && !has_stream && !has_resources {
            return Ok(false);
        }
        frame.time = GpuTime::missing(draws::NO_TIME);
        if calls.draws.is_empty() {
            frame.partial = Some(if self.is_sdpcli { NO_DRAW_DATA } else { OFFICIAL }.to_owned());
        } else {
            calls.read_bound(self, capture, &resources)?;
        }
        let Calls { draws, states, vertex_inputs, notes, .. } = calls;
        (frame.draws, frame.notes) = (draws, notes);
        let api = draws::api_of(&frame.draws).or(has_stream.then_some(Api::Vulkan));
        frame.source.api = frame.source.api.or(api);
        if self.container.entry("sdp.db").is_none() {
            frame.notes.push("There is no sdp.db, so no shaders, textures or meshes.".to_owned());
        }
        if !frame.draws.is_empty() {
            let table = tables::open(self, capture, "DrawCallMetrics", "DrawID", &mut frame.notes)?;
            metrics::join(table.as_deref(), &states, frame)?;
        }
        let mut passes = PassRuns::default();
        for (draw, state) in frame.draws.iter_mut().zip(&states) {
            passes.place(draw, state.surroundings.clone());
        }
        passes.finish(frame);

        let from =
            Snapshot { capture, resources: &resources, payloads: &self.payloads, states: &states };
        let reflected = shaders::add(&from, frame, writer)?;
        textures::add(&from, &reflected, frame, writer)?;
        meshes::add(&from, &vertex_inputs, &reflected, frame, writer)?;
        from.add_buffers(frame);
        from.note_borrowed(reflected.borrowed_code, frame);
        let read = |name: &str| {
            let entry = self.container.entry(&format!("snapshot_{capture}/{name}"));
            entry.map_or(Ok(Vec::new()), |entry| self.container.read(entry))
        };
        images::add_screenshot(frame, files.into_iter(), read, writer)?;
        Ok(true)
    }
}

const NO_DRAW_DATA: &str = "It has no draw data: SDPCLI's export ran before the replay had \
                            finished. Capture the frame again.";
const OFFICIAL: &str = "It has shaders and textures, but no draws or per-draw counters: Snapdragon \
                        Profiler keeps those in a closed form. Export the snapshot there as CSV, \
                        and import that.";

/// What the readers of one snapshot's resources share.
struct Snapshot<'a> {
    capture: u64,
    resources: &'a Resources,
    payloads: &'a Payloads<'a>,
    /// One for each draw.
    states: &'a [State],
}

impl Snapshot<'_> {
    fn add_buffers(&self, frame: &mut Frame) {
        let mut ids: BTreeSet<u64> =
            self.states.iter().flat_map(|it| &it.buffers).copied().collect();
        for draw in &frame.draws {
            ids.extend(draw.vertex_buffers.iter().map(|bound| bound.buffer_id));
            ids.extend(draw.index_buffer.map(|bound| bound.buffer_id));
        }
        let size = |id| self.payloads.get(self.capture, id).map(|payload| payload.len());
        frame.buffers =
            ids.into_iter().map(|id| Buffer { id, name: None, size: size(id) }).collect();
    }

    fn note_borrowed(&self, code: BTreeSet<u64>, frame: &mut Frame) {
        let (pipelines, images) = self.resources.borrowed();
        let kinds =
            [("shaders", "pipeline", &pipelines | &code), ("size and format", "image", images)];
        for (what, kind, ids) in kinds {
            if let Some(first) = ids.first() {
                frame.notes.push(format!(
                    "Taken from another snapshot of the archive, as this one's rows are gone: the \
                     {what} of {}, such as {first}.",
                    counted(ids.len(), kind)
                ));
            }
        }
    }
}
