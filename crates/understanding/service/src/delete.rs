//! Deletes a snapshot.

use drawscope_store::SnapshotSummary;

use crate::snapshot::Found;
use crate::{Error, Result, Service};

impl Service {
    /// Removes the snapshot's rows, its corrections and the project's copy of its capture file,
    /// and returns what it was.
    pub fn delete(&self, reference: &str) -> Result<SnapshotSummary> {
        let ids: Vec<_> = match self.find(Some(reference))? {
            Found::InProject(all) => all.iter().map(|located| located.snapshot_id).collect(),
            Found::Outside(capture) => return Err(Error::outside_project(capture.path())),
        };
        let [id] = ids[..] else {
            return Err(Error::Invalid(format!(
                "snapshots {ids:?} are all named \"{reference}\": give the id of the one to delete"
            )));
        };
        let summary = self.store.reader(id)?.summary().clone();
        self.store.delete(id)?;
        Ok(summary)
    }
}
