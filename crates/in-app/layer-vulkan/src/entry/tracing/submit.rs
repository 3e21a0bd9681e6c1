//! A traced submit.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use drawscope_capture::Boundary;
use drawscope_layer_core::Tally;
use drawscope_perfetto::Track;
use rustc_hash::FxHashSet;

use crate::device::Device;
use crate::submit::{Batch, Parts};
use crate::trace::{AUTHORS, Call, Script, Submit, now_ns};
use crate::vk::{self, Handle, Status};

/// `pass_through` makes the app's call unchanged.
///
/// # Safety
/// These must be the arguments of the app's valid submit.
pub unsafe fn submit<'a>(
    device: &Device,
    (queue, fence): (vk::Queue, vk::Fence),
    batches: impl ExactSizeIterator<Item = Batch<'a>> + Clone,
    pass_through: impl FnOnce() -> Status,
) -> Status {
    static SUBMITS: AtomicU64 = AtomicU64::new(0);
    let (mut work, mut is_labelled) = (Tally::default(), batches.clone().any(|it| it.ends_frame()));
    let buffers = batches.clone().flat_map(|it| it.command_buffers());
    // SAFETY: the app is submitting the buffers, and the driver does not have them yet.
    let scripts: Vec<_> =
        buffers.map(|buffer| unsafe { AUTHORS.read(buffer)?.finished.clone() }).collect();
    for script in scripts.iter().flatten() {
        work += script.tally;
        is_labelled |= script.ends_frame;
    }
    let has_work = work.dispatches > 0 || work.render_passes > 0;
    let (queues, id) = (&device.tracer().queues, SUBMITS.fetch_add(1, Ordering::Relaxed));
    // The clock is read after the lock is won, since a wait for the writer is not the driver's time.
    let (mut locked, start_ns) = (queues.lock(), now_ns());
    let frame = locked.count(work, is_labelled, start_ns, fence);
    drop(locked);
    let mut has_flow = has_work;
    let mut follow = |scripts: &[Option<Arc<Script>>]| {
        let scripts: Vec<_> =
            scripts.iter().flatten().filter(|it| !it.steps.is_empty()).cloned().collect();
        if !scripts.is_empty() {
            let (submitted_ns, has_flow) = (start_ns, std::mem::take(&mut has_flow));
            let submit = Submit {
                id,
                frame,
                submitted_ns,
                has_flow,
                scripts,
                runs: Vec::new(),
                carrier: None,
            };
            queues.lock().follow(queue, submit);
        }
    };

    let cuts = cuts(&scripts);
    let is_cut = !cuts.is_empty() && batches.clone().all(|it| it.untouchable_cause().is_none());
    let status = match is_cut {
        true => submit_in_parts(device, (queue, fence), batches.clone(), &cuts, |part| {
            follow(&scripts[part])
        }),
        false => pass_through(),
    };
    let end_ns = now_ns();
    // However the app ends, the trace then says what is missing from it. The GPU is busy meanwhile.
    let mut call = Call::between(start_ns, end_ns).urgent();
    let mut event = call.named("vkQueueSubmit");
    event
        .pointer("queue", queue.raw())
        .uint("submitCount", batches.len() as u64)
        .uint("submitId", id);
    if has_work && status == Status::SUCCESS {
        event.uint("workCount", u64::from(work.dispatches) + u64::from(work.render_passes));
        event.flow(Track::of_process().flow_id(id));
    }
    drop(event);
    drop(call);

    if status == Status::SUCCESS {
        follow(&scripts[if is_cut { cuts[cuts.len() - 1] } else { 0 }..]);
    }
    let mut queues = queues.lock();
    queues.note(
        if is_labelled { &[Boundary::Label, Boundary::Submit] } else { &[Boundary::Submit] },
        end_ns,
    );
    queues.collect(Duration::ZERO);
    status
}

/// The buffers that would overwrite the timestamps of an earlier one, which must be copied first.
fn cuts(scripts: &[Option<Arc<Script>>]) -> Vec<usize> {
    let (mut cuts, mut seen, mut is_suspended) = (Vec::new(), FxHashSet::default(), false);
    for (index, script) in scripts.iter().enumerate().filter(|_| scripts.len() > 1) {
        let Some(script) = script else { continue };
        let mut repeatable = Vec::new();
        script.each_run(&mut |it| {
            repeatable
                .extend((it.is_simultaneous && it.stamp_count > 0).then_some(ptr::from_ref(it)))
        });
        if !is_suspended && repeatable.iter().any(|it| seen.contains(it)) {
            cuts.push(index);
            seen.clear();
        }
        seen.extend(repeatable);
        is_suspended = script.leaves_suspended.unwrap_or(is_suspended);
    }
    cuts
}

/// Submits the batches, and at each of the `cuts` calls `follow` with the buffers before it.
fn submit_in_parts<'a>(
    device: &Device,
    (queue, fence): (vk::Queue, vk::Fence),
    batches: impl ExactSizeIterator<Item = Batch<'a>>,
    cuts: &[usize],
    mut follow: impl FnMut(std::ops::Range<usize>),
) -> Status {
    let (batch_count, mut first, mut followed) = (batches.len(), 0, 0);
    let outcome = batches.enumerate().try_for_each(|(index, batch)| {
        let buffers: Vec<_> = batch.command_buffers().collect();
        let (mut done, mut waits) = (0, true);
        for &cut in cuts.iter().filter(|cut| (first..first + buffers.len()).contains(cut)) {
            batch.submit(
                &device.driver,
                queue,
                &buffers[done..cut - first],
                Parts { waits, signals: None },
            )?;
            follow(followed..cut);
            (done, waits, followed) = (cut - first, false, cut);
        }
        first += buffers.len();
        let signals = Some(if index + 1 == batch_count { fence } else { vk::Fence::NULL });
        batch.submit(&device.driver, queue, &buffers[done..], Parts { waits, signals })
    });
    outcome.err().unwrap_or(Status::SUCCESS)
}
