//! Tells work that is merely slow from work that waits for something the app has yet to do.

use rustc_hash::FxHashMap;

use crate::driver::Driver;
use crate::vk;

#[derive(Default)]
pub struct Timelines(FxHashMap<vk::Semaphore, Timeline>);

struct Timeline {
    /// The highest value that has been signalled, or that submitted work will signal.
    promised: u64,
    /// The highest value that was awaited before anything had promised it.
    awaited_early: Option<u64>,
}

impl Timelines {
    pub fn add(&mut self, semaphore: vk::Semaphore, initial: u64) {
        self.0.insert(semaphore, Timeline { promised: initial, awaited_early: None });
    }

    pub fn remove(&mut self, semaphore: vk::Semaphore) {
        self.0.remove(&semaphore);
    }

    pub fn note_wait(&mut self, semaphore: vk::Semaphore, value: u64) {
        if let Some(timeline) =
            self.0.get_mut(&semaphore).filter(|timeline| value > timeline.promised)
        {
            timeline.awaited_early = timeline.awaited_early.max(Some(value));
        }
    }

    pub fn note_signal(&mut self, semaphore: vk::Semaphore, value: u64) {
        if let Some(timeline) = self.0.get_mut(&semaphore) {
            timeline.promised = timeline.promised.max(value);
        }
    }

    /// Whether all submitted work that signals the semaphore has run once it has this value.
    pub fn is_final(&self, semaphore: vk::Semaphore, value: u64) -> bool {
        self.0.get(&semaphore).is_some_and(|timeline| value >= timeline.promised)
    }

    /// Whether some submitted wait came before its signal and is still open.
    pub fn has_open_wait(&mut self, driver: &Driver) -> bool {
        for (semaphore, timeline) in &mut self.0 {
            timeline.awaited_early.take_if(|awaited| {
                let mut value = 0;
                // SAFETY: a semaphore leaves this map, under its lock, before it is destroyed.
                unsafe {
                    driver.table.get_semaphore_counter_value(driver.handle, *semaphore, &mut value)
                };
                value >= *awaited
            });
        }
        self.0.values().any(|timeline| timeline.awaited_early.is_some())
    }
}
