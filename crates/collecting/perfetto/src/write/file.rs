//! A trace on disk that several processes add to.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::Sequence;

/// A trace is a plain run of packets, so it is complete after every write, and a writer that is
/// killed leaves one that loads.
pub struct TraceFile(File);

impl TraceFile {
    /// Starts the file afresh with a snapshot of the clocks, unless a running process is tracing
    /// into it: then this joins that trace.
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = Self::open(path)?;
        // On Windows a lock would stop the others' writes.
        let is_in_use =
            cfg!(unix) && matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
        if !is_in_use && file.metadata()?.is_file() {
            File::create(path)?;
            // Only here, since Perfetto rejects snapshots that are not in the order of time.
            let mut start = Sequence::new("");
            start.snapshot_clocks();
            (&file).write_all(start.bytes())?;
        }
        Ok(Self::shared(file))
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
