//! On Linux: the symbols that an app links, and those that it asks `dlsym` for.
//!
//! Every process that the app starts has this library, so `dlsym` must stay exactly as it is for
//! all other names. Allocators call it before they are ready, so that path allocates nothing.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libc::{RTLD_DEFAULT, RTLD_LAZY, RTLD_NEXT, RTLD_NODELETE, RTLD_NOLOAD};

use crate::gl::{COMMANDS, Gl, IMPLEMENTATIONS, Id};

/// Where a plug-in's own dependencies may have a symbol that the global scope lacks.
const LIBRARIES: [&CStr; 8] = [
    c"libGLESv2.so.2",
    c"libEGL.so.1",
    c"libGL.so.1",
    c"libOpenGL.so.0",
    c"libGLESv2.so",
    c"libEGL.so",
    c"libGLESv1_CM.so.1",
    c"libOSMesa.so.8",
];

/// Each implementation's EGL library, once the app has used it.
static EGL_LIBRARIES: [AtomicUsize; IMPLEMENTATIONS] =
    [const { AtomicUsize::new(0) }; IMPLEMENTATIONS];

/// Where the app's call of a symbol that it linked goes.
#[inline]
pub fn linked(id: Id) -> Option<usize> {
    static TARGETS: [AtomicUsize; COMMANDS.len()] = [const { AtomicUsize::new(0) }; COMMANDS.len()];
    let target = &TARGETS[id as usize];
    if target.load(Relaxed) == 0 {
        target.store(hooked(id, find(id)), Relaxed);
    }
    Some(target.load(Relaxed)).filter(|address| *address != 0)
}

/// Before EGL 1.5, `eglGetProcAddress` need not know core functions.
pub fn look_up(gl: Gl, id: Id) -> Option<usize> {
    let egl = Some(EGL_LIBRARIES[gl.0].load(Relaxed)).filter(|handle| *handle != 0)?;
    Some(symbol(egl as *mut c_void, id.c_name())).filter(|address| *address != 0)
}

fn find(id: Id) -> usize {
    let in_library = |file: &CStr| {
        let handle = pinned(file.as_ptr())?;
        Some(symbol(handle, id.c_name())).filter(|address| *address != 0)
    };
    match symbol(RTLD_NEXT, id.c_name()) {
        0 => LIBRARIES.into_iter().find_map(in_library).unwrap_or(0),
        address => address,
    }
}

/// The address for the app to call: our hook, unless the function is in a library that only wraps
/// or imitates OpenGL ES.
fn hooked(id: Id, address: usize) -> usize {
    let Some(path) = library_of(address) else { return address };
    let Some(handle) = pinned(path.as_ptr()) else { return address };
    let file = path.to_bytes().rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    let has = |name| symbol(handle, name) != 0;
    let is_driver = ["libEGL.", "libGLESv2.", "libmali", "libMali"]
        .iter()
        .any(|start| file.starts_with(start.as_bytes()));
    let gl = if has(c"ANGLEGetDisplayPlatform") || has(c"eglProgramCacheGetAttribANGLE") {
        Gl::ANGLE
    } else if is_driver || (file.starts_with(b"lib") && has(c"__glDispatchInit")) {
        Gl::SYSTEM
    } else {
        return address;
    };
    // A missing symbol is not the app's error to find.
    // SAFETY: it takes no argument.
    unsafe { libc::dlerror() };
    if id.name().starts_with("egl") && EGL_LIBRARIES[gl.0].swap(handle as usize, Relaxed) == 0 {
        gl.hook(Id::eglGetProcAddress, symbol(handle, c"eglGetProcAddress"));
    }
    gl.hook(id, address)
}

pub fn is_ours(address: usize) -> bool {
    library_of(address) == library_of(is_ours as *const () as usize)
}

fn library_of(address: usize) -> Option<&'static CStr> {
    // SAFETY: zeros are a valid `Dl_info`, and the name lasts as long as the library.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        let is_found = libc::dladdr(address as *const c_void, &mut found) != 0;
        (is_found && !found.dli_fname.is_null()).then(|| CStr::from_ptr(found.dli_fname))
    }
}

/// A library that is loaded already. It stays, since we keep addresses in it.
fn pinned(file: *const c_char) -> Option<*mut c_void> {
    // SAFETY: the name is a C string, and nothing is loaded.
    let handle = unsafe { libc::dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) };
    (!handle.is_null()).then_some(handle)
}

fn symbol(handle: *mut c_void, name: &CStr) -> usize {
    type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> usize;
    // SAFETY: that is the C library's `dlsym`, given a handle of its own and a C string.
    unsafe { std::mem::transmute::<usize, Dlsym>(real_dlsym())(handle, name.as_ptr()) }
}

fn real_dlsym() -> usize {
    static REAL: AtomicUsize = AtomicUsize::new(0);
    for version in [c"GLIBC_2.34", c"GLIBC_2.17", c"GLIBC_2.2.5"] {
        if REAL.load(Relaxed) == 0 {
            // SAFETY: both names are C strings.
            let found = unsafe { libc::dlvsym(RTLD_NEXT, c"dlsym".as_ptr(), version.as_ptr()) };
            REAL.store(found as usize, Relaxed);
        }
    }
    REAL.load(Relaxed)
}

/// Chooses the function that answers one call of `dlsym`.
unsafe extern "C" fn route(handle: *mut c_void, name: *const c_char, caller: usize) -> usize {
    // SAFETY: the app passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    // What comes next after the program is this library, and so next after this library.
    // SAFETY: it only reads what the kernel told the process.
    let is_program =
        || library_of(caller) == library_of(unsafe { libc::getauxval(libc::AT_PHDR) } as usize);
    let may_be_ours = name.to_bytes().starts_with(b"gl") || name.to_bytes().starts_with(b"egl");
    if may_be_ours && Id::named(name).is_some() && (handle != RTLD_NEXT || is_program()) {
        answer as *const () as usize
    } else {
        real_dlsym()
    }
}

unsafe extern "C" fn answer(handle: *mut c_void, name: *const c_char) -> usize {
    // SAFETY: the app passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    let (Some(id), address) = (Id::named(name), symbol(handle, name)) else { return 0 };
    if is_ours(address) || (handle == RTLD_DEFAULT && address == 0) {
        // Our own symbol must not pass for a driver that is not there.
        linked(id).unwrap_or(0)
    } else {
        hooked(id, address)
    }
}

/// `RTLD_NEXT` and `RTLD_DEFAULT` depend on the caller's address, so this jumps and never calls.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!(
        "mov rdx, [rsp]", "push rdi", "push rsi", "push rax", "call {}", "pop rsi", "pop rsi", "pop rdi", "jmp rax",
        sym route
    );
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!(
        "stp x29, x30, [sp, #-32]!", "stp x0, x1, [sp, #16]", "mov x2, x30", "bl {}", "mov x16, x0",
        "ldp x0, x1, [sp, #16]", "ldp x29, x30, [sp], #32", "br x16",
        sym route
    );
}
