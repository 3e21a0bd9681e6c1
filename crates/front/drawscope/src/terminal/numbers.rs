//! Numbers as people read them. `--json` has them in full.

/// Three significant digits, in the unit that suits: "1.23 ms".
pub fn duration(ns: f64) -> String {
    let (unit, size) = unit_of(ns);
    format!("{:.*} {unit}", decimals(ns / size), ns / size)
}

/// Both ends in one unit, and with the decimals that tell them apart: "1.20 to 1.27 ms".
pub fn interval(low_ns: Option<f64>, high_ns: Option<f64>) -> Option<String> {
    let (low, high) = (low_ns?, high_ns?);
    let larger = low.abs().max(high.abs());
    let (unit, size) = unit_of(larger);
    let usual = decimals(larger / size);
    let ends = |decimals: usize| [low, high].map(|ns| format!("{:.decimals$}", ns / size));
    let apart = (usual..=4).map(ends).find(|[low, high]| low != high);
    let [low, high] = apart.unwrap_or_else(|| ends(usual));
    Some(format!("{low} to {high} {unit}"))
}

pub fn percent(share: f64) -> String {
    if share != 0.0 && share.abs() < 0.0005 {
        "<0.1%".to_owned()
    } else {
        format!("{:.1}%", 100.0 * share)
    }
}

/// With commas between thousands.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 draw", "1,200 draws".
pub fn counted(number: usize, one: &str, several: &str) -> String {
    format!("{} {}", count(number as u64), if number == 1 { one } else { several })
}

/// A counter's value: whole where it is whole or large, else to three digits.
pub fn amount(value: f64) -> String {
    if value >= 0.0 && (value.fract() == 0.0 || value >= 100.0) {
        count(value.round() as u64)
    } else if value.abs() < 1.0 {
        format!("{value:.3}")
    } else {
        format!("{value:.*}", decimals(value))
    }
}

fn unit_of(ns: f64) -> (&'static str, f64) {
    let units = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)];
    // What would round up to 1000 moves to the next unit.
    units.into_iter().find(|(_, size)| ns.abs() >= 0.9995 * size).unwrap_or(("ns", 1.0))
}

fn decimals(value: f64) -> usize {
    match value.abs() {
        99.95.. | 0.0 => 0,
        9.995.. => 1,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_keep_three_digits_across_units() {
        let shown = [0.0, 999.4, 999.6, 9_996.0, 1_234_567.0, -45_600.0, 2e12].map(duration);
        assert_eq!(
            shown,
            ["0 ns", "999 ns", "1.00 µs", "10.0 µs", "1.23 ms", "-45.6 µs", "2000 s"]
        );
    }

    #[test]
    fn an_interval_has_one_unit() {
        assert_eq!(interval(Some(950e3), Some(1.27e6)).unwrap(), "0.95 to 1.27 ms");
        assert_eq!(interval(Some(-12e3), Some(900.0)).unwrap(), "-12.0 to 0.9 µs");
        assert_eq!(interval(Some(3.7601e6), Some(3.7642e6)).unwrap(), "3.760 to 3.764 ms");
        assert_eq!(interval(None, Some(1.0)), None);
    }

    #[test]
    fn a_small_share_is_not_shown_as_none() {
        assert_eq!(
            [0.0, 0.0001, -0.0001, 0.1234].map(percent),
            ["0.0%", "<0.1%", "<0.1%", "12.3%"]
        );
    }
}
