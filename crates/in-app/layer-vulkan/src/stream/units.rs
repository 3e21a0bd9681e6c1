//! Splits a stream into units, and finds where it may be cut around each.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use drawscope_capture::PassKind;
use rustc_hash::FxHasher;

use super::{Item, Targets, is_suspending};
use crate::tape::{Role, role};
use crate::track::Objects;
use crate::vk::{self, Command};

/// A render pass, a dispatch, a transfer or an opaque item. Ranges are positions in the stream.
pub struct Span {
    pub kind: PassKind,
    pub work: Range<usize>,
    /// The two nearest cuts, which take in the app's queries and conditions around the work; or why
    /// the layer cannot pause for it.
    pub cuts: Result<Range<usize>, &'static str>,
    pub targets: Option<Targets>,
    pub signature: u64,
    pub shape: u64,
}

const INSIDE_A_QUERY: &str =
    "it shares one of the app's queries or conditional blocks with other work";
const AFTER_A_HOST_EVENT: &str =
    "it comes after a wait for an event that the app sets from the CPU";

pub fn split(objects: &Objects, items: &[Item]) -> Vec<Span> {
    let mut splitter = Splitter {
        objects,
        units: Vec::new(),
        stretch: Stretch::default(),
        pass: None,
        open_blocks: 0,
        pipeline: 0,
        waits_for_host: false,
    };
    for (position, item) in items.iter().enumerate() {
        splitter.cut_if_legal(position);
        match item {
            Item::Command(command) => splitter.take(position, *command),
            Item::Fresh => {}
            Item::Opaque(opaque) => {
                splitter.waits_for_host |=
                    opaque.commands.iter().any(|command| waits_for_host(*command));
                splitter.add(
                    PassKind::Opaque,
                    position..position + 1,
                    None,
                    hash(opaque.buffers.len()),
                    hash(opaque.commands.len()),
                );
            }
        }
    }
    splitter.cut_if_legal(items.len());
    splitter.units
}

struct Splitter<'a> {
    objects: &'a Objects,
    units: Vec<Span>,
    stretch: Stretch,
    pass: Option<OpenPass>,
    /// Queries and conditional blocks.
    open_blocks: u32,
    pipeline: u64,
    waits_for_host: bool,
}

/// What lies since the last legal cut.
#[derive(Default)]
struct Stretch {
    start: usize,
    first_unit: usize,
    /// A replay could not run this barrier a second time.
    has_leading_barrier: bool,
}

struct OpenPass {
    start: usize,
    targets: Option<Targets>,
    draws: FxHasher,
    will_suspend: bool,
}

