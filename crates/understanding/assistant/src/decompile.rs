//! Reconstructs GLSL from IR3 assembly. Nothing proves that the two compute the same.

use drawscope_capture::Stage;

use crate::prompts::Prompt;
use crate::template::{self, unfenced};
use crate::{Model, ModelError};

/// Opens every reconstruction, so that the warning goes wherever the text is copied to.
pub const NOTICE: &str = "// A language model's reconstruction from disassembly. \
    It is not the app's source, and may be wrong.";

/// A shader over `max_lines` is refused, since a part of one would give a wrong whole.
pub fn decompile(
    model: &Model,
    prompt: &Prompt,
    stage: Stage,
    disassembly: &str,
    max_lines: usize,
) -> Result<String, ModelError> {
    let lines: Vec<&str> = disassembly.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    if lines.len() > max_lines {
        return Err(ModelError::Answer(format!(
            "its {} lines of disassembly are over the {max_lines} of gles_decompile_max_lines",
            lines.len()
        )));
    }
    let disassembly = template::data(&lines.join("\n"));
    model.answer(
        &prompt.question(&[("stage", stage.as_str()), ("disassembly", &disassembly)]),
        check,
    )
}

fn check(text: &str) -> Result<String, String> {
    let code = unfenced(text);
    let mut after_main = code.split("main").skip(1);
    if !code.contains('{') || !after_main.any(|rest| rest.trim_start().starts_with('(')) {
        return Err("it is no shader with a main function".to_owned());
    }
    if code.matches('{').count() != code.matches('}').count() {
        return Err("its braces do not match".to_owned());
    }
    // GLSL ES wants its version on the very first line.
    Ok(match code.split_once('\n').filter(|_| code.starts_with("#version")) {
        Some((version, rest)) => format!("{version}\n{NOTICE}\n{rest}\n"),
        None => format!("{NOTICE}\n{code}\n"),
    })
}
