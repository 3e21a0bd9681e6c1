//! The mainline msm driver's load. It has no file for that, but tells each client's GPU time in
//! `/proc/PID/fdinfo`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{Backend, Catalog, Metric, Reading, Value};

/// Looking through a process's files is costly, so it is done often only while the process is
/// young, which is when most open the GPU.
const YOUTH: Duration = Duration::from_secs(10);
const YOUNG_INTERVAL: Duration = Duration::from_secs(1);
const OLD_INTERVAL: Duration = Duration::from_secs(30);

pub struct DrmLoad {
    catalog: Catalog,
    proc: PathBuf,
    processes: HashMap<OsString, Process>,
    listed: Instant,
    /// Nanoseconds of GPU time by client, and when they were read.
    last: (HashMap<u64, u64>, Instant),
}

struct Process {
    /// Absent for one that was there before sampling began.
    born: Option<Instant>,
    searched: Instant,
    /// The `fdinfo` of each file that is a GPU.
    clients: Vec<PathBuf>,
}

impl DrmLoad {
    pub fn new(root: &Path, metric: Metric) -> Self {
        Self {
            catalog: Catalog { metrics: vec![metric], ..Catalog::default() },
            proc: root.join("proc"),
            processes: HashMap::new(),
            listed: Instant::now(),
            last: (HashMap::new(), Instant::now()),
        }
    }

    fn find_clients(&mut self, is_first: bool) {
        let (mut known, now) = (std::mem::take(&mut self.processes), Instant::now());
        let names =
            fs::read_dir(&self.proc).into_iter().flatten().flatten().map(|it| it.file_name());
        for name in names.filter(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit)) {
            let process = match known.remove(&name) {
                Some(process) if !process.is_due(now) => process,
                process => Process {
                    born: process.map_or((!is_first).then_some(now), |process| process.born),
                    searched: now,
                    clients: clients(&self.proc.join(&name)),
                },
            };
            self.processes.insert(name, process);
        }
        self.listed = now;
    }

    /// By client id, since several files and processes can share one client.
    fn times(&self) -> (HashMap<u64, u64>, Instant) {
        let files = self.processes.values().flat_map(|process| &process.clients);
        let times = files.filter_map(|file| client_time(&fs::read_to_string(file).ok()?));
        (times.collect(), Instant::now())
    }
}

impl Process {
    fn is_due(&self, now: Instant) -> bool {
        self.born.is_some_and(|born| now - born < YOUTH) || now - self.searched >= OLD_INTERVAL
    }
}

impl Backend for DrmLoad {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.processes.clear();
        self.find_clients(true);
        self.last = self.times();
    }

    fn read(&mut self, _: &[bool]) -> Vec<(usize, Reading)> {
        if self.listed.elapsed() >= YOUNG_INTERVAL {
            self.find_clients(false);
        }
        let times = self.times();
        let (before, then) = std::mem::replace(&mut self.last, times);
        let (after, now) = &self.last;
        if after.is_empty() {
            return vec![(0, Err("no process that this user may see has the GPU open".to_owned()))];
        }
        let gain = |(id, ns): (&u64, &u64)| Some(ns.saturating_sub(*before.get(id)?) as f64);
        let busy_ns: f64 = after.iter().filter_map(gain).fold(0.0, |sum, ns| sum + ns);
        // A job's whole time is counted when it ends, so one sample can get more than its length.
        let load = (100.0 * busy_ns / (*now - then).as_nanos() as f64).min(100.0);
        vec![(0, Ok(Value::Number(load)))]
    }
}

fn clients(process: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
    let gpus =
        files.filter(|it| fs::read_link(it.path()).is_ok_and(|to| to.starts_with("/dev/dri")));
    gpus.map(|file| process.join("fdinfo").join(file.file_name())).collect()
}

fn client_time(fdinfo: &str) -> Option<(u64, u64)> {
    let field = |name: &str| {
        let value = fdinfo.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
        value.split_whitespace().next()
    };
    field("drm-driver").filter(|driver| *driver == "msm")?;
    Some((field("drm-client-id")?.parse().ok()?, field("drm-engine-gpu")?.parse().ok()?))
}
