//! What happens at a submit, a present and a wait, in each of the three modes.

mod batch;
mod present;
mod seek;
mod segment;
mod step;
mod turn;

use std::sync::atomic::Ordering;

use drawscope_capture::Boundary;
use drawscope_layer_core::Tally;
use drawscope_protocol::{Event, Mode};

pub use batch::{Batch, Parts, ends_frame};
pub use present::show_to_host;
pub use turn::Turn;

use crate::device::Device;
use crate::extract;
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
    if !turn.session.is_connected() && turn.snapshot.is_none() {
        drop(turn);
        return pass_through();
    }
    // SAFETY: the app is submitting the batches, and the driver does not have them yet.
    let mut accounts: Vec<_> = batches
        .iter()
        .map(|it| unsafe { Account::of(&it.command_buffers().collect::<Vec<_>>()) })
        .collect();
    let mut work = Tally::default();
    accounts.iter().for_each(|account| work += account.tally);
    if turn.session.is_frame_restarted_by(work) {
        turn.end_frame(device);
    }
    turn.session.add_submit(work);
    turn.last_fence = fence;
    let is_labelled =
        accounts.iter().any(|it| it.ends_frame) || batches.iter().any(Batch::ends_frame);
    batches.iter().for_each(|batch| batch.note_timelines(&mut device.objects.timelines.lock()));

    let is_out_of_order =
        turn.has_several_queues() && device.objects.timelines.lock().has_open_wait(&device.driver);
    device.objects.is_out_of_order.store(is_out_of_order, Ordering::Relaxed);

    // Tile memory keeps its contents only within one submit, so that must stay one.
    let is_splittable = !accounts.iter().any(|account| account.binds_tile_memory);
    if !is_splittable && turn.session.mode() == Mode::Capture {
        let note = "A submit that uses VK_QCOM_tile_memory_heap cannot be split, and is missing from this frame.";
        turn.session.send(&Event::Note(note.to_owned()));
    }
    let known = turn.queue(queue).map(|state| state.queue).filter(|_| is_splittable);
    let sought = turn.sought_dispatch().and_then(|id| {
        // SAFETY: as for the accounts.
        let place = |batch: &Batch| unsafe {
            extract::place_in(&batch.command_buffers().collect::<Vec<_>>(), id)
        };
        batches.iter().enumerate().find_map(|(index, batch)| Some((index, place(batch)?)))
    });
    let is_watched =
        matches!(turn.session.mode(), Mode::Survey | Mode::Capture) || sought.is_some();
    let status = match known.filter(|_| is_watched && !batches.is_empty()) {
        Some(queue) => {
            drop(turn);
            let observe = |(index, (batch, account))| {
                let fence = if index + 1 == batches.len() { fence } else { vk::Fence::NULL };
                let place = sought.filter(|(at, _)| *at == index).map(|(_, place)| place);
                // SAFETY: passed on to the caller.
                unsafe { step::observe(device, queue, batch, fence, account, place) }
            };
            let outcome = batches.iter().zip(&mut accounts).enumerate().try_for_each(observe);
            outcome.err().unwrap_or(Status::SUCCESS)
        }
        None => {
            for account in &mut accounts {
                account
                    .barriers
                    .iter()
                    .for_each(|command| apply_layouts(&device.objects, *command));
                turn.add(queue, account, false);
            }
            drop(turn);
            pass_through()
        }
    };
    note(
        device,
        status,
        if is_labelled { &[Boundary::Label, Boundary::Submit] } else { &[Boundary::Submit] },
    )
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
