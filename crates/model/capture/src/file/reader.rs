//! Reads a capture file, which may have come from anyone.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;

use super::*;
use crate::{BlobId, BlobSource, Frame};

type Archive = ZipArchive<BufReader<File>>;

pub struct CaptureReader {
    path: PathBuf,
    archive: Mutex<Archive>,
    content_hash: String,
}

impl CaptureReader {
    /// Reads only the manifest.
    pub fn open(path: &Path) -> Result<Self, CaptureError> {
        let path = path.to_owned();
        let mut file = match File::open(&path) {
            Ok(file) => file,
            Err(cause) => return Err(CaptureError::Io { path, cause }),
        };
        let mut magic = [0; 2];
        if file.read_exact(&mut magic).is_err() || &magic != b"PK" {
            return Err(CaptureError::NotACapture { path });
        }
        let mut archive = match ZipArchive::new(BufReader::new(file)) {
            Ok(archive) => archive,
            Err(cause) => return Err(damaged(&path, format!("it may be cut off ({cause})"))),
        };
        let manifest = match read_entry(&mut archive, MANIFEST_ENTRY, 1 << 20) {
            Ok(bytes) => serde_json::from_slice::<Manifest>(&bytes).ok(),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(damaged(&path, format!("{MANIFEST_ENTRY}: {cause}"))),
        };
        match manifest.filter(|manifest| manifest.format == FORMAT_NAME) {
            None => Err(CaptureError::NotACapture { path }),
            Some(Manifest { version, .. }) if version > FORMAT_VERSION => {
                Err(CaptureError::TooNew { path, version })
            }
            Some(Manifest { content_hash, .. })
                if BlobId::try_from(content_hash.clone()).is_ok() =>
            {
                Ok(Self { path, archive: Mutex::new(archive), content_hash })
            }
            Some(_) => Err(damaged(&path, format!("{MANIFEST_ENTRY} has no valid content_hash"))),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// 32 hex digits, equal for equal captures.
    pub fn content_hash(&self) -> &str {
        &self.content_hash
    }

    /// The frame, with every position in it checked against its table.
    pub fn frame(&self) -> Result<Frame, CaptureError> {
        let damaged = |cause: String| damaged(&self.path, format!("{FRAME_ENTRY}: {cause}"));
        let json = self.entry(FRAME_ENTRY).map_err(|cause| damaged(cause.to_string()))?;
        if BlobId::of(&json).as_str() != self.content_hash {
            return Err(damaged("its hash is not the one in the manifest".to_owned()));
        }
        let frame: Frame =
            serde_json::from_slice(&json).map_err(|cause| damaged(cause.to_string()))?;
        frame.validate().map_err(damaged)?;
        Ok(frame)
    }

    fn entry(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        read_entry(&mut archive, name, MAX_ENTRY_BYTES)
    }
}

impl BlobSource for CaptureReader {
    fn blob(&self, id: &BlobId) -> io::Result<Vec<u8>> {
        self.entry(&format!("{BLOB_FOLDER}{id}"))
            .map_err(|cause| io::Error::other(damaged(&self.path, format!("blob {id}: {cause}"))))
    }
}

fn read_entry(archive: &mut Archive, name: &str, limit: u64) -> io::Result<Vec<u8>> {
    let entry = archive.by_name(name)?;
    let size = entry.size();
    if size > limit {
        return Err(io::Error::other(format!("{size} bytes is over the limit of {limit}")));
    }
    // One byte more reaches the end, where the checksum is verified, and shows up a false size.
    let mut bytes = Vec::new();
    entry.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(io::Error::other("its size is not the one stated"));
    }
    Ok(bytes)
}

fn damaged(path: &Path, cause: String) -> CaptureError {
    CaptureError::Damaged { path: path.to_owned(), cause }
}
