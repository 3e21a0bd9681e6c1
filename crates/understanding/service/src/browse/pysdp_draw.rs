//! One draw in the shape that pysdp's scripts and agents read.

use std::collections::{BTreeMap, HashSet};

use drawscope_capture::{Label, Language};
use drawscope_store::{CallRow, StateCall};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::MetricRange;
use crate::code::CodeForm;
use crate::files::Asset;
use crate::show::{DrawDetail, pipeline_of};
use crate::{Result, Service, SnapshotId};

/// Its paths are for the file routes, which make the files from the capture.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DcDetail {
    #[serde(flatten)]
    pub call: CallRow,
    pub label: Option<DcLabel>,
    /// The metrics that it has, with `snapshot_id` and `api_id`.
    pub metrics: Option<Map<String, Value>>,
    pub metric_stats: BTreeMap<String, MetricRange>,
    pub shader_stages: Vec<DcStage>,
    pub textures: Vec<DcTexture>,
    pub render_targets: Vec<DcTarget>,
    pub mesh_file: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DcLabel {
    #[serde(flatten)]
    pub label: Label,
    pub label_source: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DcStage {
    pub pipeline_id: Option<u64>,
    /// With a capital first letter.
    pub stage: String,
    pub module_id: Option<u64>,
    pub entry_point: Option<String>,
    pub file_path: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DcTexture {
    pub texture_id: u64,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub depth: Option<u32>,
    pub format: Option<String>,
    pub layers: Option<u32>,
    pub levels: Option<u32>,
    pub file_path: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DcTarget {
    pub attachment_index: u32,
    pub attachment_type: &'static str,
    pub resource_id: Option<u64>,
    pub renderpass_id: Option<u64>,
    pub framebuffer_id: Option<u64>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub format: Option<String>,
}

impl Service {
    pub fn dc_detail(&self, id: SnapshotId, api_id: u64) -> Result<DcDetail> {
        let snapshot = self.cached_snapshot(id)?;
        let (frame, draw) = (&snapshot.frame, snapshot.draw(api_id)?);
        let reader = self.reader_of(&snapshot)?;
        let detail = DrawDetail::of(&snapshot, &reader, api_id)?;
        let path = |asset| self.asset_path(id, asset);

        let compared = self.compare_metrics(&reader, detail.draw.draw_index)?;
        let values = compared.iter().filter_map(|it| Some((it.key.clone(), json!(it.value?))));
        let ids = [("snapshot_id".to_owned(), id.into()), ("api_id".to_owned(), api_id.into())];
        let metrics: Map<_, _> = ids.into_iter().chain(values).collect();

        let stages = pipeline_of(frame, draw).into_iter().flat_map(|it| &it.stages);
        let shader_stages = stages.map(|it| {
            let shader = frame.shaders.iter().find(|shader| Some(shader.id) == it.shader_id);
            let has = |language| shader.is_some_and(|shader| shader.code_in(language).is_some());
            let forms = [
                (Language::Hlsl, CodeForm::Hlsl),
                (Language::Glsl, CodeForm::Glsl),
                (Language::SpirV, CodeForm::Glsl),
                (Language::Disassembly, CodeForm::Disassembly),
            ];
            let form = forms.into_iter().find(|(language, _)| has(*language));
            let (first, rest) = it.stage.as_str().split_at(1);
            DcStage {
                pipeline_id: draw.pipeline_id,
                stage: first.to_uppercase() + rest,
                module_id: it.shader_id,
                entry_point: shader.and_then(|shader| shader.entry_point.clone()),
                file_path: form
                    .map(|(_, form)| path(Asset::Code { api_id, stage: it.stage, form })),
            }
        });

        let mut seen = HashSet::new();
        let textures = detail.textures.into_iter().enumerate();
        let textures = textures.filter(|(_, it)| seen.insert(it.texture_id)).map(|(index, it)| {
            let has_pixels = !frame.textures[draw.textures[index] as usize].levels.is_empty();
            DcTexture {
                texture_id: it.texture_id,
                width: it.width,
                height: it.height,
                depth: it.depth,
                format: it.format,
                layers: it.layers,
                levels: it.levels,
                file_path: has_pixels.then(|| path(Asset::Texture { api_id, index })),
            }
        });

        let pass = draw.pass_id.map(|id| &frame.passes[id as usize]);
        let render_targets = detail.attachments.into_iter().enumerate().map(|(at, it)| DcTarget {
            attachment_index: it.index,
            attachment_type: it.role.as_str(),
            resource_id: pass.and_then(|pass| pass.attachments[at].view_id),
            renderpass_id: pass.and_then(|pass| pass.render_pass_id),
            framebuffer_id: pass.and_then(|pass| pass.framebuffer_id),
            width: it.width,
            height: it.height,
            format: it.format,
        });

        Ok(DcDetail {
            call: reader.draw_calls([api_id])?.remove(0).call,
            label: detail.label.map(|label| DcLabel { label_source: label.source.clone(), label }),
            metrics: compared.iter().any(|it| it.value.is_some()).then_some(metrics),
            metric_stats: compared.into_iter().map(|it| (it.key, it.range)).collect(),
            shader_stages: shader_stages.collect(),
            textures: textures.collect(),
            render_targets: render_targets.collect(),
            mesh_file: draw.mesh.map(|_| path(Asset::Mesh { api_id })),
        })
    }

    pub fn state_calls(&self, id: SnapshotId, api_id: u64) -> Result<Vec<StateCall>> {
        Ok(self.reader_by_id(id)?.state_calls(api_id)?)
    }
}
