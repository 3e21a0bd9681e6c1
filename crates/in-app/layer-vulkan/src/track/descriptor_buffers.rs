//! Recognises the opaque bytes of `VK_EXT_descriptor_buffer`, by remembering what they were made of.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Held, Objects, Slot};
use crate::vk::{self, DescriptorType as Kind};

/// Apps make new buffer descriptors for ever, so beyond this many the older half is forgotten.
const GENERATION_SIZE: usize = 1 << 17;

#[derive(Default)]
pub struct DescriptorBytes {
    sizes: FxHashMap<Kind, usize>,
    young: FxHashMap<u64, Slot>,
    old: FxHashMap<u64, Slot>,
}

impl DescriptorBytes {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn remember(
        &mut self,
        objects: &Objects,
        info: &vk::DescriptorGetInfoEXT,
        bytes: &[u8],
    ) {
        if self.young.len() >= GENERATION_SIZE {
            // A texture's descriptor is often written once and used for the rest of the run.
            self.old.retain(|_, slot| match slot.held {
                Held::Image(vk::DescriptorImageInfo { image_view: view, .. }) => {
                    view == vk::ImageView::NULL
                        || objects.views.get_older(view, slot.horizon).is_some()
                }
                _ => false,
            });
            self.old.extend(self.young.drain());
        }
        let kind = info.kind;
        // SAFETY: the type says which member of the union is set, and all images and all buffers
        // share a pointer type. Null stands for a null descriptor.
        let held = unsafe {
            match kind.source() {
                _ if kind == Kind::SAMPLER => Some(Held::Image(vk::DescriptorImageInfo {
                    sampler: *info.data.p_sampler,
                    ..Default::default()
                })),
                vk::DescriptorSource::Image => {
                    info.data.p_sampled_image.as_ref().map(|image| Held::image(kind, image))
                }
                vk::DescriptorSource::Buffer | vk::DescriptorSource::TexelBuffer => info
                    .data
                    .p_uniform_buffer
                    .as_ref()
                    .map(|it| Held::Address { address: it.address, size: it.range }),
                vk::DescriptorSource::Chain => None,
            }
        };
        self.sizes.insert(kind, bytes.len());
        self.young
            .insert(FxBuildHasher.hash_one((kind, bytes)), Slot::new(held.unwrap_or_default()));
    }

    /// Unknown until the app has made a descriptor of that type.
    pub fn size_of(&self, kind: Kind) -> Option<usize> {
        self.sizes.get(&kind).copied().filter(|size| *size > 0)
    }

    pub fn recognise(&self, kind: Kind, bytes: &[u8]) -> Option<Slot> {
        let key = FxBuildHasher.hash_one((kind, bytes));
        self.young.get(&key).or(self.old.get(&key)).copied()
    }
}
