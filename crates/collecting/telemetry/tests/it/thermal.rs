use crate::system::{Probe, System};

pub fn with_zones<'a>(zones: impl IntoIterator<Item = (&'a str, &'a str)>) -> System {
    let system = System::with(&[]);
    for (number, (kind, reading)) in zones.into_iter().enumerate() {
        system
            .write(&format!("/sys/class/thermal/thermal_zone{number}/type"), &format!("{kind}\n"));
        system.write(&format!("/sys/class/thermal/thermal_zone{number}/temp"), reading);
    }
    system
}

#[test]
fn a_part_is_as_hot_as_its_hottest_zone_that_is_a_working_thermometer() {
    let system = with_zones([
        ("cpu-0-0", "41200\n"),
        ("cpu-1-0", "-5000\n"),
        ("cpuss-0", "-273000\n"),
        ("vbat", "4200\n"),
        ("pm8550b-ibat-lvl0", "90000\n"),
        ("battery", "30100\n"),
        ("sdram", "35000\n"),
        ("sdr0", "36000\n"),
        ("msm_therm", "38\n"),
        ("it's $(odd) \\c", "44000\n"),
    ]);
    for host in system.hosts() {
        let mut thermal = Probe::open(&host, "thermal");
        thermal.read().assert(&[
            ("thermal.cpu", 41.2),
            ("thermal.zone.1", -5.0),
            ("thermal.battery", 30.1),
            ("thermal.ddr", 35.0),
            ("thermal.radio", 36.0),
            ("thermal.hottest", 44.0),
        ]);
        thermal.assert_lacks("thermal.zone.2", "no plausible value");
        thermal.assert_lacks("thermal.zone.3", "no thermometer");
        thermal.assert_lacks("thermal.zone.4", "no thermometer");
        thermal.assert_lacks("thermal.zone.8", "holds \"38\"");
        assert_eq!(thermal.0.catalog().metrics.last().unwrap().name, "Zone it's $(odd) \\c");
    }
}

#[test]
fn cooling_is_a_share_of_the_highest_state_and_only_some_of_it_slows_a_frame() {
    let system = System::with(&[]);
    let devices = [
        ("cpufreq-cpu0", 300, 1200),
        ("cpufreq-cpu4", 0, 10),
        ("devfreq-3d00000.qcom,kgsl-3d0", 7, 7),
        ("panel0-backlight", 51, 255),
        ("Fan", 1, 1),
        ("Processor", 0, 0),
    ];
    for (number, (kind, now, highest)) in devices.into_iter().enumerate() {
        let file = |name| format!("/sys/class/thermal/cooling_device{number}/{name}");
        system.write(&file("type"), kind);
        system.write(&file("cur_state"), &now.to_string());
        system.write(&file("max_state"), &highest.to_string());
    }
    let mut thermal = system.open("thermal");
    thermal.read().assert(&[
        ("cooling.cpu", 25.0),
        ("cooling.gpu", 100.0),
        ("cooling.display", 20.0),
    ]);
    thermal.assert_lacks("cooling.device.5", "no state above 0");
    let slowing = thermal.0.catalog().metrics.iter().filter(|metric| metric.signal.is_some());
    let slowing: Vec<_> = slowing.map(|metric| &metric.key).collect();
    assert_eq!(slowing, ["cooling.device.0", "cooling.device.1", "cooling.device.2"]);
}
