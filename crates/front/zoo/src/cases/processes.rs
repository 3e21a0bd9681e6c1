//! Processes that start others, and that end badly.

use std::process::{self, Command};
use std::time::Duration;

use crate::kit::*;

/// This process only looks at the GPU, and a child renders.
pub unsafe fn child_process() -> Result<()> {
    drop(Instance::new(vk::API_VERSION_1_1, &[], false)?);
    let swap_case =
        |word: String| if word == "child_process" { "no_present".to_owned() } else { word };
    let arguments = std::env::args().skip(1).map(swap_case);
    let status = Command::new(std::env::current_exe()?).args(arguments).status()?;
    ensure!(status.success(), "the child ended with {status}");
    Ok(())
}

/// Two submits make a frame, and `between` runs between them.
unsafe fn interrupted(gpu: &Gpu, between: impl Fn(u32)) -> Result<()> {
    let scene = gpu.scene()?;
    let (first, second) = (gpu.record_scene(&scene, &[0])?, gpu.record_scene(&scene, &[1, 2])?);
    for frame in frames() {
        gpu.submit(&[first], vk::Fence::null())?;
        between(frame);
        gpu.submit_and_wait(&[second])?;
    }
    gpu.report()
}

/// Aborts in the middle of the captured frame.
pub unsafe fn crash() -> Result<()> {
    interrupted(&needs().open()?, |frame| {
        if frame == CAPTURED_FRAME {
            process::abort();
        }
    })
}

/// Stays in the captured frame until the file given with `--gate` exists.
pub unsafe fn host_killed() -> Result<()> {
    let is_shut = || options().gate.as_ref().is_some_and(|gate| !gate.exists());
    interrupted(&needs().open()?, |frame| {
        while frame == CAPTURED_FRAME && is_shut() {
            std::thread::sleep(Duration::from_millis(10));
        }
    })
}

/// Leaves the device and all its objects alive.
pub unsafe fn exit_without_cleanup() -> Result<()> {
    let gpu = needs().open()?;
    interrupted(&gpu, |_| {})?;
    std::mem::forget(gpu);
    Ok(())
}

/// Ends with no handler run, straight after a wait for a fence.
pub unsafe fn quick_exit() -> Result<()> {
    render_and_quit(|_| Ok(()))
}

pub unsafe fn quick_exit_when_idle() -> Result<()> {
    render_and_quit(|gpu| Ok(gpu.device_wait_idle()?))
}

unsafe fn render_and_quit(last: impl Fn(&Gpu) -> Result<()>) -> Result<()> {
    let gpu = needs().open()?;
    let work = gpu.record_scene(&gpu.scene()?, &[0])?;
    frames().try_for_each(|_| gpu.submit_and_wait(&[work]))?;
    last(&gpu)?;
    libc::_exit(0)
}

/// Renders before and after it forks, on a device that stays alive. The child renders on its own.
#[cfg(unix)]
pub unsafe fn forked_child() -> Result<()> {
    let gpu = needs().open()?;
    interrupted(&gpu, |_| {})?;
    let (child, mut status) = (libc::fork(), 0);
    if child == 0 {
        let rendered = needs().open().and_then(|own| interrupted(&own, |_| {}));
        libc::_exit(rendered.is_err().into());
    }
    ensure!(child > 0 && libc::waitpid(child, &mut status, 0) == child, "cannot fork");
    ensure!(status == 0, "the child ended with {status:#x}");
    interrupted(&gpu, |_| {})
}

#[cfg(not(unix))]
pub unsafe fn forked_child() -> Result<()> {
    Err(Unsupported("fork".to_owned()).into())
}

/// The device is lost at its eighth submit: late in a plain run, and during the profiler's replays
/// in a captured one. The app must hear of it, and is then able to clean up.
pub unsafe fn device_loss() -> Result<()> {
    std::env::set_var("DRAWSCOPE_ZOO_LOST_AT", "8");
    let gpu = needs().open_on_stand_in()?;
    let scene = gpu.scene()?;
    let work = gpu.record_scene(&scene, &[0, 1, 2])?;
    let Some(error) = (0..8).find_map(|_| gpu.submit_and_wait(&[work]).err()) else {
        anyhow::bail!("the device was never lost");
    };
    say("result", format_args!("{:?}", error.downcast::<vk::Result>()?));
    Ok(())
}
