//! Lists the project's snapshots.

pub use drawscope_store::SnapshotSummary;

use crate::{Result, Service};

impl Service {
    /// Oldest first.
    pub fn list(&self) -> Result<Vec<SnapshotSummary>> {
        Ok(self.store.snapshots()?)
    }
}
