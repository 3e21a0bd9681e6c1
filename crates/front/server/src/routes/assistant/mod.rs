//! The routes that involve a language model.

mod chat;
mod prompts;
mod tasks;

use std::sync::atomic::Ordering;

use drawscope_service::assistant::Cancel;

use super::Routes;

pub fn routes() -> Routes {
    chat::routes().merge(prompts::routes()).merge(tasks::routes())
}

/// Stops the model when the client has gone, since no one would read the answer.
#[derive(Default)]
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
