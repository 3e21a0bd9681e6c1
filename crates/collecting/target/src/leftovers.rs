//! What earlier launches left: the folders of apps that ran on, and the apps of a killed host.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::local::{FOLDER_PREFIX, GRACE, SOCKET_FILE};
use crate::system;

/// Locked while the host looks after the app. It holds the app's owner, if it has one.
const HOST_FILE: &str = "drawscope-host";

/// Keeps other launches away from a folder and its app until it is dropped.
pub(crate) struct Claim(File);

impl Claim {
    pub fn new(folder: &Path, owner: Option<&Path>) -> io::Result<Self> {
        // Under its real name, nobody may ever find it unlocked.
        let draft = folder.join("claim");
        let mut file = File::create(&draft)?;
        file.lock()?;
        file.write_all(owner.map_or(&[], bytes))?;
        fs::rename(draft, folder.join(HOST_FILE))?;
        Ok(Self(file))
    }

    /// From now on no launch ends the app.
    pub fn disown(&self) -> io::Result<()> {
        self.0.set_len(0)
    }
}

/// Of the folders beside `folder` that have lost their host, ends the apps that are `owner`'s, and
/// removes those whose apps have ended.
pub(crate) fn clear(folder: &Path, owner: Option<&Path>) {
    let others = folder.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten();
    let named_so = others
        .flatten()
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes()));
    for path in named_so.map(|entry| entry.path()) {
        let Some(its_owner) = owner_if_abandoned(&path) else { continue };
        let socket = path.join(SOCKET_FILE);
        if owner.is_some_and(|owner| bytes(owner) == its_owner) {
            end_app(&socket);
        }
        if !system::is_in_use(&socket) {
            // Another user's, or one that another launch is removing, is no concern here.
            let _ = fs::remove_dir_all(path);
        }
    }
}

fn owner_if_abandoned(folder: &Path) -> Option<Vec<u8>> {
    let path = folder.join(HOST_FILE);
    // Opening a pipe of that name would never return.
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    file.try_lock_shared().ok()?;
    let mut owner = Vec::new();
    file.read_to_end(&mut owner).ok().map(|_| owner)
}

fn end_app(socket: &Path) {
    for force in [false, true] {
        let started = Instant::now();
        if system::end_users(socket, force) {
            while system::is_in_use(socket) && started.elapsed() < GRACE {
                thread::sleep(Duration::from_millis(20));
            }
        }
    }
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
