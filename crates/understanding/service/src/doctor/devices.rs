//! Checks the Vulkan loader, the devices and the layer, by starting a small Vulkan program.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use anyhow::{Context, Result, bail, ensure};
use drawscope_protocol::{Event, VERSION};
use drawscope_target::{Launch, Layer, Message, Target};
use tempfile::TempDir;

use super::Check;
use super::vulkan::{Device, Survey};
use crate::Layers;

const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(10);
const GET_A_DRIVER: &str = "Install your GPU's Vulkan driver or, to try drawscope without a GPU, \
    lavapipe (Debian: mesa-vulkan-drivers). If VK_DRIVER_FILES or VK_ICD_FILENAMES is set, check it.";

pub fn check(helper: &[OsString], layers: Layers) -> Vec<Check> {
    let found = |version| Check::ok("loader", format!("Vulkan {version}"));
    let (loader, devices) = match survey(helper) {
        Ok(Survey::Devices { loader, devices }) => (loader, devices),
        Ok(Survey::NoInstance { loader, error }) => {
            let detail = format!("no driver could be used ({error})");
            return vec![found(loader), Check::failed("device", detail, GET_A_DRIVER)];
        }
        Ok(Survey::NoLoader(error)) => {
            let advice = "Install the Vulkan loader (Debian: libvulkan1).";
            return vec![Check::failed("loader", error, advice)];
        }
        Err(error) => {
            let advice = "A driver or a layer may be broken: VK_LOADER_DEBUG=all shows each one.";
            return vec![Check::failed("device", format!("{error:#}"), advice)];
        }
    };
    let mut checks = vec![found(loader)];
    checks.extend(devices.iter().map(device));
    checks.push(
        if devices.iter().any(|device| device.error.is_none() && device.tick_ns.is_some()) {
            layer(helper, layers)
        } else {
            Check::failed("device", "there is no device that can be timed".to_owned(), GET_A_DRIVER)
        },
    );
    checks
}

fn device(device: &Device) -> Check {
    let name = format!("{}, Vulkan {}", device.name, device.api_version);
    let warn = |lack: &str, advice| Check::warning("device", format!("{name}: {lack}"), advice);
    if let Some(error) = &device.error {
        return warn(
            &format!("it cannot be opened ({error})"),
            "Check its driver and your rights.",
        );
    }
    let Some(tick_ns) = device.tick_ns else {
        return warn("no timestamps", "Nothing can be timed on it: try a newer driver.");
    };
    let yes = |is_there| if is_there { "yes" } else { "no" };
    let detail = format!(
        "{name}: timestamps every {tick_ns} ns; work counts: {}; driver statistics: {}",
        yes(device.has_pipeline_statistics),
        yes(device.has_driver_statistics),
    );
    if device.is_software {
        Check::warning(
            "device",
            detail,
            "It draws on the CPU, so its times say little of any GPU's.",
        )
    } else if !device.has_pipeline_statistics {
        Check::warning("device", detail, "Draws will have times but no vertex or fragment counts.")
    } else {
        Check::ok("device", detail)
    }
}

fn survey(helper: &[OsString]) -> Result<Survey> {
    let folder = TempDir::new().context("cannot make a temporary folder")?;
    let file = folder.path().join("survey.json");
    let (program, arguments) = helper.split_first().context("there is no program to check with")?;
    let mut command = Command::new(program);
    command.args(arguments).arg(&file).stdin(Stdio::null()).stdout(io::stderr());
    let mut child = command.spawn().context("cannot start a Vulkan program")?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            bail!("a Vulkan program hung for {} s", PATIENCE.as_secs());
        }
        thread::sleep(POLL);
    };
    ensure!(status.success(), "a Vulkan program failed ({status})");
    Ok(serde_json::from_slice(&fs::read(file)?)?)
}

fn layer(helper: &[OsString], layers: Layers) -> Check {
    match greet_layer(helper, layers) {
        Ok(()) => Check::ok("layer", "it loads into a Vulkan program and connects".to_owned()),
        Err(error) => Check::failed(
            "layer",
            format!("{error:#}"),
            "VK_LOADER_DEBUG=layer shows why a layer does not load. If the temporary folder is \
             mounted noexec, set TMPDIR to another.",
        ),
    }
}

fn greet_layer(helper: &[OsString], layers: Layers) -> Result<()> {
    let folder = TempDir::new().context("cannot make a temporary folder")?;
    let command = [helper, &[folder.path().join("survey.json").into()]].concat();
    let mut target = Target::launch(&Launch {
        command,
        layer: Layer::Embedded(layers.vulkan),
        gles: drawscope_target::Gles::Off,
        shares_stdin: true,
        owner: None,
    })?;
    let started = Instant::now();
    let mut has_connected = false;
    while !target.is_gone() {
        ensure!(started.elapsed() < PATIENCE, "with the layer, a Vulkan program hung");
        if let Some((connection, Message::Event(Event::Hello(hello)))) = target.next(POLL) {
            ensure!(hello.version == VERSION, "the layer is from another version of drawscope");
            has_connected |= hello.device.is_some();
            // The layer holds the program until it hears from us or loses us.
            target.disconnect(connection);
        }
    }
    if let Some(exit) = target.exit(Duration::ZERO).filter(|exit| !exit.is_success()) {
        bail!("with the layer, a Vulkan program {exit}");
    }
    ensure!(has_connected, "a Vulkan program ran, and the layer never connected");
    Ok(())
}
