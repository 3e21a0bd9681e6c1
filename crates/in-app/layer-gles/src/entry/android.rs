//! The two entry points of an Android GLES layer.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use crate::gl::{Gl, Id};

type NextAddress = unsafe extern "C" fn(layer: usize, name: *const c_char) -> usize;

/// Our id, and the loader's function that finds what is below us.
static LOADER: OnceLock<(usize, NextAddress)> = OnceLock::new();

#[unsafe(no_mangle)]
extern "C" fn AndroidGLESLayer_Initialize(layer: usize, next: Option<NextAddress>) -> usize {
    if let Some(next) = next {
        LOADER.get_or_init(|| (layer, next));
    }
    0
}

/// The loader offers every function that it knows, and later each that the app asks EGL for.
#[unsafe(no_mangle)]
unsafe extern "C" fn AndroidGLESLayer_GetProcAddress(name: *const c_char, next: usize) -> usize {
    // SAFETY: the loader passes a C string.
    match Id::named(unsafe { CStr::from_ptr(name) }) {
        // What the platform's own gives has already been offered here.
        None | Some(Id::eglGetProcAddress) => next,
        Some(id) => Gl::SYSTEM.hook(id, next),
    }
}

pub fn look_up(id: Id) -> Option<usize> {
    // SAFETY: the loader gave this function and this id, and the name is a C string.
    LOADER.get().map(|(layer, next)| unsafe { next(*layer, id.c_name().as_ptr()) })
}
