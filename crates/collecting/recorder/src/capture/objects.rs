//! The app's objects that the layer has described in this frame.

use std::collections::{BTreeMap, HashMap};

use drawscope_capture::{Buffer, Image, Sampler};
use drawscope_protocol::{self as protocol, DescriptorSet, Module, PipelineObject, ViewObject};

#[derive(Default)]
pub(super) struct Objects {
    pub pipelines: HashMap<u64, PipelineObject>,
    pub programs: HashMap<u64, protocol::ProgramObject>,
    pub modules: HashMap<u64, Module>,
    pub images: BTreeMap<u64, Image>,
    pub views: HashMap<u64, ViewObject>,
    pub samplers: HashMap<u64, Sampler>,
    pub buffers: BTreeMap<u64, Buffer>,
    pub sets: HashMap<u64, DescriptorSet>,
}

impl Objects {
    pub fn add(&mut self, new: protocol::Objects) {
        self.pipelines.extend(new.pipelines.into_iter().map(|it| (it.id, it)));
        self.programs.extend(new.programs.into_iter().map(|it| (it.id, it)));
        self.modules.extend(new.modules.into_iter().map(|it| (it.id, it)));
        self.images.extend(new.images.into_iter().map(|it| (it.id, it)));
        self.views.extend(new.views.into_iter().map(|it| (it.id, it)));
        self.samplers.extend(new.samplers);
        self.buffers.extend(new.buffers.into_iter().map(|it| (it.id, it)));
        self.sets.extend(new.sets.into_iter().map(|it| (it.id, it)));
    }
}
