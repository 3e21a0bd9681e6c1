//! Contexts, surfaces and presents.

use std::ffi::CStr;

use drawscope_capture::Boundary;
use drawscope_layer_core::is_host_named;

use super::Call;
use crate::context::{self, Context, Surface};
use crate::gl::Id;
use crate::unit::End;

pub fn handle(call: &Call, current: &mut Option<Box<Context>>) {
    let gl = call.gl;
    match call.twin() {
        Id::eglGetProcAddress if call.get::<usize>(0) != 0 => {
            // SAFETY: the app passes a C string.
            let id = Id::named(unsafe { CStr::from_ptr(call.get(0)) });
            let address = call.run() as usize;
            call.answer(
                id.map_or(address, |id| crate::entry::hook_unless_ours(gl, id, address)) as u64
            );
        }
        Id::eglCreateContext if call.run() != 0 && is_host_named() => {
            context::register(gl, call.run() as usize, call.get(2));
        }
        Id::eglDestroyContext if call.run() != 0 => context::forget(gl, call.get(1)),
        Id::eglCreateWindowSurface | Id::eglCreatePlatformWindowSurface if call.run() != 0 => {
            context::register_window(call.run() as usize);
        }
        Id::eglMakeCurrent => {
            let surface = Surface { display: call.get(0), handle: call.get(1), read: call.get(2) };
            switch(call, current, call.get(3), surface);
        }
        Id::eglReleaseThread => switch(call, current, 0, Surface::default()),
        Id::eglSwapBuffers => {
            if let Some(context) =
                current.as_mut().filter(|it| it.surface.handle == call.get::<usize>(1))
            {
                context.present(|| _ = call.run());
            }
        }
        Id::eglCreateSync => current.iter_mut().for_each(|it| it.flush(Boundary::Submit, || {})),
        Id::eglClientWaitSync | Id::eglWaitClient | Id::eglWaitGL => {
            current.iter_mut().for_each(|it| it.flush(Boundary::Wait, || _ = call.run()));
        }
        _ => {}
    }
}

fn switch(call: &Call, current: &mut Option<Box<Context>>, handle: usize, surface: Surface) {
    if current.as_ref().is_some_and(|it| it.handle == handle && it.surface == surface) {
        return;
    }
    if let Some(context) = current {
        context.end_unit(End::Natural);
        context.report_times(false);
        context.submit();
    }
    if call.run() != 0 {
        current.take().into_iter().for_each(context::park);
        *current = context::unpark(call.gl, handle, surface);
    }
}
