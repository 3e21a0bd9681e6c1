//! The routes that involve a language model.

mod chat;
mod prompts;
mod tasks;

use std::sync::atomic::Ordering;

use drawscope_service::assistant::Cancel;
use drawscope_service::{Result, Service};

use super::Routes;
use crate::error::ApiResult;
use crate::state::AppState;

pub fn routes() -> Routes {
    chat::routes().merge(prompts::routes()).merge(tasks::routes())
}

/// Runs an operation that may wait for a model, and cancels it if the client goes.
pub(super) async fn while_connected<T: Send + 'static>(
    state: AppState,
    work: impl FnOnce(&Service, &Cancel) -> Result<T> + Send + 'static,
) -> ApiResult<T> {
    let guard = CancelOnDrop::default();
    let cancel = guard.0.clone();
    state.run(move |service| work(service, &cancel)).await
}

/// Stops the model when the client has gone, since no one would read the answer.
#[derive(Default)]
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
