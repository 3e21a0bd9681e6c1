//! Small files that several processes share.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use crate::FileError;

/// Absent if there is no such file.
pub fn read(path: &Path, max_mib: u64) -> Result<Option<String>, FileError> {
    match path.metadata() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(metadata) if metadata.len() > max_mib << 20 => {
            Err(FileError::in_file(path, format!("it is over the limit of {max_mib} MiB")))
        }
        _ => {
            let bytes = fs::read(path).map_err(FileError::io(path))?;
            match encoding_rs::UTF_8.decode(&bytes) {
                (text, _, false) => Ok(Some(text.replace("\r\n", "\n").replace('\r', "\n"))),
                _ => Err(FileError::in_file(path, "it is not text in UTF-8: save it as that")),
            }
        }
    }
}

/// A reader sees the old file or the new one, never a part.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec_pretty(value)?)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|it| it.error)
    };
    write().map_err(FileError::io(path))
}

/// Keeps other writers in `folder` waiting until the file is dropped.
pub fn lock(folder: &Path) -> Result<File, FileError> {
    let path = folder.join(".assistant.lock");
    let lock = || {
        fs::create_dir_all(folder)?;
        let file = File::options().write(true).create(true).truncate(false).open(&path)?;
        file.lock().map(|()| file)
    };
    lock().map_err(FileError::io(&path))
}
