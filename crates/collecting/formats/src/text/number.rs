//! Numbers as programs and spreadsheets of any locale write them.

use crate::error::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

/// Stand-ins for "no value", including what a spreadsheet makes of a division by zero.
const MISSING: &[&str] =
    &["", "nan", "inf", "infinity", "∞", "n/a", "na", "null", "#n/a", "#div/0!", "#num!"];
const GROUPING_SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

fn is_missing(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+']);
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(unsigned))
}

/// "1,234" and "1.234" are a thousand in one locale and one in another.
fn is_ambiguous(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+']).split_once(['.', ',']).is_some_and(|(before, after)| {
        after.len() == 3
            && (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && digits(before)
            && digits(after)
    })
}

/// The decimal mark that a number must have been written with, if it shows.
pub(crate) fn decimal_mark_of(text: &str) -> Option<DecimalMark> {
    let reads = |mark| with_mark(text, mark).is_some();
    match (reads(DecimalMark::Point), reads(DecimalMark::Comma)) {
        (true, false) => Some(DecimalMark::Point),
        (false, true) => Some(DecimalMark::Comma),
        _ => None,
    }
}

fn with_mark(text: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(decimal).map_or((text, None), |(a, b)| (a, Some(b)));
    let groups: Vec<&str> =
        whole.split(|c| c == grouping || GROUPING_SPACES.contains(&c)).collect();
    if let [first, rest @ ..] = groups.as_slice()
        && !rest.is_empty()
    {
        let first = first.trim_start_matches(['-', '+']);
        let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
        if !(1..=3).contains(&first.len()) || first.starts_with('0') || !rest.iter().all(is_group) {
            return None;
        }
    }
    let fraction = fraction.map(|digits| format!(".{digits}")).unwrap_or_default();
    (groups.concat() + &fraction).parse().ok()
}

/// `None` is a missing value. `mark` is asked only when the text could be read in two ways.
pub(crate) fn real(
    text: &str,
    mark: impl FnOnce() -> Option<DecimalMark>,
) -> Result<Option<f64>, String> {
    let text = text.trim();
    let value = if is_ambiguous(text) {
        let unclear = || {
            let text = quoted(text);
            format!("{text} could be a fraction or thousands: save it without thousands separators")
        };
        with_mark(text, mark().ok_or_else(unclear)?)
    } else if let Ok(value) = text.parse() {
        Some(value)
    } else if is_missing(text) {
        return Ok(None);
    } else {
        with_mark(text, DecimalMark::Point).or_else(|| with_mark(text, DecimalMark::Comma))
    };
    let value = value.ok_or_else(|| format!("{} is not a number", quoted(text)))?;
    Ok(value.is_finite().then_some(value))
}

/// Decimal, `0x` hexadecimal, or a real number without a fraction.
pub(crate) fn whole<T: TryFrom<i128>>(
    text: &str,
    mark: impl FnOnce() -> Option<DecimalMark>,
) -> Result<Option<T>, String> {
    let text = text.trim();
    let exact = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    };
    match exact {
        Some(value) => narrow(value).map(Some),
        None => real(text, mark)?.map(whole_of_real).transpose(),
    }
}

pub(crate) fn whole_of_real<T: TryFrom<i128>>(value: f64) -> Result<T, String> {
    if value.fract() != 0.0 {
        return Err(format!("{value} is not a whole number"));
    }
    T::try_from(value as i128).map_err(|_| format!("{value:?} is out of range"))
}

pub(crate) fn narrow<T: TryFrom<i128>>(value: i128) -> Result<T, String> {
    T::try_from(value).map_err(|_| format!("{value} is out of range"))
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn numbers_of_every_locale_have_their_value() {
        for (text, value) in [
            ("1.5E-05", 1.5e-5),
            ("1,5E-05", 1.5e-5),
            ("74,25", 74.25),
            ("0,125", 0.125),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("-1,234,567", -1_234_567.0),
            ("1.234.567", 1_234_567.0),
        ] {
            assert_eq!(real(text, || None), Ok(Some(value)), "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_need_the_rest_of_the_file() {
        assert_eq!(real("9,000", || Some(Point)), Ok(Some(9000.0)));
        assert_eq!(real("9,000", || Some(Comma)), Ok(Some(9.0)));
        assert_eq!(real("9.000", || Some(Comma)), Ok(Some(9000.0)));
        assert!(real("9,000", || None).unwrap_err().contains("thousands"));
    }

    #[test]
    fn what_is_not_finite_is_missing_and_what_is_no_number_is_refused() {
        for text in ["", "NaN", "∞", "-∞", "Infinity", "-inf", "N/A", "1e999", "#DIV/0!"] {
            assert_eq!(real(text, || None), Ok(None), "{text}");
        }
        for text in ["about 3", "1,2,3", "12 34", "1.2.3", "3 %"] {
            assert!(real(text, || None).is_err(), "{text}");
        }
    }

    #[test]
    fn whole_numbers_keep_all_their_bits() {
        assert_eq!(whole("18446744073709551615", || None), Ok(Some(u64::MAX)));
        assert_eq!(whole("12.0", || None), Ok(Some(12u32)));
        assert_eq!(whole("0x51", || None), Ok(Some(0x51u32)));
        assert!(whole::<u32>("-1", || None).is_err());
        assert!(whole::<u32>("1.5", || None).is_err());
    }
}
