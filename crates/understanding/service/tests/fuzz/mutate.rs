//! Changes that keep most of an input's structure, so that they get past its first checks.

use fastrand::Rng;
use serde_json::{Value, json};

const INTEGERS: &[u64] = &[
    0,
    0,
    1,
    1,
    2,
    3,
    7,
    31,
    32,
    33,
    64,
    255,
    256,
    4096,
    65_535,
    65_536,
    1 << 24,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) - 1,
    (1 << 32) - 1,
    1 << 32,
    1 << 53,
    (1 << 63) - 1,
    1 << 63,
    u64::MAX,
];
const FLOATS: &[f64] = &[0.0, -0.0, -1.0, 0.5, 5e-324, 1e-300, 1e19, -1e19, 3e38, 1e308, -1e308];
const TEXTS: &[&str] = &["", " ", "é泛😀", "\0", "\"", "[]", "/", "..", "NaN", "-", "%", "(", "\n"];

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

pub fn integer(rng: &mut Rng) -> u64 {
    *pick(rng, INTEGERS)
}

/// Mostly one or two.
pub fn times(rng: &mut Rng) -> std::ops::Range<u32> {
    0..1 << rng.u32(..3).min(rng.u32(..6))
}

/// Drops, repeats or swaps items, or cuts the list off.
pub fn list<T: Clone>(rng: &mut Rng, items: &mut Vec<T>) {
    if items.is_empty() {
        return;
    }
    let (at, other) = (rng.usize(..items.len()), rng.usize(..items.len()));
    match rng.u8(..8) {
        0 => items.truncate(at),
        1..=3 => drop(items.remove(at)),
        4 | 5 => items.insert(other, items[at].clone()),
        _ => items.swap(at, other),
    }
}

pub fn bytes(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let at = rng.usize(..=bytes.len());
    match rng.u8(..8) {
        0 => list(rng, bytes),
        1..=4 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
        _ => {
            let new = integer(rng).to_le_bytes().into_iter().take(1 << rng.u8(..4));
            bytes.iter_mut().skip(at).zip(new).for_each(|(byte, new)| *byte = new);
        }
    }
}

/// Changes a line, a word, or the word in that place on every line below.
pub fn text(rng: &mut Rng, text: &mut Vec<u8>) {
    let is_gap = |it: char| !it.is_alphanumeric() && it != '.';
    let whole = String::from_utf8_lossy(text).into_owned();
    let mut lines: Vec<Vec<String>> = (whole.split_inclusive('\n'))
        .map(|line| line.split_inclusive(is_gap).map(str::to_owned).collect())
        .collect();
    if lines.is_empty() || rng.u8(..10) == 0 {
        return bytes(rng, text);
    }
    let (row, donor) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
    let column = rng.usize(..lines[row].len());
    let new = match rng.u8(..6) {
        0 => pick(rng, TEXTS).to_string(),
        1 => pick(rng, &lines[donor]).trim_end_matches(is_gap).to_owned(),
        2 => format!("{:e}", pick(rng, FLOATS)),
        _ => integer(rng).to_string(),
    };
    match rng.u8(..8) {
        0 => list(rng, &mut lines),
        1 => list(rng, &mut lines[row]),
        kind => {
            let rows = lines.iter_mut().skip(row).take(if kind < 4 { usize::MAX } else { 1 });
            for word in rows.filter_map(|line| line.get_mut(column)) {
                word.replace_range(..word.trim_end_matches(is_gap).len(), &new);
            }
        }
    }
    *text = lines.concat().concat().into_bytes();
}

/// Changes one value or, as often, that field in every row. `words` may replace a string.
pub fn json(rng: &mut Rng, root: &mut Value, words: &[String]) {
    let (mut path, mut value) = (Vec::new(), &*root);
    loop {
        let (key, inner) = match value {
            Value::Array(items) if !items.is_empty() => {
                let at = rng.usize(..items.len());
                (json!(at), &items[at])
            }
            Value::Object(fields) if !fields.is_empty() => {
                let (key, inner) = fields.iter().nth(rng.usize(..fields.len())).unwrap();
                (json!(key), inner)
            }
            _ => break,
        };
        path.push(key);
        value = inner;
        if rng.u8(..8) == 0 {
            break;
        }
    }
    let (seed, is_everywhere) = (rng.u64(..), rng.bool());
    visit(root, &path, is_everywhere, &mut |it| change(&mut Rng::with_seed(seed), it, words));
}

fn visit(value: &mut Value, path: &[Value], is_everywhere: bool, act: &mut dyn FnMut(&mut Value)) {
    let Some((key, rest)) = path.split_first() else { return act(value) };
    let inner = match (value, key) {
        (Value::Array(items), _) if is_everywhere => items.iter_mut().collect(),
        (value, Value::String(name)) => Vec::from_iter(value.get_mut(name)),
        (value, at) => Vec::from_iter(value.get_mut(at.as_u64().unwrap() as usize)),
    };
    inner.into_iter().for_each(|it| visit(it, rest, is_everywhere, act));
}

