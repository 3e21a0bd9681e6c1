//! The programs, drivers and display that the tests use.

use std::env;
use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

pub fn drawscope() -> PathBuf {
    env::var_os("DRAWSCOPE_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_drawscope").into()).into()
}

pub fn zoo() -> &'static Path {
    static ZOO: LazyLock<PathBuf> = LazyLock::new(|| {
        env::var_os("DRAWSCOPE_ZOO_BINARY").map_or_else(|| build("drawscope-zoo"), Into::into)
    });
    &ZOO
}

/// Cargo gives a test only the binaries of its own package.
pub fn build(package: &str) -> PathBuf {
    let build = Command::new(env!("CARGO"))
        .args(["build", "--package", package, "--message-format", "json-render-diagnostics"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("running cargo");
    assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
    let messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>();
    let mut programs =
        messages.filter_map(|message| Some(message.ok()?["executable"].as_str()?.into()));
    programs.next().expect("cargo names the binary that it built")
}

pub fn has_validation() -> bool {
    env::var_os("DRAWSCOPE_TEST_NO_VALIDATION").is_none()
}

pub struct Driver {
    pub name: &'static str,
    prefix: Option<PathBuf>,
}

pub fn drivers() -> Vec<Driver> {
    let prefix = env::var_os("DRAWSCOPE_TEST_PREFIX").map(PathBuf::from);
    let conda = prefix.map(|prefix| Driver { name: "the prefix's lavapipe", prefix: Some(prefix) });
    [Driver { name: "the system's driver", prefix: None }].into_iter().chain(conda).collect()
}

impl Driver {
    /// What selects this driver and its validation layer. It may write a manifest in `folder`.
    pub fn environment(&self, folder: &Path) -> Vec<(&'static str, OsString)> {
        // Newer validation layers track what shaders read and write only when asked.
        let mut variables =
            vec![("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1".into())];
        if let Some(prefix) = &self.prefix {
            // The package's manifest names its library without a path, which finds the system's.
            let manifest =
                prefix.join("share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json");
            let manifest =
                std::fs::read(&manifest).unwrap_or_else(|error| panic!("{manifest:?}: {error}"));
            let mut manifest: Value = serde_json::from_slice(&manifest).unwrap();
            let library = prefix.join("lib/libVkLayer_khronos_validation.so");
            manifest["layer"]["library_path"] = library.to_str().into();
            let layers = folder.join("layers");
            std::fs::create_dir(&layers).unwrap();
            std::fs::write(layers.join("validation.json"), manifest.to_string()).unwrap();
            let driver =
                prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH));
            variables
                .extend([("VK_LAYER_PATH", layers.into()), ("VK_DRIVER_FILES", driver.into())]);
        }
        variables
    }
}

/// An X server of the test's own.
pub struct Display {
    server: Child,
    pub name: String,
}

impl Display {
    /// `None` where Xvfb is not installed.
    pub fn start() -> Option<Self> {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "128x128x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next();
        Some(Self { server, name: format!(":{}", number.expect("Xvfb did not start").unwrap()) })
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Asked politely, it removes its socket.
        Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status().ok();
        self.server.wait().ok();
    }
}
