//! Query pools of the layer's own.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;

use super::{Recording, Work};
use crate::driver::{Driver, Owned};
use crate::vk::{self, Status, cmd};

pub const MAX_VIEWS: usize = 32;

pub struct Queries {
    driver: Arc<Driver>,
    pool: Owned<vk::QueryPool>,
    capacity: u32,
    values_each: usize,
    used: Cell<u32>,
}

impl Queries {
    pub fn new(
        driver: &Arc<Driver>,
        query_type: vk::QueryType,
        statistics: vk::QueryPipelineStatisticFlags,
        capacity: usize,
    ) -> Result<Self, Status> {
        let capacity = capacity.max(1) as u32;
        let info = vk::QueryPoolCreateInfo {
            query_type,
            query_count: capacity,
            pipeline_statistics: statistics,
            ..Default::default()
        };
        // SAFETY: a plain creation call with a complete info.
        let pool = driver.create(|out| unsafe {
            driver.table.create_query_pool(driver.handle, &info, ptr::null(), out)
        })?;
        Ok(Self {
            driver: driver.clone(),
            pool,
            capacity,
            values_each: statistics.0.count_ones().max(1) as usize,
            used: Cell::new(0),
        })
    }

    /// Comes first, outside any render pass.
    pub fn reset(&self, recording: &Recording) {
        recording.add(cmd::ResetQueryPool {
            query_pool: self.pool.handle,
            first_query: 0,
            query_count: self.capacity,
        });
    }

    /// With multiview, a query takes one place for each view.
    fn take(&self, views: u32) -> u32 {
        let first = self.used.replace(self.used.get() + views);
        assert!(self.used.get() <= self.capacity, "a query pool is too small");
        first
    }

    /// Runs a query around `record`, and returns its first place.
    pub fn around(
        &self,
        recording: &Recording,
        views: u32,
        flags: vk::QueryControlFlags,
        record: impl FnOnce(),
    ) -> usize {
        let (query_pool, query) = (self.pool.handle, self.take(views));
        recording.add(cmd::BeginQuery { query_pool, query, flags });
        record();
        recording.add(cmd::EndQuery { query_pool, query });
        query as usize
    }

    /// The values in each used place, once the work has finished.
    pub fn results(&self) -> Result<Vec<Option<Vec<u64>>>, Status> {
        let (used, stride) = (self.used.get(), self.values_each + 1);
        let mut words = vec![0u64; used as usize * stride];
        if used > 0 {
            // No waiting: a driver that never fills a place must not hang the app.
            let flags = vk::QueryResultFlags::_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
            let (size, data) = (size_of_val(&words[..]), words.as_mut_ptr().cast());
            // SAFETY: `words` has room for every used place.
            let status = unsafe {
                self.driver.table.get_query_pool_results(
                    self.driver.handle,
                    self.pool.handle,
                    0,
                    used,
                    size,
                    data,
                    8 * stride as u64,
                    flags,
                )
            };
            if status != Status::NOT_READY {
                status.ok()?;
            }
        }
        Ok(words
            .chunks(stride)
            .map(|place| (place[stride - 1] != 0).then(|| place[..stride - 1].to_vec()))
            .collect())
    }
}

pub struct Timestamps {
    queries: Queries,
    valid_bits: u32,
}

/// The ticks that a pool's timestamps hold.
pub struct Ticks {
    places: Vec<Option<Vec<u64>>>,
    mask: u64,
    tick_ns: f64,
}

impl Timestamps {
    pub fn new(work: &Work, capacity: usize) -> Result<Self, String> {
        if work.queue.timestamp_bits == 0 {
            return Err("this queue has no timestamps".to_owned());
        }
        // After a multiview pass has ended, lavapipe still writes one place for each of its views.
        let capacity = capacity + MAX_VIEWS;
        let queries =
            Queries::new(&work.driver, vk::QueryType::TIMESTAMP, Default::default(), capacity)?;
        Ok(Self { queries, valid_bits: work.queue.timestamp_bits })
    }

    /// The work's spare pool, if that is large enough.
    pub fn reusing(work: &mut Work, capacity: usize) -> Result<Self, String> {
        let fits = |spare: &Self| spare.queries.capacity as usize >= capacity + MAX_VIEWS;
        let spare = work.spare_stamps.take().filter(fits).inspect(|it| it.queries.used.set(0));
        spare.map_or_else(|| Self::new(work, capacity), Ok)
    }

    pub fn reset(&self, recording: &Recording) {
        self.queries.reset(recording);
    }

    /// A bottom-of-pipe timestamp that may stand inside a render pass. Returns its place.
    pub fn write(&self, recording: &Recording, views: u32) -> usize {
        let (query_pool, query) = (self.queries.pool.handle, self.queries.take(views));
        recording.add(cmd::WriteTimestamp {
            pipeline_stage: vk::PipelineStageFlags::BOTTOM_OF_PIPE,
            query_pool,
            query,
        });
        query as usize
    }

    /// A timestamp between passes that marks the end of all work before it.
    pub fn write_exactly(&self, recording: &Recording) -> usize {
        let settle = || self.queries.driver.is_software.then(|| recording.barrier());
        settle();
        let place = self.write(recording, 1);
        settle();
        place
    }

    pub fn ticks(&self) -> Result<Ticks, Status> {
        let mask = u64::MAX >> (u64::BITS - self.valid_bits.min(u64::BITS));
        Ok(Ticks { places: self.queries.results()?, mask, tick_ns: self.queries.driver.tick_ns })
    }
}

impl Ticks {
    /// Negative where a driver wrote the later timestamp first.
    pub fn ns_between(&self, start: usize, end: usize) -> Option<f64> {
        let tick = |place: usize| Some(self.places.get(place)?.as_ref()?[0]);
        let forward = tick(end)?.wrapping_sub(tick(start)?) & self.mask;
        let ticks = if forward > self.mask / 2 {
            -((self.mask - forward + 1) as f64)
        } else {
            forward as f64
        };
        Some(ticks * self.tick_ns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_counter_may_wrap_and_a_missing_stamp_is_no_time() {
        let mask = (1 << 48) - 1;
        let ticks =
            Ticks { places: vec![Some(vec![mask - 1]), Some(vec![3]), None], mask, tick_ns: 2.0 };
        assert_eq!(ticks.ns_between(0, 1), Some(10.0));
        assert_eq!(ticks.ns_between(1, 0), Some(-10.0));
        assert_eq!(ticks.ns_between(1, 2), None);
    }
}
