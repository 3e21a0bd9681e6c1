//! Keeps an app's names as text, whatever they hold.

pub fn html(text: &str) -> String {
    let text: String = visible(text).collect();
    // The library also escapes '/', which would swell every embedded picture.
    let parts: Vec<_> =
        text.split('/').map(|part| minijinja::HtmlEscape(part).to_string()).collect();
    parts.join("/")
}

/// Escapes only what CommonMark and GitHub would act on, so that the file reads well as it is.
pub fn markdown(text: &str) -> String {
    let chars: Vec<char> = visible(text).collect();
    let mut escaped = String::with_capacity(text.len());
    for (at, &c) in chars.iter().enumerate() {
        let (before, after) = (&chars[..at], chars.get(at + 1));
        let ends_word = after.is_none_or(|next| *next == ' ');
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' | '@' => true,
            '_' => ![before.last(), after].iter().all(|it| it.is_some_and(|c| c.is_alphanumeric())),
            ':' => after == Some(&'/'),
            '-' | '+' => at == 0 && ends_word,
            '.' | ')' => at > 0 && ends_word && before.iter().all(char::is_ascii_digit),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A line break would end a table row, and a direction mark would reorder the text around it.
fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|c| match c {
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => ' ',
        c => c,
    })
}
