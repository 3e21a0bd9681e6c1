//! `VK_KHR_performance_query`: a driver's counters, and a pool that reads some of them.

use std::ffi::CStr;
use std::mem::transmute_copy;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use drawscope_protocol::CounterInfo;

use super::{Recording, Work};
use crate::driver::{Driver, Owned};
use crate::vk::{
    self, PerformanceCounterDescriptionKHR as Description, PerformanceCounterKHR as Counter,
    PerformanceCounterStorageKHR as Storage, PerformanceCounterUnitKHR as Unit, Status, cmd,
};

const LOCK_LIMIT: Duration = Duration::from_secs(2);

type Enumerate = unsafe extern "system" fn(
    vk::PhysicalDevice,
    u32,
    *mut u32,
    *mut Counter,
    *mut Description,
) -> Status;
type CountPasses = unsafe extern "system" fn(
    vk::PhysicalDevice,
    *const vk::QueryPoolPerformanceCreateInfoKHR,
    *mut u32,
);

/// # Safety
/// `F` must be the type of the function with this name.
unsafe fn function<F>(driver: &Driver, name: &CStr) -> Result<F, String> {
    // SAFETY: the instance is alive, and the rest is passed on to the caller.
    let found = unsafe {
        (driver.instance.next_lookup)(driver.instance.handle, name.as_ptr())
            .map(|function| transmute_copy(&function))
    };
    found.ok_or_else(|| format!("the driver lacks {}", name.to_string_lossy()))
}

fn offered(work: &Work) -> Result<Vec<(Counter, Description)>, String> {
    let (gpu, family, mut count) = (work.driver.physical, work.queue.family, 0);
    let name = c"vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR";
    // SAFETY: the type is the registry's, and the second call has room for what the first counted.
    unsafe {
        let enumerate: Enumerate = function(&work.driver, name)?;
        enumerate(gpu, family, &mut count, ptr::null_mut(), ptr::null_mut()).ok()?;
        let mut counters = vec![Counter::default(); count as usize];
        let mut descriptions = vec![Description::default(); count as usize];
        enumerate(gpu, family, &mut count, counters.as_mut_ptr(), descriptions.as_mut_ptr())
            .ok()?;
        Ok(counters.into_iter().zip(descriptions).take(count as usize).collect())
    }
}

pub fn list_counters(work: &Work) -> Result<Vec<CounterInfo>, String> {
    let describe = |(counter, description): &(Counter, Description)| CounterInfo {
        name: vk::fixed_string(&description.name),
        group: vk::fixed_string(&description.category),
        is_per_draw: counter.scope == vk::PerformanceCounterScopeKHR::COMMAND,
        is_additive: match counter.unit {
            Unit::BYTES | Unit::CYCLES | Unit::NANOSECONDS => true,
            Unit::GENERIC => !matches!(counter.storage, Storage::FLOAT32 | Storage::FLOAT64),
            _ => false,
        },
    };
    Ok(offered(work)?.iter().map(describe).collect())
}

/// Held from before a buffer with a performance query begins until it has run.
struct ProfilingLock(Arc<Driver>);

impl Drop for ProfilingLock {
    fn drop(&mut self) {
        // SAFETY: we hold it.
        unsafe { self.0.table.release_profiling_lock_khr(self.0.handle) };
    }
}

pub struct PerformancePool {
    pool: Owned<vk::QueryPool>,
    lock: ProfilingLock,
    storage: Vec<Storage>,
    /// How often the same work must be submitted for every counter to have been read.
    passes: u32,
}

