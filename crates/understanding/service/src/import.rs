//! Imports other tools' files, and capture files.

use std::path::{Path, PathBuf};

pub use drawscope_formats::ArchiveSchema;
use drawscope_formats::Conversion;
use drawscope_store::Origin;
use serde::Serialize;

use crate::add::Added;
use crate::{Error, Progress, Result, Service, Update};

#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub added: Added,
    /// The file or folder that the snapshot was first read from; absent for a recorded one.
    pub source: Option<String>,
    pub frame_number: Option<u64>,
    pub counter_count: usize,
    /// Counters over time.
    pub series_count: usize,
    /// What the source lacks, and what stayed unmatched.
    pub notes: Vec<String>,
}

impl Service {
    /// Adds every snapshot that `paths` hold. All are read before any is stored, so a refused
    /// file leaves the project as it was.
    pub fn import(&self, paths: &[PathBuf], progress: Progress) -> Result<Vec<Imported>> {
        let staging = self.staging()?;
        let mut conversion = Conversion::new(staging.path());
        for path in paths {
            progress(Update::Stage(&format!("Reading {}", path.display())));
            drawscope_formats::import(path, &mut conversion)?;
            for warning in conversion.warnings.drain(..) {
                progress(Update::Note(&format!("warning: {warning}")));
            }
        }
        let stored = conversion.captures.into_iter().map(|capture| {
            let file = capture.file.clone();
            let origin = if capture.is_copy { Origin::AsItIs } else { Origin::Converted };
            let frame = capture.into_frame()?;
            Ok(Imported {
                added: self.add_staged_as(origin, &file, &frame, progress)?,
                source: frame.source.path,
                frame_number: frame.source.frame_number,
                counter_count: frame.counters.len(),
                series_count: frame.series.len(),
                notes: frame.notes,
            })
        });
        stored.collect()
    }

    /// The entries, tables and columns of an `.sdp` archive. Nothing is imported.
    pub fn archive_schema(&self, path: &Path) -> Result<ArchiveSchema> {
        Ok(drawscope_formats::archive_schema(path, self.staging()?.path())?)
    }
}

impl From<drawscope_formats::Error> for Error {
    fn from(error: drawscope_formats::Error) -> Self {
        match error {
            drawscope_formats::Error::Capture(error) => error.into(),
            _ => Self::Invalid(error.to_string()),
        }
    }
}
