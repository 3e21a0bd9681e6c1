//! A trace on disk that several processes add to.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Sequence;

/// A trace is a plain run of packets, so it is complete after every write, and a writer that is
/// killed leaves one that loads.
pub struct TraceFile(File);

impl TraceFile {
    /// Starts the file afresh with a snapshot of the clocks, unless a running process is tracing
    /// into it: then this joins that trace.
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = Self::open(path)?;
        if !is_in_use(&file) && file.metadata()?.is_file() {
            File::create(path)?;
            start(&file)?;
        }
        Ok(Self::shared(file))
    }

    /// As [`create`](Self::create), but an earlier file is [set aside](Self::set_aside) instead of
    /// emptied. Also gives its new name.
    pub fn create_keeping_earlier(path: &Path) -> io::Result<(Self, Option<PathBuf>)> {
        let mut earlier = None;
        loop {
            let file = Self::open(path)?;
            if !is_in_use(&file) && file.metadata()?.is_file() && is_at(&file, path)? {
                if file.metadata()?.len() > 0 {
                    // A link stays, and what it leads to is moved.
                    let target = path.canonicalize()?;
                    earlier = Some(Self::set_aside(&target, &target)?);
                    continue;
                }
                start(&file)?;
            }
            // Until it is locked, a process that starts at the same time may set it aside.
            let file = Self::shared(file);
            if is_at(&file.0, path)? {
                return Ok((file, earlier));
            }
        }
    }

    /// Moves `earlier` to the first of `PATH.1`, `PATH.2` and so on that is free.
    pub fn set_aside(earlier: &Path, path: &Path) -> io::Result<PathBuf> {
        let numbered = (1u64..).map(|number| {
            let mut name = path.as_os_str().to_owned();
            name.push(format!(".{number}"));
            PathBuf::from(name)
        });
        let free = { numbered }.find(|it| it.symlink_metadata().is_err()).expect("it has no end");
        fs::rename(earlier, &free).map(|()| free)
    }

    /// Adds to what the file holds.
    pub fn join(path: &Path) -> io::Result<Self> {
        Self::open(path).map(Self::shared)
    }

    /// Moves the sequence's packets into the file. They are dropped even if that fails.
    pub fn append(&self, sequence: &mut Sequence) -> io::Result<()> {
        // The system keeps one write of a file that is open for appending in one piece.
        let written = (&self.0).write_all(sequence.bytes());
        sequence.clear();
        written
    }

    fn open(path: &Path) -> io::Result<File> {
        OpenOptions::new().create(true).append(true).open(path)
    }

    fn shared(file: File) -> Self {
        if cfg!(unix) {
            // A file system without locks only loses the protection from being emptied.
            let _ = file.lock_shared();
        }
        Self(file)
    }
}

/// If not, the file is now locked against others. On Windows a lock would stop their writes.
fn is_in_use(file: &File) -> bool {
    cfg!(unix) && matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))
}

/// Only a new file gets a snapshot, since Perfetto rejects those that are not in the order of time.
fn start(mut file: &File) -> io::Result<()> {
    let mut start = Sequence::new("");
    start.snapshot_clocks();
    file.write_all(start.bytes())
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let open = file.metadata()?;
    Ok(path.metadata().is_ok_and(|named| named.ino() == open.ino()))
}

#[cfg(not(unix))]
fn is_at(_: &File, _: &Path) -> io::Result<bool> {
    Ok(true)
}
