//! A share group: the objects of its contexts, and their one conversation with the host.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};

use drawscope_capture::{Api, Boundary, Device};
use drawscope_layer_core::Session;
use drawscope_protocol::{Capabilities, Event, Mode};
use parking_lot::{Mutex, MutexGuard};

use crate::describe::Catalog;
use crate::probe::{Programs, Trust};
use crate::state::Features;
use crate::track::Objects;

/// How many groups are in a captured frame.
static CAPTURING: AtomicU32 = AtomicU32::new(0);

pub fn is_any_capturing() -> bool {
    CAPTURING.load(Relaxed) > 0
}

#[derive(Default)]
pub struct Group {
    /// It is never held across a call of the app's, which might wait for another thread.
    shared: Mutex<Shared>,
    /// The session's, so that a draw needs no lock.
    mode: AtomicU8,
    wants_outlines: AtomicBool,
    /// The calls of the captured frame so far.
    calls: AtomicU64,
    /// Of the frame so far, on all threads.
    pub compile_ns: AtomicU64,
    pub upload_ns: AtomicU64,
    pub upload_bytes: AtomicU64,
}

#[derive(Default)]
pub struct Shared {
    /// From the first time that a context is current.
    pub session: Option<Session>,
    pub objects: Objects,
    pub frame: Frame,
    /// In the GPU's timers, once a context has tried them.
    pub trust: Option<Trust>,
    contexts: u32,
}

/// What lasts for one frame.
#[derive(Default)]
pub struct Frame {
    pub units: u32,
    pub catalog: Catalog,
    pub programs: Programs,
}

impl Group {
    pub fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock()
    }

    /// Gives a new context its ordinal. The first waits for the host's orders.
    pub fn join(&self, features: &Features) -> u32 {
        let mut shared = self.lock();
        shared.session.get_or_insert_with(|| {
            let device = Device {
                gpu: Some(features.renderer.clone()),
                driver: Some(features.driver.clone()),
                api_version: Some(format!("{}.{}", features.version / 10, features.version % 10)),
                is_software: features.is_software,
                ..Device::default()
            };
            let capabilities = Capabilities { tick_ns: 1.0, ..Capabilities::default() };
            Session::open(Api::Gles, None, Some(device), capabilities)
        });
        shared.contexts += 1;
        let ordinal = shared.contexts - 1;
        drop(shared);
        self.refresh_mode();
        ordinal
    }

    pub fn mode(&self) -> Mode {
        [Mode::Idle, Mode::Survey, Mode::Capture][usize::from(self.mode.load(Relaxed))]
    }

    pub fn wants_outlines(&self) -> bool {
        self.wants_outlines.load(Relaxed)
    }

    /// At the end of a frame: its time compiling and uploading, if the host wants them.
    pub fn report_costs(&self, session: &mut Session) {
        let [compile_ns, ns, bytes] =
            [&self.compile_ns, &self.upload_ns, &self.upload_bytes].map(|it| it.swap(0, Relaxed));
        let frame = session.frame_number();
        if compile_ns > 0 && session.wants_outlines() {
            session.send(&Event::Compiled { frame, ns: compile_ns });
        }
        if bytes > 0 && session.wants_outlines() {
            session.send(&Event::Uploaded { frame, bytes, ns });
        }
    }

    /// To be called after the host may have given new orders, or gone.
    pub fn refresh_mode(&self) {
        let shared = self.lock();
        let mode = shared.session.as_ref().map_or(Mode::Idle, Session::mode);
        let was_capturing = self.mode() == Mode::Capture;
        let position = match mode {
            Mode::Idle | Mode::Seek { .. } => 0,
            Mode::Survey => 1,
            Mode::Capture => 2,
        };
        self.mode.store(position, Relaxed);
        let wants_outlines = shared.session.as_ref().is_some_and(Session::wants_outlines);
        self.wants_outlines.store(wants_outlines, Relaxed);
        match (was_capturing, mode == Mode::Capture) {
            (false, true) => _ = CAPTURING.fetch_add(1, Relaxed),
            (true, false) => _ = CAPTURING.fetch_sub(1, Relaxed),
            _ => {}
        }
    }

    /// A call's place in the captured frame, from 1.
    pub fn number_call(&self) -> u64 {
        self.calls.fetch_add(1, Relaxed) + 1
    }

    pub fn restart_calls(&self) {
        self.calls.store(0, Relaxed);
    }
}

impl Shared {
    pub fn frame_number(&self) -> u64 {
        self.session.as_ref().map_or(0, Session::frame_number)
    }

    pub fn expect_presents(&mut self) {
        self.session.iter_mut().for_each(|session| session.expect(Boundary::Present));
    }

    pub fn fail(&mut self, cause: String) {
        if let Some(session) = &mut self.session {
            session.fail(cause);
        }
    }
}
