//! Builds the web UI with npm, and writes the list of its files as Rust.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;

/// Names a folder that `npm run build` has filled, to embed instead.
const PREBUILT: &str = "DRAWSCOPE_PREBUILT_UI";
/// All of `web/` that a build reads.
const INPUTS: &[&str] = &[
    ".npmrc",
    "index.html",
    "package.json",
    "package-lock.json",
    "public",
    "src",
    "tsconfig.json",
    "vite.config.js",
];

pub fn embed(workspace: &Path, out_dir: &Path) -> Result<()> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let folder = match env::var_os(PREBUILT).filter(|path| !path.is_empty()) {
        Some(path) => prebuilt(path.into())?,
        None => build(&workspace.join("web"), &out_dir.join("web"))?,
    };
    let mut list = String::new();
    for file in files(&folder)? {
        let name = file.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
        list += &format!("    ({name:?}, include_bytes!({file:?})),\n");
    }
    Ok(fs::write(out_dir.join("ui_files.rs"), format!("&[\n{list}]\n"))?)
}

fn prebuilt(folder: PathBuf) -> Result<PathBuf> {
    let shown = folder.display();
    if !folder.is_absolute() || !folder.join("index.html").is_file() {
        let problem = "which is not the absolute path of a folder with an index.html";
        return Err(format!("{PREBUILT} is {shown}, {problem}").into());
    }
    println!("cargo::rerun-if-changed={shown}");
    Ok(folder)
}

/// In a copy, because a build may not write to its sources.
fn build(source: &Path, copy: &Path) -> Result<PathBuf> {
    if copy.exists() {
        fs::remove_dir_all(copy)?;
    }
    for input in INPUTS.iter().map(|name| source.join(name)) {
        println!("cargo::rerun-if-changed={}", input.display());
        for file in files(&input)? {
            let copied = copy.join(file.strip_prefix(source)?);
            fs::create_dir_all(copied.parent().unwrap_or(copy))?;
            fs::copy(&file, copied).map_err(|error| format!("{}: {error}", file.display()))?;
        }
    }
    npm(copy, &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline"])?;
    npm(copy, &["run", "build"])?;
    fs::remove_dir_all(copy.join("node_modules"))?;
    Ok(copy.join("dist"))
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    let status = npm.args(arguments).current_dir(folder).status().map_err(|error| {
        format!("cannot start npm ({error}): install Node.js 20.19 or later, or set {PREBUILT}")
    })?;
    if !status.success() {
        return Err(format!("`npm {}` failed, so there is no web UI", arguments.join(" ")).into());
    }
    Ok(())
}

/// The file itself, or all the files under a folder, in a fixed order.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut all = Vec::new();
    for entry in fs::read_dir(path)? {
        all.extend(files(&entry?.path())?);
    }
    all.sort();
    Ok(all)
}
