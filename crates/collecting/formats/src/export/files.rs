//! Puts a finished file in place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::Written;
use crate::error::{Error, Place, Result};

pub(super) type Output<'a> = &'a mut (dyn Write + Send);

/// Makes the folders above `path`, and leaves an earlier file as it was unless `write` succeeds.
pub(super) fn write_file(
    path: &Path,
    write: impl FnOnce(Output<'_>) -> io::Result<()>,
) -> Result<()> {
    if path.is_dir() {
        return Err(Error::in_file(path, "this is a folder, and the export is one file"));
    }
    let finish = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush()).in_file(path)
    };
    // A pipe or a device such as /dev/stdout must be written to, not replaced.
    if path.is_symlink() || (path.exists() && !path.is_file()) {
        return finish(&File::create(path).in_file(path)?);
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).in_file(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".writing-");
    // An export is an ordinary file: the umask decides who reads it.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let file = builder.tempfile_in(folder).in_file(path)?;
    finish(file.as_file())?;
    file.persist(path).map(drop).in_file(path)
}

/// What was at `path` stays there until all of `text` is written.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_file(path, |out| out.write_all(text.as_bytes()))
}

pub fn copy_file(from: &Path, to: &Path) -> Result<Written> {
    let mut source = File::open(from).in_file(from)?;
    write_file(to, |out| io::copy(&mut source, out).map(drop))?;
    Ok(Written::files(1))
}
