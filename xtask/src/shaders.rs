//! `cargo xtask shaders`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process;

/// A hash of the GLSL that the SPIR-V beside it was compiled from.
const STAMP: &str = "spirv/sources.blake3";

/// Compile the demo's GLSL to the SPIR-V that is committed beside it
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    let folder = folder();
    // The old files stay in place until every shader has compiled.
    let fresh = tempfile::tempdir_in(&folder)?;
    for name in sources(&folder)?.iter().filter(|name| !name.ends_with(".glsl")) {
        let mut compile = Command::new("glslangValidator");
        compile.current_dir(&folder).args(["--quiet", "-V", "--target-env", "vulkan1.1", name]);
        process::run(compile.arg("-o").arg(fresh.path().join(format!("{name}.spv"))))?;
    }
    fs::remove_dir_all(folder.join("spirv"))?;
    fs::rename(fresh.keep(), folder.join("spirv"))?;
    Ok(fs::write(folder.join(STAMP), stamp(&folder)? + "\n")?)
}

fn folder() -> PathBuf {
    process::root().join("crates/front/demo/shaders")
}

/// The names of the shaders and of the files they include, sorted.
fn sources(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| [".vert", ".frag", ".comp", ".glsl"].iter().any(|end| name.ends_with(end)));
    names.sort();
    Ok(names)
}

fn stamp(folder: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for name in sources(folder)? {
        // Git may check text out with either line ending.
        let text = fs::read_to_string(folder.join(&name))?.replace("\r\n", "\n");
        hasher.update(format!("{name}\0{text}\0").as_bytes());
    }
    Ok(hasher.finalize().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_spirv_is_current() {
        let committed = fs::read_to_string(folder().join(STAMP)).unwrap();
        let is_current = committed.trim() == stamp(&folder()).unwrap();
        assert!(is_current, "the demo's GLSL has changed: run `cargo xtask shaders`");
    }

    #[test]
    fn the_stamp_follows_included_files_but_not_line_endings() {
        let folder = tempfile::tempdir().unwrap();
        let stamp_with = |text| {
            fs::write(folder.path().join("included.glsl"), text).unwrap();
            stamp(folder.path()).unwrap()
        };
        assert_ne!(stamp_with("float a;\n"), stamp_with("float b;\n"));
        assert_eq!(stamp_with("float a;\n"), stamp_with("float a;\r\n"));
    }
}
