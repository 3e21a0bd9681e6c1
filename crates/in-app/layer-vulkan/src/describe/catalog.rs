//! The objects that the host has been told of in this captured frame.

use drawscope_capture as model;
use drawscope_protocol::{DescriptorSet, Module, Objects, PipelineObject, StageObject, ViewObject};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::driver::Driver;
use crate::track::{
    Buffer, Image, Object, Pipeline, Sampler, ShaderObject, Shared, StageCode, View,
};
use crate::vk::{self, ImageUsageFlags as Usage, ShaderStageFlags as Stages};

/// Each describing method returns the object's id, and queues its description the first time.
#[derive(Default)]
pub struct Catalog {
    pub images: FxHashMap<u64, Shared<Image>>,
    pub views: FxHashMap<u64, Shared<View>>,
    pub buffers: FxHashMap<u64, Shared<Buffer>>,
    pub samplers: FxHashMap<u64, Shared<Sampler>>,
    pub sets: FxHashMap<u64, DescriptorSet>,
    others: FxHashSet<u64>,
    shader_combinations: FxHashMap<Vec<u64>, Shared<Pipeline>>,
    unsent: Objects,
    calls: u64,
}

impl Catalog {
    /// Returns the first of `count` ids.
    pub fn take_call_ids(&mut self, count: u64) -> u64 {
        self.calls += count;
        self.calls - count + 1
    }

    pub fn take_unsent(&mut self, driver: &Driver) -> Objects {
        let mut unsent = std::mem::take(&mut self.unsent);
        for described in &mut unsent.images {
            described.gpu_bytes = Image::memory_size(&self.images[&described.id], driver);
        }
        unsent
    }

    pub fn buffer(&mut self, buffer: &Shared<Buffer>) -> u64 {
        let id = buffer.id();
        if self.buffers.insert(id, buffer.clone()).is_none() {
            self.unsent.buffers.push(model::Buffer {
                id,
                name: buffer.identity.name(),
                size: Some(buffer.size),
            });
        }
        id
    }

    pub fn image(&mut self, image: &Shared<Image>) -> u64 {
        let (id, shape) = (image.id(), image.shape);
        if self.images.insert(id, image.clone()).is_none() {
            self.unsent.images.push(model::Image {
                id,
                name: image.identity.name(),
                format: shape.format.short_name(),
                width: shape.extent.width,
                height: shape.extent.height,
                depth: shape.extent.depth,
                layers: shape.layers,
                mips: shape.mips,
                samples: shape.samples.0,
                is_target: image.app_usage.intersects(
                    Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT | Usage::STORAGE,
                ),
                is_transient: image.app_usage.contains(Usage::TRANSIENT_ATTACHMENT),
                is_external: image.is_external || image.is_presentable,
                ..model::Image::default()
            });
        }
        id
    }

    pub fn view(&mut self, view: &Shared<View>) -> u64 {
        let id = view.id();
        if self.views.insert(id, view.clone()).is_none() {
            let image_id = self.image(&view.image);
            let described = model::View {
                name: view.identity.name(),
                kind: view.kind.to_string(),
                format: view.format.short_name(),
                base_mip: view.range.base_mip_level,
                mips: view.range.level_count,
                base_layer: view.range.base_array_layer,
                layers: view.range.layer_count,
                swizzle: swizzle(&view.swizzle),
            };
            let is_stencil = view.range.aspect_mask == vk::ImageAspectFlags::STENCIL;
            self.unsent.views.push(ViewObject { id, image_id, view: described, is_stencil });
        }
        id
    }

    pub fn sampler(&mut self, sampler: &Shared<Sampler>) -> u64 {
        if self.samplers.insert(sampler.id(), sampler.clone()).is_none() {
            self.unsent.samplers.push((
                sampler.id(),
                model::Sampler { name: sampler.identity.name(), ..sampler.described.clone() },
            ));
        }
        sampler.id()
    }

