//! The commands that are timed, and those that say what a dispatch runs with.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering};

use super::descriptors::{Target, add_writes, bind_point_of};
use crate::device::Device;
use crate::entry::guarded;
use crate::entry::registry::device_of;
use crate::stream::{Account, secondaries};
use crate::tape::{Role, label_of, role};
use crate::trace::{AUTHORS, Author, Call, Effect, Step, now_ns};
use crate::vk::{self, Arguments, Command, Handle, cmd};

/// The starts of the names of the commands that [`follow`] knows.
const FOLLOWED: &[&str] = &[
    "vkCmdDispatch",
    "vkCmdDraw",
    "vkCmdTraceRays",
    "vkCmdBeginRender",
    "vkCmdEndRender",
    "vkCmdExecuteCommands",
    "vkCmdBindPipeline",
    "vkCmdBindShaders",
    "vkCmdBindDescriptorSets",
    "vkCmdPushConstants",
    "vkCmdPushDescriptorSet",
    "vkCmdBeginDebugUtilsLabel",
    "vkCmdEndDebugUtilsLabel",
    "vkCmdInsertDebugUtilsLabel",
    "vkCmdDebugMarker",
];

/// Both count in the order of recording, over the whole process.
static DISPATCHES: AtomicU64 = AtomicU64::new(0);
static PASSES: AtomicU64 = AtomicU64::new(0);

pub fn find(name: &CStr) -> vk::VoidFunction {
    let is_followed = FOLLOWED.iter().any(|start| name.to_bytes().starts_with(start.as_bytes()));
    vk::recording_entry::<Follower>(name).filter(|_| is_followed)
}

pub struct Follower;

impl vk::Recorder for Follower {
    #[inline]
    unsafe fn record<A: Arguments>(buffer: vk::CommandBuffer, arguments: A) {
        // SAFETY: the app's call is valid, and gives it sole use of the buffer.
        guarded(|| unsafe {
            let followed = AUTHORS.write(buffer, |device, author| {
                let record = || arguments.call(&device.driver.table, buffer);
                follow(&Recording { device, buffer, record: &record }, author, arguments.command());
            });
            followed.unwrap_or_else(|| arguments.call(&device_of(buffer.0).driver.table, buffer));
        });
    }
}

/// One command of the app's, whose pointers are valid.
struct Recording<'a> {
    device: &'a Device,
    buffer: vk::CommandBuffer,
    /// Passes it to the driver.
    record: &'a dyn Fn(),
}

