//! Finds images that a unit's descriptors declare in one readable layout while they are in another.
//!
//! That is a fault of the app's, which a validation layer reports at the draw if it saw the layout
//! being set in the same command buffer. After a cut it would not have, and would blame our submits
//! and barriers instead. So for these images alone, each cut buffer sets the layout again.

use rustc_hash::FxHashSet;

use crate::driver::Driver;
use crate::gpu::Recording;
use crate::stream::{Item, transitions};
use crate::track::{Objects, View};
use crate::vk::{self, ImageLayout as Layout};

/// A descriptor that names an image in any other layout is merely stale, and not in use.
const READABLE: [Layout; 4] = [
    Layout::SHADER_READ_ONLY_OPTIMAL,
    Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
    Layout::READ_ONLY_OPTIMAL,
    Layout::ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT,
];

/// The images whose layouts the app's current command buffer has set.
#[derive(Default)]
pub struct Transitioned(FxHashSet<u64>);

impl Transitioned {
    pub fn take(&mut self, objects: &Objects, item: &Item) {
        match item.command() {
            Some(command) => transitions(objects, command, |image, _, _, _| {
                self.0.insert(image.id());
            }),
            None => self.0.clear(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Misdeclared(Vec<(vk::Image, vk::ImageSubresourceRange, Layout)>);

impl Misdeclared {
    pub fn check(
        &mut self,
        driver: &Driver,
        set_here: &Transitioned,
        view: &View,
        declared: Layout,
    ) {
        let (image, range) = (&view.image, view.range);
        if !set_here.0.contains(&image.id()) {
            return;
        }
        for base_mip_level in (range.base_mip_level..).take(range.level_count as usize) {
            let mut layouts = (range.base_array_layer..)
                .take(range.layer_count as usize)
                .map(|layer| image.layout(range.aspect_mask, base_mip_level, layer));
            if let Some(actual) =
                layouts.next().filter(|it| *it != declared && READABLE.contains(it))
                && layouts.all(|other| other == actual)
            {
                let mip = vk::ImageSubresourceRange { base_mip_level, level_count: 1, ..range };
                self.0.push((image.handle, driver.barrier_range(&image.shape, mip), actual));
            }
        }
    }

    /// There and back, since a barrier between equal layouts says nothing.
    pub fn restate(&self, recording: &Recording) {
        for &(image, range, layout) in &self.0 {
            recording.in_layout(image, range, [layout, Layout::GENERAL, layout], || {});
        }
    }
}
