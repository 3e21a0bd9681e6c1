//! What a dispatch runs with. Enumerants and flags are Vulkan's numbers.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Buffer, Image, Sampler};

/// Holds the buffers that a shader reaches through device addresses. No pipeline has such a set.
pub const ADDRESSED_SET: u32 = 1000;
/// The format counts bytes in 32 bits, and keeps the largest number for the end of a file.
pub const MAX_RECORD_BYTES: u64 = u32::MAX as u64 - 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dispatch {
    /// vksp's `dispatchId`.
    pub id: u32,
    pub shader_name: String,
    /// What the app enabled. A replay does not need them.
    pub extensions: Vec<String>,
    pub robustness: Robustness,
    pub launch: Launch,
    /// A combined image sampler is an image and a sampler at the same place.
    pub descriptors: Vec<Descriptor>,
}

/// What an access outside a descriptor's bounds does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Robustness {
    #[default]
    Undefined,
    /// `robustBufferAccess`
    Contained,
    /// `robustBufferAccess2`
    Zero,
}

impl Robustness {
    /// The reverse of `as u32`.
    pub fn of(level: u32) -> Option<Self> {
        [Self::Undefined, Self::Contained, Self::Zero].get(level as usize).copied()
    }
}

/// All that an edit of the shader may also want to change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub entry_point: String,
    pub groups: [u32; 3],
    pub first_group: [u32; 3],
    pub specialization_data: Vec<u8>,
    pub specialization: Vec<MapEntry>,
    /// Where two overlap, the earlier one counts: vksp lists the newest first.
    pub push_constants: Vec<PushConstants>,
    /// `VkPipelineShaderStageCreateFlags`
    pub stage_flags: u32,
    pub subgroup_size: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapEntry {
    pub id: u32,
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PushConstants {
    pub offset: u32,
    pub bytes: Vec<u8>,
    pub stages: u32,
}

/// `VK_SHADER_STAGE_COMPUTE_BIT`
pub const COMPUTE_STAGE: u32 = 32;

impl Launch {
    /// From offset 0, with zeros in the gaps.
    pub fn push_bytes(&self) -> Vec<u8> {
        let mut all = Vec::new();
        for push in self.push_constants.iter().rev().filter(|it| it.stages & COMPUTE_STAGE != 0) {
            let start = push.offset as usize;
            all.resize(all.len().max(start + push.bytes.len()), 0);
            all[start..][..push.bytes.len()].copy_from_slice(&push.bytes);
        }
        all
    }

    /// Each constant's id and its bytes, little-endian.
    pub fn constants(&self) -> Vec<(u32, u64)> {
        let value = |entry: &MapEntry| {
            let bytes = self.specialization_data.get(entry.offset as usize..)?;
            let bytes = bytes.get(..entry.size as usize)?;
            Some((entry.id, bytes.iter().rev().fold(0, |bits, it| bits << 8 | u64::from(*it))))
        };
        self.specialization.iter().filter_map(value).collect()
    }
}

/// A set and a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.set, self.binding)
    }
}

impl FromStr for Slot {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('.').and_then(|(set, binding)| {
            Some(Self { set: set.parse().ok()?, binding: binding.parse().ok()? })
        });
        parts.ok_or("expected a set and a binding, such as 0.1")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Descriptor {
    pub slot: Slot,
    pub element: u32,
    pub kind: Kind,
    pub resource: Resource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Resource {
    Buffer(Buffer),
    Image(Image),
    Sampler(Sampler),
}

/// `VkDescriptorType`, as far as a shader can tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
}

impl Kind {
    /// A dynamic buffer counts as a plain one, whose offset includes the dynamic part.
    pub fn of(descriptor_type: u32) -> Option<Self> {
        Some(match descriptor_type {
            0 => Self::Sampler,
            1 => Self::CombinedImageSampler,
            2 => Self::SampledImage,
            3 => Self::StorageImage,
            4 => Self::UniformTexelBuffer,
            5 => Self::StorageTexelBuffer,
            6 | 8 => Self::UniformBuffer,
            7 | 9 => Self::StorageBuffer,
            _ => return None,
        })
    }

    pub fn is_writable(self) -> bool {
        matches!(self, Self::StorageImage | Self::StorageTexelBuffer | Self::StorageBuffer)
    }

    pub fn has_sampler(self) -> bool {
        matches!(self, Self::Sampler | Self::CombinedImageSampler)
    }

    pub fn has_image(self) -> bool {
        matches!(self, Self::CombinedImageSampler | Self::SampledImage | Self::StorageImage)
    }

    pub fn has_buffer(self) -> bool {
        !self.has_image() && !self.has_sampler()
    }

    pub fn has_texel_buffer(self) -> bool {
        matches!(self, Self::UniformTexelBuffer | Self::StorageTexelBuffer)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Sampler => "sampler",
            Self::CombinedImageSampler => "combined image sampler",
            Self::SampledImage => "sampled image",
            Self::StorageImage => "storage image",
            Self::UniformTexelBuffer => "uniform texel buffer",
            Self::StorageTexelBuffer => "storage texel buffer",
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
        })
    }
}

impl Descriptor {
    /// How many bytes it has in its binding's record.
    pub fn stored_bytes(&self) -> u64 {
        match &self.resource {
            Resource::Buffer(buffer) => buffer.memory_size.into(),
            Resource::Image(image) => image.memory_size.into(),
            Resource::Sampler(_) => 0,
        }
    }
}

impl Dispatch {
    /// `shader-entry-X.Y.Z`, as in a trace.
    pub fn title(&self) -> String {
        let [x, y, z] = self.launch.groups;
        format!("{}-{}-{x}.{y}.{z}", self.shader_name, self.launch.entry_point)
    }

    /// The length of each binding's record, which holds the binding's elements one after another.
    pub fn record_sizes(&self) -> BTreeMap<Slot, u64> {
        let mut sizes = BTreeMap::new();
        for descriptor in self.descriptors.iter().filter(|it| it.stored_bytes() > 0) {
            *sizes.entry(descriptor.slot).or_default() += descriptor.stored_bytes();
        }
        sizes
    }

    /// Each descriptor, with where its bytes start in its binding's record.
    pub fn placed(&self) -> impl Iterator<Item = (&Descriptor, usize)> {
        let mut ends = BTreeMap::<Slot, usize>::new();
        self.descriptors.iter().map(move |descriptor| {
            let end = ends.entry(descriptor.slot).or_default();
            let start = std::mem::replace(end, *end + descriptor.stored_bytes() as usize);
            (descriptor, start)
        })
    }
}
