//! Where things lie in a project folder, and the locks that processes share it by.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use drawscope_capture::FILE_EXTENSION;
use tempfile::TempDir;

use crate::error::is_out_of_room;
use crate::{Result, SnapshotId, StoreError};

pub const DATABASE: &str = "drawscope.db";
const CAPTURES: &str = "captures";
const SCRATCH: &str = ".scratch";
const UPLOADS: &str = ".uploads";
/// Held shared by everyone with a scratch folder.
const SCRATCH_LOCK: &str = ".scratch.lock";
/// Held while the database is made, migrated or brought in line with the capture files.
const UPKEEP_LOCK: &str = ".upkeep.lock";
/// Given up on a full disk, since SQLite needs room even to read, and more to delete.
const RESERVE: &str = ".reserve";
const RESERVE_BYTES: usize = 1 << 20;

pub struct Folder {
    root: PathBuf,
    is_writable: bool,
}

/// A scratch folder on the project's own disk. It goes, with all that is left in it, when dropped.
pub struct Staging {
    folder: TempDir,
    _in_use: File,
}

impl Staging {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Folder {
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).map_err(StoreError::io(root))?;
        if root.is_file() {
            return Err(StoreError::io(&root)(io::ErrorKind::NotADirectory.into()));
        }
        let made = fs::create_dir_all(root.join(CAPTURES));
        let writable = match made.and_then(|()| check_writable(&root)) {
            // Deleting a snapshot must stay possible.
            Err(cause) if is_out_of_room(&cause) => Ok(()),
            checked => checked,
        };
        let folder = Self { is_writable: writable.is_ok(), root };
        match writable {
            Ok(()) => folder.sweep_scratch(),
            Err(_) if folder.database().exists() => {}
            Err(cause) => return Err(StoreError::NoProject { path: folder.root, cause }),
        }
        Ok(folder)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.root.join(DATABASE)
    }

    pub fn capture(&self, file_name: &str) -> PathBuf {
        self.root.join(CAPTURES).join(file_name)
    }

    /// For scratch files that need a path of their own choice. Hold a [`Staging`] meanwhile.
    pub fn uploads(&self) -> PathBuf {
        self.root.join(UPLOADS)
    }

    pub(crate) fn require_writable(&self) -> Result<()> {
        if self.is_writable { Ok(()) } else { Err(StoreError::ReadOnly(self.root.clone())) }
    }

    pub fn staging(&self) -> Result<Staging> {
        self.require_writable()?;
        let make = || {
            let lock = lock_file(&self.root.join(SCRATCH_LOCK))?;
            lock.lock_shared()?;
            fs::create_dir_all(self.root.join(SCRATCH))?;
            Ok(Staging { folder: TempDir::new_in(self.root.join(SCRATCH))?, _in_use: lock })
        };
        make().map_err(StoreError::io(&self.root))
    }

    /// Waits for other processes' upkeep, and keeps them out until the file is dropped.
    pub(crate) fn lock_for_upkeep(&self) -> Result<File> {
        let path = self.root.join(UPKEEP_LOCK);
        let locked = lock_file(&path).and_then(|file| file.lock().map(|()| file));
        locked.map_err(StoreError::io(&path))
    }

    pub(crate) fn capture_names(&self) -> Result<Vec<String>> {
        let folder = self.root.join(CAPTURES);
        let mut names = Vec::new();
        for entry in fs::read_dir(&folder).map_err(StoreError::io(&folder))? {
            let name = entry.map_err(StoreError::io(&folder))?.file_name();
            if Path::new(&name).extension().is_some_and(|it| it == FILE_EXTENSION) {
                names.extend(name.into_string());
            }
        }
        Ok(names)
    }

    pub(crate) fn take_in(&self, file: &Path, file_name: &str) -> Result<()> {
        let place = self.capture(file_name);
        move_for_good(file, &place).map_err(StoreError::io(&place))
    }

    /// Whether it is gone. On Windows it cannot go while it is open.
    pub(crate) fn remove_capture(&self, file_name: &str) -> bool {
        // The database may have come from anyone, and must not reach outside the folder.
        let is_plain = Path::new(file_name).file_name().is_some_and(|last| last == file_name);
        let removed = is_plain.then(|| fs::remove_file(self.capture(file_name)));
        !matches!(removed, Some(Err(cause)) if cause.kind() != io::ErrorKind::NotFound)
    }

    /// If there is no room for the reserve now, a later start makes it.
    pub(crate) fn keep_reserve(&self) {
        let path = self.root.join(RESERVE);
        let is_whole = path.symlink_metadata().is_ok_and(|it| it.len() == RESERVE_BYTES as u64);
        if !is_whole {
            self.give_up_reserve();
            let made = File::create_new(&path);
            if made.is_ok_and(|mut file| file.write_all(&vec![0; RESERVE_BYTES]).is_err()) {
                self.give_up_reserve();
            }
        }
    }

    pub(crate) fn give_up_reserve(&self) {
        let _ = fs::remove_file(self.root.join(RESERVE));
    }

    /// Removes what killed processes left. If anyone is at work, or it fails, a later start will.
    pub(crate) fn sweep_scratch(&self) {
        if let Ok(lock) = lock_file(&self.root.join(SCRATCH_LOCK))
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(self.root.join(SCRATCH));
            let _ = fs::remove_dir_all(self.uploads());
        }
    }
}

/// Moves a file so that it is still there after a power cut.
pub fn move_for_good(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    match to.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// The id is in the name so that a rebuilt database can give it again.
pub fn capture_name(id: SnapshotId, content_hash: &str) -> String {
    format!("{id}-{content_hash}.{FILE_EXTENSION}")
}

pub fn id_in_capture_name(file_name: &str) -> Option<SnapshotId> {
    let (id, rest) = file_name.split_once('-')?;
    let hash = rest.strip_suffix(FILE_EXTENSION)?.strip_suffix('.')?;
    drawscope_capture::BlobId::try_from(hash.to_owned()).ok()?;
    id.parse::<u32>().ok().map(SnapshotId::from)
}

/// Any one of the lock, the folder and the database may be all that is protected.
fn check_writable(root: &Path) -> io::Result<()> {
    lock_file(&root.join(UPKEEP_LOCK))?;
    // Not by opening it: closing a file drops all of this process's locks on it.
    if root.join(DATABASE).metadata().is_ok_and(|it| it.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    tempfile::tempfile_in(root).map(drop)
}

fn lock_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}
