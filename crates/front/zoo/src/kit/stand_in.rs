//! Makes the stand-in layer, which is built beside this program, known to the loader.

use std::env::{self, consts};
use std::ffi::CStr;

use super::*;

const NAME: &CStr = c"VK_LAYER_DRAWSCOPE_zoo_stand_in";

/// Returns the layer's name. It changes the environment, so no other thread may be using that.
pub unsafe fn install() -> Result<&'static CStr> {
    let file = format!("{}drawscope_zoo_stand_in{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let library = env::current_exe()?.with_file_name(file);
    ensure!(library.exists(), "{} is missing", library.display());
    let manifest = serde_json::json!({
        "file_format_version": "1.1.2",
        "layer": {
            "name": NAME.to_str()?,
            "type": "GLOBAL",
            "library_path": library,
            "api_version": "1.4.0",
            "implementation_version": "1",
            "description": "More queues, frame boundaries and device loss, for tests",
            "device_extensions": [{ "name": "VK_EXT_frame_boundary", "spec_version": "1" }],
        },
    });
    let folder = cache_folder()?.join("stand-in");
    std::fs::create_dir_all(&folder)?;
    let draft = tempfile::NamedTempFile::new_in(&folder)?;
    serde_json::to_writer(&draft, &manifest)?;
    draft.persist(folder.join("layer.json"))?;

    // The loader ignores VK_ADD_LAYER_PATH when VK_LAYER_PATH is set.
    let is_overridden = env::var_os("VK_LAYER_PATH").is_some();
    let variable = if is_overridden { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
    let before = env::var_os(variable);
    let folders = before.iter().flat_map(env::split_paths).chain([folder]);
    env::set_var(variable, env::join_paths(folders)?);
    Ok(NAME)
}
