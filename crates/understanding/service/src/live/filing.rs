//! Gives a new snapshot the name, project and version that its capture asked for.

use super::messages::{CaptureRequest, CaptureResult};
use crate::browse::SnapshotChange;
use crate::files::Filing;
use crate::projects::name_field;
use crate::{Result, Service};

/// Finds a wrong label or id now, and not after the frame is measured.
pub(super) fn check(service: &Service, request: &mut CaptureRequest) -> Result<()> {
    let label = request.label.take().filter(|label| !label.trim().is_empty());
    request.label = name_field("label", label, false)?;
    service.check_filing(&filing(request))
}

/// The snapshot is stored already, so a failure here is only a warning.
pub(super) fn apply(
    service: &Service,
    request: &CaptureRequest,
    mut result: CaptureResult,
) -> CaptureResult {
    let mut apply = || {
        // An imported one is named after its archive.
        if let Some(name) = request.label.clone().filter(|label| *label != result.name) {
            let change = SnapshotChange { name: Some(name.clone()), ..SnapshotChange::default() };
            service.change_snapshot(result.snapshot_id, change)?;
            result.name = name;
        }
        service.file_snapshot(result.snapshot_id, &filing(request))
    };
    if let Err(error) = apply() {
        result.warnings.push(format!("it was not filed as asked: {error}"));
    }
    result
}

fn filing(request: &CaptureRequest) -> Filing {
    Filing { project_id: request.project_id.clone(), version_id: request.version_id.clone() }
}
