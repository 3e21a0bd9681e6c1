//! One batch of either version of `vkQueueSubmit`, and how to submit it in parts.

use std::ffi::c_void;

use crate::driver::Driver;
use crate::track::Timelines;
use crate::vk::{self, StructureType as Tag};

/// Only ever made of the app's valid arguments, and used during its call.
#[derive(Clone, Copy)]
pub enum Batch<'a> {
    One(&'a vk::SubmitInfo),
    Two(&'a vk::SubmitInfo2),
}

/// Which parts of the app's batch go with some command buffers.
#[derive(Clone, Copy)]
pub struct Parts {
    pub waits: bool,
    /// With the fence to signal, which may be null.
    pub signals: Option<vk::Fence>,
}

impl<'a> Batch<'a> {
    fn chain(&self) -> *const c_void {
        match self {
            Self::One(info) => info.p_next,
            Self::Two(info) => info.p_next,
        }
    }

    pub fn command_buffers(self) -> impl Iterator<Item = vk::CommandBuffer> + 'a {
        // SAFETY: the batch is valid.
        let (plain, described) = unsafe {
            match self {
                Self::One(it) => {
                    (vk::slice(it.p_command_buffers, it.command_buffer_count), &[][..])
                }
                Self::Two(it) => {
                    (&[][..], vk::slice(it.p_command_buffer_infos, it.command_buffer_info_count))
                }
            }
        };
        plain.iter().copied().chain(described.iter().map(|it| it.command_buffer))
    }

    pub fn ends_frame(&self) -> bool {
        // SAFETY: the batch is valid.
        unsafe { ends_frame(self.chain()) }
    }

    /// Why no command buffer of ours may be put into this batch.
    pub fn untouchable_cause(&self) -> Option<String> {
        let harmless = [
            Tag::TIMELINE_SEMAPHORE_SUBMIT_INFO,
            Tag::FRAME_BOUNDARY_EXT,
            Tag::LATENCY_SUBMISSION_PRESENT_ID_NV,
            Tag::PROTECTED_SUBMIT_INFO,
        ];
        // SAFETY: the batch is valid.
        unsafe {
            let is_protected = match self {
                Self::One(info) => vk::find::<vk::ProtectedSubmitInfo>(info.p_next)
                    .is_some_and(|it| it.protected_submit != 0),
                Self::Two(info) => info.flags.contains(vk::SubmitFlags::PROTECTED),
            };
            let spans_gpus = matches!(self, Self::Two(info)
                if vk::slice(info.p_command_buffer_infos, info.command_buffer_info_count).iter().any(|it| it.device_mask > 1));
            let unknown = vk::links(self.chain()).find(|(tag, _)| !harmless.contains(tag));
            (unknown.map(|(tag, _)| format!("its submit has a chained struct of type {tag}")))
                .or_else(|| {
                    (is_protected || spans_gpus)
                        .then(|| "its submit is protected or spans several GPUs".to_owned())
                })
        }
    }

    pub fn has_semaphores(&self) -> bool {
        match self {
            Self::One(it) => it.wait_semaphore_count > 0 || it.signal_semaphore_count > 0,
            Self::Two(it) => it.wait_semaphore_info_count > 0 || it.signal_semaphore_info_count > 0,
        }
    }

    pub fn note_timelines(&self, timelines: &mut Timelines) {
        // SAFETY: the batch is valid.
        unsafe {
            match self {
                Self::One(info) => {
                    let Some(values) = vk::find::<vk::TimelineSemaphoreSubmitInfo>(info.p_next)
                    else {
                        return;
                    };
                    let waits = vk::slice(info.p_wait_semaphores, info.wait_semaphore_count).iter();
                    let signals =
                        vk::slice(info.p_signal_semaphores, info.signal_semaphore_count).iter();
                    (waits.zip(vk::slice(
                        values.p_wait_semaphore_values,
                        values.wait_semaphore_value_count,
                    )))
                    .for_each(|(semaphore, value)| timelines.note_wait(*semaphore, *value));
                    (signals.zip(vk::slice(
                        values.p_signal_semaphore_values,
                        values.signal_semaphore_value_count,
                    )))
                    .for_each(|(semaphore, value)| timelines.note_signal(*semaphore, *value));
                }
                Self::Two(info) => {
                    (vk::slice(info.p_wait_semaphore_infos, info.wait_semaphore_info_count).iter())
                        .for_each(|it| timelines.note_wait(it.semaphore, it.value));
                    (vk::slice(info.p_signal_semaphore_infos, info.signal_semaphore_info_count)
                        .iter())
                    .for_each(|it| timelines.note_signal(it.semaphore, it.value));
                }
            }
        }
    }

    /// Submits the batch as the app made it.
    pub fn submit_unchanged(
        &self,
        driver: &Driver,
        queue: vk::Queue,
        fence: vk::Fence,
    ) -> Result<(), vk::Status> {
        // SAFETY: the batch is valid, and we are inside the app's call on this queue.
        let status = unsafe {
            match self {
                Self::One(info) => driver.table.queue_submit(queue, 1, *info, fence),
                Self::Two(info) => driver.table.queue_submit2(queue, 1, *info, fence),
            }
        };
        status.ok()
    }

    /// Submits `buffers` in place of the batch's own.
    pub fn submit(
        &self,
        driver: &Driver,
        queue: vk::Queue,
        buffers: &[vk::CommandBuffer],
        parts: Parts,
    ) -> Result<(), vk::Status> {
        let (waits, signals, fence) = (
            u32::from(parts.waits),
            u32::from(parts.signals.is_some()),
            parts.signals.unwrap_or_default(),
        );
        match self {
            Self::One(info) => {
                let info = vk::SubmitInfo {
                    wait_semaphore_count: waits * info.wait_semaphore_count,
                    command_buffer_count: buffers.len() as u32,
                    p_command_buffers: buffers.as_ptr(),
                    signal_semaphore_count: signals * info.signal_semaphore_count,
                    ..**info
                };
                Batch::One(&info).submit_unchanged(driver, queue, fence)
            }
            Self::Two(info) => {
                let buffers: Vec<_> = buffers
                    .iter()
                    .map(|&command_buffer| vk::CommandBufferSubmitInfo {
                        command_buffer,
                        ..Default::default()
                    })
                    .collect();
                let info = vk::SubmitInfo2 {
                    wait_semaphore_info_count: waits * info.wait_semaphore_info_count,
                    command_buffer_info_count: buffers.len() as u32,
                    p_command_buffer_infos: buffers.as_ptr(),
                    signal_semaphore_info_count: signals * info.signal_semaphore_info_count,
                    ..**info
                };
                Batch::Two(&info).submit_unchanged(driver, queue, fence)
            }
        }
    }
}

/// Whether a submit's or a present's chain marks the end of a frame.
///
/// # Safety
/// `chain` must be valid.
pub unsafe fn ends_frame(chain: *const c_void) -> bool {
    // SAFETY: passed on to the caller.
    unsafe { vk::find::<vk::FrameBoundaryEXT>(chain) }
        .is_some_and(|it| it.flags.contains(vk::FrameBoundaryFlagsEXT::FRAME_END))
}
