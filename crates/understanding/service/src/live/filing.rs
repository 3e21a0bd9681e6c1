//! Puts a new snapshot under the project and version that its capture asked for.

use drawscope_store::Preferences;

use super::messages::{CaptureRequest, CaptureResult};
use crate::events::Event;
use crate::{Error, Result, Service};

/// Finds a wrong id now, and not after the frame is measured.
pub(super) fn check(service: &Service, request: &CaptureRequest) -> Result<()> {
    let project = request.project_id.as_ref().map(|id| service.store.project(id)).transpose()?;
    let version = request.version_id.as_ref().map(|id| service.store.version(id)).transpose()?;
    if project.zip(version).is_some_and(|(project, version)| version.project_id != project.id) {
        let cause = "versionId names a version of another project than projectId";
        return Err(Error::Invalid(cause.to_owned()));
    }
    Ok(())
}

/// The snapshot is stored already, so a failure here is only a warning.
pub(super) fn apply(
    service: &Service,
    request: CaptureRequest,
    mut result: CaptureResult,
) -> CaptureResult {
    let CaptureRequest { label, project_id, version_id, .. } = request;
    let name = label.filter(|label| *label != result.name);
    if name.is_none() && project_id.is_none() && version_id.is_none() {
        return result;
    }
    let snapshot_id = result.snapshot_id;
    let preferences = Preferences { name, project_id, version_id, ..Preferences::default() };
    match service.store.set_preferences(snapshot_id, &preferences) {
        Ok(()) => {
            result.name = preferences.name.unwrap_or(result.name);
            service.events().send(&Event::SnapshotChanged { snapshot_id });
        }
        Err(error) => result.warnings.push(format!("it was not filed as asked: {error}")),
    }
    result
}