/// The command's type is known where this is used, so it folds away to the one branch it takes.
#[inline(always)]
unsafe fn follow(it: &Recording, author: &mut Author, command: Command) {
    use Command::*;
    // SAFETY: the command is valid.
    unsafe {
        author.expect(|| Effect::of(command));
        match command {
            Dispatch(of) => it.dispatch(
                author,
                "vkCmdDispatch",
                Some([of.group_count_x, of.group_count_y, of.group_count_z]),
                None,
            ),
            DispatchBase(of) => {
                let (groups, base) = (
                    [of.group_count_x, of.group_count_y, of.group_count_z],
                    [of.base_group_x, of.base_group_y, of.base_group_z],
                );
                it.dispatch(author, "vkCmdDispatchBase", Some(groups), Some(base));
            }
            DispatchIndirect(_) => it.dispatch(author, "vkCmdDispatchIndirect", None, None),
            TraceRaysKHR(of) => author
                .time(Step::TraceRays { size: Some([of.width, of.height, of.depth]) }, it.record),
            TraceRaysIndirectKHR(_) | TraceRaysIndirect2KHR(_) => {
                author.time(Step::TraceRays { size: None }, it.record)
            }
            BeginRenderPass(cmd::BeginRenderPass { p_render_pass_begin: info, .. })
            | BeginRenderPass2(cmd::BeginRenderPass2 { p_render_pass_begin: info, .. }) => {
                it.begin_pass(
                    author,
                    "vkCmdBeginRenderPass",
                    (**info).render_area,
                    Default::default(),
                );
            }
            BeginRendering(of) => {
                let info = &*of.p_rendering_info;
                it.begin_pass(author, "vkCmdBeginRendering", info.render_area, info.flags);
            }
            BindPipeline(of) => it.bind_pipeline(author, of),
            BindShadersEXT(of) => it.bind_shaders(author, of),
            BindDescriptorSets(of) => it.bind_sets(of),
            BindDescriptorSets2(of) => {
                let info = &*of.p_bind_descriptor_sets_info;
                it.bind_sets(&cmd::BindDescriptorSets {
                    pipeline_bind_point: bind_point_of(info.stage_flags),
                    layout: info.layout,
                    first_set: info.first_set,
                    descriptor_set_count: info.descriptor_set_count,
                    p_descriptor_sets: info.p_descriptor_sets,
                    dynamic_offset_count: info.dynamic_offset_count,
                    p_dynamic_offsets: info.p_dynamic_offsets,
                });
            }
            PushConstants(of) => {
                it.push_constants(of.stage_flags, of.offset, vk::slice(of.p_values.cast(), of.size))
            }
            PushConstants2(of) => {
                let info = &*of.p_push_constants_info;
                it.push_constants(
                    info.stage_flags,
                    info.offset,
                    vk::slice(info.p_values.cast(), info.size),
                );
            }
            PushDescriptorSet(of) => it.push_set(
                of.pipeline_bind_point,
                of.set,
                vk::slice(of.p_descriptor_writes, of.descriptor_write_count),
            ),
            PushDescriptorSet2(of) => {
                let info = &*of.p_push_descriptor_set_info;
                it.push_set(
                    bind_point_of(info.stage_flags),
                    info.set,
                    vk::slice(info.p_descriptor_writes, info.descriptor_write_count),
                );
            }
            _ => {
                (it.record)();
                note(author, command);
            }
        }
    }
}

/// For the commands that get no slice.
#[inline(always)]
unsafe fn note(author: &mut Author, command: Command) {
    let script = &mut author.script;
    // SAFETY: the command is valid, and the app may not record the buffers that it executes.
    unsafe {
        match role(command) {
            Role::Draw | Role::MeshTasks => script.tally.draws += 1,
            Role::EndPass => author.end_pass(),
            Role::BeginLabel => {
                script.steps.push(Step::BeginLabel(
                    vk::string(label_of(command)).unwrap_or_default().into(),
                ));
            }
            Role::EndLabel => script.steps.push(Step::EndLabel),
            Role::InsertLabel => script.ends_frame |= Account::is_frame_end(label_of(command)),
            Role::Execute => {
                let scripts = secondaries(command)
                    .iter()
                    .filter_map(|it| AUTHORS.read(*it)?.finished.as_ref());
                scripts.for_each(|script| author.execute(script));
            }
            _ => {}
        }
    }
}

