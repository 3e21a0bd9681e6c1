//! The processor time and memory that a program takes.

use std::io::{self, Read};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_seconds: f64,
    pub peak_mb: f64,
}

/// The median time and the highest memory.
pub fn typical(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
    let peak_mb = costs.iter().map(|cost| cost.peak_mb).fold(0.0, f64::max);
    Cost { peak_mb, ..costs[costs.len() / 2] }
}

/// User and system time together, which hold steady on a busy machine where wall time does not.
#[allow(unsafe_code, reason = "the standard library does not give a child's resource usage")]
pub fn measure(command: &mut Command) -> Result<(Cost, Vec<u8>)> {
    let text = format!("{command:?}");
    let mut child =
        command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot start {text}"))?;
    let mut output = Vec::new();
    child.stdout.take().context("the child has no stdout")?.read_to_end(&mut output)?;
    // SAFETY: `rusage` holds only integers, for which all zeros is a valid value.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    if unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error().into());
    }
    ensure!(status == 0, "{text} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit_bytes = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    let cost = Cost {
        cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        peak_mb: usage.ru_maxrss as f64 * unit_bytes / 1e6,
    };
    Ok((cost, output))
}
