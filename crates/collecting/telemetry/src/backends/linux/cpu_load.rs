//! How busy each core is, from the tick counts in `/proc/stat`.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Backend, Catalog, Host, Metric, Reading, Value};

const PATH: &str = "/proc/stat";

/// The key's last word, the name and the description of each share.
const SHARES: [(&str, &str, &str); 3] = [
    ("load", "load", "The time neither idle nor waiting for I/O"),
    ("effective_utilization", "effective utilization", "The load, less the time stolen"),
    ("steal", "steal time", "The time that a hypervisor gave to others"),
];

pub struct CpuLoad {
    host: Host,
    catalog: Catalog,
    /// Each core's number, and its weight in the totals.
    cores: Vec<(u32, f64)>,
    last: Counts,
}

/// For each core that is online.
type Counts = BTreeMap<u32, Option<Ticks>>;

#[derive(Clone, Copy)]
struct Ticks {
    working: u64,
    idle: u64,
    stolen: u64,
}

impl CpuLoad {
    pub fn cores(host: &Host) -> Result<BTreeSet<u32>, String> {
        Ok(counts(host)?.into_keys().collect())
    }

    pub fn open(host: &Host, cores: Vec<(u32, f64)>) -> Self {
        let mut catalog = Catalog::default();
        if let Err(reason) = counts(host) {
            catalog.lacks("cpu.load", reason);
        } else {
            catalog.metrics.extend(SHARES.map(|(word, name, description)| {
                let total = Metric::new(format!("cpu.{word}"), format!("CPU {name}"), "%")
                    .described(format!("{description}; cores count by their capacity"));
                Metric { is_detail: word != "load", ..total }
            }));
            for (core, _) in &cores {
                catalog.metrics.extend(SHARES.map(|(word, name, description)| {
                    Metric::new(format!("cpu.{core}.{word}"), format!("Core {core} {name}"), "%")
                        .described(description)
                        .detail()
                }));
            }
        }
        Self { host: host.clone(), catalog, cores, last: Counts::new() }
    }

    /// `None` while there is no difference to go by.
    fn shares(&mut self, core: u32, now: &Counts) -> Result<Option<[f64; 3]>, String> {
        let line = now.get(&core).copied();
        let before = self.last.insert(core, line.flatten()).flatten();
        let now = line.ok_or_else(|| format!("core {core} is offline"))?;
        let now = now.ok_or_else(|| format!("{PATH} has an odd line for core {core}"))?;
        Ok(before.and_then(|before| now.shares_since(before)))
    }
}

impl Backend for CpuLoad {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.last = counts(&self.host).unwrap_or_default();
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        let now = match counts(&self.host) {
            Ok(now) => now,
            Err(reason) => return (0..wanted.len()).map(|at| (at, Err(reason.clone()))).collect(),
        };
        let (mut readings, mut sums, mut weights) = (Vec::new(), [0.0; 3], 0.0);
        for at in 0..self.cores.len() {
            let ((core, weight), first) = (self.cores[at], (at + 1) * SHARES.len());
            match self.shares(core, &now) {
                Ok(Some(shares)) => {
                    readings.extend((first..).zip(shares.map(|it| Ok(Value::Number(it)))));
                    sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share * weight);
                    weights += weight;
                }
                Ok(None) => {}
                Err(reason) => readings.extend((first..).zip(SHARES.map(|_| Err(reason.clone())))),
            }
        }
        if weights > 0.0 {
            readings.extend((0..).zip(sums.map(|sum| Ok(Value::Number(sum / weights)))));
        }
        readings
    }
}

impl Ticks {
    /// The two guest fields are left out, since `user` and `nice` hold them already.
    fn parse(fields: &str) -> Option<Self> {
        let numbers = fields.split_ascii_whitespace().map(|field| field.parse().ok());
        let numbers: Vec<u64> =
            numbers.take(8).collect::<Option<_>>().filter(|it: &Vec<_>| it.len() >= 4)?;
        let sum = |fields: &[usize]| {
            fields.iter().filter_map(|at| numbers.get(*at)).try_fold(0u64, |a, b| a.checked_add(*b))
        };
        Some(Self { working: sum(&[0, 1, 2, 5, 6])?, idle: sum(&[3, 4])?, stolen: sum(&[7])? })
    }

    /// Counts run backwards on some kernels when a core is unplugged. That tells nothing.
    fn shares_since(self, before: Self) -> Option<[f64; 3]> {
        let working = self.working.checked_sub(before.working)? as f64;
        let stolen = self.stolen.checked_sub(before.stolen)? as f64;
        // Idle and I/O time are each rounded down, so their sum can slip back by a tick.
        let idle = (self.idle.saturating_add(1).checked_sub(before.idle)?.saturating_sub(1)) as f64;
        let all = working + stolen + idle;
        (all > 0.0).then(|| [working + stolen, working, stolen].map(|part| 100.0 * part / all))
    }
}

fn counts(host: &Host) -> Result<Counts, String> {
    let text = host.poll(&[PATH]).remove(0)?;
    let core = |line: &str| {
        let (number, fields) = line.strip_prefix("cpu")?.split_once(' ')?;
        Some((number.parse().ok()?, Ticks::parse(fields)))
    };
    let counts: Counts = text.lines().filter_map(core).collect();
    if counts.is_empty() { Err(format!("{PATH} lists no core")) } else { Ok(counts) }
}
