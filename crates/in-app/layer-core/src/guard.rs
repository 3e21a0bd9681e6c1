//! Keeps the layer's faults and chatter away from the app.

use std::panic::{AssertUnwindSafe, catch_unwind};

use drawscope_protocol::LOG_VARIABLE;

use crate::process;

/// Runs `work`, and turns a panic into a message.
#[inline]
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        format!("a fault in drawscope's layer: {cause}")
    })
}

pub fn log(message: std::fmt::Arguments) {
    if process::setting(LOG_VARIABLE).is_some() {
        process::write_log(message);
    }
}
