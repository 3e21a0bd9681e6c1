//! Joins the entries of pysdp's per-draw files into draws.

use std::collections::BTreeMap;
use std::path::Path;

use drawscope_capture::{
    Arguments, Attachment, Call, Draw, Image, IndexBuffer, Label, Stage, VertexBuffer,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::{self, Entry, Envelope};
use crate::error::{Result, counted, quoted};
use crate::import::counters::{self, CounterColumns};
use crate::import::draws::{self, PassRuns, SourceId, Surroundings};
use crate::import::images::{attachment_role, format_of_name};
use crate::import::listing::name_of;
use crate::pysdp_names::STAGES;

/// A snapshot as its JSON tells it, before any asset is read.
#[derive(Default)]
pub(super) struct Draft {
    pub draws: Vec<Draw>,
    /// One for each draw.
    pub links: Vec<Links>,
    pub pipelines: BTreeMap<u64, PipelineDraft>,
    pub images: BTreeMap<u64, Image>,
    pub counters: CounterColumns,
    pub passes: PassRuns,
    pub notes: Vec<String>,
    by_api_id: FxHashMap<SourceId, usize>,
    by_dc_id: FxHashMap<SourceId, usize>,
}

#[derive(Default)]
pub(super) struct Links {
    pub image_ids: Vec<u64>,
    /// The base name, in lower case.
    pub mesh_file: Option<String>,
    /// Its pass in a folder that drawscope exported.
    pub exported_pass: Option<u32>,
}

#[derive(Default)]
pub(super) struct PipelineDraft {
    pub layout_id: Option<u64>,
    /// The module's id and the entry point.
    pub stages: BTreeMap<Stage, (u64, Option<String>)>,
}

impl Draft {
    /// Reads the file that lists the draws.
    pub fn begin(path: &Path) -> Result<(Self, Envelope)> {
        let (mut draft, mut ids) = (Self::default(), Vec::new());
        let envelope = entries::read(path, &mut |entry| {
            ids.push(draft.add_draw(entry)?);
            Ok(())
        })?;
        draws::assign_ids(&mut draft.draws, &ids);
        if let Some(stated) = envelope.total_dc_count.filter(|count| *count != ids.len() as u64) {
            let (file, listed) = (name_of(path), counted(ids.len(), "draw"));
            draft.notes.push(format!("{file} lists {listed}, but its total_dc_count is {stated}."));
        }
        Ok((draft, envelope))
    }

    /// Reads one of the files that add to the draws.
    pub fn join(&mut self, path: &Path) -> Result<()> {
        let (mut seen, mut strays) = (FxHashSet::default(), Vec::new());
        entries::read(path, &mut |entry| {
            let (id, positions) = match SourceId::parse(&entry.api_id.0)? {
                Some(id) => (id, &self.by_api_id),
                None => (SourceId::parse(&entry.dc_id.0)?.ok_or(NO_ID)?, &self.by_dc_id),
            };
            match positions.get(&id).copied() {
                Some(position) if seen.insert(position) => self.add_details(position, entry),
                Some(_) => Err(format!("draw {id} appears twice")),
                None => {
                    strays.push(id);
                    Ok(())
                }
            }
        })?;
        if let Some(first) = strays.first() {
            let (file, strays) = (name_of(path), counted(strays.len(), "draw"));
            self.notes.push(format!(
                "Left out of {file}: {strays} that the draw list does not have, such as {first}."
            ));
        }
        Ok(())
    }

    fn add_draw(&mut self, mut entry: Entry<'_>) -> Result<SourceId, String> {
        let position = self.draws.len();
        let dc_id = SourceId::parse(&entry.dc_id.0)?;
        let id = SourceId::parse(&entry.api_id.0)?.or(dc_id.clone()).ok_or(NO_ID)?;
        if let Some(earlier) = self.by_api_id.insert(id.clone(), position) {
            return Err(format!("draw {id} appears twice; it is also entry {}", earlier + 1));
        }
        self.by_dc_id.entry(dc_id.clone().unwrap_or(id.clone())).or_insert(position);

        let name = entry.api_name.trimmed();
        let arguments = draws::without_filler(name, arguments(&entry));
        let mut draw = draws::untimed(name, &entry.parameters.0, arguments);
        draw.dc_id = dc_id.filter(|dc_id| *dc_id != id).map(|dc_id| dc_id.to_string());
        draw.state_calls = state_calls(&entry.setpass.0);
        let mut links = Links::default();
        if let Some(exported) = entry.drawscope.take() {
            (draw.kind, draw.arguments) = (exported.kind, exported.arguments);
            (draw.markers, links.exported_pass) = (exported.markers, exported.pass_id);
            draw.work = exported.work.unwrap_or_default();
            if exported.time.estimate.is_some() || exported.time.reason.is_some() {
                draw.time = exported.time;
            }
        }
        self.passes.place(&mut draw, surroundings(&entry)?);
        self.draws.push(draw);
        self.links.push(links);
        self.add_details(position, entry)?;
        Ok(id)
    }

    fn add_details(&mut self, position: usize, entry: Entry<'_>) -> Result<(), String> {
        self.add_pipeline(position, &entry)?;
        self.add_textures(position, &entry);
        let draw = &mut self.draws[position];
        if let Some(metrics) = entry.metrics.filter(|_| entry.metrics_available != Some(false)) {
            draw.counters = vec![None; self.counters.counters().len()];
            for (name, value) in metrics.0 {
                let column = self.counters.column(&name.0)?;
                if counters::get(&draw.counters, column).is_some() {
                    return Err(format!("the counter {} appears twice", quoted(&name.0)));
                }
                counters::set(&mut draw.counters, column, value.0);
            }
        }
        if !entry.vertex_buffers.0.is_empty() {
            let bound = entry.vertex_buffers.0.iter().filter_map(|buffer| {
                let (binding, offset) = (buffer.binding.or_zero(), buffer.offset.or_zero());
                Some(VertexBuffer { binding, buffer_id: buffer.buffer_id.non_zero()?, offset })
            });
            draw.vertex_buffers = bound.collect();
        }
        if let Some(buffer) = &entry.index_buffer
            && let Some(buffer_id) = buffer.buffer_id.non_zero()
            && let Some(index_bytes) = draws::index_bytes(buffer.index_type.trimmed())
        {
            let offset = buffer.offset.or_zero();
            draw.index_buffer = Some(IndexBuffer { buffer_id, offset, index_bytes });
        }
        // The folder in these paths is wrong for both layouts, and could lead anywhere.
        if let Some(name) = entry.mesh_file.trimmed().rsplit(['/', '\\']).find(|n| !n.is_empty()) {
            self.links[position].mesh_file = Some(name.to_lowercase());
        }
        if let Some(written) = entry.label.filter(|label| !label.category.trimmed().is_empty()) {
            draw.label = Some(label(written)?);
        }
        Ok(())
    }

    fn add_pipeline(&mut self, position: usize, entry: &Entry<'_>) -> Result<(), String> {
        let draw = &mut self.draws[position];
        draw.pipeline_id = draw.pipeline_id.or(entry.pipeline_id.non_zero());
        let Some(id) = draw.pipeline_id else { return Ok(()) };
        let pipeline = self.pipelines.entry(id).or_default();
        pipeline.layout_id = pipeline.layout_id.or(entry.layout_id.non_zero());
        for written in &entry.shader_stages.0 {
            let name = written.stage.trimmed();
            let known = STAGES.iter().find(|(stage, long, short)| {
                [stage.as_str(), long, short].iter().any(|known| known.eq_ignore_ascii_case(name))
            });
            let (stage, ..) =
                known.ok_or_else(|| format!("{} is no shader stage", quoted(name)))?;
            let (module_id, entry_point) = pipeline.stages.entry(*stage).or_default();
            *module_id = written.module_id.non_zero().unwrap_or(*module_id);
            if entry_point.is_none() {
                *entry_point = written.entry_point.non_empty();
            }
        }
        Ok(())
    }

    fn add_textures(&mut self, position: usize, entry: &Entry<'_>) {
        for texture in &entry.textures.0 {
            let Some(id) = texture.texture_id.non_zero() else { continue };
            self.images.entry(id).or_insert_with(|| Image {
                id,
                format: format_of_name(&texture.format.0),
                width: texture.width.or_zero(),
                height: texture.height.or_zero(),
                depth: texture.depth.non_zero().unwrap_or(1),
                layers: texture.layers.non_zero().unwrap_or(1),
                mips: texture.levels.or_zero(),
                ..Image::default()
            });
        }
        let described = entry.textures.0.iter().map(|texture| texture.texture_id);
        let ids = entry.texture_ids.0.iter().copied().chain(described);
        self.links[position].image_ids.extend(ids.filter_map(|id| id.non_zero()));
    }
}

const NO_ID: &str = "it has neither an api_id nor a dc_id";

fn arguments(entry: &Entry<'_>) -> Arguments {
    let groups = [entry.group_count_x, entry.group_count_y, entry.group_count_z];
    Arguments {
        vertex_count: entry.vertex_count.0,
        index_count: entry.index_count.0,
        instance_count: entry.instance_count.0,
        first_vertex: entry.first_vertex.0,
        first_index: entry.first_index.0,
        vertex_offset: entry.vertex_offset.0,
        first_instance: entry.first_instance.0,
        draw_count: entry.draw_count.0,
        group_count: groups[0].0.map(|_| groups.map(|count| count.or_zero())),
    }
}

fn state_calls(written: &[entries::StateCall<'_>]) -> Vec<Call> {
    let calls = written.iter().zip(1..).map(|(call, position)| Call {
        id: call.id.0.unwrap_or(position),
        name: call.name.trimmed().to_owned(),
        parameters: call.parameters.0.to_string(),
    });
    calls.collect()
}

fn surroundings(entry: &Entry<'_>) -> Result<Surroundings, String> {
    let targets = &entry.render_targets.0;
    let attachments = targets.iter().zip(0..).map(|(target, position)| {
        let format = format_of_name(&target.format.0);
        Ok(Attachment {
            index: target.attachment_index.0.unwrap_or(position),
            role: attachment_role(&target.attachment_type.0, &format)?,
            view_id: target.resource_id.non_zero(),
            format,
            width: target.width.or_zero(),
            height: target.height.or_zero(),
            ..Attachment::default()
        })
    });
    // The draw's own `render_pass_id` is only the pass that its pipeline was compiled for.
    let begun = targets.iter().find_map(|target| target.renderpass_id.non_zero());
    Ok(Surroundings {
        stretch: (0, 0),
        render_pass_id: begun.or(entry.render_pass_id.non_zero()),
        framebuffer_id: targets.iter().find_map(|target| target.framebuffer_id.non_zero()),
        attachments: attachments.collect::<Result<_, String>>()?,
    })
}

fn label(written: entries::Label<'_>) -> Result<Label, String> {
    Ok(Label {
        category: written.category.trimmed().to_owned(),
        subcategory: written.subcategory.0.into_owned(),
        detail: written.detail.0.into_owned(),
        reason_tags: written.reason_tags.0.into_iter().map(|tag| tag.0.into_owned()).collect(),
        confidence: draws::confidence(written.confidence.0)?,
        // pysdp counts whatever is not from a model as from its rules.
        source: written.label_source.non_empty().unwrap_or_else(|| "rule".to_owned()),
        bottleneck_text: Some(written.bottleneck_text.0.into_owned()).filter(|t| !t.is_empty()),
    })
}
