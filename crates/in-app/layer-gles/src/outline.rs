//! Lists a context's passes and draws, cheaply enough to do for every frame.

use drawscope_capture::{DrawKind, PassKind, Transfer};
use drawscope_layer_core::Session;
use drawscope_protocol::{Counts, Event, Outline, OutlinedDraw, OutlinedUnit};
use rustc_hash::FxHashMap;

use crate::calls::Call;
use crate::context::Context;
use crate::gl::names::*;
use crate::gl::{Id, Kind, call_text};

/// The work since the context last flushed.
#[derive(Default)]
pub struct Outliner {
    /// Only its lists of labels, commands and pipelines.
    lists: Outline,
    /// Each with its frame, which another thread may have ended since.
    units: Vec<(u64, OutlinedUnit)>,
    /// The positions of the labels that were open at the last draw, outermost first.
    open_labels: Vec<u32>,
    commands: Vec<Id>,
    pipelines: FxHashMap<(Kind, u32), u32>,
}

impl Context {
    pub fn outline_unit(&mut self, call: &Call, kind: PassKind, framebuffer: u32) -> OutlinedUnit {
        let is_pass = kind == PassKind::Render;
        let transfer =
            || Transfer { call: call_text(0, call.id, call.arguments), ..Transfer::default() };
        OutlinedUnit {
            kind,
            label: self.outliner.label(&self.markers),
            name: self.framebuffer_labels.get(&framebuffer).cloned(),
            // A framebuffer object tells its size only through many queries of its attachments.
            size: (is_pass && framebuffer == 0).then(|| self.surface_size().into()),
            transfer: (kind == PassKind::Transfer).then(transfer),
            ..OutlinedUnit::default()
        }
    }

    pub fn outline_draw(&mut self, call: &Call, program: u32, unit: &mut OutlinedUnit) {
        let label = self.outliner.label(&self.markers);
        // As in a captured frame, a pass has the labels that lie around all of its draws.
        unit.label = match unit.draws.is_empty() {
            true => label,
            false => self.outliner.common_label(unit.label, label),
        };
        let kind = if unit.kind == PassKind::Compute { DrawKind::Dispatch } else { DrawKind::Draw };
        unit.draws.push(OutlinedDraw {
            command: self.outliner.command(call.id, kind),
            label,
            pipeline: self.outline_pipeline(program),
            counts: counts(call),
        });
    }

    fn outline_pipeline(&mut self, program: u32) -> Option<u32> {
        let (kind, name) = match program {
            0 if self.features.version >= 31 => {
                (Kind::ProgramPipeline, self.gl.integer(PROGRAM_PIPELINE_BINDING))
            }
            _ => (Kind::Program, program),
        };
        let Outliner { pipelines, lists, .. } = &mut self.outliner;
        (name != 0).then(|| {
            *pipelines.entry((kind, name)).or_insert_with(|| {
                let objects = &mut self.group.lock().objects;
                lists.pipelines.push((objects.id(kind, name), objects.label_of(kind, name)));
                lists.pipelines.len() as u32 - 1
            })
        })
    }
}

impl Outliner {
    pub fn add(&mut self, frame: u64, unit: OutlinedUnit) {
        self.units.push((frame, unit));
    }

    /// For a program that has been linked again, and so is another pipeline.
    pub fn forget_program(&mut self, program: u32) {
        self.pipelines.remove(&(Kind::Program, program));
    }

    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// Only while no unit is open, since its draws would point into these lists.
    pub fn send(self, session: &mut Session) {
        let mut units = self.units.into_iter().peekable();
        while let Some(&(frame, _)) = units.peek() {
            let of_frame = std::iter::from_fn(|| Some(units.next_if(|it| it.0 == frame)?.1));
            let outline = Outline { frame, units: of_frame.collect(), ..self.lists.clone() };
            session.send(&Event::Outline(outline));
        }
    }

    /// The position of the innermost of `markers`.
    fn label(&mut self, markers: &[String]) -> Option<u32> {
        let (labels, open) = (&mut self.lists.labels, &mut self.open_labels);
        let is_same = |(at, text): &(&u32, &String)| labels[**at as usize].1 == **text;
        open.truncate(open.iter().zip(markers).take_while(is_same).count());
        for text in &markers[open.len()..] {
            labels.push((open.last().copied(), text.clone()));
            open.push(labels.len() as u32 - 1);
        }
        open.last().copied()
    }

    fn common_label(&self, mut one: Option<u32>, mut other: Option<u32>) -> Option<u32> {
        while one != other {
            // A label comes after those around it.
            let later = if one > other { &mut one } else { &mut other };
            *later = later.and_then(|at| self.lists.labels[at as usize].0);
        }
        one
    }

    fn command(&mut self, id: Id, kind: DrawKind) -> u32 {
        self.commands.iter().position(|it| *it == id).unwrap_or_else(|| {
            self.commands.push(id);
            self.lists.commands.push((id.name().to_owned(), kind));
            self.commands.len() - 1
        }) as u32
    }
}

fn counts(call: &Call) -> Counts {
    let positive = |number: i32| number.max(0) as u32;
    let Some(at) = call.id.command().position("count") else {
        return match call.twin() {
            Id::glDispatchCompute => Counts::Groups([0, 1, 2].map(|axis| call.get(axis))),
            _ => Counts::Unknown,
        };
    };
    let repeats = ["instancecount", "primcount", "drawcount"].iter().find_map(|it| call.named(it));
    let (count, instances) = if call.id.name().starts_with("glMulti") {
        let counts = call.array(at, repeats.unwrap_or(0)).iter().copied().map(positive);
        (counts.fold(0, u32::saturating_add), 1)
    } else {
        (positive(call.get(at)), repeats.map_or(1, positive))
    };
    match call.id.command().position("indices") {
        Some(_) => Counts::Indices(count, instances),
        None => Counts::Vertices(count, instances),
    }
}
