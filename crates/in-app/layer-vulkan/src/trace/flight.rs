//! A submit whose timestamps are on their way.
//!
//! The app's submit goes to the driver as it is. One of ours follows it, which copies the
//! timestamps into mapped memory. So a buffer may be submitted again at once, and no query is read
//! through the driver, which on lavapipe would wait for the whole device.

use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::script::Script;
use super::stamps::BLOCK_QUERIES;
use crate::driver::Driver;
use crate::gpu::{Queue, ScratchBuffer, Work};
use crate::vk::{self, Status, cmd};

const STAMP_BYTES: u64 = size_of::<u64>() as u64;
const MIN_STAMPS: usize = 512;

#[allow(clippy::large_enum_variant, reason = "nearly every flight is a submit")]
pub enum Flight {
    Submit(Submit),
    BeginQueueLabel(Arc<str>),
    EndQueueLabel,
}

pub struct Submit {
    pub id: u64,
    pub frame: u64,
    pub submitted_ns: u64,
    /// The call's slice has an arrow that must end at the first work.
    pub has_flow: bool,
    pub scripts: Vec<Arc<Script>>,
    /// For each run of a script, in the order of [`Script::each_run`]: where its timestamps are in
    /// the carrier, or why they are not.
    pub runs: Vec<Result<usize, &'static str>>,
    pub carrier: Option<Carrier>,
}

impl Submit {
    pub fn each_run<'a>(&'a self, mut visit: impl FnMut(&'a Script)) {
        self.scripts.iter().for_each(|script| script.each_run(&mut visit));
    }

    /// Fills in `runs`, and gives the number of timestamps to carry.
    pub fn plan(&mut self) -> usize {
        let (mut runs, mut total, mut latest) = (Vec::new(), 0, FxHashMap::default());
        self.each_run(|script| {
            let may_repeat = script.is_simultaneous && script.stamp_count > 0;
            let earlier =
                may_repeat.then(|| latest.insert(ptr::from_ref(script), runs.len())).flatten();
            let run = match (script.untimed_cause, earlier) {
                (Some(cause), _) => Err(cause),
                (None, Some(earlier)) => std::mem::replace(&mut runs[earlier], Err(OVERWRITTEN)),
                (None, None) => {
                    total += script.stamp_count as usize;
                    Ok(total - script.stamp_count as usize)
                }
            };
            runs.push(run);
        });
        self.runs = runs;
        total
    }

    pub fn give_up(&mut self, cause: &'static str) {
        self.runs.iter_mut().filter(|run| run.is_ok()).for_each(|run| *run = Err(cause));
    }
}

const OVERWRITTEN: &str = "its command buffer runs again within the same submit";

/// A command buffer, a fence and mapped memory, which serve one submit after another.
pub struct Carrier {
    work: Work,
    buffer: ScratchBuffer,
    stamps: *const u64,
    pub capacity: usize,
    count: usize,
}

// SAFETY: the pointer leads into the carrier's own memory.
unsafe impl Send for Carrier {}

impl Carrier {
    pub fn new(driver: &Arc<Driver>, queue: Queue, stamps: usize) -> Result<Self, Status> {
        let capacity = stamps.max(MIN_STAMPS).next_power_of_two();
        let buffer = ScratchBuffer::readable(driver, capacity as u64 * STAMP_BYTES)?;
        let stamps = buffer.map()?.cast();
        Ok(Self { work: Work::new(driver, queue)?, buffer, stamps, capacity, count: 0 })
    }

    /// Only inside the app's call on the queue, right after its work.
    pub fn launch(&mut self, submit: &Submit, stamps: usize) -> Result<(), Status> {
        let recording = self.work.begin()?;
        // The fence has ordered this after the last copy, but the validation layer misses that
        // when a submit waits for a later signal.
        recording.order_transfers();
        let mut runs = submit.runs.iter();
        submit.each_run(|script| {
            let Some(Ok(start)) = runs.next() else { return };
            for (done, block) in (0..).step_by(BLOCK_QUERIES as usize).zip(&script.blocks) {
                recording.add(cmd::CopyQueryPoolResults {
                    query_pool: block.pool,
                    first_query: block.first,
                    query_count: BLOCK_QUERIES.min(script.stamp_count - done),
                    dst_buffer: self.buffer.handle(),
                    dst_offset: (*start as u64 + u64::from(done)) * STAMP_BYTES,
                    stride: STAMP_BYTES,
                    flags: vk::QueryResultFlags::_64 | vk::QueryResultFlags::WAIT,
                });
            }
        });
        recording.show_transfers_to_host();
        self.count = stamps;
        self.work.submit_marked(recording.end()?)
    }

    /// Whether the copy has finished, or does within `bound`.
    pub fn has_landed(&self, bound: Duration) -> Result<bool, Status> {
        self.work.wait(bound)
    }

    /// Only once it has landed.
    pub fn stamps(&self) -> &[u64] {
        // SAFETY: the memory stays mapped, holds this many, and the device has finished writing.
        unsafe { std::slice::from_raw_parts(self.stamps, self.count) }
    }

    pub fn recycle(&mut self) -> Result<(), Status> {
        self.work.recycle()
    }
}
