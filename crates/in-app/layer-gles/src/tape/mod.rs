//! A unit's commands, each with all the state that it saw, so that any of them can run again.

mod buffers;
mod clears;
mod geometry;
mod snapshot;
mod transfers;

use std::ops::Range;
use std::sync::Arc;

use drawscope_capture::{PassKind, RenderState, Transfer};
use drawscope_protocol::UnitDraw;
use rustc_hash::{FxHashMap, FxHashSet};

use self::buffers::Use;
use self::geometry::Elements;
use crate::calls::Call;
use crate::context::{Context, Surface};
use crate::describe::{Describer, Pipeline, Source, Target, Window};
use crate::gl::{Gl, Id, Kind};
use crate::probe::Saved;
use crate::state::{Machine, Setting, Slot};

#[derive(Default)]
pub struct Tape {
    pub kind: PassKind,
    pub target: Target,
    pub commands: Vec<Taped>,
    pub draws: Vec<UnitDraw>,
    pub states: Vec<RenderState>,
    pub transfers: Vec<Transfer>,
    /// The labels around all of its draws.
    pub markers: Vec<String>,
    pub name: Option<String>,
    /// It carries on from a pass that the layer cut.
    pub is_continued: bool,
    /// All that it writes, as that was before it began.
    pub before: Saved,
    pub cannot_replay: Option<String>,
    used: FxHashSet<(Kind, u32)>,
    /// The parts of each buffer that its draws read.
    buffer_uses: FxHashMap<u32, Vec<Use>>,
    /// The layer's own objects, which go with the tape.
    owned: Vec<(Kind, u32)>,
    copied_bytes: u64,
}

pub struct Taped {
    pub id: Id,
    pub arguments: Vec<u64>,
    /// In order of rank.
    pub settings: Vec<Setting>,
    /// For a draw or a dispatch: its position among those, and its programs if it has any.
    pub draw: Option<u32>,
    pub pipeline: Option<Arc<Pipeline>>,
    /// For an invalidate: its attachment points.
    pub invalidated: Option<Vec<u32>>,
    elements: Elements,
    /// The vertices that it fetches, once that has been needed.
    vertices: Option<Range<u64>>,
    /// What `arguments` and `settings` point to.
    memory: Vec<Arc<[u8]>>,
}

impl Taped {
    fn new(call: &Call) -> Self {
        let (settings, draw, pipeline, invalidated, elements, vertices, memory) =
            Default::default();
        let (id, arguments) = (call.id, call.arguments.to_vec());
        Self { id, arguments, settings, draw, pipeline, invalidated, elements, vertices, memory }
    }

    /// Makes an argument point to a copy of these bytes.
    fn keep(&mut self, position: usize, bytes: impl Iterator<Item = u8>) {
        let copy: Arc<[u8]> = bytes.collect();
        self.arguments[position] = copy.as_ptr() as u64;
        self.memory.push(copy);
    }
}

impl Context {
    pub fn window(&self) -> Window {
        let Surface { handle, read, .. } = self.surface;
        Window { handle, size: self.surface_size(), is_readable: read == handle }
    }

    fn describe<T>(&self, work: impl FnOnce(&mut Describer) -> T) -> T {
        let shared = &mut *self.group.lock();
        let machine = &mut Machine::new(self.gl, &self.features);
        work(&mut Describer {
            machine,
            objects: &mut shared.objects,
            catalog: &mut shared.frame.catalog,
        })
    }
}

impl Tape {
    pub fn begin(kind: PassKind, framebuffer: u32, context: &mut Context) -> Self {
        let mut tape = Self { kind, markers: context.markers.clone(), ..Self::default() };
        if kind != PassKind::Render {
            return tape;
        }
        tape.is_continued = context.cut_framebuffer == Some(framebuffer);
        tape.name = context.framebuffer_labels.get(&framebuffer).cloned();
        context.describe(|describer| {
            tape.target = describer.target(context.window());
            for bound in &tape.target.attachments {
                tape.before.add_attachment(describer.machine, bound);
                tape.used.extend(match bound.picture.source {
                    Source::Window { .. } => None,
                    Source::Renderbuffer(name) => Some((Kind::Renderbuffer, name)),
                    Source::Texture { name, .. } => Some((Kind::Texture, name)),
                });
            }
            tape.owned.extend(describer.machine.keep());
        });
        if tape.target.is_partly_unknown {
            tape.refuse("one of its attachments has been deleted, or has an unknown format");
        }
        tape
    }

    pub fn uses(&self, kind: Kind, name: u32) -> bool {
        self.used.contains(&(kind, name))
            || (kind == Kind::Buffer && self.buffer_uses.contains_key(&name))
    }

    pub fn needs(&self, slot: Slot) -> bool {
        self.commands.iter().flat_map(|it| &it.settings).any(|setting| setting.0 == slot)
    }

    pub fn add_barrier(&mut self, call: &Call) {
        self.commands.push(Taped::new(call));
    }

    fn refuse(&mut self, reason: &str) {
        self.cannot_replay.get_or_insert_with(|| reason.to_owned());
    }

    pub fn adopt(&mut self, objects: Vec<(Kind, u32)>) {
        self.owned.extend(objects);
    }

    pub fn release(self, gl: Gl) {
        self.owned.into_iter().for_each(|(kind, name)| gl.delete(kind, name));
    }
}
