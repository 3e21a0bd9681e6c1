//! A launch's temporary folder, and the lock that tells other launches that it has a host.
//!
//! The host file is the first thing in the folder and the last to go. So whenever a host is
//! killed, its folder has that file or is empty.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::system;

pub(crate) const FOLDER_PREFIX: &str = "drawscope-layer-";
/// Locked while the host looks after the app. It holds the app's owner, if it has one.
const HOST_FILE: &str = "drawscope-host";

/// Keeps other launches away from a folder and its app. Dropping it removes the folder.
pub(crate) struct Claim {
    folder: PathBuf,
    host_file: File,
    is_kept: bool,
}

impl Claim {
    pub fn new(owner: Option<&Path>) -> io::Result<Self> {
        // Until it is locked, another launch may take the folder for a leftover and remove it.
        for _ in 0..100 {
            let folder = system::private_folder()?;
            let path = folder.path().join(HOST_FILE);
            let mut host_file = match File::create_new(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                made => made?,
            };
            host_file.lock()?;
            if path.exists() {
                host_file.write_all(owner.map_or(&[], bytes))?;
                return Ok(Self { folder: folder.keep(), host_file, is_kept: false });
            }
        }
        Err(io::Error::other("something keeps removing it"))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// From now on no launch ends the app, and the folder lasts as long as the app does.
    pub fn disown(&mut self) {
        self.is_kept = self.host_file.set_len(0).is_ok();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if !self.is_kept {
            // A later launch removes what cannot go now.
            let _ = remove(&self.folder);
        }
    }
}

/// A folder whose host is gone.
pub(crate) struct Abandoned {
    folder: PathBuf,
    owner: Vec<u8>,
    /// A host that has only just made the file waits for this.
    _lock: File,
}

impl Abandoned {
    pub fn open(folder: &Path) -> Option<Self> {
        let mut file = File::open(folder.join(HOST_FILE)).ok()?;
        file.try_lock_shared().ok()?;
        let mut owner = Vec::new();
        file.read_to_end(&mut owner).ok()?;
        Some(Self { folder: folder.to_owned(), owner, _lock: file })
    }

    pub fn belongs_to(&self, owner: &Path) -> bool {
        self.owner == bytes(owner)
    }

    pub fn remove(self) -> io::Result<()> {
        remove(&self.folder)
    }
}

fn remove(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.file_name() != HOST_FILE {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_file(folder.join(HOST_FILE))?;
    fs::remove_dir(folder)
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
