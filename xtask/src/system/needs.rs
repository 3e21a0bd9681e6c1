//! What is needed, how to tell that it is there, and which package holds it.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::process::is_on_path;

pub struct Need {
    pub name: &'static str,
    sign: Sign,
    pub apt: &'static str,
    pub dnf: &'static str,
    pub pacman: &'static str,
}

enum Sign {
    Programs(&'static [&'static str]),
    /// npm, and a Node.js that Vite runs on.
    Node,
    Library(&'static str),
    File(&'static str),
    PythonModule(&'static str),
    /// Any of these programs, or the variable that names one.
    AnyProgram(&'static [&'static str], &'static str),
    /// A folder of Vulkan manifests, and how the file's name begins.
    Manifest(&'static str, &'static str),
}

pub fn needed_to_run() -> Vec<&'static Need> {
    let mut needs = vec![&COMPILER, &NODE, &LOADER];
    if !has_gpu_with_driver() {
        needs.push(&LAVAPIPE);
    }
    needs
}

/// Tests draw on lavapipe even beside a GPU, so that their results are the same everywhere.
pub fn needed_to_test() -> Vec<&'static Need> {
    vec![
        &COMPILER,
        &LOADER,
        &LAVAPIPE,
        &VALIDATION,
        &VULKAN_HEADERS,
        &GLSLANG,
        &SPIRV_TOOLS,
        &GLES,
        &MESA_EGL,
        &XVFB,
        &VULKAN_TOOLS,
        &PYTHON,
        &NODE,
        &BROWSER,
        &VALGRIND,
        &OPENSSL,
        &ANDROID_SHELL,
    ]
}

const OPENSSL: Need = Need {
    name: "openssl, to make a test's certificates",
    sign: Sign::Programs(&["openssl"]),
    apt: "openssl",
    dnf: "openssl",
    pacman: "openssl",
};

const COMPILER: Need = Need {
    name: "a C++ compiler",
    sign: Sign::Programs(&["c++"]),
    apt: "g++",
    dnf: "gcc-c++",
    pacman: "gcc",
};
const NODE: Need = Need {
    name: "Node.js 20.19, or 22.12 or later, with npm (nodejs.org has it, if your system's is older)",
    sign: Sign::Node,
    apt: "nodejs npm",
    dnf: "nodejs npm",
    pacman: "nodejs npm",
};
const BROWSER: Need = Need {
    name: "Chromium",
    sign: Sign::AnyProgram(
        &["chromium", "chromium-browser", "google-chrome"],
        "DRAWSCOPE_TEST_BROWSER",
    ),
    apt: "chromium",
    dnf: "chromium",
    pacman: "chromium",
};
const LOADER: Need = Need {
    name: "the Vulkan loader",
    sign: Sign::Library("libvulkan.so.1"),
    apt: "libvulkan1",
    dnf: "vulkan-loader",
    pacman: "vulkan-icd-loader",
};
const LAVAPIPE: Need = Need {
    name: "the lavapipe driver",
    sign: Sign::Manifest("icd.d", "lvp_icd"),
    apt: "mesa-vulkan-drivers",
    dnf: "mesa-vulkan-drivers",
    pacman: "vulkan-swrast",
};
const VALIDATION: Need = Need {
    name: "the Khronos validation layer",
    sign: Sign::Manifest("explicit_layer.d", "VkLayer_khronos_validation"),
    apt: "vulkan-validationlayers",
    dnf: "vulkan-validation-layers",
    pacman: "vulkan-validation-layers",
};
const VULKAN_HEADERS: Need = Need {
    name: "the Vulkan headers",
    sign: Sign::File("/usr/include/vulkan/vk_layer.h"),
    apt: "libvulkan-dev",
    dnf: "vulkan-headers",
    pacman: "vulkan-headers",
};
const GLSLANG: Need = Need {
    name: "glslang",
    sign: Sign::Programs(&["glslangValidator"]),
    apt: "glslang-tools",
    dnf: "glslang",
    pacman: "glslang",
};
const SPIRV_TOOLS: Need = Need {
    name: "SPIR-V Tools",
    sign: Sign::Programs(&["spirv-val", "spirv-as", "spirv-dis"]),
    apt: "spirv-tools",
    dnf: "spirv-tools",
    pacman: "spirv-tools",
};
const GLES: Need = Need {
    name: "the OpenGL ES library",
    sign: Sign::Library("libGLESv2.so.2"),
    apt: "libgles2",
    dnf: "libglvnd-gles",
    pacman: "libglvnd",
};
const MESA_EGL: Need = Need {
    name: "EGL with the llvmpipe driver",
    sign: Sign::Library("libEGL_mesa.so.0"),
    apt: "libegl1 libegl-mesa0 libgl1-mesa-dri",
    dnf: "mesa-libEGL mesa-dri-drivers",
    pacman: "mesa",
};
const XVFB: Need = Need {
    name: "Xvfb",
    sign: Sign::Programs(&["xvfb-run", "xauth"]),
    apt: "xvfb xauth",
    dnf: "xorg-x11-server-Xvfb xorg-x11-xauth",
    pacman: "xorg-server-xvfb xorg-xauth",
};
const VULKAN_TOOLS: Need = Need {
    name: "vkcube",
    sign: Sign::Programs(&["vkcube"]),
    apt: "vulkan-tools",
    dnf: "vulkan-tools",
    pacman: "vulkan-tools",
};
const VALGRIND: Need = Need {
    name: "valgrind",
    sign: Sign::Programs(&["valgrind"]),
    apt: "valgrind",
    dnf: "valgrind",
    pacman: "valgrind",
};
const ANDROID_SHELL: Need = Need {
    name: "mksh, which is Android's shell",
    sign: Sign::Programs(&["mksh"]),
    apt: "mksh",
    dnf: "mksh",
    pacman: "mksh",
};
const PYTHON: Need = Need {
    name: "Python with venv",
    sign: Sign::PythonModule("ensurepip"),
    apt: "python3-venv",
    dnf: "python3",
    pacman: "python",
};

