//! Just enough of SPIR-V assembly to find vksp's instructions in it.

use std::collections::HashSet;
use std::ops::Range;

use crate::grammar::{VKSP_NAMES, VKSP_PREFIX};

/// Where each word or quoted string lies. Comments are left out.
pub(crate) fn tokens(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut at, mut tokens) = (text.as_bytes(), 0, Vec::new());
    let until = |from: usize, is_end: &dyn Fn(u8) -> bool| {
        (from..bytes.len()).find(|at| is_end(bytes[*at])).unwrap_or(bytes.len())
    };
    while let Some(first) = bytes.get(at) {
        let start = at;
        match first {
            b';' => at = until(at, &|byte| byte == b'\n'),
            _ if first.is_ascii_whitespace() => at += 1,
            b'"' => {
                at += 1;
                while bytes.get(at).is_some_and(|byte| *byte != b'"') {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
                at = bytes.len().min(at + 1);
                tokens.push(start..at);
            }
            _ => {
                at = until(at, &|byte| byte == b';' || byte.is_ascii_whitespace());
                tokens.push(start..at);
            }
        }
    }
    tokens
}

pub(crate) fn unquoted(token: &str) -> String {
    let inside = token.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(token);
    let (mut letters, mut text) = (inside.chars(), String::new());
    while let Some(letter) = letters.next() {
        text.extend(if letter == '\\' { letters.next() } else { Some(letter) });
    }
    text
}

pub(crate) fn number_of(name: &str) -> Option<u32> {
    (1..).zip(VKSP_NAMES).find(|(_, known)| *known == name).map(|(number, _)| number)
}

/// With vksp's instructions as numbers, which every version of `spirv-as` takes. Each version knows
/// the names of one version of the set at most.
pub fn with_numbers(text: &str) -> String {
    rename(text, |name| Some(number_of(name)?.to_string()))
}

/// With vksp's instructions under their names, as its own files have them.
pub fn with_names(text: &str) -> String {
    let name = |number: usize| Some((*VKSP_NAMES.get(number.checked_sub(1)?)?).to_owned());
    rename(text, |number| name(number.parse().ok()?))
}

fn rename(text: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut sets, mut renamed, mut copied) = (HashSet::new(), String::new(), 0);
    for window in tokens(text).windows(4) {
        match [0, 1, 2, 3].map(|at| &text[window[at].clone()]) {
            [id, "=", "OpExtInstImport", name] if unquoted(name).starts_with(VKSP_PREFIX) => {
                sets.insert(id);
            }
            ["OpExtInst", _, set, name] if sets.contains(set) => {
                if let Some(name) = new_name(name) {
                    renamed.extend([&text[copied..window[3].start], &name]);
                    copied = window[3].end;
                }
            }
            _ => {}
        }
    }
    renamed + &text[copied..]
}

/// An older `spirv-as` refuses a module for the name of its source language alone, such as Slang.
pub fn with_old_language(text: &str) -> String {
    const OLD: [&str; 6] = ["Unknown", "ESSL", "GLSL", "OpenCL_C", "OpenCL_CPP", "HLSL"];
    let mut changed = text.to_owned();
    for pair in tokens(text).windows(2).rev() {
        if &text[pair[0].clone()] == "OpSource" && !OLD.contains(&&text[pair[1].clone()]) {
            changed.replace_range(pair[1].clone(), OLD[0]);
        }
    }
    changed
}

/// The 3 of a "; Version: 1.3" comment, which a disassembler puts at the top.
pub fn stated_minor_version(text: &str) -> Option<u8> {
    text.lines().take(8).find_map(|line| line.trim().strip_prefix("; Version: 1.")?.parse().ok())
}
