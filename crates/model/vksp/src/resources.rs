//! Buffers, images and samplers, with their fields in the order of vksp's operands.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Descriptor, Kind, MAX_RECORD_BYTES, Resource};

/// The fields before the semicolon are vksp's operands, and those after it are ours.
macro_rules! operands {
    ($(#[$meta:meta])* $name:ident { $($field:ident),*; $($(#[$own_meta:meta])* $own:ident: $kind:ty),* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct $name {
            $(pub $field: u32,)*
            $($(#[$own_meta])* pub $own: $kind,)*
        }

        impl $name {
            pub(crate) fn operands(&self) -> Vec<u32> {
                vec![$(self.$field),*]
            }

            pub(crate) fn from_operands(operands: &[u32]) -> Option<Self> {
                let [$($field),*] = *operands else { return None };
                Some(Self { $($field,)* $($own: Default::default(),)* })
            }
        }
    };
}

operands! {
    /// Its record is `memory_size` long, and byte `k` of the buffer lies at `bind_offset + k`.
    Buffer {
        flags, queue_family_count, sharing_mode, size, usage, range, offset, memory_size,
        memory_type, bind_offset, view_flags, view_format;
        /// Set where it overlaps other descriptors: the stretch of memory that they share, and
        /// the place of its window in that.
        shared: Option<(u32, u32)>,
        /// The device address that its window had in the app.
        address: Option<u64>
    }
}

operands! {
    Image {
        layout, flags, kind, format, width, height, depth, mips, layers, samples, tiling, usage,
        sharing_mode, queue_family_count, initial_layout, view_aspects, view_base_mip, view_mips,
        view_base_layer, view_layers, view_flags, view_kind, view_format, swizzle_a, swizzle_b,
        swizzle_g, swizzle_r, memory_size, memory_type, bind_offset;
        /// Its record holds tightly packed texels, mip after mip. vksp's holds a driver's raw memory.
        is_packed: bool
    }
}

operands! {
    /// `lod_bias`, `max_anisotropy`, `min_lod` and `max_lod` are the bits of floats.
    Sampler {
        flags, mag_filter, min_filter, mipmap_mode, address_u, address_v, address_w, lod_bias,
        is_anisotropic, max_anisotropy, compares, compare_op, min_lod, max_lod, border_color,
        is_unnormalized;
        /// `VkSamplerReductionMode`
        reduction: u32
    }
}

impl Sampler {
    pub(crate) const FLOAT_OPERANDS: [usize; 4] = [7, 9, 12, 13];
}

/// As a `range`: to the end of the buffer.
pub const WHOLE_SIZE: u32 = u32::MAX;

fn storable(bytes: u64) -> Result<u32, String> {
    match bytes {
        0 => Err("it is empty".to_owned()),
        1..=MAX_RECORD_BYTES => Ok(bytes as u32),
        _ => Err(format!("its {bytes} bytes are over the limit of 4 GiB for one binding")),
    }
}

impl Buffer {
    /// A buffer that is nothing but a descriptor's window.
    pub fn of_window(kind: Kind, bytes: u64) -> Result<Self, String> {
        const TRANSFERS: u32 = 3;
        let size = storable(bytes)?;
        let usage = match kind {
            Kind::UniformTexelBuffer => 0x4,
            Kind::StorageTexelBuffer => 0x8,
            Kind::UniformBuffer => 0x10,
            _ => 0x20,
        };
        let usage = usage | TRANSFERS;
        Ok(Self { size, range: size, memory_size: size, usage, ..Self::default() })
    }

    /// The part of its record that the descriptor shows. `None` if that is empty or lies outside.
    pub fn window(&self) -> Option<Range<usize>> {
        let length =
            if self.range == WHOLE_SIZE { self.size.checked_sub(self.offset)? } else { self.range };
        let start = self.bind_offset.checked_add(self.offset)?;
        let end = start.checked_add(length).filter(|end| length > 0 && *end <= self.memory_size)?;
        Some(start as usize..end as usize)
    }
}

/// Marks the buffers that overlap. Each window is a position in `descriptors`, any number that
/// stands for the memory that it lies in, and its place there.
pub fn mark_overlaps(
    descriptors: &mut [Descriptor],
    mut windows: Vec<(usize, u64, Range<u64>)>,
) -> Result<(), String> {
    windows.sort_by_key(|(_, memory, range)| (*memory, range.start));
    let (mut rest, mut stretch) = (&windows[..], 0);
    while let [(_, memory, first), ..] = rest {
        let mut end = first.start + 1;
        let overlaps = |(_, other, range): &&(usize, u64, Range<u64>)| {
            let overlaps = other == memory && range.start < end;
            end = if overlaps { end.max(range.end) } else { end };
            overlaps
        };
        let (group, after) = rest.split_at(rest.iter().take_while(overlaps).count());
        rest = after;
        if group.len() > 1 {
            // The windows keep their alignment, as far as any device asks for one.
            let origin = first.start - first.start % 256;
            storable(end - origin).map_err(|cause| format!("of overlapping buffers, {cause}"))?;
            for (position, _, range) in group {
                if let Resource::Buffer(buffer) = &mut descriptors[*position].resource {
                    buffer.shared = Some((stretch, (range.start - origin) as u32));
                }
            }
            stretch += 1;
        }
    }
    Ok(())
}

/// What one block of texels takes once it is copied to a buffer.
#[derive(Clone, Copy, Debug)]
pub struct TexelBlock {
    pub bytes: u32,
    pub extent: [u32; 3],
}

impl Image {
    pub fn mip_extent(&self, mip: u32) -> [u32; 3] {
        [self.width, self.height, self.depth].map(|size| size.checked_shr(mip).unwrap_or(0).max(1))
    }

    /// Of all its layers, tightly packed.
    pub fn mip_bytes(&self, mip: u32, block: TexelBlock) -> u64 {
        let sizes = self.mip_extent(mip).into_iter().zip(block.extent);
        let blocks = sizes.map(|(size, block)| size.div_ceil(block));
        blocks.chain([block.bytes, self.layers]).map(u64::from).fold(1, u64::saturating_mul)
    }

    /// The mips and layers that its view shows, with "all that remain" resolved.
    pub fn shown(&self) -> (Range<u32>, Range<u32>) {
        let range = |base: u32, count, all| base..base.saturating_add(count).min(all);
        (
            range(self.view_base_mip, self.view_mips, self.mips),
            range(self.view_base_layer, self.view_layers, self.layers),
        )
    }

    /// An image that is nothing but what this one's view shows, stored as packed texels.
    pub fn of_view(&self, block: TexelBlock) -> Result<Self, String> {
        const IMAGE_3D: u32 = 2;
        const VIEW_3D: u32 = 2;
        const CUBE_COMPATIBLE: u32 = 0x10;
        if self.samples != 1 {
            return Err("a multisampled image cannot be stored".to_owned());
        }
        if self.kind == IMAGE_3D && self.view_kind != VIEW_3D {
            return Err("a 2D view of a 3D image cannot be stored".to_owned());
        }
        let (mips, layers) = self.shown();
        let [width, height, depth] = self.mip_extent(mips.start);
        let (mips, layers) = (mips.len() as u32, layers.len() as u32);
        let mut image = Self {
            flags: self.flags & CUBE_COMPATIBLE,
            format: self.view_format,
            width,
            height,
            depth,
            mips,
            layers,
            view_base_mip: 0,
            view_mips: mips,
            view_base_layer: 0,
            view_layers: layers,
            bind_offset: 0,
            is_packed: true,
            ..self.clone()
        };
        if layers < 6 {
            image.flags = 0;
        }
        let bytes = (0..mips.min(32)).map(|mip| image.mip_bytes(mip, block));
        image.memory_size = storable(bytes.fold(0, u64::saturating_add))?;
        Ok(image)
    }
}
