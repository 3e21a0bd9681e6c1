//! The app's objects and state in the terms of the frame model.

mod images;
mod pipeline;
mod render_state;
mod target;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use drawscope_capture::{Buffer, Sampler};
use drawscope_protocol::{self as protocol, Descriptor, DescriptorSet, ViewObject};
use rustc_hash::FxHashMap;

pub use self::images::{Picture, Source, is_parameter_kept};
pub use self::pipeline::Pipeline;
pub use self::render_state::{render_state, topology};
pub use self::target::{Bound, Target, Window};
use crate::gl::Kind;
use crate::state::Machine;
use crate::track::Objects;

/// What the captured frame has told the host of.
#[derive(Default)]
pub struct Catalog {
    pub unsent: protocol::Objects,
    pub pictures: FxHashMap<u64, Picture>,
    pub buffers: FxHashMap<u64, Contents>,
    /// By the ids of their programs.
    pipelines: FxHashMap<Vec<u64>, Arc<Pipeline>>,
    /// Views, samplers and sets are no objects here, so equal ones share an id, by their text.
    alike: FxHashMap<String, u64>,
}

/// Where a buffer's bytes are.
pub enum Contents {
    Buffer(u32),
    /// A copy of the part of a client array that begins at this offset.
    Memory(u64, Arc<[u8]>),
}

/// Describes objects for one call.
pub struct Describer<'a, 'f> {
    pub machine: &'a mut Machine<'f>,
    pub objects: &'a mut Objects,
    pub catalog: &'a mut Catalog,
}

impl Describer<'_, '_> {
    pub fn buffer(&mut self, name: u32) -> u64 {
        let id = self.objects.id(Kind::Buffer, name);
        if let Entry::Vacant(entry) = self.catalog.buffers.entry(id) {
            entry.insert(Contents::Buffer(name));
            let size = crate::probe::buffer_size(self.machine, name).ok();
            let name = self.objects.label_of(Kind::Buffer, name);
            self.catalog.unsent.buffers.push(Buffer { id, name, size });
        }
        id
    }

    pub fn client_array(&mut self, offset: u64, bytes: Arc<[u8]>) -> u64 {
        let (id, name) = (self.objects.new_id(), Some("client array".to_owned()));
        self.catalog.unsent.buffers.push(Buffer { id, name, size: Some(bytes.len() as u64) });
        self.catalog.buffers.insert(id, Contents::Memory(offset, bytes));
        id
    }

    /// The id of something, and whether it is new.
    fn id_of(&mut self, thing: &impl std::fmt::Debug) -> (u64, bool) {
        match self.catalog.alike.entry(format!("{thing:?}")) {
            Entry::Occupied(entry) => (*entry.get(), false),
            Entry::Vacant(entry) => (*entry.insert(self.objects.new_id()), true),
        }
    }

    fn view(&mut self, view: ViewObject) -> u64 {
        let (id, is_new) = self.id_of(&view);
        self.catalog.unsent.views.extend(is_new.then_some(ViewObject { id, ..view }));
        id
    }

    fn sampler(&mut self, sampler: Sampler) -> u64 {
        let (id, is_new) = self.id_of(&sampler);
        self.catalog.unsent.samplers.extend(is_new.then_some((id, sampler)));
        id
    }

    pub fn set(&mut self, mut descriptors: Vec<Descriptor>, unknown_bindings: Vec<u32>) -> u64 {
        descriptors.sort_by_key(|it| (it.binding, it.element));
        let set = DescriptorSet { id: 0, descriptors, unknown_bindings };
        let (id, is_new) = self.id_of(&set);
        self.catalog.unsent.sets.extend(is_new.then_some(DescriptorSet { id, ..set }));
        id
    }
}
