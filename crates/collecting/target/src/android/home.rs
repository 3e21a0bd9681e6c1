//! Where an app's loader finds the layers, and how the app's own folder is reached.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::adb::{join, quote};
use super::step::run_as;
use super::{Device, Package, Result, Step, System, refuse};

const UPLOADS: &str = "/data/local/tmp";

pub(super) struct Library {
    pub source: PathBuf,
    pub file: &'static str,
    /// The folder in which a debuggable system looks for it.
    pub system_folder: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    package: String,
    user: String,
    /// Otherwise the shell is root on a debuggable system.
    is_debuggable: bool,
}

impl Home {
    pub(super) fn of(device: &Device, system: &System, package: &Package) -> Result<Self> {
        let Package { name, is_debuggable, .. } = package;
        if !is_debuggable && !system.is_debuggable {
            return refuse(format!(
                "{name} is not debuggable, so Android gives it no layer: install a build with \
                 android:debuggable=\"true\" (Unity: Development Build; Unreal: not For \
                 Distribution). `drawscope monitor --android` works with any app"
            ));
        }
        if !is_debuggable && device.text(&["id", "-u"])? != "0" {
            return refuse(format!(
                "{name} is not debuggable, but this device's system is: run `adb root`, then try \
                 again"
            ));
        }
        Ok(Self { package: name.clone(), user: device.user()?, is_debuggable: *is_debuggable })
    }

    /// Shell code that runs a program in the app's folder.
    pub fn inside(&self, words: &[&str]) -> String {
        match self.is_debuggable {
            true => run_as(&self.package, &self.user, words),
            false => format!("cd {} && {}", quote(&self.path_of("")), join(words)),
        }
    }

    /// As [`inside`](Self::inside), but it succeeds if the app has been uninstalled.
    pub fn inside_if_there(&self, words: &[&str]) -> String {
        let code = format!("! ({}) || ({})", self.inside(&["true"]), self.inside(words));
        match self.is_debuggable {
            true => code,
            // To anyone else the folder only seems to be gone.
            false => format!(r#"[ "$(id -u)" = 0 ] && {{ {code}; }}"#),
        }
    }

    fn path_of(&self, name: &str) -> String {
        format!("/data/user/{}/{}/{name}", self.user, self.package)
    }

    /// For a file that will be made in the app's folder.
    fn step_for(&self, name: &str) -> Step {
        let Self { package, user, is_debuggable } = self.clone();
        match is_debuggable {
            true => Step::AppFile { package, user, name: name.to_owned() },
            false => Step::File { path: self.path_of(name) },
        }
    }

    fn upload_path(&self, library: &Library) -> String {
        let folder = if self.is_debuggable { UPLOADS } else { library.system_folder };
        format!("{folder}/{}", library.file)
    }

    pub(super) fn steps_for(&self, library: &Library) -> Vec<Step> {
        let copy = self.is_debuggable.then(|| self.step_for(library.file));
        [Step::File { path: self.upload_path(library) }].into_iter().chain(copy).collect()
    }

    pub(super) fn install(&self, device: &Device, library: &Library) -> Result<()> {
        let path = self.upload_path(library);
        if !self.is_debuggable {
            device.text(&["mkdir", "-p", library.system_folder])?;
        }
        device.push(&library.source, &path)?;
        // The app reads the upload as another user, and a pushed file keeps its mode.
        device.text(&["chmod", "644", &path])?;
        if self.is_debuggable {
            self.run(device, &["cp", &path, "."])?;
        }
        Ok(())
    }

    pub fn run(&self, device: &Device, words: &[&str]) -> Result<String> {
        match device.script(&self.inside(words))? {
            output if output.status == 0 => Ok(output.text),
            output => refuse(format!(
                "cannot use the folder of {} ({}): install the app again with `adb install`, for \
                 the user who is in front",
                self.package, output.text
            )),
        }
    }
}
