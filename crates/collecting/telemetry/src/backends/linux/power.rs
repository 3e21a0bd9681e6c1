//! Batteries, and hwmon's power meters.

use super::gauges::{Formula, Gauge, Gauges, Input};
use crate::backend::key_word;
use crate::backends::Opened;
use crate::{Catalog, Host, Metric};

const SUPPLIES: &str = "/sys/class/power_supply";
const HWMON: &str = "/sys/class/hwmon";

pub fn open(host: &Host) -> Opened {
    let is_battery = |name: &String| {
        let texts = host.read_all(&["type", "scope"].map(|it| format!("{SUPPLIES}/{name}/{it}")));
        // The scope of a mouse's or a controller's battery is "Device".
        texts[0].as_deref() == Ok("Battery") && texts[1].as_deref() != Ok("Device")
    };
    let batteries: Vec<_> = host.list(SUPPLIES).into_iter().filter(is_battery).collect();
    let mut gauges = Vec::new();
    for name in &batteries {
        let (key, title) = match batteries.len() {
            1 => ("power.battery".to_owned(), "Battery".to_owned()),
            _ => (format!("power.battery_{}", key_word(name)), format!("Battery {name}")),
        };
        gauges.extend(battery(host, &format!("{SUPPLIES}/{name}"), &key, &title));
    }
    gauges.extend(host.list(HWMON).iter().flat_map(|chip| meters(host, chip)));
    if gauges.is_empty() {
        return Err(format!("{SUPPLIES} lists no battery, and {HWMON} no power meter"));
    }
    Ok(Box::new(Gauges::open(host, gauges, Catalog::default())))
}

fn battery(host: &Host, folder: &str, key: &str, title: &str) -> [Gauge; 5] {
    let file = |name: &str| format!("{folder}/{name}");
    let metric = |word: &str, unit, description: &str| {
        Metric::new(format!("{key}.{word}"), format!("{title} {word}"), unit).described(description)
    };
    // Drivers disagree on the sign of a current, so it comes from the status.
    let direction = Input::new(file("status"), 1.0, -1.0..=1.0).parsed_by(|status| match status {
        "Discharging" => Some(1.0),
        "Charging" => Some(-1.0),
        _ => Some(0.0),
    });
    let volts = Input::new(file("voltage_now"), 1e6, 1.0..=60.0);
    let amperes = Input::new(file("current_now"), 1e6, -50.0..=50.0);
    let power = metric("power", "W", "What the device draws from it; negative while it charges");
    // Phones that have a current also have a `power_now` that is stale, or in other units.
    let power = if host.read(&file("current_now")).is_ok() {
        let formula = Formula::Custom(|it| Ok(current(it)? * it[2]));
        Gauge::new(power, formula, [direction.clone(), amperes.clone(), volts.clone()])
    } else {
        let watts = Input::new(file("power_now"), 1e6, -1000.0..=1000.0);
        Gauge::new(power, Formula::Custom(directed), [direction.clone(), watts])
    };
    let detail = |metric: Metric, input| Gauge::new(metric.detail(), Formula::First, [input]);
    [
        power,
        Gauge::new(
            metric("current", "A", "Negative while it charges").detail(),
            Formula::Custom(current),
            [direction, amperes],
        ),
        detail(metric("voltage", "V", "At its terminals"), volts),
        detail(
            metric("charge", "%", "What is left"),
            Input::new(file("capacity"), 1.0, 0.0..=100.0),
        ),
        detail(
            metric("temperature", "°C", "By its own sensor"),
            Input::new(file("temp"), 10.0, -39.0..=100.0),
        ),
    ]
}

/// From the direction and the amperes.
fn current(numbers: &[f64]) -> Result<f64, String> {
    // No running device draws under 10 mA.
    if numbers[0] != 0.0 && numbers[1] != 0.0 && numbers[1].abs() < 0.01 {
        return Err("the battery's driver does not seem to report microamperes".to_owned());
    }
    directed(numbers)
}

/// From the direction and an amount.
fn directed(numbers: &[f64]) -> Result<f64, String> {
    if numbers[0] == 0.0 {
        return Err("the battery is neither charging nor discharging".to_owned());
    }
    Ok(numbers[0] * numbers[1].abs())
}

fn meters(host: &Host, chip: &str) -> Vec<Gauge> {
    let file = |name: &str| format!("{HWMON}/{chip}/{name}");
    let names = host.list(&format!("{HWMON}/{chip}"));
    let channel = |name: &String| {
        let channel = name.strip_suffix("_input").or_else(|| name.strip_suffix("_average"))?;
        channel.strip_prefix("power")?.parse::<u32>().ok()
    };
    let channels: std::collections::BTreeSet<u32> = names.iter().filter_map(channel).collect();
    let meter = |channel: u32| {
        let texts = host.read_all(&[file("name"), file(&format!("power{channel}_label"))]);
        let driver = texts[0].as_deref().unwrap_or(chip);
        let rail = texts[1].clone().unwrap_or_else(|_| channel.to_string());
        let key = format!("power.{}.{channel}", key_word(chip));
        let metric = Metric::new(key, format!("Power {driver} {rail}"), "W")
            .described("One of the board's power meters");
        let input = |end| Input::new(file(&format!("power{channel}_{end}")), 1e6, 0.0..=100_000.0);
        Gauge::new(metric, Formula::First, ["input", "average"].map(input))
    };
    channels.into_iter().map(meter).collect()
}
