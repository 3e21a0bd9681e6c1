//! Files of this machine.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
#[cfg(unix)]
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Text;
use crate::lock;

/// Opening costs more than reading, but a process may have as few as 1,024 files open.
const MOST_OPEN: usize = 256;
const MOST_BYTES: usize = 4 << 20;

pub struct Local {
    root: PathBuf,
    open: Mutex<HashMap<String, File>>,
}

impl Local {
    pub fn new(root: PathBuf) -> Self {
        Self { root, open: Mutex::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    pub fn read(&self, path: &str, keeps_open: bool) -> Text {
        let mut open = lock(&self.open);
        if let Some(file) = open.get(path) {
            if let Ok(text) = from_start(file) {
                return Ok(text);
            }
            // A core that went offline and came back has new files under the old names.
            open.remove(path);
        }
        let opened = File::open(self.path(path)).and_then(|file| Ok((from_start(&file)?, file)));
        let (text, file) = opened.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => format!("there is no {path}"),
            _ => format!("cannot read {path}: {cause}"),
        })?;
        if keeps_open && open.len() < MOST_OPEN {
            open.insert(path.to_owned(), file);
        }
        Ok(text)
    }

    fn path(&self, absolute: &str) -> PathBuf {
        self.root.join(absolute.trim_start_matches('/'))
    }
}

/// The kernel writes such a file anew for each read at offset 0, so one read must get all of it.
fn from_start(file: &File) -> io::Result<String> {
    let mut small = [0; 1024];
    let mut large;
    let mut bytes = &mut small[..];
    while bytes.len() <= MOST_BYTES {
        #[cfg(unix)]
        let length = file.read_at(bytes, 0)?;
        #[cfg(windows)]
        let length = std::os::windows::fs::FileExt::seek_read(file, bytes, 0)?;
        if length < bytes.len() {
            return Ok(String::from_utf8_lossy(bytes[..length].trim_ascii()).into_owned());
        }
        large = vec![0; length * 64];
        bytes = &mut large;
    }
    Err(ErrorKind::FileTooLarge.into())
}
