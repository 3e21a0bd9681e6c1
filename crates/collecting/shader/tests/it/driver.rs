//! Runs a fragment shader over a small square on the first Vulkan device. It has no attachments,
//! only a storage buffer at binding 0 with one word for each pixel.
#![allow(unsafe_code)]

use std::io::Cursor;

use ash::vk;
use drawscope_capture::Stage;

use crate::support::compile;

pub const SIDE: u32 = 8;
const WORDS: usize = (SIDE * SIDE) as usize;

/// Its objects last until the test process ends.
pub struct Driver {
    _entry: ash::Entry,
    device: ash::Device,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    commands: vk::CommandBuffer,
    words: *mut [u32; WORDS],
    vertex: Vec<u8>,
}

impl Driver {
    pub fn new() -> Self {
        // SAFETY: every call gets valid handles made just above it, and structs that outlive it.
        unsafe { Self::create() }.expect("a Vulkan 1.3 driver is needed")
    }

    pub fn run(&self, fragment: &[u8]) -> [u32; WORDS] {
        // SAFETY: as in `new`; the mapped memory is touched only while the device is idle.
        unsafe { self.draw(fragment) }.unwrap()
    }

    #[allow(unsafe_op_in_unsafe_fn)]
    unsafe fn create() -> Result<Self, Box<dyn std::error::Error>> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&info, None)?;
        let gpu = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default().fragment_stores_and_atomics(true);
        let mut newer = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .shader_terminate_invocation(true);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let device = instance.create_device(
            gpu,
            &info.enabled_features(&features).push_next(&mut newer),
            None,
        )?;

        let info = vk::BufferCreateInfo::default().usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let buffer = device.create_buffer(&info.size(WORDS as u64 * 4), None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let types = instance.get_physical_device_memory_properties(gpu).memory_types;
        let is_mappable = |at: &u32| {
            needs.memory_type_bits >> at & 1 == 1
                && types[*at as usize]
                    .property_flags
                    .contains(vk::MemoryPropertyFlags::HOST_COHERENT)
        };
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let memory = device.allocate_memory(
            &info.memory_type_index((0..32).find(is_mappable).ok_or("no memory")?),
            None,
        )?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let words = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();

        let storage = vk::DescriptorType::STORAGE_BUFFER;
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(storage)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::FRAGMENT)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let sets = [device.create_descriptor_set_layout(&info, None)?];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets),
            None,
        )?;
        let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 1 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = device.create_descriptor_pool(&info, None)?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
        let set = device.allocate_descriptor_sets(&info)?[0];
        let range = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
        let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(storage);
        device.update_descriptor_sets(&[write.buffer_info(&range)], &[]);

        let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().flags(flags), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
        let commands = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
        let corner = "vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1";
        let vertex = compile(
            Stage::Vertex,
            &format!("void main() {{ gl_Position = vec4({corner}, 0, 1); }}"),
        );
        Ok(Self { _entry: entry, device, layout, set, commands, words, vertex })
    }

    #[allow(unsafe_op_in_unsafe_fn)]
    unsafe fn draw(&self, fragment: &[u8]) -> ash::prelude::VkResult<[u32; WORDS]> {
        let Self { device, layout, set, commands, words, vertex, .. } = self;
        let stage = |kind, spirv: &[u8]| {
            let code = ash::util::read_spv(&mut Cursor::new(spirv)).unwrap();
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None);
            module.map(|it| {
                vk::PipelineShaderStageCreateInfo::default().stage(kind).module(it).name(c"main")
            })
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, vertex)?,
            stage(vk::ShaderStageFlags::FRAGMENT, fragment)?,
        ];
        let area = [vk::Rect2D::from(vk::Extent2D { width: SIDE, height: SIDE })];
        let viewport = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32)];
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewport).scissors(&area);
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let mut rendering = vk::PipelineRenderingCreateInfo::default();
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .layout(*layout)
            .push_next(&mut rendering);
        let pipelines = device.create_graphics_pipelines(Default::default(), &[info], None);
        let (pipeline, graphics) =
            (pipelines.map_err(|(_, cause)| cause)?[0], vk::PipelineBindPoint::GRAPHICS);

        words.write([0; WORDS]);
        device.begin_command_buffer(*commands, &Default::default())?;
        device.cmd_begin_rendering(
            *commands,
            &vk::RenderingInfo::default().render_area(area[0]).layer_count(1),
        );
        device.cmd_bind_pipeline(*commands, graphics, pipeline);
        device.cmd_bind_descriptor_sets(*commands, graphics, *layout, 0, &[*set], &[]);
        device.cmd_draw(*commands, 3, 1, 0, 0);
        device.cmd_end_rendering(*commands);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::FRAGMENT_SHADER, vk::PipelineStageFlags::HOST);
        device.cmd_pipeline_barrier(*commands, from, to, Default::default(), &[to_host], &[], &[]);
        device.end_command_buffer(*commands)?;
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
        device.queue_submit(device.get_device_queue(0, 0), &[submit], vk::Fence::null())?;
        device.device_wait_idle()?;
        device.destroy_pipeline(pipeline, None);
        Ok(words.read())
    }
}
