//! Ray tracing.

use vk::AccelerationStructureTypeKHR as Level;

use crate::kit::*;

const RAY_GENERATION: &str = "
    #extension GL_EXT_ray_tracing : require
    layout(binding = 0) buffer Hits { uint hits[]; };
    layout(binding = 1) uniform accelerationStructureEXT world;
    layout(location = 0) rayPayloadEXT uint score;
    void main() {
        vec3 origin = vec3((gl_LaunchIDEXT.xy + vec2(0.3, 0.4)) / 8, -1);
        traceRayEXT(world, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, origin, 0, vec3(0, 0, 1), 2, 0);
        hits[8 * gl_LaunchIDEXT.y + gl_LaunchIDEXT.x] += score;
    }";

fn scoring(score: u32) -> String {
    format!(
        "#extension GL_EXT_ray_tracing : require
        layout(location = 0) rayPayloadInEXT uint score;
        void main() {{ score = {score}; }}"
    )
}

/// Each frame rebuilds the top level over one triangle, and traces 8 by 4 rays at it.
pub unsafe fn ray_tracing() -> Result<()> {
    let gpu = needs()
        .extension(khr::deferred_host_operations::NAME)
        .extension(khr::acceleration_structure::NAME)
        .extension(khr::ray_tracing_pipeline::NAME)
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true))
        .feature(
            &mut vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default()
                .acceleration_structure(true),
        )
        .feature(
            &mut vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default()
                .ray_tracing_pipeline(true),
        )
        .open()?;
    let world = world(&gpu)?;
    let hits = Slot::storage(gpu.buffer("hits", BufferUsage::STORAGE_BUFFER, &[0u32; 32])?);
    let slots =
        [hits.clone(), Slot { kind: vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, ..hits }];
    let mut layout = gpu.bare_layout(&slots, Default::default())?;
    layout.set = gpu.empty_set(layout.set_layout, &slots, Default::default())?;
    let handles = [world.handle];
    let mut handles =
        vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&handles);
    let writes = writes(layout.set, &slots);
    gpu.update_descriptor_sets(&[writes[0], writes[1].push_next(&mut handles)], &[]);

    let functions = gpu.functions(khr::ray_tracing_pipeline::Device::new);
    let (pipeline, [generate, miss, hit]) = pipeline(&gpu, &functions, layout)?;
    gpu.run(|cmd, _| {
        world.build(cmd);
        gpu.barrier(cmd);
        gpu.bind(cmd, pipeline);
        functions.cmd_trace_rays(cmd, &generate, &miss, &hit, &Default::default(), 8, 4, 1);
    })
}

/// With its shader binding table.
unsafe fn pipeline(
    gpu: &Gpu,
    functions: &khr::ray_tracing_pipeline::Device,
    layout: Layout,
) -> Result<(Pipeline, [vk::StridedDeviceAddressRegionKHR; 3])> {
    let stages = [
        gpu.stage(Shaders::RAYGEN_KHR, RAY_GENERATION)?,
        gpu.stage(Shaders::MISS_KHR, &scoring(1))?,
        gpu.stage(Shaders::CLOSEST_HIT_KHR, &scoring(100))?,
    ];
    let unused = vk::SHADER_UNUSED_KHR;
    let group = vk::RayTracingShaderGroupCreateInfoKHR::default()
        .general_shader(unused)
        .closest_hit_shader(unused)
        .any_hit_shader(unused)
        .intersection_shader(unused);
    let hit = group.ty(vk::RayTracingShaderGroupTypeKHR::TRIANGLES_HIT_GROUP).closest_hit_shader(2);
    let groups = [group.general_shader(0), group.general_shader(1), hit];
    let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(&stages).groups(&groups);
    let info = info.max_pipeline_ray_recursion_depth(1).layout(layout.handle);
    let made = functions.create_ray_tracing_pipelines(
        Default::default(),
        Default::default(),
        &[info],
        None,
    );
    let pipeline = gpu.adopt(made, &stages, vk::PipelineBindPoint::RAY_TRACING_KHR, layout)?;

    let limits: vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'_> = gpu.properties();
    let size = u64::from(limits.shader_group_handle_size);
    let region = |group| -> Result<_> {
        let handle = functions.get_ray_tracing_shader_group_handles(
            pipeline.handle,
            group,
            1,
            size as usize,
        )?;
        let device_address = aligned(gpu, BufferUsage::SHADER_BINDING_TABLE_KHR, &handle)?;
        Ok(vk::StridedDeviceAddressRegionKHR { device_address, stride: size, size })
    };
    Ok((pipeline, [region(0)?, region(1)?, region(2)?]))
}

