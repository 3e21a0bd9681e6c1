//! Adreno's load and clock: from Qualcomm's KGSL driver, or from the mainline driver's devfreq.

use super::drm_load::DrmLoad;
use super::gauges::{Formula, Gauge, Gauges, Input, whole_number};
use crate::backend::Joined;
use crate::backends::Opened;
use crate::{Backend, Catalog, Host, Metric, Signal};

const KGSL: &str = "/sys/class/kgsl/kgsl-3d0";
const DEVFREQ: &str = "/sys/class/devfreq";

pub fn open(host: &Host) -> Opened {
    let kgsl = kgsl(host);
    if !kgsl.catalog().metrics.is_empty() {
        return Ok(Box::new(kgsl));
    }
    let is_gpu = |name: &String| name.ends_with(".gpu") || name.ends_with("kgsl-3d0");
    let Some(name) = host.list(DEVFREQ).into_iter().find(is_gpu) else {
        let of_kgsl = &kgsl.catalog().missing[0].reason;
        return Err(format!("{of_kgsl}, and {DEVFREQ} lists no GPU"));
    };
    let folder = format!("{DEVFREQ}/{name}");
    let hertz = |name: &str| clock(format!("{folder}/{name}"), 1e6);
    let top = top_clock(host, &format!("{folder}/available_frequencies"));
    let gauges = clock_gauges(vec![hertz("cur_freq")], vec![hertz("max_freq")], top);

    let driver = host.read(&format!("{folder}/device/uevent")).unwrap_or_default();
    let mut catalog = Catalog::default();
    if let Some(root) = host.local_root().filter(|_| driver.contains("DRIVER=adreno")) {
        let load = DrmLoad::new(root, load("The GPU time of the processes that this user may see"));
        return Ok(Box::new(Joined::new(load, Gauges::open(host, gauges, catalog))));
    }
    catalog.lacks("gpu.load", "devfreq has no load, and the msm driver's is read only locally");
    Ok(Box::new(Gauges::open(host, gauges, catalog)))
}

fn kgsl(host: &Host) -> Gauges {
    let file = |name: &str| format!("{KGSL}/{name}");
    let share = |name: &str| Input::new(file(name), 1.0, 0.0..=100.0);
    let loads = [
        share("gpu_busy_percentage").parsed_by(|text| whole_number(text.trim_end_matches('%'))),
        share("devfreq/gpu_load"),
        share("gpubusy").parsed_by(busy_share),
    ];
    let load = load("The share of the driver's last window in which the GPU had work");
    let mut gauges = vec![Gauge::new(load, Formula::First, loads)];
    let hertz = |name: &str| clock(file(name), 1e6);
    gauges.extend(clock_gauges(
        vec![hertz("gpuclk"), clock(file("clock_mhz"), 1.0), hertz("devfreq/cur_freq")],
        // KGSL shows its thermal limit here, and not the chip's highest clock.
        vec![hertz("max_gpuclk"), hertz("devfreq/max_freq")],
        top_clock(host, &file("gpu_available_frequencies")),
    ));
    Gauges::open(host, gauges, Catalog::default())
}

fn load(description: &str) -> Metric {
    Metric::new("gpu.load", "GPU load", "%").described(description)
}

fn clock_gauges(clocks: Vec<Input>, limits: Vec<Input>, top: Option<f64>) -> Vec<Gauge> {
    let limit = Metric::new("gpu.clock_limit", "GPU clock limit", "MHz")
        .described("The highest clock that the GPU may use now")
        .signalling(Signal::GpuClockLimit { top });
    let clock = Metric::new("gpu.clock", "GPU clock", "MHz")
        .described("The clock that the driver has set")
        .signalling(Signal::GpuClock { load: "gpu.load".to_owned(), limit: limit.key.clone() });
    vec![Gauge::new(clock, Formula::First, clocks), Gauge::new(limit, Formula::First, limits)]
}

fn clock(path: String, per_megahertz: f64) -> Input {
    Input::new(path, per_megahertz, 1.0..=10_000.0)
}

fn top_clock(host: &Host, list: &str) -> Option<f64> {
    let text = host.read(list).ok()?;
    text.split_whitespace().filter_map(whole_number).reduce(f64::max).map(|hertz| hertz / 1e6)
}

/// The busy and the whole time of the last window. Both are 0 while the GPU sleeps.
fn busy_share(text: &str) -> Option<f64> {
    let (busy, all) = text.split_once(' ')?;
    Some(100.0 * whole_number(busy)? / whole_number(all)?.max(1.0))
}
