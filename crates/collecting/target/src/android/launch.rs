//! Gives an app the layers, and starts it.

use std::path::PathBuf;

use drawscope_protocol::{LISTEN_MARK, SOCKET_VARIABLE, property_of};

use super::app::AndroidApp;
use super::home::{Home, Library};
use super::output::{OUTPUT_FILE, Trace};
use super::step::CHOSEN_DEBUG_APP;
use super::{
    AppName, COUNTER_GATE, Changes, Device, Files, GLES_LAYER_FILE, Package, Result, Step, System,
    VULKAN_LAYER_FILE, dial, refuse,
};
use crate::LAYER_NAME;
use crate::connections::Source;

pub const FIRST_WITH_GLES_LAYERS: u32 = 29;
const LONGEST_PROPERTY: usize = 91;
/// With these, Meta's and Android XR's runtimes mark the end of each frame with a label.
const XR_LABEL_PROPERTIES: [(&str, &str); 2] =
    [("debug.vr.profiler", "1"), ("debug.openxr.enable_frame_delimiter", "true")];

/// Which layers an app is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apis {
    /// Vulkan's, and OpenGL ES's if that can be had.
    Any,
    Vulkan,
    Gles,
}

/// What to start on a device.
#[derive(Clone, Debug)]
pub struct AndroidLaunch {
    pub app: AppName,
    /// Needed only to choose among several devices.
    pub serial: Option<String>,
    /// A folder to use in place of the usual [`Files`].
    pub files: Option<PathBuf>,
    pub apis: Apis,
    /// Lets every process on the device read the GPU's counters while the app runs.
    pub opens_counter_gate: bool,
    /// With this, the Vulkan layer gets no connection but a file to write, which this variable
    /// names to it: see [`Started::fetch_output`].
    pub output_variable: Option<&'static str>,
}

impl AndroidLaunch {
    pub fn new(app: AppName, serial: Option<String>) -> Self {
        let (files, apis) = (None, Apis::Any);
        Self { app, serial, files, apis, opens_counter_gate: false, output_variable: None }
    }
}

/// What was started, and where.
#[derive(Clone, Debug)]
pub struct Started {
    pub device: Device,
    pub system: System,
    pub package: String,
    pub activity: String,
    /// What the user should know of this start, in whole sentences.
    pub notes: Vec<String>,
    pub(super) trace: Trace,
}

struct Plan {
    package: Package,
    libraries: Vec<Library>,
    notes: Vec<String>,
    home: Home,
    activity: String,
}

/// Whether a launch could give the app a layer. Gives the activity that it would start, and the
/// notes that it would make.
pub fn check_app(device: &Device, system: &System, app: &AppName) -> Result<(String, Vec<String>)> {
    let launch = AndroidLaunch::new(app.clone(), None);
    plan(device, system, &launch).map(|plan| (plan.activity, plan.notes))
}

fn plan(device: &Device, system: &System, launch: &AndroidLaunch) -> Result<Plan> {
    let AndroidLaunch { app, files, output_variable, .. } = launch;
    let package = device.package(&app.package)?;
    system.check_takes_layers()?;
    let (files, abi) =
        (Files::locate(files.as_deref()), package.abi.as_deref().unwrap_or(&system.abi));
    let library =
        |file, system_folder| Ok(Library { source: files.find(abi, file)?, file, system_folder });
    let vulkan = library(VULKAN_LAYER_FILE, "/data/local/debug/vulkan");
    let gles = match system.api_level {
        FIRST_WITH_GLES_LAYERS.. => library(GLES_LAYER_FILE, "/data/local/debug/gles"),
        _ => refuse("layers for OpenGL ES need Android 10 or later".to_owned()),
    };
    let mut notes = Vec::new();
    let libraries = match (output_variable.map_or(launch.apis, |_| Apis::Vulkan), gles) {
        (Apis::Vulkan, _) => vec![vulkan?],
        (Apis::Gles, gles) => vec![gles?],
        (Apis::Any, Ok(gles)) => vec![vulkan?, gles],
        (Apis::Any, Err(cause)) => {
            notes.push(format!("Only Vulkan can be recorded, and not OpenGL ES: {cause}."));
            vec![vulkan?]
        }
    };
    Ok(Plan {
        libraries,
        notes,
        home: Home::of(device, system, &package)?,
        activity: app.activity.clone().map_or_else(|| device.main_activity(&package), Ok)?,
        package,
    })
}

