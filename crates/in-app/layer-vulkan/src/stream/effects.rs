//! What a submit leaves behind for later ones: image layouts and open labels.

use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering;

use drawscope_layer_core::Tally;

use super::units::waits_for_host;
use super::{Targets, secondaries};
use crate::tape::{Role, Tapes, label_of, role};
use crate::track::{Image, Objects, Shared};
use crate::vk::{self, Command, cmd};

/// What XR runtimes insert at the end of an app's frame.
const FRAME_END_LABEL: &[u8] = b"vr-marker,frame_end,type,application";
/// An app that never ends its labels must not fill memory with them.
const MAX_OPEN_LABELS: usize = 64;

/// What some command buffers add to a frame, found without walking all their commands.
#[derive(Default)]
pub struct Account {
    pub tally: Tally,
    pub ends_frame: bool,
    pub waits_for_host: bool,
    pub binds_tile_memory: bool,
    closed_labels: usize,
    opened_labels: Vec<String>,
}

impl Account {
    /// It allocates only for labels that stay open.
    ///
    /// # Safety
    /// The app must be submitting `buffers`, and the driver must not have them yet.
    pub unsafe fn of<I: Iterator<Item = vk::CommandBuffer>>(buffers: impl Fn() -> I) -> Self {
        let (mut account, mut depth) = (Self::default(), 0);
        // SAFETY: passed on to the caller. The labels live on the tapes.
        unsafe {
            buffers().for_each(|buffer| account.add(buffer, &mut depth));
            if depth > 0 {
                let mut open = Vec::new();
                each_lasting(buffers(), &mut |command| match role(command) {
                    Role::BeginLabel => open.push(label_of(command)),
                    Role::EndLabel => _ = open.pop(),
                    _ => {}
                });
                account.opened_labels =
                    open.into_iter().map(|text| vk::string(text).unwrap_or_default()).collect();
            }
        }
        account
    }

    /// `depth` counts the labels that have begun and not ended.
    unsafe fn add(&mut self, buffer: vk::CommandBuffer, depth: &mut usize) {
        // SAFETY: it is being submitted, as a primary or inside one.
        let Some(tape) = (unsafe { Tapes::submitted(buffer) }) else { return };
        self.tally += tape.tally;
        self.binds_tile_memory |= tape.binds_tile_memory;
        for &command in tape.lasting() {
            match role(command) {
                Role::Execute => {
                    // SAFETY: as above.
                    secondaries(command).iter().for_each(|it| unsafe { self.add(*it, depth) })
                }
                Role::BeginLabel => *depth += 1,
                Role::EndLabel if *depth > 0 => *depth -= 1,
                Role::EndLabel => self.closed_labels += 1,
                Role::InsertLabel => {
                    // SAFETY: the label is on a tape.
                    self.ends_frame |= unsafe { Self::is_frame_end(label_of(command)) }
                }
                _ => self.waits_for_host |= waits_for_host(command),
            }
        }
    }

    /// # Safety
    /// `label` must be null or a C string.
    pub unsafe fn is_frame_end(label: *const c_char) -> bool {
        // SAFETY: passed on to the caller.
        !label.is_null() && unsafe { CStr::from_ptr(label) }.to_bytes().starts_with(FRAME_END_LABEL)
    }

    pub fn update_labels(&mut self, labels: &mut Vec<String>) {
        labels.truncate(labels.len().saturating_sub(self.closed_labels));
        self.opened_labels.drain(..).for_each(|label| push_label(labels, label));
    }
}

/// Visits the commands with a lasting effect, those of secondary buffers in their places.
///
/// # Safety
/// As for [`Account::of`].
pub unsafe fn each_lasting(
    buffers: impl Iterator<Item = vk::CommandBuffer>,
    visit: &mut dyn FnMut(Command),
) {
    // SAFETY: each is being submitted, as a primary or inside one.
    unsafe {
        for &command in
            buffers.filter_map(|it| Tapes::submitted(it)).flat_map(|tape| tape.lasting())
        {
            match role(command) {
                Role::Execute => each_lasting(secondaries(command).iter().copied(), visit),
                _ => visit(command),
            }
        }
    }
}

pub fn push_label(labels: &mut Vec<String>, label: String) {
    if labels.len() == MAX_OPEN_LABELS {
        labels.remove(0);
    }
    labels.push(label);
}

/// Notes the layouts that images have once this command has run.
pub fn apply_layouts(objects: &Objects, command: Command) {
    transitions(objects, command, |image, range, layout, is_given_away| {
        image.set_layout(range, layout);
        let is_doubtful = is_given_away || objects.is_out_of_order.load(Ordering::Relaxed);
        image.is_doubtful.store(is_doubtful, Ordering::Relaxed);
    });
}

/// Visits each part of an image that the command gives a new layout, and says whether it goes to
/// another process or API.
pub fn transitions(
    objects: &Objects,
    command: Command,
    mut visit: impl FnMut(&Shared<Image>, &vk::ImageSubresourceRange, vk::ImageLayout, bool),
) {
    // Takes either version of the barrier. Equal layouts are ignored and may be anything, except
    // in an image that comes from another queue family or process.
    macro_rules! visit_barriers {
        ($owner:expr) => {
            for it in vk::slice($owner.p_image_memory_barriers, $owner.image_memory_barrier_count) {
                let changes_owner = it.src_queue_family_index != it.dst_queue_family_index;
                if (it.old_layout != it.new_layout || changes_owner)
                    && it.new_layout != vk::ImageLayout::UNDEFINED
                    && let Some(image) = objects.images.get(it.image)
                {
                    let is_given_away =
                        changes_owner && it.dst_queue_family_index >= vk::QUEUE_FAMILY_FOREIGN;
                    visit(&image, &it.subresource_range, it.new_layout, is_given_away);
                }
            }
        };
    }
    // SAFETY: the command is on a tape.
    unsafe {
        match command {
            Command::PipelineBarrier(it) => visit_barriers!(it),
            Command::WaitEvents(it) => visit_barriers!(it),
            Command::PipelineBarrier2(it) => visit_barriers!(*it.p_dependency_info),
            Command::WaitEvents2(it) => {
                for info in vk::slice(it.p_dependency_infos, it.event_count) {
                    visit_barriers!(info);
                }
            }
            Command::BeginRenderPass(&cmd::BeginRenderPass { p_render_pass_begin, .. })
            | Command::BeginRenderPass2(&cmd::BeginRenderPass2 { p_render_pass_begin, .. }) => {
                Targets::each_of_render_pass(objects, &*p_render_pass_begin, |target| {
                    for (aspect, plane) in target.planes() {
                        let layout = target.usage.after[plane];
                        visit(&target.view.image, &target.range(aspect), layout, false);
                    }
                });
            }
            _ => {}
        }
    }
}
