//! The GPU's timer queries, and the wall clock where those cannot be trusted.

use std::time::Instant;

use super::trial::Trust;
use crate::gl::names::*;
use crate::gl::{Gl, Id};
use crate::state::Features;

pub struct Clock {
    has_timers: bool,
    pub has_timestamps: bool,
    /// No timer is used before it has been tried.
    pub trust: Option<Trust>,
    pub is_disjoint_for_app: bool,
    /// How often the GPU's timer has been found disjoint.
    pub upsets: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timer {
    /// It sums over the tiles of a GPU that bins.
    Elapsed,
    Timestamps,
    /// From an idle GPU to an idle GPU.
    Wall,
}

/// A time that is under way, or not yet read.
pub enum Lap {
    Elapsed(u32),
    Timestamps(u32, u32),
    Wall(Instant, f64),
}

impl Clock {
    /// For a context that is current for the first time, and so has no errors to lose.
    pub fn new(gl: Gl, features: &Features) -> Self {
        // A software driver shades vertices in the app's calls, where its timer does not look.
        let has_timers = features.has_timers && !features.is_software;
        let bits = || gl.value(Id::glGetQueryivEXT, &[TIMESTAMP_EXT, QUERY_COUNTER_BITS_EXT]);
        let has_timestamps = has_timers && bits() > 0;
        gl.take_errors();
        let trust = (!has_timers).then(|| Trust::none("the driver has none".to_owned()));
        Self { has_timers, has_timestamps, trust, is_disjoint_for_app: false, upsets: 0 }
    }

    pub fn timer(&self) -> Timer {
        match &self.trust {
            Some(Trust { elapsed: Ok(()), .. }) => Timer::Elapsed,
            _ if self.trusts_timestamps() => Timer::Timestamps,
            _ => Timer::Wall,
        }
    }

    pub fn trusts_timestamps(&self) -> bool {
        self.trust.as_ref().is_some_and(|trust| trust.timestamps.is_ok())
    }

    /// For the user, if a timer cannot be used.
    pub fn note(&self) -> Option<String> {
        match self.trust.as_ref()? {
            Trust { timestamps: Ok(()), .. } => None,
            Trust { elapsed: Ok(()), timestamps: Err(cause) } => Some(format!(
                "only work that was replayed has times, since the GPU's timestamps cannot be \
                 used: {cause}"
            )),
            Trust { elapsed: Err(cause), .. } => Some(format!(
                "only work that was replayed has times, and those are by the wall clock, since \
                 the GPU's timer cannot be used: {cause}"
            )),
        }
    }

    pub fn look_for_disjoint(&mut self, gl: Gl) {
        let is_set = gl.integer(GPU_DISJOINT_EXT) != 0;
        self.is_disjoint_for_app |= is_set;
        self.upsets += u64::from(is_set);
    }

    /// A time is good if this is the same before it and after it has been read.
    pub fn count_upsets(&mut self, gl: Gl) -> u64 {
        if self.has_timers {
            self.look_for_disjoint(gl);
        }
        self.upsets
    }
}

impl Lap {
    pub fn start(gl: Gl, timer: Timer) -> Self {
        // What came before must not share a pass with what is timed.
        gl.glFlush();
        match timer {
            Timer::Elapsed => {
                let query = gl.value(Id::glGenQueriesEXT, &[1]);
                gl.glBeginQueryEXT(TIME_ELAPSED_EXT, query);
                Self::Elapsed(query)
            }
            Timer::Timestamps => Self::Timestamps(timestamp(gl), 0),
            Timer::Wall => {
                gl.glFinish();
                Self::Wall(Instant::now(), 0.0)
            }
        }
    }

    pub fn stop(mut self, gl: Gl) -> Self {
        match &mut self {
            Self::Elapsed(_) => gl.glEndQueryEXT(TIME_ELAPSED_EXT),
            Self::Timestamps(_, last) => *last = timestamp(gl),
            Self::Wall(started, ns) => {
                gl.glFinish();
                *ns = started.elapsed().as_nanos() as f64;
            }
        }
        gl.glFlush();
        self
    }

    /// Waits for it.
    pub fn ns(self, gl: Gl) -> f64 {
        match self {
            Self::Elapsed(query) => take(gl, query) as f64,
            Self::Timestamps(first, last) => between(take(gl, first), take(gl, last)),
            Self::Wall(_, ns) => ns,
        }
    }
}

/// Timestamps can be too large for a float to hold to the nanosecond.
pub fn between(first: u64, last: u64) -> f64 {
    last.wrapping_sub(first).cast_signed() as f64
}

/// Whether the app has a query running on a target that the context has.
pub fn is_querying(gl: Gl, features: &Features, target: u32) -> bool {
    let is_core = features.version >= 30;
    gl.value(if is_core { Id::glGetQueryiv } else { Id::glGetQueryivEXT }, &[target, CURRENT_QUERY])
        != 0
}

pub fn timestamp(gl: Gl) -> u32 {
    let query = gl.value(Id::glGenQueriesEXT, &[1]);
    gl.glQueryCounterEXT(query, TIMESTAMP_EXT);
    query
}

pub fn is_ready(gl: Gl, query: u32) -> bool {
    gl.value(Id::glGetQueryObjectuivEXT, &[query, QUERY_RESULT_AVAILABLE]) != 0
}

/// Waits for a query's result, and deletes the query.
pub fn take(gl: Gl, query: u32) -> u64 {
    let result = gl.wide_value(Id::glGetQueryObjectui64vEXT, &[query, QUERY_RESULT]);
    gl.give(Id::glDeleteQueriesEXT, &[1], &[query]);
    result
}
