//! The ids, names and units that libqcperf gives the metrics.

use drawscope_telemetry::{Metric, Value};

#[derive(Clone)]
pub struct Named {
    pub id: u16,
    pub name: String,
    pub unit: &'static str,
    /// From telemetry's unit.
    pub convert: fn(f64) -> Value,
}

fn named(id: usize, name: impl Into<String>, unit: &'static str) -> Option<Named> {
    Some(Named { id: id.try_into().ok()?, name: name.into(), unit, convert: Value::Number })
}

/// The position of `word` in a table, and what stands beside it.
fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<(usize, T)> {
    table.iter().position(|(known, _)| *known == word).map(|at| (at, table[at].1))
}

fn of_core(metric: &Metric) -> Option<(usize, &str)> {
    let (core, word) = metric.key.strip_prefix("cpu.")?.split_once('.')?;
    Some((core.parse().ok()?, word))
}

pub fn by_key(at: usize, metric: &Metric) -> Option<Named> {
    named(at, &metric.key, metric.unit)
}

pub fn dummy(at: usize, _: &Metric) -> Option<Named> {
    let units = ["%%", "MHz", "GHz", "counter", "MBps", "MHz", "%%", "GHz", "counter", "MBps"];
    named(at, format!("Performance metrics {}", if at == 3 { 103 } else { at }), units.get(at)?)
}

pub fn linux_cpu(_: usize, metric: &Metric) -> Option<Named> {
    const OF_CORE: [(&str, (&str, &str)); 5] = [
        ("load", ("Load", "%%")),
        ("frequency", ("Frequency", "MHz")),
        ("steal", ("Steal Time", "%%")),
        ("effective_utilization", ("Effective Utilization", "%%")),
        // libqcperf gives the same number, and calls it hertz.
        ("dcvs_limit", ("DCVS Frequency Limit", "KHz")),
    ];
    match metric.key.as_str() {
        "cpu.load" => named(0, "Total CPU Load", "%%"),
        "cpu.effective_utilization" => named(1, "Total CPU Effective Utilization", "%%"),
        _ => {
            let (core, word) = of_core(metric)?;
            let (at, (name, unit)) = look_up(&OF_CORE, word)?;
            let mut named = named(2 + 5 * core + at, format!("CPU Core {core} {name}"), unit)?;
            if word == "dcvs_limit" {
                named.convert = |megahertz| Value::Unsigned((megahertz * 1e3).round() as u64);
            }
            Some(named)
        }
    }
}

pub fn npu(_: usize, metric: &Metric) -> Option<Named> {
    match metric.key.as_str() {
        "npu.q6_load" => named(0, "Q6 Utilization", "%"),
        "npu.q6_clock" => Some(Named {
            convert: |megahertz| Value::Number((megahertz * 1e3).round()),
            ..named(1, "Q6 Clock", "KHz")?
        }),
        "npu.hvx_load" => named(2, "HVX Utilization", "%"),
        "npu.hmx_load" => named(3, "HMX Utilization", "%"),
        _ => None,
    }
}

pub fn linux_gpu(_: usize, metric: &Metric) -> Option<Named> {
    match metric.key.as_str() {
        "gpu.load" => named(0, "GPU Utilization", "%"),
        "gpu.clock" => named(1, "GPU Clock", "MHz"),
        _ => None,
    }
}

pub fn linux_thermal(_: usize, metric: &Metric) -> Option<Named> {
    const METRICS: [(&str, &str); 28] = [
        ("thermal.cpu", "CPU"),
        ("thermal.gpu", "GPU"),
        ("thermal.npu", "NPU"),
        ("thermal.ddr", "DDR"),
        ("thermal.modem", "Modem"),
        ("thermal.qmx", "QMX"),
        ("thermal.video", "Video"),
        ("thermal.camera", "Camera"),
        ("thermal.wireless", "Wireless"),
        ("thermal.usb", "USB"),
        ("thermal.radio", "RF/SDR"),
        ("thermal.multimedia", "Multimedia"),
        ("thermal.pmic", "PMIC"),
        ("thermal.system", "System"),
        ("thermal.battery", "Battery"),
        ("thermal.soc", "SoC"),
        ("cooling.cpu", "CPU"),
        ("cooling.ddr", "DDR"),
        ("cooling.gpu", "GPU"),
        ("cooling.npu", "NPU"),
        ("cooling.display", "Display"),
        ("cooling.storage", "Storage"),
        ("cooling.battery", "Battery"),
        ("cooling.modem", "Modem"),
        ("cooling.radio", "RF/SDR"),
        ("cooling.multimedia", "Multimedia"),
        ("cooling.dsds", "DSDS"),
        ("cooling.framework", "Thermal Framework"),
    ];
    let (id, part) = look_up(&METRICS, &metric.key)?;
    match metric.key.starts_with("thermal.") {
        true => named(id, format!("{part} Temperature"), "deg C"),
        false => named(id, format!("{part} Cooling"), "%"),
    }
}

