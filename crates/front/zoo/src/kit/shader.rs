//! GLSL, compiled by glslangValidator and kept by its hash.

use std::fs::File;
use std::process::Command;

use anyhow::Context;

use super::*;

/// Compiles `source` after a version line and the functions that describe the tiles.
pub fn spirv(stage: Shaders, source: &str) -> Result<Vec<u32>> {
    let (suffix, target) = match stage {
        Shaders::VERTEX => ("vert", "vulkan1.0"),
        Shaders::FRAGMENT => ("frag", "vulkan1.0"),
        Shaders::COMPUTE => ("comp", "vulkan1.0"),
        Shaders::MESH_EXT => ("mesh", "vulkan1.2"),
        Shaders::RAYGEN_KHR => ("rgen", "vulkan1.2"),
        Shaders::MISS_KHR => ("rmiss", "vulkan1.2"),
        Shaders::CLOSEST_HIT_KHR => ("rchit", "vulkan1.2"),
        _ => anyhow::bail!("the zoo has no {stage:?} shaders"),
    };
    let source = format!("#version 460\n{TILE_FUNCTIONS}\n{source}\n");
    let cache = cache_folder()?;
    let path = cache.join(format!("{:.32}.{suffix}.spv", blake3::hash(source.as_bytes()).to_hex()));
    if !path.exists() {
        // Cases run side by side, so the result arrives by renaming.
        let folder = tempfile::tempdir_in(&cache)?;
        let (input, output) = (folder.path().join("source"), folder.path().join("code"));
        std::fs::write(&input, &source)?;
        let compiler = Command::new("glslangValidator")
            .args(["--target-env", target, "-S", suffix, "-o"])
            .args([&output, &input])
            .output()
            .context("running glslangValidator")?;
        ensure!(compiler.status.success(), "{}", String::from_utf8_lossy(&compiler.stdout));
        std::fs::rename(output, &path)?;
    }
    Ok(ash::util::read_spv(&mut File::open(path)?)?)
}

impl Gpu {
    /// The caller destroys the module.
    pub unsafe fn stage(
        &self,
        stage: Shaders,
        source: &str,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let code = spirv(stage, source)?;
        let module =
            self.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        self.name(module, format!("{stage:?} shader").to_lowercase())?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }
}
