//! Remembers the snapshots that were looked at last, since a person asks about one many times.

use std::path::Path;
use std::sync::Arc;

use drawscope_capture::CaptureReader;
use drawscope_store::{DrawColumns, MetricColumn, Reader, StoreError};
use parking_lot::Mutex;

use crate::browse::MetricRange;
use crate::snapshot::Snapshot;
use crate::{Error, Result, Service, SnapshotId};

/// Enough for two snapshots side by side, and one more.
const KEPT: usize = 3;

#[derive(Default)]
pub(crate) struct Caches {
    snapshots: Cache<Snapshot>,
    draws: Cache<DrawColumns>,
    metrics: Cache<Vec<MetricColumn>>,
    ranges: Cache<Vec<MetricRange>>,
}

/// The id, the capture's hash, and the revision of the analysis where that matters.
type Key = (SnapshotId, String, i64);
type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

/// The most recently used comes first.
struct Cache<T>(Mutex<Vec<(Key, Slot<T>)>>);

impl Service {
    /// The snapshot with this id, read from its file only if it is not in memory.
    pub fn cached_snapshot(&self, id: SnapshotId) -> Result<Arc<Snapshot>> {
        let reader = self.reader_by_id(id)?;
        self.caches.snapshots.get(key(&reader, 0), || {
            let capture = CaptureReader::open(Path::new(&reader.summary().file))?;
            Ok(Snapshot { id: Some(id), frame: capture.frame()?, capture })
        })
    }

    pub(crate) fn reader_by_id(&self, id: SnapshotId) -> Result<Reader> {
        self.store.reader(id).map_err(|error| match error {
            StoreError::Gone(_) => Error::NotFound(format!("no snapshot has the snapshot_id {id}")),
            error => error.into(),
        })
    }

    pub(crate) fn draws_of(&self, reader: &Reader) -> Result<Arc<DrawColumns>> {
        let key = key(reader, reader.details()?.revision);
        self.caches.draws.get(key, || Ok(reader.draw_columns()?))
    }

    pub(crate) fn metrics_of(&self, reader: &Reader) -> Result<Arc<Vec<MetricColumn>>> {
        self.caches.metrics.get(key(reader, 0), || Ok(reader.metric_columns()?))
    }

    /// One for each of [`metrics_of`](Self::metrics_of).
    pub(crate) fn ranges_of(&self, reader: &Reader) -> Result<Arc<Vec<MetricRange>>> {
        let make = || Ok(self.metrics_of(reader)?.iter().map(MetricRange::of).collect());
        self.caches.ranges.get(key(reader, 0), make)
    }
}

impl Caches {
    /// Closes the snapshot's file too, which until then takes up room even when it is deleted.
    pub fn forget(&self, id: SnapshotId) {
        self.snapshots.forget(id);
        self.draws.forget(id);
        self.metrics.forget(id);
        self.ranges.forget(id);
    }
}

fn key(reader: &Reader, revision: i64) -> Key {
    let summary = reader.summary();
    (summary.snapshot_id.unwrap_or_default(), summary.content_hash.clone(), revision)
}

impl<T> Cache<T> {
    /// Callers that want the same value at once wait for one of them to make it.
    fn get(&self, key: Key, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut slots = self.0.lock();
        let slot = slots.iter().find(|it| it.0 == key).map(|it| it.1.clone()).unwrap_or_default();
        slots.retain(|(other, _)| other.0 != key.0);
        slots.insert(0, (key, slot.clone()));
        slots.truncate(KEPT);
        drop(slots);
        let mut value = slot.lock();
        Ok(match &*value {
            Some(value) => value.clone(),
            None => value.insert(Arc::new(make()?)).clone(),
        })
    }

    fn forget(&self, id: SnapshotId) {
        self.0.lock().retain(|(key, _)| key.0 != id);
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
