//! What a draw uses, with the frame's ids and positions followed to the things that they name.

pub use drawscope_assets::UniformValue;
use drawscope_assets::{mesh_statistics, uniform_values};
use drawscope_capture::{
    AttachmentRole, Attribute, BlobSource, CaptureReader, Draw, DriverStatistic, Frame, Image,
    LoadOp, MeshStatistics, Pass, Pipeline, Sampler, ShaderStatistics, Specialization, Stage,
    StoreOp, TextureUsage, View,
};
use serde::Serialize;

use crate::snapshot::Snapshot;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AttachmentDetail {
    pub index: u32,
    pub role: AttachmentRole,
    pub texture_id: Option<u64>,
    pub name: Option<String>,
    pub format: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub samples: Option<u32>,
    pub load: Option<LoadOp>,
    pub store: Option<StoreOp>,
    pub stencil_load: Option<LoadOp>,
    pub stencil_store: Option<StoreOp>,
    pub is_resolve_target: bool,
    pub is_input: bool,
    pub is_read_only: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PipelineDetail {
    pub pipeline_id: u64,
    pub name: Option<String>,
    pub layout_id: Option<u64>,
    /// What the driver compiled it to.
    pub executables: Vec<ExecutableDetail>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ExecutableDetail {
    pub name: String,
    pub stages: Vec<Stage>,
    pub statistics: Vec<DriverStatistic>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ShaderDetail {
    pub stage: Stage,
    /// What `--replace-shader` takes; absent when the code is not known.
    pub shader_id: Option<u64>,
    pub name: Option<String>,
    pub entry_point: Option<String>,
    pub statistics: Option<ShaderStatistics>,
    pub specialization: Vec<Specialization>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TextureDetail {
    pub texture_id: u64,
    pub name: Option<String>,
    pub format: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub depth: Option<u32>,
    pub layers: Option<u32>,
    pub levels: Option<u32>,
    pub gpu_bytes: Option<u64>,
    pub usage: TextureUsage,
    /// Its name in the shader.
    pub variable: Option<String>,
    pub stages: Vec<Stage>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub element: u32,
    pub view: Option<View>,
    pub sampler: Option<Sampler>,
    /// Why the capture does not hold its pixels.
    pub missing: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MeshDetail {
    pub topology: Option<String>,
    pub primitive_restart: bool,
    pub attributes: Vec<Attribute>,
    pub statistics: Option<MeshStatistics>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BufferDetail {
    /// `vertex` or `index`.
    pub role: &'static str,
    pub buffer_id: u64,
    pub name: Option<String>,
    pub size: Option<u64>,
    pub offset: u64,
    pub binding: Option<u32>,
    pub index_bytes: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UniformBlock {
    pub name: Option<String>,
    /// Both are absent for push constants.
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub size: u32,
    pub values: Vec<UniformValue>,
}

pub(super) struct Resources<'a> {
    frame: &'a Frame,
    blobs: &'a CaptureReader,
    draw: &'a Draw,
    /// The draw's own, and one for each thing that could not be read.
    pub notes: Vec<String>,
}

impl<'a> Resources<'a> {
    pub fn of(snapshot: &'a Snapshot, draw: &'a Draw) -> Self {
        Self { frame: &snapshot.frame, blobs: &snapshot.capture, draw, notes: draw.notes.clone() }
    }

    pub fn attachments(&self) -> Vec<AttachmentDetail> {
        let pass = self.draw.pass_id.map(|id| &self.frame.passes[id as usize]);
        attachments_of(self.frame, pass)
    }

    pub fn pipeline(&self) -> Option<PipelineDetail> {
        let pipeline = pipeline_of(self.frame, self.draw)?;
        let executables = pipeline.executables.iter().map(|it| ExecutableDetail {
            name: it.name.clone(),
            stages: it.stages.clone(),
            statistics: it.statistics.clone(),
        });
        Some(PipelineDetail {
            pipeline_id: pipeline.id,
            name: pipeline.name.clone(),
            layout_id: pipeline.layout_id,
            executables: executables.collect(),
        })
    }

    pub fn shaders(&self) -> Vec<ShaderDetail> {
        let stages = pipeline_of(self.frame, self.draw).into_iter().flat_map(|it| &it.stages);
        stages
            .map(|stage| {
                let shader = self.frame.shaders.iter().find(|it| Some(it.id) == stage.shader_id);
                ShaderDetail {
                    stage: stage.stage,
                    shader_id: stage.shader_id,
                    name: shader.and_then(|it| it.name.clone()),
                    entry_point: shader.and_then(|it| it.entry_point.clone()),
                    statistics: shader.and_then(|it| it.statistics.clone()),
                    specialization: stage.specialization.clone(),
                }
            })
            .collect()
    }

    pub fn textures(&self) -> Vec<TextureDetail> {
        let unknown = Image::default();
        let textures = self.draw.textures.iter().map(|at| &self.frame.textures[*at as usize]);
        textures
            .map(|texture| {
                let image = self.image(texture.image_id).unwrap_or(&unknown);
                TextureDetail {
                    texture_id: texture.image_id,
                    name: image.name.clone(),
                    format: known(&image.format),
                    width: known(&image.width),
                    height: known(&image.height),
                    depth: known(&image.depth),
                    layers: known(&image.layers),
                    levels: known(&image.mips),
                    gpu_bytes: image.gpu_bytes,
                    usage: texture.usage,
                    variable: texture.variable.clone(),
                    stages: texture.stages.clone(),
                    set: texture.set,
                    binding: texture.binding,
                    element: texture.element,
                    view: texture.view.clone(),
                    sampler: texture.sampler.clone(),
                    missing: texture.missing.clone(),
                }
            })
            .collect()
    }

    pub fn mesh(&mut self) -> Option<MeshDetail> {
        let mesh = &self.frame.meshes[self.draw.mesh? as usize];
        let statistics = mesh.statistics.or_else(|| {
            let failed = |error| self.notes.push(format!("the mesh could not be read: {error}"));
            mesh_statistics(mesh, self.blobs).map_err(failed).ok()
        });
        Some(MeshDetail {
            topology: known(&mesh.topology),
            primitive_restart: mesh.primitive_restart,
            attributes: mesh.attributes.clone(),
            statistics,
        })
    }

    pub fn buffers(&self) -> Vec<BufferDetail> {
        let bound = |role, buffer_id, offset| {
            let buffer = self.frame.buffers.iter().find(|buffer| buffer.id == buffer_id);
            let (name, size) = buffer.map(|it| (it.name.clone(), it.size)).unwrap_or_default();
            BufferDetail { role, buffer_id, name, size, offset, binding: None, index_bytes: None }
        };
        let vertices = self.draw.vertex_buffers.iter().map(|it| BufferDetail {
            binding: Some(it.binding),
            ..bound("vertex", it.buffer_id, it.offset)
        });
        let indices = self.draw.index_buffer.map(|it| BufferDetail {
            index_bytes: known(&it.index_bytes),
            ..bound("index", it.buffer_id, it.offset)
        });
        vertices.chain(indices).collect()
    }

    pub fn uniforms(&mut self) -> Vec<UniformBlock> {
        let mut blocks = Vec::new();
        for uniforms in &self.draw.uniforms {
            let layout = &self.frame.uniform_layouts[uniforms.layout as usize];
            match self.blobs.blob(&uniforms.data) {
                Ok(data) => blocks.push(UniformBlock {
                    name: layout.name.clone(),
                    set: layout.binding.map(|(set, _)| set),
                    binding: layout.binding.map(|(_, binding)| binding),
                    size: layout.size,
                    values: uniform_values(layout, &data),
                }),
                Err(error) => self.notes.push(format!("uniforms could not be read: {error}")),
            }
        }
        blocks
    }

    fn image(&self, id: u64) -> Option<&'a Image> {
        self.frame.images.iter().find(|image| image.id == id)
    }
}

pub(crate) fn attachments_of(frame: &Frame, pass: Option<&Pass>) -> Vec<AttachmentDetail> {
    let attachments = pass.into_iter().flat_map(|pass| &pass.attachments);
    attachments
        .map(|it| AttachmentDetail {
            index: it.index,
            role: it.role,
            texture_id: it.image_id,
            name: it
                .image_id
                .and_then(|id| frame.images.iter().find(|it| it.id == id)?.name.clone()),
            format: known(&it.format),
            width: known(&it.width),
            height: known(&it.height),
            samples: known(&it.samples),
            load: it.load,
            store: it.store,
            stencil_load: it.stencil_load,
            stencil_store: it.stencil_store,
            is_resolve_target: it.is_resolve_target,
            is_input: it.is_input,
            is_read_only: it.is_read_only,
        })
        .collect()
}

pub(crate) fn pipeline_of<'a>(frame: &'a Frame, draw: &Draw) -> Option<&'a Pipeline> {
    frame.pipelines.iter().find(|pipeline| Some(pipeline.id) == draw.pipeline_id)
}

/// The model has 0 or "" for a size or a format that a source did not give.
fn known<T: Clone + Default + PartialEq>(value: &T) -> Option<T> {
    (*value != T::default()).then(|| value.clone())
}
