//! The file that a trace streams into.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use drawscope_perfetto::TraceFile;
use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Result};

/// Unless it is kept, dropping it puts back what was there before.
pub struct Output {
    /// Absolute, since the app may change its folder.
    pub path: PathBuf,
    earlier: Option<TempPath>,
    is_kept: bool,
}

impl Output {
    pub fn start(given: &Path) -> Result<Self> {
        let start = || {
            // A link stays, and what it leads to is replaced.
            let path = given.canonicalize().or_else(|_| std::path::absolute(given))?;
            let earlier = match path.metadata() {
                Ok(found) if !found.is_file() => {
                    return Err(io::Error::other("it is not an ordinary file"));
                }
                Ok(_) => Some(set_aside(&path)?),
                Err(_) => None,
            };
            let output = Self { path, earlier, is_kept: false };
            TraceFile::create(&output.path)?;
            Ok(output)
        };
        start().map_err(|cause| cannot_write(given, &cause))
    }

    pub fn bytes(&self) -> Result<u64> {
        Ok(self.path.metadata().map_err(|cause| cannot_write(&self.path, &cause))?.len())
    }

    /// Removes the half-written end that a killed app or a full disk leaves, and says so.
    pub fn cut(&self, length: u64) -> Result<String> {
        let lost = self.bytes()? - length;
        let cut = File::options().write(true).open(&self.path).and_then(|it| it.set_len(length));
        cut.map_err(|cause| cannot_write(&self.path, &cause))?;
        Ok(format!("A write was cut short, so the trace's last {lost} bytes were removed."))
    }

    pub fn keep(mut self) {
        self.is_kept = true;
    }

    /// For an error that leaves a file which is not known to be whole: keeps both it and the
    /// earlier one, and adds that to the message.
    pub fn keep_despite(mut self, error: &Error) -> Error {
        self.is_kept = true;
        let mut message = format!("{error}\nWhat was traced is in {}", self.path.display());
        if let Some(mut earlier) = self.earlier.take() {
            earlier.disable_cleanup(true);
            let place = TraceFile::set_aside(&earlier, &self.path).unwrap_or(earlier.to_path_buf());
            message += &format!(", and the earlier file is now {}", place.display());
        }
        Error::Invalid(message)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        // There is already an error to report, and a failure here leaves the earlier file aside.
        match self.earlier.take() {
            Some(earlier) => drop(earlier.persist(&self.path).map_err(|it| it.path.keep())),
            None => drop(fs::remove_file(&self.path)),
        }
    }
}

fn set_aside(path: &Path) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let aside = NamedTempFile::with_prefix_in(".earlier-", folder).map_err(|it| it.kind())?;
    let aside = aside.into_temp_path();
    fs::rename(path, &aside)?;
    Ok(aside)
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::Invalid(format!("cannot write {}: {cause}", path.display()))
}
