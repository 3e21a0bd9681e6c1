//! What descriptors name, by the events that made it.

use std::collections::HashMap;
use std::ops::Range;

use drawscope_perfetto::Event;
use drawscope_vksp::{Buffer, Image, Kind, Sampler, TexelBlock, WHOLE_SIZE};
use drawscope_vulkan::{Format, ImageAspectFlags};

use super::word;
use crate::Result;

/// Each event that describes an object, and its annotation that holds the handle.
const DESCRIPTIONS: [(&str, &str); 7] = [
    ("vkAllocateMemory-mem", "memory"),
    ("vkBindBufferMemory", "buffer"),
    ("vkCreateBuffer-result", "buffer"),
    ("vkCreateBufferView-result", "pView"),
    ("vkCreateImage-result", "image"),
    ("vkCreateImageView-result", "pView"),
    ("vkCreateSampler-result", "sampler"),
];

/// The latest of those events for each handle, since a driver reuses handles.
#[derive(Default)]
pub struct Objects<'a>(HashMap<(&'static str, u64), &'a Event>);

/// One descriptor, as it was when it was written.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub write: &'a Event,
    pub dynamic_offset: u64,
    buffer: Option<&'a Event>,
    binding: Option<&'a Event>,
    memory: Option<&'a Event>,
    texels: Option<&'a Event>,
    view: Option<&'a Event>,
    image: Option<&'a Event>,
    sampler: Option<&'a Event>,
}

impl<'a> Objects<'a> {
    pub fn take(&mut self, event: &'a Event) {
        if let Some((name, key)) = DESCRIPTIONS.iter().find(|(name, _)| **name == *event.name) {
            self.0.extend(event.number(key).map(|handle| ((*name, handle), event)));
        }
    }

    pub fn held_by(&self, write: &'a Event) -> Held<'a> {
        let find =
            |name, from: Option<&Event>, key| self.0.get(&(name, from?.number(key)?)).copied();
        let texels = find("vkCreateBufferView-result", Some(write), "bufferView");
        let buffer = find("vkCreateBuffer-result", texels.or(Some(write)), "buffer");
        let is_its = |binding: &&Event| buffer.is_some_and(|it| it.order() < binding.order());
        let binding = find("vkBindBufferMemory", buffer, "buffer").filter(is_its);
        let view = find("vkCreateImageView-result", Some(write), "imageView");
        Held {
            write,
            dynamic_offset: 0,
            buffer,
            binding,
            memory: find("vkAllocateMemory-mem", binding, "memory"),
            texels,
            view,
            image: find("vkCreateImage-result", view, "image"),
            sampler: find("vkCreateSampler-result", Some(write), "sampler"),
        }
    }
}

fn known<'a>(event: Option<&'a Event>, what: &str) -> Result<&'a Event> {
    event.ok_or_else(|| format!("the trace does not describe its {what}"))
}

impl Held<'_> {
    /// Cut down to the window. Also gives the memory that it lies in, and where.
    pub fn buffer(&self, kind: Kind) -> Result<(Buffer, u64, Range<u64>)> {
        let (created, shown) = (known(self.buffer, "buffer")?, self.texels.unwrap_or(self.write));
        let number = |event: &Event, key| event.number(key).unwrap_or(0);
        let (offset, range) = (number(shown, "offset"), number(shown, "range"));
        let size = range.min(number(created, "size").saturating_sub(offset));
        let plain = Buffer::of_window(kind, size)?;
        let buffer = Buffer {
            usage: word(created, "usage"),
            range: if range == u64::MAX { WHOLE_SIZE } else { plain.range },
            memory_type: self.memory.map_or(0, |it| word(it, "type")),
            view_format: self.texels.map_or(0, |it| word(it, "format")),
            ..plain
        };
        let (memory, start) = match self.binding {
            Some(binding) => (number(binding, "memory"), number(binding, "offset")),
            None => (!created.position, 0),
        };
        let start =
            start.saturating_add(offset).saturating_add(self.dynamic_offset).min(u64::MAX / 2);
        Ok((buffer, memory, start..start + size))
    }

    pub fn image(&self) -> Result<Image> {
        let (view, image) = (known(self.view, "image view")?, known(self.image, "image")?);
        let whole = Image {
            layout: word(self.write, "imageLayout"),
            flags: word(image, "flags"),
            kind: word(image, "imageType"),
            width: word(image, "width"),
            height: word(image, "height"),
            depth: word(image, "depth"),
            mips: word(image, "mipLevels"),
            layers: word(image, "arrayLayers"),
            samples: word(image, "samples"),
            // Any tiling but linear counts as optimal.
            tiling: (word(image, "tiling") == 1).into(),
            usage: word(image, "usage"),
            view_aspects: word(view, "aspectMask"),
            view_base_mip: word(view, "baseMipLevel"),
            view_mips: word(view, "levelCount"),
            view_base_layer: word(view, "baseArrayLayer"),
            view_layers: word(view, "layerCount"),
            view_kind: word(view, "viewType"),
            view_format: word(view, "format"),
            swizzle_r: word(view, "components_r"),
            swizzle_g: word(view, "components_g"),
            swizzle_b: word(view, "components_b"),
            swizzle_a: word(view, "components_a"),
            ..Image::default()
        };
        let format =
            Format(whole.view_format as i32).of_aspect(ImageAspectFlags(whole.view_aspects));
        let info =
            format.info().filter(|it| !it.is_planar).ok_or("its format is planar or unknown")?;
        whole.of_view(TexelBlock { bytes: info.block_bytes, extent: info.block_extent })
    }

    pub fn sampler(&self) -> Result<Sampler> {
        let sampler = known(self.sampler, "sampler")?;
        let float = |key| (sampler.double(key).unwrap_or(0.0) as f32).to_bits();
        const LAST_PLAIN_BORDER: u32 = 5;
        if word(sampler, "borderColor") > LAST_PLAIN_BORDER {
            return Err("a sampler with a custom border cannot be stored".to_owned());
        }
        Ok(Sampler {
            flags: 0,
            mag_filter: word(sampler, "magFilter"),
            min_filter: word(sampler, "minFilter"),
            mipmap_mode: word(sampler, "mipmapMode"),
            address_u: word(sampler, "addressModeU"),
            address_v: word(sampler, "addressModeV"),
            address_w: word(sampler, "addressModeW"),
            lod_bias: float("mipLodBias"),
            is_anisotropic: word(sampler, "anisotropyEnable"),
            max_anisotropy: float("maxAnisotropy"),
            compares: word(sampler, "compareEnable"),
            compare_op: word(sampler, "compareOp"),
            min_lod: float("minLod"),
            max_lod: float("maxLod"),
            border_color: word(sampler, "borderColor"),
            is_unnormalized: word(sampler, "unnormalizedCoordinates"),
            reduction: word(sampler, "reductionMode"),
        })
    }
}
