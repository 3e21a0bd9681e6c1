//! What Windows' buffers, counters and events mean.

use std::collections::{BTreeMap, HashMap};

use crate::Metric;
use crate::backend::key_word;

/// The values of one performance counter, by instance.
pub type Instances = Vec<(String, f64)>;

/// `SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION`: idle, kernel and user time, then three other fields.
pub type ProcessorTimes = [i64; 6];

/// Each core's load and that of all, in percent; absent where no time was counted.
pub fn loads(before: &[ProcessorTimes], now: &[ProcessorTimes]) -> (Vec<Option<f64>>, Option<f64>) {
    // The kernel's time includes the idle time.
    let spent = |(before, now): (&ProcessorTimes, &ProcessorTimes)| {
        let [idle, kernel, user] = [0, 1, 2].map(|at| now[at].wrapping_sub(before[at]) as f64);
        (kernel + user - idle, kernel + user)
    };
    let load =
        |(busy, all): (f64, f64)| (all > 0.0).then(|| (100.0 * busy / all).clamp(0.0, 100.0));
    let cores = || before.iter().zip(now).map(spent);
    let sums = cores().fold((0.0, 0.0), |sums, core| (sums.0 + core.0, sums.1 + core.1));
    (cores().map(load).collect(), load(sums))
}

/// The values of `Processor Information`'s instances `GROUP,CORE`, in order, without the totals.
pub fn by_core(instances: &Instances) -> Vec<f64> {
    let core = |(name, value): &(String, f64)| {
        let (group, core) = name.split_once(',')?;
        Some(((group.parse::<u32>().ok()?, core.parse::<u32>().ok()?), *value))
    };
    instances.iter().filter_map(core).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// `GPU Engine` has an instance `pid_N_luid_..._eng_N_engtype_T` for each process on each engine.
/// As in Task Manager, the load is that of the busiest engine.
pub fn gpu_load(instances: &Instances) -> f64 {
    let mut engines: HashMap<&str, f64> = HashMap::new();
    for (name, value) in instances {
        if let Some((_, engine)) = name.split_once("_luid_") {
            *engines.entry(engine).or_default() += value;
        }
    }
    engines.into_values().fold(0.0, f64::max).min(100.0)
}

/// The metric for an instance of `Energy Meter`.
pub fn rail(instance: &str) -> Option<Metric> {
    let (word, name) = match instance {
        "_Total" => return None,
        "SYS" | "SYSTEM" => ("system".to_owned(), "System"),
        "SOC" => ("soc".to_owned(), "SoC"),
        "MEMORY" => ("memory".to_owned(), "Memory"),
        "ROP" => ("rop".to_owned(), "Rest of platform"),
        other => (key_word(other), other),
    };
    let name = name.replace("CPU_CLUSTER", "CPU cluster").replace('_', " ");
    let metric = Metric::new(format!("power.{word}"), format!("{name} power"), "W");
    Some(metric.described("One of the platform's energy meters"))
}

/// What a zone's names in ACPI, in its events and in its counters share: `\_SB.TZ06` gives `tz6`.
pub fn zone_word(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let number = name.split("tz").skip(1).find_map(|rest| {
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok()
    });
    match number {
        Some(number) => format!("tz{number}"),
        None => key_word(name.rsplit(['.', '\\']).next().unwrap_or_default()),
    }
}

/// From tenths of a kelvin. A zone with no sensor reports 0.
pub fn celsius(tenths_of_kelvin: f64) -> Result<f64, String> {
    let celsius = (tenths_of_kelvin * 10.0 - 27_315.0) / 100.0;
    if (-39.0..=150.0).contains(&celsius) {
        return Ok(celsius);
    }
    Err(format!("the zone reports {celsius} °C, which is no plausible value"))
}

/// The thermal zones, as the ACPI driver's events tell of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zones(pub BTreeMap<String, Zone>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    pub description: Option<String>,
    pub tenths_of_kelvin: Option<u32>,
}

impl Zones {
    pub const TEMPERATURE_EVENT: u16 = 11;
    pub const DESCRIPTION_EVENT: u16 = 12;

    /// `field` gives the bytes of one of the event's fields.
    pub fn learn(&mut self, event: u16, field: impl Fn(&str) -> Option<Vec<u8>>) {
        let (name, temperature) = match event {
            Self::TEMPERATURE_EVENT => ("ThermalZoneDeviceInstance", "Temperature"),
            Self::DESCRIPTION_EVENT => ("ThermalZoneBiosName", "_TMP"),
            _ => return,
        };
        let Some(name) = field(name).and_then(text) else { return };
        let zone = self.0.entry(zone_word(&name)).or_default();
        let number =
            field(temperature).and_then(|it| Some(u32::from_le_bytes(it.try_into().ok()?)));
        zone.tenths_of_kelvin = number.or(zone.tenths_of_kelvin);
        if event == Self::DESCRIPTION_EVENT {
            zone.description = field("Description").and_then(text);
        }
    }
}

