//! Gives an app the layers, and starts it.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use drawscope_protocol::{LISTEN_MARK, SOCKET_VARIABLE, property_of};

use super::app::AndroidApp;
use super::changes::run_as;
use super::{
    AppName, COUNTER_GATE, Changes, Device, Files, GLES_LAYER_FILE, Package, Result, Step, System,
    VULKAN_LAYER_FILE, dial, refuse,
};
use crate::LAYER_NAME;
use crate::connections::Source;

const UPLOADS: &str = "/data/local/tmp";
pub const FIRST_WITH_GLES_LAYERS: u32 = 29;
const LONGEST_PROPERTY: usize = 91;
/// With these, Meta's and Android XR's runtimes mark the end of each frame with a label.
const XR_LABEL_PROPERTIES: [(&str, &str); 2] =
    [("debug.vr.profiler", "1"), ("debug.openxr.enable_frame_delimiter", "true")];

/// What to start on a device.
#[derive(Clone, Debug)]
pub struct AndroidLaunch {
    pub app: AppName,
    /// Needed only to choose among several devices.
    pub serial: Option<String>,
    /// A folder to use in place of the usual [`Files`].
    pub files: Option<PathBuf>,
    /// Lets every process on the device read the GPU's counters while the app runs.
    pub opens_counter_gate: bool,
    /// The layers' environment variables, which reach them as properties.
    pub variables: Vec<(String, String)>,
}

impl AndroidLaunch {
    pub fn new(app: AppName, serial: Option<String>) -> Self {
        Self { app, serial, files: None, opens_counter_gate: false, variables: Vec::new() }
    }
}

/// What was started, and where.
#[derive(Clone, Debug)]
pub struct Started {
    pub device: Device,
    pub system: System,
    pub package: String,
    pub activity: String,
}

struct Library {
    source: PathBuf,
    file: &'static str,
    /// The folder in which a debuggable system looks for it.
    system_folder: &'static str,
}

/// Where the app's loader will find the layers.
enum Home {
    App { user: String },
    System,
}

struct Plan {
    package: Package,
    libraries: Vec<Library>,
    home: Home,
    activity: String,
}

/// Whether a launch could give the app a layer, and the activity that it would start.
pub fn check_app(device: &Device, system: &System, app: &AppName) -> Result<String> {
    plan(device, system, app, None).map(|plan| plan.activity)
}

fn plan(device: &Device, system: &System, app: &AppName, files: Option<&Path>) -> Result<Plan> {
    let package = device.package(&app.package)?;
    Ok(Plan {
        libraries: libraries(&Files::locate(files), system, &package)?,
        home: home(device, system, &package)?,
        activity: app.activity.clone().map_or_else(|| device.main_activity(&package), Ok)?,
        package,
    })
}

pub(crate) fn launch(launch: &AndroidLaunch) -> Result<(AndroidApp, Source)> {
    let device = Device::choose(launch.serial.as_deref())?;
    let system = device.system()?;
    let Plan { package, libraries, home, activity } =
        plan(&device, &system, &launch.app, launch.files.as_deref())?;
    // Abstract sockets share one set of names across the device.
    let socket = format!("drawscope-{:016x}", RandomState::new().hash_one(()));

    let mut steps = vec![Step::Forward { socket: socket.clone() }];
    steps.extend(libraries.iter().flat_map(|library| home.steps(library, &package.name)));
    steps.extend(gate(&device, launch)?);
    steps.extend(properties(&system, launch, &socket)?);
    let settings = device.settings()?;
    let has_gles = libraries.iter().any(|library| library.file == GLES_LAYER_FILE);
    for (key, new) in [
        ("gpu_debug_app", Some(package.name.as_str())),
        ("gpu_debug_layers", Some(LAYER_NAME)),
        ("gpu_debug_layers_gles", has_gles.then_some(GLES_LAYER_FILE)),
        ("enable_gpu_debug_layers", Some("1")),
    ] {
        let (old, new) = (settings.get(key).cloned(), new.map(str::to_owned));
        steps.extend((old != new).then(|| Step::Setting { key: key.to_owned(), old, new }));
    }

    let changes = Changes::announce(&device, steps)?;
    libraries.iter().try_for_each(|library| home.install(&device, library, &package.name))?;
    changes.apply()?;
    let remote = format!("localabstract:{socket}");
    let port = device.ask(&["forward".as_ref(), "tcp:0".as_ref(), remote.as_ref()])?;
    let Ok(port) = port.trim().parse() else {
        return refuse(format!("adb forwarded no port, and said {port:?}: update adb"));
    };
    let source = dial::keep_calling(port).or_else(|it| refuse(format!("no thread: {it}")))?;
    let started = Started { device, system, package: package.name, activity };
    Ok((AndroidApp::start(started, changes, settings.contains_key("debug_app"))?, source))
}

