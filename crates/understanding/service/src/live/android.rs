//! The Android side of live capture: which devices and apps there are.

use drawscope_target::android::{self, AndroidError, AndroidLaunch, AppName, Device};

use super::messages::{DeviceEntry, LaunchRequest};
use crate::{Error, Result};

impl From<AndroidError> for Error {
    fn from(error: AndroidError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// This machine must stay usable whatever is wrong with adb, which a connect then names.
pub(super) fn devices() -> impl Iterator<Item = DeviceEntry> {
    let listed = android::list().unwrap_or_default();
    listed.into_iter().map(|it| DeviceEntry { serial: it.serial, state: it.state })
}

pub(super) fn choose(serial: &str) -> Result<Device> {
    Device::choose(Some(serial))
        .map_err(|cause| Error::Invalid(format!("cannot use the device \"{serial}\": {cause}")))
}

pub(super) fn activities(serial: &str, package: &str) -> Result<Vec<String>> {
    let AppName { package, .. } = package.parse()?;
    let activities = choose(serial)?.package(&package)?.activities;
    Ok(activities.iter().map(|activity| format!("{package}/{activity}")).collect())
}

pub(super) fn launch(
    serial: String,
    request: &LaunchRequest,
    opens_counter_gate: bool,
) -> Result<AndroidLaunch> {
    if request.args.as_ref().is_some_and(|args| !args.is_empty()) {
        return Err(Error::Invalid("an Android app cannot be given args".to_owned()));
    }
    let app = request.package_activity.as_deref().unwrap_or_default().parse()?;
    Ok(AndroidLaunch { opens_counter_gate, ..AndroidLaunch::new(app, Some(serial)) })
}
