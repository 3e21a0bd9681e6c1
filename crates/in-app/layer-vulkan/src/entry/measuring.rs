//! Enables the extensions that give hardware counters and elapsed times.

use std::ffi::{CStr, c_void};
use std::ptr;

use super::instance::is_listed;
use crate::driver::Features;
use crate::vk;

const PERFORMANCE_QUERY: &CStr = c"VK_KHR_performance_query";
const ELAPSED_TIMER: &CStr = c"VK_QCOM_elapsed_timer_query";

/// It is newer than the registry that the other types come from.
#[repr(C)]
#[derive(Clone, Copy)]
struct ElapsedTimerFeatures {
    s_type: vk::StructureType,
    p_next: *const c_void,
    elapsed_timer_query: u32,
}

/// Each extension's first feature comes with it. One that the app uses itself is left to the app,
/// whose queries and profiling lock ours would clash with.
///
/// # Safety
/// `info` must be valid. No link of its chain can be edited afterwards.
pub unsafe fn enable(
    offers: impl Fn(&CStr) -> bool,
    arena: &vk::Arena,
    info: &mut vk::DeviceCreateInfo,
    features: &mut Features,
) {
    type Performance = vk::PhysicalDevicePerformanceQueryFeaturesKHR;
    // SAFETY: the info is valid, and all that is put into it lives in the arena.
    unsafe {
        features.performance_query = offers(PERFORMANCE_QUERY)
            && vk::find::<Performance>(info.p_next).is_none()
            && add_extension(arena, info, PERFORMANCE_QUERY);
        if features.performance_query {
            let (p_next, performance_counter_query_pools) = (info.p_next, 1);
            let link =
                Performance { p_next, performance_counter_query_pools, ..Default::default() };
            info.p_next = ptr::from_ref(arena.keep(link)).cast();
        }
        let s_type = vk::StructureType(1_000_173_000);
        features.elapsed_timer = offers(ELAPSED_TIMER)
            && vk::links(info.p_next).all(|(tag, _)| tag != s_type)
            && add_extension(arena, info, ELAPSED_TIMER);
        if features.elapsed_timer {
            let link = ElapsedTimerFeatures { s_type, p_next: info.p_next, elapsed_timer_query: 1 };
            info.p_next = ptr::from_ref(arena.keep(link)).cast();
        }
    }
}

/// Whether it was not listed before.
///
/// # Safety
/// `info` must be valid.
pub unsafe fn add_extension(
    arena: &vk::Arena,
    info: &mut vk::DeviceCreateInfo,
    name: &'static CStr,
) -> bool {
    // SAFETY: passed on to the caller.
    let names = unsafe { vk::slice(info.pp_enabled_extension_names, info.enabled_extension_count) };
    // SAFETY: likewise.
    let is_new = !unsafe { is_listed(names, name) };
    if is_new {
        info.pp_enabled_extension_names =
            arena.keep_all(&[names, &[name.as_ptr()]].concat()).as_ptr();
        info.enabled_extension_count += 1;
    }
    is_new
}
