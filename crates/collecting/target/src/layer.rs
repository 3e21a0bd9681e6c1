//! Puts the layer where the Vulkan loader finds it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use crate::LaunchError;

pub const LAYER_NAME: &str = "VK_LAYER_DRAWSCOPE_capture";
pub const LIBRARY_FILE: &str =
    if cfg!(windows) { "drawscope_layer_vulkan.dll" } else { "libdrawscope_layer_vulkan.so" };
const MANIFEST_FILE: &str = "drawscope.json";
const API_VERSION: &str = "1.4.341";

#[derive(Clone)]
pub enum Layer {
    /// The library itself.
    Embedded(&'static [u8]),
    /// A folder that holds [`LIBRARY_FILE`].
    Folder(PathBuf),
}

impl fmt::Debug for Layer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded(bytes) => write!(out, "Embedded({} bytes)", bytes.len()),
            Self::Folder(folder) => write!(out, "Folder({})", folder.display()),
        }
    }
}

impl Layer {
    /// Writes the manifest into `folder`, and the library too unless it is a file already.
    pub(crate) fn install(&self, folder: &Path) -> Result<(), LaunchError> {
        let library = match self {
            Self::Embedded([]) => return Err(LaunchError::NoLayer),
            Self::Embedded(bytes) => {
                let path = folder.join(LIBRARY_FILE);
                fs::write(&path, bytes).map_err(LaunchError::Folder)?;
                path
            }
            Self::Folder(given) => {
                let path = given.join(LIBRARY_FILE);
                path.canonicalize().map_err(|cause| LaunchError::BadLayer { path, cause })?
            }
        };
        let Some(library_path) = library.to_str() else {
            let cause = io::Error::other("a layer manifest can only name a UTF-8 path");
            return Err(LaunchError::BadLayer { path: library, cause });
        };
        let manifest = manifest(LAYER_NAME, library_path);
        fs::write(folder.join(MANIFEST_FILE), manifest).map_err(LaunchError::Folder)
    }
}

/// Writes `library` and a manifest that calls it `name`, into a folder that may be moved.
pub fn write_layer(library: &[u8], folder: &Path, name: &str) -> io::Result<[PathBuf; 2]> {
    if library.is_empty() {
        return Err(io::Error::other("this drawscope was built without its Vulkan layer"));
    }
    fs::create_dir_all(folder)?;
    let files = [LIBRARY_FILE, MANIFEST_FILE].map(|file| folder.join(file));
    // Writing into a library that a running app has loaded would crash the app.
    if files[0].exists() {
        fs::remove_file(&files[0])?;
    }
    fs::write(&files[0], library)?;
    let beside_manifest = format!(".{}{LIBRARY_FILE}", std::path::MAIN_SEPARATOR);
    fs::write(&files[1], manifest(name, &beside_manifest))?;
    Ok(files)
}

fn manifest(name: &str, library_path: &str) -> String {
    let manifest = serde_json::json!({
        "file_format_version": "1.1.2",
        "layer": {
            "name": name,
            "type": "GLOBAL",
            "library_path": library_path,
            "api_version": API_VERSION,
            "implementation_version": "1",
            "description": "drawscope's capture layer",
        },
    });
    format!("{manifest:#}\n")
}

/// The variables that load the layer in `folder` above the user's own layers.
///
/// Some loaders (1.3.239) stack layers in the order that they find the manifests, and others in
/// the order of the names, so ours goes first in both lists. `VK_LAYER_PATH` makes a loader
/// ignore `VK_ADD_LAYER_PATH` and the system's layers, so it is used only if the user set it.
pub(crate) fn environment(
    folder: &Path,
    current: impl Fn(&str) -> Option<OsString>,
) -> [(&'static str, OsString); 2] {
    let prepend = |variable: &'static str, first: &OsStr| {
        let mut list = first.to_owned();
        if let Some(rest) = current(variable).filter(|rest| !rest.is_empty()) {
            list.push(if cfg!(windows) { ";" } else { ":" });
            list.push(rest);
        }
        (variable, list)
    };
    let is_overridden = current("VK_LAYER_PATH").is_some();
    let search = if is_overridden { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
    [prepend(search, folder.as_os_str()), prepend("VK_INSTANCE_LAYERS", LAYER_NAME.as_ref())]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variables: &[(&str, &str)]) -> [String; 2] {
        let current =
            |name: &str| variables.iter().find(|set| set.0 == name).map(|set| set.1.into());
        environment(Path::new("/ours"), current)
            .map(|(name, value)| format!("{name}={}", value.display()))
    }

    #[test]
    fn our_layer_goes_first_and_the_users_settings_stay() {
        let ours = "VK_INSTANCE_LAYERS=VK_LAYER_DRAWSCOPE_capture";
        assert_eq!(with(&[]), ["VK_ADD_LAYER_PATH=/ours", ours]);
        assert_eq!(
            with(&[("VK_ADD_LAYER_PATH", "/a:/b"), ("VK_INSTANCE_LAYERS", "theirs")]),
            ["VK_ADD_LAYER_PATH=/ours:/a:/b", &format!("{ours}:theirs")]
        );
        assert_eq!(
            with(&[("VK_LAYER_PATH", "/a"), ("VK_ADD_LAYER_PATH", "/b")]),
            ["VK_LAYER_PATH=/ours:/a", ours]
        );
    }
}
