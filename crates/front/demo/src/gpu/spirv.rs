//! The committed SPIR-V, and shader modules made from it.

use anyhow::Result;
use ash::vk;

use super::Gpu;

#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    pub spirv: &'static [u8],
}

/// The compiled form of a GLSL file in the crate's `shaders` folder.
macro_rules! shader {
    ($name:literal) => {
        $crate::gpu::Shader {
            name: $name,
            spirv: include_bytes!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/shaders/spirv/",
                $name,
                ".spv"
            )),
        }
    };
}
pub(crate) use shader;

impl Gpu {
    pub(super) fn stage_of(
        &self,
        shader: Shader,
        stage: vk::ShaderStageFlags,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(shader.spirv))?;
        let words = if self.labels.names { words } else { without_names(&words) };
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the code is the compiler's valid SPIR-V, less at most its debug instructions.
        let module = unsafe {
            let module = self.device.create_shader_module(&info, None)?;
            self.own(module, shader.name, ash::Device::destroy_shader_module)
        };
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }
}

/// Drops the debug instructions, as a game's shipping build does.
fn without_names(words: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    /// From `OpSourceContinued` to `OpLine`, which takes in `OpName` and `OpMemberName`.
    const DEBUG_OPCODES: std::ops::RangeInclusive<u32> = 2..=8;
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut kept = header.to_vec();
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        if !DEBUG_OPCODES.contains(&(first & 0xffff)) {
            kept.extend(instruction);
        }
        rest = after;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stripping_removes_names_and_keeps_the_entry_point() {
        let has = |words: &[u32], text: &str| {
            let bytes: &[u8] = bytemuck::cast_slice(words);
            bytes.windows(text.len()).any(|window| window == text.as_bytes())
        };
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(shader!("skinned.vert").spirv);
        let stripped = without_names(&words);
        assert!(has(&words, "bones") && has(&words, "weights"));
        assert!(!has(&stripped, "bones") && !has(&stripped, "weights"));
        assert!(has(&stripped, "main"));
    }
}
