//! A command's arguments as one line of text.

use std::fmt::{self, Display, Write};

use crate::prelude::*;

/// Gives what to print for a handle, or nothing to have it printed in hex.
pub type Namer<'a> = dyn Fn(ObjectType, u64) -> Option<String> + 'a;

const MAX_ELEMENTS: usize = 16;
const MAX_BYTES: usize = 32;

pub trait Show {
    /// # Safety
    /// Every pointer in `self` must be valid or null.
    unsafe fn show(&self, text: &mut Text);
}

/// The methods that take a pointer print nothing for null, and ask that any other be valid.
pub struct Text<'a> {
    out: String,
    namer: &'a Namer<'a>,
}

// The one safety rule of all these methods is stated on the type.
#[allow(clippy::missing_safety_doc)]
impl<'a> Text<'a> {
    pub unsafe fn of(arguments: &dyn Show, namer: &'a Namer<'a>) -> String {
        let mut text = Self { out: String::new(), namer };
        // SAFETY: passed on to the caller.
        unsafe { arguments.show(&mut text) };
        text.out[1..text.out.len() - 1].to_owned()
    }

    pub fn value(&mut self, value: &dyn Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{value}");
    }

    pub fn handle(&mut self, kind: ObjectType, raw: u64) {
        match (raw != 0).then(|| (self.namer)(kind, raw)) {
            None => self.value(&"null"),
            Some(None) => self.value(&format_args!("{raw:#x}")),
            Some(Some(name)) => self.value(&name),
        }
    }

    pub fn braces(&mut self, inside: impl FnOnce(&mut Self)) {
        self.out.push('{');
        inside(self);
        self.out.push('}');
    }

    fn separate(&mut self) {
        if !self.out.ends_with(['{', '[']) {
            self.out.push_str(", ");
        }
    }

    fn label(&mut self, name: &str) {
        self.separate();
        self.value(&format_args!("{name}="));
    }

    pub unsafe fn field(&mut self, name: &str, value: &dyn Show) {
        self.label(name);
        // SAFETY: passed on to the caller.
        unsafe { value.show(self) };
    }

    pub unsafe fn one<T: Show>(&mut self, name: &str, value: *const T) {
        // SAFETY: passed on to the caller.
        unsafe { value.as_ref().map(|value| self.field(name, value)) };
    }

    pub unsafe fn slice<T: Show>(&mut self, name: &str, first: *const T, count: usize) {
        if !first.is_null() {
            self.label(name);
            // SAFETY: passed on to the caller.
            unsafe { self.elements(slice(first, count as u32)) };
        }
    }

    unsafe fn elements<T: Show>(&mut self, values: &[T]) {
        self.out.push('[');
        for value in values.iter().take(MAX_ELEMENTS) {
            self.separate();
            // SAFETY: passed on to the caller.
            unsafe { value.show(self) };
        }
        self.out.push_str(if values.len() > MAX_ELEMENTS { ", …]" } else { "]" });
    }

    pub unsafe fn bytes(&mut self, name: &str, first: *const c_void, size: usize) {
        self.label(name);
        // SAFETY: passed on to the caller.
        for byte in unsafe { slice(first.cast::<u8>(), size.min(MAX_BYTES) as u32) } {
            self.value(&format_args!("{byte:02x}"));
        }
        if size > MAX_BYTES {
            self.out.push('…');
        }
    }

    pub unsafe fn string(&mut self, name: &str, text: *const c_char) {
        // SAFETY: passed on to the caller.
        if let Some(text) = unsafe { string(text) } {
            self.label(name);
            self.value(&format_args!("{text:?}"));
        }
    }
}

impl<T: Show, const N: usize> Show for [T; N] {
    unsafe fn show(&self, text: &mut Text) {
        // SAFETY: passed on to the caller.
        unsafe { text.elements(self) };
    }
}

pub(crate) fn write_enum(
    out: &mut fmt::Formatter,
    value: i32,
    names: &[(i32, &str)],
) -> fmt::Result {
    match names.iter().find(|(number, _)| *number == value) {
        Some((_, name)) => out.write_str(name.trim_start_matches('_')),
        None => write!(out, "{value}"),
    }
}

pub(crate) fn write_flags<T: Copy + Into<u64>>(
    out: &mut fmt::Formatter,
    value: T,
    names: &[(T, &str)],
) -> fmt::Result {
    let value: u64 = value.into();
    let name = |bits: u64| {
        let known = names.iter().find(|(number, _)| (*number).into() == bits);
        known.map(|(_, name)| name.trim_start_matches('_').to_owned())
    };
    let bits = (0..u64::BITS).map(|bit| 1 << bit).filter(|bit| value & bit != 0);
    let parts: Vec<_> = bits.map(|bit| name(bit).unwrap_or_else(|| format!("{bit:#x}"))).collect();
    match name(value) {
        Some(whole) => out.write_str(&whole),
        None if parts.is_empty() => out.write_str("0"),
        None => out.write_str(&parts.join("|")),
    }
}
