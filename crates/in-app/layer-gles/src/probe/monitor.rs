//! `GL_AMD_performance_monitor`, with the care that Qualcomm's driver is reported to need.

use std::ptr::null_mut;

use drawscope_protocol::CounterInfo;

use crate::gl::names::*;
use crate::gl::{Gl, Id};
use crate::state::Features;

/// Keeps a driver that answers nonsense from taking the app's memory.
const MOST_ITEMS: i32 = 1 << 16;

#[derive(Clone)]
pub struct Counter {
    pub info: CounterInfo,
    group: u32,
    id: u32,
    kind: u32,
    /// How many of its group can count at once.
    slots: usize,
}

/// Qualcomm's own driver, and not Mesa's.
pub fn is_qualcomms(features: &Features) -> bool {
    features.renderer.contains("Adreno") && !features.driver.contains("Mesa")
}

pub fn counters(gl: Gl, features: &Features) -> Vec<Counter> {
    // Qualcomm's driver may have the commands without listing the extension.
    let is_unlisted =
        || is_qualcomms(features) && crate::entry::look_up(gl, Id::glGetPerfMonitorGroupsAMD) != 0;
    if !features.has("GL_AMD_performance_monitor") && !is_unlisted() {
        return Vec::new();
    }
    let mut all = Vec::new();
    // SAFETY: here and below, each list has the size that is passed with it.
    let groups = |count, size, out| unsafe { gl.glGetPerfMonitorGroupsAMD(count, size, out) };
    for group in listed(groups) {
        let mut slots = 0;
        // SAFETY: as above.
        let ids = listed(|count, size, out| unsafe {
            gl.glGetPerfMonitorCountersAMD(group, count, &mut slots, size, out)
        });
        let group_name = gl.text(Id::glGetPerfMonitorGroupStringAMD, &[group], 256);
        all.extend(ids.into_iter().map(|id| {
            let kind = gl.value(Id::glGetPerfMonitorCounterInfoAMD, &[group, id, COUNTER_TYPE_AMD]);
            let info = CounterInfo {
                name: gl.text(Id::glGetPerfMonitorCounterStringAMD, &[group, id], 256),
                group: group_name.clone(),
                is_per_draw: true,
                is_additive: matches!(kind, UNSIGNED_INT | UNSIGNED_INT64_AMD),
            };
            Counter { info, group, id, kind, slots: slots.max(0) as usize }
        }));
    }
    all
}

fn listed(mut query: impl FnMut(*mut i32, i32, *mut u32)) -> Vec<u32> {
    let mut count = 0;
    query(&mut count, 0, null_mut());
    let mut items = vec![0; count.clamp(0, MOST_ITEMS) as usize];
    query(&mut count, items.len() as i32, items.as_mut_ptr());
    items
}

pub struct Monitor {
    gl: Gl,
    name: u32,
}

impl Monitor {
    /// `None` if the driver refuses any of them, which spoils a monitor for good.
    pub fn of<'a>(gl: Gl, counters: impl IntoIterator<Item = &'a Counter>) -> Option<Self> {
        gl.take_errors();
        let mut monitor = Self { gl, name: 0 };
        // SAFETY: each call is given the one name that it asks for.
        unsafe {
            gl.glGenPerfMonitorsAMD(1, &mut monitor.name);
            for it in counters {
                gl.glSelectPerfMonitorCountersAMD(monitor.name, 1, it.group, 1, &mut { it.id });
            }
        }
        gl.take_errors().is_empty().then_some(monitor)
    }

    /// Takes from `waiting` the positions in `counters` that one monitor can hold.
    pub fn take_what_fits(gl: Gl, counters: &[Counter], waiting: &mut Vec<usize>) -> Vec<usize> {
        let mut taken: Vec<usize> = Vec::new();
        waiting.retain(|at| {
            let with_it = || taken.iter().chain([at]).map(|at| &counters[*at]);
            let in_group = with_it().filter(|it| it.group == counters[*at].group).count();
            // The kernel or another tool may hold some of the group's slots.
            let fits = in_group <= counters[*at].slots && Self::of(gl, with_it()).is_some();
            taken.extend(fits.then_some(*at));
            !fits
        });
        taken
    }

    pub fn begin(&self) {
        self.gl.glBeginPerfMonitorAMD(self.name);
    }

    pub fn end(&self) {
        self.gl.glEndPerfMonitorAMD(self.name);
    }

    /// Once the GPU has finished: each value that there is, with its position in `counters`.
    pub fn values(&self, counters: &[Counter]) -> Vec<(usize, f64)> {
        let data = |name, count: usize| {
            let (mut words, mut written) = (vec![0u32; count], 0);
            let (size, out) = (4 * count as i32, words.as_mut_ptr());
            // SAFETY: `words` has the size that is passed.
            unsafe {
                self.gl.glGetPerfMonitorCounterDataAMD(self.name, name, size, out, &mut written)
            };
            (words, written.max(0) as usize / 4)
        };
        if data(PERFMON_RESULT_AVAILABLE_AMD, 1).0[0] == 0 {
            return Vec::new();
        }
        let size = data(PERFMON_RESULT_SIZE_AMD, 1).0[0].min(MOST_ITEMS as u32);
        let (words, written) = data(PERFMON_RESULT_AMD, size as usize / 4);
        let mut words = words.into_iter().take(written);
        // Each is a group, a counter, and a value as long as its type.
        std::iter::from_fn(|| {
            let key = (words.next()?, words.next()?);
            let at = counters.iter().position(|it| (it.group, it.id) == key)?;
            let low = words.next()?;
            Some((
                at,
                match counters[at].kind {
                    UNSIGNED_INT => low.into(),
                    UNSIGNED_INT64_AMD => (u64::from(words.next()?) << 32 | u64::from(low)) as f64,
                    _ => f32::from_bits(low).into(),
                },
            ))
        })
        .collect()
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        // SAFETY: it is given one name.
        unsafe { self.gl.glDeletePerfMonitorsAMD(1, &mut self.name) };
    }
}
