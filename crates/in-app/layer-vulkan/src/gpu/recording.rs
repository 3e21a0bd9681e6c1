//! A command buffer of the layer's own, while it is being recorded.

use std::ptr;
use std::sync::Arc;

use crate::driver::Driver;
use crate::vk::{
    self, AccessFlags as Access, Arguments, Command, PipelineStageFlags as Stages, cmd,
};

pub struct Recording {
    driver: Arc<Driver>,
    buffer: vk::CommandBuffer,
}

const ANY_ACCESS: Access = Access(Access::MEMORY_READ.0 | Access::MEMORY_WRITE.0);

impl Recording {
    pub fn new(driver: Arc<Driver>, buffer: vk::CommandBuffer) -> Self {
        Self { driver, buffer }
    }

    pub fn end(self) -> Result<vk::CommandBuffer, vk::Status> {
        // SAFETY: the buffer is recording, and this is its last use as such.
        unsafe { self.driver.table.end_command_buffer(self.buffer) }.ok().map(|()| self.buffer)
    }

    /// Records a command that the layer made up. Its pointers must lead to live local values.
    pub fn add(&self, arguments: impl Arguments) {
        // SAFETY: the buffer is recording, and the callers keep the rule above.
        unsafe { arguments.call(&self.driver.table, self.buffer) }
    }

    /// Records one of the app's commands. Secondary buffers are folded in, so passes become inline.
    pub fn replay(&self, command: Command) {
        let contents = vk::SubpassContents::INLINE;
        // SAFETY: the command is on a tape, and each info is required.
        unsafe {
            match command {
                Command::BeginRenderPass(it) => self.add(cmd::BeginRenderPass { contents, ..*it }),
                Command::NextSubpass(_) => self.add(cmd::NextSubpass { contents }),
                Command::BeginRenderPass2(it) => {
                    let info = vk::SubpassBeginInfo { contents, ..*it.p_subpass_begin_info };
                    self.add(cmd::BeginRenderPass2 { p_subpass_begin_info: &info, ..*it });
                }
                Command::NextSubpass2(it) => {
                    let info = vk::SubpassBeginInfo { contents, ..*it.p_subpass_begin_info };
                    self.add(cmd::NextSubpass2 { p_subpass_begin_info: &info, ..*it });
                }
                Command::BeginRendering(it) => {
                    let mut info = *it.p_rendering_info;
                    info.flags = info.flags.without(
                        vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS
                            | vk::RenderingFlags::CONTENTS_INLINE_KHR,
                    );
                    self.add(cmd::BeginRendering { p_rendering_info: &info });
                }
                _ => command.replay(&self.driver.table, self.buffer),
            }
        }
    }

    /// Orders everything before against everything after.
    pub fn barrier(&self) {
        self.pipeline_barrier(Stages::ALL_COMMANDS, ANY_ACCESS, &[]);
    }

    pub fn barrier_to_host(&self) {
        self.pipeline_barrier(
            Stages::ALL_COMMANDS | Stages::HOST,
            ANY_ACCESS | Access::HOST_READ,
            &[],
        );
    }

    pub fn order_transfers(&self) {
        let (stage, access) = (Stages::TRANSFER, Access::TRANSFER_WRITE);
        self.barrier_from((stage, access), stage, access, &[]);
    }

    /// Unlike the full barriers, it holds up no later work.
    pub fn show_transfers_to_host(&self) {
        self.barrier_from(
            (Stages::TRANSFER, Access::TRANSFER_WRITE),
            Stages::HOST,
            Access::HOST_READ,
            &[],
        );
    }

    /// A full barrier that also changes a layout.
    pub fn transition(
        &self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        old: vk::ImageLayout,
        new: vk::ImageLayout,
    ) {
        let barrier = vk::ImageMemoryBarrier {
            src_access_mask: Access::MEMORY_WRITE,
            dst_access_mask: ANY_ACCESS,
            old_layout: old,
            new_layout: new,
            src_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
            dst_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
            image,
            subresource_range: range,
            ..Default::default()
        };
        self.pipeline_barrier(Stages::ALL_COMMANDS, ANY_ACCESS, &[barrier]);
    }

    /// Moves part of an image from `before` to the layout `during`, and then to `after`.
    pub fn in_layout(
        &self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        [before, during, after]: [vk::ImageLayout; 3],
        record: impl FnOnce(),
    ) {
        self.transition(image, range, before, during);
        record();
        self.transition(image, range, during, after);
    }

    fn pipeline_barrier(&self, stages: Stages, access: Access, images: &[vk::ImageMemoryBarrier]) {
        self.barrier_from((Stages::ALL_COMMANDS, Access::MEMORY_WRITE), stages, access, images);
    }

    fn barrier_from(
        &self,
        (src_stage_mask, src_access_mask): (Stages, Access),
        dst_stage_mask: Stages,
        dst_access_mask: Access,
        images: &[vk::ImageMemoryBarrier],
    ) {
        let memory = vk::MemoryBarrier { src_access_mask, dst_access_mask, ..Default::default() };
        self.add(cmd::PipelineBarrier {
            src_stage_mask,
            dst_stage_mask,
            dependency_flags: Default::default(),
            memory_barrier_count: 1,
            p_memory_barriers: &memory,
            buffer_memory_barrier_count: 0,
            p_buffer_memory_barriers: ptr::null(),
            image_memory_barrier_count: images.len() as u32,
            p_image_memory_barriers: images.as_ptr(),
        });
    }

    pub fn copy_buffer(
        &self,
        source: (vk::Buffer, u64),
        destination: (vk::Buffer, u64),
        size: u64,
    ) {
        let region = vk::BufferCopy { src_offset: source.1, dst_offset: destination.1, size };
        self.add(cmd::CopyBuffer {
            src_buffer: source.0,
            dst_buffer: destination.0,
            region_count: 1,
            p_regions: &region,
        });
    }
}

/// The first mip of a range.
pub fn layers_of(range: vk::ImageSubresourceRange) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: range.aspect_mask,
        mip_level: range.base_mip_level,
        base_array_layer: range.base_array_layer,
        layer_count: range.layer_count,
    }
}
