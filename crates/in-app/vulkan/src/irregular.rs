//! Copies and texts that the registry does not describe well enough to generate.

use std::ptr;

use crate::prelude::*;

plain!(u32, |it| it.into());
impl Own for u8 {}
impl Own for u16 {}
impl Own for u64 {}
impl Own for usize {}
impl Own for i32 {}
impl Own for f32 {}
impl Own for ClearColorValue {}
impl Own for ClearValue {}
impl Own for DeviceOrHostAddressKHR {}
impl Own for DeviceOrHostAddressConstKHR {}
show_as_displayed!(u8, u16, u32, u64, usize, i32, f32);

impl<T: Own, const N: usize> Own for [T; N] {
    unsafe fn own(&mut self, arena: &Arena) {
        // SAFETY: passed on to the caller.
        self.iter_mut().for_each(|value| unsafe { value.own(arena) });
    }
}

// Which member of a clear value counts depends on a format that is not at hand. Floats are usual,
// and a depth is the first of them.
show!(ClearColorValue, |it, text| { text.field("float32", &it.float32) });
show!(ClearValue, |it, text| { text.field("float32", &it.color.float32) });
show!(DeviceOrHostAddressKHR, |it, text| { text.field("deviceAddress", &it.device_address) });
show!(DeviceOrHostAddressConstKHR, |it, text| { text.field("deviceAddress", &it.device_address) });

/// Which array of a `VkWriteDescriptorSet` a descriptor type reads. The others may be garbage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DescriptorSource {
    Image,
    Buffer,
    TexelBuffer,
    Chain,
}

impl DescriptorType {
    pub fn source(self) -> DescriptorSource {
        match self {
            Self::SAMPLER
            | Self::COMBINED_IMAGE_SAMPLER
            | Self::SAMPLED_IMAGE
            | Self::STORAGE_IMAGE
            | Self::INPUT_ATTACHMENT
            | Self::SAMPLE_WEIGHT_IMAGE_QCOM
            | Self::BLOCK_MATCH_IMAGE_QCOM => DescriptorSource::Image,
            Self::UNIFORM_BUFFER
            | Self::STORAGE_BUFFER
            | Self::UNIFORM_BUFFER_DYNAMIC
            | Self::STORAGE_BUFFER_DYNAMIC => DescriptorSource::Buffer,
            Self::UNIFORM_TEXEL_BUFFER | Self::STORAGE_TEXEL_BUFFER => {
                DescriptorSource::TexelBuffer
            }
            _ => DescriptorSource::Chain,
        }
    }
}

own!(WriteDescriptorSet, |it, arena| {
    let count = |source| {
        if it.descriptor_type.source() == source { it.descriptor_count as usize } else { 0 }
    };
    it.p_next = arena.chain(it.p_next);
    it.p_image_info = arena.slice(it.p_image_info, count(DescriptorSource::Image));
    it.p_buffer_info = arena.slice(it.p_buffer_info, count(DescriptorSource::Buffer));
    it.p_texel_buffer_view =
        arena.slice(it.p_texel_buffer_view, count(DescriptorSource::TexelBuffer));
});

own!(cmd::DrawMultiEXT, |it, arena| {
    it.p_vertex_info = arena.strided(it.p_vertex_info, it.draw_count as usize, it.stride as usize);
    it.stride = size_of::<MultiDrawInfoEXT>() as u32;
});

own!(cmd::DrawMultiIndexedEXT, |it, arena| {
    it.p_index_info = arena.strided(it.p_index_info, it.draw_count as usize, it.stride as usize);
    it.stride = size_of::<MultiDrawIndexedInfoEXT>() as u32;
    it.p_vertex_offset = arena.one(it.p_vertex_offset);
});

own!(AccelerationStructureGeometryKHR, |it, arena| {
    it.p_next = arena.chain(it.p_next);
    // Every kind of geometry starts as a link does, and has no other pointer.
    it.geometry.triangles.p_next = arena.chain(it.geometry.triangles.p_next);
});

own!(AccelerationStructureBuildGeometryInfoKHR, |it, arena| {
    it.p_next = arena.chain(it.p_next);
    if it.pp_geometries.is_null() {
        it.p_geometries = arena.slice(it.p_geometries, it.geometry_count as usize);
    } else {
        let gathered: Vec<_> =
            slice(it.pp_geometries, it.geometry_count).iter().map(|one| **one).collect();
        it.p_geometries = arena.slice(gathered.as_ptr(), gathered.len());
        it.pp_geometries = ptr::null();
    }
});

own!(cmd::BuildAccelerationStructuresKHR, |it, arena| {
    let ranges: Vec<_> = (slice(it.p_infos, it.info_count).iter())
        .zip(slice(it.pp_build_range_infos, it.info_count))
        .map(|(info, ranges)| arena.slice(*ranges, info.geometry_count as usize))
        .collect();
    it.pp_build_range_infos = arena.keep_all(&ranges).as_ptr();
    it.p_infos = arena.slice(it.p_infos, it.info_count as usize);
});
