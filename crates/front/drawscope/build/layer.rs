//! Builds the Vulkan layer and tells the binary where to embed it from.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

const LAYER_PACKAGE: &str = "drawscope-layer-vulkan";
/// Names a finished layer library to embed instead.
const PREBUILT: &str = "DRAWSCOPE_PREBUILT_VULKAN_LAYER";

pub fn embed(workspace: &Path, out_dir: &Path) -> Result<()> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let library = match env::var_os(PREBUILT).filter(|path| !path.is_empty()) {
        Some(path) => prebuilt(path.into())?,
        None => build(workspace, out_dir)?,
    };
    println!("cargo::rustc-env=DRAWSCOPE_EMBEDDED_VULKAN_LAYER={}", library.display());
    Ok(())
}

fn prebuilt(path: PathBuf) -> Result<PathBuf> {
    if !path.is_absolute() || !path.is_file() {
        let path = path.display();
        return Err(
            format!("{PREBUILT} is {path}, which is not the absolute path of a file").into()
        );
    }
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(path)
}

fn build(workspace: &Path, out_dir: &Path) -> Result<PathBuf> {
    // The layer depends on no crate outside these two groups.
    for input in ["crates/in-app", "crates/model", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    // The outer build holds the lock on its own target folder.
    let target_dir = out_dir.join("t");
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(workspace).args(["build", "--locked", "--package", LAYER_PACKAGE]);
    cargo.args(["--target", &target, "--target-dir"]).arg(&target_dir);
    cargo.env("CARGO_BUILD_BUILD_DIR", &target_dir);
    if profile == "release" {
        cargo.arg("--release");
    }
    // Under `cargo clippy` these would lint the layer a second time.
    for inherited in ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "CLIPPY_CONF_DIR"] {
        cargo.env_remove(inherited);
    }
    // Flags meant for the binary, such as static linking or a sanitiser, make a library that apps
    // cannot load.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "");
    if !cargo.status()?.success() {
        return Err(format!("{LAYER_PACKAGE} did not build").into());
    }

    let file = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "windows" => "drawscope_layer_vulkan.dll",
        "macos" => "libdrawscope_layer_vulkan.dylib",
        _ => "libdrawscope_layer_vulkan.so",
    };
    Ok(target_dir.join(target).join(profile).join(file))
}
