//! What the layer does while it is paused: replays, counts and reads.
//!
//! The unit has already run for the app. So a pause saves its results, winds its outputs back for
//! each replay, and puts the results back at the end.

mod binary;
mod buffers;
mod clock;
mod count;
mod counters;
mod monitor;
mod plan;
mod programs;
mod read;
mod replay;
mod results;
mod saved;
mod scratch;
mod surface;
mod trial;

use drawscope_capture::{Pass, PassKind};
use drawscope_protocol::{Event, Read, Reply, Request, Unit, UnitTime, Variant};

pub use self::buffers::{buffer_size, copy_buffer, read_buffer};
pub use self::clock::{Clock, between, is_ready, take, timestamp};
pub use self::programs::Programs;
use self::read::Reader;
pub use self::read::external_size;
use self::replay::Replayer;
pub use self::saved::Saved;
pub use self::trial::{Trust, try_timers};
use crate::context::Context;
use crate::describe::Describer;
use crate::gl::names::*;
use crate::gl::{Gl, Id};
use crate::group::{Frame, Shared};
use crate::state::{Features, Machine};
use crate::tape::Tape;

/// Describes a unit that has just ended, and answers the host's questions about it.
pub fn pause(
    tape: &mut Tape,
    time: UnitTime,
    cut_by: Option<Id>,
    context: &mut Context,
    shared: &mut Shared,
) {
    let Shared { session: Some(session), frame, .. } = shared else { return };
    let cannot_pause = match tape.kind {
        PassKind::Transfer => Some("a transfer is timed as it passes"),
        _ => context.why_no_own_work(),
    };
    let unit = Unit {
        index: time.index,
        signature: time.signature,
        shape: time.shape,
        pass: describe(tape, cut_by, context.ordinal),
        draws: tape.draws.clone(),
        states: std::mem::take(&mut tape.states),
        cannot_pause: cannot_pause.map(str::to_owned),
        cannot_replay: tape.cannot_replay.clone(),
        is_contended: false,
    };
    session.send(&Event::Objects(std::mem::take(&mut frame.catalog.unsent)));
    if let Some(note) = context.clock.note().filter(|_| !context.features.is_software) {
        session.send(&Event::Note(note));
    }
    let unit = Event::Unit(Box::new(unit));
    if cannot_pause.is_some() {
        return session.send(&unit);
    }
    let (gl, features) = (context.gl, &*context.features);
    let mut replayer = Replayer::new(tape, &mut context.clock);
    session.pause(&unit, |request| {
        gl.take_errors();
        serve(request, &mut replayer, &mut Machine::new(gl, features), frame)
    });
    replayer.notes.drain(..).for_each(|note| session.send(&Event::UnitNote(note)));
    let objects = replayer.finish(&mut Machine::new(gl, features));
    tape.adopt(objects);
    session.pause(&Event::Ran, |request| serve_reads(request, gl, features, frame));
}

/// Lets the host read the picture that is about to be shown.
pub fn present(context: &mut Context, shared: &mut Shared) {
    let Shared { session: Some(session), frame, objects, .. } = shared else { return };
    let (gl, features) = (context.gl, &*context.features);
    let colour = {
        let machine = &mut Machine::new(gl, features);
        machine.set(crate::state::Slot::Framebuffer(DRAW_FRAMEBUFFER), [0]);
        let mut describer = Describer { machine, objects, catalog: &mut frame.catalog };
        describer.attachment(FRAMEBUFFER, BACK, context.window())
    };
    if let Ok(Some(colour)) = colour {
        session.send(&Event::Objects(std::mem::take(&mut frame.catalog.unsent)));
        let event = Event::Presenting { image_id: colour.picture.image.id };
        session.pause(&event, |request| serve_reads(request, gl, features, frame));
    }
}

impl Context {
    pub fn why_no_own_work(&self) -> Option<&'static str> {
        let conditional = self.is_conditional.then_some("conditional rendering was on");
        conditional.or(self.obstacle).or_else(|| why_no_drawing(self.gl, &self.features))
    }
}

/// What would notice a draw of the layer's own. The app's query wins over any measurement.
fn why_no_drawing(gl: Gl, features: &Features) -> Option<&'static str> {
    let has_occlusion = features.version >= 30 || features.has("GL_EXT_occlusion_query_boolean");
    let targets = [
        (ANY_SAMPLES_PASSED, has_occlusion),
        (ANY_SAMPLES_PASSED_CONSERVATIVE, has_occlusion),
        (PRIMITIVES_GENERATED, features.version >= 32 || features.has("GL_EXT_geometry_shader")),
    ];
    if targets.iter().any(|&(target, exists)| exists && clock::is_querying(gl, features, target)) {
        return Some("a query of the app's own was running when it ended");
    }
    (features.version >= 30 && gl.integer(TRANSFORM_FEEDBACK_ACTIVE) != 0)
        .then_some("transform feedback was on when it ended")
}

