//! A snapshot as a list shows it: with its filing, its picture and its first finding.

use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::Serialize;

use super::{Reader, SnapshotSummary, select};
use crate::{Result, SnapshotId, Store};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SnapshotDetails {
    pub project_id: String,
    pub version_id: String,
    /// The name that it came with.
    pub run_name: String,
    /// Rises each time that it is analysed.
    pub revision: i64,
    /// Degrees clockwise by which the user turned its screenshot.
    pub rotation: u16,
    /// Before it is turned; null if there is no screenshot.
    pub screenshot_width: Option<u32>,
    pub screenshot_height: Option<u32>,
    pub finding_count: usize,
    /// The title of its first finding.
    pub top_finding: Option<String>,
    #[serde(skip)]
    pub description: Option<String>,
    /// The model that wrote the description, and when.
    #[serde(skip)]
    pub described: Option<(String, String)>,
}

impl Store {
    /// The newest first.
    pub fn entries(&self) -> Result<Vec<(SnapshotSummary, SnapshotDetails)>> {
        let connection = self.to_read()?;
        connection.execute_batch("BEGIN")?;
        let order = "ORDER BY s.sequence DESC";
        let summaries = self.summaries(&connection, order, [])?;
        Ok(summaries.into_iter().zip(details(&connection, order, [])?).collect())
    }

    /// Keeps nothing if the snapshot has been replaced meanwhile.
    pub fn keep_thumbnail(&self, id: SnapshotId, content_hash: &str, png: &[u8]) -> Result<()> {
        let sql = "REPLACE INTO thumbnails
                   SELECT snapshot_id, ?3 FROM snapshots WHERE snapshot_id = ?1 AND content_hash = ?2";
        self.write(|connection| {
            Ok(connection.execute(sql, params![id, content_hash, png]).map(drop)?)
        })
    }
}

impl Reader {
    pub fn details(&self) -> Result<SnapshotDetails> {
        Ok(details(&self.connection, "WHERE s.snapshot_id = ?1", [self.snapshot_id])?.remove(0))
    }

    pub fn thumbnail(&self) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT png FROM thumbnails WHERE snapshot_id = ?1";
        Ok(self.connection.query_row(sql, [self.snapshot_id], |row| row.get(0)).optional()?)
    }
}

fn details(
    connection: &Connection,
    clause: &str,
    values: impl Params,
) -> Result<Vec<SnapshotDetails>> {
    let sql = format!(
        "SELECT s.project_id, s.version_id, s.run_name, s.revision, coalesce(p.rotation, 0),
             d.screenshot_width, d.screenshot_height, d.description,
             (SELECT count(*) FROM frame_findings WHERE snapshot_id = s.snapshot_id),
             (SELECT title FROM frame_findings WHERE snapshot_id = s.snapshot_id ORDER BY rank),
             d.vlm_model, d.generated_at
         FROM snapshots AS s LEFT JOIN snapshot_preferences AS p USING (snapshot_id)
         LEFT JOIN snapshot_descriptions AS d USING (snapshot_id) {clause}"
    );
    select(connection, &sql, values, |row: &Row| {
        Ok(SnapshotDetails {
            project_id: row.get(0)?,
            version_id: row.get(1)?,
            run_name: row.get(2)?,
            revision: row.get(3)?,
            rotation: row.get(4)?,
            screenshot_width: row.get(5)?,
            screenshot_height: row.get(6)?,
            description: row.get(7)?,
            described: Option::zip(row.get("vlm_model")?, row.get("generated_at")?),
            finding_count: row.get(8)?,
            top_finding: row.get(9)?,
        })
    })
}
