//! Builds pipelines over a job's resources, and times their dispatches.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::time::Duration;

use ash::vk;
use drawscope_vksp::buffers::Records;
use drawscope_vksp::spirv::Module;
use drawscope_vksp::{Addresses, Launch, Slot};

use super::Gpu;
use super::descriptors::Sets;
use super::memory::Buffer;
use super::resources::{Made, Resources};
use crate::{Error, Job, Result, Shader, cannot};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

pub struct Bench<'a> {
    gpu: &'a Gpu,
    resources: Resources<'a>,
    sets: Sets,
    counters: Option<Buffer>,
}

pub struct Pipeline {
    handle: vk::Pipeline,
    layout: vk::PipelineLayout,
    push_constants: Vec<u8>,
    first_group: [u32; 3],
    groups: [u32; 3],
}

pub struct Timed {
    pub runs_ns: Vec<f64>,
    pub submit: Duration,
    pub wait: Duration,
}

impl<'a> Bench<'a> {
    /// `counters` is the place and the size of a buffer for them.
    pub fn new(
        gpu: &'a Gpu,
        job: &'a Job,
        addresses: Addresses,
        counters: Option<(Slot, u64)>,
    ) -> Result<Self> {
        let resources = Resources::new(gpu, job, addresses)?;
        let storage = |(_, size)| gpu.buffer(size, vk::BufferUsageFlags::STORAGE_BUFFER);
        let buffer = counters.map(storage).transpose()?;
        let extra = counters.zip(buffer).map(|((slot, size), buffer)| {
            (slot, Made::Window { buffer, offset: 0, size, view: vk::BufferView::null() })
        });
        let sets = Sets::new(gpu, job, &resources.made, extra)?;
        Ok(Self { gpu, resources, sets, counters: buffer })
    }

    pub fn read(&self, slots: &BTreeSet<Slot>) -> Result<Records> {
        self.resources.read(slots)
    }

    /// Gives the counters' buffer, and zeroes it.
    pub fn take_counters(&self) -> Result<Vec<u8>> {
        let Some(buffer) = self.counters else { return Ok(Vec::new()) };
        let mut bytes = vec![0; buffer.size as usize];
        self.resources.staging.read(buffer, 0, &mut bytes)?;
        self.resources.staging.write(buffer, 0, &vec![0; bytes.len()])?;
        Ok(bytes)
    }

    pub fn pipeline(&self, module: &Module, shader: &Shader) -> Result<Pipeline> {
        let (gpu, launch) = (self.gpu, &shader.launch);
        let mut push_constants = self.resources.with_own_addresses(launch.push_bytes());
        push_constants.resize(push_constants.len().next_multiple_of(4), 0);
        self.check_limits(shader, push_constants.len())?;
        let (stage_flags, size) = (vk::ShaderStageFlags::COMPUTE, push_constants.len() as u32);
        let ranges = Vec::from_iter((size > 0).then_some(vk::PushConstantRange {
            stage_flags,
            offset: 0,
            size,
        }));
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&self.sets.layouts)
            .push_constant_ranges(&ranges);

