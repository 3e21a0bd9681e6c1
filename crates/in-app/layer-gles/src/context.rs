//! One EGL context, which belongs to the thread that it is current on.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use drawscope_layer_core::Tally;
use parking_lot::Mutex;

use crate::calls::AppTimers;
use crate::gl::names::*;
use crate::gl::{Gl, IMPLEMENTATIONS, Kind};
use crate::group::Group;
use crate::outline::Outliner;
use crate::probe::Clock;
use crate::state::Features;
use crate::unit::{Open, Surveyed};

pub struct Context {
    pub gl: Gl,
    pub handle: usize,
    pub surface: Surface,
    pub features: Arc<Features>,
    pub group: Arc<Group>,
    /// Its place among the contexts of its share group, from 0.
    pub ordinal: u32,
    pub clock: Clock,
    pub app_timers: AppTimers,
    /// Since its last flush.
    pub tally: Tally,
    /// It has drawn or dispatched since it last waited.
    pub has_work: bool,

    /// The app's errors, which the layer took from the driver so as to see its own.
    pub errors: Vec<u32>,
    /// A program that the app deleted while it was in use.
    pub doomed: Option<u32>,
    pub is_conditional: bool,
    /// Why the layer cannot put this context's state back, and so never replays in it.
    pub obstacle: Option<&'static str>,
    pub markers: Vec<String>,
    pub framebuffer_labels: HashMap<u32, String>,

    pub open: Option<Open>,
    /// The framebuffer whose pass the layer has just cut in two.
    pub cut_framebuffer: Option<u32>,
    /// Since the last draw of a captured frame.
    pub state_calls: Vec<drawscope_capture::Call>,
    pub surveyed: Vec<Surveyed>,
    pub outliner: Outliner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Surface {
    pub display: usize,
    /// 0 for a context with no surface.
    pub handle: usize,
    /// The one that it reads from, which is nearly always the same.
    pub read: usize,
}

struct Known {
    group: Arc<Group>,
    /// While it is current on no thread.
    parked: Option<Box<Context>>,
}

static CONTEXTS: Mutex<BTreeMap<(usize, usize), Known>> = Mutex::new(BTreeMap::new());
static WINDOWS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

thread_local! {
    static CURRENT: [Cell<Option<Box<Context>>>; IMPLEMENTATIONS] =
        const { [const { Cell::new(None) }; IMPLEMENTATIONS] };
}

pub fn take_current(gl: Gl) -> Option<Box<Context>> {
    CURRENT.try_with(|current| current[gl.0].take()).ok().flatten()
}

pub fn set_current(gl: Gl, context: Option<Box<Context>>) {
    // A thread that is ending has no use for it.
    let _ = CURRENT.try_with(|current| current[gl.0].set(context));
}

pub fn register(gl: Gl, handle: usize, shares_with: usize) {
    let mut contexts = CONTEXTS.lock();
    let group = contexts.get(&(gl.0, shares_with)).map(|known| known.group.clone());
    contexts.insert((gl.0, handle), Known { group: group.unwrap_or_default(), parked: None });
}

pub fn register_window(surface: usize) {
    WINDOWS.lock().insert(surface);
}

pub fn forget(gl: Gl, handle: usize) {
    CONTEXTS.lock().remove(&(gl.0, handle));
}

pub fn park(context: Box<Context>) {
    if let Some(known) = CONTEXTS.lock().get_mut(&(context.gl.0, context.handle))
        && Arc::ptr_eq(&known.group, &context.group)
    {
        known.parked = Some(context);
    }
}

/// For a context that has just become current. `None` if it is not OpenGL ES 2.0 or later.
pub fn unpark(gl: Gl, handle: usize, surface: Surface) -> Option<Box<Context>> {
    let take = |known: &mut Known| (known.group.clone(), known.parked.take());
    let (group, parked) = CONTEXTS.lock().get_mut(&(gl.0, handle)).map(take)?;
    let mut context = parked.or_else(|| Context::new(gl, handle, group))?;
    context.surface = surface;
    if WINDOWS.lock().contains(&surface.handle) {
        context.group.lock().expect_presents();
    }
    Some(context)
}

impl Context {
    fn new(gl: Gl, handle: usize, group: Arc<Group>) -> Option<Box<Self>> {
        let features = Arc::new(Features::of(gl)?);
        // ANGLE over a native driver is recorded at that driver.
        if gl == Gl::ANGLE && !features.renderer.contains("Vulkan") {
            return None;
        }
        let ordinal = group.join(&features);
        Some(Box::new(Self {
            gl,
            handle,
            surface: Surface::default(),
            clock: Clock::new(gl, &features),
            app_timers: AppTimers::default(),
            features,
            group,
            ordinal,
            tally: Tally::default(),
            has_work: false,
            errors: Vec::new(),
            doomed: None,
            is_conditional: false,
            obstacle: None,
            markers: Vec::new(),
            framebuffer_labels: HashMap::new(),
            open: None,
            cut_framebuffer: None,
            state_calls: Vec::new(),
            surveyed: Vec::new(),
            outliner: Outliner::default(),
        }))
    }

    /// Does work of the layer's own, whose errors and debug messages the app never sees.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let gl = self.gl;
        for error in gl.take_errors() {
            if !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
        let is_reporting = self.features.has_debug && gl.glIsEnabled(DEBUG_OUTPUT) != 0;
        if is_reporting {
            gl.glDisable(DEBUG_OUTPUT);
        }
        let result = work(self);
        if is_reporting {
            gl.glEnable(DEBUG_OUTPUT);
        }
        gl.take_errors();
        result
    }

    /// Notes a program that has just been linked, with each shader's type and source.
    pub fn link(&mut self, program: u32, sources: impl FnOnce(Gl) -> Vec<(u32, String)>) {
        self.tally.pipelines_created += 1;
        self.outliner.forget_program(program);
        let sources = self.aside(|context| sources(context.gl));
        self.group.lock().objects.link(program, sources);
    }

    pub fn label(&mut self, kind: Kind, name: u32, label: String) {
        match kind {
            Kind::Framebuffer => drop(self.framebuffer_labels.insert(name, label)),
            _ => self.group.lock().objects.label(kind, name, label),
        }
    }

    pub fn surface_size(&self) -> [u32; 2] {
        const EGL_WIDTH: i32 = 0x3057;
        const EGL_HEIGHT: i32 = 0x3056;
        let Surface { display, handle, .. } = self.surface;
        [EGL_WIDTH, EGL_HEIGHT].map(|name| {
            let mut side = 0;
            if handle != 0 {
                // SAFETY: the surface is current, and the query writes one integer.
                unsafe { self.gl.eglQuerySurface(display, handle, name, &mut side) };
            }
            side.max(0) as u32
        })
    }

    /// After a fault of the layer's own. From here on it only passes calls through.
    pub fn fail(&mut self, cause: String) {
        self.open = None;
        self.group.lock().fail(cause);
        self.group.refresh_mode();
    }
}
