//! The numbers that a chat has seen, against which its answer is checked.

use serde_json::Value;

use super::numbers::{Kind, Number, UNITS, numbers, unit_at};
use super::sentences::NUMBER_WORDS;
use super::{is_factor, sql_constants};

const NAMES: &[&str] = &["id", "ids", "rank", "index", "offset", "revision", "binding"];
const COUNTS: &[&str] = &["n", "count", "draws", "width", "height", "fragments", "vertices"];
/// Their unit stands elsewhere in a tool's result.
const COSTS: &[&str] = &["base", "new", "delta", "cost", "value"];
const INTERVAL: &[&str] = &["interval", "confidence", "CI", "置信"];

/// Each is without its sign, and in nanoseconds, bytes or percent if it is of such a kind.
#[derive(Default)]
pub struct Evidence(Vec<(Kind, f64)>);

/// Where a result came from.
#[derive(Default)]
struct Call {
    /// The model names a query's columns, and need not name their units.
    is_query: bool,
    /// What the model wrote is no evidence when it comes back as a value, or in a text.
    constants: Vec<f64>,
    /// With whether each has a unit.
    written: Vec<(f64, bool)>,
}

impl Evidence {
    pub fn add_text(&mut self, text: &str) {
        self.read_text(text, &Call::default());
    }

    /// Add them in order. A query that computes with a number of the model's own adds nothing.
    pub fn add_result(&mut self, arguments: &Value, result: &Value) {
        let sql = arguments["sql"].as_str();
        let constants = sql.map(sql_constants).unwrap_or_default();
        let inputs: Vec<f64> = constants.iter().copied().filter(|it| !is_factor(*it)).collect();
        // A model may round what it copies to four digits.
        let is_known = |input: &f64| self.backs(*input, input * 1e-3, None);
        let reads = sql.is_none_or(|sql| sql.to_lowercase().contains("from"));
        if inputs.iter().all(is_known) && (reads || !inputs.is_empty()) {
            let text = arguments.to_string();
            let written = numbers(&text).map(|it| (it.value, unit_at(it.rest).is_some())).collect();
            self.read("", result, &Call { is_query: sql.is_some(), constants, written });
        }
    }

    /// The figures in `text` that no number of their kind rounds to.
    ///
    /// A match shows that the number occurs in the data, and not that it is said of the right thing.
    pub fn unsupported(&self, text: &str) -> Vec<String> {
        let is_invented = |number @ Number { value, precision, rest, .. }: &Number| {
            let unit = unit_at(rest).map(|(unit, _)| (unit.kind, unit.scales));
            // A small whole number with no unit is a rank, a count or a place in a list.
            let is_small = unit.is_none() && *precision == 1.0 && *value < 1000.0;
            !(is_small || is_interval(number) || self.backs(*value, *precision, unit))
        };
        let figure = |written: &str, rest: &str| {
            let unit = unit_at(rest).map_or("", |(_, unit)| unit);
            format!("{written} {unit}").replace(" %", "%").trim_end().to_owned()
        };
        let in_digits = numbers(text).filter(is_invented).map(|it| figure(it.written, it.rest));
        let in_words = text.match_indices(' ').filter_map(|(at, _)| {
            let word = text[..at].rsplit(|it: char| !it.is_alphabetic()).next()?;
            let is_number = NUMBER_WORDS.contains(&word.to_lowercase().as_str());
            let is_measure = unit_at(&text[at..])?.0.kind != Kind::Plain;
            (is_number && is_measure).then(|| figure(word, &text[at..]))
        });
        let mut missing = Vec::new();
        for figure in in_digits.chain(in_words) {
            if !missing.contains(&figure) {
                missing.push(figure);
            }
        }
        missing
    }

    fn backs(&self, value: f64, precision: f64, unit: Option<(Kind, &[f64])>) -> bool {
        self.0.iter().any(|&(kind, known)| {
            let rounds = |scale: &f64| (known / scale - value).abs() <= precision * 0.500_001;
            let Some((wanted, scales)) = unit else {
                // A table has its units in its head.
                let of_kind = UNITS.iter().filter(|it| it.kind == kind).flat_map(|it| it.scales);
                return of_kind.chain([&1.0]).any(rounds)
                    || (kind == Kind::Percent && rounds(&1e2));
            };
            match kind {
                Kind::Unknown if wanted == Kind::Percent && rounds(&0.01) => true,
                // A query that changes a unit leaves a fraction, where a count has none.
                Kind::Unknown if known.fract() != 0.0 && rounds(&1.0) => true,
                Kind::Unknown => wanted != Kind::Percent && scales.iter().any(rounds),
                Kind::Clocks | Kind::Size if wanted == Kind::Plain && scales != [1.0] => {
                    scales.iter().any(rounds)
                }
                _ => kind == wanted && scales.iter().any(rounds),
            }
        })
    }

