//! Writes a capture file as its blobs arrive, so that memory does not grow with the file.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::*;
use crate::{BlobId, Frame};

/// The file appears at its path whole, in [`finish`](Self::finish), or not at all.
pub struct CaptureWriter {
    path: PathBuf,
    zip: ZipWriter<BufWriter<NamedTempFile>>,
    written: HashSet<BlobId>,
}

impl CaptureWriter {
    pub fn create(path: &Path) -> Result<Self, CaptureError> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut builder = tempfile::Builder::new();
        builder.prefix(".writing-");
        // A capture is an ordinary file: the umask decides who reads it.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let file = builder.tempfile_in(folder).map_err(|cause| io_error(path, cause))?;
        let zip = ZipWriter::new(BufWriter::new(file));
        Ok(Self { path: path.to_owned(), zip, written: HashSet::new() })
    }

    /// Stores a blob, unless the same bytes are there already.
    pub fn add_blob(&mut self, bytes: &[u8]) -> Result<BlobId, CaptureError> {
        let id = BlobId::of(bytes);
        if !self.written.contains(&id) {
            self.add_entry(&format!("{BLOB_FOLDER}{id}"), bytes)
                .map_err(|cause| io_error(&self.path, cause))?;
            self.written.insert(id.clone());
        }
        Ok(id)
    }

    /// Returns the content hash, which is equal for equal captures.
    pub fn finish(self, frame: &Frame) -> Result<String, CaptureError> {
        let path = self.path.clone();
        frame.validate().map_err(|cause| CaptureError::Damaged { path: path.clone(), cause })?;
        self.write_frame(frame).map_err(|cause| io_error(&path, cause))
    }

    fn write_frame(mut self, frame: &Frame) -> io::Result<String> {
        self.zip.start_file(FRAME_ENTRY, deflated())?;
        let entry = Hashed { to: &mut self.zip, hasher: blake3::Hasher::new() };
        let mut entry = BufWriter::with_capacity(1 << 18, entry);
        serde_json::to_writer(&mut entry, frame)?;
        let hash = entry.into_inner()?.hasher.finalize();
        let manifest = Manifest {
            format: FORMAT_NAME.to_owned(),
            version: FORMAT_VERSION,
            written_by: concat!("drawscope ", env!("CARGO_PKG_VERSION")).to_owned(),
            content_hash: BlobId::of_hash(hash).to_string(),
        };
        self.add_entry(MANIFEST_ENTRY, &serde_json::to_vec_pretty(&manifest)?)?;
        let file = self.zip.finish()?.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(manifest.content_hash)
    }

    fn add_entry(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        check_size(name, bytes.len() as u64)?;
        // Setting up a compressor costs more than a small entry could save.
        let is_small = bytes.len() < 512;
        let is_compressed = bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff");
        let options = if is_small || is_compressed {
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
        } else {
            deflated()
        };
        self.zip.start_file(name, options)?;
        self.zip.write_all(bytes)
    }
}

fn deflated() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_level(Some(1))
}

fn check_size(name: &str, size: u64) -> io::Result<()> {
    if size > MAX_ENTRY_BYTES {
        return Err(io::Error::other(format!("{name} is over the limit of 1 GiB")));
    }
    Ok(())
}

/// Hashes the frame's JSON on its way into the file, so that it is never whole in memory.
struct Hashed<W> {
    to: W,
    hasher: blake3::Hasher,
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_size(FRAME_ENTRY, self.hasher.update(bytes).count())?;
        self.to.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

fn io_error(path: &Path, cause: io::Error) -> CaptureError {
    CaptureError::Io { path: path.to_owned(), cause }
}
