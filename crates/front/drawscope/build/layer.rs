//! Builds the layers and tells the binary where to embed them from.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

pub fn embed(workspace: &Path, out_dir: &Path) -> Result<()> {
    let (target_dir, mut packages) = (out_dir.join("t"), Vec::new());
    for api in ["vulkan", "gles"] {
        let capitals = api.to_uppercase();
        // It names a finished layer library to embed instead.
        let variable = format!("DRAWSCOPE_PREBUILT_{capitals}_LAYER");
        println!("cargo::rerun-if-env-changed={variable}");
        let library = match env::var_os(&variable).filter(|path| !path.is_empty()) {
            // Only Linux preloads it.
            _ if api == "gles" && env::var("CARGO_CFG_TARGET_OS")? != "linux" => {
                std::fs::write(out_dir.join("no-layer"), "")?;
                out_dir.join("no-layer")
            }
            Some(path) => prebuilt(&variable, path.into())?,
            None => {
                packages.push(format!("drawscope-layer-{api}"));
                built_library(api, &target_dir)?
            }
        };
        println!("cargo::rustc-env=DRAWSCOPE_EMBEDDED_{capitals}_LAYER={}", library.display());
    }
    if packages.is_empty() { Ok(()) } else { build(&packages, workspace, &target_dir) }
}

fn prebuilt(variable: &str, path: PathBuf) -> Result<PathBuf> {
    if !path.is_absolute() || !path.is_file() {
        let path = path.display();
        return Err(
            format!("{variable} is {path}, which is not the absolute path of a file").into()
        );
    }
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(path)
}

/// In a target folder of their own, since the outer build holds the lock on its one.
fn build(packages: &[String], workspace: &Path, target_dir: &Path) -> Result<()> {
    // The layers depend on no crate outside these.
    let crates = ["crates/in-app", "crates/model", "crates/collecting/perfetto"];
    for input in crates.into_iter().chain(["Cargo.toml", "Cargo.lock"]) {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(workspace).args(["build", "--locked"]);
    cargo.args(packages.iter().flat_map(|package| ["--package", package]));
    cargo.args(["--target", &env::var("TARGET")?, "--target-dir"]).arg(target_dir);
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir);
    if env::var("PROFILE")? == "release" {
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
        return Err(format!("{} did not build", packages.join(" or ")).into());
    }
    Ok(())
}

fn built_library(api: &str, target_dir: &Path) -> Result<PathBuf> {
    let file = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "windows" => format!("drawscope_layer_{api}.dll"),
        "macos" => format!("libdrawscope_layer_{api}.dylib"),
        _ => format!("libdrawscope_layer_{api}.so"),
    };
    Ok(target_dir.join(env::var("TARGET")?).join(env::var("PROFILE")?).join(file))
}
