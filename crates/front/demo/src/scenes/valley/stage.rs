//! The shadow pass and the main pass, and the solid things that go in them.

use anyhow::Result;
use ash::vk;

use super::camera::World;
use crate::{
    category::Category,
    gpu::{
        Binding, Blend, Depth, Draw, Gpu, HostBuffer, Load, Material, PipelineSpec, Shader, Stream,
        Target, shader,
    },
    scenes::mesh::Vertex,
};

pub struct Stage {
    pub world: HostBuffer,
    pub shadow: Target,
    pub main: Target,
    pub casters: Vec<Draw>,
    pub solids: Vec<Draw>,
    static_caster: Material,
}

pub fn solid(vertex: Shader, fragment: Option<Shader>, streams: &[Stream]) -> PipelineSpec<'_> {
    PipelineSpec { vertex, fragment, streams, blend: Blend::Off, depth: Depth::Solid }
}

impl Stage {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let world =
            gpu.host_buffer("World", size_of::<World>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        let shadow_size = [size[0].next_power_of_two().min(2048); 2];
        let shadow_map = gpu.attachment("Shadow map", shadow_size, vk::Format::D16_UNORM)?;
        let shadow = gpu.target("Shadow pass", shadow_map, Load::Clear, None)?;
        let colour = gpu.attachment("Scene colour", size, vk::Format::R16G16B16A16_SFLOAT)?;
        let depth = gpu.depth_buffer("Scene depth", size)?;
        let main = gpu.target("Main pass", colour, Load::Clear, Some(depth))?;
        let spec = solid(shader!("shadow.vert"), None, &[Vertex::POSITIONS]);
        let static_caster =
            gpu.material("Static shadow", shadow, spec, &[Binding::World(world.buffer)])?;
        Ok(Self { world, shadow, main, casters: Vec::new(), solids: Vec::new(), static_caster })
    }

    pub fn world(&self) -> Binding {
        Binding::World(self.world.buffer)
    }

    /// What every lit surface needs, and then its own descriptors.
    pub fn lit(&self, own: &[Binding]) -> Vec<Binding> {
        [&[self.world(), Binding::ShadowMap(self.shadow.output)], own].concat()
    }

    /// Draws something that is not skinned into the shadow map as well.
    pub fn cast_shadow(&mut self, draw: &Draw) {
        let category = match draw.category {
            Category::Terrain => Category::TerrainShadow,
            _ => Category::SceneShadow,
        };
        self.casters.push(Draw { category, material: self.static_caster, ..draw.clone() });
    }
}