impl Need {
    pub fn is_met(&self) -> bool {
        match self.sign {
            Sign::Programs(programs) => programs.iter().all(|program| is_on_path(program)),
            Sign::AnyProgram(programs, variable) => {
                std::env::var_os(variable).is_some() || programs.iter().any(|it| is_on_path(it))
            }
            Sign::File(path) => Path::new(path).is_file(),
            Sign::Node => {
                let version = Command::new("node").arg("--version").output();
                is_on_path("npm")
                    && version.is_ok_and(|it| runs_vite(&String::from_utf8_lossy(&it.stdout)))
            }
            Sign::Library(file) => Command::new("/sbin/ldconfig")
                .arg("-p")
                .output()
                .is_ok_and(|known| String::from_utf8_lossy(&known.stdout).contains(file)),
            Sign::PythonModule(name) => Command::new("python3")
                .args(["-c", &format!("import {name}")])
                .output()
                .is_ok_and(|python| python.status.success()),
            Sign::Manifest(folder, start) => {
                manifests(folder).iter().any(|file| file.starts_with(start))
            }
        }
    }
}

/// `version` is as `node --version` prints it.
fn runs_vite(version: &str) -> bool {
    let mut numbers = version.trim_start_matches('v').split('.').map(|it| it.parse::<u32>().ok());
    let (major, minor) = (numbers.next().flatten(), numbers.next().flatten());
    matches!(major.zip(minor), Some((20, 19..) | (22, 12..) | (23.., _)))
}

fn has_gpu_with_driver() -> bool {
    let has_gpu = file_names(Path::new("/dev/dri")).any(|node| node.starts_with("renderD"))
        || ["/dev/nvidiactl", "/dev/kgsl-3d0"].iter().any(|node| Path::new(node).exists());
    has_gpu && !manifests("icd.d").is_empty()
}

fn manifests(folder: &str) -> Vec<String> {
    let roots = ["/usr/share/vulkan", "/usr/local/share/vulkan", "/etc/vulkan"];
    roots.iter().flat_map(|root| file_names(&Path::new(root).join(folder))).collect()
}

fn file_names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
}

#[test]
fn the_node_of_an_older_system_does_not_count() {
    for version in ["v20.19.0\n", "v22.12.0\n", "v24.0.1\n"] {
        assert!(runs_vite(version), "{version}");
    }
    for version in ["v18.20.4\n", "v20.9.0\n", "v21.7.3\n", "v22.11.0\n", ""] {
        assert!(!runs_vite(version), "{version}");
    }
}
