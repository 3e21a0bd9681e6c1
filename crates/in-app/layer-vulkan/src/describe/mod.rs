//! Tells the host what a unit is: its pass, its draws, and all that they have bound.

mod arguments;
mod bound;
mod catalog;
mod fixed;
mod misdeclared;
mod outline;
mod pass;
mod sets;

use std::collections::BTreeSet;

use drawscope_capture::{Call, Draw, DrawKind, Pass, PassKind};
use drawscope_protocol::{Unit, UnitDraw};

pub use catalog::{Catalog, stage_flag, stage_of};
pub use fixed::equation_of;
pub use misdeclared::Misdeclared;
pub use outline::outline;

use crate::device::Device;
use crate::extract::Dispatched;
use crate::gpu::Work;
use crate::stream::{Item, Span, Stream, push_label};
use crate::tape::{Role, label_of, role};
use crate::track::{BufferPart, Pipeline, Shared};
use crate::vk::{self, Command};
use bound::{BindPoint, Bound};
use misdeclared::Transitioned;
use sets::SetReader;

/// How many recent states a draw's is compared with. UI passes have a new scissor in every draw.
const STATES_SEARCHED: usize = 32;

/// What a replay needs to know of a unit, beyond its commands.
#[derive(Default)]
pub struct Facts {
    pub draws: Vec<DrawFacts>,
    /// What transform feedback writes.
    pub feedback: Vec<BufferPart>,
    pub misdeclared: Misdeclared,
    /// A draw or a clear can change depth or stencil.
    pub writes_depth: bool,
    /// Another queue may run during the pause.
    pub is_contended: bool,
    pub dispatched: Option<Dispatched>,
}

pub struct DrawFacts {
    pub pipeline: Option<Shared<Pipeline>>,
    pub subpass: usize,
}

/// Walks a stream from its start, one unit after another.
pub struct Describer<'a> {
    device: &'a Device,
    stream: &'a Stream<'a>,
    position: usize,
    first_call_id: u64,
    calls_seen: u64,
    bound: Bound,
    sets: SetReader,
    transitioned: Transitioned,
    queue_labels: Vec<String>,
    labels: Vec<String>,
    state_calls: Vec<Call>,
}

impl<'a> Describer<'a> {
    pub fn new(
        device: &'a Device,
        stream: &'a Stream<'a>,
        catalog: &mut Catalog,
        queue_labels: Vec<String>,
        labels: Vec<String>,
    ) -> Self {
        let calls = stream.items.iter().map(|item| item.commands().len() as u64).sum();
        Self {
            device,
            stream,
            position: 0,
            first_call_id: catalog.take_call_ids(calls),
            calls_seen: 0,
            bound: Bound::default(),
            sets: SetReader::default(),
            transitioned: Transitioned::default(),
            queue_labels,
            labels,
            state_calls: Vec::new(),
        }
    }

