//! The descriptor sets that a pool has handed out.

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Object, Objects, SetContents, Shared};
use crate::vk;

/// On cache lines of its own, since neighbouring pools belong to different threads.
#[derive(Default)]
#[repr(align(128))]
pub struct SetPool {
    live: FxHashSet<vk::DescriptorSet>,
    /// What the last reset freed, emptied. Most apps allocate the same again in the next frame,
    /// which then takes no memory and touches no layout that other threads use. Each keeps its
    /// layout alive, so the driver cannot reuse these handles.
    spare: FxHashMap<vk::DescriptorSetLayout, Vec<Shared<Mutex<SetContents>>>>,
}

impl SetPool {
    pub fn add(
        &mut self,
        objects: &Objects,
        set: vk::DescriptorSet,
        layout: vk::DescriptorSetLayout,
    ) {
        let new =
            || Some(Object::new(Mutex::new(SetContents::new(objects.set_layouts.get(layout)?))));
        if let Some(contents) = self.spare.get_mut(&layout).and_then(Vec::pop).or_else(new) {
            objects.sets.adopt(set, contents);
            self.live.insert(set);
        }
    }

    pub fn free(&mut self, objects: &Objects, set: vk::DescriptorSet) {
        self.live.remove(&set);
        objects.sets.remove(set);
    }

    pub fn reset(&mut self, objects: &Objects) {
        self.spare.clear();
        for mut set in self.live.drain().filter_map(|set| objects.sets.remove(set)) {
            if let Some(contents) = Object::revive(&mut set).map(Mutex::get_mut) {
                contents.clear();
                self.spare.entry(contents.layout.retained.handle).or_default().push(set);
            }
        }
    }
}
