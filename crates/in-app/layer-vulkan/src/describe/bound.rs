//! Follows the state commands of a stream, to know what each draw has bound.

use std::collections::BTreeMap;
use std::ffi::c_void;

use drawscope_capture::DrawKind;

use super::Catalog;
use super::fixed::Fixed;
use crate::stream::Stream;
use crate::track::{
    BufferPart, Object, Objects, Pipeline, Recipe, SetContents, SetLayout, ShaderObject, Shared,
};
use crate::vk::{self, Command, ShaderStageFlags as Stages};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BindPoint {
    Graphics,
    Compute,
    RayTracing,
}

impl BindPoint {
    pub fn of_draw(kind: DrawKind) -> Self {
        match kind {
            DrawKind::Draw | DrawKind::MeshTasks => Self::Graphics,
            DrawKind::Dispatch => Self::Compute,
            DrawKind::TraceRays => Self::RayTracing,
        }
    }

    fn stages(self) -> Stages {
        match self {
            Self::Graphics => Stages::ALL_GRAPHICS | Stages::TASK_EXT | Stages::MESH_EXT,
            Self::Compute => Stages::COMPUTE,
            Self::RayTracing => {
                Stages::RAYGEN_KHR
                    | Stages::ANY_HIT_KHR
                    | Stages::CLOSEST_HIT_KHR
                    | Stages::MISS_KHR
                    | Stages::INTERSECTION_KHR
                    | Stages::CALLABLE_KHR
            }
        }
    }
}

/// Older commands name a bind point and newer ones name stages; stages can stand for both.
fn stages_of(point: vk::PipelineBindPoint) -> Stages {
    match point {
        vk::PipelineBindPoint::GRAPHICS => Stages::VERTEX,
        vk::PipelineBindPoint::COMPUTE => Stages::COMPUTE,
        vk::PipelineBindPoint::RAY_TRACING_KHR => Stages::RAYGEN_KHR,
        _ => Stages(0),
    }
}

#[derive(Clone)]
pub enum SetSource {
    Allocated { set: vk::DescriptorSet, dynamic_offsets: Vec<u32> },
    Pushed(Shared<SetContents>),
    InBuffer { layout: Shared<SetLayout>, address: u64 },
}

#[derive(Default)]
struct Point {
    pipeline: Option<Shared<Pipeline>>,
    /// By stage bit.
    shaders: BTreeMap<u32, Shared<ShaderObject>>,
    sets: BTreeMap<u32, SetSource>,
}

#[derive(Default)]
pub struct Bound {
    points: [Point; 3],
    descriptor_buffers: Vec<u64>,
    feedback_buffers: BTreeMap<u32, (vk::Buffer, u64, u64)>,
    pub push_constants: Vec<u8>,
    pub vertex_buffers: BTreeMap<u32, (vk::Buffer, u64)>,
    pub index_buffer: Option<(vk::Buffer, u64, vk::IndexType)>,
    pub fixed: Fixed,
}

impl Bound {
    pub fn pipeline(&self, point: BindPoint, catalog: &mut Catalog) -> Option<Shared<Pipeline>> {
        let Point { pipeline, shaders, .. } = &self.points[point as usize];
        pipeline.clone().or_else(|| {
            (!shaders.is_empty()).then(|| catalog.combine(shaders.values().cloned().collect()))
        })
    }

    pub fn sets(&self, point: BindPoint) -> &BTreeMap<u32, SetSource> {
        &self.points[point as usize].sets
    }

    fn points(&mut self, stages: Stages) -> impl Iterator<Item = &mut Point> {
        let all = [BindPoint::Graphics, BindPoint::Compute, BindPoint::RayTracing];
        self.points
            .iter_mut()
            .zip(all)
            .filter(move |(_, point)| stages.intersects(point.stages()))
            .map(|(point, _)| point)
    }

