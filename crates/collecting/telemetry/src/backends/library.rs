//! A vendor's library, loaded at run time so that a machine without it loses only that backend.
#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::OsStr;

use crate::Host;

pub struct Library(libloading::Library);

impl Library {
    pub fn load(name: impl AsRef<OsStr>) -> Result<Self, String> {
        let name = name.as_ref();
        // SAFETY: it is a driver's library, whose initialisers are made to run in any program.
        let library = unsafe { libloading::Library::new(name) };
        library.map(Self).map_err(|cause| {
            let cause = cause.source().unwrap_or(&cause).to_string();
            let name = name.display();
            let cause = cause.strip_prefix(&format!("{name}: ")).unwrap_or(&cause);
            format!("cannot load {name}: {cause}")
        })
    }

    /// # Safety
    ///
    /// `F` is the function's type, and the result is not used once the library is dropped.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the caller vouches for the type.
        let symbol = unsafe { self.0.get::<F>(name.as_bytes()) };
        symbol.map(|symbol| *symbol).map_err(|_| format!("the driver has no {name}"))
    }
}

pub fn require_local(host: &Host) -> Result<(), String> {
    if host.is_local() {
        return Ok(());
    }
    Err("its driver answers only a program on the device, not a shell".to_owned())
}
