//! What happens at a submit, a present and a wait, in each of the three modes.

mod batch;
mod present;
mod segment;
mod step;
mod turn;

use std::sync::atomic::Ordering;

use drawscope_capture::Boundary;
use drawscope_protocol::Mode;

pub use batch::{Batch, ends_frame};
pub use present::show_to_host;
pub use turn::Turn;

use crate::device::Device;
use crate::stream::{Account, apply_layouts};
use crate::vk::{self, Status};

/// `pass_through` makes the app's call unchanged.
///
/// # Safety
/// These must be the arguments of the app's valid submit.
pub unsafe fn submit(
    device: &Device,
    queue: vk::Queue,
    batches: &[Batch],
    fence: vk::Fence,
    pass_through: impl FnOnce() -> Status,
) -> Status {
    let mut turn = device.turn.lock();
    turn.session.tally().submits += 1;
    turn.last_fence = fence;
    let known = turn.queue(queue).map(|state| state.queue);
    let mut ends_frame = false;
    let status = if !turn.session.is_connected() {
        drop(turn);
        return pass_through();
    } else if let Some(queue) =
        known.filter(|_| turn.session.mode() != Mode::Idle && !batches.is_empty())
    {
        drop(turn);
        let mut observe = |(index, batch): (usize, &Batch)| {
            let fence = if index + 1 == batches.len() { fence } else { vk::Fence::NULL };
            // SAFETY: passed on to the caller.
            let mut account = unsafe { account_for(device, batch, |_| {}) };
            ends_frame |= account.ends_frame;
            // SAFETY: as above.
            unsafe { step::observe(device, queue, batch, fence, &mut account) }
        };
        batches.iter().enumerate().try_for_each(&mut observe).err().unwrap_or(Status::SUCCESS)
    } else {
        for batch in batches {
            // SAFETY: passed on to the caller.
            let mut account = unsafe {
                account_for(device, batch, |command| apply_layouts(&device.objects, command))
            };
            ends_frame |= account.ends_frame;
            turn.add(queue, &mut account, false);
        }
        drop(turn);
        pass_through()
    };
    note(
        device,
        status,
        if ends_frame { &[Boundary::Label, Boundary::Submit] } else { &[Boundary::Submit] },
    )
}

unsafe fn account_for(device: &Device, batch: &Batch, visit: impl FnMut(vk::Command)) -> Account {
    batch.note_timelines(&mut device.objects.timelines.lock());
    // SAFETY: the app is submitting the batch, and the driver does not have it yet.
    let mut account = unsafe { Account::of(&batch.command_buffers(), visit) };
    account.ends_frame |= batch.ends_frame();
    account
}

/// Ends the frame if one of the `events` that the call stands for does so. Hands `status` back.
pub fn note(device: &Device, status: Status, events: &[Boundary]) -> Status {
    if status == Status::ERROR_DEVICE_LOST {
        device.turn.lock().session.fail("the GPU device was lost".to_owned());
    } else if !events.is_empty() {
        let mut turn = device.turn.lock();
        if events.iter().any(|event| turn.session.is_frame_ended_by(*event)) {
            turn.session.tally().pipelines_created =
                device.pipelines_created.swap(0, Ordering::Relaxed);
            turn.end_frame(device);
        }
    }
    status
}
