//! Starts the runner as a process of its own, since a driver may crash or hang on a shader.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use drawscope_runner::{Job, Outcome, load, save};
use drawscope_target::android::{Device, Errand};

use crate::Result;

#[derive(Clone, Debug, Default)]
pub struct RunnerProgram {
    /// A program, with its first arguments, that calls [`run_runner`](crate::run_runner).
    pub command: Vec<OsString>,
    /// Where to run the runner's Android build instead.
    pub android: Option<Device>,
    /// Once set, the runner is ended.
    pub cancel: Arc<AtomicBool>,
}

impl RunnerProgram {
    pub(super) fn run(&self, job: &Job) -> Result<Outcome> {
        self.try_to_run(job)
            .unwrap_or_else(|cause| Err(format!("cannot start the shader runner: {cause}")))
    }

    fn try_to_run(&self, job: &Job) -> io::Result<Result<Outcome>> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("job"), folder.path().join("outcome"));
        save(&input, job)?;
        // What a driver prints must not mix with a report, or with MCP's messages.
        let mut command = Command::new(program);
        command.args(arguments).args([&input, &output]);
        let upload = |device| Errand::upload(device, "drawscope-runner", &input);
        let errand = self.android.as_ref().map(upload).transpose().map_err(io::Error::other)?;
        let mut command = errand.as_ref().map_or(command, Errand::command);
        command.stdin(Stdio::null()).stdout(io::stderr());
        let (mut child, started) = (command.spawn()?, Instant::now());
        let cause = loop {
            let status = child.try_wait()?;
            if let Some((errand, status)) = errand.as_ref().zip(status) {
                errand.finish(status.success(), &output).map_err(io::Error::other)?;
            }
            match status {
                Some(status) if status.success() => return load(&output),
                Some(status) => {
                    return Ok(Err(format!("the driver crashed on the shader ({status})")));
                }
                None if self.cancel.load(Ordering::Relaxed) => {
                    break "it was interrupted".to_owned();
                }
                None if started.elapsed() > job.settings.timeout => {
                    let seconds = job.settings.timeout.as_secs_f64();
                    break format!("the shader did not finish within the timeout of {seconds} s");
                }
                None => thread::sleep(Duration::from_millis(10)),
            }
        };
        child.kill()?;
        child.wait()?;
        Ok(Err(cause))
    }
}