impl Splitter<'_> {
    fn cut_if_legal(&mut self, position: usize) {
        if self.pass.is_some() || self.open_blocks > 0 {
            return;
        }
        if let [unit] = &mut self.units[self.stretch.first_unit..] {
            unit.cuts = match unit.kind {
                PassKind::Transfer => Err("it is a transfer"),
                PassKind::Opaque => Err("it is opaque"),
                _ if self.waits_for_host => Err(AFTER_A_HOST_EVENT),
                _ if self.stretch.has_leading_barrier => Err(INSIDE_A_QUERY),
                _ => Ok(self.stretch.start..position),
            };
        }
        self.stretch =
            Stretch { start: position, first_unit: self.units.len(), has_leading_barrier: false };
    }

    fn take(&mut self, position: usize, command: Command) {
        if let Command::BindPipeline(bind) = command {
            self.pipeline = bind.pipeline.0;
        }
        let alone = position..position + 1;
        match (role(command), &mut self.pass) {
            (Role::BeginQuery | Role::BeginConditional, _) => self.open_blocks += 1,
            (Role::EndQuery | Role::EndConditional, _) => {
                self.open_blocks = self.open_blocks.saturating_sub(1)
            }
            (Role::Barrier | Role::WaitEvents, pass) => {
                self.waits_for_host |= waits_for_host(command);
                self.stretch.has_leading_barrier |=
                    pass.is_none() && self.units.len() == self.stretch.first_unit;
            }
            (Role::BeginPass, Some(resumed)) => resumed.will_suspend = is_suspending(command),
            (Role::BeginPass, None) => {
                let (targets, will_suspend) =
                    (Targets::of(self.objects, command), is_suspending(command));
                self.pass = Some(OpenPass {
                    start: position,
                    targets,
                    draws: FxHasher::default(),
                    will_suspend,
                });
            }
            (Role::EndPass, open) => {
                if let Some(OpenPass { start, targets, draws, .. }) =
                    open.take_if(|pass| !pass.will_suspend)
                {
                    let shape = targets.as_ref().map_or(0, shape_of);
                    self.add(PassKind::Render, start..position + 1, targets, shape, draws.finish());
                }
            }
            (Role::Draw | Role::MeshTasks, Some(pass)) => {
                (self.pipeline, amount(command)).hash(&mut pass.draws)
            }
            (Role::Dispatch | Role::TraceRays, None) => {
                self.add(
                    PassKind::Compute,
                    alone,
                    None,
                    hash(self.pipeline),
                    hash(amount(command)),
                );
            }
            (Role::Transfer, None) => {
                // SAFETY: the command is on a tape.
                let regions = unsafe { command.parameters(&|_, _| Some(String::new())) };
                self.add(PassKind::Transfer, alone, None, hash(command.name()), hash(regions));
            }
            _ => {}
        }
    }

    fn add(
        &mut self,
        kind: PassKind,
        work: Range<usize>,
        targets: Option<Targets>,
        shape: u64,
        contents: u64,
    ) {
        let shape = hash((kind, shape));
        self.units.push(Span {
            kind,
            work,
            cuts: Err(INSIDE_A_QUERY),
            targets,
            signature: hash((shape, contents)),
            shape,
        });
    }
}

fn hash(value: impl Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}

fn shape_of(targets: &Targets) -> u64 {
    let formats: Vec<_> = targets.attachments.iter().map(|target| target.view.format).collect();
    hash((targets.area.extent.width, targets.area.extent.height, formats))
}

/// How much work a command asks for, as far as its arguments show.
fn amount(command: Command) -> [u32; 3] {
    match command {
        Command::Draw(it) => [it.vertex_count, it.instance_count, 0],
        Command::DrawIndexed(it) => [it.index_count, it.instance_count, 1],
        Command::DrawIndirect(it) => [it.draw_count, 0, 0],
        Command::DrawIndexedIndirect(it) => [it.draw_count, 0, 1],
        Command::DrawMultiEXT(it) => [it.draw_count, it.instance_count, 0],
        Command::DrawMultiIndexedEXT(it) => [it.draw_count, it.instance_count, 1],
        Command::DrawMeshTasksEXT(it) => [it.group_count_x, it.group_count_y, it.group_count_z],
        Command::Dispatch(it) => [it.group_count_x, it.group_count_y, it.group_count_z],
        Command::DispatchBase(it) => [it.group_count_x, it.group_count_y, it.group_count_z],
        Command::TraceRaysKHR(it) => [it.width, it.height, it.depth],
        _ => [0; 3],
    }
}

pub fn waits_for_host(command: Command) -> bool {
    match command {
        Command::WaitEvents(it) => it.src_stage_mask.contains(vk::PipelineStageFlags::HOST),
        // SAFETY: the command is on a tape.
        Command::WaitEvents2(it) => unsafe {
            vk::slice(it.p_dependency_infos, it.event_count).iter().any(|info| {
                let memory = vk::slice(info.p_memory_barriers, info.memory_barrier_count)
                    .iter()
                    .map(|it| it.src_stage_mask);
                let buffers =
                    vk::slice(info.p_buffer_memory_barriers, info.buffer_memory_barrier_count)
                        .iter()
                        .map(|it| it.src_stage_mask);
                let images =
                    vk::slice(info.p_image_memory_barriers, info.image_memory_barrier_count)
                        .iter()
                        .map(|it| it.src_stage_mask);
                memory
                    .chain(buffers)
                    .chain(images)
                    .any(|stages| stages.contains(vk::PipelineStageFlags2::HOST))
            })
        },
        _ => false,
    }
}
