//! Replays under hardware counters and under the elapsed timer.

use drawscope_protocol::{Counted, CounterList, Variant};

use super::Runner;
use super::measure::view_counts;
use crate::gpu::{PerformancePool, Queries, Work, list_counters};
use crate::vk;

const TIME_ELAPSED_QCOM: vk::QueryType = vk::QueryType(1_000_173_000);

pub fn list(work: &Work) -> Result<CounterList, String> {
    #[cfg(unix)]
    if let Some(kernel) = kernel(&work.driver) {
        return Ok(kernel?.list());
    }
    let is_offered = work.driver.features.performance_query;
    let counters = if is_offered { list_counters(work)? } else { Vec::new() };
    Ok(CounterList { route: "VK_KHR_performance_query".to_owned(), chip_id: None, counters })
}

/// The kernel's counters, if they are the best that the device has. A query sums over tiles and
/// leaves out other processes, so one that works comes first.
#[cfg(unix)]
fn kernel(
    driver: &crate::driver::Driver,
) -> Option<Result<drawscope_layer_core::KernelCounters, String>> {
    let mut gpu = vk::PhysicalDeviceProperties::default();
    // SAFETY: a plain query.
    unsafe { driver.instance.table.get_physical_device_properties(driver.physical, &mut gpu) };
    let has_query = driver.features.performance_query && !driver.features.is_turnip;
    // SAFETY: the driver ends the name with a zero.
    let name = unsafe { vk::string(gpu.device_name.as_ptr()) }.unwrap_or_default();
    (gpu.vendor_id == drawscope_adreno::QUALCOMM && !has_query)
        .then(|| drawscope_layer_core::KernelCounters::open(&name))?
}

impl Runner<'_, '_> {
    pub fn counters_of_draws(self, chosen: &[u32]) -> Result<Counted, String> {
        let (choices, views) =
            (self.choices(&Variant::default(), false)?, view_counts(self.facts, self.targets));
        let places: Vec<u32> =
            views.iter().scan(0, |at, n| Some(std::mem::replace(at, *at + n))).collect();
        let pool = PerformancePool::new(self.work, chosen, views.iter().sum::<u32>().max(1))?;
        pool.run(
            self.work,
            |it| self.replay.whole(it, &choices, |at, draw| pool.around(it, places[at], draw)),
            |it| self.saved.restore(it),
        )?;
        let listed = list_counters(self.work)?;
        let is_additive: Vec<bool> =
            chosen.iter().map(|at| listed[*at as usize].is_additive).collect();
        let row = |(first, views): (&u32, &u32)| {
            let views = (*first..first + views).map(|place| pool.values(place));
            Ok(over_views(&views.collect::<Result<Vec<_>, _>>()?, &is_additive))
        };
        let rows = places.iter().zip(&views).map(row).collect::<Result<_, String>>()?;
        Ok(Counted { rows, gaps: Vec::new() })
    }

    pub fn counters_of_runs(self, chosen: &[u32], runs: &[Variant]) -> Result<Counted, String> {
        let runs = runs.iter().map(|it| self.choices(it, false)).collect::<Result<Vec<_>, _>>()?;
        #[cfg(unix)]
        if let Some(kernel) = kernel(&self.work.driver) {
            return kernel?.count(chosen, runs.len(), |run, read| {
                read();
                self.work.run(|it| self.replay.whole(it, &runs[run], |_, draw| draw()))?;
                read();
                Ok(self.work.run(|it| self.saved.restore(it))?)
            });
        }
        let pool = PerformancePool::new(self.work, chosen, runs.len().max(1) as u32)?;
        let mut rows = Vec::new();
        for (place, choices) in (0..).zip(&runs) {
            pool.run(
                self.work,
                |it| pool.around(it, place, || self.replay.whole(it, choices, |_, draw| draw())),
                |it| self.saved.restore(it),
            )?;
            let values = pool.values(place)?;
            rows.push((0..chosen.len()).map(|at| Some(values.as_ref()?[at])).collect());
        }
        Ok(Counted { rows, gaps: Vec::new() })
    }

    /// As [`stamp`](Self::stamp), with a timer that sums each draw's time over the tiles.
    pub fn elapsed(self, repeats: usize) -> Result<Vec<Vec<f64>>, String> {
        let (choices, views) =
            (self.choices(&Variant::default(), false)?, view_counts(self.facts, self.targets));
        let (driver, places) = (self.work.driver.clone(), views.iter().sum::<u32>() as usize);
        let pool = Queries::new(&driver, TIME_ELAPSED_QCOM, Default::default(), repeats * places)?;
        let mut runs = vec![Vec::new(); repeats];
        self.work.run_each(repeats, |run, recording| {
            if run == 0 {
                pool.reset(recording);
            }
            self.replay.whole(recording, &choices, |at, draw| {
                runs[run]
                    .push((pool.around(recording, views[at], Default::default(), draw), views[at]));
            });
            self.saved.restore(recording);
        })?;
        let ticks = pool.results()?;
        let ns = |&(place, views): &(usize, u32)| {
            let views = ticks.get(place..place + views as usize)?.iter();
            views.map(|it| Some(it.as_ref()?[0] as f64 * driver.tick_ns)).sum::<Option<f64>>()
        };
        let times: Option<_> = runs.iter().map(|run| run.iter().map(ns).collect()).collect();
        times.ok_or_else(|| "the driver gave no elapsed time".to_owned())
    }
}

/// A driver may spread a count over a query's views in any way, so all of them are needed. Rates and
/// percentages do not add up, and are known only if one view has it all.
fn over_views(views: &[Option<Vec<f64>>], is_additive: &[bool]) -> Vec<Option<f64>> {
    let value = |(at, is_additive): (usize, &bool)| {
        let parts: Vec<f64> =
            views.iter().map(|it| Some(it.as_ref()?[at])).collect::<Option<_>>()?;
        let is_in_one = parts.iter().filter(|part| **part != 0.0).count() <= 1;
        (*is_additive || is_in_one).then(|| parts.iter().sum())
    };
    is_additive.iter().enumerate().map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_add_up_only_if_all_are_there_and_hold_counts() {
        let (left, right) = (Some(vec![100.0, 60.0, 70.0]), Some(vec![20.0, 0.0, 80.0]));
        let is_additive = [true, false, false];
        assert_eq!(
            over_views(&[left.clone(), right], &is_additive),
            [Some(120.0), Some(60.0), None]
        );
        assert_eq!(over_views(&[left, None], &is_additive), [None; 3]);
    }
}