    /// `work` is given when the GPU stands just before the unit, so that buffers can be read.
    pub fn unit(
        &mut self,
        span: &Span,
        catalog: &mut Catalog,
        mut work: Option<&mut Work>,
    ) -> (Unit, Facts) {
        let (objects, items) = (&self.device.objects, &self.stream.items);
        items[self.position..span.work.start].iter().for_each(|item| self.take(item));
        self.position = span.work.end;
        self.sets.forget_buffers();
        let pass = Pass { kind: span.kind, markers: self.markers(), ..Pass::default() };
        let mut unit =
            Unit { signature: span.signature, shape: span.shape, pass, ..Unit::default() };
        let (mut facts, mut subpass) = (Facts::default(), 0);
        match &span.targets {
            Some(targets) => pass::fill(&mut unit.pass, targets, catalog),
            None if span.kind == PassKind::Render => {
                unit.cannot_replay =
                    Some("the layer does not know one of its attachments".to_owned())
            }
            None => {}
        }
        for item in &items[span.work.clone()] {
            self.take(item);
            if let Item::Opaque(opaque) = item {
                unit.pass.notes.push(format!(
                    "This command buffer was submitted as it is and timed whole: {}.",
                    opaque.cause
                ));
            }
            let Some(command) = item.command() else { continue };
            let kind = match role(command) {
                Role::Draw => DrawKind::Draw,
                Role::MeshTasks => DrawKind::MeshTasks,
                Role::Dispatch => DrawKind::Dispatch,
                Role::TraceRays => DrawKind::TraceRays,
                other => {
                    match other {
                        Role::BeginPass if unit.pass.begin.is_none() => {
                            unit.pass.begin = Some(self.call(command))
                        }
                        Role::NextSubpass => subpass += 1,
                        Role::Transfer => unit.pass.transfers.push(pass::transfer(
                            objects,
                            command,
                            self.call(command),
                            catalog,
                        )),
                        Role::InPass => {
                            facts.feedback.extend(self.bound.feedback_writes(objects, command))
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            let point = BindPoint::of_draw(kind);
            let pipeline = self.bound.pipeline(point, catalog);
            if pipeline.is_none() {
                unit.cannot_replay =
                    Some("the layer does not know one of its pipelines".to_owned());
            } else if span.kind == PassKind::Render && point != BindPoint::Graphics {
                unit.cannot_replay = Some("it dispatches inside a render pass".to_owned());
            }
            let mut draw = UnitDraw {
                draw: Draw {
                    call: self.call(command),
                    kind,
                    subpass: subpass as u32,
                    markers: self.markers(),
                    state_calls: std::mem::take(&mut self.state_calls),
                    pipeline_id: pipeline.as_ref().map(|pipeline| catalog.pipeline(pipeline)),
                    ..Draw::default()
                },
                sets: self.sets.read(
                    self.device,
                    self.bound.sets(point),
                    catalog,
                    work.as_deref_mut(),
                ),
                push_constants: self.bound.push_constants.clone().into(),
                ..UnitDraw::default()
            };
            arguments::fill(&mut draw, command, objects, &self.bound, catalog);
            if point == BindPoint::Graphics {
                let colors = span
                    .targets
                    .as_ref()
                    .and_then(|it| it.subpasses.get(subpass))
                    .map(|it| (it.colors.len(), it.depth.is_some()));
                draw.draw.state = Some(intern(
                    &mut unit.states,
                    self.bound.fixed.render_state(colors.unwrap_or_default()),
                ));
            }
            facts.dispatched = Dispatched::of(command, &draw, &self.device.enabled);
            unit.draws.push(draw);
            facts.draws.push(DrawFacts { pipeline, subpass });
        }
        let clears = items[span.work.clone()]
            .iter()
            .any(|item| matches!(item.command(), Some(Command::ClearAttachments(_))));
        facts.writes_depth =
            clears || unit.states.iter().any(|state| state.depth_write || state.stencil_test);
        facts.misdeclared = self.misdeclared(&unit);
        (unit, facts)
    }

    fn misdeclared(&self, unit: &Unit) -> Misdeclared {
        let sets: BTreeSet<_> =
            unit.draws.iter().flat_map(|draw| &draw.sets).map(|set| set.contents_id).collect();
        let (mut found, mut seen) = (Misdeclared::default(), BTreeSet::new());
        for (view, declared) in sets.iter().flat_map(|id| &self.sets.declared[id]) {
            if seen.insert((view.id(), declared.0)) {
                found.check(&self.device.driver, &self.transitioned, view, *declared);
            }
        }
        found
    }

    fn take(&mut self, item: &Item) {
        self.transitioned.take(&self.device.objects, item);
        if item.command().is_none() {
            self.bound = Bound::default();
            self.state_calls.clear();
        }
        for &command in item.commands() {
            self.calls_seen += 1;
            match role(command) {
                // SAFETY: the label is on a tape.
                Role::BeginLabel => push_label(
                    &mut self.labels,
                    unsafe { vk::string(label_of(command)) }.unwrap_or_default(),
                ),
                Role::EndLabel => drop(self.labels.pop()),
                Role::State | Role::InPass if item.command().is_some() => {
                    self.bound.take(&self.device.objects, self.stream, command);
                    self.state_calls.push(self.call(command));
                }
                _ => {}
            }
        }
    }

    fn markers(&self) -> Vec<String> {
        self.queue_labels
            .iter()
            .chain(&self.labels)
            .filter(|label| !label.is_empty())
            .cloned()
            .collect()
    }

    /// Of the command that was taken last.
    fn call(&self, command: Command) -> Call {
        let namer =
            |kind, raw| self.device.objects.identity(kind, raw, crate::track::Identity::label);
        // SAFETY: the command is on a tape.
        let parameters = unsafe { command.parameters(&namer) };
        Call {
            id: self.first_call_id + self.calls_seen - 1,
            name: command.name().to_owned(),
            parameters,
        }
    }
}

fn intern<T: PartialEq>(known: &mut Vec<T>, value: T) -> u32 {
    let recent = known.len().saturating_sub(STATES_SEARCHED);
    let position = known[recent..].iter().position(|it| *it == value).map(|found| recent + found);
    position.unwrap_or_else(|| {
        known.push(value);
        known.len() - 1
    }) as u32
}
