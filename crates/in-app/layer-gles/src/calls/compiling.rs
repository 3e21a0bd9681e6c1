//! Calls that compile and link, and the time that they take.

use drawscope_layer_core::time_compiling;

use super::Call;
use crate::context::Context;
use crate::gl::{Id, Kind};

/// A driver may compile on a thread of its own, and make the app wait when it asks how that went.
/// So those questions are timed too.
pub fn handle(call: &Call, context: &mut Context) {
    if matches!(call.twin(), Id::glLinkProgram | Id::glProgramBinary) {
        context.before_change(call, Kind::Program, call.get(0));
    }
    let group = context.group.clone();
    time_compiling(&group.compile_ns, || match call.twin() {
        Id::glLinkProgram | Id::glProgramBinary => {
            call.run();
            let is_binary = call.twin() == Id::glProgramBinary;
            context.link(call.get(0), |gl| match is_binary {
                true => Vec::new(),
                false => crate::track::attached_sources(gl, call.get(0)),
            });
        }
        Id::glCreateShaderProgramv => {
            let parts = call.array::<*const std::ffi::c_char>(2, call.get(1)).iter();
            // SAFETY: the app passes C strings.
            let source = parts.map(|it| unsafe { std::ffi::CStr::from_ptr(*it) }.to_string_lossy());
            let source = (call.get(0), source.collect());
            context.link(call.run() as u32, |_| vec![source]);
        }
        _ => _ = call.run(),
    });
}
