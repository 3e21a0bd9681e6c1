//! Says what an Android device can give, and how to get the rest.

use drawscope_target::android::{
    AndroidError, AppName, COUNTER_GATE, Device, FIRST_WITH_GLES_LAYERS, Files, GLES_LAYER_FILE,
    Leftovers, System, VULKAN_LAYER_FILE, check_app,
};

use super::{Check, Diagnosis};
use crate::{Progress, Update};

type Checked<T = Check> = Result<T, AndroidError>;

const KGSL: &str = "/sys/class/kgsl/kgsl-3d0";
/// With these set, another tool is loaded into apps too.
const OTHER_TOOLS: [&str; 3] = ["debug.vulkan.layers", "debug.gles.layers", "debug.egl.profiler"];

/// With an app, also whether that can be recorded. Nothing on the device is changed, but for
/// putting back what an earlier run left.
pub fn diagnose_android(
    serial: Option<&str>,
    app: Option<&AppName>,
    progress: Progress,
) -> Diagnosis {
    progress(Update::Stage("Checking"));
    let mut checks = Vec::new();
    if let Err(error) = check(serial, app, &mut checks) {
        checks.push(failure("device", &error));
    }
    Diagnosis::of(checks)
}

fn check(serial: Option<&str>, app: Option<&AppName>, checks: &mut Vec<Check>) -> Checked<()> {
    let device = Device::choose(serial)?;
    let system = device.system()?;
    let System { manufacturer, model, release, api_level, abi, .. } = &system;
    let serial = device.serial();
    let mut detail =
        format!("{serial}: {manufacturer} {model}, Android {release} (API {api_level}), {abi}");
    if *device.leftovers() == Leftovers::PutBack {
        detail += ". What an earlier run left changed on it has been put back";
    }
    checks.push(Check::ok("device", detail));
    if let Leftovers::Stuck(message) = device.leftovers() {
        checks.push(failure("leftovers", &AndroidError::Refused(message.clone())));
    }
    checks.extend(layers(&system));
    checks.extend(app.map(|app| match check_app(&device, &system, app) {
        Ok((activity, notes)) => {
            let detail = format!("it can take the layer, and starts with {activity}");
            match notes.is_empty() {
                true => Check::ok("app", detail),
                false => Check::warning("app", detail, &notes.join(" ")),
            }
        }
        Err(error) => failure("app", &error),
    }));
    checks.push(counters(&device, &system)?);
    checks.push(match device.read(&format!("{KGSL}/gpuclk"))? {
        Some(_) => Check::ok("gpu_clock", "the shell can read the GPU's clock".to_owned()),
        None => Check::warning(
            "gpu_clock",
            format!("the shell cannot read {KGSL}/gpuclk"),
            "A fall of the GPU's clock will go unseen: let the device cool between captures.",
        ),
    });
    checks.extend(other_tools(&system));
    Ok(())
}

/// Such an error is a cause, a colon, and what to do.
fn failure(name: &'static str, error: &AndroidError) -> Check {
    let text = error.to_string();
    let (detail, advice) = text.split_once(": ").or(text.split_once("; ")).unwrap_or((&text, ""));
    Check::failed(name, detail.to_owned(), advice)
}

fn layers(system: &System) -> [Check; 2] {
    let files = Files::locate(None);
    let vulkan = match system.check_takes_layers().and(files.find(&system.abi, VULKAN_LAYER_FILE)) {
        Ok(path) => Check::ok("vulkan_layer", path.display().to_string()),
        Err(error) => failure("vulkan_layer", &error),
    };
    let advice = "Vulkan apps can be recorded without it.";
    let gles = match files.find(&system.abi, GLES_LAYER_FILE) {
        _ if system.api_level < FIRST_WITH_GLES_LAYERS => {
            Check::warning("gles_layer", "it needs Android 10 or later".to_owned(), advice)
        }
        Ok(path) => Check::ok("gles_layer", path.display().to_string()),
        Err(_) => Check::warning("gles_layer", format!("there is no {GLES_LAYER_FILE}"), advice),
    };
    [vulkan, gles]
}

fn counters(device: &Device, system: &System) -> Checked {
    let warn = |detail: &str, advice| Ok(Check::warning("counters", detail.to_owned(), advice));
    if device.run(&["ls", "/dev/kgsl-3d0"])?.status != 0 {
        let advice = "Draws get times and experiments, and counters only if the driver has \
            VK_KHR_performance_query or GL_AMD_performance_monitor.";
        return warn("the GPU is not an Adreno on Qualcomm's kernel driver", advice);
    }
    let gate = device.run(&["cat", COUNTER_GATE])?;
    match gate.text.as_str() {
        "1" => Ok(Check::ok("counters", "the kernel's counter gate is open".to_owned())),
        "0" if device.run(&["test", "-w", COUNTER_GATE])?.status == 0 => warn(
            "the kernel's counter gate is closed",
            "Record with --open-counter-gate. Every app can read the counters while it is open.",
        ),
        text if text.contains("No such file") => {
            Ok(Check::ok("counters", "the kernel has no counter gate".to_owned()))
        }
        _ if system.is_debuggable => warn(
            "only root can open the kernel's counter gate",
            "Run `adb root`, then record with --open-counter-gate.",
        ),
        _ => warn(
            "only root can open the kernel's counter gate",
            "Draws get times and experiments, but no hardware counters.",
        ),
    }
}

fn other_tools(system: &System) -> impl Iterator<Item = Check> {
    OTHER_TOOLS.into_iter().filter_map(|name| {
        let value = system.properties.get(name).filter(|it| !["", "0"].contains(&it.as_str()))?;
        let advice =
            format!("It may slow the app or hold its counters: adb shell setprop {name} '\"\"'");
        Some(Check::warning("other_tools", format!("{name} is {value}"), &advice))
    })
}
