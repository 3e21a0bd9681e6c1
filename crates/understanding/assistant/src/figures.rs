//! Keeps a model's own figures from passing for measurements.

/// "One" is left out: it is far more often a pronoun.
#[rustfmt::skip]
const NUMBER_WORDS: &[&str] = &[
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
    "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred", "thousand",
    "million", "billion", "dozen", "half", "halve", "halving", "third", "quarter", "fifth", "tenth",
    "twice", "double", "triple", "percent", "millisecond", "microsecond", "nanosecond", "ms", "fps",
];
/// They name a way of working, and no amount.
const NOT_AMOUNTS: &[&str] = &["half precision", "half-precision", "half float", "half-float"];
const NUMBER_SIGNS: &[&str] = &["%", "％", "倍", "一半", "减半", "分之", "毫秒", "微秒", "纳秒"];
const CHINESE_NUMERALS: &str = "二两三四五六七八九十百千万亿";

/// What a measured value is divided by to be shown in a unit.
#[rustfmt::skip]
const UNITS: &[(&str, &[f64])] = &[
    ("ms", &[1e6]), ("µs", &[1e3]), ("μs", &[1e3]), ("us", &[1e3]), ("ns", &[]), ("s", &[1e9]),
    ("%", &[0.01]), ("x", &[]), ("×", &[]), ("clocks", &[]), ("fps", &[]),
    ("k", &[1e3]), ("K", &[1e3]), ("M", &[1e6]), ("million", &[1e6]), ("billion", &[1e9]),
    ("KB", &[1e3, 1024.0]), ("kB", &[1e3]), ("KiB", &[1024.0]),
    ("MB", &[1e6, 1_048_576.0]), ("MiB", &[1_048_576.0]),
    ("GB", &[1e9, 1_073_741_824.0]), ("GiB", &[1_073_741_824.0]),
];

/// Drops each sentence that gives an amount. A name with digits may stay if `data` has it.
pub fn without_figures(text: &str, data: &str) -> String {
    let has_figure = |sentence: &str| {
        let lower = NOT_AMOUNTS.iter().fold(sentence.to_lowercase(), |it, no| it.replace(no, ""));
        let is_amount = |word: &str| {
            let stems = [Some(word), word.strip_suffix('s'), word.strip_suffix('d')];
            stems.iter().flatten().any(|stem| NUMBER_WORDS.contains(stem))
        };
        let is_name = |word: &str| {
            ["2D", "3D"].contains(&word)
                || (word.starts_with(char::is_alphabetic) && words(data).any(|it| it == word))
        };
        let chinese = sentence.replace("三角", "").replace("四边", "");
        words(&lower).any(is_amount)
            || words(sentence).any(|word| word.contains(char::is_numeric) && !is_name(word))
            || sentence.contains(|it: char| it.is_numeric() && !it.is_ascii())
            || NUMBER_SIGNS.iter().any(|sign| sentence.contains(sign))
            || chinese.contains(|it| CHINESE_NUMERALS.contains(it))
    };
    sentences(text).filter(|it| !has_figure(it)).collect::<String>().trim().to_owned()
}

/// The figures in `text` that no number in `evidence` rounds to, as it is or in the figure's unit.
///
/// A match shows that the number occurs in the data, and not that it is said of the right thing.
pub fn unsupported(text: &str, evidence: &str) -> Vec<String> {
    let known: Vec<f64> =
        numbers(evidence, false).chain(numbers(evidence, true)).map(|it| it.value).collect();
    let mut missing = Vec::new();
    for Number { written, value, precision, rest } in numbers(text, true) {
        let rest = rest.trim_start_matches([' ', '\u{a0}', '\u{202f}']);
        let unit = UNITS.iter().find(|(unit, _)| {
            rest.strip_prefix(unit)
                .is_some_and(|it| !it.starts_with(|c: char| c.is_ascii_alphanumeric()))
        });
        // A small whole number with no unit is a rank, a count or a place in a list.
        if unit.is_none() && precision == 1.0 && value < 1000.0 {
            continue;
        }
        let (unit, scales) = unit.copied().unwrap_or_default();
        let rounds_to_it = |it: f64| (it - value).abs() <= precision * 0.500_001;
        let is_known = |it: &f64| scales.iter().chain([&1.0]).any(|scale| rounds_to_it(it / scale));
        let figure = format!("{written} {unit}").replace(" %", "%").trim_end().to_owned();
        if !known.iter().any(is_known) && !missing.contains(&figure) {
            missing.push(figure);
        }
    }
    missing
}

struct Number<'a> {
    written: &'a str,
    value: f64,
    /// The worth of its last digit.
    precision: f64,
    rest: &'a str,
}

/// Those that are not part of a name. In JSON a comma parts numbers, and in prose it groups digits.
fn numbers(text: &str, has_groups: bool) -> impl Iterator<Item = Number<'_>> {
    let bytes = text.as_bytes();
    let digits =
        move |from: usize| bytes[from..].iter().take_while(|it| it.is_ascii_digit()).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
            at = start + digits(start);
            while has_groups && bytes.get(at) == Some(&b',') && digits(at + 1) == 3 {
                at += 4;
            }
            let decimals = if bytes.get(at) == Some(&b'.') { digits(at + 1) } else { 0 };
            at += decimals + usize::from(decimals > 0);
            let end = at;
            // A version or an address goes on with more dots.
            while bytes.get(at) == Some(&b'.') && digits(at + 1) > 0 {
                at += 1 + digits(at + 1);
            }
            let (before, written, rest) = (&text[..start], &text[start..at], &text[at..]);
            let is_name =
                at > end || before.ends_with(|it: char| it.is_ascii_alphabetic() || it == '_');
            if let Some(value) = written.replace(',', "").parse().ok().filter(|_| !is_name) {
                return Some(Number {
                    written,
                    value,
                    precision: 0.1f64.powi(decimals as i32),
                    rest,
                });
            }
        }
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// They join up to the whole text.
fn sentences(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let ends = [". ", "! ", "? ", "\n", "。", "！", "？"].iter();
        let end = ends.filter_map(|end| Some(rest.find(end)? + end.len())).min();
        let sentence;
        (sentence, rest) = rest.split_at(end.unwrap_or(rest.len()));
        (!sentence.is_empty()).then_some(sentence)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_with_amounts_go_and_names_stay() {
        let kept = "Rock01 is a 3D mesh. Use half precision.";
        for amount in [
            "It saves 1.25 ms.",
            "That is Forty percent.",
            "It halves the cost.",
            "It is 4x slower.",
            "Rock02 too.",
            "About ½ of it.",
            "可节省三成。",
        ] {
            assert_eq!(without_figures(&format!("{kept} {amount}"), "Rock01 4x 1.25 ms"), kept);
        }
        assert_eq!(without_figures("三角形太多。可省一半。", ""), "三角形太多。");
    }

    #[test]
    fn a_figure_needs_a_number_in_the_data_that_rounds_to_it() {
        let evidence = r#"{"gpu_ns":4126000.5,"share":0.6297,"ids":[120,345],"clocks":18250}"#;
        let right =
            "1. Draw 345: 4.13 ms (4,126 µs), 63% or 63.0 %, 18,250 clocks, 18k, R16G16, 1.3.2.";
        assert_eq!(unsupported(right, evidence), [""; 0]);
        let wrong = "It takes 4.12 ms, or 4.13 µs: 64%, 18,251 clocks, 4.12 ms again, and 0.7.";
        assert_eq!(
            unsupported(wrong, evidence),
            ["4.12 ms", "4.13 µs", "64%", "18,251 clocks", "0.7"]
        );
    }
}