pub(crate) fn launch(launch: &AndroidLaunch) -> Result<(AndroidApp, Source)> {
    let device = Device::choose(launch.serial.as_deref())?;
    let system = device.system()?;
    let Plan { package, libraries, mut notes, home, activity } = plan(&device, &system, launch)?;
    // Abstract sockets share one set of names across the device.
    let socket = super::unique_name();
    let trace = Trace::new(home.clone());
    let (first_step, variable) = match launch.output_variable {
        Some(variable) => {
            let path = format!("{}/{OUTPUT_FILE}", home.run(&device, &["pwd"])?);
            (Step::Trace(trace.clone()), (variable, path))
        }
        None => {
            let address = format!("{LISTEN_MARK}{socket}");
            (Step::Forward { socket: socket.clone() }, (SOCKET_VARIABLE, address))
        }
    };

    let mut steps = vec![first_step];
    steps.extend(libraries.iter().flat_map(|library| home.steps_for(library)));
    steps.extend(gate(&device, launch)?);
    steps.extend(properties(&system, variable)?);
    let settings = device.settings()?;
    let has = |file| libraries.iter().any(|library| library.file == file);
    for (key, new) in [
        ("gpu_debug_app", Some(package.name.as_str())),
        ("gpu_debug_layers", has(VULKAN_LAYER_FILE).then_some(LAYER_NAME)),
        ("gpu_debug_layers_gles", has(GLES_LAYER_FILE).then_some(GLES_LAYER_FILE)),
        ("enable_gpu_debug_layers", Some("1")),
    ] {
        let (old, new) = (settings.get(key).cloned(), new.map(str::to_owned));
        steps.extend((old != new).then(|| Step::Setting { key: key.to_owned(), old, new }));
    }
    // Tracing never holds the app. Android returns to its owner's debug app after the one start.
    let process = device.process_of(&package.name, &activity)?;
    let is_marked =
        launch.output_variable.is_none() && settings.get(CHOSEN_DEBUG_APP) != Some(&process);
    steps.extend(is_marked.then(|| Step::DebugApp { process: process.clone() }));

    let mut changes = Changes::announce(&device, steps)?;
    libraries.iter().try_for_each(|library| home.install(&device, library))?;
    changes.apply()?;
    let source = if launch.output_variable.is_some() {
        // If root makes it, the app must still be able to write it.
        home.run(&device, &["sh", "-c", &format!("umask 0; true >{OUTPUT_FILE}")])?;
        Box::new(|| None)
    } else {
        connect(&device, &socket)?
    };
    if is_marked {
        notes.extend(mark_as_debugged(&device, &process)?);
    }
    let started = Started { device, system, package: package.name, activity, notes, trace };
    Ok((AndroidApp::start(started, changes)?, source))
}

fn connect(device: &Device, socket: &str) -> Result<Source> {
    let remote = format!("localabstract:{socket}");
    let port = device.ask(&["forward".as_ref(), "tcp:0".as_ref(), remote.as_ref()])?;
    let Ok(port) = port.trim().parse() else {
        return refuse(format!("adb forwarded no port, and said {port:?}: update adb"));
    };
    dial::keep_calling(port).or_else(|cause| refuse(format!("cannot start a thread: {cause}")))
}

/// A frame stands still while it is measured, and Android calls an app "not responding" when it
/// takes no input for 5 s, unless it is being debugged. Gives a note if Android refuses.
fn mark_as_debugged(device: &Device, process: &str) -> Result<Option<String>> {
    let said = device.run(&["am", "set-debug-app", process])?;
    Ok((said.status != 0 || said.text.contains("Exception")).then(|| {
        "Android refused to mark the app as being debugged, so it may call it unresponsive while a \
         frame is measured. Do not touch the screen then, and answer Wait."
            .to_owned()
    }))
}

/// Kernels from before 2022 have no gate.
fn gate(device: &Device, launch: &AndroidLaunch) -> Result<Option<Step>> {
    if !launch.opens_counter_gate {
        return Ok(None);
    }
    let found = device.run(&["cat", COUNTER_GATE])?;
    if found.status != 0 && found.text.contains("denied") {
        return refuse(format!(
            "the device hides {COUNTER_GATE} from the shell: opening it needs `adb root` here. \
             Everything but hardware counters works without it"
        ));
    }
    let (path, new) = (COUNTER_GATE.to_owned(), "1".to_owned());
    Ok((found.status == 0 && found.text != new).then_some(Step::Switch {
        path,
        old: found.text,
        new,
    }))
}

fn properties(system: &System, (variable, value): (&str, String)) -> Result<Vec<Step>> {
    let labels = XR_LABEL_PROPERTIES.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let mut steps = Vec::new();
    for (name, new) in [(property_of(variable), value)].into_iter().chain(labels) {
        if new.len() > LONGEST_PROPERTY {
            return refuse(format!("{new:?} is over Android's limit of {LONGEST_PROPERTY} bytes"));
        }
        let old = system.properties.get(&name).cloned().unwrap_or_default();
        steps.extend((old != new).then_some(Step::Property { name, old, new }));
    }
    Ok(steps)
}
