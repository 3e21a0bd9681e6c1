//! The snapshot's own row, and the project, version and archive that it is filed under.

use std::path::Path;
use std::time::UNIX_EPOCH;

use drawscope_capture::{Frame, Source, SourceKind};
use rusqlite::{Connection, params};

use crate::naming::total_clocks;
use crate::table::{Writer, insert, json, time_columns};
use crate::{Result, now};

/// A random (version 4) UUID.
pub const NEW_UUID: &str = "printf('%08x-%04x-4%03x-%04x-%012x', random() & 0xffffffff,
    random() & 0xffff, random() & 0xfff, 0x8000 | (random() & 0x3fff), random() & 0xffffffffffff)";

/// What the project knows of a snapshot beyond its frame.
pub struct Entry<'a> {
    pub content_hash: &'a str,
    pub file_name: &'a str,
    pub filing: Filing,
}

pub struct Filing {
    pub project_id: String,
    pub version_id: String,
}

impl Filing {
    /// The project and version that the source names, made if they are new.
    pub fn of(connection: &Connection, source: &Source) -> Result<Self> {
        let project = source.project.as_deref().unwrap_or("Default");
        let version = source.version.as_deref().unwrap_or("unversioned");
        // Updating a name to itself makes RETURNING give the row that was there.
        let add_project = format!(
            "INSERT INTO projects (id, name, created_at, updated_at) VALUES ({NEW_UUID}, ?1, ?2, ?2)
             ON CONFLICT (name) DO UPDATE SET name = name RETURNING id"
        );
        let add_version = format!(
            "INSERT INTO versions (id, project_id, name, ordinal, created_at)
             VALUES ({NEW_UUID}, ?1, ?2, (SELECT count(*) FROM versions WHERE project_id = ?1), ?3)
             ON CONFLICT (project_id, name) DO UPDATE SET name = name RETURNING id"
        );
        let project_id: String =
            connection.query_row(&add_project, [project, &now()], |row| row.get(0))?;
        let version_id =
            connection.query_row(&add_version, [&project_id, version, &now()], |row| row.get(0))?;
        Ok(Self { project_id, version_id })
    }
}

pub fn snapshot(writer: Writer, frame: &Frame, entry: &Entry) -> Result<()> {
    let (source, device) = (&frame.source, &frame.source.device);
    let next = "SELECT coalesce(max(sequence), 0) + 1 FROM snapshots";
    let sequence: i64 = writer.connection.query_row(next, [], |row| row.get(0))?;
    insert!(
        writer.table("snapshots"),
        sdp_name = source.name,
        run_name = source.name,
        snapshot_dir = source.path,
        ingested_at = now(),
        snap_index = source.frame_number,
        capture_time = source.captured_at,
        project_id = entry.filing.project_id,
        version_id = entry.filing.version_id,
        name = source.name,
        source = source.kind.as_str(),
        app = source.app,
        api = source.api.map(|api| api.as_str()),
        gpu = device.gpu,
        driver = device.driver,
        device_model = device.model,
        is_software = device.is_software,
        draw_count = frame.draws.len(),
        pass_count = frame.passes.len(),
        clocks = total_clocks(frame),
        partial = frame.partial,
        throttled = frame.throttled,
        notes = json(&frame.notes),
        content_hash = entry.content_hash,
        file_name = entry.file_name,
        sequence = sequence;
        time_columns(&frame.time)
    )?;
    if frame.screenshot.is_some() || frame.description.is_some() {
        insert!(
            writer.table("snapshot_descriptions"),
            screenshot_width = frame.screenshot.as_ref().map(|pixels| pixels.width),
            screenshot_height = frame.screenshot.as_ref().map(|pixels| pixels.height),
            description = frame.description,
        )?;
    }
    if let (SourceKind::SdpArchive, Some(path)) = (source.kind, &source.path) {
        archive(writer.connection, path, source, &entry.filing)?;
    }
    recount_archives(writer.connection)
}

fn archive(connection: &Connection, path: &str, source: &Source, filing: &Filing) -> Result<()> {
    let file = Path::new(path);
    // The archive is not there when its capture was made on another machine.
    let metadata = file.metadata().ok().filter(|metadata| metadata.is_file());
    let modified =
        metadata.as_ref().and_then(|it| it.modified().ok()?.duration_since(UNIX_EPOCH).ok());
    connection.execute(
        "INSERT OR REPLACE INTO sdp_files (path, name, size, modified, app, activity, device_model,
             device_manufacturer, device_platform, gpu_renderer, api, capture_time, scan_dir,
             ingested_at, project_id, version_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            path,
            file.file_name().map_or(path.into(), |name| name.to_string_lossy()),
            metadata.map(|metadata| metadata.len()),
            modified.map(|since| since.as_secs_f64()),
            source.app,
            source.activity,
            source.device.model,
            source.device.manufacturer,
            source.device.platform,
            source.device.gpu,
            source.api.map(|api| api.as_str()),
            source.captured_at,
            file.parent().map(|folder| folder.to_string_lossy()),
            now(),
            filing.project_id,
            filing.version_id,
        ],
    )?;
    Ok(())
}

/// Counts each archive's snapshots, and forgets archives that have none left.
pub fn recount_archives(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch(
        "UPDATE sdp_files
         SET snapshot_count = (SELECT count(*) FROM snapshots WHERE snapshot_dir = sdp_files.path);
         DELETE FROM sdp_files WHERE snapshot_count = 0",
    )?)
}
