//! The life of a unit of work, from its first command to the host's last question, and of a frame.

use std::hash::{Hash, Hasher};
use std::time::{Duration, Instant};

use drawscope_capture::{Boundary, PassKind};
use drawscope_protocol::{Event, Mode, OutlinedUnit, UnitTime};
use rustc_hash::FxHasher;

use crate::calls::Call;
use crate::context::Context;
use crate::gl::names::*;
use crate::gl::{Gl, Id, Kind, call_text};
use crate::probe;
use crate::tape::Tape;

/// So that a frame with no draws cannot fill the memory.
const MOST_STATE_CALLS: usize = 4096;

/// A render pass that may yet get more draws, or for a moment a dispatch or a transfer.
pub struct Open {
    pub kind: PassKind,
    pub framebuffer: u32,
    pub draws: u32,
    /// It has been invalidated after its draws.
    pub is_discarded: bool,
    /// In a captured frame.
    pub tape: Option<Tape>,
    /// In a frame that is watched for a spike.
    outline: Option<OutlinedUnit>,
    frame: u64,
    shape: u64,
    signature: FxHasher,
    watch: Watch,
}

/// Times a unit as it runs for the app.
enum Watch {
    NotStarted,
    Off,
    /// A software driver works inside the app's calls and when it is flushed, so this is the time
    /// in those calls. The app's own time between them is left out.
    Calls(Duration),
    /// With the clock's upsets until then.
    Timestamp(u32, u64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Natural,
    /// The driver's pass may go on, but this command cannot be part of a replay.
    Cut(Id),
}

/// A unit whose time the host has yet to hear.
pub struct Surveyed {
    frame: u64,
    time: UnitTime,
    /// Where the time is still to be read from.
    timestamps: Option<[u32; 2]>,
    /// Of the clock, before it began.
    upsets: u64,
}

impl Open {
    pub fn is_bound(&self, gl: Gl) -> bool {
        gl.integer(FRAMEBUFFER_BINDING) == self.framebuffer
    }
}

impl Context {
    /// Makes the open unit a pass on the bound framebuffer.
    pub fn enter_pass(&mut self, call: &Call, is_new: bool) {
        if is_new || !self.open.as_ref().is_some_and(|open| open.is_bound(self.gl)) {
            self.end_unit(End::Natural);
            self.begin_unit(call, PassKind::Render);
        }
    }

    pub fn begin_unit(&mut self, call: &Call, kind: PassKind) {
        self.try_timers();
        let framebuffer = match kind {
            PassKind::Render => self.gl.integer(FRAMEBUFFER_BINDING),
            _ => u32::MAX,
        };
        let mut signature = FxHasher::default();
        (framebuffer, (kind != PassKind::Render).then_some(call.id)).hash(&mut signature);
        let frame = self.group.lock().frame_number();
        let tape = (self.group.mode() == Mode::Capture)
            .then(|| self.untimed(|context| Tape::begin(kind, framebuffer, context)));
        let outline =
            self.group.wants_outlines().then(|| self.outline_unit(call, kind, framebuffer));
        if kind == PassKind::Render {
            self.tally.render_passes += 1;
            self.cut_framebuffer = None;
        }
        self.open = Some(Open {
            kind,
            framebuffer,
            draws: 0,
            is_discarded: false,
            tape,
            outline,
            frame,
            shape: signature.finish(),
            signature,
            watch: Watch::NotStarted,
        });
    }

    /// Counts a draw or a dispatch as part of the open unit.
    pub fn add_draw(&mut self, call: &Call) {
        let Some(open) = &mut self.open else { return };
        let program = call.gl.integer(CURRENT_PROGRAM);
        open.draws += 1;
        (call.id, program).hash(&mut open.signature);
        if let Some(mut unit) = open.outline.take() {
            self.outline_draw(call, program, &mut unit);
            self.open.as_mut().expect("outlining ends no unit").outline = Some(unit);
        }
    }

