//! The state commands that are still in force, to set again after a cut.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Item;
use crate::tape::{Role, role};
use crate::vk::{self, Command};

/// Keeps the last command for each piece of state, so that its size follows the state and not the
/// length of the stream.
#[derive(Default)]
pub struct LiveState<'a> {
    by_slot: FxHashMap<u64, (usize, Command<'a>)>,
    seen: usize,
}

impl<'a> LiveState<'a> {
    pub fn take(&mut self, item: &Item<'a>) {
        match item.command() {
            Some(command) if role(command) == Role::State => self.set(command),
            Some(_) => {}
            None => self.by_slot.clear(),
        }
    }

    pub fn set(&mut self, command: Command<'a>) {
        self.seen += 1;
        let slot =
            FxBuildHasher.hash_one((command.state_slot(), self.selectors_behind_pointers(command)));
        self.by_slot.insert(slot, (self.seen, command));
    }

    /// In the order in which they were recorded, since some overlap in part.
    pub fn commands(&self) -> Vec<Command<'a>> {
        let mut commands: Vec<_> = self.by_slot.values().copied().collect();
        commands.sort_unstable_by_key(|(order, _)| *order);
        commands.into_iter().map(|(_, command)| command).collect()
    }

    fn selectors_behind_pointers(&self, command: Command) -> Vec<u64> {
        let written = |writes: &[vk::WriteDescriptorSet]| -> Vec<u64> {
            writes
                .iter()
                .flat_map(|it| [it.dst_binding, it.dst_array_element, it.descriptor_count])
                .map(u64::from)
                .collect()
        };
        let with_layout = |layout: vk::PipelineLayout, numbers: &[u32]| -> Vec<u64> {
            numbers.iter().map(|number| u64::from(*number)).chain([layout.0]).collect()
        };
        // SAFETY: the command is on a tape, and each info is required.
        unsafe {
            match command {
                Command::BindShadersEXT(it) => {
                    vk::slice(it.p_stages, it.stage_count).iter().map(|it| it.0.into()).collect()
                }
                Command::PushDescriptorSet(it) => {
                    written(vk::slice(it.p_descriptor_writes, it.descriptor_write_count))
                }
                Command::PushDescriptorSet2(it) => {
                    let it = &*it.p_push_descriptor_set_info;
                    let writes =
                        written(vk::slice(it.p_descriptor_writes, it.descriptor_write_count));
                    [with_layout(it.layout, &[it.stage_flags.0, it.set]), writes].concat()
                }
                Command::PushDescriptorSetWithTemplate2(it) => {
                    let it = &*it.p_push_descriptor_set_with_template_info;
                    vec![it.layout.0, it.set.into(), it.descriptor_update_template.0]
                }
                Command::BindDescriptorSets2(it) => {
                    let it = &*it.p_bind_descriptor_sets_info;
                    with_layout(
                        it.layout,
                        &[it.stage_flags.0, it.first_set, it.descriptor_set_count],
                    )
                }
                Command::PushConstants2(it) => {
                    let it = &*it.p_push_constants_info;
                    with_layout(it.layout, &[it.stage_flags.0, it.offset, it.size])
                }
                Command::SetDescriptorBufferOffsets2EXT(it) => {
                    let it = &*it.p_set_descriptor_buffer_offsets_info;
                    with_layout(it.layout, &[it.stage_flags.0, it.first_set, it.set_count])
                }
                Command::PushDataEXT(it) => vec![
                    (*it.p_push_data_info).offset.into(),
                    (*it.p_push_data_info).data.size as u64,
                ],
                // Never superseded: offsets set in between need the buffers that were bound then.
                Command::BindDescriptorBuffersEXT(_)
                | Command::BindDescriptorBufferEmbeddedSamplers2EXT(_) => vec![self.seen as u64],
                _ => Vec::new(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vk::{Arguments, cmd};

    #[test]
    fn only_the_last_command_for_each_piece_of_state_survives_in_order() {
        let bind = |pipeline_bind_point, raw| cmd::BindPipeline {
            pipeline_bind_point,
            pipeline: vk::Pipeline(raw),
        };
        let (graphics, compute) = (vk::PipelineBindPoint::GRAPHICS, vk::PipelineBindPoint::COMPUTE);
        let binds = [bind(graphics, 1), bind(compute, 2), bind(graphics, 3)];
        let mut state = LiveState::default();
        binds.iter().for_each(|bind| state.take(&Item::Command(bind.command())));
        let pipeline =
            |command| if let Command::BindPipeline(it) = command { it.pipeline.0 } else { 0 };
        assert_eq!(state.commands().into_iter().map(pipeline).collect::<Vec<_>>(), [2, 3]);
        state.take(&Item::Fresh);
        assert!(state.commands().is_empty());
    }
}
