//! Thermal zones and cooling devices: each by itself, and the highest of each part of the device.

use super::gauges::{Formula, Gauge, Gauges, Input, whole_number};
use crate::backends::Opened;
use crate::{Catalog, Host, Metric, Signal};

const FOLDER: &str = "/sys/class/thermal";

/// A key's last word, a name, and how the `type` of a member begins. The first that fits counts.
type Part = (&'static str, &'static str, &'static [&'static str]);

const HOT_PARTS: &[Part] = &[
    ("cpu", "CPU", &["cpu", "x86_pkg_temp"]),
    ("gpu", "GPU", &["gpu"]),
    ("npu", "NPU", &["nsp"]),
    ("ddr", "Memory", &["ddr", "sdram", "mem"]),
    ("modem", "Modem", &["mdmss"]),
    ("qmx", "QMX", &["qmx"]),
    ("video", "Video", &["video"]),
    ("camera", "Camera", &["camera"]),
    ("wireless", "Wireless", &["wireless"]),
    ("usb", "USB", &["usb"]),
    ("radio", "Radio", &["sdr"]),
    ("multimedia", "Multimedia", &["mmw"]),
    ("pmic", "PMIC", &["pm"]),
    ("system", "System", &["sys"]),
    ("battery", "Battery", &["battery"]),
    ("soc", "SoC", &["soc", "tsens", "aoss"]),
    ("skin", "Skin", &["skin"]),
    ("board", "Board", &["xo", "quiet"]),
];

const COOLED_PARTS: &[Part] = &[
    ("cpu", "CPU", &["cpu", "pause-cpu", "idle-cpu", "thermal-cpufreq", "processor"]),
    ("ddr", "Memory", &["ddr"]),
    ("gpu", "GPU", &["gpu", "kgsl"]),
    ("npu", "NPU", &["cdsp"]),
    ("display", "Display", &["display", "panel"]),
    ("storage", "Storage", &["ufs"]),
    ("battery", "Battery", &["battery"]),
    ("modem", "Modem", &["modem"]),
    ("radio", "Radio", &["pa_"]),
    ("multimedia", "Multimedia", &["mmw"]),
    ("dsds", "Dual SIM", &["dsds"]),
    ("framework", "Thermal framework", &["thermal-pause"]),
];

/// Cooling these slows a frame. A fan, a dimmed screen or slower charging does not.
const SLOWING_PARTS: [&str; 4] = ["cpu", "ddr", "gpu", "framework"];

/// Qualcomm's kernels present a battery's voltage, current and charge, and fixed limits, as zones.
const NOT_TEMPERATURES: [&str; 6] = ["bcl", "ibat", "vbat", "vph", "socd", "lmh"];

/// A zone or a cooling device.
struct Member {
    number: String,
    kind: String,
    input: Input,
}

pub fn open(host: &Host) -> Opened {
    let (names, mut catalog) = (host.list(FOLDER), Catalog::default());
    let (zones, coolers) = (zones(host, &names, &mut catalog), coolers(host, &names, &mut catalog));
    if zones.is_empty() && coolers.is_empty() && catalog.missing.is_empty() {
        return Err(format!("{FOLDER} lists no zone and no cooling device"));
    }

    let mut gauges = Vec::new();
    if !zones.is_empty() {
        let hottest = Metric::new("thermal.hottest", "Hottest zone", "°C")
            .described("The highest temperature of any zone");
        gauges.push(Gauge::new(hottest, Formula::Highest, zones.iter().map(|it| it.input.clone())));
    }
    gauges.extend(by_part(HOT_PARTS, &zones, |word, name| {
        Metric::new(format!("thermal.{word}"), format!("{name} temperature"), "°C")
            .described("The hottest of its zones")
    }));
    gauges.extend(by_part(COOLED_PARTS, &coolers, |word, name| {
        Metric::new(format!("cooling.{word}"), format!("{name} cooling"), "%")
            .described("The most engaged of its cooling devices")
    }));
    for Member { number, kind, input } in zones {
        let metric = Metric::new(format!("thermal.zone.{number}"), format!("Zone {kind}"), "°C")
            .described("One thermal zone");
        gauges.push(Gauge::new(metric.detail(), Formula::First, [input]));
    }
    for Member { number, kind, input } in coolers {
        // Older kernels give this name to whatever scales a device's clock, a GPU's above all.
        let slows = kind.starts_with("thermal-devfreq")
            || part(COOLED_PARTS, &kind).is_some_and(|word| SLOWING_PARTS.contains(&word));
        let key = format!("cooling.device.{number}");
        let metric = Metric::new(key, format!("Cooling device {kind}"), "%")
            .described("Its state, as a share of its highest")
            .signalling(slows.then_some(Signal::Cooling));
        gauges.push(Gauge::new(metric.detail(), Formula::First, [input]));
    }
    Ok(Box::new(Gauges::open(host, gauges, catalog)))
}

