//! The little that trace mode must know of a command buffer: what its timestamps stand around.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use drawscope_layer_core::Tally;

use super::Program;
use super::sharing::{Effect, Sharing};
use super::stamps::{BLOCK_QUERIES, Block, Stamps};
use crate::vk::{self, PipelineStageFlags as Stages};

/// The steps that are timed take the script's timestamps in order.
pub enum Step {
    /// What the dispatches after it run.
    Program(Option<Arc<Program>>),
    /// Two timestamps, or one if it starts where the dispatch before it ends. An indirect one has
    /// no group counts.
    Dispatch {
        id: u64,
        groups: Option<[u32; 3]>,
        shares_start: bool,
    },
    /// Two timestamps.
    TraceRays {
        size: Option<[u32; 3]>,
    },
    /// One timestamp. A suspended pass may end in another buffer.
    BeginPass {
        id: u64,
        size: [u32; 2],
    },
    Draws(u32),
    /// One timestamp.
    EndPass,
    /// Work that has no timestamps, and why.
    Untimed(&'static str),
    BeginLabel(Arc<str>),
    EndLabel,
    Execute(Arc<Script>),
}

/// One recording of a command buffer. Submits share it, so it outlives the recording if need be.
pub struct Script {
    stamps: Arc<Stamps>,
    pub steps: Vec<Step>,
    pub blocks: Vec<Block>,
    pub stamp_count: u32,
    /// Why some timestamps are missing, which makes all of them useless.
    pub untimed_cause: Option<&'static str>,
    pub tally: Tally,
    pub ends_frame: bool,
    /// Whether it leaves a pass suspended, if it has any.
    pub leaves_suspended: Option<bool>,
    /// It may run again before it has finished.
    pub is_simultaneous: bool,
    pub last_queue: AtomicUsize,
}

impl Script {
    fn new(stamps: Arc<Stamps>) -> Self {
        Self {
            stamps,
            steps: Vec::new(),
            blocks: Vec::new(),
            stamp_count: 0,
            untimed_cause: None,
            tally: Tally::default(),
            ends_frame: false,
            leaves_suspended: None,
            is_simultaneous: false,
            last_queue: AtomicUsize::new(0),
        }
    }

    /// Visits this script and then each that it executes, in the order in which they start.
    pub fn each_run<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for step in &self.steps {
            if let Step::Execute(secondary) = step {
                secondary.each_run(visit);
            }
        }
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.stamps.take_back(&mut self.blocks);
    }
}

/// Writes a command buffer's script and its timestamps, as the app records.
pub struct Author {
    buffer: vk::CommandBuffer,
    is_secondary: bool,
    untimed_cause: Option<&'static str>,
    pub script: Script,
    /// Once recording has ended.
    pub finished: Option<Arc<Script>>,
    /// With the count of draws when it began, and whether it will be suspended instead of ended.
    pass: Option<(u32, bool)>,
    open_slice: Option<OpenSlice>,
}

/// Of a dispatch whose last timestamp depends on what the app records next.
#[derive(Clone, Copy)]
struct OpenSlice {
    /// A barrier holds back the next dispatch until this one has finished.
    is_awaited: bool,
}

impl Author {
    pub fn new(
        stamps: &Arc<Stamps>,
        buffer: vk::CommandBuffer,
        is_secondary: bool,
        untimed_cause: Option<&'static str>,
    ) -> Self {
        let script = Script::new(stamps.clone());
        Self {
            buffer,
            is_secondary,
            untimed_cause,
            script,
            finished: None,
            pass: None,
            open_slice: None,
        }
    }

    pub fn begin(&mut self, flags: vk::CommandBufferUsageFlags) {
        use vk::CommandBufferUsageFlags as Usage;
        let steps_before = self.finished.take().map_or(0, |before| before.steps.len());
        self.script = Script::new(self.script.stamps.clone());
        self.script.steps.reserve(steps_before);
        self.script.untimed_cause = self.untimed_cause;
        self.script.is_simultaneous = flags.contains(Usage::SIMULTANEOUS_USE);
        let is_in_pass = self.is_secondary && flags.contains(Usage::RENDER_PASS_CONTINUE);
        self.pass = is_in_pass.then_some((0, false));
        self.open_slice = None;
    }

    /// Comes before the command.
    pub fn end(&mut self) {
        self.end_slice();
        let blank = Script::new(self.script.stamps.clone());
        self.finished = Some(Arc::new(std::mem::replace(&mut self.script, blank)));
    }

    /// Comes before each command that the layer sees.
    #[inline(always)]
    pub fn expect(&mut self, effect: impl FnOnce() -> Effect) {
        let Some(slice) = &mut self.open_slice else { return };
        match effect() {
            Effect::None => {}
            Effect::Awaits => slice.is_awaited = true,
            Effect::Ends => self.end_slice(),
        }
    }

    fn end_slice(&mut self) {
        if self.open_slice.take().is_some() {
            self.stamp();
        }
    }

