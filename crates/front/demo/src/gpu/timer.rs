//! GPU time of whole frames.

use anyhow::{Result, ensure};
use ash::vk;

use super::{Frame, Gpu};

pub struct Timer<'a> {
    gpu: &'a Gpu,
    pool: vk::QueryPool,
}

impl<'a> Timer<'a> {
    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        ensure!(gpu.timestamp_bits > 0, "{} has no timestamps, so it cannot be timed", gpu.name);
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(3);
        // SAFETY: the create-info is complete.
        let pool = unsafe {
            let pool = gpu.device.create_query_pool(&info, None)?;
            gpu.own(pool, "Timer", ash::Device::destroy_query_pool)
        };
        Ok(Self { gpu, pool })
    }

    /// Runs two frames back to back in one submit, and returns their times in nanoseconds.
    pub fn time_pair(&self, frames: [&Frame; 2]) -> Result<[f64; 2]> {
        let gpu = self.gpu;
        // SAFETY: the pool has three queries, and no pending work uses them.
        unsafe { gpu.device.cmd_reset_query_pool(gpu.commands, self.pool, 0, 3) };
        if !gpu.is_cpu {
            // The first work after an idle moment runs slower on a real GPU.
            gpu.record(frames[1]);
        }
        self.stamp(0);
        for (query, frame) in (1..).zip(frames) {
            gpu.record(frame);
            self.stamp(query);
        }
        gpu.submit()?;
        let mut ticks = [0u64; 3];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: all three queries were written by the submit above.
        unsafe { gpu.device.get_query_pool_results(self.pool, 0, &mut ticks, flags) }?;
        let mask = u64::MAX >> (64 - gpu.timestamp_bits);
        let period_ns = f64::from(gpu.limits.timestamp_period);
        Ok([0, 1].map(|it| (ticks[it + 1].wrapping_sub(ticks[it]) & mask) as f64 * period_ns))
    }

    /// A binning renderer such as lavapipe writes a stamp in order only between two full barriers.
    fn stamp(&self, query: u32) {
        let (gpu, stage) = (self.gpu, vk::PipelineStageFlags::BOTTOM_OF_PIPE);
        gpu.full_barrier();
        // SAFETY: the query has been reset and is written once.
        unsafe { gpu.device.cmd_write_timestamp(gpu.commands, stage, self.pool, query) };
        gpu.full_barrier();
    }
}
