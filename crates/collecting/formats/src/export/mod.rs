//! Writes a frame for other tools. Each file appears whole, or not at all.

mod files;
mod parquet;
mod pysdp;
mod tables;
mod text;

use drawscope_capture::{BlobSource, Frame};

pub use self::files::{copy_file, write_text};
pub use self::parquet::export_parquet;
pub use self::pysdp::{AttributionRules, export_pysdp};
pub use self::text::{export_csv, export_json};

/// What an export is made from.
#[derive(Clone, Copy)]
pub struct Exportable<'a> {
    /// Each draw's `label` is the one to export.
    pub frame: &'a Frame,
    pub blobs: &'a dyn BlobSource,
    /// The capture's content hash, which tells it from all others in a fleet.
    pub capture_id: &'a str,
    pub findings: &'a [ExportedFinding],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportedFinding {
    pub rank: u32,
    pub key: String,
    pub api_id: Option<u64>,
    pub pass_id: Option<u32>,
    pub cause: String,
    pub evidence: String,
    pub saving_ns: Option<f64>,
    pub saving_ns_low: Option<f64>,
    pub saving_ns_high: Option<f64>,
    pub saving_share: Option<f64>,
    pub advice: String,
}

#[derive(Clone, Debug, Default)]
pub struct Written {
    pub file_count: usize,
    /// What the format has no place for, and what could not be converted.
    pub notes: Vec<String>,
}

impl Written {
    fn files(file_count: usize) -> Self {
        Self { file_count, notes: Vec::new() }
    }
}