fn libraries(files: &Files, system: &System, package: &Package) -> Result<Vec<Library>> {
    system.check_takes_layers()?;
    let abi = package.abi.as_deref().unwrap_or(&system.abi);
    let library =
        |file, system_folder| Ok(Library { source: files.find(abi, file)?, file, system_folder });
    let vulkan: Library = library(VULKAN_LAYER_FILE, "/data/local/debug/vulkan")?;
    let gles: Result<Library> = library(GLES_LAYER_FILE, "/data/local/debug/gles");
    let gles = gles.ok().filter(|_| system.api_level >= FIRST_WITH_GLES_LAYERS);
    Ok([vulkan].into_iter().chain(gles).collect())
}

fn home(device: &Device, system: &System, package: &Package) -> Result<Home> {
    let name = &package.name;
    if package.is_debuggable {
        Ok(Home::App { user: device.user()? })
    } else if !system.is_debuggable {
        refuse(format!(
            "{name} is not debuggable, so Android gives it no layer: install a build with \
             android:debuggable=\"true\" (Unity: Development Build; Unreal: not For \
             Distribution). `drawscope monitor --android` works with any app"
        ))
    } else if device.text(&["id", "-u"])? == "0" {
        Ok(Home::System)
    } else {
        refuse(format!(
            "{name} is not debuggable, but this device's system is: run `adb root`, then try again"
        ))
    }
}

impl Home {
    fn upload_path(&self, library: &Library) -> String {
        let folder = if let Self::System = self { library.system_folder } else { UPLOADS };
        format!("{folder}/{}", library.file)
    }

    fn steps(&self, library: &Library, package: &str) -> Vec<Step> {
        let mut steps = vec![Step::File { path: self.upload_path(library) }];
        if let Self::App { user } = self {
            let (package, name) = (package.to_owned(), library.file.to_owned());
            steps.push(Step::AppFile { package, user: user.clone(), name });
        }
        steps
    }

    fn install(&self, device: &Device, library: &Library, package: &str) -> Result<()> {
        let path = self.upload_path(library);
        let Self::App { user } = self else {
            device.text(&["mkdir", "-p", library.system_folder])?;
            return device.push(&library.source, &path);
        };
        device.push(&library.source, &path)?;
        // The app reads the upload as another user, and a pushed file keeps its mode.
        device.text(&["chmod", "644", &path])?;
        match device.script(&run_as(package, user, &["cp", &path, "."]))? {
            copied if copied.status == 0 => Ok(()),
            copied => refuse(format!(
                "cannot copy the layer into {package} ({}): install the app again with `adb \
                 install`, for the user who is in front",
                copied.text
            )),
        }
    }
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

fn properties(system: &System, launch: &AndroidLaunch, socket: &str) -> Result<Vec<Step>> {
    let own = (SOCKET_VARIABLE.to_owned(), format!("{LISTEN_MARK}{socket}"));
    let variables = launch.variables.iter().chain([&own]);
    let variables = variables.map(|(variable, value)| (property_of(variable), value.clone()));
    let labels = XR_LABEL_PROPERTIES.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let mut steps = Vec::new();
    for (name, new) in variables.chain(labels) {
        if new.len() > LONGEST_PROPERTY {
            return refuse(format!("{new:?} is over Android's limit of {LONGEST_PROPERTY} bytes"));
        }
        let old = system.properties.get(&name).cloned().unwrap_or_default();
        steps.extend((old != new).then_some(Step::Property { name, old, new }));
    }
    Ok(steps)
}