    /// Once for each share group, as soon as the layer may draw.
    fn try_timers(&mut self) {
        if self.clock.trust.is_none() {
            self.clock.trust = self.group.lock().trust.clone();
        }
        if self.clock.trust.is_none() && self.why_no_own_work().is_none() {
            // The app's own work so far belongs to its frame.
            self.gl.glFinish();
            let started = Instant::now();
            let trust = self.untimed(|it| probe::try_timers(it.gl, &it.features, &mut it.clock));
            let mut shared = self.group.lock();
            shared.session.iter_mut().for_each(|session| session.discount(started.elapsed()));
            self.clock.trust = Some(shared.trust.get_or_insert(trust).clone());
        }
    }

    pub fn with_tape<T>(&mut self, work: impl FnOnce(&mut Tape, &mut Self) -> T) -> Option<T> {
        let mut tape = self.open.as_mut()?.tape.take()?;
        let result = self.aside(|context| work(&mut tape, context));
        self.open.as_mut()?.tape = Some(tape);
        Some(result)
    }

    /// Tapes a call if the frame is captured, and then runs it as part of the open unit.
    pub fn run_in_unit(&mut self, call: &Call, add: impl FnOnce(&mut Tape, &mut Self)) {
        self.with_tape(add);
        let Some(mut open) = self.open.take() else { return };
        if let Watch::NotStarted = open.watch {
            // Taping slows the calls of a pass so much that a GPU would wait for them.
            let is_slowed = open.kind == PassKind::Render && open.tape.is_some();
            open.watch = if self.features.is_software {
                self.gl.glFinish();
                Watch::Calls(Duration::ZERO)
            } else if self.clock.trusts_timestamps() && !is_slowed {
                Watch::Timestamp(
                    self.aside(|context| probe::timestamp(context.gl)),
                    self.clock.upsets,
                )
            } else {
                Watch::Off
            };
        }
        let started = Instant::now();
        call.run();
        if let Watch::Calls(time) = &mut open.watch {
            *time += started.elapsed();
        }
        self.open = Some(open);
    }

    /// An upload is a unit of its own, which comes before a pass that is open and has not used
    /// the texture.
    pub fn upload(&mut self, call: &Call, texture: u32, target: u32) {
        let mut outer = self.open.take();
        outer.iter_mut().for_each(|outer| self.drain(outer));
        self.begin_unit(call, PassKind::Transfer);
        self.run_in_unit(call, |tape, context| tape.add_upload(call, texture, target, context));
        self.end_unit(End::Natural);
        self.open = outer;
    }

    fn drain(&self, open: &mut Open) {
        if let Watch::Calls(time) = &mut open.watch {
            let started = Instant::now();
            self.gl.glFinish();
            *time += started.elapsed();
        }
    }

    /// Ends the pass if its tape needs this object as it is now.
    pub fn before_change(&mut self, call: &Call, kind: Kind, name: u32) {
        let tape = self.open.as_ref().and_then(|open| open.tape.as_ref());
        if tape.is_some_and(|tape| tape.uses(kind, name)) {
            self.end_unit(End::Cut(call.id));
        }
    }

    pub fn note_state_call(&mut self, call: &Call) {
        if self.group.mode() == Mode::Capture {
            let number = self.group.number_call();
            if self.state_calls.len() < MOST_STATE_CALLS {
                self.state_calls.push(call_text(number, call.id, call.arguments));
            }
        }
    }

    pub fn end_unit(&mut self, end: End) {
        let Some(mut open) = self.open.take() else { return };
        self.drain(&mut open);
        let (ns, timestamps, upsets) = match open.watch {
            Watch::Calls(time) => (Some(time.as_nanos() as f64), None, 0),
            Watch::Timestamp(first, upsets) => {
                let last = self.aside(|context| probe::timestamp(context.gl));
                (Some(0.0), Some([first, last]), upsets)
            }
            Watch::NotStarted | Watch::Off => (None, None, 0),
        };
        let cut_by = match end {
            End::Cut(id) if open.is_bound(self.gl) => Some(id),
            _ => None,
        };
        self.cut_framebuffer = cut_by.map(|_| open.framebuffer).or(self.cut_framebuffer);

        let group = self.group.clone();
        let mut shared = group.lock();
        let is_current = open.frame == shared.frame_number() && group.mode() != Mode::Idle;
        let (signature, shape) = (open.signature.finish(), open.shape);
        let time = UnitTime { index: shared.frame.units, signature, shape, ns: ns.unwrap_or(0.0) };
        shared.frame.units += u32::from(is_current);
        if let Some(unit) = open.outline.filter(|_| is_current) {
            self.outliner.add(open.frame, OutlinedUnit { index: time.index, ..unit });
        }
        if ns.is_some() {
            let frame = if is_current { open.frame } else { 0 };
            self.surveyed.push(Surveyed { frame, time, timestamps, upsets });
        }
        let Some(mut tape) = open.tape else { return };
        self.untimed(|context| {
            if is_current {
                probe::pause(&mut tape, time, cut_by, context, &mut shared);
            }
            tape.release(context.gl);
        });
        drop(shared);
        self.report_times(true);
        group.refresh_mode();
    }

