//! Says what works on this machine, and what to do about the rest.

mod android;
mod devices;
mod vulkan;

use std::env;
use std::ffi::OsString;
use std::path::Path;

pub use android::diagnose_android;
use serde::Serialize;
pub use vulkan::run_vulkan_helper;

use crate::analyze::THRESHOLDS_FILE;
use crate::{Layers, Progress, Service, Update};

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// No check failed.
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// What was checked. Each device has a `device` check.
    pub name: &'static str,
    pub status: CheckStatus,
    pub detail: String,
    /// What to do, unless all is well.
    pub advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Ok,
    /// Recording works, without something.
    Warning,
    Failed,
}

/// Needs no open project, since that may be what fails. `vulkan_helper` is a command that calls
/// [`run_vulkan_helper`]: a broken driver crashes or hangs whichever process loads it.
pub fn diagnose(
    project_dir: &Path,
    layers: Layers,
    vulkan_helper: &[OsString],
    progress: Progress,
) -> Diagnosis {
    progress(Update::Stage("Checking"));
    let mut checks = vec![project(project_dir, layers, progress)];
    checks.extend(devices::check(vulkan_helper, layers));
    checks.push(tool(
        "shader_compiler",
        &["glslangValidator", "glslang", "glslc"],
        "Install glslang (Debian: glslang-tools) to give --replace-shader GLSL or HLSL.",
    ));
    checks.push(tool(
        "spirv_tools",
        &["spirv-as"],
        "Install SPIR-V Tools (Debian: spirv-tools) to give --replace-shader assembly, and to \
         have replacements validated.",
    ));
    Diagnosis::of(checks)
}

impl Diagnosis {
    fn of(checks: Vec<Check>) -> Self {
        Self { ok: checks.iter().all(|check| check.status != CheckStatus::Failed), checks }
    }
}

fn project(dir: &Path, layers: Layers, progress: Progress) -> Check {
    let opened = Service::open(dir, layers, progress).and_then(|service| {
        service.staging()?;
        Ok((service.list()?, service))
    });
    let (snapshots, service) = match opened {
        Ok(opened) => opened,
        Err(error) => {
            let advice = "Put that right, or name another folder with --project-dir.";
            return Check::failed("project", format!("{error:#}"), advice);
        }
    };
    if let Err(error) = service.thresholds() {
        let advice = format!("Correct or remove {THRESHOLDS_FILE}.");
        return Check::failed("project", error.to_string(), &advice);
    }
    let mut lost = snapshots.iter().filter(|snapshot| !Path::new(&snapshot.file).is_file());
    if let Some(snapshot) = lost.next() {
        let advice = "Import the capture file again, or delete its snapshot.";
        return Check::warning("project", format!("{} is missing", snapshot.file), advice);
    }
    let folder = service.project_dir().display();
    Check::ok("project", format!("{folder} is writable; snapshots: {}", snapshots.len()))
}

fn tool(name: &'static str, programs: &[&str], advice: &str) -> Check {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let found = programs.iter().find_map(|program| {
        let file = format!("{program}{}", env::consts::EXE_SUFFIX);
        folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
    });
    match found {
        Some(path) => Check::ok(name, path.display().to_string()),
        None => Check::warning(name, format!("no {} on PATH", programs.join(" or ")), advice),
    }
}

impl Check {
    fn ok(name: &'static str, detail: String) -> Self {
        Self { name, status: CheckStatus::Ok, detail, advice: None }
    }

    fn warning(name: &'static str, detail: String, advice: &str) -> Self {
        Self { name, status: CheckStatus::Warning, detail, advice: Some(advice.to_owned()) }
    }

    fn failed(name: &'static str, detail: String, advice: &str) -> Self {
        Self { status: CheckStatus::Failed, ..Self::warning(name, detail, advice) }
    }
}
