//! Fetches or keeps the file that a layer has written in the app's folder.

use std::fs::File;

use serde::{Deserialize, Serialize};

use super::home::Home;
use super::{Device, Result, Started, on_this_machine, refuse};

pub(super) const OUTPUT_FILE: &str = "drawscope.out";

/// Where a trace is written, and the name that it keeps until it has been fetched, which no later
/// trace overwrites.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    home: Home,
    kept: String,
}

impl Trace {
    pub(super) fn new(home: Home) -> Self {
        Self { home, kept: format!("{}.out", super::unique_name()) }
    }

    /// Shell code that puts the trace under its kept name, or removes an empty one.
    pub(super) fn keeping_command(&self) -> String {
        let code = r#"if [ -s "$0" ]; then mv "$0" "$1"; else rm -f "$0"; fi"#;
        self.home.inside_if_there(&["sh", "-c", code, OUTPUT_FILE, &self.kept])
    }

    /// What the user must be told, if the device has it under its kept name.
    pub(super) fn notice(&self, device: &Device) -> Result<Option<String>> {
        let found = device.script(&self.home.inside(&["ls", &self.kept]))?;
        Ok((found.status == 0).then(|| {
            let how = self.how_to_fetch(device);
            format!(
                "a trace that was not fetched is still on the device. Once its app has ended, {how}"
            )
        }))
    }

    fn how_to_fetch(&self, device: &Device) -> String {
        let [print, remove] = ["cat", "rm"].map(|program| self.home.inside(&[program, &self.kept]));
        let serial = device.serial();
        format!(
            "fetch it with `adb -s {serial} exec-out \"{print}\" >FILE`, then remove it with \
             `adb -s {serial} shell \"{remove}\"`"
        )
    }
}

impl Started {
    /// Ends the app, and adds what its layer wrote to the end of `file`. The device keeps its copy
    /// unless all of it has come.
    pub fn fetch_output(&self, file: File) -> Result<()> {
        let Self { device, trace: Trace { home, kept }, .. } = self;
        device.run(&["am", "force-stop", &self.package])?;
        home.run(device, &["mv", OUTPUT_FILE, kept])?;
        if let Err(cause) = self.copy_whole(kept, &home.inside(&["cat", kept]), file) {
            let how = self.trace.how_to_fetch(device);
            return refuse(format!("{cause}. The device still has the file: {how}"));
        }
        // It has come, and no failure here may cost the caller its copy.
        let _ = device.script(&home.inside(&["rm", kept]));
        Ok(())
    }

    fn copy_whole(&self, name: &str, print: &str, file: File) -> Result<()> {
        let length = || file.metadata().map(|it| it.len()).map_err(on_this_machine);
        let (before, copy) = (length()?, file.try_clone().map_err(on_this_machine)?);
        // adb would mix the errors into the bytes.
        let said = self.device.copy_output(&format!("({print}) 2>/dev/null"), copy)?;
        let received = length()?.saturating_sub(before).to_string();
        let counted = self.trace.home.run(&self.device, &["wc", "-c", name])?;
        let size = counted.split_whitespace().next().unwrap_or_default();
        if size == received {
            return Ok(());
        }
        let cause = said.lines().last().unwrap_or("the connection broke, or the disk is full");
        refuse(format!("only {received} of {size} bytes came from the device ({cause})"))
    }
}
