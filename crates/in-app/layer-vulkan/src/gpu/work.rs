//! Submits the layer's command buffers and waits for them.

use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use super::{Recording, Timestamps};
use crate::driver::{Driver, Owned};
use crate::vk::{self, Status};

/// Work that depends on nothing outside itself and still takes this long is taken to have hung.
const HANG_LIMIT: Duration = Duration::from_secs(100);

#[derive(Clone, Copy)]
pub struct Queue {
    pub handle: vk::Queue,
    pub family: u32,
    pub flags: vk::QueueFlags,
    /// 0 where we cannot time: without timestamps, or where queries cannot be reset.
    pub timestamp_bits: u32,
}

impl Queue {
    pub fn new(driver: &Driver, handle: vk::Queue, family: u32) -> Self {
        let properties = driver.families.get(family as usize).copied().unwrap_or_default();
        let can_reset =
            properties.queue_flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
        let timestamp_bits = if can_reset { properties.timestamp_valid_bits } else { 0 };
        Self { handle, family, flags: properties.queue_flags, timestamp_bits }
    }
}

pub struct Work {
    pub driver: Arc<Driver>,
    pub queue: Queue,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    buffers: Vec<vk::CommandBuffer>,
    buffers_used: usize,
    /// Left from its last use, and read.
    pub spare_stamps: Option<Timestamps>,
}

impl Work {
    pub fn new(driver: &Arc<Driver>, queue: Queue) -> Result<Self, Status> {
        let (table, device) = (&driver.table, driver.handle);
        let pool = vk::CommandPoolCreateInfo {
            flags: vk::CommandPoolCreateFlags::TRANSIENT,
            queue_family_index: queue.family,
            ..Default::default()
        };
        // SAFETY: plain creation calls with complete infos.
        let (pool, fence) = unsafe {
            (
                driver.create(|out| table.create_command_pool(device, &pool, ptr::null(), out))?,
                driver.create(|out| {
                    table.create_fence(device, &Default::default(), ptr::null(), out)
                })?,
            )
        };
        Ok(Self {
            driver: driver.clone(),
            queue,
            pool,
            fence,
            buffers: Vec::new(),
            buffers_used: 0,
            spare_stamps: None,
        })
    }

    pub fn begin(&mut self) -> Result<Recording, Status> {
        let (table, device) = (&self.driver.table, self.driver.handle);
        if self.buffers_used == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo {
                command_pool: self.pool.handle,
                command_buffer_count: 1,
                ..Default::default()
            };
            let mut buffer = vk::CommandBuffer::NULL;
            // SAFETY: the pool is ours. A dispatchable object starts with the loader's table
            // pointer, which the loader sets only in buffers that the app allocates.
            unsafe {
                table.allocate_command_buffers(device, &info, &mut buffer).ok()?;
                *(buffer.0 as *mut usize) = *(device.0 as *const usize);
            }
            self.buffers.push(buffer);
        }
        let buffer = self.buffers[self.buffers_used];
        self.buffers_used += 1;
        let info = vk::CommandBufferBeginInfo {
            flags: vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT,
            ..Default::default()
        };
        // SAFETY: the buffer is new, or its pool was reset.
        unsafe { table.begin_command_buffer(buffer, &info) }.ok()?;
        Ok(Recording::new(self.driver.clone(), buffer))
    }

    pub fn submit(&self, buffers: &[vk::CommandBuffer]) -> Result<(), Status> {
        let info = vk::SubmitInfo {
            command_buffer_count: buffers.len() as u32,
            p_command_buffers: buffers.as_ptr(),
            ..Default::default()
        };
        self.submit_batch(&info)
    }

    pub fn submit_batch(&self, info: &vk::SubmitInfo) -> Result<(), Status> {
        // SAFETY: we are inside the app's call on this queue, and the buffers have ended.
        unsafe { self.driver.table.queue_submit(self.queue.handle, 1, info, vk::Fence::NULL) }.ok()
    }

    /// Makes [`wait`](Self::wait) wait for all that has been submitted to the queue so far.
    pub fn mark(&self) -> Result<(), Status> {
        if self.driver.is_abandoned() {
            // The fence may still be in use.
            return Err(Status::ERROR_DEVICE_LOST);
        }
        // SAFETY: as in `submit_batch`; the fence is unsignalled and not in use.
        let status = unsafe {
            self.driver.table.queue_submit(self.queue.handle, 0, ptr::null(), self.fence.handle)
        };
        status.ok().inspect_err(|_| self.driver.abandon())
    }

    /// As [`submit`](Self::submit) and [`mark`](Self::mark), in one call of the driver.
    pub fn submit_marked(&self, buffer: vk::CommandBuffer) -> Result<(), Status> {
        let info = vk::SubmitInfo {
            command_buffer_count: 1,
            p_command_buffers: &buffer,
            ..Default::default()
        };
        // SAFETY: as in `mark`.
        unsafe { self.driver.table.queue_submit(self.queue.handle, 1, &info, self.fence.handle) }
            .ok()
    }

    /// Gives `Ok(false)` if the marked work is still running after `bound`.
    pub fn wait(&self, bound: Duration) -> Result<bool, Status> {
        let (table, device) = (&self.driver.table, self.driver.handle);
        // SAFETY: the fence is ours.
        match unsafe {
            table.wait_for_fences(device, 1, &self.fence.handle, 1, bound.as_nanos() as u64)
        } {
            Status::TIMEOUT => Ok(false),
            status => status.ok().map(|()| true).inspect_err(|_| self.driver.abandon()),
        }
    }

    /// After a successful wait: makes the fence and the buffers ready for new work.
    pub fn recycle(&mut self) -> Result<(), Status> {
        let (table, device) = (&self.driver.table, self.driver.handle);
        self.buffers_used = 0;
        // SAFETY: the wait showed that nothing of ours is in flight.
        unsafe {
            table.reset_fences(device, 1, &self.fence.handle).ok()?;
            table.reset_command_pool(device, self.pool.handle, Default::default()).ok()
        }
    }

    /// Waits for what was submitted, which must depend on nothing that is yet to come.
    pub fn finish(&mut self) -> Result<(), Status> {
        self.mark()?;
        if !self.wait(HANG_LIMIT)? {
            self.driver.abandon();
            return Err(Status::TIMEOUT);
        }
        self.recycle()
    }

    /// Records, runs and waits for one buffer, with a full barrier at both ends.
    pub fn run(&mut self, mut record: impl FnMut(&Recording)) -> Result<(), Status> {
        self.run_each(1, |_, recording| record(recording))
    }

    /// As [`run`](Self::run), for buffers that run back to back and share no bound state.
    pub fn run_each(
        &mut self,
        count: usize,
        mut record: impl FnMut(usize, &Recording),
    ) -> Result<(), Status> {
        if self.driver.is_abandoned() {
            return Err(Status::ERROR_DEVICE_LOST);
        }
        let mut buffers = Vec::new();
        for index in 0..count {
            let recording = self.begin()?;
            recording.barrier();
            record(index, &recording);
            recording.barrier_to_host();
            buffers.push(recording.end()?);
        }
        self.submit(&buffers)?;
        self.finish()
    }
}