fn change(rng: &mut Rng, value: &mut Value, words: &[String]) {
    if rng.u8(..10) == 0 {
        return *value = Value::Null;
    }
    match value {
        Value::Bool(it) => *it = !*it,
        Value::Number(number) if number.is_f64() => *value = json!(pick(rng, FLOATS)),
        Value::Number(_) if rng.u8(..10) == 0 => *value = json!(integer(rng) as i32),
        Value::Number(_) | Value::Null => *value = json!(integer(rng)),
        Value::String(text) => {
            let alike: Vec<_> = words.iter().filter(|it| kind(it) == kind(text)).collect();
            *text = match rng.u8(..4) {
                1.. if !alike.is_empty() => pick(rng, &alike).to_string(),
                _ => pick(rng, TEXTS).repeat(1 << rng.u8(..9)),
            };
        }
        Value::Array(items) if rng.u8(..3) == 0 => items.clear(),
        Value::Array(items) => list(rng, items),
        Value::Object(fields) => fields.retain(|_, _| rng.u8(..4) > 0),
    }
}

/// Tells hashes, formats, constants and keywords apart.
fn kind(word: &str) -> [bool; 4] {
    let has = |test: fn(char) -> bool| word.contains(test);
    [word.len() == 32, has(char::is_numeric), has(char::is_lowercase), has(char::is_uppercase)]
}

/// Every string in it.
pub fn words(value: &Value) -> Vec<String> {
    let mut words = match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Object(fields) => fields.values().flat_map(words).collect(),
        _ => Vec::new(),
    };
    words.sort();
    words.dedup();
    words
}

/// Changes an instruction's operand or opcode, or the list of instructions.
pub fn spirv(rng: &mut Rng, module: &mut Vec<u8>) {
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (mut parts, mut rest) = (Vec::new(), &words[..]);
    while let Some(first) = rest.first() {
        let length = if parts.is_empty() { 5 } else { (first >> 16).max(1) as usize };
        let (part, after) = rest.split_at(length.min(rest.len()));
        parts.push(part.to_vec());
        rest = after;
    }
    if parts.is_empty() {
        return;
    }
    // Choosing by opcode gives the few declarations as much weight as the many operations.
    let mut opcodes: Vec<_> = parts.iter().map(|it| it[0] & 0xffff).collect();
    opcodes.sort_unstable();
    opcodes.dedup();
    let (opcode, other) = (*pick(rng, &opcodes), *pick(rng, &opcodes));
    let such: Vec<_> = (0..parts.len()).filter(|at| parts[*at][0] & 0xffff == opcode).collect();
    let donor = parts[*pick(rng, &such)].clone();
    let part = &mut parts[*pick(rng, &such)];
    let at = rng.usize(..part.len()).max(1).min(part.len() - 1);
    match rng.u8(..10) {
        0 => part[0] = part[0] & !0xffff | other,
        1 => *part = [&[((at as u32) << 16) | opcode], &part[1.min(at)..at]].concat(),
        2 => list(rng, &mut parts),
        3 | 4 => part[at] = integer(rng) as u32,
        5 | 6 => part[at] = rng.u32(..words.len() as u32 / 6 + 1),
        _ => part[at] = *donor.get(at).unwrap_or(&part[at.min(1)]),
    }
    *module = parts.concat().into_iter().flat_map(u32::to_le_bytes).collect();
}

/// Changes a field at any depth of a Protocol Buffers message, and mends the lengths around it.
pub fn protobuf(rng: &mut Rng, message: &mut Vec<u8>) {
    let Some(mut fields) = fields(message).filter(|it| !it.is_empty()) else {
        return text(rng, message);
    };
    let at = rng.usize(..fields.len());
    let (key, value) = &mut fields[at];
    match (rng.u8(..12), *key & 7) {
        (0, _) => list(rng, &mut fields),
        (1, _) => *key = rng.u64(1..64) << 3 | *key & 7,
        (_, 0) => *value = varint(if rng.bool() { integer(rng) } else { rng.u64(..40) }),
        (_, 2) => protobuf(rng, value),
        _ => *value = pick(rng, FLOATS).to_le_bytes()[8 - value.len()..].to_vec(),
    }
    message.clear();
    for (key, value) in fields {
        let length = if key & 7 == 2 { varint(value.len() as u64) } else { Vec::new() };
        message.extend([varint(key), length, value].concat());
    }
}

fn fields(mut message: &[u8]) -> Option<Vec<(u64, Vec<u8>)>> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        let key = take_varint(&mut message)?;
        let value = match key & 7 {
            0 => varint(take_varint(&mut message)?),
            1 => message.split_off(..8)?.to_vec(),
            2 => {
                let length = take_varint(&mut message)? as usize;
                message.split_off(..length)?.to_vec()
            }
            5 => message.split_off(..4)?.to_vec(),
            _ => return None,
        };
        fields.push((key, value));
    }
    Some(fields)
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| *byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)))
}

fn varint(value: u64) -> Vec<u8> {
    match value >> 7 {
        0 => vec![value as u8],
        rest => [vec![value as u8 | 0x80], varint(rest)].concat(),
    }
}
