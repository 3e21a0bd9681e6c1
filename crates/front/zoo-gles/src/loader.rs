//! Loads the library that `ZOO_GLES_LAYER` names as Android's EGL loader would.

use std::ffi::{CStr, CString, c_char, c_void};

use drawscope_demo_gles::{Display, egl, pixels, program};
use libloading::Library;

use crate::kit::*;

/// From a function's name and the real driver's function, the one to put beneath the layer.
pub type Driver = fn(&str, *const c_void) -> *const c_void;
pub type Addresses<'a> = &'a dyn Fn(&str) -> *const c_void;

/// Draws two tiles in each frame. `frame` is given the app's functions, and the drawing to call.
pub unsafe fn two_tiles(driver: Driver, frame: impl Fn(Addresses, &dyn Fn())) {
    type Next = unsafe extern "C" fn(usize, *const c_char) -> *const c_void;
    unsafe extern "C" fn next(below: usize, name: *const c_char) -> *const c_void {
        (*(below as *const Addresses))(CStr::from_ptr(name).to_str().unwrap())
    }
    let display = Display::open(0).unwrap();
    let below: Addresses = &|name| driver(name, display.address(name));
    let layer = std::env::var_os("ZOO_GLES_LAYER").map(|path| Library::new(path).unwrap());
    if let Some(layer) = &layer {
        let initialize =
            layer.get::<unsafe extern "C" fn(usize, Next)>(b"AndroidGLESLayer_Initialize");
        initialize.unwrap()(&raw const below as usize, next);
    }
    let address = |name: &str| {
        type Offer = unsafe extern "C" fn(*const c_char, *const c_void) -> *const c_void;
        let offer =
            layer.as_ref().map(|it| *it.get::<Offer>(b"AndroidGLESLayer_GetProcAddress").unwrap());
        let text = CString::new(name).unwrap();
        offer.map_or(below(name), |it| it(text.as_ptr(), below(name)))
    };
    type Four =
        unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_void, *const c_void) -> *mut c_void;
    type Swap = unsafe extern "C" fn(*mut c_void, *mut c_void) -> u32;
    let [create, make_current] =
        ["eglCreateContext", "eglMakeCurrent"].map(|it| function::<Four>(address(it)));
    let swap: Swap = function(address("eglSwapBuffers"));
    let (handle, surface) = (display.display.as_ptr(), display.surface(SIZE).unwrap().as_ptr());
    let version = [egl::CONTEXT_MAJOR_VERSION, 2, egl::NONE];
    let context =
        create(handle, display.config.as_ptr(), std::ptr::null_mut(), version.as_ptr().cast());
    make_current(handle, surface, surface, context);

    let gl = glow::Context::from_loader_function(address);
    let plain = program(&gl, &[(VERTEX_SHADER, VERTEX_100), (FRAGMENT_SHADER, TINT_100)]).unwrap();
    gl.bind_buffer(ARRAY_BUFFER, gl.create_buffer().ok());
    gl.buffer_data_u8_slice(ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS), STATIC_DRAW);
    gl.enable_vertex_attrib_array(0);
    gl.vertex_attrib_pointer_f32(0, 2, FLOAT, false, 0, 0);
    for _ in 0..FRAMES {
        frame(&address, &|| {
            gl.clear(EVERYTHING);
            for (tile, tint) in [(0, RED_TINT), (2, GREEN_TINT)] {
                place(&gl, plain, tile, 0.0, tint);
                gl.draw_arrays(TRIANGLE_STRIP, 0, 4);
            }
            println!("result {} {}", blake3::hash(&pixels(&gl, SIZE)), gl.get_error());
        });
        swap(handle, surface);
    }
}
