//! Lists a batch's passes and draws, cheaply enough to do for every frame.

use drawscope_capture::{Call, DrawKind, Transfer};
use drawscope_protocol::{Counts, Outline, OutlinedDraw, OutlinedUnit};
use rustc_hash::FxHashMap;

use super::arguments::direct;
use crate::stream::{Span, Stream};
use crate::tape::{Role, label_of, role};
use crate::track::{Identity, Objects};
use crate::vk::{self, Command};

struct Outliner<'a> {
    objects: &'a Objects,
    outline: Outline,
    label: Option<u32>,
    /// For graphics, and for everything else.
    bound: [Option<u32>; 2],
    pipelines: FxHashMap<vk::Pipeline, Option<u32>>,
}

/// `open_labels` are those that were begun before the batch, outermost first.
pub fn outline<'a>(
    objects: &Objects,
    stream: &Stream<'_>,
    open_labels: impl Iterator<Item = &'a String>,
    (frame, first_index): (u64, u32),
) -> Outline {
    let mut outliner = Outliner {
        objects,
        outline: Outline { frame, ..Outline::default() },
        label: None,
        bound: [None; 2],
        pipelines: FxHashMap::default(),
    };
    open_labels.for_each(|label| outliner.begin_label(label.clone()));
    let mut position = 0;
    for (index, span) in (first_index..).zip(&stream.units) {
        let before = stream.items[position..span.work.start].iter();
        before.flat_map(|item| item.commands()).for_each(|command| outliner.take(*command, None));
        let mut unit = outliner.begin_unit(index, span);
        for command in stream.items[span.work.clone()].iter().flat_map(|item| item.commands()) {
            outliner.take(*command, Some(&mut unit));
        }
        outliner.outline.units.push(unit);
        position = span.work.end;
    }
    outliner.outline
}

impl Outliner<'_> {
    fn begin_label(&mut self, text: String) {
        self.outline.labels.push((self.label, text));
        self.label = Some(self.outline.labels.len() as u32 - 1);
    }

    fn begin_unit(&self, index: u32, span: &Span) -> OutlinedUnit {
        let targets = span.targets.as_ref();
        let objects = targets.and_then(|targets| targets.objects.as_ref());
        OutlinedUnit {
            index,
            kind: span.kind,
            label: self.label,
            name: objects.and_then(|(pass, frame)| pass.identity.name().or(frame.identity.name())),
            size: targets.map(|it| (it.area.extent.width, it.area.extent.height)),
            ..OutlinedUnit::default()
        }
    }

    fn take(&mut self, command: Command, unit: Option<&mut OutlinedUnit>) {
        match command {
            Command::BindPipeline(bind) => {
                let is_graphics = bind.pipeline_bind_point == vk::PipelineBindPoint::GRAPHICS;
                self.bound[usize::from(!is_graphics)] = self.pipeline(bind.pipeline);
            }
            Command::BindShadersEXT(_) => self.bound = [None; 2],
            _ => {}
        }
        let (kind, unit) = match (role(command), unit) {
            (Role::BeginLabel, _) => {
                // SAFETY: the label is on a tape.
                let text = unsafe { vk::string(label_of(command)) };
                return self.begin_label(text.unwrap_or_default());
            }
            (Role::EndLabel, _) => {
                return self.label = self.label.and_then(|at| self.outline.labels[at as usize].0);
            }
            (Role::Transfer, Some(unit)) => return unit.transfer = Some(self.transfer(command)),
            (Role::Draw, Some(unit)) => (DrawKind::Draw, unit),
            (Role::MeshTasks, Some(unit)) => (DrawKind::MeshTasks, unit),
            (Role::Dispatch, Some(unit)) => (DrawKind::Dispatch, unit),
            (Role::TraceRays, Some(unit)) => (DrawKind::TraceRays, unit),
            _ => return,
        };
        let commands = &mut self.outline.commands;
        let known = commands.iter().position(|(name, _)| name == command.name());
        let arguments = direct(command).0;
        let instances = arguments.instance_count.unwrap_or(1);
        let counts = (arguments.vertex_count.map(|count| Counts::Vertices(count, instances)))
            .or(arguments.index_count.map(|count| Counts::Indices(count, instances)))
            .or(arguments.group_count.map(Counts::Groups));
        unit.draws.push(OutlinedDraw {
            command: known.unwrap_or_else(|| {
                commands.push((command.name().to_owned(), kind));
                commands.len() - 1
            }) as u32,
            label: self.label,
            pipeline: self.bound
                [usize::from(matches!(kind, DrawKind::Dispatch | DrawKind::TraceRays))],
            counts: counts.unwrap_or_default(),
        });
    }

    fn pipeline(&mut self, handle: vk::Pipeline) -> Option<u32> {
        *self.pipelines.entry(handle).or_insert_with(|| {
            let pipeline = self.objects.pipelines.get(handle)?;
            self.outline.pipelines.push((pipeline.id(), pipeline.identity.name()));
            Some(self.outline.pipelines.len() as u32 - 1)
        })
    }

    fn transfer(&self, command: Command) -> Transfer {
        let namer = |kind, raw| self.objects.identity(kind, raw, Identity::label);
        // SAFETY: the command is on a tape.
        let parameters = unsafe { command.parameters(&namer) };
        Transfer {
            call: Call { id: 0, name: command.name().to_owned(), parameters },
            bytes: super::pass::bytes_from_buffer(self.objects, command),
            ..Transfer::default()
        }
    }
}
