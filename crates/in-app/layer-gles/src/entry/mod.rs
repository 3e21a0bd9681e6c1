//! How an app's calls come to the layer.

mod android;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod preload;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use preload::linked;

use crate::gl::{Gl, Id, Word};

/// Finds a command that the layer needs and the app has not asked for. 0 if there is none.
pub fn look_up(gl: Gl, id: Id) -> usize {
    if let Some(address) = android::look_up(id) {
        return address;
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(address) = preload::look_up(gl, id) {
        return address;
    }
    let ask = |_| {
        // SAFETY: the name is a C string.
        unsafe { gl.eglGetProcAddress(id.c_name().as_ptr().to_word() as usize) }
    };
    gl.known_address(Id::eglGetProcAddress).map_or(0, ask)
}

/// For what `eglGetProcAddress` gives, which may be the address of a symbol that we took over.
pub fn hook_unless_ours(gl: Gl, id: Id, address: usize) -> usize {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if preload::is_ours(address) {
        return address;
    }
    gl.hook(id, address)
}
