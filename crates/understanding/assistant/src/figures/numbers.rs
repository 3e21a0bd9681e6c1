//! Finds the numbers in a text, with their units.

use self::Kind::*;

/// What a number measures.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Time,
    Size,
    Percent,
    Clocks,
    FrameRate,
    /// A count or a ratio.
    Plain,
    /// An id, a rank or a place in a list.
    Name,
    /// A result that does not say.
    Unknown,
}

pub struct Unit {
    pub kind: Kind,
    /// Its worth in nanoseconds, bytes, percent or ones. People mean either of two by "MB".
    pub scales: &'static [f64],
    /// Each may take a plural's "s", if it is a word.
    pub spellings: &'static [&'static str],
}

#[rustfmt::skip]
pub const UNITS: &[Unit] = &[
    unit(Time, &[1.0], &["ns", "nanosecond", "纳秒"]),
    unit(Time, &[1e3], &["µs", "μs", "us", "microsecond", "微秒"]),
    unit(Time, &[1e6], &["ms", "msec", "millisecond", "毫秒"]),
    unit(Time, &[1e9], &["s", "sec", "second", "秒"]),
    unit(Size, &[1.0], &["B", "byte"]),
    unit(Size, &[1e3, 1024.0], &["KB", "kB", "KiB", "kilobyte"]),
    unit(Size, &[1e6, 1_048_576.0], &["MB", "MiB", "megabyte"]),
    unit(Size, &[1e9, 1_073_741_824.0], &["GB", "GiB", "gigabyte"]),
    unit(Percent, &[1.0], &["%", "％", "percent", "per cent", "pct"]),
    unit(Clocks, &[1.0], &["clock", "cycle"]),
    unit(FrameRate, &[1.0], &["fps", "FPS"]),
    unit(Plain, &[1.0], &["x", "×", "倍"]),
    unit(Plain, &[1e3], &["k", "K", "thousand"]),
    unit(Plain, &[1e6], &["M", "million"]),
    unit(Plain, &[1e9], &["billion"]),
];

const fn unit(kind: Kind, scales: &'static [f64], spellings: &'static [&'static str]) -> Unit {
    Unit { kind, scales, spellings }
}

/// The unit with which `text` begins, and how it is written there.
pub fn unit_at(text: &str) -> Option<(&'static Unit, &str)> {
    let text = text.trim_start_matches([' ', '\u{a0}', '\u{202f}', '*', '`']);
    let written = |spelling: &&str| {
        let rest = text.strip_prefix(spelling)?;
        let rest = rest.strip_prefix('s').filter(|_| spelling.len() > 2).unwrap_or(rest);
        let is_word = spelling.ends_with(|it: char| it.is_ascii_alphabetic() || it == '×');
        let goes_on = is_word && rest.starts_with(|it: char| it.is_ascii_alphanumeric());
        (!goes_on).then(|| &text[..text.len() - rest.len()])
    };
    UNITS.iter().find_map(|unit| Some((unit, unit.spellings.iter().find_map(written)?)))
}

pub struct Number<'a> {
    pub before: &'a str,
    pub written: &'a str,
    pub rest: &'a str,
    pub value: f64,
    /// The worth of its last digit.
    pub precision: f64,
}

/// Those that are not part of a name.
pub fn numbers(text: &str) -> impl Iterator<Item = Number<'_>> {
    let bytes = text.as_bytes();
    let digits =
        move |from: usize| bytes[from..].iter().take_while(|it| it.is_ascii_digit()).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
            at = start + digits(start);
            while bytes.get(at) == Some(&b',') && digits(at + 1) == 3 {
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
                    before,
                    written,
                    value,
                    precision: 0.1f64.powi(decimals as i32),
                    rest,
                });
            }
        }
    })
}
