//! Numbers as people read them, with about three significant digits.

pub fn number(value: f64) -> String {
    let decimals = match value.abs() {
        size if size >= 99.95 || value.fract() == 0.0 => return count(value),
        size if size >= 9.995 => 1,
        size if size >= 0.1 => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

/// Both ends of an interval, with as many more decimals as it takes to tell them apart.
pub fn ends(low: f64, high: f64) -> [String; 2] {
    let usual = [low, high].map(number);
    if usual[0] != usual[1] {
        return usual;
    }
    let shown = usual[0].split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let mut finer =
        (shown + 1..=4).map(|decimals| [low, high].map(|it| format!("{it:.decimals$}")));
    finer.find(|[low, high]| low != high).unwrap_or(usual)
}

/// A whole number with its thousands set apart.
pub fn count(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let mut text = String::from(if value <= -0.5 { "-" } else { "" });
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 {
        return "< 0.1%".to_owned();
    }
    let decimals = usize::from(share.abs() < 0.0995 && share != 0.0);
    format!("{:.decimals$}%", share * 100.0)
}

pub fn time(ns: f64) -> String {
    let (size, unit) = time_unit(ns);
    format!("{} {unit}", number(ns / size))
}

pub fn time_unit(ns: f64) -> (f64, &'static str) {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    units.into_iter().find(|(size, _)| ns.abs() >= *size).unwrap_or((1.0, "ns"))
}

pub fn bytes(bytes: f64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| bytes >= f64::from(*size)).unwrap_or((1, "B"));
    format!("{} {unit}", number(bytes / f64::from(size)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_an_interval_differ() {
        assert_eq!(ends(3.7601, 3.7642), ["3.760", "3.764"]);
        assert_eq!(ends(454.6, 455.4), ["454.6", "455.4"]);
        assert_eq!(ends(1.2, 1.34), ["1.20", "1.34"]);
        assert_eq!(ends(2.5, 2.5), ["2.50", "2.50"]);
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(
            [0.0123, 1.256, 12.56, 4.0, -1234567.8].map(number),
            ["0.012", "1.26", "12.6", "4", "-1,234,568"]
        );
        assert_eq!([0.0, 0.0001, 0.034, 0.34].map(percent), ["0%", "< 0.1%", "3.4%", "34%"]);
        assert_eq!([950.0, 1500.0, -2_345_678.0].map(time), ["950 ns", "1.50 µs", "-2.35 ms"]);
        assert_eq!([48.0, 3_670_016.0].map(bytes), ["48 B", "3.50 MiB"]);
    }
}
