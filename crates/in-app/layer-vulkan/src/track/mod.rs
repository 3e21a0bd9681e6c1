//! What the app has created, kept beside the driver's own handles.

mod aliasing;
mod descriptor_buffers;
mod descriptors;
mod graphics_part;
mod pipelines;
mod render_passes;
mod resources;
mod retained;
mod set_pools;
mod table;
mod timelines;

use std::sync::atomic::AtomicBool;

use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};

pub use descriptor_buffers::*;
pub use descriptors::*;
pub use graphics_part::*;
pub use pipelines::*;
pub use render_passes::*;
pub use resources::*;
pub use retained::*;
pub use set_pools::*;
pub use table::*;
pub use timelines::*;

use crate::vk::{self, Handle};

#[derive(Default)]
pub struct Objects {
    pub memories: Table<vk::DeviceMemory, Memory>,
    pub buffers: Table<vk::Buffer, Buffer>,
    pub buffer_views: Table<vk::BufferView, BufferView>,
    pub images: Table<vk::Image, Image>,
    pub views: Table<vk::ImageView, View>,
    pub samplers: Table<vk::Sampler, Sampler>,
    pub swapchains: Table<vk::SwapchainKHR, Swapchain>,
    pub render_passes: Table<vk::RenderPass, RenderPass>,
    pub framebuffers: Table<vk::Framebuffer, Framebuffer>,
    pub set_layouts: Table<vk::DescriptorSetLayout, SetLayout>,
    pub pipeline_layouts: Table<vk::PipelineLayout, PipelineLayout>,
    pub templates: Table<vk::DescriptorUpdateTemplate, Template>,
    pub sets: Table<vk::DescriptorSet, Mutex<SetContents>>,
    pub modules: Table<vk::ShaderModule, Module>,
    pub pipelines: Table<vk::Pipeline, Pipeline>,
    pub shaders: Table<vk::ShaderEXT, ShaderObject>,
    pub descriptor_pools: Table<vk::DescriptorPool, Mutex<SetPool>>,
    pub command_pools: Mutex<FxHashMap<vk::CommandPool, FxHashSet<vk::CommandBuffer>>>,
    pub descriptor_bytes: Mutex<DescriptorBytes>,
    pub timelines: Mutex<Timelines>,
    /// A wait on one of several queues came before its signal, so submits may run out of order.
    pub is_out_of_order: AtomicBool,
    /// Read-locked to destroy an image, a buffer or memory, and write-locked during a pause. A
    /// descriptor array can name resources that the app's own work never touches, and that another
    /// thread is therefore free to destroy while we copy them.
    pub lifetimes: RwLock<()>,
}

impl Objects {
    /// Removes an image, a buffer or memory, once no pause can be copying it.
    pub fn forget<H: Handle, T>(&self, table: &Table<H, T>, handle: H) {
        let _not_paused = self.lifetimes.read();
        table.remove(handle);
    }
}

macro_rules! with_named_tables {
    ($($table:ident),*) => {
        impl Objects {
            /// Gives `visit` the id and name of any object, if we track its kind.
            pub fn identity<R>(&self, kind: vk::ObjectType, raw: u64, visit: impl FnOnce(&Identity) -> R) -> Option<R> {
                $(if kind == self.$table.object_type() {
                    return self.$table.get(Handle::from_raw(raw)).map(|object| visit(&object.identity));
                })*
                None
            }

            /// Lets go of everything, so that deferred destructions happen while the device lives.
            pub fn clear(&self) {
                $(self.$table.clear();)*
            }
        }
    };
}

with_named_tables!(
    memories,
    buffers,
    buffer_views,
    images,
    views,
    samplers,
    swapchains,
    render_passes,
    framebuffers,
    set_layouts,
    pipeline_layouts,
    templates,
    sets,
    descriptor_pools,
    modules,
    pipelines,
    shaders
);
