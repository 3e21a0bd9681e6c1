//! The flags that name an app on an Android device.

use std::path::PathBuf;

use drawscope_service::record::{AndroidLaunch, AppName};

/// For a command whose local app is in an argument called `command`.
#[derive(clap::Args)]
pub struct AndroidArgs {
    /// Start this app on an Android device, through adb
    #[arg(long, value_name = "PACKAGE[/ACTIVITY]", conflicts_with = "command")]
    android: Option<AppName>,
    /// Which Android device, if several are connected [default: $ANDROID_SERIAL]
    #[arg(long, value_name = "SERIAL", conflicts_with = "command")]
    device: Option<String>,
}

impl AndroidArgs {
    /// `files` is a folder to use in place of the usual Android files.
    pub fn launch(self, files: Option<PathBuf>) -> Option<AndroidLaunch> {
        Some(AndroidLaunch { files, ..AndroidLaunch::new(self.android?, self.device) })
    }
}
