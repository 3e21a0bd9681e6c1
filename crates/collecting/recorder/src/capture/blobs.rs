//! Stores bulk data in the capture file, within the size limit.

use std::collections::HashSet;
use std::path::Path;

use drawscope_capture::{BlobId, CaptureError, CaptureWriter, Frame};

pub(super) const OVER_LIMIT: &str = "the capture's size limit (--max-size) left no room for it";

/// Blobs are written as they come, so the less needed kinds stop short of the limit and leave room
/// for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Textures and pass outputs.
    Preview,
    /// Coverage and overdraw, on which findings rest.
    Coverage,
    /// Meshes and uniforms.
    Data,
    Screenshot,
    /// Kept whatever the limit.
    Code,
}

pub(super) struct Blobs {
    writer: CaptureWriter,
    limit: u64,
    stored_bytes: u64,
    stored: HashSet<BlobId>,
    dropped_previews: u32,
    dropped_data: u32,
    error: Option<CaptureError>,
}

impl Blobs {
    pub fn create(path: &Path, limit: u64) -> Result<Self, CaptureError> {
        let (stored_bytes, stored, dropped_previews, dropped_data, error) = Default::default();
        let writer = CaptureWriter::create(path)?;
        Ok(Self { writer, limit, stored_bytes, stored, dropped_previews, dropped_data, error })
    }

    /// How many more bytes of this kind fit.
    pub fn room(&self, kind: Kind) -> u64 {
        let ceiling = match kind {
            Kind::Preview => self.limit / 10 * 7,
            Kind::Coverage => self.limit / 10 * 8,
            Kind::Data => self.limit / 10 * 9,
            Kind::Screenshot => self.limit,
            Kind::Code => u64::MAX,
        };
        ceiling.saturating_sub(self.stored_bytes)
    }

    /// Counts something that was not even read, for lack of room, and gives the reason.
    pub fn refuse(&mut self, kind: Kind) -> String {
        *(if kind == Kind::Data { &mut self.dropped_data } else { &mut self.dropped_previews }) +=
            1;
        OVER_LIMIT.to_owned()
    }

    pub fn add(&mut self, kind: Kind, bytes: &[u8]) -> Result<BlobId, String> {
        let size = bytes.len() as u64;
        if size > self.room(kind) && !self.stored.contains(&BlobId::of(bytes)) {
            return Err(self.refuse(kind));
        }
        let id =
            self.writer.add_blob(bytes).map_err(|error| self.error.insert(error).to_string())?;
        if self.stored.insert(id.clone()) {
            self.stored_bytes += size;
        }
        Ok(id)
    }

    /// Fails if the file could not be written to.
    pub fn check(&mut self) -> Result<(), CaptureError> {
        self.error.take().map_or(Ok(()), Err)
    }

    pub fn note(&self) -> Option<String> {
        let (previews, data) = (self.dropped_previews, self.dropped_data);
        let mut dropped = format!("{previews} pictures or mip levels");
        if data > 0 {
            dropped += &format!(" and {data} pieces of mesh or uniform data");
        }
        let limit = self.limit as f64 / f64::from(1 << 20);
        (previews + data > 0).then(|| {
            format!("{dropped} were left out to stay under the size limit of {limit:.1} MiB; raise it with --max-size")
        })
    }

    pub fn finish(self, frame: &Frame) -> Result<(), CaptureError> {
        self.writer.finish(frame).map(drop)
    }
}
