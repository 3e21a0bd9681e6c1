//! A file on this machine whose lock tells a run that is alive from one that has died.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

const PREFIX: &str = "drawscope-device-";

pub(super) fn hold() -> io::Result<NamedTempFile> {
    let lock = NamedTempFile::with_prefix(PREFIX)?;
    // Other users share the device, and must be able to try the lock.
    #[cfg(unix)]
    lock.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
    lock.as_file().lock()?;
    Ok(lock)
}

/// A lock in a folder that is closed to us counts as held, since undoing a live run is worse.
pub(super) fn is_held(path: &str) -> bool {
    // The path comes from the device, so it may not lead to another machine or to a pipe.
    let is_local = !path.chars().take(2).all(std::path::is_separator);
    let path = Path::new(path);
    if !is_local || !path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(PREFIX)) {
        return false;
    }
    match path.metadata().and_then(|it| it.is_file().then(|| File::open(path)).transpose()) {
        // Shared, so that two who only look do not take each other for its owner.
        Ok(file) => {
            file.is_some_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
        }
        Err(cause) => cause.kind() == io::ErrorKind::PermissionDenied,
    }
}
