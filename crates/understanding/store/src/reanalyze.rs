//! Replaces a snapshot's analysis, and keeps the user's corrections that go into it.

use std::collections::HashMap;

use drawscope_analysis::Analysis;
use drawscope_capture::{Frame, Label};
use rusqlite::{Connection, params};

use crate::read::json_column;
use crate::table::{Writer, insert, json};
use crate::{FailedStage, Result, SnapshotId, Store, StoreError, find, ingest, now, user_data};

/// The user's labels by `api_id` and, where there is none, a model's.
pub type Corrections = HashMap<u64, Label>;

pub struct Analyzed {
    pub analysis: Analysis,
    /// The analysis's own failures, and those of the steps around it.
    pub failed_stages: Vec<FailedStage>,
}

pub struct Correction {
    pub api_id: u64,
    /// Absent to take an earlier correction back.
    pub label: Option<Label>,
}

impl Store {
    pub fn corrections(&self, snapshot_id: SnapshotId) -> Result<Corrections> {
        corrections(&self.connection.lock(), snapshot_id)
    }

    /// Makes a correction, if there is one, and analyses again, both in one transaction.
    pub fn reanalyze(
        &self,
        snapshot_id: SnapshotId,
        (content_hash, frame): (&str, &Frame),
        correction: Option<Correction>,
        analyze: impl FnOnce(&Corrections) -> Analyzed,
    ) -> Result<()> {
        let is_users_change = correction.is_some();
        let change = |connection: &Connection| {
            if find::by_hash(connection, content_hash)?
                .is_none_or(|it| it.snapshot_id != snapshot_id)
            {
                return Err(StoreError::Gone(snapshot_id));
            }
            let writer = Writer { connection, snapshot_id };
            if let Some(correction) = correction {
                correct(writer, correction)?;
            }
            analyze_into(writer, frame, analyze)
        };
        if is_users_change { self.write_user_data(change) } else { self.write(change) }
    }
}

pub(crate) fn analyze_into(
    writer: Writer,
    frame: &Frame,
    analyze: impl FnOnce(&Corrections) -> Analyzed,
) -> Result<()> {
    let corrections = corrections(writer.connection, writer.snapshot_id)?;
    ingest::analysis(writer, frame, &analyze(&corrections), &corrections)
}

fn correct(writer: Writer, Correction { api_id, label }: Correction) -> Result<()> {
    writer.connection.execute(
        "DELETE FROM label_corrections WHERE snapshot_id = ?1 AND api_id = ?2",
        params![writer.snapshot_id, api_id.cast_signed()],
    )?;
    let Some(label) = label else { return Ok(()) };
    insert!(
        writer.table("label_corrections"),
        api_id = api_id,
        category = label.category,
        subcategory = label.subcategory,
        detail = label.detail,
        reason_tags = json(&label.reason_tags),
        corrected_at = now(),
    )
}

fn corrections(connection: &Connection, snapshot_id: SnapshotId) -> Result<Corrections> {
    let mut select =
        connection.prepare("SELECT * FROM label_corrections WHERE snapshot_id = ?1")?;
    let rows = select.query_map([snapshot_id], |row| {
        let label = Label {
            category: row.get("category")?,
            subcategory: row.get("subcategory")?,
            detail: row.get("detail")?,
            reason_tags: json_column(row, "reason_tags")?,
            confidence: 1.0,
            source: "user".to_owned(),
            bottleneck_text: None,
        };
        Ok((row.get::<_, i64>("api_id")?.cast_unsigned(), label))
    })?;
    let models = user_data::model_labels(connection, snapshot_id)?.into_iter().map(Ok);
    Ok(models.chain(rows).collect::<Result<_, _>>()?)
}
