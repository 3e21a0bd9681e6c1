//! Keeps text from apps and files from steering the terminal.

use serde::Serialize;

/// `text` on one line, with control characters written out as escapes.
pub fn clean(text: &str) -> String {
    escape(text, steers)
}

/// Like [`clean`], for code and messages, which keep their line breaks and tabs.
pub fn clean_lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |letter| steers(letter) && !matches!(letter, '\n' | '\t'))
}

/// Indented JSON. JSON lets some control characters stand unescaped in a string; here none does.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let mut safe = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter != '\n' && steers(letter) {
            safe += &format!("\\u{:04x}", u32::from(letter));
        } else {
            safe.push(letter);
        }
    }
    Ok(safe)
}

/// Control characters, line separators, and the overrides that reorder the text after them.
fn steers(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, is_unsafe: impl Fn(char) -> bool) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unsafe(letter) {
            safe.extend(letter.escape_default());
        } else {
            safe.push(letter);
        }
    }
    safe
}