impl Recording<'_> {
    #[inline]
    fn timed(&self) -> [u64; 2] {
        let start_ns = now_ns();
        (self.record)();
        [start_ns, now_ns()]
    }

    #[inline]
    fn call(&self) -> Call {
        let [start_ns, end_ns] = self.timed();
        Call::between(start_ns, end_ns)
    }

    fn dispatch(
        &self,
        author: &mut Author,
        name: &'static str,
        groups: Option<[u32; 3]>,
        base: Option<[u32; 3]>,
    ) {
        let id = DISPATCHES.fetch_add(1, Ordering::Relaxed);
        let [start_ns, end_ns] = author.dispatch(id, groups, || self.timed());
        let mut call = Call::between(start_ns, end_ns);
        let mut event = call.named(name);
        event
            .pointer("device", self.device.driver.handle.raw())
            .pointer("commandBuffer", self.buffer.raw());
        if let Some([x, y, z]) = groups {
            event.uint("groupCountX", x).uint("groupCountY", y).uint("groupCountZ", z);
        }
        event.uint("dispatchId", id);
        if let Some([x, y, z]) = base {
            event.uint("baseGroupX", x).uint("baseGroupY", y).uint("baseGroupZ", z);
        }
    }

    fn begin_pass(
        &self,
        author: &mut Author,
        name: &'static str,
        area: vk::Rect2D,
        flags: vk::RenderingFlags,
    ) {
        let mut id = None;
        author.begin_pass(|| *id.insert(PASSES.fetch_add(1, Ordering::Relaxed)), area, flags);
        let mut call = self.call();
        let mut event = call.named(name);
        event.pointer("commandBuffer", self.buffer.raw());
        id.map(|id| event.uint("passId", id));
    }

    fn bind_pipeline(&self, author: &mut Author, of: &cmd::BindPipeline) {
        (self.call().named("vkCmdBindPipeline"))
            .pointer("commandBuffer", self.buffer.raw())
            .pointer("pipeline", of.pipeline.raw())
            .uint("pipelineBindPoint", of.pipeline_bind_point.0 as u32);
        if of.pipeline_bind_point == vk::PipelineBindPoint::COMPUTE {
            self.use_program(author, of.pipeline.raw());
        }
    }

    /// A compute shader object stands in for a pipeline.
    unsafe fn bind_shaders(&self, author: &mut Author, of: &cmd::BindShadersEXT) {
        // SAFETY: passed on to the caller. No shaders at all means that the stages are unbound.
        let (stages, shaders) = unsafe {
            (vk::slice(of.p_stages, of.stage_count), vk::slice(of.p_shaders, of.stage_count))
        };
        let Some(index) = stages.iter().position(|it| *it == vk::ShaderStageFlags::COMPUTE) else {
            return (self.record)();
        };
        let shader = shaders.get(index).map_or(0, |it| it.raw());
        (self.call().named("vkCmdBindShadersEXT"))
            .pointer("commandBuffer", self.buffer.raw())
            .pointer("pipeline", shader);
        self.use_program(author, shader);
    }

    fn use_program(&self, author: &mut Author, handle: u64) {
        author
            .script
            .steps
            .push(Step::Program(self.device.tracer().programs.read().get(&handle).cloned()));
    }

    unsafe fn bind_sets(&self, of: &cmd::BindDescriptorSets) {
        // SAFETY: passed on to the caller.
        let (sets, offsets) = unsafe {
            (
                vk::slice(of.p_descriptor_sets, of.descriptor_set_count),
                vk::slice(of.p_dynamic_offsets.cast::<u8>(), 4 * of.dynamic_offset_count),
            )
        };
        let (mut call, bind_point) = (self.call(), of.pipeline_bind_point.0 as u32);
        let mut event = call.named("vkCmdBindDescriptorSets");
        event
            .pointer("device", self.device.driver.handle.raw())
            .pointer("commandBuffer", self.buffer.raw());
        event.uint("pipelineBindPoint", bind_point).uint("firstSet", of.first_set);
        event
            .uint("descriptorSetCount", of.descriptor_set_count)
            .uint("dynamicOffsetCount", of.dynamic_offset_count);
        if !offsets.is_empty() {
            event.hex("pDynamicOffsets", offsets);
        }
        drop(event);
        for (index, set) in (0u32..).zip(sets) {
            (call.detail("vkCmdBindDescriptorSets-ds"))
                .pointer("commandBuffer", self.buffer.raw())
                .uint("pipelineBindPoint", bind_point)
                .uint("firstSet", of.first_set)
                .pointer("dstSet", set.raw())
                .uint("index", index);
        }
    }

    fn push_constants(&self, stages: vk::ShaderStageFlags, offset: u32, values: &[u8]) {
        (self.call().named("vkCmdPushConstants"))
            .pointer("device", self.device.driver.handle.raw())
            .pointer("commandBuffer", self.buffer.raw())
            .uint("stageFlags", stages.0)
            .uint("offset", offset)
            .uint("size", values.len() as u64)
            .hex("pValues", values);
    }

    unsafe fn push_set(
        &self,
        bind_point: vk::PipelineBindPoint,
        set: u32,
        writes: &[vk::WriteDescriptorSet],
    ) {
        let (mut call, target) = (self.call(), Target::Pushed(self.buffer, bind_point, set));
        target.annotate(&mut call.named("vkCmdPushDescriptorSet"));
        // SAFETY: passed on to the caller.
        writes.iter().for_each(|write| unsafe { add_writes(&mut call, target, write) });
    }
}
