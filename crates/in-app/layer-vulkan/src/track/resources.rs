//! Memory, buffers, images and their views.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

use super::{Objects, Shared};
pub use crate::shape::ImageShape;
use crate::vk::{self, ImageAspectFlags as Aspect};

#[derive(Default)]
pub struct Memory {
    pub is_mapped: AtomicBool,
}

/// The memory and offset that a resource is bound to. Sparse resources never are.
#[derive(Default)]
pub struct Backing(pub OnceLock<(Shared<Memory>, u64)>);

impl Backing {
    pub fn is_live(&self) -> bool {
        self.0.get().is_some_and(|(memory, _)| !memory.identity.is_destroyed())
    }

    pub fn is_mapped(&self) -> bool {
        self.0.get().is_some_and(|(memory, _)| memory.is_mapped.load(Ordering::Relaxed))
    }
}

pub struct Buffer {
    pub handle: vk::Buffer,
    pub size: u64,
    pub can_read: bool,
    pub can_write: bool,
    pub backing: Backing,
    /// 0 until the app asks for it.
    pub address: AtomicU64,
}

pub type BufferPart = (Shared<Buffer>, Range<u64>);

impl Buffer {
    /// Cuts a range, which may be `WHOLE_SIZE` long, to the buffer.
    pub fn clamp(&self, offset: u64, size: u64) -> Range<u64> {
        offset.min(self.size)..offset.saturating_add(size).min(self.size)
    }
}

impl Objects {
    /// The buffers that have a device address and memory, by rising address.
    pub fn addressable_buffers(&self) -> Vec<(u64, Shared<Buffer>)> {
        let mut buffers: Vec<_> = (self.buffers.all_unsorted().into_iter())
            .map(|buffer| (buffer.address.load(Ordering::Relaxed), buffer))
            .filter(|(address, buffer)| {
                *address != 0
                    && !buffer.backing.0.get().is_some_and(|(it, _)| it.identity.is_destroyed())
            })
            .collect();
        buffers.sort_by_key(|(address, buffer)| (*address, buffer.id()));
        buffers
    }
}

pub struct BufferView {
    pub buffer: Shared<Buffer>,
    pub range: Range<u64>,
    pub format: vk::Format,
}

pub struct Sampler {
    pub described: drawscope_capture::Sampler,
    pub exact: Option<drawscope_vksp::Sampler>,
}

pub struct Image {
    pub handle: vk::Image,
    pub shape: ImageShape,
    pub app_usage: vk::ImageUsageFlags,
    /// With what we added, and only what holds for all aspects.
    pub usage: vk::ImageUsageFlags,
    pub is_external: bool,
    pub is_presentable: bool,
    pub backing: Backing,
    /// After all submitted work: by plane (stencil is the second), mip and layer.
    layouts: Mutex<Vec<vk::ImageLayout>>,
    /// Orders images by when a layout of theirs last changed.
    last_change: AtomicU64,
    /// `layouts` may be wrong, or the image belongs to another process for now.
    pub is_doubtful: AtomicBool,
}

impl Image {
    pub fn new(
        handle: vk::Image,
        shape: ImageShape,
        app_usage: vk::ImageUsageFlags,
        usage: vk::ImageUsageFlags,
    ) -> Self {
        let layouts = Mutex::new(vec![
            vk::ImageLayout::UNDEFINED;
            2 * shape.mips as usize * shape.layers as usize
        ]);
        Self {
            handle,
            shape,
            app_usage,
            usage,
            is_external: false,
            is_presentable: false,
            backing: Backing::default(),
            last_change: 0.into(),
            is_doubtful: false.into(),
            layouts,
        }
    }

    pub fn changed_after(&self, other: &Self) -> bool {
        self.last_change.load(Ordering::Relaxed) > other.last_change.load(Ordering::Relaxed)
    }

    pub fn has_memory(&self) -> bool {
        self.is_presentable || self.backing.is_live()
    }

    pub fn layout(&self, aspect: Aspect, mip: u32, layer: u32) -> vk::ImageLayout {
        self.layouts.lock()[self.position(aspect == Aspect::STENCIL, mip, layer)]
    }

    pub fn set_layout(&self, range: &vk::ImageSubresourceRange, layout: vk::ImageLayout) {
        let range = self.shape.clamp(range);
        let planes = [
            (false, range.aspect_mask != Aspect::STENCIL),
            (true, range.aspect_mask.contains(Aspect::STENCIL)),
        ];
        static CHANGES: AtomicU64 = AtomicU64::new(1);
        self.last_change.store(CHANGES.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        let mut layouts = self.layouts.lock();
        for (is_stencil, _) in
            planes.into_iter().filter(|(_, is_named)| *is_named && range.layer_count > 0)
        {
            for mip in range.base_mip_level..range.base_mip_level + range.level_count {
                let first = self.position(is_stencil, mip, range.base_array_layer);
                layouts[first..first + range.layer_count as usize].fill(layout);
            }
        }
    }

    fn position(&self, is_stencil: bool, mip: u32, layer: u32) -> usize {
        (usize::from(is_stencil) * self.shape.mips as usize + mip as usize)
            * self.shape.layers as usize
            + layer as usize
    }
}

pub struct View {
    pub image: Shared<Image>,
    pub kind: vk::ImageViewType,
    pub format: vk::Format,
    pub swizzle: vk::ComponentMapping,
    /// As [`ImageShape::clamp`] gives it.
    pub range: vk::ImageSubresourceRange,
}

pub struct Swapchain {
    pub shape: ImageShape,
    pub app_usage: vk::ImageUsageFlags,
    pub usage: vk::ImageUsageFlags,
    pub images: Mutex<Vec<Shared<Image>>>,
}
