use crate::system::{Probe, System};

const CPU: &str = "/sys/devices/system/cpu";

fn idle(cores: u32) -> String {
    (0..cores).map(|core| format!("cpu{core} 0 0 0 0 0 0 0 0 0 0\n")).collect()
}

#[test]
fn shares_count_guest_time_once_and_the_total_weighs_cores_by_capacity() {
    let system = System::with(&[
        (&format!("{CPU}/cpu0/cpu_capacity"), "256\n"),
        (&format!("{CPU}/cpu1/cpu_capacity"), "768\n"),
    ]);
    system.write("/proc/stat", &idle(2));
    for host in system.hosts() {
        system.write("/proc/stat", &idle(2));
        let mut cpu = Probe::open(&host, "cpu");
        system.write(
            "/proc/stat",
            "cpu  9 9 9 9\ncpu0 30 5 5 30 10 4 6 10 25 5\ncpu1 20 0 0 80 0 0 0 0 0 0\nintr 1 2\n",
        );
        cpu.read().assert(&[
            ("cpu.0.load", 60.0),
            ("cpu.0.steal", 10.0),
            ("cpu.0.effective_utilization", 50.0),
            ("cpu.1.load", 20.0),
            ("cpu.load", 30.0),
            ("cpu.effective_utilization", 27.5),
        ]);
        assert!(cpu.read().0.is_empty(), "no tick has passed, which is not a load of 0");
    }
}

#[test]
fn one_core_or_three_hundred_need_no_capacity() {
    for (count, list) in [(1, "0\n"), (300, "0-299\n")] {
        let system =
            System::with(&[(&format!("{CPU}/present"), list), ("/proc/stat", &idle(count))]);
        let mut cpu = system.open("cpu");
        system.write("/proc/stat", &idle(count).replace(" 0 0 0 0 0 0 0 0 0 0", " 1 0 0 3"));
        cpu.read().assert(&[("cpu.load", 25.0), (&format!("cpu.{}.load", count - 1), 25.0)]);
    }
}

#[test]
fn a_core_that_is_offline_has_no_load_and_comes_back_without_a_jump() {
    let clock = |core: u32| format!("{CPU}/cpu{core}/cpufreq/scaling_cur_freq");
    let system = System::with(&[
        (&format!("{CPU}/present"), "0-1\n"),
        (&format!("{CPU}/online"), "0\n"),
        (&clock(0), "300000\n"),
        ("/proc/stat", &idle(1)),
    ]);
    let mut cpu = system.open("cpu");
    let mut after = |stat| {
        system.write("/proc/stat", stat);
        cpu.read()
    };
    let offline = after("cpu0 5 0 0 5\n");
    offline.assert(&[("cpu.load", 50.0), ("cpu.frequency", 300.0)]);
    offline.assert_fails("cpu.1.load", "core 1 is offline");
    offline.assert_fails("cpu.1.frequency", "there is no");

    system.write(&clock(1), "900000\n");
    let back = after("cpu0 5 0 0 15\ncpu1 9000 0 0 500\n");
    back.assert(&[("cpu.load", 0.0), ("cpu.1.frequency", 900.0), ("cpu.frequency", 600.0)]);
    assert!(!back.0.contains_key("cpu.1.load"));
    after("cpu0 5 0 0 25\ncpu1 9010 0 0 500\n")
        .assert(&[("cpu.1.load", 100.0), ("cpu.load", 50.0)]);
    assert!(!after("cpu0 5 0 0 35\ncpu1 9020 0 0 7\n").0.contains_key("cpu.1.load"));

    let odd = after("cpu0 5 0 0 45\ncpu1 x y z\n");
    odd.assert(&[("cpu.0.load", 0.0)]);
    odd.assert_fails("cpu.1.load", "odd line");
}

#[test]
fn the_dcvs_limit_is_in_kilohertz_and_absent_until_it_is_set() {
    let limit = format!("{CPU}/cpu0/dcvsh_freq_limit");
    let system = System::with(&[("/proc/stat", &idle(2)), (&limit, "4294967295\n")]);
    let mut cpu = system.open("cpu");
    cpu.assert_lacks("cpu.1.dcvs_limit", "there is no");
    cpu.read().assert_fails("cpu.0.dcvs_limit", "no limit is set");
    system.write(&limit, "1804800\n");
    cpu.read().assert(&[("cpu.0.dcvs_limit", 1804.8)]);
}

#[test]
fn with_no_files_it_names_the_one_that_it_needs() {
    assert_eq!(System::with(&[]).refusal("cpu"), "there is no /proc/stat");
}

#[test]
#[cfg(target_os = "linux")]
fn this_machine_shows_the_work_of_a_thread_that_spins() {
    let mut cpu = Probe::open(&drawscope_telemetry::Host::under("/"), "cpu");
    let own_ticks = || {
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
        fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    let before = own_ticks();
    while own_ticks() < before + 10 {}
    let readings = cpu.read().0;
    let loads = readings.iter().filter(|(key, _)| key.ends_with(".load")).flat_map(|(_, it)| it);
    assert!(loads.clone().count() >= 2 && loads.clone().all(|it| (0.0..=100.001).contains(it)));
    assert!(readings["cpu.load"].clone().unwrap() > 0.0);
}
