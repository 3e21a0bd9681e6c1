//! Each command buffer's commands, copied as the app records them.

mod pins;
mod role;
mod tapes;

use drawscope_layer_core::Tally;

pub use role::{Role, label_of, role};
pub use tapes::{Tapes, with_tape};

use self::pins::Pins;
use crate::track::{Objects, PipelineLayout, Template};
use crate::vk::{self, Command};

/// An app could pass addresses as template offsets; such data cannot be copied as one block.
const MAX_TEMPLATE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Tape {
    arena: vk::Arena,
    /// They live in the arena, so they are lent out only for as long as `self` is.
    commands: Vec<Command<'static>>,
    /// The few commands that matter even while idle: see [`Role::has_lasting_effect`].
    lasting: Vec<Command<'static>>,
    pub tally: Tally,
    /// One for each of its own dispatches.
    pub dispatch_ids: Vec<u64>,
    pub binds_tile_memory: bool,
    pub layouts: Pins<vk::PipelineLayout, PipelineLayout>,
    pub templates: Pins<vk::DescriptorUpdateTemplate, Template>,
    missed: Option<String>,
}

impl Tape {
    pub fn reset(&mut self) {
        self.commands.clear();
        self.lasting.clear();
        self.dispatch_ids.clear();
        self.layouts.release_destroyed();
        self.templates.release_destroyed();
        self.arena.reset();
        (self.tally, self.missed, self.binds_tile_memory) = (Tally::default(), None, false);
    }

    pub fn commands(&self) -> &[Command<'_>] {
        &self.commands
    }

    pub fn lasting(&self) -> &[Command<'_>] {
        &self.lasting
    }

    /// Notes something that the tape does not hold, so that it must never be played.
    pub fn miss(&mut self, what: String) {
        self.missed.get_or_insert(what);
    }

    /// Why the app's own buffer must be submitted instead of a re-recording.
    pub fn opaque_cause(&self) -> Option<String> {
        let unknown =
            || self.arena.unknown_struct().map(|tag| format!("a chained struct of type {tag}"));
        self.missed
            .clone()
            .or_else(unknown)
            .map(|what| format!("it holds {what}, which the layer cannot copy"))
    }

    /// # Safety
    /// These must be the arguments of a valid call.
    #[inline]
    pub unsafe fn push<A: vk::Arguments>(&mut self, objects: &Objects, mut arguments: A) {
        // SAFETY: passed on to the caller.
        unsafe { arguments.own(&self.arena) };
        let kept: *const A = self.arena.keep(arguments);
        // SAFETY: the arena never moves a value, and both lists are emptied before it is reset.
        let command = unsafe { &*kept }.command();
        self.commands.push(command);
        // The command's type is known here, so all of this folds away to the one branch it takes.
        let role = role(command);
        match role {
            Role::Draw | Role::MeshTasks => self.tally.draws += 1,
            Role::Dispatch | Role::TraceRays => self.tally.dispatches += 1,
            Role::BeginPass => self.tally.render_passes += 1,
            _ => self.binds_tile_memory |= matches!(command, Command::BindTileMemoryQCOM(_)),
        }
        if role == Role::Dispatch {
            self.dispatch_ids.push(crate::extract::next_dispatch_id());
        }
        if role.has_lasting_effect() {
            self.lasting.push(command);
        }
        if let Some(layout) = named_layout(command) {
            self.layouts.pin(&objects.pipeline_layouts, layout);
        }
    }

    /// Copies the data of a push with a template, whose size only the template tells.
    ///
    /// # Safety
    /// `data` must be valid for the template.
    pub unsafe fn template_data(
        &mut self,
        objects: &Objects,
        handle: vk::DescriptorUpdateTemplate,
        data: *const std::ffi::c_void,
    ) -> *const std::ffi::c_void {
        let template = self.templates.pinned(&objects.templates, handle);
        let size = template
            .iter()
            .flat_map(|it| it.pieces())
            .map(|(offset, size)| offset + size)
            .max()
            .unwrap_or(0);
        let Some(template) = template.filter(|_| size <= MAX_TEMPLATE_BYTES) else {
            self.miss("a descriptor template with scattered data".to_owned());
            return std::ptr::null();
        };
        let copy = self.arena.zeroed(size);
        for (offset, size) in template.pieces() {
            // SAFETY: the template says that the app has these bytes, and the copy spans them all.
            unsafe {
                copy.add(offset).copy_from_nonoverlapping(data.cast::<u8>().add(offset), size)
            };
        }
        copy.cast()
    }
}

#[inline(always)]
fn named_layout(command: Command) -> Option<vk::PipelineLayout> {
    // SAFETY: each of these infos is required, and was copied.
    Some(unsafe {
        match command {
            Command::BindDescriptorSets(it) => it.layout,
            Command::PushConstants(it) => it.layout,
            Command::PushDescriptorSet(it) => it.layout,
            Command::PushDescriptorSetWithTemplate(it) => it.layout,
            Command::SetDescriptorBufferOffsetsEXT(it) => it.layout,
            Command::BindDescriptorBufferEmbeddedSamplersEXT(it) => it.layout,
            Command::BindDescriptorSets2(it) => (*it.p_bind_descriptor_sets_info).layout,
            Command::PushConstants2(it) => (*it.p_push_constants_info).layout,
            Command::PushDescriptorSet2(it) => (*it.p_push_descriptor_set_info).layout,
            Command::PushDescriptorSetWithTemplate2(it) => {
                (*it.p_push_descriptor_set_with_template_info).layout
            }
            Command::SetDescriptorBufferOffsets2EXT(it) => {
                (*it.p_set_descriptor_buffer_offsets_info).layout
            }
            Command::BindDescriptorBufferEmbeddedSamplers2EXT(it) => {
                (*it.p_bind_descriptor_buffer_embedded_samplers_info).layout
            }
            _ => return None,
        }
    })
}
