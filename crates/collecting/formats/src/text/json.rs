//! JSON as .NET and Python write it: with `NaN`, with `12.0` for 12, and with numbers as text.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use super::number::{self, DecimalMark};
use crate::error::{Error, Result};

/// Begins the cause of an error about a whole entry of a list, not about one member.
pub(crate) const ENTRY: &str = "entry";

pub(crate) fn parse<T: DeserializeOwned>(text: &str, place: impl Display) -> Result<T> {
    parse_with(&without_non_finite(text), place, PhantomData)
}

/// `text` has been through [`without_non_finite`].
pub(crate) fn parse_with<'a, S: DeserializeSeed<'a>>(
    text: &'a str,
    place: impl Display,
    seed: S,
) -> Result<S::Value> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let parsed = seed.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    parsed.map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let whole = error.to_string();
        let cause = whole.trim_end_matches(&format!(" at line {line} column {column}"));
        let mut place = format!("{place}, line {line}, column {column}");
        if error.is_eof() {
            return Error::at(place, "the JSON ends too early: the file is cut off");
        }
        if error.is_syntax() {
            return Error::at(place, format!("this is not valid JSON ({cause})"));
        }
        if let Some(member) =
            member_before(text, line, column).filter(|_| !cause.starts_with(ENTRY))
        {
            place += &format!(", member {member}");
        }
        Error::at(place, cause)
    })
}

/// The name of the member whose value ends at a position. The position of an error in an object's
/// last member is after the closing brace.
fn member_before(text: &str, line: usize, column: usize) -> Option<String> {
    let line_start: usize =
        text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let before = text.get(..line_start + column)?;
    let (name, value) = before.strip_suffix('}').unwrap_or(before).rsplit_once("\":")?;
    let is_inside = !value.contains(['}', ']']);
    is_inside.then(|| name.rsplit('"').next().map(crate::error::quoted))?
}

/// Python writes `NaN` and `Infinity` bare, which JSON forbids. They become `null`.
pub(crate) fn without_non_finite(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !WORDS[..2].iter().any(|word| text.contains(word)) {
        return Cow::Borrowed(text);
    }
    let mut clean = String::with_capacity(text.len());
    let (mut copied, mut in_string, mut is_escaped) = (0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            b'N' | b'I' | b'-' if !in_string && at >= copied => {
                if let Some(word) = WORDS.iter().find(|word| text[at..].starts_with(**word)) {
                    clean += &text[copied..at];
                    clean += "null";
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    Cow::Owned(clean + &text[copied..])
}

/// Any JSON value that is not a list or an object.
pub(crate) enum Scalar<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Real(f64),
    Text(Cow<'a, str>),
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl<'de> Visitor<'de> for ScalarVisitor {
    type Value = Scalar<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number or text")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Scalar::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Scalar::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Scalar::Real(value))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.to_owned().into()))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Whole<T>(pub Option<T>);

impl<'de, T: TryFrom<i128>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let value = match Scalar::deserialize(reader)? {
            Scalar::Null => Ok(None),
            Scalar::Bool(value) => Err(format!("{value} is not a number")),
            Scalar::Integer(value) => number::narrow(value).map(Some),
            Scalar::Real(value) => number::whole_of_real(value).map(Some),
            Scalar::Text(text) => number::whole(&text, || Some(DecimalMark::Point)),
        };
        value.map(Self).map_err(de::Error::custom)
    }
}

impl<T: Default + PartialEq> Whole<T> {
    pub fn or_zero(self) -> T {
        self.0.unwrap_or_default()
    }

    /// For an id or a size, where 0 stands for none.
    pub fn non_zero(self) -> Option<T> {
        self.0.filter(|value| *value != T::default())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Real(pub Option<f64>);

impl<'de> Deserialize<'de> for Real {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let value = match Scalar::deserialize(reader)? {
            Scalar::Null => Ok(None),
            Scalar::Bool(value) => Err(format!("{value} is not a number")),
            Scalar::Integer(value) => Ok(Some(value as f64)),
            Scalar::Real(value) => Ok(Some(value)),
            Scalar::Text(text) => number::real(&text, || Some(DecimalMark::Point)),
        };
        value.map(Self).map_err(de::Error::custom)
    }
}

/// Empty for `null`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Ok(Self(match Scalar::deserialize(reader)? {
            Scalar::Null => "".into(),
            Scalar::Bool(value) => value.to_string().into(),
            Scalar::Integer(value) => value.to_string().into(),
            Scalar::Real(value) => value.to_string().into(),
            Scalar::Text(text) => text,
        }))
    }
}

impl Text<'_> {
    pub fn trimmed(&self) -> &str {
        self.0.trim()
    }

    pub fn non_empty(&self) -> Option<String> {
        Some(self.trimmed()).filter(|text| !text.is_empty()).map(str::to_owned)
    }
}

/// Empty for `null`.
#[derive(Clone, Debug)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Ok(Self(Option::deserialize(reader)?.unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_nan_becomes_null_and_text_is_left_alone() {
        let text = r#"[NaN, -Infinity, Infinity, -1, "NaN \" Infinity", "\\", NaN]"#;
        let clean = r#"[null, null, null, -1, "NaN \" Infinity", "\\", null]"#;
        assert_eq!(without_non_finite(text), clean);
    }
}
