//! One device's conversation with the host.

use std::io;
use std::time::Instant;

use drawscope_capture::{Api, Boundary, Device};
use drawscope_protocol::{
    Capabilities, Command, Event, FrameSummary, Hello, Mode, Reply, Request, VERSION,
};

use crate::connection::Connection;
use crate::frames::{Frames, Tally};
use crate::{guard, log};

/// Once the host is gone the mode is idle and every method returns at once.
pub struct Session {
    connection: Option<Connection>,
    mode: Mode,
    hold_before: Option<u64>,
    wants_outlines: bool,
    frames: Frames,
    frame_started: Instant,
}

impl Session {
    /// With a device, this waits for the host's first orders.
    pub fn open(
        api: Api,
        application: Option<String>,
        device: Option<Device>,
        capabilities: Capabilities,
    ) -> Self {
        let connection =
            Connection::open().inspect_err(|cause| log(format_args!("no host: {cause}")));
        let mut session = Self {
            connection: connection.ok(),
            mode: Mode::Idle,
            hold_before: None,
            wants_outlines: false,
            frames: Frames::default(),
            frame_started: Instant::now(),
        };
        let is_held = device.is_some();
        session.send(&Event::Hello(Hello {
            version: VERSION,
            process_id: std::process::id(),
            command: crate::process::command(),
            application,
            api,
            device,
            capabilities,
        }));
        if is_held {
            session.hold();
        }
        session
    }

    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn wants_outlines(&self) -> bool {
        self.wants_outlines && self.mode == Mode::Survey
    }

    pub fn frame_number(&self) -> u64 {
        self.frames.number
    }

    pub fn tally(&mut self) -> &mut Tally {
        &mut self.frames.tally
    }

    /// Learns that the app has this kind of boundary, before the first one comes.
    pub fn expect(&mut self, boundary: Boundary) {
        self.frames.expect(boundary);
    }

    pub fn note_poll(&mut self) {
        self.frames.has_polled = true;
    }

    /// Whether the frame must end before a submit of this work.
    pub fn is_frame_restarted_by(&self, work: Tally) -> bool {
        self.is_connected() && self.frames.is_restarted_by(work)
    }

    pub fn add_submit(&mut self, work: Tally) {
        self.frames.add_submit(work);
    }

    pub fn is_frame_ended_by(&mut self, event: Boundary) -> bool {
        self.is_connected() && self.frames.is_ended_by(event)
    }

    /// Reports the frame, and waits for orders if the host wants to give new ones.
    pub fn end_frame(&mut self) {
        while let Some(command) = self.talk(Connection::poll).flatten() {
            self.take_unasked(&command);
        }
        let (number, tally) = self.frames.advance();
        let Tally { draws, dispatches, render_passes, submits, pipelines_created } = tally;
        let is_held = self.hold_before.is_some_and(|frame| self.frames.number >= frame);
        self.send(&Event::FrameEnded(FrameSummary {
            number,
            boundary: self.frames.boundary(),
            mode: self.mode,
            draws,
            dispatches,
            render_passes,
            submits,
            pipelines_created,
            wall_ns: self.frame_started.elapsed().as_nanos() as u64,
            is_held,
        }));
        if is_held {
            self.hold();
        }
        self.frame_started = Instant::now();
    }

    /// Takes time that the layer spent on work of its own out of the frame's.
    pub fn discount(&mut self, time: std::time::Duration) {
        self.frame_started += time;
    }

    pub fn send(&mut self, event: &Event) {
        self.talk(|connection| connection.send(event));
    }

    /// Sends `event`, then answers requests until the host resumes or goes away.
    pub fn pause(
        &mut self,
        event: &Event,
        mut serve: impl FnMut(Request) -> Result<Reply, String>,
    ) {
        self.send(event);
        while let Some(command) = self.talk(Connection::receive) {
            match command {
                Command::Resume => return,
                Command::Ask(request) => {
                    self.send(&Event::Reply(guard(|| serve(request)).flatten()))
                }
                other => self.take_unasked(&other),
            }
        }
    }

    /// Tells the host why the layer gives up, and hangs up.
    pub fn fail(&mut self, cause: String) {
        log(format_args!("{cause}"));
        self.send(&Event::Failed(cause));
        self.close();
    }

    pub fn close(&mut self) {
        self.connection = None;
        self.mode = Mode::Idle;
    }

    fn hold(&mut self) {
        while let Some(command) = self.talk(Connection::receive) {
            if let Command::Run { mode, boundary, hold_before } = command {
                (self.mode, self.frames.wanted, self.hold_before) = (mode, boundary, hold_before);
                self.frame_started = Instant::now();
                return;
            }
            self.take_unasked(&command);
        }
    }

    fn take_unasked(&mut self, command: &Command) {
        match command {
            Command::Hold => self.hold_before = Some(0),
            Command::Outline(is_wanted) => self.wants_outlines = *is_wanted,
            _ => self.fail("the host sent a command out of turn".to_owned()),
        }
    }

    fn talk<T>(&mut self, exchange: impl FnOnce(&mut Connection) -> io::Result<T>) -> Option<T> {
        let outcome = exchange(self.connection.as_mut()?);
        if let Err(cause) = &outcome {
            log(format_args!("the host is gone ({cause}), so the app goes on alone"));
            self.close();
        }
        outcome.ok()
    }
}
