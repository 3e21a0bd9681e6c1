//! A folder that stands in for a device's `/proc` and `/sys`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use drawscope_telemetry::{Backend, Host, Kind};
use tempfile::TempDir;

pub struct System(TempDir);

/// An open backend, read by hand.
pub struct Probe(pub Box<dyn Backend>);

/// By key.
pub struct Readings(pub BTreeMap<String, Result<f64, String>>);

impl System {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let system = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| system.write(path, text));
        system
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root().join(&path[1..]);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// A real shell, whose commands are pointed into the folder on their way to it.
    pub fn through(&self, shell: &str) -> Host {
        let script = format!(r#"echo Welcome; sed -uE "s#/(sys|proc)/#$0&#g" | {shell}"#);
        let mut command = Command::new("sh");
        command.args(["-c", &script]).arg(self.root()).stdin(Stdio::piped()).stdout(Stdio::piped());
        Host::through_shell(command.spawn().unwrap()).unwrap()
    }

    /// Directly, and through a shell.
    pub fn hosts(&self) -> [Host; 2] {
        [Host::under(self.root()), self.through("sh")]
    }

    pub fn open(&self, backend: &str) -> Probe {
        Probe::open(&Host::under(self.root()), backend)
    }

    pub fn refusal(&self, backend: &str) -> String {
        Kind::named(backend).unwrap().open(&Host::under(self.root())).err().unwrap()
    }
}

impl Probe {
    pub fn open(host: &Host, backend: &str) -> Self {
        let mut backend = Kind::named(backend).unwrap().open(host).unwrap();
        backend.begin();
        Self(backend)
    }

    pub fn read(&mut self) -> Readings {
        let metrics = self.0.catalog().metrics.clone();
        let readings = self.0.read(&vec![true; metrics.len()]).into_iter();
        let named =
            readings.map(|(at, it)| (metrics[at].key.clone(), it.map(|it| it.number().unwrap())));
        Readings(named.collect())
    }

    #[track_caller]
    pub fn assert_lacks(&self, key: &str, because: &str) {
        let catalog = self.0.catalog();
        assert!(catalog.metrics.iter().all(|metric| metric.key != key), "{key} is offered");
        let missing = catalog.missing.iter().find(|missing| missing.key == key);
        assert!(missing.is_some_and(|it| it.reason.contains(because)), "{key}: {missing:?}");
    }
}

impl Readings {
    #[track_caller]
    pub fn assert(&self, expected: &[(&str, f64)]) {
        for (key, expected) in expected {
            let found = self.0.get(*key);
            let is_right = matches!(found, Some(Ok(value)) if (value - expected).abs() < 1e-9);
            assert!(is_right, "{key} is {found:?}, not {expected}");
        }
    }

    #[track_caller]
    pub fn assert_fails(&self, key: &str, because: &str) {
        let found = self.0.get(key);
        assert!(matches!(found, Some(Err(reason)) if reason.contains(because)), "{key}: {found:?}");
    }
}
