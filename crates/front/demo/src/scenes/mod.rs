//! What there is to draw.

mod accuracy;
mod mesh;
mod noise;
mod valley;

pub use accuracy::{Accuracy, DrawLength};
use anyhow::Result;
pub use noise::Random;
pub use valley::Valley;

use crate::{
    category::Problem,
    gpu::{Buffer, Frame, Gpu, Image},
};

pub trait Scene {
    /// The frame with those of `problems` that the scene was built with; the rest are fixed.
    fn frame(&self, problems: &[Problem]) -> Frame;

    /// Moves the animation to this many seconds after its start.
    fn set_time(&self, _gpu: &Gpu, _seconds: f32) -> Result<()> {
        Ok(())
    }

    /// The finished RGBA8 picture.
    fn picture(&self) -> Image;

    /// Everything that a frame writes and keeps.
    fn outputs(&self) -> Vec<(&'static str, Output)>;
}

#[derive(Clone, Copy)]
pub enum Output {
    Image(Image),
    Buffer(Buffer),
}
