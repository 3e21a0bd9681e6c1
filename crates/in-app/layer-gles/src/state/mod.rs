//! The context's state, as slots that can be read, set and put back.
//!
//! Snapshots, replays and the layer's own drawing all go through a [`Machine`], so there is one
//! place that must be right for the app's state to stay as it was.

mod features;
mod slot;
mod targets;
mod uniform;

use rustc_hash::FxHashMap;

pub use self::features::Features;
pub use self::slot::{Slot, Value, is_in_snapshots, value};
pub use self::targets::{buffer_binding, texture_binding, whole_target};
pub use self::uniform::UniformType;
use crate::gl::{Gl, Kind};

pub type Setting = (Slot, Value);

/// Dropping it gives every slot its first value back, and deletes the objects that it made.
pub struct Machine<'a> {
    pub gl: Gl,
    pub features: &'a Features,
    /// The app's value and the present one.
    slots: FxHashMap<Slot, (Value, Value)>,
    temporary: Vec<(Kind, u32)>,
}

impl<'a> Machine<'a> {
    pub fn new(gl: Gl, features: &'a Features) -> Self {
        Self { gl, features, slots: FxHashMap::default(), temporary: Vec::new() }
    }

    /// What the app left in a slot.
    pub fn app(&mut self, slot: Slot) -> Value {
        if let Some((first, _)) = self.slots.get(&slot) {
            return *first;
        }
        if !matches!(slot, Slot::Uniform { .. } | Slot::BlockBinding { .. }) {
            slot.selectors(None).for_each(|(slot, value)| self.put(slot, value));
        }
        let value = slot.read(self.gl, self.features);
        self.slots.insert(slot, (value, value));
        value
    }

    pub fn name(&mut self, slot: Slot) -> u32 {
        self.app(slot)[0]
    }

    pub fn set<const N: usize>(&mut self, slot: Slot, values: [u32; N]) {
        self.put(slot, value(values));
    }

    pub fn put(&mut self, slot: Slot, value: Value) {
        self.app(slot);
        if self.slots[&slot].1 != value {
            slot.selectors(Some(&value)).for_each(|(slot, value)| self.put(slot, value));
            slot.write(self.gl, self.features, &value);
            self.note(slot, value);
        }
    }

    /// Learns of a value that a replay wrote by itself, to a slot that was `put` before.
    pub fn note(&mut self, slot: Slot, value: Value) {
        self.slots.entry(slot).and_modify(|known| known.1 = value);
    }

    /// An object that lasts as long as the machine.
    pub fn temporary(&mut self, kind: Kind) -> u32 {
        let name = self.gl.create(kind);
        self.temporary.push((kind, name));
        name
    }

    /// Hands over the objects made so far, for the caller to delete.
    pub fn keep(&mut self) -> Vec<(Kind, u32)> {
        std::mem::take(&mut self.temporary)
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        // Setting a slot may move those that select it, which have a higher rank.
        for rank in 0..=Slot::LAST_RANK {
            let changed = self.slots.iter().filter(|(it, (a, b))| it.rank() == rank && a != b);
            for (slot, first) in changed.map(|(slot, it)| (*slot, it.0)).collect::<Vec<_>>() {
                self.put(slot, first);
            }
        }
        self.temporary.iter().for_each(|&(kind, name)| self.gl.delete(kind, name));
    }
}
