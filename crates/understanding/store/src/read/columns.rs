//! Fills the typed rows from their columns.

use std::path::PathBuf;

use drawscope_capture::Label;
use rusqlite::types::Type;
use rusqlite::{Result, Row};
use serde::de::DeserializeOwned;

use super::rows::*;

impl SnapshotSummary {
    pub(super) fn read(row: &Row, file: PathBuf) -> Result<Self> {
        let unit: Option<String> = row.get("cost_unit")?;
        Ok(Self {
            snapshot_id: row.get("snapshot_id")?,
            name: row.get("name")?,
            source: row.get("source")?,
            source_path: row.get("snapshot_dir")?,
            frame_number: id(row, "snap_index")?,
            app: row.get("app")?,
            api: row.get("api")?,
            gpu: row.get("gpu")?,
            driver: row.get("driver")?,
            device_model: row.get("device_model")?,
            is_software: row.get("is_software")?,
            captured_at: row.get("capture_time")?,
            added_at: row.get("ingested_at")?,
            project: row.get("project")?,
            version: row.get("version")?,
            draw_count: row.get("draw_count")?,
            pass_count: row.get("pass_count")?,
            time: Time::read(row)?,
            clocks: clocks(row)?,
            cost_unit: unit.map(|it| if it == "clocks" { CostUnit::Clocks } else { CostUnit::Ns }),
            frame_cost: row.get("frame_cost")?,
            is_rough: row.get("is_rough")?,
            partial: row.get("partial")?,
            throttled: row.get("throttled")?,
            notes: json_column(row, "notes")?,
            failed_stages: json_column(row, "failed_stages")?,
            file: file.display().to_string(),
            content_hash: row.get("content_hash")?,
        })
    }

    pub(super) fn share(&self, gpu_ns: Option<f64>, clocks: Option<Count>) -> Option<f64> {
        let cost = match self.cost_unit? {
            CostUnit::Ns => gpu_ns?,
            CostUnit::Clocks => clocks?.0,
        };
        Some(cost / self.frame_cost?)
    }
}

impl Time {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            gpu_ns: row.get("gpu_ns")?,
            gpu_ns_low: row.get("gpu_ns_low")?,
            gpu_ns_high: row.get("gpu_ns_high")?,
            method: row.get("method")?,
            reason: row.get("reason")?,
        })
    }
}

impl Saving {
    fn read(row: &Row, saving_share: Option<f64>) -> Result<Self> {
        Ok(Self {
            saving_ns: row.get("saving_ns")?,
            saving_ns_low: row.get("saving_ns_low")?,
            saving_ns_high: row.get("saving_ns_high")?,
            saving_share,
            reason: row.get("reason")?,
        })
    }
}

impl DrawRow {
    pub(super) fn read(row: &Row, snapshot: &SnapshotSummary) -> Result<Self> {
        let (time, clocks) = (Time::read(row)?, clocks(row)?);
        Ok(Self {
            api_id: row.get::<_, i64>("api_id")?.cast_unsigned(),
            draw_index: row.get("draw_index")?,
            name: row.get("name")?,
            api_name: row.get("api_name")?,
            kind: row.get("kind")?,
            pass_id: row.get("pass_id")?,
            marker: row.get("marker")?,
            category: row.get("category")?,
            pipeline_id: id(row, "pipeline_id")?,
            share: snapshot.share(time.gpu_ns, clocks),
            time,
            clocks,
        })
    }
}

impl PassRow {
    pub(super) fn read(row: &Row, snapshot: &SnapshotSummary) -> Result<Self> {
        let (time, clocks) = (Time::read(row)?, clocks(row)?);
        Ok(Self {
            pass_id: row.get("pass_id")?,
            name: row.get("name")?,
            kind: row.get("kind")?,
            marker: row.get("marker")?,
            category: row.get("category")?,
            width: row.get("width")?,
            height: row.get("height")?,
            draw_count: row.get("draw_count")?,
            share: snapshot.share(time.gpu_ns, clocks),
            time,
            clocks,
            is_rough: row.get("is_rough")?,
            overhead_ns: row.get("overhead_ns")?,
            notes: json_column(row, "notes")?,
        })
    }
}

impl FindingRow {
    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            rank: row.get("rank")?,
            key: row.get("key")?,
            rule: row.get("rule")?,
            cause: row.get("cause")?,
            evidence: row.get("evidence")?,
            api_id: id(row, "api_id")?,
            api_ids: api_ids(row)?,
            pass_id: row.get("pass_id")?,
            texture_id: id(row, "texture_id")?,
            saving: Saving::read(row, row.get("saving_share")?)?,
            title: row.get("title")?,
            subject: row.get("subject")?,
            explanation: row.get("explanation")?,
            advice: row.get("advice")?,
        })
    }
}

impl ExperimentRow {
    pub(super) fn read(row: &Row, snapshot: &SnapshotSummary) -> Result<Self> {
        Ok(Self {
            kind: row.get("kind")?,
            pass_id: row.get("pass_id")?,
            api_ids: api_ids(row)?,
            saving: Saving::read(row, snapshot.share(row.get("saving_ns")?, None))?,
            changes_other_draws: row.get("changes_other_draws")?,
            shader_id: id(row, "shader_id")?,
            replacement_file: row.get("replacement_file")?,
            pixels: id(row, "pixels")?,
            changed_pixels: id(row, "changed_pixels")?,
            max_difference: row.get("max_difference")?,
            rms_difference: row.get("rms_difference")?,
        })
    }
}

impl GroupRow {
    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            group_id: id(row, "group_id")?,
            name: row.get("name")?,
            draw_count: row.get("draw_count")?,
            measured_count: row.get("measured_count")?,
            is_rough: row.get("is_rough")?,
            gpu_ns: row.get("gpu_ns")?,
            clocks: clocks(row)?,
            share: row.get("share")?,
        })
    }
}

pub(super) fn read_label(row: &Row) -> Result<Label> {
    Ok(Label {
        category: row.get("category")?,
        subcategory: row.get("subcategory")?,
        detail: row.get("detail")?,
        reason_tags: json_column(row, "reason_tags")?,
        confidence: row.get::<_, Option<f64>>("confidence")?.unwrap_or_default(),
        source: row.get("label_source")?,
        bottleneck_text: row.get("bottleneck_text")?,
    })
}

fn id(row: &Row, name: &str) -> Result<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(name)?.map(i64::cast_unsigned))
}

fn api_ids(row: &Row) -> Result<Vec<u64>> {
    Ok(json_column::<Vec<i64>>(row, "api_ids")?.into_iter().map(i64::cast_unsigned).collect())
}

fn clocks(row: &Row) -> Result<Option<Count>> {
    Ok(row.get::<_, Option<f64>>("clocks")?.map(Count))
}

/// A column of JSON text; NULL is the type's default.
pub(crate) fn json_column<T: DeserializeOwned + Default>(row: &Row, name: &str) -> Result<T> {
    let Some(text) = row.get::<_, Option<String>>(name)? else { return Ok(T::default()) };
    let at = row.as_ref().column_index(name)?;
    serde_json::from_str(&text)
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(at, Type::Text, cause.into()))
}