fn describe(tape: &mut Tape, cut_by: Option<Id>, queue: u32) -> Pass {
    let common = Pass {
        kind: tape.kind,
        markers: tape.markers.clone(),
        transfers: std::mem::take(&mut tape.transfers),
        queue,
        ..Pass::default()
    };
    if tape.kind != PassKind::Render {
        return common;
    }
    let target = &tape.target;
    let attachments = (0..).zip(&target.attachments);
    let cut =
        cut_by.map(|id| format!("it ends at {}, though the driver's pass may go on", id.name()));
    Pass {
        name: tape.name.clone(),
        framebuffer_id: Some(target.framebuffer.into()),
        width: Some(target.size[0]),
        height: Some(target.size[1]),
        layers: match target.view_mask {
            0 => target.attachments.iter().map(|it| it.layers.len() as u32).min().or(Some(1)),
            _ => Some(1),
        },
        view_mask: target.view_mask,
        subpass_count: 1,
        attachments: attachments
            .map(|(at, it)| it.describe(at, target.samples, tape.is_continued))
            .collect(),
        notes: cut.into_iter().collect(),
        ..common
    }
}

fn serve(
    request: Request,
    replayer: &mut Replayer,
    machine: &mut Machine,
    frame: &mut Frame,
) -> Result<Reply, String> {
    let Frame { catalog, programs, .. } = frame;
    let read = |machine: &mut Machine, programs: &mut Programs, reads: &[Read], scratch| {
        Reply::Data(Reader { machine, programs }.read_all(reads, catalog, scratch))
    };
    match request {
        Request::Protect(_) => replayer.protect(machine, programs).map(|()| Reply::Done),
        Request::Time { variants, order } => {
            replayer.time(machine, programs, &variants, &order).map(Reply::Times)
        }
        Request::Stamp { repeats } => replayer.stamp(machine, programs, repeats).map(Reply::Stamps),
        Request::Count(variant) => {
            count::work(replayer, machine, programs, &variant).map(Reply::Counts)
        }
        Request::CountFragments { variant, counted } => {
            let data = count::fragments(replayer, machine, programs, &variant, &counted);
            Ok(Reply::Data(vec![data]))
        }
        Request::Build { pipeline_id, change } => {
            let mut pipelines = replayer.tape.commands.iter().filter_map(|it| it.pipeline.as_ref());
            let pipeline = pipelines.find(|it| it.object.id == pipeline_id);
            programs
                .build(machine, pipeline.ok_or("no draw here has that program")?, change)
                .map(Reply::Built)
        }
        Request::Render { variant, reads } => {
            replayer.run(machine, programs, &variant)?;
            Ok(read(machine, programs, &reads, replayer.scratch.as_ref()))
        }
        Request::Read(reads) => {
            // The host wants what the unit was given, and its shaders may have stored over that.
            if replayer.tape.before.has_storage() && replayer.protect(machine, programs).is_ok() {
                replayer.rewind(machine)?;
            }
            Ok(read(machine, programs, &reads, None))
        }
        Request::ProgramBinary { pipeline_id } => {
            Ok(Reply::Data(vec![binary::of(replayer.tape, machine, pipeline_id)]))
        }
        Request::ListCounters => counters::list(machine).map(Reply::CounterList),
        Request::ReadCounters { counters, runs } => match runs {
            Some(runs) => counters::of_runs(replayer, machine, programs, (&counters, &runs)),
            None => counters::of_draws(replayer, machine, programs, &counters),
        }
        .map(Reply::Counters),
        Request::Executables { .. } | Request::Extract(_) => {
            Err("the OpenGL ES layer cannot do that".to_owned())
        }
    }
}

fn serve_reads(
    request: Request,
    gl: Gl,
    features: &Features,
    frame: &mut Frame,
) -> Result<Reply, String> {
    let Request::Read(reads) = request else { return Err("only reads work here".to_owned()) };
    let mut reader =
        Reader { machine: &mut Machine::new(gl, features), programs: &mut frame.programs };
    Ok(Reply::Data(reader.read_all(&reads, &frame.catalog, None)))
}

fn is_skipped(variant: &Variant, draw: u32) -> bool {
    variant.skipped.iter().any(|range| range.contains(&draw))
}