fn text(utf16: Vec<u8>) -> Option<String> {
    let units = utf16.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
    let text = String::from_utf16_lossy(&units.take_while(|unit| *unit != 0).collect::<Vec<_>>());
    (!text.is_empty()).then_some(text)
}

/// A file in the folder of a driver, whose path is in one of the forms that the kernel takes.
pub fn beside_driver(driver: &str, windows: &str, name: &str) -> Option<String> {
    const ROOT: &str = r"\SystemRoot";
    let (folder, _) = driver.trim_matches('"').rsplit_once('\\')?;
    let folder = folder.strip_prefix(r"\??\").unwrap_or(folder);
    Some(match folder.split_at_checked(ROOT.len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case(ROOT) => {
            format!(r"{windows}{rest}\{name}")
        }
        _ if folder.contains(':') => format!(r"{folder}\{name}"),
        _ => format!(r"{windows}\{folder}\{name}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn instances(all: &[(&str, f64)]) -> Instances {
        all.iter().map(|(name, value)| (name.to_string(), *value)).collect()
    }

    #[test]
    fn load_is_kernel_and_user_time_less_idle_time() {
        let before = [[1000, 1500, 200, 0, 0, 0], [0; 6], [5, 5, 5, 0, 0, 0]];
        let now = [[1075, 1585, 215, 9, 9, 9], [0, 100, 200, 0, 0, 0], [5, 5, 5, 0, 0, 0]];
        assert_eq!(loads(&before, &now), (vec![Some(25.0), Some(100.0), None], Some(81.25)));
    }

    #[test]
    fn cores_are_counted_across_groups_in_order() {
        let all = [("1,0", 4.0), ("0,10", 3.0), ("0,_Total", 9.0), ("0,2", 2.0), ("_Total", 9.0)];
        assert_eq!(by_core(&instances(&all)), [2.0, 3.0, 4.0]);
    }

    #[test]
    fn the_gpu_is_as_busy_as_its_busiest_engine() {
        let all = [
            ("pid_10_luid_0x0_0xA1_phys_0_eng_0_engtype_3D", 30.0),
            ("pid_11_luid_0x0_0xA1_phys_0_eng_0_engtype_3D", 25.0),
            ("pid_11_luid_0x0_0xA1_phys_0_eng_1_engtype_Copy", 40.0),
        ];
        assert_eq!(gpu_load(&instances(&all)), 55.0);
    }

    #[test]
    fn both_names_of_the_system_rail_give_one_key_and_the_total_none() {
        let key = |instance| rail(instance).map(|metric| metric.key);
        assert_eq!(key("SYS"), key("SYSTEM"));
        assert_eq!(key("CPU_CLUSTER_1").unwrap(), "power.cpu_cluster_1");
        assert_eq!(rail("CPU_CLUSTER_1").unwrap().name, "CPU cluster 1 power");
        assert_eq!(key("_Total"), None);
    }

    #[test]
    fn a_zone_keeps_its_description_and_takes_each_new_temperature() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut zones = Zones::default();
        zones.learn(12, |name| match name {
            "ThermalZoneBiosName" => Some(wide(r"\_SB.TZ06")),
            "Description" => Some(wide("GPU Thermal Zone\0")),
            _ => Some(3000u32.to_le_bytes().into()),
        });
        for (event, temperature) in [(11, &3232u32.to_le_bytes()[..]), (11, &[1]), (13, &[0; 4])] {
            zones.learn(event, |name| match name {
                "Temperature" => Some(temperature.into()),
                _ => Some(wide(r"\_sb.tz6")),
            });
        }
        let description = Some("GPU Thermal Zone".to_owned());
        let zone = Zone { description, tenths_of_kelvin: Some(3232) };
        assert_eq!(zones, Zones([("tz6".to_owned(), zone)].into()));
        assert_eq!(celsius(3232.0), Ok(50.05));
        assert!(celsius(0.0).unwrap_err().contains("-273.15"));
        assert_eq!([r"\_TZ.TZ00", r"\_TZ.THRM"].map(zone_word), ["tz0", "thrm"]);
    }

    #[test]
    fn a_driver_s_folder_is_found_from_every_form_of_its_path() {
        for driver in [
            r"\SystemRoot\System32\q\a.sys",
            r"\systemroot\System32\q\a.sys",
            r"System32\q\a.sys",
            r"\??\C:\Windows\System32\q\a.sys",
        ] {
            let path = beside_driver(driver, r"C:\Windows", "b.dll");
            assert_eq!(path.as_deref(), Some(r"C:\Windows\System32\q\b.dll"), "{driver}");
        }
    }
}
