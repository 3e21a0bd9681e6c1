//! What happens at each of the app's calls.

mod compiling;
mod egl;
mod roles;
mod timers;
mod tracked;
mod uploads;
mod work;
mod writes;

use std::cell::Cell;
use std::ffi::CStr;

use drawscope_layer_core::guard;
use drawscope_protocol::Mode;

use self::roles::{Role, role};
pub use self::timers::AppTimers;
use crate::context::{self, Context};
use crate::gl::{Gl, Id, Word};
use crate::unit::End;

pub fn is_hooked(id: Id) -> bool {
    role(id) != Role::Harmless
}

/// One call of the app's. Its pointers are good for as long as it lasts.
pub struct Call<'a> {
    pub gl: Gl,
    pub id: Id,
    pub arguments: &'a [u64],
    result: Cell<Option<u64>>,
}

/// Whatever goes wrong in the layer, the call reaches the driver.
///
/// # Safety
/// `arguments` must be what the command takes.
pub unsafe fn intercept(gl: Gl, id: Id, arguments: &[u64]) -> u64 {
    let (call, role) = (Call { gl, id, arguments, result: Cell::new(None) }, role(id));
    if role == Role::State && !crate::group::is_any_capturing() && !call.is_indexed_blend() {
        return call.run();
    }
    // Meanwhile the thread has none, so calls from the driver or a debug callback pass through.
    let mut context = context::take_current(gl);
    let outcome = guard(|| match (role, &mut context) {
        (Role::Egl, _) => egl::handle(&call, &mut context),
        (_, Some(context)) => handle(&call, role, context),
        (_, None) => {}
    });
    if let (Err(cause), Some(context)) = (outcome, &mut context) {
        context.fail(cause);
    }
    let result = call.run();
    context::set_current(gl, context);
    result
}

fn handle(call: &Call, role: Role, context: &mut Context) {
    match role {
        Role::Harmless | Role::Egl => {}
        Role::State => tracked::state(call, context),
        Role::Tracked => tracked::handle(call, context),
        Role::Compile => compiling::handle(call, context),
        Role::Draw => work::draw(call, context),
        Role::Dispatch => work::dispatch(call, context),
        Role::Clear => work::clear(call, context),
        Role::Invalidate => work::invalidate(call, context),
        Role::Barrier => work::barrier(call, context),
        Role::Copy => writes::copy(call, context),
        Role::WriteBuffer => writes::buffer(call, context),
        Role::WriteTexture => writes::texture(call, context),
        Role::Attach => writes::attach(call, context),
        Role::Delete(kind) => writes::delete(call, kind, context),
        Role::Flush => work::flush(call, context),
        Role::Unknown => {
            context.end_unit(End::Cut(call.id));
            context.note_state_call(call);
        }
    }
    if context.open.is_some() && context.group.mode() == Mode::Idle {
        // Another thread has ended the frame, or the host has gone.
        context.end_unit(End::Natural);
    }
}

impl Call<'_> {
    /// The core command that this one is or repeats.
    pub fn twin(&self) -> Id {
        self.id.command().twin
    }

    pub fn get<T: Word>(&self, position: usize) -> T {
        T::from_word(self.arguments[position])
    }

    pub fn named<T: Word>(&self, parameter: &str) -> Option<T> {
        Some(self.get(self.id.command().position(parameter)?))
    }

    /// Passes it to the driver, the first time.
    pub fn run(&self) -> u64 {
        let result = self.result.get().unwrap_or_else(|| {
            // SAFETY: these are the app's own arguments.
            unsafe { self.gl.invoke(self.id, self.arguments) }
        });
        self.answer(result);
        result
    }

    /// Gives the app this result. If the call has not run, it never will.
    fn answer(&self, result: u64) {
        self.result.set(Some(result));
    }

    /// Answers a query whose argument at `position` points to one `T`.
    fn write<T>(&self, position: usize, value: T) {
        let place: *mut T = self.get(position);
        if !place.is_null() {
            // SAFETY: the driver would write the same type there.
            unsafe { place.write_unaligned(value) };
        }
        self.answer(0);
    }

    /// The array that an argument points to. `count` must be what the command says of it.
    pub fn array<T>(&self, position: usize, count: i32) -> &[T] {
        match (self.get::<*const T>(position), usize::try_from(count)) {
            // SAFETY: the driver reads as many from the same pointer.
            (first, Ok(count)) if !first.is_null() && first.is_aligned() => unsafe {
                std::slice::from_raw_parts(first, count)
            },
            _ => &[],
        }
    }

    /// The text at an argument, which ends with a zero unless its length is positive.
    fn text(&self, position: usize, length: i32) -> String {
        let bytes = match self.get::<*const u8>(position) {
            text if length > 0 || text.is_null() => self.array(position, length),
            // SAFETY: without a length, the app passes a C string.
            text => unsafe { CStr::from_ptr(text.cast()) }.to_bytes(),
        };
        String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
    }

    fn is_indexed_blend(&self) -> bool {
        use Id::*;
        matches!(
            self.twin(),
            glEnablei
                | glDisablei
                | glColorMaski
                | glBlendFunci
                | glBlendFuncSeparatei
                | glBlendEquationi
                | glBlendEquationSeparatei
        )
    }
}
