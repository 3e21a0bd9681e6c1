//! Puts the OpenGL ES layer into every process of the app, by preloading it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::android::GLES_LAYER_FILE;
use crate::{LaunchError, Layer};

/// Whether an app gets the OpenGL ES layer.
#[derive(Clone, Debug)]
pub enum Gles {
    Off,
    /// With the Vulkan layer. It is left out where it is missing.
    Beside(Layer),
    /// Without the Vulkan layer.
    Alone(Layer),
}

impl Gles {
    /// Writes the library into `folder`, and gives the variables that load it.
    pub(crate) fn install(
        &self,
        folder: &Path,
        current: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Vec<(&'static str, OsString)>, LaunchError> {
        let library = folder.join(GLES_LAYER_FILE);
        let written = match self {
            Self::Alone(_) if !cfg!(target_os = "linux") => return Err(LaunchError::NoGlesLayer),
            Self::Alone(Layer::Embedded([])) => return Err(LaunchError::NoGlesLayer),
            Self::Off | Self::Beside(Layer::Embedded([])) => return Ok(Vec::new()),
            Self::Beside(Layer::Folder(given)) if !given.join(GLES_LAYER_FILE).exists() => {
                return Ok(Vec::new());
            }
            Self::Beside(layer) | Self::Alone(layer) => match layer {
                Layer::Embedded(bytes) => fs::write(&library, bytes).map_err(LaunchError::Folder),
                Layer::Folder(given) => {
                    let path = given.join(GLES_LAYER_FILE);
                    let copied = fs::copy(&path, &library).map(drop);
                    copied.map_err(|cause| LaunchError::BadLayer { path, cause })
                }
            },
        };
        written.map(|()| environment(folder, current))
    }
}

/// Ours goes first, so that it sees the app's calls and not those of the user's own preloads.
fn environment(
    folder: &Path,
    current: impl Fn(&str) -> Option<OsString>,
) -> Vec<(&'static str, OsString)> {
    let prepend = |variable: &'static str, mut list: OsString| {
        if let Some(rest) = current(variable).filter(|rest| !rest.is_empty()) {
            list.extend([":".into(), rest]);
        }
        (variable, list)
    };
    // AddressSanitizer otherwise ends a program whose first library is not its own.
    let mut variables = vec![prepend("ASAN_OPTIONS", "verify_asan_link_order=0".into())];
    if folder.as_os_str().as_encoded_bytes().contains(&b' ') {
        // A space would split the path in two.
        variables.push(prepend("LD_LIBRARY_PATH", folder.into()));
        variables.push(prepend("LD_PRELOAD", GLES_LAYER_FILE.into()));
    } else {
        variables.push(prepend("LD_PRELOAD", folder.join(GLES_LAYER_FILE).into()));
    }
    variables
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn with(folder: &str) -> Vec<String> {
        let current = |name: &str| (name == "LD_PRELOAD").then(|| "theirs.so".into());
        let variables = environment(Path::new(folder), current).into_iter().skip(1);
        variables.map(|(name, value)| format!("{name}={}", value.display())).collect()
    }

    #[test]
    fn the_users_preloads_stay_and_a_space_splits_no_path() {
        assert_eq!(with("/ours"), ["LD_PRELOAD=/ours/libdrawscope_layer_gles.so:theirs.so"]);
        assert_eq!(
            with("/my tmp"),
            ["LD_LIBRARY_PATH=/my tmp", "LD_PRELOAD=libdrawscope_layer_gles.so:theirs.so"]
        );
    }
}
