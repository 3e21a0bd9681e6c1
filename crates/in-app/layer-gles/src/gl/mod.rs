//! The driver: its commands, their hooks, and its enumerants.

#[macro_use]
mod macros;
mod get;
mod text;
mod word;

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

pub use get::Kind;
pub use text::{call_text, enumerant_name};
pub use word::Word;

include!("generated/commands.rs");
include!("generated/enumerants.rs");

/// A process may hold two implementations under the same names, as when ANGLE draws through the
/// system's driver. Each has hooks of its own.
pub const IMPLEMENTATIONS: usize = 2;

/// Each command's address in each implementation, once it is known.
static ADDRESSES: [[AtomicUsize; COMMANDS.len()]; IMPLEMENTATIONS] =
    [const { [const { AtomicUsize::new(0) }; COMMANDS.len()] }; IMPLEMENTATIONS];

/// One implementation. Its methods are its commands, and act on the thread's current context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gl(pub usize);

pub struct Command {
    pub id: Id,
    /// The core command that it repeats, or itself.
    pub twin: Id,
    name: &'static str,
    parameters: &'static [text::Parameter],
    hooks: [Hook; IMPLEMENTATIONS],
    invoke: unsafe fn(usize, &[u64]) -> u64,
}

struct Hook(*const ());
// SAFETY: it is the address of a function.
unsafe impl Sync for Hook {}

impl Command {
    pub fn parameter_count(&self) -> usize {
        self.parameters.len()
    }

    /// Of the parameter with this name in the registry.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|it| it.name.trim_start_matches("r#") == name)
    }
}

impl Id {
    pub fn named(name: &CStr) -> Option<Self> {
        let name = name.to_bytes_with_nul();
        COMMANDS.iter().find(|it| it.name.as_bytes() == name).map(|it| it.id)
    }

    pub fn command(self) -> &'static Command {
        &COMMANDS[self as usize]
    }

    pub fn c_name(self) -> &'static CStr {
        CStr::from_bytes_until_nul(self.command().name.as_bytes()).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        self.command().name.trim_end_matches('\0')
    }
}

impl Gl {
    pub const SYSTEM: Self = Self(0);
    pub const ANGLE: Self = Self(1);

    /// Learns where a command is, and gives the address that the app should call instead.
    pub fn hook(self, id: Id, address: usize) -> usize {
        let hook = id.command().hooks[self.0].0 as usize;
        if address == 0 || address == hook {
            return address;
        }
        let known = &ADDRESSES[self.0][id as usize];
        // Libraries and eglGetProcAddress give different stubs for one function; any will do.
        let _ = known.compare_exchange(0, address, Ordering::Relaxed, Ordering::Relaxed);
        if crate::calls::is_hooked(id) { hook } else { address }
    }

    pub fn known_address(self, id: Id) -> Option<usize> {
        Some(ADDRESSES[self.0][id as usize].load(Ordering::Relaxed)).filter(|it| *it != 0)
    }

    /// Panics if the driver lacks the command, which only the layer's own calls can bring about.
    fn address(self, id: Id) -> usize {
        self.known_address(id).unwrap_or_else(|| {
            self.hook(id, crate::entry::look_up(self, id));
            self.known_address(id).unwrap_or_else(|| panic!("the driver has no {}", id.name()))
        })
    }

    /// # Safety
    /// `arguments` must be what the command takes.
    pub unsafe fn invoke(self, id: Id, arguments: &[u64]) -> u64 {
        // SAFETY: the address is this command's, and the caller vouches for the arguments.
        unsafe { (id.command().invoke)(self.address(id), arguments) }
    }
}
