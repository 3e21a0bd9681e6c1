//! A model's text that is kept as Markdown, which other programs will open.

#[rustfmt::skip]
const LOADERS: &[&str] = &[
    "![", "url(", "src=", "srcset=", "background=", "<img", "<image", "<iframe", "<script",
    "<style", "<link", "<meta", "<object", "<embed", "<svg", "<video", "<audio",
];

/// A model that a capture's text has misled could put the project's data in a picture's address.
pub fn check_loads_nothing(text: &str) -> Result<(), String> {
    let lower = text.to_lowercase();
    match LOADERS.iter().find(|it| lower.contains(*it)) {
        Some(found) => Err(format!("it may hold no picture and load nothing, and has {found}")),
        None => Ok(()),
    }
}
