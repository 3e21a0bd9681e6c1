//! The size and format of an image, whoever made it.

use crate::vk;

#[derive(Clone, Copy)]
pub struct ImageShape {
    pub kind: vk::ImageType,
    pub format: vk::Format,
    pub extent: vk::Extent3D,
    pub mips: u32,
    pub layers: u32,
    pub samples: vk::SampleCountFlags,
}

impl ImageShape {
    pub fn mip_extent(&self, mip: u32) -> vk::Extent3D {
        let shrink = |size: u32| size.checked_shr(mip).unwrap_or(0).max(1);
        let vk::Extent3D { width, height, depth } = self.extent;
        vk::Extent3D { width: shrink(width), height: shrink(height), depth: shrink(depth) }
    }

    /// Resolves "remaining" counts. A 2D view of a 3D image counts slices as layers, but barriers
    /// and layouts know only the one layer.
    pub fn clamp(&self, range: &vk::ImageSubresourceRange) -> vk::ImageSubresourceRange {
        let base_array_layer =
            if self.kind == vk::ImageType::_3D { 0 } else { range.base_array_layer };
        vk::ImageSubresourceRange {
            base_array_layer,
            level_count: range.level_count.min(self.mips.saturating_sub(range.base_mip_level)),
            layer_count: range.layer_count.min(self.layers.saturating_sub(base_array_layer)),
            ..*range
        }
    }
}
