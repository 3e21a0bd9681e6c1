//! Makes one draw of the blended scene slower, in one of the ways that a commit can.

use anyhow::{Context, Result};
use clap::ValueEnum;
use glam::{Mat4, Vec3};

use crate::gpu::{Blend, Depth, Frame, Gpu, PipelineSpec, shader};

#[derive(Clone, Copy, ValueEnum)]
pub enum Regression {
    /// An edit gives the shader of "Heavy 5" a second loop, of AMOUNT steps
    Shader,
    /// "Light 0" gets AMOUNT hundred more triangles, too small to see
    Geometry,
    /// "Heavy 35" covers AMOUNT percent more pixels
    Coverage,
    /// A push constant gives the loop of "Heavy 20" AMOUNT more steps
    Uniforms,
}

impl Regression {
    pub fn draw(self) -> &'static str {
        match self {
            Self::Shader => "Heavy 5",
            // The first draw: a GPU hides a later one's vertices behind earlier draws' pixels.
            Self::Geometry => "Light 0",
            Self::Coverage => "Heavy 35",
            Self::Uniforms => "Heavy 20",
        }
    }

    pub fn apply(self, gpu: &Gpu, frame: &mut Frame, amount: f32) -> Result<()> {
        let (target, draws) = frame.passes().next().context("the scene has no pass")?;
        let draw = draws.iter_mut().find(|draw| draw.name == self.draw());
        let draw = draw.context("--regress needs the blended scene")?;
        match self {
            Self::Shader => {
                let (vertex, fragment) = (shader!("card.vert"), Some(shader!("card_grain.frag")));
                let spec = PipelineSpec {
                    vertex,
                    fragment,
                    streams: &[],
                    blend: Blend::Alpha,
                    depth: Depth::Off,
                };
                draw.material = gpu.material("Card", target, spec, &[])?;
                draw.constants.params.y = amount.round();
            }
            Self::Geometry => draw.geometry.count += 300 * amount as u32,
            Self::Coverage => {
                let side = (1.0 + amount / 100.0).sqrt();
                draw.constants.model *= Mat4::from_scale(Vec3::new(side, side, 1.0));
            }
            Self::Uniforms => draw.constants.params.x += amount.round(),
        }
        Ok(())
    }
}
