//! Android, against a scripted adb whose device runs the real layer in a real app on this machine.

mod doctor;
mod failures;
mod live;
mod other_commands;
mod record;
mod restoring;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::project::Project;

pub const SERIAL: &str = "R5CT1234";
pub const GAME: &str = "com.example.game";
const ADB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/android/phone/adb");
const GATE: &str = "fs/sys/class/kgsl/kgsl-3d0/perfcounter";

/// A phone with one debuggable game, and a project folder to record into.
pub struct Phone {
    pub project: Project,
}

impl Phone {
    pub fn new() -> Self {
        let phone = Self { project: Project::new() };
        phone.write(
            "devices",
            &format!("{SERIAL}       device usb:1-2 model:Phone_9 transport_id:1"),
        );
        for (name, value) in [
            ("product.manufacturer", "Maker"),
            ("product.model", "Phone 9"),
            ("product.cpu.abi", "arm64-v8a"),
            ("build.version.release", "14"),
            ("build.version.sdk", "34"),
        ] {
            phone.write(&format!("properties/ro.{name}"), value);
        }
        for folder in ["settings", "forwards", "fs/data/local/tmp"] {
            fs::create_dir_all(phone.path(folder)).unwrap();
        }
        phone.write(GATE, "0");
        phone.write("fs/dev/kgsl-3d0", "");
        let program = env!("CARGO_BIN_EXE_drawscope");
        phone.install(GAME, &[program, "demo-app", "--scene", "blended", "--size", "96x64"]);
        phone.provide(
            "arm64-v8a",
            "libVkLayer_drawscope.so",
            env!("DRAWSCOPE_EMBEDDED_VULKAN_LAYER"),
        );
        phone
    }

    pub fn install(&self, package: &str, command: &[&str]) {
        fs::create_dir_all(self.path(&format!("apps/{package}/data"))).unwrap();
        for (file, text) in [
            ("command", command.join("\n").as_str()),
            ("debuggable", ""),
            ("abi", "arm64-v8a"),
            ("category", "android.intent.category.LAUNCHER"),
        ] {
            self.write(&format!("apps/{package}/{file}"), text);
        }
    }

    /// Puts a file built for this machine among drawscope's Android files.
    pub fn provide(&self, abi: &str, name: &str, file: &str) {
        let folder = self.project.scratch().join("android").join(abi);
        fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(file, folder.join(name)).unwrap();
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.project.scratch().join("phone").join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), format!("{text}\n")).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default().trim().to_owned()
    }

    pub fn remove(&self, file: &str) {
        fs::remove_file(self.path(file)).unwrap();
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.project.command(&line.split(' ').collect::<Vec<_>>());
        command.env("DRAWSCOPE_ADB", ADB).env("PHONE", self.path("").components().as_path());
        command.env("DRAWSCOPE_ANDROID_DIR", self.project.scratch().join("android"));
        command.env_remove("ANDROID_SERIAL");
        command
    }

    /// Stdout and stderr of a run that must end with this status.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> String {
        finish(self.spawn(line), status)
    }

    pub fn spawn(&self, line: &str) -> Child {
        let mut command = self.command(line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// All that drawscope might leave behind. A property can only be emptied.
    pub fn state(&self) -> BTreeMap<PathBuf, String> {
        let mut state = BTreeMap::new();
        for place in ["settings", "properties", "forwards", "fs", "debug-app"] {
            list_files(&self.path(place), &mut state);
        }
        list_files(&self.path(&format!("apps/{GAME}/data")), &mut state);
        state.retain(|path, text| !(path.starts_with(self.path("properties")) && text == "\n"));
        state
    }

    pub fn is_running(&self, package: &str) -> bool {
        let id = self.read(&format!("apps/{package}/process"));
        let stat = fs::read_to_string(format!("/proc/{id}/stat"));
        !id.is_empty() && stat.is_ok_and(|stat| !stat.contains(") Z "))
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        for app in fs::read_dir(self.path("apps")).unwrap().flatten() {
            let package = app.file_name().into_string().unwrap();
            if self.is_running(&package) {
                signal("KILL", &self.read(&format!("apps/{package}/process")));
            }
        }
    }
}

fn list_files(path: &Path, files: &mut BTreeMap<PathBuf, String>) {
    if let Ok(entries) = fs::read_dir(path) {
        entries.flatten().for_each(|entry| list_files(&entry.path(), files));
    } else if path.exists() {
        files.insert(path.to_owned(), fs::read_to_string(path).unwrap_or("binary".into()));
    }
}

fn signal(name: &str, id: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap();
}

#[track_caller]
fn finish(mut child: Child, status: i32) -> String {
    // Open to the end, for `--on-key`.
    let _keys = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn eventually(mut check: impl FnMut() -> bool) {
    let started = Instant::now();
    while !check() {
        assert!(started.elapsed().as_secs() < 200, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}
