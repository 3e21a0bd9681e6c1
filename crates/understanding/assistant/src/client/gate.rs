//! What all of a process's requests in one role share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::request::Quirk;
use super::{Endpoint, POLL};
use crate::ModelError;

/// Bounds the requests in flight, and holds all of them back when the server asks one to wait.
#[derive(Default)]
pub struct Gate {
    in_flight: Mutex<usize>,
    freed: Condvar,
    /// By address and model, since the settings may change.
    learnt: Mutex<HashMap<(String, String), Learnt>>,
}

#[derive(Default)]
struct Learnt {
    quiet_until: Option<Instant>,
    quirks: Vec<Quirk>,
}

pub(super) struct Place<'a>(&'a Gate);

impl Gate {
    pub(super) fn enter(&self, limit: usize, cancel: &AtomicBool) -> Result<Place<'_>, ModelError> {
        let mut in_flight = self.in_flight.lock();
        while !cancel.load(Ordering::Relaxed) {
            if *in_flight < limit {
                *in_flight += 1;
                return Ok(Place(self));
            }
            self.freed.wait_for(&mut in_flight, POLL);
        }
        Err(ModelError::Cancelled)
    }

    pub(super) fn keep_quiet(&self, endpoint: &Endpoint, wait: Duration) {
        self.with(endpoint, |it| it.quiet_until = it.quiet_until.max(Some(Instant::now() + wait)));
    }

    pub(super) fn wait_for_quiet(
        &self,
        endpoint: &Endpoint,
        cancel: &AtomicBool,
    ) -> Result<(), ModelError> {
        while !cancel.load(Ordering::Relaxed) {
            if self.with(endpoint, |it| it.quiet_until) <= Some(Instant::now()) {
                return Ok(());
            }
            std::thread::sleep(POLL);
        }
        Err(ModelError::Cancelled)
    }

    pub(super) fn quirks(&self, endpoint: &Endpoint) -> Vec<Quirk> {
        self.with(endpoint, |it| it.quirks.clone())
    }

    pub(super) fn learn(&self, endpoint: &Endpoint, quirk: Quirk) {
        self.with(endpoint, |it| it.quirks.push(quirk));
    }

    fn with<T>(&self, endpoint: &Endpoint, work: impl FnOnce(&mut Learnt) -> T) -> T {
        work(self.learnt.lock().entry((endpoint.url.clone(), endpoint.model.clone())).or_default())
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        *self.0.in_flight.lock() -= 1;
        self.0.freed.notify_one();
    }
}