/// Puts the bytes at an address that is aligned for any use here.
unsafe fn aligned(gpu: &Gpu, usage: BufferUsage, bytes: &[u8]) -> Result<u64> {
    let buffer = gpu.scratch(usage | BufferUsage::SHADER_DEVICE_ADDRESS, bytes.len() + 256)?;
    let address = buffer.address.next_multiple_of(256);
    buffer.write((address - buffer.address) as usize, bytes);
    Ok(address)
}

unsafe fn world(gpu: &Gpu) -> Result<Structure> {
    let input = |bytes| -> Result<_> {
        let usage = BufferUsage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        Ok(vk::DeviceOrHostAddressConstKHR { device_address: aligned(gpu, usage, bytes)? })
    };
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(input(cast_slice(&[0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]))?)
        .vertex_stride(12)
        .max_vertex(2)
        .index_type(vk::IndexType::NONE_KHR);
    let geometry = vk::AccelerationStructureGeometryKHR::default();
    let triangles = geometry.geometry(vk::AccelerationStructureGeometryDataKHR { triangles });
    let bottom = Structure::new(gpu, Level::BOTTOM_LEVEL, triangles)?;
    gpu.run_once(|cmd| bottom.build(cmd))?;

    let of_bottom = vk::AccelerationStructureDeviceAddressInfoKHR::default()
        .acceleration_structure(bottom.handle);
    let address = bottom.functions.get_acceleration_structure_device_address(&of_bottom);
    // A VkAccelerationStructureInstanceKHR: no transform, every ray's mask, and the address.
    let identity = [1.0f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let instance =
        [cast_slice(&identity), cast_slice(&[0xff00_0000u32, 0]), bytes_of(&address)].concat();
    let instances =
        vk::AccelerationStructureGeometryInstancesDataKHR::default().data(input(&instance)?);
    let instances = geometry.geometry(vk::AccelerationStructureGeometryDataKHR { instances });
    Structure::new(gpu, Level::TOP_LEVEL, instances.geometry_type(vk::GeometryTypeKHR::INSTANCES))
}

/// An acceleration structure over one primitive.
struct Structure {
    functions: khr::acceleration_structure::Device,
    handle: vk::AccelerationStructureKHR,
    level: Level,
    geometry: [vk::AccelerationStructureGeometryKHR<'static>; 1],
    scratch_address: u64,
}

impl Structure {
    unsafe fn new(
        gpu: &Gpu,
        level: Level,
        geometry: vk::AccelerationStructureGeometryKHR<'static>,
    ) -> Result<Self> {
        let functions = gpu.functions(khr::acceleration_structure::Device::new);
        let geometry = [geometry];
        let build = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(level)
            .geometries(&geometry);
        let (on_device, mut sizes) =
            (vk::AccelerationStructureBuildTypeKHR::DEVICE, Default::default());
        functions.get_acceleration_structure_build_sizes(on_device, &build, &[1], &mut sizes);
        let usage =
            BufferUsage::ACCELERATION_STRUCTURE_STORAGE_KHR | BufferUsage::SHADER_DEVICE_ADDRESS;
        let storage = gpu.scratch(usage, sizes.acceleration_structure_size as usize)?;
        let info =
            vk::AccelerationStructureCreateInfoKHR::default().ty(level).buffer(storage.handle);
        let handle =
            functions.create_acceleration_structure(&info.size(storage.size as u64), None)?;
        let owner = functions.clone();
        gpu.on_drop(move |_| owner.destroy_acceleration_structure(handle, None));
        let scratch = vec![0; sizes.build_scratch_size as usize];
        let scratch_address = aligned(gpu, BufferUsage::STORAGE_BUFFER, &scratch)?;
        Ok(Self { functions, handle, level, geometry, scratch_address })
    }

    unsafe fn build(&self, cmd: vk::CommandBuffer) {
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(self.level)
            .geometries(&self.geometry)
            .dst_acceleration_structure(self.handle)
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address: self.scratch_address });
        let one = vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(1);
        self.functions.cmd_build_acceleration_structures(cmd, &[info], &[&[one]]);
    }
}