    pub fn take(&mut self, objects: &Objects, stream: &Stream, command: Command) {
        let set_layout =
            |layout, set: u32| stream.layouts.get(&layout)?.sets.get(set as usize)?.clone();
        // These commands exist in two versions, whose arguments have the same names.
        macro_rules! both_versions {
            (bind_sets: $it:expr, $stages:expr) => {{
                let mut offsets =
                    vk::slice($it.p_dynamic_offsets, $it.dynamic_offset_count).iter().copied();
                for (number, set) in ($it.first_set..)
                    .zip(vk::slice($it.p_descriptor_sets, $it.descriptor_set_count))
                {
                    let count =
                        objects.sets.get(*set).map_or(0, |set| set.lock().layout.dynamic_count);
                    let dynamic_offsets = offsets.by_ref().take(count as usize).collect();
                    self.bind_set(
                        $stages,
                        number,
                        Some(SetSource::Allocated { set: *set, dynamic_offsets }),
                    );
                }
            }};
            (push_set: $it:expr, $stages:expr) => {
                self.push_set($stages, $it.set, set_layout($it.layout, $it.set), |contents| {
                    vk::slice($it.p_descriptor_writes, $it.descriptor_write_count)
                        .iter()
                        .for_each(|write| contents.write(write));
                })
            };
            (push_template: $it:expr) => {
                if let Some(template) = stream.templates.get(&$it.descriptor_update_template) {
                    self.push_set(
                        stages_of(template.bind_point),
                        $it.set,
                        set_layout($it.layout, $it.set),
                        |contents| {
                            contents.write_entries(&template.entries, $it.p_data);
                        },
                    );
                }
            };
            (set_offsets: $it:expr, $stages:expr) => {{
                let places = vk::slice($it.p_buffer_indices, $it.set_count)
                    .iter()
                    .zip(vk::slice($it.p_offsets, $it.set_count));
                for (number, (buffer, offset)) in ($it.first_set..).zip(places) {
                    let source = (set_layout($it.layout, number)
                        .zip(self.descriptor_buffers.get(*buffer as usize)))
                    .map(|(layout, base)| SetSource::InBuffer { layout, address: base + offset });
                    self.bind_set($stages, number, source);
                }
            }};
        }
        // SAFETY: the command is on a tape, and each info is required.
        unsafe {
            match command {
                Command::BindPipeline(it) => self.bind_pipeline(
                    stages_of(it.pipeline_bind_point),
                    objects.pipelines.get(it.pipeline),
                ),
                Command::BindShadersEXT(it) => {
                    let shaders = vk::slice(it.p_shaders, it.stage_count);
                    for (index, stage) in vk::slice(it.p_stages, it.stage_count).iter().enumerate()
                    {
                        self.bind_shader(
                            *stage,
                            shaders.get(index).and_then(|shader| objects.shaders.get(*shader)),
                        );
                    }
                }
                Command::BindDescriptorSets(it) => {
                    both_versions!(bind_sets: it, stages_of(it.pipeline_bind_point))
                }
                Command::BindDescriptorSets2(it) => {
                    let it = &*it.p_bind_descriptor_sets_info;
                    both_versions!(bind_sets: it, it.stage_flags);
                }
                Command::PushDescriptorSet(it) => {
                    both_versions!(push_set: it, stages_of(it.pipeline_bind_point))
                }
                Command::PushDescriptorSet2(it) => {
                    let it = &*it.p_push_descriptor_set_info;
                    both_versions!(push_set: it, it.stage_flags);
                }
                Command::PushDescriptorSetWithTemplate(it) => both_versions!(push_template: it),
                Command::PushDescriptorSetWithTemplate2(it) => {
                    both_versions!(push_template: *it.p_push_descriptor_set_with_template_info)
                }
                Command::BindDescriptorBuffersEXT(it) => {
                    self.descriptor_buffers = vk::slice(it.p_binding_infos, it.buffer_count)
                        .iter()
                        .map(|info| info.address)
                        .collect();
                }
                Command::SetDescriptorBufferOffsetsEXT(it) => {
                    both_versions!(set_offsets: it, stages_of(it.pipeline_bind_point))
                }
                Command::SetDescriptorBufferOffsets2EXT(it) => {
                    let it = &*it.p_set_descriptor_buffer_offsets_info;
                    both_versions!(set_offsets: it, it.stage_flags);
                }
                Command::BindResourceHeapEXT(_) => {
                    self.points.iter_mut().for_each(|point| point.sets.clear())
                }
                Command::PushConstants(it) => self.push(it.offset, it.p_values, it.size),
                Command::PushConstants2(it) => {
                    let it = &*it.p_push_constants_info;
                    self.push(it.offset, it.p_values, it.size);
                }
                Command::BindIndexBuffer(it) => {
                    self.index_buffer = Some((it.buffer, it.offset, it.index_type))
                }
                Command::BindIndexBuffer2(it) => {
                    self.index_buffer = Some((it.buffer, it.offset, it.index_type))
                }
                Command::BindVertexBuffers(it) => {
                    self.bind_vertices(
                        it.first_binding,
                        vk::slice(it.p_buffers, it.binding_count),
                        vk::slice(it.p_offsets, it.binding_count),
                    );
                }
                Command::BindVertexBuffers2(it) => {
                    self.bind_vertices(
                        it.first_binding,
                        vk::slice(it.p_buffers, it.binding_count),
                        vk::slice(it.p_offsets, it.binding_count),
                    );
                    self.fixed.take(command);
                }
                Command::BindTransformFeedbackBuffersEXT(it) => {
                    let (offsets, sizes) = (
                        vk::slice(it.p_offsets, it.binding_count),
                        vk::slice(it.p_sizes, it.binding_count),
                    );
                    for (index, buffer) in
                        vk::slice(it.p_buffers, it.binding_count).iter().enumerate()
                    {
                        let size = sizes.get(index).copied().unwrap_or(vk::WHOLE_SIZE);
                        self.feedback_buffers.insert(
                            it.first_binding + index as u32,
                            (*buffer, offsets[index], size),
                        );
                    }
                }
                _ => self.fixed.take(command),
            }
        }
    }

