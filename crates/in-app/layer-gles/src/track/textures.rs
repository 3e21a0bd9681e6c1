//! A texture's size and format, from the calls that define it.

use crate::calls::Call;
use crate::gl::Id;
use crate::state::whole_target;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureShape {
    pub target: u32,
    /// Of mip 0. The third is its depth or its layers. Zeros if the driver must be asked.
    pub size: [u32; 3],
    pub internal: u32,
    pub pixel_type: u32,
    pub mips: u32,
    pub samples: u32,
    /// Its memory is an EGL image.
    pub is_external: bool,
    /// The call adds mips and keeps the rest.
    adds_mips: bool,
}

impl TextureShape {
    pub fn defined_by(call: &Call) -> Option<Self> {
        let number = |name| call.named::<u32>(name);
        let target = whole_target(number("target")?);
        let blank = Self { target, mips: 1, ..Self::default() };
        match call.twin() {
            Id::glGenerateMipmap => Some(Self { mips: u32::MAX, adds_mips: true, ..blank }),
            Id::glEGLImageTargetTexture2DOES | Id::glEGLImageTargetTexStorageEXT => {
                Some(Self { is_external: true, ..blank })
            }
            _ => {
                let level = number("level").unwrap_or(0).min(31);
                let [width, height] = [number("width")?, number("height")?];
                Some(Self {
                    size: [width << level, height << level, number("depth").unwrap_or(1)],
                    internal: number("internalformat")?,
                    pixel_type: number("type").unwrap_or(0),
                    mips: number("levels").unwrap_or(level + 1),
                    samples: number("samples").unwrap_or(1),
                    adds_mips: level > 0,
                    ..blank
                })
            }
        }
    }

    pub fn applied_to(self, old: Option<Self>) -> Self {
        let is_alike = |old: &Self| (old.size, old.internal) == (self.size, self.internal);
        let shape = match old.filter(|old| self.adds_mips || is_alike(old)) {
            Some(old) => Self { mips: old.mips.max(self.mips), ..old },
            None => self,
        };
        let all = shape.size[0].max(shape.size[1]).max(1).ilog2() + 1;
        Self { mips: shape.mips.min(all), ..shape }
    }
}
