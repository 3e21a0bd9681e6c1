//! One frame, from the layer's first event to its capture file.

mod assemble;
mod bindings;
mod blobs;
mod budget;
mod buffers;
mod counters;
mod coverage;
mod experiments;
mod glsl;
mod images;
mod indirect;
mod machine_code;
mod meshes;
mod objects;
mod replacements;
mod replays;
mod shaders;
mod table;
mod textures;
mod timing;
mod uniforms;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use drawscope_capture::{
    Boundary, CaptureError, Draw, Experiment, GpuTime, Mesh, Pass, PassKind, Pixels, RenderState,
    Texture, UniformLayout,
};
use drawscope_protocol::{Capabilities, Event, FrameSummary, Unit};

use self::blobs::Blobs;
use self::budget::Budget;
use self::counters::Counters;
use self::images::Images;
use self::objects::Objects;
use self::replacements::Replacements;
use self::replays::Replays;
use self::shaders::Shaders;
use self::table::Table;
use crate::Options;
use crate::link::Link;
use crate::survey::Survey;

pub(crate) struct Setup {
    pub path: PathBuf,
    /// As far as is known before the frame ends.
    pub number: u64,
    pub measure_for: Duration,
    /// For coverage and overdraw, whose shaders must be compiled, and as long again for counters.
    pub pictures_for: Duration,
    pub capabilities: Capabilities,
    pub device: drawscope_capture::Device,
}

pub(crate) struct FrameCapture {
    setup: Setup,
    began: jiff::Timestamp,
    started: Instant,
    ended: Option<Instant>,
    /// How long the app has been kept waiting.
    paused: Duration,
    summary: Option<FrameSummary>,
    /// Why the layer passed some of the frame's work by.
    left_out: Option<String>,
    budget: Budget,
    pictures_left: Duration,
    counters: Counters,

    objects: Objects,
    shaders: Shaders,
    /// The OpenGL ES programs that the layer has been given a counting shader for.
    counted: std::collections::HashSet<u64>,
    images: Images,
    replacements: Replacements,
    only_replacements: bool,
    replays: Replays,
    blobs: Blobs,

    units: Vec<CapturedUnit>,
    states: Table<RenderState>,
    textures: Table<Texture>,
    meshes: Table<Mesh>,
    uniform_layouts: Table<UniformLayout>,
    presented: Option<(u64, Option<Pixels>)>,
    notes: Vec<String>,
}

/// A unit with what was measured of it. It becomes a pass, or part of one.
struct CapturedUnit {
    index: u32,
    signature: u64,
    pass: Pass,
    draws: Vec<Draw>,
    experiments: Vec<Experiment>,
    /// The whole unit, replayed.
    replayed: GpuTime,
    /// The one time that it ran for the app.
    real_ns: Option<f64>,
    is_contended: bool,
}

impl FrameCapture {
    pub fn create(setup: Setup, options: &Options) -> Result<Self, CaptureError> {
        Ok(Self {
            began: jiff::Timestamp::now(),
            started: Instant::now(),
            ended: None,
            paused: Duration::ZERO,
            summary: None,
            left_out: None,
            budget: Budget::new(setup.measure_for / if options.only_replacements { 4 } else { 1 }),
            pictures_left: setup.pictures_for,
            counters: Counters::new(setup.device.clone(), setup.pictures_for),
            objects: Objects::default(),
            shaders: Shaders::default(),
            counted: Default::default(),
            images: Images::default(),
            replacements: Replacements::new(&options.replacements),
            only_replacements: options.only_replacements,
            replays: Replays::new(options),
            blobs: Blobs::create(&setup.path, options.max_bytes)?,
            units: Vec::new(),
            states: Table::default(),
            textures: Table::default(),
            meshes: Table::default(),
            uniform_layouts: Table::default(),
            presented: None,
            notes: Vec::new(),
            setup,
        })
    }

