//! What language models said about a snapshot, and what they were used for in all.

use drawscope_capture::Label;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use crate::read::{json_column, select};
use crate::table::json;
use crate::{Corrections, Result, SnapshotId, Store, StoreError, find, now};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultKind {
    /// For a group of draws.
    Labels,
    /// For one draw, on request. It counts before its group's.
    Relabel,
    Glsl,
    Screenshot,
    Texture,
    Narrative,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelResult {
    pub subject: String,
    pub text: String,
    pub model: String,
    pub generated_at: String,
}

/// The `text` of the two kinds of label, as JSON.
#[derive(Default, Serialize, Deserialize)]
struct Labelled {
    label: Label,
    api_ids: Vec<u64>,
}

impl Store {
    /// Each result takes the place of an earlier one with its subject. New labels count from the
    /// next analysis.
    pub fn keep_model_results(
        &self,
        (snapshot_id, content_hash): (SnapshotId, &str),
        kind: ResultKind,
        results: &[ModelResult],
    ) -> Result<()> {
        if results.is_empty() {
            return Ok(());
        }
        self.write_user_data(|connection| {
            let held = find::by_hash(connection, content_hash)?;
            if held.is_none_or(|it| it.snapshot_id != snapshot_id) {
                return Err(StoreError::Gone(snapshot_id));
            }
            let sql = "REPLACE INTO model_results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
            for ModelResult { subject, text, model, generated_at } in results {
                let kind = kind.as_str();
                let row =
                    params![snapshot_id, kind, subject, content_hash, text, model, generated_at];
                connection.execute(sql, row)?;
            }
            apply_model_results(connection, snapshot_id)
        })
    }

    pub fn model_results(&self, id: SnapshotId, kind: ResultKind) -> Result<Vec<ModelResult>> {
        let sql = "SELECT subject, text, model, generated_at FROM model_results
                   WHERE snapshot_id = ?1 AND kind = ?2";
        select(&self.to_read()?, sql, params![id, kind.as_str()], |row| {
            let (subject, text, model, generated_at) = row.try_into()?;
            Ok(ModelResult { subject, text, model, generated_at })
        })
    }

    /// The rules' labels count again from the next analysis.
    pub fn forget_model_labels(&self, id: SnapshotId) -> Result<()> {
        let sql =
            "DELETE FROM model_results WHERE snapshot_id = ?1 AND kind IN ('labels', 'relabel')";
        self.write_user_data(|connection| Ok(connection.execute(sql, [id]).map(drop)?))
    }

    /// `counts` are in the order of `model_usage`'s columns.
    pub fn add_model_usage(&self, role: &str, model: &str, counts: [u64; 5]) -> Result<()> {
        let [requests, cached, prompt, completion, uncounted] = counts.map(|it| it.min(1 << 40));
        self.write_user_data(|connection| {
            connection.execute(
                "INSERT INTO model_usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                 ON CONFLICT DO UPDATE SET requests = requests + ?3, cached = cached + ?4,
                     prompt_tokens = prompt_tokens + ?5, completion_tokens = completion_tokens + ?6,
                     uncounted = uncounted + ?7",
                params![role, model, requests, cached, prompt, completion, uncounted],
            )?;
            Ok(())
        })
    }

    /// Of every model that has had this role, as [`add_model_usage`](Self::add_model_usage) takes it.
    pub fn model_usage(&self, role: &str) -> Result<Vec<[u64; 5]>> {
        let sql = "SELECT requests, cached, prompt_tokens, completion_tokens, uncounted
                   FROM model_usage WHERE role = ?1";
        let counts = |row: &Row| <(_, _, _, _, _)>::try_from(row).map(Into::into);
        select(&self.to_read()?, sql, [role], counts)
    }
}

impl ModelResult {
    pub fn new(subject: impl ToString, text: String, model: &str) -> Self {
        Self { subject: subject.to_string(), text, model: model.to_owned(), generated_at: now() }
    }

    /// Absent for no draws.
    pub fn of_label(label: Label, api_ids: Vec<u64>, model: &str) -> Option<Self> {
        Some(Self::new(*api_ids.first()?, json(&Labelled { label, api_ids }), model))
    }
}

impl ResultKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Labels => "labels",
            Self::Relabel => "relabel",
            Self::Glsl => "glsl",
            Self::Screenshot => "screenshot",
            Self::Texture => "texture",
            Self::Narrative => "narrative",
        }
    }
}

/// For a snapshot that was indexed afresh: drops what was said of another capture, and shows the rest.
pub fn apply_model_results(connection: &Connection, id: SnapshotId) -> Result<()> {
    connection.execute(
        "DELETE FROM model_results WHERE snapshot_id = ?1
             AND content_hash != (SELECT content_hash FROM snapshots WHERE snapshot_id = ?1)",
        [id],
    )?;
    connection.execute(
        "UPDATE snapshot_descriptions
         SET description = r.text, vlm_model = r.model, status = 'ok', generated_at = r.generated_at
         FROM model_results AS r
         WHERE snapshot_descriptions.snapshot_id = ?1 AND r.snapshot_id = ?1 AND r.kind = 'screenshot'",
        [id],
    )?;
    Ok(())
}

pub fn model_labels(connection: &Connection, id: SnapshotId) -> Result<Corrections> {
    let sql =
        "SELECT text FROM model_results WHERE snapshot_id = ?1 AND kind IN ('labels', 'relabel')
               ORDER BY kind, generated_at";
    let groups: Vec<Labelled> = select(connection, sql, [id], |row| json_column(row, "text"))?;
    let each = |Labelled { label, api_ids }| api_ids.into_iter().map(move |id| (id, label.clone()));
    Ok(groups.into_iter().flat_map(each).collect())
}
