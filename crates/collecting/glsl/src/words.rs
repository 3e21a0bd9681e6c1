//! From source text to words: names, numbers and punctuation.

use std::ops::Range;

use pp_rs::pp::Preprocessor;
use pp_rs::token::{Punct, Token, TokenValue};

/// The version, the directives that the driver must still see, and the words.
pub(crate) fn preprocess(
    source: &str,
    extensions: &[String],
) -> Result<(u32, String, Vec<String>), String> {
    let first = Preprocessor::new(source).next().and_then(Result::ok).map(|token| token.value);
    let version = match first {
        Some(TokenValue::Version(it)) => it.tokens.first().and_then(|it| text(it).parse().ok()),
        _ => None,
    };
    let version: u32 = version.unwrap_or(100);
    let mut preprocessor = Preprocessor::new(source);
    let ones = extensions.iter().map(String::as_str).chain(["GL_ES", "GL_FRAGMENT_PRECISION_HIGH"]);
    let number = version.to_string();
    for (name, value) in ones.map(|name| (name, "1")).chain([("__VERSION__", number.as_str())]) {
        // A driver may list an extension twice.
        let _ = preprocessor.add_define(name, value);
    }
    let (mut directives, mut words) = (String::new(), Vec::new());
    for token in preprocessor {
        let token = token.map_err(|(error, place)| {
            let line =
                1 + source.bytes().take(place.start as usize).filter(|it| *it == b'\n').count();
            format!("the GLSL cannot be preprocessed: {error:?} in line {line}")
        })?;
        let (name, tokens) = match &token.value {
            TokenValue::Version(it) => ("version", &it.tokens),
            TokenValue::Extension(it) => ("extension", &it.tokens),
            TokenValue::Pragma(it) => ("pragma", &it.tokens),
            _ => {
                words.push(text(&token));
                continue;
            }
        };
        directives +=
            &format!("#{name} {}\n", tokens.iter().map(text).collect::<Vec<_>>().join(" "));
    }
    Ok((version, directives, words))
}

fn text(token: &Token) -> String {
    match &token.value {
        TokenValue::Ident(name) => name.clone(),
        TokenValue::Integer(it) if !it.signed => format!("{}u", it.value),
        TokenValue::Integer(it) if it.value > i32::MAX as u64 => format!("{:#x}", it.value),
        TokenValue::Integer(it) => it.value.to_string(),
        TokenValue::Float(it) => format!("{:?}", it.value.min(f32::MAX)),
        TokenValue::Punct(it) => punctuation(*it).to_owned(),
        _ => String::new(),
    }
}

#[rustfmt::skip]
fn punctuation(mark: Punct) -> &'static str {
    use Punct::*;
    match mark {
        AddAssign => "+=", SubAssign => "-=", MulAssign => "*=", DivAssign => "/=", ModAssign => "%=",
        LeftShiftAssign => "<<=", RightShiftAssign => ">>=", AndAssign => "&=", XorAssign => "^=",
        OrAssign => "|=", Increment => "++", Decrement => "--", LogicalAnd => "&&", LogicalOr => "||",
        LogicalXor => "^^", LessEqual => "<=", GreaterEqual => ">=", EqualEqual => "==",
        NotEqual => "!=", LeftShift => "<<", RightShift => ">>", LeftBrace => "{", RightBrace => "}",
        LeftParen => "(", RightParen => ")", LeftBracket => "[", RightBracket => "]",
        LeftAngle => "<", RightAngle => ">", Semicolon => ";", Comma => ",", Colon => ":", Dot => ".",
        Equal => "=", Bang => "!", Minus => "-", Tilde => "~", Plus => "+", Star => "*", Slash => "/",
        Percent => "%", Pipe => "|", Caret => "^", Ampersand => "&", Question => "?",
    }
}

pub(crate) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

pub(crate) fn is_assignment(word: &str) -> bool {
    matches!(word, "++" | "--")
        || (word.ends_with('=') && !matches!(word, "==" | "!=" | "<=" | ">="))
}

/// The position of the bracket that closes the one at `open`, or of the last word.
pub(crate) fn closing(words: &[String], open: usize) -> usize {
    let mut depth = 0;
    let closes = |word: &String| {
        match word.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth <= 0
    };
    words.iter().skip(open).position(closes).map_or(words.len().saturating_sub(1), |at| open + at)
}

/// The parts of a range between the `separator`s that are in no brackets.
pub(crate) fn split(words: &[String], range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut at) = (Vec::new(), range.start, range.start);
    while at < range.end {
        match words[at].as_str() {
            "(" | "[" | "{" => at = closing(words, at),
            word if word == separator => parts.push(std::mem::replace(&mut start, at + 1)..at),
            _ => {}
        }
        at += 1;
    }
    parts.extend((start < range.end).then_some(start..range.end));
    parts
}