impl PerformancePool {
    /// The pool is ready for use. `chosen` are positions in [`list_counters`].
    pub fn new(work: &mut Work, chosen: &[u32], places: u32) -> Result<Self, String> {
        let (all, driver) = (offered(work)?, work.driver.clone());
        let storage: Option<Vec<_>> =
            chosen.iter().map(|at| Some(all.get(*at as usize)?.0.storage)).collect();
        let storage = storage.filter(|it| !it.is_empty()).ok_or("there is no such counter")?;
        let counters = vk::QueryPoolPerformanceCreateInfoKHR {
            queue_family_index: work.queue.family,
            counter_index_count: chosen.len() as u32,
            p_counter_indices: chosen.as_ptr(),
            ..Default::default()
        };
        let info = vk::QueryPoolCreateInfo {
            p_next: (&raw const counters).cast(),
            query_type: vk::QueryType::PERFORMANCE_QUERY_KHR,
            query_count: places,
            ..Default::default()
        };
        let timeout = LOCK_LIMIT.as_nanos() as u64;
        let wait = vk::AcquireProfilingLockInfoKHR { timeout, ..Default::default() };
        let mut passes = 1;
        // SAFETY: the type is the registry's, and the infos are complete.
        let (lock, pool) = unsafe {
            let name = c"vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR";
            function::<CountPasses>(&driver, name)?(driver.physical, &counters, &mut passes);
            driver.table.acquire_profiling_lock_khr(driver.handle, &wait).ok().map_err(|status| {
                format!(
                    "the driver's profiling lock was refused ({status}): close other profilers, \
                     or run with the rights that the driver wants for it"
                )
            })?;
            let lock = ProfilingLock(driver.clone());
            let create =
                |out| driver.table.create_query_pool(driver.handle, &info, ptr::null(), out);
            (lock, driver.create(create)?)
        };
        // A buffer that begins such a query may not reset it.
        let (query_pool, query_count) = (pool.handle, places);
        work.run(|it| it.add(cmd::ResetQueryPool { query_pool, first_query: 0, query_count }))?;
        Ok(Self { pool, lock, storage, passes })
    }

    pub fn around(&self, recording: &Recording, query: u32, record: impl FnOnce()) {
        let query_pool = self.pool.handle;
        recording.add(cmd::BeginQuery { query_pool, query, flags: Default::default() });
        record();
        recording.add(cmd::EndQuery { query_pool, query });
    }

    /// Runs `measured` and then `afterwards`, once for each pass. The barriers are in buffers of
    /// their own, since a query with a command buffer's scope must be its first and last command.
    pub fn run(
        &self,
        work: &mut Work,
        measured: impl Fn(&Recording),
        afterwards: impl Fn(&Recording),
    ) -> Result<(), Status> {
        for counter_pass_index in 0..self.passes {
            let mut record = |commands: &dyn Fn(&Recording)| {
                let recording = work.begin()?;
                commands(&recording);
                recording.end()
            };
            let finish = |recording: &Recording| {
                recording.barrier();
                afterwards(recording);
                recording.barrier_to_host();
            };
            let buffers = [record(&Recording::barrier)?, record(&measured)?, record(&finish)?];
            let pass =
                vk::PerformanceQuerySubmitInfoKHR { counter_pass_index, ..Default::default() };
            work.submit_batch(&vk::SubmitInfo {
                p_next: (&raw const pass).cast(),
                command_buffer_count: buffers.len() as u32,
                p_command_buffers: buffers.as_ptr(),
                ..Default::default()
            })?;
            work.finish()?;
        }
        Ok(())
    }

    /// Each counter's value in one place, or none if the driver has not filled it.
    pub fn values(&self, place: u32) -> Result<Option<Vec<f64>>, Status> {
        let driver = &self.lock.0;
        let mut words = vec![0u64; self.storage.len()];
        let (size, data) = (size_of_val(&words[..]), words.as_mut_ptr().cast());
        // SAFETY: a result is a union of eight bytes, and there is room for each counter's.
        let status = unsafe {
            let (device, pool, flags) = (driver.handle, self.pool.handle, Default::default());
            driver.table.get_query_pool_results(
                device,
                pool,
                place,
                1,
                size,
                data,
                size as u64,
                flags,
            )
        };
        if status == Status::NOT_READY {
            return Ok(None);
        }
        status.ok()?;
        Ok(Some(words.iter().zip(&self.storage).map(|(word, kind)| number(*word, *kind)).collect()))
    }
}

/// Every target is little-endian, so a narrow member is the word's low half.
fn number(word: u64, storage: Storage) -> f64 {
    match storage {
        Storage::INT32 => (word as i32).into(),
        Storage::UINT32 => (word as u32).into(),
        Storage::INT64 => word as i64 as f64,
        Storage::FLOAT32 => f32::from_bits(word as u32).into(),
        Storage::FLOAT64 => f64::from_bits(word),
        _ => word as f64,
    }
}
