//! The app's own timer queries, which must not see the layer's work.
//!
//! An elapsed-time query is ended before that work and begun again after it, and the app is given
//! the sum of its parts. Timestamps cannot be mended so, and are declared disjoint.

use rustc_hash::FxHashMap;

use super::Call;
use crate::context::Context;
use crate::gl::Id;
use crate::gl::names::*;

#[derive(Default)]
pub struct AppTimers {
    /// By query, what it had measured before the layer last began it.
    carried_ns: FxHashMap<u32, u64>,
    uses_timestamps: bool,
}

impl Context {
    /// Does GPU work of the layer's own, [`aside`](Self::aside) and outside the app's timers.
    pub fn untimed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.aside(|context| {
            let (gl, running) = (context.gl, context.running_timer());
            if let Some(query) = running {
                gl.glEndQueryEXT(TIME_ELAPSED_EXT);
                let carried = context.app_timers.carried_ns.entry(query).or_default();
                let part = gl.wide_value(Id::glGetQueryObjectui64vEXT, &[query, QUERY_RESULT]);
                *carried = carried.saturating_add(part);
            }
            let result = work(context);
            if let Some(query) = running {
                gl.glFinish();
                gl.glBeginQueryEXT(TIME_ELAPSED_EXT, query);
            }
            context.clock.is_disjoint_for_app |= context.app_timers.uses_timestamps;
            result
        })
    }

    fn running_timer(&self) -> Option<u32> {
        let ask = || self.gl.value(Id::glGetQueryivEXT, &[TIME_ELAPSED_EXT, CURRENT_QUERY]);
        self.features.has_timers.then(ask).filter(|query| *query != 0)
    }
}

/// For a call that starts a query afresh.
pub fn begin(call: &Call, context: &mut Context) {
    let is_timestamp = call.twin() == Id::glQueryCounterEXT;
    context.app_timers.carried_ns.remove(&call.get(if is_timestamp { 0 } else { 1 }));
    context.app_timers.uses_timestamps |= is_timestamp;
}

pub fn answer_result(call: &Call, context: &Context) {
    let query = call.get(0);
    let Some(carried) = context.app_timers.carried_ns.get(&query) else { return };
    if call.get::<u32>(1) != QUERY_RESULT || context.running_timer() == Some(query) {
        return;
    }
    let last = call.gl.wide_value(Id::glGetQueryObjectui64vEXT, &[query, QUERY_RESULT]);
    let ns = last.saturating_add(*carried);
    match call.twin() {
        Id::glGetQueryObjectivEXT => call.write(2, i32::try_from(ns).unwrap_or(i32::MAX)),
        Id::glGetQueryObjectuiv => call.write(2, u32::try_from(ns).unwrap_or(u32::MAX)),
        _ => call.write(2, ns),
    }
}

/// Reading the flag clears it, so the app has a copy of its own.
pub fn answer_disjoint(call: &Call, context: &mut Context) {
    context.clock.look_for_disjoint(call.gl);
    let is_set = std::mem::take(&mut context.clock.is_disjoint_for_app);
    match call.twin() {
        Id::glGetIntegerv => call.write(1, i32::from(is_set)),
        Id::glGetInteger64v => call.write(1, i64::from(is_set)),
        Id::glGetBooleanv => call.write(1, u8::from(is_set)),
        _ => call.write(1, f32::from(is_set)),
    }
}
