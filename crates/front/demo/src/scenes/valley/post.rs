//! Bloom and tone mapping.

use anyhow::Result;
use ash::vk;
use glam::{Vec4, vec4};

use crate::{
    category::Category,
    gpu::{
        Binding, Blend, Depth, Draw, Filter, Geometry, Gpu, Image, Load, PipelineSpec, Shader,
        Step, shader,
    },
    scenes::Output,
};

const BLOOM_THRESHOLD: f32 = 1.1;

pub struct Post {
    pub picture: Image,
    pub steps: Vec<Step>,
    pub outputs: Vec<(&'static str, Output)>,
}

impl Post {
    pub fn new(gpu: &Gpu, scene: Image) -> Result<Self> {
        let size = [scene.width, scene.height];
        let picture = gpu.attachment("Picture", size, vk::Format::R8G8B8A8_UNORM)?;
        let mut post = Self { picture, steps: Vec::new(), outputs: Vec::new() };
        let mut bloom =
            |name, divisor: u32, fragment, sources: &[Image], threshold| -> Result<Image> {
                let image = gpu.attachment(
                    name,
                    size.map(|it| it / divisor),
                    vk::Format::R16G16B16A16_SFLOAT,
                )?;
                let texel = [sources[0].width, sources[0].height].map(|side| 1.0 / side as f32);
                post.pass(
                    gpu,
                    name,
                    image,
                    fragment,
                    sources,
                    vec4(texel[0], texel[1], threshold, 0.0),
                )?;
                post.outputs.push((name, Output::Image(image)));
                Ok(image)
            };
        let (down, up) = (shader!("bloom_down.frag"), shader!("bloom_up.frag"));
        let quarter = bloom("Bloom threshold", 4, down, &[scene], BLOOM_THRESHOLD)?;
        let eighth = bloom("Bloom down 1/8", 8, down, &[quarter], 0.0)?;
        let sixteenth = bloom("Bloom down 1/16", 16, down, &[eighth], 0.0)?;
        let smallest = bloom("Bloom down 1/32", 32, down, &[sixteenth], 0.0)?;
        let glow = bloom("Bloom up 1/16", 16, up, &[smallest, sixteenth], 0.0)?;
        let glow = bloom("Bloom up 1/8", 8, up, &[glow, eighth], 0.0)?;
        post.pass(
            gpu,
            "Tone mapping",
            picture,
            shader!("tone_map.frag"),
            &[scene, glow],
            Vec4::ZERO,
        )?;
        post.outputs.push(("Picture", Output::Image(picture)));
        Ok(post)
    }

    fn pass(
        &mut self,
        gpu: &Gpu,
        name: &'static str,
        output: Image,
        fragment: Shader,
        sources: &[Image],
        params: Vec4,
    ) -> Result<()> {
        let target = gpu.target(name, output, Load::Overwrite, None)?;
        let spec = PipelineSpec {
            vertex: shader!("fullscreen.vert"),
            fragment: Some(fragment),
            streams: &[],
            blend: Blend::Off,
            depth: Depth::Off,
        };
        let slots = [Binding::Texture, Binding::SecondTexture];
        let bindings: Vec<_> =
            slots.iter().zip(sources).map(|(slot, &image)| slot(image, Filter::Clamped)).collect();
        let material = gpu.material(name, target, spec, &bindings)?;
        let draw = Draw::new(name, Category::PostProcess, material, Geometry::generated(3, 1));
        self.steps.push(Step::Pass { target, draws: vec![draw.params(params)] });
        Ok(())
    }
}
