//! Tells when another image has taken over an image's memory, as render graphs arrange.
//!
//! A descriptor array may still name the old image. Reading it would change its layout, which can
//! write to memory that now belongs to the other.

use std::ops::Range;

use super::{Image, Objects, Shared};
use crate::driver::Driver;
use crate::vk;

impl Image {
    /// The caller holds `Objects::lifetimes`.
    pub fn memory_size(image: &Shared<Self>, driver: &Driver) -> Option<u64> {
        let is_plain = image.shape.format.info().is_some_and(|info| !info.is_planar);
        (is_plain && image.backing.is_live() && !image.identity.is_destroyed()).then(|| {
            let mut needs = vk::MemoryRequirements::default();
            // SAFETY: the image is alive, and the lock keeps it so.
            unsafe {
                driver.table.get_image_memory_requirements(driver.handle, image.handle, &mut needs)
            };
            needs.size
        })
    }
}

impl Objects {
    /// The caller holds `Objects::lifetimes`.
    pub fn is_displaced(&self, driver: &Driver, image: &Shared<Image>) -> bool {
        let Some((memory, _)) = image.backing.0.get() else { return false };
        let bytes = |image: &Shared<Image>| -> Option<Range<u64>> {
            let (_, offset) =
                image.backing.0.get().filter(|(other, _)| other.id() == memory.id())?;
            Some(*offset..offset + Image::memory_size(image, driver)?)
        };
        let Some(own) = bytes(image) else { return false };
        let later =
            self.images.all_unsorted().into_iter().filter(|other| other.changed_after(image));
        later
            .filter_map(|other| bytes(&other))
            .any(|other| other.start < own.end && own.start < other.end)
    }
}
