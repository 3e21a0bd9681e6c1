//! Recording, submitting and waiting.

use std::ffi::CStr;

use super::*;

impl Gpu {
    /// The usual case: each frame records one buffer anew, submits it and waits. Then it reports.
    pub unsafe fn run(&self, mut record: impl FnMut(vk::CommandBuffer, u32)) -> Result<()> {
        let cmd = self.command_buffer(self.pool, vk::CommandBufferLevel::PRIMARY)?;
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        for frame in frames() {
            self.begin_command_buffer(cmd, &vk::CommandBufferBeginInfo::default().flags(once))?;
            record(cmd, frame);
            self.barrier(cmd);
            self.end_command_buffer(cmd)?;
            self.submit_and_wait(&[cmd])?;
        }
        self.report()
    }

    /// Submits the same buffers in each frame. Then it reports.
    pub unsafe fn resubmit(&self, buffers: &[vk::CommandBuffer]) -> Result<()> {
        frames().try_for_each(|_| self.submit_and_wait(buffers))?;
        self.report()
    }

    /// A new primary buffer, which may be submitted many times.
    pub unsafe fn record(
        &self,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<vk::CommandBuffer> {
        let cmd = self.command_buffer(self.pool, vk::CommandBufferLevel::PRIMARY)?;
        self.begin_command_buffer(cmd, &Default::default())?;
        record(cmd);
        self.end_command_buffer(cmd)?;
        Ok(cmd)
    }

    pub unsafe fn run_once(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        self.submit_and_wait(&[self.record(|cmd| {
            record(cmd);
            self.barrier(cmd);
        })?])
    }

    pub unsafe fn submit(&self, buffers: &[vk::CommandBuffer], fence: vk::Fence) -> Result<()> {
        let batch = vk::SubmitInfo::default().command_buffers(buffers);
        Ok(self.queue_submit(self.queues[0], &[batch], fence)?)
    }

    pub unsafe fn submit_and_wait(&self, buffers: &[vk::CommandBuffer]) -> Result<()> {
        self.submit(buffers, self.fence)?;
        self.wait(self.fence)
    }

    /// Also resets the fence.
    pub unsafe fn wait(&self, fence: vk::Fence) -> Result<()> {
        self.wait_for_fences(&[fence], true, u64::MAX)?;
        Ok(self.reset_fences(&[fence])?)
    }

    /// Orders everything before it against everything after it, the host's reads included.
    pub unsafe fn barrier(&self, cmd: vk::CommandBuffer) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(ANY_ACCESS | vk::AccessFlags::HOST_READ)];
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        self.cmd_pipeline_barrier(cmd, before, after, Default::default(), &barrier, &[], &[]);
    }

    pub unsafe fn begin_label(&self, cmd: vk::CommandBuffer, text: &CStr) {
        let label = vk::DebugUtilsLabelEXT::default().label_name(text);
        self.debug.cmd_begin_debug_utils_label(cmd, &label);
    }

    pub unsafe fn end_label(&self, cmd: vk::CommandBuffer) {
        self.debug.cmd_end_debug_utils_label(cmd);
    }

    pub unsafe fn labelled(&self, cmd: vk::CommandBuffer, text: &CStr, record: impl FnOnce()) {
        self.begin_label(cmd, text);
        record();
        self.end_label(cmd);
    }

    pub unsafe fn command_pool(&self) -> Result<vk::CommandPool> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.family);
        Ok(self.own(self.create_command_pool(&info, None)?, Device::destroy_command_pool))
    }

    pub unsafe fn command_buffer(
        &self,
        pool: vk::CommandPool,
        level: vk::CommandBufferLevel,
    ) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).level(level);
        Ok(self.allocate_command_buffers(&info.command_buffer_count(1))?[0])
    }

    pub unsafe fn new_fence(&self) -> Result<vk::Fence> {
        Ok(self.own(self.create_fence(&Default::default(), None)?, Device::destroy_fence))
    }

    pub unsafe fn semaphore(&self) -> Result<vk::Semaphore> {
        Ok(self.own(self.create_semaphore(&Default::default(), None)?, Device::destroy_semaphore))
    }
}
