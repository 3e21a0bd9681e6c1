//! Trace mode: times dispatches and passes as they go by, and streams a Perfetto trace.
//!
//! Nothing is taped, and nothing waits for the GPU. While the app records, timestamps go straight
//! into its command buffers, and a short [`script`] says what they stand around. After each submit
//! a command buffer of ours copies them out ([`flight`]). The app's next submit or wait finds
//! that done, or else the [`writer`] does, and writes the slices ([`timeline`]).
//!
//! Locks are taken in this order: `Tracer::queues`, a channel, the sink.

mod call;
mod clock;
mod flight;
mod output;
mod queues;
mod script;
mod settings;
mod shaders;
mod sharing;
mod sink;
mod stamps;
mod timeline;
#[cfg(unix)]
mod wary;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

pub use call::Call;
pub use clock::Calibration;
pub use drawscope_perfetto::now_ns;
pub use flight::{Flight, Submit};
pub use output::{flush, open};
pub use script::{Author, Script, Step};
pub use settings::is_on;
pub use shaders::{Program, describe_code, next_shader_name};
pub use sharing::{Effect, Sharing};

use self::queues::Queues;
use self::stamps::Stamps;
use self::writer::Writer;
use crate::driver::Driver;
use crate::per_buffer::PerBuffer;
use crate::vk;

/// At exit the writer should be out of the driver, but it may be waiting for a lock that the
/// exiting thread holds, the allocator's for one.
const WRITER_WAIT: Duration = Duration::from_secs(5);

pub static AUTHORS: PerBuffer<Author> = PerBuffer::new();

/// What trace mode keeps for one device.
pub struct Tracer {
    pub stamps: Arc<Stamps>,
    pub queues: Arc<Mutex<Queues>>,
    pub command_pools: Mutex<FxHashMap<vk::CommandPool, CommandPool>>,
    pub modules: RwLock<FxHashMap<vk::ShaderModule, Program>>,
    /// Compute pipelines and compute shader objects, by their handles.
    pub programs: RwLock<FxHashMap<u64, Arc<Program>>>,
    pub templates: RwLock<FxHashMap<vk::DescriptorUpdateTemplate, Template>>,
    spans_gpus: bool,
    writer: Writer,
    /// A forked child has copies of its parent's devices, which it must leave alone.
    process_id: u32,
}

pub struct CommandPool {
    pub buffers: rustc_hash::FxHashSet<vk::CommandBuffer>,
    pub untimed_cause: Option<&'static str>,
}

pub struct Template {
    pub entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    pub bind_point: vk::PipelineBindPoint,
}

impl Tracer {
    pub fn new(
        driver: &Arc<Driver>,
        properties: &vk::PhysicalDeviceProperties,
        calibration: Calibration,
        sharing: Sharing,
        spans_gpus: bool,
    ) -> Self {
        let queues = Arc::new(Mutex::new(Queues::new(driver.clone(), properties, calibration)));
        Self {
            stamps: Arc::new(Stamps::new(driver.clone(), sharing)),
            writer: Writer::start(queues.clone()),
            process_id: std::process::id(),
            queues,
            command_pools: Default::default(),
            modules: Default::default(),
            programs: Default::default(),
            templates: Default::default(),
            spans_gpus,
        }
    }

    /// Why no timestamp may go into the buffers of such a pool.
    pub fn untimed_cause(
        &self,
        driver: &Driver,
        pool: &vk::CommandPoolCreateInfo,
    ) -> Option<&'static str> {
        let queue = crate::gpu::Queue::new(driver, vk::Queue::NULL, pool.queue_family_index);
        match () {
            _ if self.spans_gpus => Some("the device spans several GPUs"),
            _ if pool.flags.contains(vk::CommandPoolCreateFlags::PROTECTED) => {
                Some("it is protected")
            }
            _ if queue.timestamp_bits == 0 => Some("its queue has no timestamps"),
            _ => None,
        }
    }

    /// For when the process ends: writes the work that finishes within `bound`.
    pub fn wind_up(&self, bound: Duration) {
        if self.process_id == std::process::id() {
            self.writer.stop_within(WRITER_WAIT);
            if let Some(mut queues) = self.queues.try_lock_for(bound) {
                queues.wind_up(bound);
            }
        }
    }

    /// Writes what is left, and destroys our objects. The app has finished with the device.
    pub fn close(&self) {
        if self.process_id != std::process::id() {
            return self.stamps.driver.abandon();
        }
        self.writer.stop();
        self.queues.lock().close();
        AUTHORS.remove(self.command_pools.lock().drain().flat_map(|(_, pool)| pool.buffers));
        self.stamps.destroy();
        flush();
    }
}

/// Makes a forked child start a trace of its own. It takes no lock.
#[cfg(unix)]
pub extern "C" fn forget_parent() {
    output::forget_output();
    call::forget_channel();
}
