//! Fetches the file that a layer has written in the app's folder.

use std::fs::File;

use super::{AndroidError, Result, Started, on_this_machine, refuse};

pub(super) const OUTPUT_FILE: &str = "drawscope.out";

impl Started {
    /// Ends the app, and adds what its layer wrote to the end of `file`. The device keeps its copy
    /// unless all of it has come.
    pub fn fetch_output(&self, file: File) -> Result<()> {
        let Self { device, home, .. } = self;
        device.run(&["am", "force-stop", &self.package])?;
        // Under this name it is on no list of what to remove.
        let kept = format!("{}.out", super::unique_name());
        home.run(device, &["mv", OUTPUT_FILE, &kept])?;
        let (print, remove) = (home.inside(&["cat", &kept]), home.inside(&["rm", &kept]));
        if let Err(cause) = self.copy_whole(&kept, &print, file) {
            let serial = device.serial();
            return Err(AndroidError::Refused(format!(
                "{cause}. The device still has the file: fetch it with `adb -s {serial} exec-out \"{print}\" \
                 >FILE`, then remove it with `adb -s {serial} shell \"{remove}\"`"
            )));
        }
        // It has come, and no failure here may cost the caller its copy.
        let _ = device.script(&remove);
        Ok(())
    }

    fn copy_whole(&self, name: &str, print: &str, file: File) -> Result<()> {
        let length = || file.metadata().map(|it| it.len()).map_err(on_this_machine);
        let (before, copy) = (length()?, file.try_clone().map_err(on_this_machine)?);
        // adb would mix the errors into the bytes.
        let said = self.device.copy_output(&format!("({print}) 2>/dev/null"), copy)?;
        let received = length()?.saturating_sub(before).to_string();
        let counted = self.home.run(&self.device, &["wc", "-c", name])?;
        let size = counted.split_whitespace().next().unwrap_or_default();
        if size == received {
            return Ok(());
        }
        let cause = said.lines().last().unwrap_or("the connection broke, or the disk is full");
        refuse(format!("only {received} of {size} bytes came from the device ({cause})"))
    }
}
