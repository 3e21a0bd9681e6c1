//! Places a queue's ticks on the trace's clock.

use std::ffi::CStr;

use drawscope_perfetto::{Clock, now_ns};

use crate::driver::{Driver, Instance};
use crate::vk::{self, TimeDomainKHR as Domain};

/// The two clocks drift apart, and some GPUs' stop while they are idle.
const RECALIBRATION_NS: u64 = 100_000_000;

/// What the device can read at one moment.
#[derive(Clone, Copy, PartialEq)]
pub enum Calibration {
    /// Nothing. Work is then placed as early as its submit allows.
    None,
    OwnClock,
    OwnAndMonotonic,
}

impl Calibration {
    /// Each extension, with its function that lists the clocks.
    pub const EXTENSIONS: [(&CStr, &CStr); 2] = [
        (c"VK_KHR_calibrated_timestamps", c"vkGetPhysicalDeviceCalibrateableTimeDomainsKHR"),
        (c"VK_EXT_calibrated_timestamps", c"vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"),
    ];

    /// # Safety
    /// `physical` must be valid, and offer the extension that `function` belongs to.
    pub unsafe fn of(instance: &Instance, physical: vk::PhysicalDevice, function: &CStr) -> Self {
        type List =
            unsafe extern "system" fn(vk::PhysicalDevice, *mut u32, *mut Domain) -> vk::Status;
        // SAFETY: that is the function's type, and it is a plain query.
        let domains = unsafe {
            let list = (instance.next_lookup)(instance.handle, function.as_ptr());
            let list = std::mem::transmute::<vk::VoidFunction, Option<List>>(list);
            list.and_then(|list| vk::enumerate(|count, out| list(physical, count, out)).ok())
        };
        let has = |domain| domains.as_ref().is_some_and(|it| it.contains(&domain));
        match (has(Domain::DEVICE), has(Domain::CLOCK_MONOTONIC)) {
            (false, _) => Self::None,
            (true, false) => Self::OwnClock,
            (true, true) => Self::OwnAndMonotonic,
        }
    }

    /// A tick and its time.
    fn read(self, driver: &Driver) -> Option<(u64, u64)> {
        let count = match self {
            Self::None => return None,
            Self::OwnClock => 1,
            Self::OwnAndMonotonic => 2,
        };
        let infos = [Domain::DEVICE, Domain::CLOCK_MONOTONIC].map(|time_domain| {
            vk::CalibratedTimestampInfoKHR { time_domain, ..Default::default() }
        });
        let (mut values, mut deviation, before_ns) = ([0; 2], 0, now_ns());
        // SAFETY: the extension is enabled, the device offers these clocks, and there is room.
        let status = unsafe {
            driver.table.get_calibrated_timestamps_khr(
                driver.handle,
                count,
                infos.as_ptr(),
                values.as_mut_ptr(),
                &mut deviation,
            )
        };
        let (monotonic_ns, after_ns) = (Clock::Monotonic.now_ns(), now_ns());
        let ns = match self {
            Self::OwnAndMonotonic => after_ns.wrapping_sub(monotonic_ns.wrapping_sub(values[1])),
            _ => before_ns.midpoint(after_ns),
        };
        status.ok().ok().map(|()| (values[0], ns))
    }
}

pub struct GpuClock {
    calibration: Calibration,
    tick_ns: f64,
    /// The bits above the counter's.
    spare_bits: u32,
    /// A tick and its time.
    anchor: Option<(u64, u64)>,
    next_calibration_ns: u64,
}

impl GpuClock {
    pub fn new(calibration: Calibration, tick_ns: f64, valid_bits: u32) -> Self {
        let spare_bits = u64::BITS - valid_bits.clamp(1, u64::BITS);
        Self { calibration, tick_ns, spare_bits, anchor: None, next_calibration_ns: 0 }
    }

    pub fn recalibrate(&mut self, driver: &Driver, now_ns: u64) {
        if now_ns >= self.next_calibration_ns {
            self.next_calibration_ns = now_ns + RECALIBRATION_NS;
            self.anchor = self.calibration.read(driver).or(self.anchor);
        }
    }

    /// Shifts the clock by the least that puts the `first` and `last` tick of some work between
    /// `earliest_ns` and `latest_ns`. That changes no duration.
    pub fn fit(&mut self, [first, last]: [u64; 2], [earliest_ns, latest_ns]: [u64; 2]) {
        let length_ns = self.ns_between(first, last).max(0) as u64;
        let first_ns = if self.anchor.is_some() { self.ns(first) } else { earliest_ns };
        self.anchor =
            Some((first, first_ns.min(latest_ns.saturating_sub(length_ns)).max(earliest_ns)));
    }

    #[inline]
    pub fn ns(&self, tick: u64) -> u64 {
        let (anchor_tick, anchor_ns) = self.anchor.unwrap_or_default();
        anchor_ns.saturating_add_signed(self.ns_between(anchor_tick, tick))
    }

    /// A narrow counter wraps.
    #[inline]
    pub fn ns_between(&self, from: u64, to: u64) -> i64 {
        let ticks = (to.wrapping_sub(from) << self.spare_bits).cast_signed() >> self.spare_bits;
        (ticks as f64 * self.tick_ns) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_calibration_work_lies_between_its_submit_and_its_collection() {
        let wrap = 1 << 36;
        let mut clock = GpuClock::new(Calibration::None, 2.0, 36);
        clock.fit([wrap - 100, wrap - 50], [1000, 9000]);
        assert_eq!([clock.ns(wrap - 100), clock.ns(wrap - 50)], [1000, 1100]);
        // The counter wraps, and the first guess stands.
        clock.fit([400, 500], [1500, 9000]);
        assert_eq!([clock.ns(400), clock.ns(500)], [2000, 2200]);
        // This work would start before it was submitted.
        clock.fit([1000, 1100], [3500, 9000]);
        assert_eq!([clock.ns(1000), clock.ns(1100)], [3500, 3700]);
        // And this would end after it was found finished.
        clock.fit([5000, 5100], [4000, 9000]);
        assert_eq!([clock.ns(5000), clock.ns(5100)], [8800, 9000]);
    }
}