        let Launch { first_group, groups, .. } = *launch;
        let data = self.resources.with_own_addresses(launch.specialization_data.clone());
        let entries = launch.specialization.iter().map(|it| vk::SpecializationMapEntry {
            constant_id: it.id,
            offset: it.offset,
            size: it.size as usize,
        });
        let entries: Vec<_> = entries.collect();
        let specialization = vk::SpecializationInfo::default().data(&data).map_entries(&entries);
        let (name, code) =
            (CString::new(&*launch.entry_point).unwrap_or_default(), module.to_words());
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .flags(vk::PipelineShaderStageCreateFlags::from_raw(launch.stage_flags))
            .stage(stage_flags)
            .name(&name)
            .specialization_info(&specialization);
        let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = launch.subgroup_size {
            subgroups.required_subgroup_size = size;
            stage = stage.push_next(&mut subgroups);
        }
        let mut info = vk::ComputePipelineCreateInfo::default();
        if first_group != [0; 3] {
            info.flags = vk::PipelineCreateFlags::DISPATCH_BASE;
        }
        let refused =
            |cause| Error::Cannot(format!("{} cannot compile the shader: VK_{cause:?}", gpu.name));
        // SAFETY: all that the infos point to lives through the calls. The job's shaders are valid.
        unsafe {
            let layout = gpu.own(
                gpu.create_pipeline_layout(&layout, None)?,
                ash::Device::destroy_pipeline_layout,
            );
            let module =
                gpu.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None);
            let module = gpu.own(module.map_err(refused)?, ash::Device::destroy_shader_module);
            let info = info.stage(stage.module(module)).layout(layout);
            let made = gpu.create_compute_pipelines(Default::default(), &[info], None);
            let handle = gpu
                .own(made.map_err(|(_, cause)| refused(cause))?[0], ash::Device::destroy_pipeline);
            Ok(Pipeline { handle, layout, push_constants, first_group, groups })
        }
    }

    fn check_limits(&self, shader: &Shader, push_bytes: usize) -> Result<()> {
        let (gpu, limits, launch) = (self.gpu, &self.gpu.limits, &shader.launch);
        gpu.check(
            "the size of the push constants",
            push_bytes as u64,
            limits.max_push_constants_size,
        )?;
        let size = shader.workgroup_size.unwrap_or([1; 3]).map(u64::from);
        for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
            let end = u64::from(launch.first_group[at]) + u64::from(launch.groups[at]);
            gpu.check(
                format_args!("the group count in {axis}"),
                end,
                limits.max_compute_work_group_count[at],
            )?;
            gpu.check(
                format_args!("the workgroup size in {axis}"),
                size[at],
                limits.max_compute_work_group_size[at],
            )?;
        }
        gpu.check(
            "the workgroup size",
            size.iter().product(),
            limits.max_compute_work_group_invocations,
        )?;

        let Some(size) = launch.subgroup_size else { return Ok(()) };
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut sizes);
        // SAFETY: a plain query, of what belongs to a feature that the device has.
        unsafe { gpu.instance().get_physical_device_properties2(gpu.physical, &mut properties) };
        let (least, most) = (sizes.min_subgroup_size, sizes.max_subgroup_size);
        if (least..=most).contains(&size) {
            return Ok(());
        }
        cannot(format!(
            "the shader needs subgroups of {size}, and {} has {least} to {most}",
            gpu.name
        ))
    }

    /// Runs them one after another, each alone on the queue.
    pub fn time(&self, pipelines: &[&Pipeline], restores: bool) -> Result<Timed> {
        let (gpu, count) = (self.gpu, 2 * pipelines.len() as u32);
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(count);
        let mut ticks = vec![0u64; count as usize];
        // SAFETY: each query is reset, written once, and read after the wait.
        let [submit, wait] = unsafe {
            let pool = gpu.create_query_pool(&info, None)?;
            let stamp = |commands, query| {
                // A software driver writes a timestamp whenever it next gets to it.
                let settle = || gpu.is_software.then(|| gpu.barrier(commands));
                settle();
                gpu.cmd_write_timestamp(
                    commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    pool,
                    query,
                );
                settle();
            };
            let ran = gpu.run(|commands| {
                gpu.cmd_reset_query_pool(commands, pool, 0, count);
                for (query, pipeline) in (0..).step_by(2).zip(pipelines) {
                    if restores {
                        self.resources.restore(commands);
                    }
                    self.bind(commands, pipeline);
                    gpu.barrier(commands);
                    stamp(commands, query);
                    let ([x, y, z], [first_x, first_y, first_z]) =
                        (pipeline.groups, pipeline.first_group);
                    match pipeline.first_group {
                        [0, 0, 0] => gpu.cmd_dispatch(commands, x, y, z),
                        _ => gpu.cmd_dispatch_base(commands, first_x, first_y, first_z, x, y, z),
                    }
                    stamp(commands, query + 1);
                    gpu.barrier(commands);
                }
            });
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            let read = ran.and_then(|times| {
                Ok(gpu.get_query_pool_results(pool, 0, &mut ticks, flags).map(|()| times)?)
            });
            gpu.destroy_query_pool(pool, None);
            read?
        };
        if ticks.iter().all(|it| *it == 0) {
            return cannot("the GPU's clock does not run");
        }
        let mask = u64::MAX >> (64 - gpu.timestamp_bits.min(64));
        let ns = |[start, end]: &[u64; 2]| {
            (end.wrapping_sub(*start) & mask) as f64 * f64::from(gpu.limits.timestamp_period)
        };
        Ok(Timed { runs_ns: ticks.as_chunks().0.iter().map(ns).collect(), submit, wait })
    }

    fn bind(&self, commands: vk::CommandBuffer, pipeline: &Pipeline) {
        let (gpu, sets, pushed) = (self.gpu, &self.sets.handles, &pipeline.push_constants);
        // SAFETY: the buffer is being recorded, and the layout was made from these sets and bytes.
        unsafe {
            gpu.cmd_bind_pipeline(commands, COMPUTE, pipeline.handle);
            if !sets.is_empty() {
                gpu.cmd_bind_descriptor_sets(commands, COMPUTE, pipeline.layout, 0, sets, &[]);
            }
            if !pushed.is_empty() {
                gpu.cmd_push_constants(
                    commands,
                    pipeline.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    pushed,
                );
            }
        }
    }
}
