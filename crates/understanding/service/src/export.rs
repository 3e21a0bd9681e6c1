//! Writes a snapshot for other tools.

use std::path::PathBuf;

use drawscope_formats::{AttributionRules, Exportable, ExportedFinding, Written};
use serde::{Deserialize, Serialize};

use crate::export_assets::export_assets;
use crate::snapshot::Snapshot;
use crate::{Error, Progress, Result, Service, SnapshotId, Update};

/// In the project folder. It holds pysdp's weights for `topdc`, unless a request names a file.
pub const RULES_FILE: &str = "attribution_rules.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Pysdp,
    Csv,
    Json,
    Parquet,
    Capture,
    Assets,
}

impl ExportFormat {
    pub const NAMES: &[(&str, Self)] = &[
        ("pysdp", Self::Pysdp),
        ("csv", Self::Csv),
        ("json", Self::Json),
        ("parquet", Self::Parquet),
        ("capture", Self::Capture),
        ("assets", Self::Assets),
    ];
}

#[derive(Clone, Debug, Deserialize)]
pub struct ExportRequest {
    pub format: ExportFormat,
    /// A folder or a file, as the format needs.
    pub output: PathBuf,
    /// An `attribution_rules.json`, for the pysdp format.
    pub rules: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    pub snapshot_id: Option<SnapshotId>,
    pub format: ExportFormat,
    pub path: String,
    pub file_count: usize,
    /// What the format has no place for, and what could not be converted.
    pub notes: Vec<String>,
}

impl Service {
    pub fn export(
        &self,
        reference: Option<&str>,
        request: &ExportRequest,
        progress: Progress,
    ) -> Result<Exported> {
        let ExportRequest { format, output, rules } = request;
        if rules.is_some() && *format != ExportFormat::Pysdp {
            return Err(Error::Invalid("attribution rules apply only to the pysdp format".into()));
        }
        let mut snapshot = self.open_snapshot(reference)?;
        progress(Update::Stage(&format!("Writing {}", output.display())));
        let findings = self.apply_analysis(&mut snapshot)?;
        let Snapshot { id, frame, capture } = &snapshot;
        let capture_id = capture.content_hash();
        let subject = Exportable { frame, blobs: capture, capture_id, findings: &findings };
        let Written { file_count, notes } = match format {
            ExportFormat::Pysdp => {
                drawscope_formats::export_pysdp(&subject, &self.attribution_rules(rules)?, output)?
            }
            ExportFormat::Csv => drawscope_formats::export_csv(&subject, output)?,
            ExportFormat::Json => drawscope_formats::export_json(&subject, output)?,
            ExportFormat::Parquet => drawscope_formats::export_parquet(&subject, output)?,
            ExportFormat::Capture => drawscope_formats::copy_file(capture.path(), output)?,
            ExportFormat::Assets => export_assets(&snapshot, output, progress)?,
        };
        let path = output.display().to_string();
        Ok(Exported { snapshot_id: *id, format: *format, path, file_count, notes })
    }

    /// Gives each draw its current label, the user's corrections included, and returns the findings.
    fn apply_analysis(&self, snapshot: &mut Snapshot) -> Result<Vec<ExportedFinding>> {
        let reader = self.reader_of(snapshot)?;
        for draw in &mut snapshot.frame.draws {
            draw.label = reader.label(draw.api_id())?.or(draw.label.take());
        }
        let findings = reader.findings()?.into_iter().map(|row| ExportedFinding {
            rank: row.rank,
            key: row.key,
            api_id: row.api_id,
            pass_id: row.pass_id,
            cause: row.cause,
            evidence: row.evidence,
            saving_ns: row.saving.saving_ns,
            saving_ns_low: row.saving.saving_ns_low,
            saving_ns_high: row.saving.saving_ns_high,
            saving_share: row.saving.saving_share,
            advice: row.advice,
        });
        Ok(findings.collect())
    }

    fn attribution_rules(&self, named: &Option<PathBuf>) -> Result<AttributionRules> {
        let in_project = Some(self.project_dir().join(RULES_FILE)).filter(|file| file.exists());
        Ok(match named.as_ref().or(in_project.as_ref()) {
            Some(file) => AttributionRules::read(file)?,
            None => AttributionRules::default(),
        })
    }
}
