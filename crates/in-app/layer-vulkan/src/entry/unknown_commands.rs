//! Commands that a tape cannot hold, those newer than the layer included.
//!
//! No extension is hidden from the app. Such a command gets an entry point that marks its buffer
//! opaque and passes the arguments on without knowing them. That works because the System V and Arm
//! calling conventions fill integer registers, floating-point registers and the stack separately,
//! and a callee ignores what it does not expect. Windows on x86-64 has a way of its own.

use std::ffi::{CStr, CString};
use std::sync::OnceLock;

use super::registry::device_of;
use super::{erase, guarded};
use crate::tape::with_tape;
use crate::trace::{AUTHORS, Effect};
use crate::vk::{self, Status};

/// Marks the buffer, and gives the driver's command.
///
/// # Safety
/// The buffer must be the app's, which has sole use of it.
unsafe fn note(slot: usize, buffer: vk::CommandBuffer) -> unsafe extern "system" fn() {
    // SAFETY: passed on to the caller.
    unsafe {
        let device = device_of(buffer.0);
        let name = NAMES[slot].get().expect("set before it is handed out");
        with_tape(buffer, |_, tape| tape.miss(name.to_string_lossy().into_owned()));
        AUTHORS.write(buffer, |_, author| author.expect(|| Effect::Ends));
        (device.next_lookup)(device.driver.handle, name.as_ptr()).expect("it was there before")
    }
}

#[cfg(all(windows, target_arch = "x86_64"))]
macro_rules! forwarders {
    ([$($word:ident)*] [$($float:ident)*] $($slot:literal)*) => {
        use super::windows_forwarding::{Destination, forward};

        struct Slot<const SLOT: usize>;

        extern "win64" fn fail() -> Status {
            Status::ERROR_UNKNOWN
        }

        impl<const SLOT: usize> Destination for Slot<SLOT> {
            extern "win64" fn find(buffer: usize) -> usize {
                // SAFETY: every command's first argument is the app's buffer.
                let next = guarded(|| Some(unsafe { note(SLOT, vk::CommandBuffer(buffer as _)) }));
                next.map_or(fail as *const (), |next| next as *const ()) as usize
            }
        }

        const FORWARDERS: &[unsafe extern "win64" fn()] = &[$(forward::<Slot<$slot>>),*];
    };
}

#[cfg(not(all(windows, target_arch = "x86_64")))]
macro_rules! forwarders {
    ([$($word:ident)*] [$($float:ident)*] $($slot:literal)*) => {
        type Forwarder = unsafe extern "system" fn(vk::CommandBuffer, $($word: usize,)* $($float: f64),*) -> Status;

        /// Most commands return nothing, and their callers ignore the register.
        unsafe extern "system" fn forward<const SLOT: usize>(buffer: vk::CommandBuffer, $($word: usize,)* $($float: f64),*) -> Status {
            // SAFETY: see above; the buffer is the app's, and it has sole use of it.
            guarded(|| unsafe {
                let next = note(SLOT, buffer);
                std::mem::transmute::<unsafe extern "system" fn(), Forwarder>(next)(buffer, $($word,)* $($float),*)
            })
        }

        const FORWARDERS: &[Forwarder] = &[$(forward::<$slot>),*];
    };
}

forwarders! {
    [a b c d e f g h i j k l m n o p q r s t] [f0 f1 f2 f3 f4 f5 f6 f7]
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
    32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
    64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95
}

static NAMES: [OnceLock<CString>; FORWARDERS.len()] = [const { OnceLock::new() }; FORWARDERS.len()];

/// Gives nothing for a function that records no command, and an error once the slots are used up.
pub fn entry(name: &CStr) -> Result<vk::VoidFunction, String> {
    if !name.to_bytes().starts_with(b"vkCmd") {
        return Ok(None);
    }
    let slot =
        NAMES.iter().position(|slot| slot.get_or_init(|| name.to_owned()).as_c_str() == name);
    let full = || {
        format!("the app can use more than {} commands that the layer does not know", NAMES.len())
    };
    slot.map(|slot| erase(FORWARDERS[slot] as *const ())).ok_or_else(full)
}
