//! Many questions at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use parking_lot::Mutex;

use super::Model;
use crate::ModelError;

/// So many bad answers with no good one among them mean that the rest would be paid for in vain.
const HOPELESS_AFTER: usize = 20;

/// Each list is in the order of the items, and holds their positions.
pub struct Batch<T> {
    pub answers: Vec<(usize, T)>,
    pub failures: Vec<(usize, String)>,
    /// Why the items in neither list were given up on.
    pub stopped: Option<ModelError>,
}

impl Model {
    /// A bad answer costs only its item. A fault of the endpoint stops the rest.
    pub fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        on_done: &(dyn Fn(usize) + Sync),
        ask: impl Fn(&I) -> Result<T, ModelError> + Sync,
    ) -> Batch<T> {
        let batch = Mutex::new(Batch { answers: Vec::new(), failures: Vec::new(), stopped: None });
        let next = AtomicUsize::new(0);
        let work = || {
            while batch.lock().stopped.is_none() {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(at) else { return };
                let outcome = self.stop_if_cancelled().and_then(|()| ask(item));
                let mut batch = batch.lock();
                match outcome {
                    Ok(answer) => batch.answers.push((at, answer)),
                    Err(ModelError::Answer(cause)) => batch.failures.push((at, cause)),
                    Err(error) => drop(batch.stopped.get_or_insert(error)),
                }
                let is_hopeless =
                    batch.answers.is_empty() && batch.failures.len() == HOPELESS_AFTER;
                if is_hopeless && items.len() > HOPELESS_AFTER {
                    let cause = format!("stopped, since {HOPELESS_AFTER} answers in a row failed");
                    batch.stopped.get_or_insert(ModelError::Endpoint(cause));
                }
                on_done(batch.answers.len() + batch.failures.len());
            }
        };
        thread::scope(|scope| {
            (0..self.endpoint.max_concurrent.min(items.len()))
                .for_each(|_| drop(scope.spawn(work)));
        });
        let mut batch = batch.into_inner();
        batch.answers.sort_by_key(|(at, _)| *at);
        batch.failures.sort_by_key(|(at, _)| *at);
        batch
    }
}
