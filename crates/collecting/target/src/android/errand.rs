//! Runs one of drawscope's own programs on a device, from one file to another.

use std::path::Path;
use std::process::Command;

use super::adb::join;
use super::{Changes, Device, Files, Result, Step};

const PROGRAM: &str = "/data/local/tmp/drawscope-program";
const INPUT: &str = "/data/local/tmp/drawscope-input";
const OUTPUT: &str = "/data/local/tmp/drawscope-output";

/// Dropping it removes its files from the device.
pub struct Errand {
    device: Device,
    _changes: Changes,
}

impl Errand {
    /// `program` is its name among the Android [`Files`].
    pub fn upload(device: &Device, program: &str, input: &Path) -> Result<Self> {
        let program = Files::locate(None).find(&device.system()?.abi, program)?;
        let files = [PROGRAM, INPUT, OUTPUT].map(|path| Step::File { path: path.to_owned() });
        let errand =
            Self { device: device.clone(), _changes: Changes::announce(device, files.into())? };
        device.push(&program, PROGRAM)?;
        device.push(input, INPUT)?;
        device.text(&["chmod", "755", PROGRAM])?;
        Ok(errand)
    }

    /// It ends with the program's status, and ending it ends the program.
    pub fn command(&self) -> Command {
        self.device.shell_command(&join(&["exec", PROGRAM, INPUT, OUTPUT]))
    }

    /// After the command has ended. A failed one may only have lost the device, which this tells.
    pub fn finish(&self, has_succeeded: bool, output: &Path) -> Result<()> {
        if has_succeeded {
            self.device.pull(OUTPUT, output)
        } else {
            self.device.run(&["true"]).map(drop)
        }
    }
}
