//! What happens at a submit, a present and a wait, in each of the three modes.

mod batch;
mod present;
mod seek;
mod segment;
mod step;
mod turn;

use std::sync::atomic::Ordering;

use drawscope_capture::Boundary;
use drawscope_protocol::{Event, Mode};

pub use batch::{Batch, Parts, ends_frame};
pub use present::show_to_host;
pub use turn::Turn;

use crate::device::Device;
use crate::extract;
use crate::stream::{Account, apply_layouts, each_lasting};
use crate::vk::{self, Status};

/// `pass_through` makes the app's call unchanged.
///
/// # Safety
/// These must be the arguments of the app's valid submit.
pub unsafe fn submit<'a>(
    device: &Device,
    queue: vk::Queue,
    batches: impl ExactSizeIterator<Item = Batch<'a>> + Clone,
    fence: vk::Fence,
    pass_through: impl FnOnce() -> Status,
) -> Status {
    let mut turn = device.turn.lock();
    if !turn.session.is_connected() && turn.snapshot.is_none() {
        drop(turn);
        return pass_through();
    }
    let buffers = || batches.clone().flat_map(Batch::command_buffers);
    // SAFETY: the app is submitting the batches, and the driver does not have them yet.
    let mut account = unsafe { Account::of(buffers) };
    if turn.session.is_frame_restarted_by(account.tally) {
        turn.end_frame(device);
    }
    turn.session.add_submit(account.tally);
    turn.last_fence = fence;
    let is_labelled = account.ends_frame || batches.clone().any(|it| it.ends_frame());
    let events: &[_] =
        if is_labelled { &[Boundary::Label, Boundary::Submit] } else { &[Boundary::Submit] };
    // Most submits end no frame, and then need the turn only once.
    let may_end_frame = events.iter().any(|event| turn.session.is_frame_ended_by(*event));
    if turn.has_several_queues() || batches.clone().any(|batch| batch.has_semaphores()) {
        let timelines = &mut *device.objects.timelines.lock();
        batches.clone().for_each(|batch| batch.note_timelines(timelines));
        let is_out_of_order = turn.has_several_queues() && timelines.has_open_wait(&device.driver);
        device.objects.is_out_of_order.store(is_out_of_order, Ordering::Relaxed);
    }

    // Tile memory keeps its contents only within one submit, so that must stay one.
    if account.binds_tile_memory && turn.session.mode() == Mode::Capture {
        let cause = "a submit that uses VK_QCOM_tile_memory_heap cannot be split, and is left out";
        turn.session.send(&Event::LeftOut(cause.to_owned()));
    }
    let known = turn.queue(queue).map(|state| state.queue).filter(|_| !account.binds_tile_memory);
    let sought = turn.sought_dispatch().and_then(|id| {
        // SAFETY: as for the account.
        let place = |batch: Batch| unsafe {
            extract::place_in(&Vec::from_iter(batch.command_buffers()), id)
        };
        batches.clone().enumerate().find_map(|(index, batch)| Some((index, place(batch)?)))
    });
    let is_watched =
        matches!(turn.session.mode(), Mode::Survey | Mode::Capture) || sought.is_some();
    let status = match known.filter(|_| is_watched && batches.len() > 0) {
        Some(queue) => {
            drop(turn);
            let observe = |(index, batch)| {
                let fence = if index + 1 == batches.len() { fence } else { vk::Fence::NULL };
                let place = sought.filter(|(at, _)| *at == index).map(|(_, place)| place);
                // SAFETY: passed on to the caller.
                unsafe { step::observe(device, queue, &batch, fence, place) }
            };
            batches.clone().enumerate().try_for_each(observe).err().unwrap_or(Status::SUCCESS)
        }
        None => {
            // SAFETY: as for the account.
            unsafe {
                each_lasting(buffers(), &mut |command| apply_layouts(&device.objects, command))
            };
            turn.add(queue, &mut account, false);
            drop(turn);
            pass_through()
        }
    };
    note(device, status, if may_end_frame { events } else { &[] })
}

/// Ends the frame if one of the `events` that the call stands for does so. Hands `status` back.
pub fn note(device: &Device, status: Status, events: &[Boundary]) -> Status {
    if status == Status::ERROR_DEVICE_LOST {
        device.turn.lock().session.fail("the GPU device was lost".to_owned());
    } else if !events.is_empty() {
        let mut turn = device.turn.lock();
        if events.iter().any(|event| turn.session.is_frame_ended_by(*event)) {
            turn.end_frame(device);
        }
    }
    status
}