    /// Does all that there is to do at one event. The caller then ends the pause, if it is one.
    pub fn handle(
        &mut self,
        event: Event,
        link: &mut Link,
        survey: &Survey,
    ) -> Result<(), CaptureError> {
        let started = Instant::now();
        if !self.has_begun() {
            self.started = started;
        }
        match event {
            Event::Objects(objects) => self.objects.add(objects),
            Event::Unit(unit) => self.add_unit(*unit, link, survey),
            Event::Timed { times, .. } => {
                for time in times {
                    if let Some(unit) = self.units.iter_mut().rfind(|unit| unit.index == time.index)
                    {
                        unit.real_ns = Some(time.ns);
                    }
                }
            }
            Event::Ran
                if self.only_replacements
                    && self.units.last().is_some_and(|unit| unit.experiments.is_empty()) => {}
            Event::Ran => self.read_outputs(link),
            Event::Presenting { image_id } if self.has_begun() => {
                self.read_presented(image_id, link)
            }
            Event::Note(note) => add_note(&mut self.notes, note),
            Event::UnitNote(note) => {
                if let Some(unit) = self.units.last_mut() {
                    add_note(&mut unit.pass.notes, note);
                }
            }
            Event::LeftOut(cause) => self.left_out = Some(cause),
            _ => {}
        }
        self.paused += started.elapsed();
        self.blobs.check()
    }

    fn add_unit(&mut self, mut unit: Unit, link: &mut Link, survey: &Survey) {
        let states: Vec<u32> =
            unit.states.iter().map(|state| self.states.add(state.clone())).collect();
        self.add_pipelines(&unit, link);
        self.add_programs(&unit, link);
        self.read_indirect_arguments(&mut unit, link);
        if !self.only_replacements {
            self.read_meshes(&mut unit, link);
            self.read_uniforms(&mut unit, link);
            self.read_textures(&mut unit, link);
            self.keep_replay(&mut unit, link);
        }
        let writes = bindings::writes(&unit, &self.objects, &self.shaders);
        self.images.note_writes(&unit, writes.as_ref().ok(), &self.objects);
        let (replayed, experiments) = self.measure(&mut unit, writes, link, survey);

        let mut draws: Vec<Draw> = unit.draws.into_iter().map(|draw| draw.draw).collect();
        for draw in &mut draws {
            draw.state = draw.state.and_then(|at| states.get(at as usize).copied());
        }
        if unit.pass.kind == PassKind::Render
            && let Some(cause) = &unit.cannot_pause
        {
            add_note(
                &mut unit.pass.notes,
                format!("its inputs and outputs were not read: {cause}"),
            );
        }
        let Unit { index, signature, pass, is_contended, .. } = unit;
        let real_ns = None;
        self.units.push(CapturedUnit {
            index,
            signature,
            pass,
            draws,
            experiments,
            replayed,
            real_ns,
            is_contended,
        });
    }

    pub fn end(&mut self, summary: &FrameSummary) {
        self.summary = Some(*summary);
        self.ended = Some(Instant::now());
    }

    pub fn has_begun(&self) -> bool {
        !self.units.is_empty()
    }

    pub fn number(&self) -> u64 {
        self.summary.map_or(self.setup.number, |summary| summary.number)
    }

    /// `None` until the frame has ended.
    pub fn boundary(&self) -> Option<Boundary> {
        self.summary.map(|summary| summary.boundary)
    }

    /// Its draws and dispatches, and its GPU time, so far.
    pub fn work_and_time(&self) -> (u32, Option<f64>) {
        let described = self.units.iter().map(|unit| unit.draws.len() as u32).sum();
        let work =
            self.summary.map_or(0, |it| it.draws.saturating_add(it.dispatches)).max(described);
        let times = self.units.iter().filter_map(|unit| unit.replayed.ns().or(unit.real_ns));
        (work, times.reduce(|a, b| a + b))
    }

    /// Whether the app has taken too long over the frame, or the frame seems to have no end.
    pub fn is_overdue(&self, patience: Duration) -> bool {
        let planned = 2 * (self.setup.measure_for + self.setup.pictures_for);
        self.started.elapsed().saturating_sub(self.paused) > patience
            || self.paused > planned + patience.max(Duration::from_secs(60))
    }

    /// Tells how far the capture has come, from 0 to 1, while the next event is handled.
    pub fn progress(&self) -> impl Fn() -> f64 + use<> {
        let (spent, total) = (self.budget.spent(), self.setup.measure_for.as_secs_f64());
        let (by_units, since) = (self.budget.share_of_frame_done(), Instant::now());
        move || ((spent + since.elapsed()).as_secs_f64() / total).max(by_units).min(0.99)
    }
}

fn add_note(notes: &mut Vec<String>, note: String) {
    if !notes.contains(&note) {
        notes.push(note);
    }
}
