//! Shaders' names, and their code in the trace.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use drawscope_layer_core::{guard, write_log};

use super::Call;
use super::settings::SETTINGS;

const CODE_BLOCK_BYTES: usize = 1 << 15;

/// What a dispatch runs.
#[derive(Clone, Default)]
pub struct Program {
    pub shader: Arc<str>,
    pub entry_point: Arc<str>,
    /// The pipeline or the shader object.
    pub handle: u64,
    /// What the app calls the pipeline, or else the module.
    pub name: Option<Arc<str>>,
}

pub fn next_shader_name() -> Arc<str> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("vksp_s{}", COUNT.fetch_add(1, Ordering::Relaxed)).into()
}

/// Does the slow part now, and gives what adds the shader's code and text to its call.
pub fn describe_code<'a>(shader: Arc<str>, spirv: &'a [u8]) -> impl Fn(&mut Call, u64) + 'a {
    if let Some(folder) = &SETTINGS.shader_folder {
        let path = folder.join(format!("{shader}.spv"));
        if let Err(cause) = std::fs::write(&path, spirv) {
            write_log(format_args!("cannot write {}: {cause}", path.display()));
        }
    }
    let disassemble = || drawscope_spirv::disassemble(spirv).map_err(|cause| cause.0);
    let text = if SETTINGS.text_block_bytes > 0 {
        guard(disassemble).flatten()
    } else {
        Ok(String::new())
    };
    move |call, module| {
        let blocks = spirv.chunks(CODE_BLOCK_BYTES);
        for block in blocks.clone() {
            let mut event = call.detail("vkCreateShaderModule-code");
            event.pointer("module", module).text("shader", &shader).hex("code", block);
            event.uint("blockCount", blocks.len() as u64);
        }
        match &text {
            Ok(text) => {
                let blocks = text_blocks(text, SETTINGS.text_block_bytes);
                for block in &blocks {
                    let mut event = call.detail("vkCreateShaderModule-text");
                    event.pointer("module", module).text("shader", &shader).text("text", block);
                    event.uint("blockCount", blocks.len() as u64);
                }
            }
            Err(cause) => {
                /// `SPV_ERROR_INVALID_BINARY`
                const INVALID: i32 = -4;
                let mut event = call.detail("vkCreateShaderModule-result");
                event.pointer("module", module).text("shader", &shader);
                event.int("spv_result", INVALID).text("diag", cause);
            }
        }
    }
}

/// A block grows a little rather than cut a character.
fn text_blocks(mut rest: &str, bytes: usize) -> Vec<&str> {
    let mut blocks = Vec::new();
    while !rest.is_empty() {
        let end = (bytes..rest.len()).find(|end| rest.is_char_boundary(*end)).unwrap_or(rest.len());
        blocks.push(&rest[..end]);
        rest = &rest[end..];
    }
    blocks
}

#[cfg(test)]
mod tests {
    #[test]
    fn blocks_keep_characters_whole() {
        assert_eq!(super::text_blocks("abcdéfgh", 2), ["ab", "cd", "é", "fg", "h"]);
        assert_eq!(super::text_blocks("aé!", 2), ["aé", "!"]);
    }
}
