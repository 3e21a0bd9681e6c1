//! Notices what happens to the project behind a server's back: snapshots that another process
//! added, and files that someone dropped into the folder.
//!
//! It polls. That works on every file system, and a look costs one query and three listings.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use drawscope_capture::FILE_EXTENSION;
use parking_lot::Mutex;

use crate::browse::SnapshotEntry;
use crate::events::Event;
use crate::files::Filing;
use crate::jobs::JobKind;
use crate::logs::LogLevel;
use crate::{Result, Service, SnapshotId, Update};

/// The snapshots as listeners last heard of them; absent until someone watches.
pub(crate) type Announced = Mutex<Option<BTreeMap<SnapshotId, SnapshotEntry>>>;

/// Each file's size and time of change.
type Stamps = BTreeMap<PathBuf, String>;

pub struct Watcher {
    service: Arc<Service>,
    drop_folders: Vec<PathBuf>,
    /// A file that looks the same twice running is taken to be whole.
    last_look: Stamps,
    /// Imported or refused, by path.
    tried: HashMap<String, String>,
    indexed_captures: Stamps,
    import_job: Option<String>,
}

impl Watcher {
    /// Files are taken from the project folder, and from `archive_dir`, which may start there.
    pub fn new(service: Arc<Service>, archive_dir: &Path) -> Result<Self> {
        *service.announced.lock() = Some(by_id(service.snapshot_entries()?));
        let root = service.project_dir();
        Ok(Self {
            drop_folders: vec![root.to_owned(), root.join(archive_dir)],
            last_look: Stamps::new(),
            tried: service.store.dropped_files()?,
            indexed_captures: Stamps::new(),
            import_job: None,
            service,
        })
    }

    /// Call it about once a second.
    pub fn look(&mut self) {
        let service = self.service.clone();
        service.announce_changes();
        if !service.store.folder().is_writable() {
            return;
        }
        let captures = stamps(&service.store.folder().capture(""));
        let dropped: Stamps = self.drop_folders.iter().flat_map(|folder| stamps(folder)).collect();
        let is_whole =
            |(path, stamp): &(&PathBuf, &String)| self.last_look.get(*path) == Some(stamp);
        if captures != self.indexed_captures && captures.iter().all(|file| is_whole(&file)) {
            service.catch_up(&|update| {
                if let Update::Note(note) = update {
                    service.logs.write(LogLevel::Warning, note);
                }
            });
            service.announce_changes();
            self.indexed_captures = captures.clone();
        }
        let is_busy = (self.import_job.as_ref())
            .is_some_and(|id| service.job(id).is_ok_and(|job| !job.status.has_ended()));
        let mut new = dropped.iter().filter(is_whole);
        let new = new.find(|(path, stamp)| self.tried.get(&self.key(path)) != Some(stamp));
        if let Some((path, stamp)) = new.filter(|_| !is_busy) {
            self.import(path.clone(), stamp.clone());
        }
        self.last_look = captures.into_iter().chain(dropped).collect();
    }

    fn import(&mut self, path: PathBuf, stamp: String) {
        let key = self.key(&path);
        let tried = (key.clone(), stamp.clone());
        let started = self.service.start_job(JobKind::Import, move |job| {
            let imported = job.service.import_in_job(&path, &Filing::default(), job)?;
            job.service.store.remember_dropped_file(&key, &stamp)?;
            Ok(imported)
        });
        // With too many jobs running, the next look tries again.
        self.import_job = started.ok();
        self.tried.extend(self.import_job.is_some().then_some(tried));
    }

    /// From the project folder, which may be moved.
    fn key(&self, path: &Path) -> String {
        path.strip_prefix(self.service.project_dir()).unwrap_or(path).display().to_string()
    }
}

impl Service {
    /// Sends an event for each way in which the snapshots differ from what was last announced.
    pub fn announce_changes(&self) {
        let mut announced = self.announced.lock();
        let Some(before) = announced.as_mut() else { return };
        let now = match self.snapshot_entries() {
            Ok(entries) => by_id(entries),
            Err(error) => return self.logs.write(LogLevel::Debug, &format!("{error:#}")),
        };
        for &snapshot_id in before.keys().filter(|id| !now.contains_key(id)) {
            self.caches.forget(snapshot_id);
            self.events.send(&Event::SnapshotDeleted { snapshot_id });
        }
        for (&snapshot_id, new) in &now {
            let snapshot_dir = new.snapshot_dir.clone();
            let old = before.get(&snapshot_id);
            self.events.send(&match old
                .filter(|it| it.summary.content_hash == new.summary.content_hash)
            {
                None => Event::IngestDone { snapshot_id, snapshot_dir },
                Some(old) if old.details.revision != new.details.revision => {
                    Event::LabelsChanged { snapshot_id, snapshot_dir }
                }
                Some(old) if (&old.summary, &old.details) != (&new.summary, &new.details) => {
                    Event::SnapshotChanged { snapshot_id }
                }
                Some(_) => continue,
            });
        }
        *before = now;
    }
}

fn by_id(entries: Vec<SnapshotEntry>) -> BTreeMap<SnapshotId, SnapshotEntry> {
    entries.into_iter().map(|entry| (entry.id(), entry)).collect()
}

/// Of the archives and capture files right in `folder`. Links are not followed.
fn stamps(folder: &Path) -> Stamps {
    let stamp = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let (_, extension) = name.rsplit_once('.').filter(|_| !name.starts_with('.'))?;
        let metadata =
            ["sdp", FILE_EXTENSION].contains(&extension).then(|| entry.metadata())?.ok()?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let stamp = format!("{} bytes at {}", metadata.len(), modified.as_millis());
        (metadata.is_file() && metadata.len() > 0).then(|| (entry.path(), stamp))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(stamp).collect()
}