    fn read(&mut self, key: &str, value: &Value, call: &Call) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, it)| self.read(key, it, call)),
            Value::Array(items) => items.iter().for_each(|it| self.read(key, it, call)),
            Value::String(text) => self.read_text(text, call),
            Value::Number(number) => {
                let number = number.as_f64().unwrap_or_default().abs();
                let (kind, scales) = measure_of(key, number, call.is_query);
                if !call.constants.contains(&number) {
                    self.0.extend(scales.iter().map(|scale| (kind, number * scale)));
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn read_text(&mut self, text: &str, call: &Call) {
        for Number { value, rest, .. } in numbers(text) {
            let is_echo = call.written.contains(&(value, unit_at(rest).is_some()));
            let (kind, scales) =
                unit_at(rest).map_or((Kind::Plain, &[1.0][..]), |(it, _)| (it.kind, it.scales));
            self.0.extend(scales.iter().filter(|_| !is_echo).map(|scale| (kind, value * scale)));
        }
    }
}

/// By the words of a field's name, such as `gpu_ns_low`. A column may be named by its expression.
fn measure_of(key: &str, number: f64, is_query: bool) -> (Kind, &'static [f64]) {
    let key = key.to_lowercase();
    let words: Vec<_> = key.split(|it: char| !it.is_alphanumeric()).collect();
    let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
    let named = |word: &&str| {
        let in_capitals = || UNITS.iter().find(|it| it.spellings[0].eq_ignore_ascii_case(word));
        let unit = unit_at(word).map(|it| it.0).or_else(in_capitals);
        unit.filter(|it| word.len() > 1 && it.kind != Kind::Plain)
    };
    match words.iter().rev().find_map(named) {
        _ if key.replace("(*)", "").contains(['/', '*']) => (Kind::Unknown, &[1.0]),
        Some(unit) => (unit.kind, unit.scales),
        None if has(&["share"]) && (number <= 1.0 || !is_query) => (Kind::Percent, &[100.0]),
        None if has(&["share", "percentage"]) => (Kind::Percent, &[1.0]),
        None if has(COUNTS) => (Kind::Plain, &[1.0]),
        None if has(NAMES) => (Kind::Name, &[1.0]),
        None if has(COSTS) || is_query => (Kind::Unknown, &[1.0]),
        None => (Kind::Plain, &[1.0]),
    }
}

/// Every interval is one of 95%, which no result says.
fn is_interval(Number { before, value, rest, .. }: &Number) -> bool {
    let after = rest.trim_start_matches([' ', '%', '％']);
    let before = before.trim_end_matches([' ', '(', ',']);
    *value == 95.0 && INTERVAL.iter().any(|it| after.starts_with(it) || before.ends_with(it))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn draws() -> Evidence {
        let mut evidence = Evidence::default();
        let draw = json!({
            "gpu_ns": 4126000.5, "share": 0.6297, "api_ids": [3, 1345], "clocks": 18250, "rank": 2,
            "fragments": 7000000, "gpu_bytes": 67108864, "why": "It is 717 µs faster.",
        });
        evidence.add_result(&json!({"snapshot_id": 1}), &draw);
        evidence
    }

    #[test]
    fn a_figure_needs_a_number_in_the_data_that_rounds_to_it() {
        let right = "1. Draw 1345: 4.13 ms (4,126 µs), 63% or 63.0 %, 18,250 clocks, 18k, R16G16, \
                     1.3.2, 7M fragments, 64 MB, 0.72 ms, | 4.13 |, a 95% interval.";
        assert_eq!(draws().unsupported(right), [""; 0]);
        let wrong = "It takes 4.12 ms, or 4.13 µs: 64%, 18,251 clocks, 4.12 ms again, and 0.9.";
        assert_eq!(
            draws().unsupported(wrong),
            ["4.12 ms", "4.13 µs", "64%", "18,251 clocks", "0.9"]
        );
    }

    #[test]
    fn an_id_a_rank_or_a_count_backs_no_time_share_or_size() {
        for figure in
            ["3 ms", "7 ms", "2 GB", "7 MB", "2%", "95%", "3 x", "3 milliseconds", "ten ms"]
        {
            assert_eq!(draws().unsupported(&format!("It saves {figure}.")), [figure]);
        }
        assert_eq!(draws().unsupported("**3** ms, 2毫秒"), ["3 ms", "2 毫秒"]);
    }

    #[test]
    fn a_query_is_evidence_only_for_what_it_got_from_the_data() {
        let is_backed = |sql: &str, row: Value, figure: &str| {
            let mut evidence = draws();
            evidence.add_result(&json!({"sql": sql}), &json!({"data": [row]}));
            evidence.unsupported(figure).is_empty()
        };
        let time = json!({"gpu_ns": 123456789});
        assert!(is_backed("SELECT gpu_ns FROM draws WHERE id = 777", time.clone(), "123 ms"));
        for sql in [
            "SELECT 123456789",
            "SELECT 123456788 + 1 FROM draws",
            "SELECT gpu_ns * 0.3 FROM draws",
        ] {
            assert!(!is_backed(sql, time.clone(), "123 ms"), "{sql}");
        }
        assert!(is_backed("SELECT sum(gpu_ns) / 1e6 a FROM draws", json!({"a": 8.25}), "8.25 ms"));
        assert!(is_backed("SELECT 717000 / 4126000.5 a", json!({"a": 0.1738}), "17%"));
        assert!(!is_backed("SELECT count(*) a FROM draws", json!({"a": 9}), "9 ms"));
        assert!(!is_backed("SELECT 9 ms FROM draws", json!({"ms": 9}), "9 ms"));
        assert!(!is_backed("SELECT 3 * 3 ms", json!({"ms": 9}), "9 ms"));
        assert!(!is_backed("SELECT '9 ms' a FROM draws", json!({"a": "9 ms"}), "9 ms"));
    }
}
