//! Statistics and rewrites of OpenGL ES shaders, which reach the driver as GLSL text.
//!
//! The driver has already compiled each shader, and compiles each rewrite. So this crate checks
//! nothing: it works on the preprocessed words, and knows just enough grammar to find declarations,
//! functions and statements.

mod coverage;
mod flat;
mod one_texel;
mod outline;
mod statistics;
#[cfg(test)]
mod tests;
mod words;

use self::outline::Item;

/// One shader, preprocessed.
pub struct Glsl {
    /// 100, 300, 310 or 320.
    version: u32,
    /// `#version`, `#extension` and `#pragma` lines.
    directives: String,
    words: Vec<String>,
    items: Vec<Item>,
}

/// The driver sets no value for it, and no compiler can know that it stays zero.
const ZERO: &str = "drawscope_zero";

impl Glsl {
    /// `extensions` are those of the driver, each of which is a macro.
    pub fn parse(source: &str, extensions: &[String]) -> Result<Self, String> {
        let (version, directives, words) = words::preprocess(source, extensions)?;
        let glsl = Self { version, directives, items: outline::items(&words), words };
        let has_main = glsl.function("main").next().is_some();
        if has_main { Ok(glsl) } else { Err("the GLSL has no main function".to_owned()) }
    }

    /// A whole shader from code of ours that goes before the words, and code that goes after.
    fn assemble(&self, before: &str, words: &[String], after: &str) -> String {
        let mut text = format!("{}uniform highp float {ZERO};\n{before}", self.directives);
        for word in words.iter().filter(|word| !word.is_empty()) {
            text += word;
            text.push(if matches!(word.as_str(), ";" | "{" | "}") { '\n' } else { ' ' });
        }
        text + after
    }
}