    /// Runs `record`, which records the dispatch, and times it.
    #[inline]
    pub fn dispatch<R>(
        &mut self,
        id: u64,
        groups: Option<[u32; 3]>,
        record: impl FnOnce() -> R,
    ) -> R {
        let sharing = self.script.stamps.sharing();
        if sharing == Sharing::Never || self.pass.is_some() {
            self.end_slice();
            return self.time(Step::Dispatch { id, groups, shares_start: false }, record);
        }
        let before = self.open_slice.replace(OpenSlice { is_awaited: false });
        self.script.tally.dispatches += 1;
        self.script.steps.push(Step::Dispatch { id, groups, shares_start: before.is_some() });
        // A driver may skip an empty dispatch, and put off the barrier with it.
        let is_launched = groups.is_some_and(|groups| !groups.contains(&0));
        if sharing == Sharing::Behind && is_launched && before.is_some_and(|it| it.is_awaited) {
            // First, since resetting a new block might wait for the dispatch.
            let query = self.next_query();
            let result = record();
            self.write(Stages::TOP_OF_PIPE, query);
            return result;
        }
        self.stamp();
        record()
    }

    /// Runs `record`, which records a dispatch or the like, between two timestamps.
    #[inline]
    pub fn time<R>(&mut self, step: Step, record: impl FnOnce() -> R) -> R {
        self.script.tally.dispatches += 1;
        if self.pass.is_some() {
            self.script.steps.push(Step::Untimed("it runs inside a render pass"));
            return record();
        }
        self.script.steps.push(step);
        self.stamp();
        let result = record();
        self.stamp();
        result
    }

    /// Comes before the command. Nothing may stand between a pass's suspending and its resuming.
    pub fn begin_pass(
        &mut self,
        id: impl FnOnce() -> u64,
        area: vk::Rect2D,
        flags: vk::RenderingFlags,
    ) {
        if !flags.contains(vk::RenderingFlags::RESUMING) {
            self.script.tally.render_passes += 1;
            let size = [area.extent.width, area.extent.height];
            self.script.steps.push(Step::BeginPass { id: id(), size });
            self.settle();
            self.stamp();
        }
        self.pass = Some((self.script.tally.draws, flags.contains(vk::RenderingFlags::SUSPENDING)));
    }

    /// Comes after the command.
    pub fn end_pass(&mut self) {
        let Some((draws_before, is_suspended)) = self.pass.take() else { return };
        self.script.steps.push(Step::Draws(self.script.tally.draws.wrapping_sub(draws_before)));
        self.script.leaves_suspended = Some(is_suspended);
        if !is_suspended {
            self.script.steps.push(Step::EndPass);
            self.settle();
            self.stamp();
        }
    }

    pub fn execute(&mut self, secondary: &Arc<Script>) {
        let script = &mut self.script;
        script.tally += secondary.tally;
        script.ends_frame |= secondary.ends_frame;
        script.leaves_suspended = secondary.leaves_suspended.or(script.leaves_suspended);
        if !secondary.steps.is_empty() {
            script.steps.push(Step::Execute(secondary.clone()));
        }
    }

    /// Marks the end of all work before it. Only outside a pass.
    #[inline]
    fn stamp(&mut self) {
        let query = self.next_query();
        self.write(Stages::BOTTOM_OF_PIPE, query);
    }

    /// Gives nothing in a buffer that is left untimed.
    #[inline]
    fn next_query(&mut self) -> Option<(vk::QueryPool, u32)> {
        let place = self.script.stamp_count % BLOCK_QUERIES;
        if place == 0 {
            self.add_block();
        }
        self.script.stamp_count += 1;
        let block = self.script.blocks.last().filter(|_| self.script.untimed_cause.is_none());
        block.map(|Block { pool, first }| (*pool, first + place))
    }

    #[inline]
    fn write(&self, stage: Stages, query: Option<(vk::QueryPool, u32)>) {
        let Some((pool, index)) = query else { return };
        let table = &self.script.stamps.driver.table;
        // SAFETY: the buffer is recording on this thread, and has reset the query.
        unsafe { table.cmd_write_timestamp(self.buffer, stage, pool, index) };
        self.settle();
    }

    #[cold]
    fn add_block(&mut self) {
        let script = &mut self.script;
        if script.untimed_cause.is_some() {
            return;
        }
        let Ok(block) = script.stamps.lend() else {
            script.untimed_cause = Some("the driver had no memory for queries");
            return;
        };
        script.blocks.push(block);
        let table = &script.stamps.driver.table;
        // SAFETY: the buffer is recording on this thread, outside a pass, and the block is its own.
        unsafe { table.cmd_reset_query_pool(self.buffer, block.pool, block.first, BLOCK_QUERIES) };
    }

    /// See [`crate::driver::Driver::is_software`].
    #[inline]
    fn settle(&self) {
        let driver = &self.script.stamps.driver;
        if driver.is_software && self.script.untimed_cause.is_none() {
            let (all, flags, buffer) = (Stages::ALL_COMMANDS, Default::default(), self.buffer);
            let (memory, buffers, images) = (ptr::null(), ptr::null(), ptr::null());
            // SAFETY: the buffer is recording on this thread, outside a pass.
            unsafe {
                driver.table.cmd_pipeline_barrier(
                    buffer, all, all, flags, 0, memory, 0, buffers, 0, images,
                );
            }
        }
    }
}
