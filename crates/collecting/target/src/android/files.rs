//! Where the libraries and programs that run on a device are kept on this machine.

use std::env;
use std::path::{Path, PathBuf};

use super::{Result, refuse};

/// Names the folder, in place of `android` beside the program.
pub const FILES_VARIABLE: &str = "DRAWSCOPE_ANDROID_DIR";
/// Android looks for Vulkan layers only in files that are named so.
pub const VULKAN_LAYER_FILE: &str = "libVkLayer_drawscope.so";
pub const GLES_LAYER_FILE: &str = "libdrawscope_layer_gles.so";

/// A folder with one folder for each ABI.
#[derive(Clone, Debug)]
pub struct Files(PathBuf);

impl Files {
    pub fn locate(given: Option<&Path>) -> Self {
        let named = || env::var_os(FILES_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let beside = || env::current_exe().unwrap_or_default().with_file_name("android");
        Self(given.map(Path::to_owned).or_else(named).unwrap_or_else(beside))
    }

    pub fn find(&self, abi: &str, file: &str) -> Result<PathBuf> {
        // adb would take a relative path that starts with a dash for an option.
        let path = self.0.join(abi).join(file);
        let path = std::path::absolute(&path).unwrap_or(path);
        if path.is_file() {
            return Ok(path);
        }
        let bits = if ["armeabi-v7a", "armeabi", "x86"].contains(&abi) { "32-bit " } else { "" };
        refuse(format!(
            "drawscope's Android files for {bits}{abi} are missing: there is no {}. They are in \
             the folder `android` of each release archive, and `cargo xtask dist android` builds \
             them with the NDK. Put that folder beside drawscope, or name it in {FILES_VARIABLE}",
            path.display()
        ))
    }
}