fn zones(host: &Host, names: &[String], catalog: &mut Catalog) -> Vec<Member> {
    let mut zones = Vec::new();
    for (number, kind) in kinds(host, names, "thermal_zone") {
        if NOT_TEMPERATURES.iter().any(|word| kind.contains(word)) {
            catalog.lacks(format!("thermal.zone.{number}"), format!("{kind} is no thermometer"));
            continue;
        }
        // A sensor that is not connected reports -40 °C or less.
        let input = Input::new(format!("{FOLDER}/thermal_zone{number}/temp"), 1e3, -39.0..=150.0);
        // Old drivers report degrees or tenths, and nothing says which. Those are the small numbers.
        let input = input.parsed_by(|text| whole_number(text).filter(|it| it.abs() >= 2000.0));
        zones.push(Member { number, kind, input });
    }
    zones
}

fn coolers(host: &Host, names: &[String], catalog: &mut Catalog) -> Vec<Member> {
    let kinds = kinds(host, names, "cooling_device");
    let file = |number: &str, name: &str| format!("{FOLDER}/cooling_device{number}/{name}");
    let paths: Vec<_> = kinds.iter().map(|(number, _)| file(number, "max_state")).collect();
    let mut coolers = Vec::new();
    for (((number, kind), highest), path) in
        kinds.into_iter().zip(host.read_all(&paths)).zip(&paths)
    {
        let states = |text: String| whole_number(&text).filter(|highest| *highest > 0.0);
        match highest.and_then(|text| states(text).ok_or(format!("{path} names no state above 0")))
        {
            Ok(highest) => {
                // The range allows for rounding at the highest state.
                let input = Input::new(file(&number, "cur_state"), highest / 100.0, 0.0..=100.001);
                coolers.push(Member { number, kind, input });
            }
            Err(reason) => catalog.lacks(format!("cooling.device.{number}"), reason),
        }
    }
    coolers
}

/// The number and `type` of each entry whose name begins so.
fn kinds(host: &Host, names: &[String], prefix: &str) -> Vec<(String, String)> {
    let numbers = names.iter().filter_map(|name| name.strip_prefix(prefix)?.parse::<u32>().ok());
    let numbers: Vec<_> = numbers.map(|number| number.to_string()).collect();
    let paths: Vec<_> = numbers.iter().map(|it| format!("{FOLDER}/{prefix}{it}/type")).collect();
    let named = |(number, kind): (String, Result<_, _>)| (number.clone(), kind.unwrap_or(number));
    numbers.into_iter().zip(host.read_all(&paths)).map(named).collect()
}

fn by_part(
    parts: &[Part],
    members: &[Member],
    metric: impl Fn(&str, &str) -> Metric,
) -> Vec<Gauge> {
    let gauge = |(word, name, _): &Part| {
        let own = members.iter().filter(|member| part(parts, &member.kind) == Some(word));
        let gauge =
            Gauge::new(metric(word, name), Formula::Highest, own.map(|it| it.input.clone()));
        (!gauge.inputs.is_empty()).then_some(gauge)
    };
    parts.iter().filter_map(gauge).collect()
}

fn part(parts: &[Part], kind: &str) -> Option<&'static str> {
    let kind = kind.to_ascii_lowercase();
    // Such as devfreq-3d00000.gpu, or devfreq-3d00000.qcom,kgsl-3d0.
    if kind.starts_with("devfreq-") && (kind.ends_with(".gpu") || kind.contains("kgsl")) {
        return Some("gpu");
    }
    let fits = |(_, _, starts): &&Part| starts.iter().any(|start| kind.starts_with(start));
    parts.iter().find(fits).map(|(word, ..)| *word)
}