    /// Tells the host the times that are ready or, if it `waits`, all of them.
    pub fn report_times(&mut self, waits: bool) {
        if self.surveyed.is_empty() {
            return;
        }
        let ready = self.aside(|context| {
            let gl = context.gl;
            let is_ready = |it: &&Surveyed| {
                waits || it.timestamps.is_none_or(|[_, last]| probe::is_ready(gl, last))
            };
            let count = context.surveyed.iter().take_while(is_ready).count();
            let mut ready: Vec<Surveyed> = context.surveyed.drain(..count).collect();
            for unit in &mut ready {
                if let Some([first, last]) =
                    unit.timestamps.map(|it| it.map(|it| probe::take(gl, it)))
                {
                    unit.time.ns = probe::between(first, last);
                }
            }
            let upsets = context.clock.count_upsets(gl);
            ready.retain(|unit| unit.timestamps.is_none() || unit.upsets == upsets);
            ready
        });
        let mut shared = self.group.lock();
        let Some(session) = &mut shared.session else { return };
        for units in ready.chunk_by(|a, b| a.frame == b.frame).filter(|units| units[0].frame > 0) {
            let times = units.iter().map(|unit| unit.time).filter(|time| time.ns >= 0.0).collect();
            session.send(&Event::Timed { frame: units[0].frame, times });
        }
    }

    /// Adds the work since the last flush to the frame. No unit may be open.
    pub fn submit(&mut self) {
        let tally = std::mem::take(&mut self.tally);
        self.has_work |= tally.draws > 0 || tally.dispatches > 0;
        if tally != Default::default() {
            self.group.lock().session.iter_mut().for_each(|session| session.add_submit(tally));
        }
        let outliner = std::mem::take(&mut self.outliner);
        if !outliner.is_empty()
            && let Some(session) = &mut self.group.lock().session
        {
            outliner.send(session);
        }
    }

    pub fn present(&mut self, swap: impl FnOnce()) {
        self.end_unit(End::Natural);
        if self.group.mode() == Mode::Capture {
            let group = self.group.clone();
            self.untimed(|context| probe::present(context, &mut group.lock()));
        }
        self.flush(Boundary::Present, swap);
    }

    /// For a call that submits the work so far, and may end the frame.
    pub fn flush(&mut self, event: Boundary, run: impl FnOnce()) {
        self.end_unit(End::Natural);
        self.cut_framebuffer = None;
        self.submit();
        run();
        // A thread that only uploads has no say in when a frame ends.
        let is_own = self.has_work || matches!(event, Boundary::Present | Boundary::Label);
        self.has_work &= event == Boundary::Submit;
        let is_end = is_own
            && self.group.lock().session.as_mut().is_some_and(|session| {
                session.is_frame_ended_by(event) || session.is_frame_ended_by(Boundary::Submit)
            });
        if is_end {
            self.end_frame();
        }
    }

    fn end_frame(&mut self) {
        self.report_times(false);
        self.state_calls.clear();
        self.group.restart_calls();
        let mut shared = self.group.lock();
        let frame = std::mem::take(&mut shared.frame);
        frame.programs.release(self.gl);
        if let Some(session) = &mut shared.session {
            self.group.report_costs(session);
            session.end_frame();
        }
        drop(shared);
        self.group.refresh_mode();
        if self.group.mode() != Mode::Survey {
            self.report_times(true);
        }
    }
}