    pub fn set(&mut self, set: DescriptorSet) {
        self.sets.insert(set.id, set.clone());
        self.unsent.sets.push(set);
    }

    pub fn pipeline(&mut self, pipeline: &Shared<Pipeline>) -> u64 {
        let id = pipeline.id();
        if self.others.insert(id) {
            let stages = pipeline.stages.iter().filter_map(|code| self.stage(code)).collect();
            let layout_id = pipeline.layout.as_ref().map(|layout| layout.id());
            self.unsent.pipelines.push(PipelineObject {
                id,
                name: pipeline.identity.name(),
                layout_id,
                stages,
            });
        }
        id
    }

    fn stage(&mut self, code: &StageCode) -> Option<StageObject> {
        if let Some(module) = code.module.as_ref().filter(|module| self.others.insert(module.id()))
        {
            self.unsent.modules.push(Module {
                id: module.id(),
                name: module.identity.name(),
                spirv: module.spirv.clone().into(),
            });
        }
        Some(StageObject {
            stage: stage_of(code.stage)?,
            module_id: code.module.as_ref().map(|module| module.id()),
            entry_point: code.entry_point.clone(),
            specialization: code.specialization.clone(),
        })
    }

    /// One pipeline stands for each combination of shader objects.
    pub fn combine(&mut self, shaders: Vec<Shared<ShaderObject>>) -> Shared<Pipeline> {
        let ids = shaders.iter().map(|shader| shader.id()).collect();
        let combine = || {
            for shader in &shaders {
                shader
                    .code
                    .module
                    .iter()
                    .for_each(|module| module.identity.set_name(shader.identity.name()));
            }
            Object::new(Pipeline::of_shaders(shaders))
        };
        self.shader_combinations.entry(ids).or_insert_with(combine).clone()
    }
}

fn swizzle(mapping: &vk::ComponentMapping) -> Option<String> {
    let letter = |(source, own): (vk::ComponentSwizzle, char)| match source {
        vk::ComponentSwizzle::ZERO => '0',
        vk::ComponentSwizzle::ONE => '1',
        vk::ComponentSwizzle::R => 'r',
        vk::ComponentSwizzle::G => 'g',
        vk::ComponentSwizzle::B => 'b',
        vk::ComponentSwizzle::A => 'a',
        _ => own,
    };
    let text: String = [mapping.r, mapping.g, mapping.b, mapping.a]
        .into_iter()
        .zip("rgba".chars())
        .map(letter)
        .collect();
    (text != "rgba").then_some(text)
}

const STAGES: [(Stages, model::Stage); 14] = [
    (Stages::VERTEX, model::Stage::Vertex),
    (Stages::TESSELLATION_CONTROL, model::Stage::TessellationControl),
    (Stages::TESSELLATION_EVALUATION, model::Stage::TessellationEvaluation),
    (Stages::GEOMETRY, model::Stage::Geometry),
    (Stages::TASK_EXT, model::Stage::Task),
    (Stages::MESH_EXT, model::Stage::Mesh),
    (Stages::FRAGMENT, model::Stage::Fragment),
    (Stages::COMPUTE, model::Stage::Compute),
    (Stages::RAYGEN_KHR, model::Stage::RayGeneration),
    (Stages::ANY_HIT_KHR, model::Stage::AnyHit),
    (Stages::CLOSEST_HIT_KHR, model::Stage::ClosestHit),
    (Stages::MISS_KHR, model::Stage::Miss),
    (Stages::INTERSECTION_KHR, model::Stage::Intersection),
    (Stages::CALLABLE_KHR, model::Stage::Callable),
];

pub fn stage_of(flag: Stages) -> Option<model::Stage> {
    STAGES.iter().find(|(known, _)| *known == flag).map(|(_, stage)| *stage)
}

pub fn stage_flag(stage: model::Stage) -> Stages {
    STAGES.iter().find(|(_, known)| *known == stage).map_or(Stages(0), |(flag, _)| *flag)
}
