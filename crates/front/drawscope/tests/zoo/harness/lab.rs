//! Runs the shader lab on a case.

use std::ffi::OsString;
use std::process::Command;

use serde_json::Value;

use super::{Bench, Run, machine};

impl Bench {
    fn lab(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(machine::drawscope());
        command.arg("--project-dir").arg(self.folder.join("project")).args(["--json", "shader"]);
        command.args(arguments).envs(self.environment.clone()).current_dir(&self.folder);
        command
    }

    /// `drawscope shader extract ARGUMENTS`, from the running case unless they name an input.
    pub fn extract(&self, arguments: &[&str]) -> Result<Value, String> {
        let mut command = self.lab(&[&["extract"], arguments].concat());
        if !arguments.contains(&"-i") {
            command.arg("--").arg(machine::zoo()).args(&self.arguments);
        }
        result_of(command)
    }

    /// `drawscope shader run ARGUMENTS`, under the validation layer.
    pub fn replay(&self, arguments: &[&str]) -> Value {
        let mut command = self.lab(&[&["run"], arguments].concat());
        if machine::has_validation() {
            command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
            command.env(
                "VK_LAYER_ENABLES",
                "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
            );
        }
        result_of(command).unwrap()
    }

    /// Runs the case with the layer and one of its variables, and no host.
    pub fn with_layer_alone(&self, variable: &'static str, value: &str) -> Run {
        const NAME: &str = "VK_LAYER_DRAWSCOPE_capture";
        let folder = self.folder.join("alone");
        let written = Command::new(machine::drawscope()).arg("write-layer").arg(&folder).output();
        assert!(written.unwrap().status.success());

        let mut environment = self.environment.clone();
        match environment.iter_mut().find(|(name, _)| *name == "VK_LAYER_PATH") {
            Some((_, path)) => *path = std::env::join_paths([folder.as_os_str(), path]).unwrap(),
            None => environment.push(("VK_ADD_LAYER_PATH", folder.into())),
        }
        environment
            .extend([("VK_INSTANCE_LAYERS", OsString::from(NAME)), (variable, value.into())]);
        let bench = Bench {
            folder: self.folder.clone(),
            driver: self.driver,
            environment,
            arguments: self.arguments.clone(),
        };
        bench.start_alone().finish()
    }
}

#[track_caller]
fn result_of(mut command: Command) -> Result<Value, String> {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!said.contains("VUID-") && !said.contains("SYNC-"), "{command:?}:\n{said}");
    match output.status.code() {
        Some(0) => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        Some(2) => Err(said),
        _ => panic!("{command:?} ended with {}:\n{said}", output.status),
    }
}
