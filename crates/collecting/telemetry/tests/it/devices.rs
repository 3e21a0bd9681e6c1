//! Files that were published from real Snapdragon devices. They are not in the repository.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use crate::system::{Probe, System};
use crate::thermal::with_zones;

fn sample(name: &str) -> Option<String> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/devices").join(name);
    let text = std::fs::read_to_string(&path);
    // Unlike `eprintln!`, this is shown for a test that passes.
    text.map_err(|_| writeln!(io::stderr(), "SKIPPED: there is no {}", path.display())).ok()
}

#[test]
fn two_galaxy_phones_give_their_gpu_and_cpu_clocks() {
    for (name, load, limit, core) in [
        ("sdm845-galaxy-s9-sysfs.json", 7.0, 710.0, 748.8),
        ("msm8998-galaxy-s8-sysfs.json", 10.0, 670.0, 595.2),
    ] {
        let Some(dump) = sample(name) else { return };
        let system = System::with(&[]);
        let files: BTreeMap<String, String> = serde_json::from_str(&dump).unwrap();
        files.iter().for_each(|(path, text)| system.write(path, text));
        for host in system.hosts() {
            let gpu = [("gpu.load", load), ("gpu.clock", 257.0), ("gpu.clock_limit", limit)];
            Probe::open(&host, "gpu").read().assert(&gpu);
            let mut cpu = Probe::open(&host, "cpu");
            cpu.read().assert(&[("cpu.0.frequency", core)]);
            assert_eq!(cpu.read().0.values().flatten().count(), 9, "eight cores and their mean");
            cpu.assert_lacks("cpu.load", "/proc/stat");
            cpu.assert_lacks("cpu.7.dcvs_limit", "there is no");
        }
    }
}

#[test]
fn a_phone_s_tick_counts_give_its_load_since_boot() {
    let Some(stat) = sample("msm-proc-stat-head.txt") else { return };
    let system = System::with(&[("/proc/stat", "cpu0 0 0 0 0\ncpu1 0 0 0 0\n")]);
    let mut cpu = system.open("cpu");
    system.write("/proc/stat", &stat);
    let loads =
        [("cpu.0.load", 523_563_600.0 / 31_529_783.0), ("cpu.1.load", 432_367_200.0 / 6_560_437.0)];
    cpu.read().assert(&loads);
}

#[test]
fn a_laptop_s_zones_fall_into_their_parts() {
    let Some(table) = sample("sc8280xp-x13s-temperatures.tsv") else { return };
    let table = table.replace('.', "");
    let system = with_zones(table.lines().map(|line| line.split_once('\t').unwrap()));
    system.open("thermal").read().assert(&[
        ("thermal.cpu", 34.9),
        ("thermal.gpu", 34.1),
        ("thermal.ddr", 33.9),
        ("thermal.pmic", 32.556),
        ("thermal.skin", 33.808),
    ]);
}

#[test]
fn a_phone_s_numbered_sensors_are_not_lost() {
    let Some(table) = sample("msm8998-xperia-thermal-types.tsv") else { return };
    // The listing has no temperatures.
    let system = with_zones(table.lines().map(|line| (line.split_once('\t').unwrap().1, "40000")));
    let readings = system.open("thermal").read();
    assert_eq!(readings.0.keys().filter(|key| key.starts_with("thermal.zone.")).count(), 20);
    for part in ["soc", "board", "pmic", "battery"] {
        readings.assert(&[(&format!("thermal.{part}"), 40.0)]);
    }
}