    /// The buffer ranges that beginning or ending transform feedback lets the pass write.
    pub fn feedback_writes(&self, objects: &Objects, command: Command) -> Vec<BufferPart> {
        let written: Vec<_> = match command {
            Command::BeginTransformFeedbackEXT(_) => {
                self.feedback_buffers.values().copied().collect()
            }
            // SAFETY: the command is on a tape.
            Command::EndTransformFeedbackEXT(it) => unsafe {
                let offsets = vk::slice(it.p_counter_buffer_offsets, it.counter_buffer_count)
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(0));
                vk::slice(it.p_counter_buffers, it.counter_buffer_count)
                    .iter()
                    .zip(offsets)
                    .map(|(buffer, offset)| (*buffer, offset, 4))
                    .collect()
            },
            _ => Vec::new(),
        };
        let resolve = |(buffer, offset, size)| {
            objects.buffers.get(buffer).map(|buffer| (buffer.clone(), buffer.clamp(offset, size)))
        };
        written.into_iter().filter_map(resolve).collect()
    }

    fn bind_pipeline(&mut self, stages: Stages, pipeline: Option<Shared<Pipeline>>) {
        if let Some(Recipe::Graphics(parts)) = pipeline.as_ref().map(|pipeline| &pipeline.recipe) {
            self.fixed.bind(parts);
        }
        for point in self.points(stages) {
            point.shaders.clear();
            point.pipeline = pipeline.clone();
        }
    }

    fn bind_shader(&mut self, stage: Stages, shader: Option<Shared<ShaderObject>>) {
        for point in self.points(stage) {
            point.pipeline = None;
            point.shaders.remove(&stage.0);
            point.shaders.extend(shader.clone().map(|shader| (stage.0, shader)));
        }
    }

    fn bind_set(&mut self, stages: Stages, number: u32, source: Option<SetSource>) {
        for point in self.points(stages) {
            point.sets.remove(&number);
            point.sets.extend(source.clone().map(|source| (number, source)));
        }
    }

    /// A push changes only the descriptors that it names.
    fn push_set(
        &mut self,
        stages: Stages,
        number: u32,
        layout: Option<Shared<SetLayout>>,
        write: impl Fn(&mut SetContents),
    ) {
        for point in self.points(stages) {
            let before = point.sets.remove(&number);
            let Some(layout) = &layout else { continue };
            let mut contents = match before {
                Some(SetSource::Pushed(before)) if before.layout.is_defined_like(layout) => {
                    (**before).clone()
                }
                _ => SetContents::new(layout.clone()),
            };
            write(&mut contents);
            point.sets.insert(number, SetSource::Pushed(Object::new(contents)));
        }
    }

    unsafe fn push(&mut self, offset: u32, values: *const c_void, size: u32) {
        // SAFETY: the caller passes a taped command's values.
        let (start, values) = (offset as usize, unsafe { vk::slice(values.cast::<u8>(), size) });
        self.push_constants.resize(self.push_constants.len().max(start + values.len()), 0);
        self.push_constants[start..][..values.len()].copy_from_slice(values);
    }

    fn bind_vertices(&mut self, first: u32, buffers: &[vk::Buffer], offsets: &[u64]) {
        self.vertex_buffers
            .extend((first..).zip(buffers.iter().copied().zip(offsets.iter().copied())));
    }
}
