//! The cores, and their clocks.

use std::collections::BTreeSet;

use super::cpu_load::CpuLoad;
use super::gauges::{Formula, Gauge, Gauges, Input, whole_number};
use crate::backend::Joined;
use crate::backends::Opened;
use crate::{Catalog, Host, Metric};

const FOLDER: &str = "/sys/devices/system/cpu";
/// The kernel's own limit.
const MOST_CORES: u32 = 8192;

pub fn open(host: &Host) -> Opened {
    let listed = |name: &str| core_list(&host.read(&format!("{FOLDER}/{name}")).ok()?);
    let counted = CpuLoad::cores(host);
    let online = listed("online").or(counted.clone().ok()).unwrap_or_default();
    // A virtual machine calls hundreds of cores "possible".
    let mut cores = listed("present").or_else(|| listed("possible")).unwrap_or_default();
    cores.extend(online.iter().chain(counted.iter().flatten()));
    if cores.is_empty() {
        counted?;
    }
    let file = |core: &u32, name: &str| format!("{FOLDER}/cpu{core}/{name}");
    let capacities: Vec<_> = cores.iter().map(|core| file(core, "cpu_capacity")).collect();
    let capacity = |text: Result<String, _>| whole_number(&text.ok()?).filter(|it| *it > 0.0);
    let weights: Option<Vec<f64>> = host.read_all(&capacities).into_iter().map(capacity).collect();
    let weights = weights.unwrap_or_else(|| vec![1.0; cores.len()]);

    let megahertz = |core: &u32, name: &str| Input::new(file(core, name), 1e3, 1.0..=20_000.0);
    // `cpuinfo_cur_freq` asks the hardware, but only root may read it.
    let clock = |core: &u32| megahertz(core, "cpufreq/scaling_cur_freq");
    let mean = Metric::new("cpu.frequency", "CPU frequency", "MHz")
        .described("The mean over the cores that report one");
    let mut gauges = vec![Gauge::new(mean, Formula::Mean, cores.iter().map(clock))];
    let has_clocks = online
        .first()
        .is_some_and(|core| host.read(&file(core, "cpufreq/scaling_cur_freq")).is_ok());
    for core in &cores {
        let metric = |word: &str, name: &str| {
            Metric::new(format!("cpu.{core}.{word}"), format!("Core {core} {name}"), "MHz").detail()
        };
        let frequency = metric("frequency", "frequency").described("The core's clock");
        let inputs = [clock(core), megahertz(core, "cpufreq/cpuinfo_cur_freq")];
        let may_appear = has_clocks && !online.contains(core);
        gauges.push(Gauge { may_appear, ..Gauge::new(frequency, Formula::First, inputs) });

        let limit = metric("dcvs_limit", "DCVS limit")
            .described("The highest clock that the hardware allows this core's cluster now");
        let input = Input::new(file(core, "dcvsh_freq_limit"), 1e3, 1.0..=f64::MAX);
        gauges.push(Gauge::new(limit, Formula::Custom(dcvs_limit), [input]));
    }
    let load = CpuLoad::open(host, cores.into_iter().zip(weights).collect());
    Ok(Box::new(Joined::new(load, Gauges::open(host, gauges, Catalog::default()))))
}

/// The file is in kHz, and holds the largest 32-bit number until a limit has been set.
fn dcvs_limit(megahertz: &[f64]) -> Result<f64, String> {
    let is_set = megahertz[0] < f64::from(u32::MAX) / 1e3;
    is_set.then_some(megahertz[0]).ok_or_else(|| "no limit is set".to_owned())
}

/// The kernel's form: `0`, or `0-3,6`.
fn core_list(text: &str) -> Option<BTreeSet<u32>> {
    let mut cores = BTreeSet::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let number = |text: &str| text.parse::<u32>().ok().filter(|core| *core < MOST_CORES);
        cores.extend(number(first)?..=number(last)?);
    }
    Some(cores)
}
