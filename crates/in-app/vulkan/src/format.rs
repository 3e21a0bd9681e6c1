//! What a format's texels look like in memory.

use crate::generated::formats::FORMATS;
use crate::{Format, ImageAspectFlags};

#[derive(Clone, Copy, Debug)]
pub struct FormatInfo {
    pub block_bytes: u32,
    pub block_extent: [u32; 3],
    pub has_depth: bool,
    pub has_stencil: bool,
    pub is_planar: bool,
}

impl Format {
    pub fn info(self) -> Option<FormatInfo> {
        FORMATS.iter().find(|(format, _)| *format == self).map(|(_, info)| *info)
    }

    /// Without `VK_FORMAT_` and `_BLOCK`.
    pub fn short_name(self) -> String {
        self.to_string().replace("_BLOCK", "")
    }

    pub fn aspects(self) -> ImageAspectFlags {
        match self.info().map(|info| (info.has_depth, info.has_stencil)) {
            Some((true, true)) => ImageAspectFlags::DEPTH | ImageAspectFlags::STENCIL,
            Some((true, false)) => ImageAspectFlags::DEPTH,
            Some((false, true)) => ImageAspectFlags::STENCIL,
            _ => ImageAspectFlags::COLOR,
        }
    }

    /// The format that one aspect has once it is copied to a buffer.
    pub fn of_aspect(self, aspect: ImageAspectFlags) -> Self {
        match self {
            _ if aspect == ImageAspectFlags::STENCIL => Self::S8_UINT,
            Self::D16_UNORM_S8_UINT => Self::D16_UNORM,
            Self::D24_UNORM_S8_UINT => Self::X8_D24_UNORM_PACK32,
            Self::D32_SFLOAT_S8_UINT => Self::D32_SFLOAT,
            _ => self,
        }
    }
}