pub fn windows_power(_: usize, metric: &Metric) -> Option<Named> {
    const RAILS: [(&str, &str); 13] = [
        ("cpu_cluster_0", "CPU Cluster 0"),
        ("cpu_cluster_1", "CPU Cluster 1"),
        ("cpu_cluster_2", "CPU Cluster 2"),
        ("gpu", "GPU"),
        ("psu_usb", "PSU USB"),
        ("system", "System"),
        ("usbc_total", "USBC Total"),
        ("rop", "ROP"),
        ("npu", "NSP"),
        ("multimedia", "Multimedia"),
        ("infra", "INFRA"),
        ("memory", "DRAM/DDR"),
        ("soc", "SOC"),
    ];
    let (id, rail) = look_up(&RAILS, metric.key.strip_prefix("power.")?)?;
    let convert = |watts| Value::Number(watts * 1e3);
    Some(Named { convert, ..named(id, format!("{rail} Power"), "mW")? })
}

pub fn windows_thermal(_: usize, metric: &Metric) -> Option<Named> {
    /// What the zone's description holds, and the number in the metric's name.
    const ZONES: [(&str, u8); 12] = [
        ("CPU Cluster 0 Thermal Zone", 0),
        ("CPU Cluster 1 Thermal Zone", 1),
        ("CPU Cluster 2 Thermal Zone", 2),
        ("QMX0 Thermal Zone", 3),
        ("QMX1 Thermal Zone", 4),
        ("QMX2 Thermal Zone", 5),
        ("GPU Thermal Zone", 6),
        ("NSP Thermal Zone", 11),
        ("Critical Thermal Zones", 99),
        ("EC thermistor 1", 31),
        ("EC thermistor 2", 32),
        ("EC thermistor 3", 33),
    ];
    let at = ZONES.iter().position(|(text, _)| metric.name.contains(text))?;
    let (text, number) = ZONES[at];
    let more = if number == 99 { " for All Internal TSENS" } else { "" };
    let zone = format!("Zone id : {number} {text}{more}");
    match metric.key.starts_with("thermal.") {
        true => named(2 * at, format!("{zone} Temperature"), "deg C"),
        false => named(2 * at + 1, format!("{zone} Passive Cooling"), "%"),
    }
}

pub fn windows_cpu(_: usize, metric: &Metric) -> Option<Named> {
    const OF_CORE: [(&str, &str); 3] =
        [("load", "Utilization"), ("frequency", "Frequency"), ("max_frequency", "Max Frequency")];
    match metric.key.as_str() {
        "cpu.load" => named(0, "Total CPU Utilization", "%"),
        "cpu.frequency" => named(1, "Average CPU Frequency", "MHz"),
        _ => {
            let (core, word) = of_core(metric)?;
            let (at, name) = look_up(&OF_CORE, word)?;
            named(2 + 3 * core + at, format!("CPU Core {core} {name}"), metric.unit)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_windows_metrics_get_libqcperf_s_ids_names_and_units() {
        let check = |name: fn(usize, &Metric) -> Option<Named>, key, title, expected: &str| {
            let it = name(0, &Metric::new(key, title, "MHz")).unwrap();
            assert_eq!(
                format!("{} {} = {} {}", it.id, it.name, (it.convert)(1.5), it.unit),
                expected
            );
        };
        check(windows_power, "power.npu", "", "8 NSP Power = 1500 mW");
        check(windows_cpu, "cpu.19.max_frequency", "", "61 CPU Core 19 Max Frequency = 1.5 MHz");
        let (zone, heat) = ("SoC NSP Thermal Zone", "14 Zone id : 11 NSP Thermal Zone Temperature");
        check(windows_thermal, "thermal.zone.tz7", zone, &format!("{heat} = 1.5 deg C"));
        let cooling = "23 Zone id : 33 EC thermistor 3 Passive Cooling = 1.5 %";
        check(windows_thermal, "cooling.zone.tz1", "EC thermistor 3 passive limit", cooling);
    }
}
