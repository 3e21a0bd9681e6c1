use crate::system::{Probe, System};

fn battery(files: &[(&str, &str)]) -> System {
    let system = System::with(&[
        ("/sys/class/power_supply/usb/type", "USB\n"),
        ("/sys/class/power_supply/hid-mouse/type", "Battery\n"),
        ("/sys/class/power_supply/hid-mouse/scope", "Device\n"),
    ]);
    for (name, text) in [("type", "Battery\n"), ("voltage_now", "4000000\n")].iter().chain(files) {
        system.write(&format!("/sys/class/power_supply/battery/{name}"), text);
    }
    system
}

#[test]
fn the_sign_of_a_battery_s_power_follows_its_status_whatever_the_driver_s_habit() {
    for (status, current, watts) in [
        ("Discharging", "500000", 2.0),
        ("Discharging", "-500000", 2.0),
        ("Charging", "250000", -1.0),
    ] {
        let system = battery(&[("status", status), ("current_now", current), ("temp", "312")]);
        for host in system.hosts() {
            let expected = [("power.battery.power", watts), ("power.battery.temperature", 31.2)];
            Probe::open(&host, "power").read().assert(&expected);
        }
    }
    let laptop = battery(&[("status", "Discharging"), ("power_now", "7250000")]);
    laptop.open("power").read().assert(&[("power.battery.power", 7.25)]);
}

#[test]
fn a_current_that_cannot_be_trusted_gives_no_power() {
    for (status, current, reason) in
        [("Discharging", "-450", "microamperes"), ("Full", "20000", "neither charging")]
    {
        let readings =
            battery(&[("status", status), ("current_now", current)]).open("power").read();
        readings.assert_fails("power.battery.power", reason);
        readings.assert(&[("power.battery.voltage", 4.0)]);
    }
}

#[test]
fn hwmon_s_meters_are_named_by_their_labels() {
    let system = System::with(&[
        ("/sys/class/hwmon/hwmon2/name", "amdgpu\n"),
        ("/sys/class/hwmon/hwmon2/power1_average", "35000000\n"),
        ("/sys/class/hwmon/hwmon2/power1_label", "PPT\n"),
        ("/sys/class/hwmon/hwmon2/power1_cap", "200000000\n"),
        ("/sys/class/hwmon/hwmon2/temp1_input", "40000\n"),
    ]);
    for host in system.hosts() {
        let mut power = Probe::open(&host, "power");
        power.read().assert(&[("power.hwmon2.1", 35.0)]);
        let names: Vec<_> = power.0.catalog().metrics.iter().map(|metric| &metric.name).collect();
        assert_eq!(names, ["Power amdgpu PPT"]);
    }
}
