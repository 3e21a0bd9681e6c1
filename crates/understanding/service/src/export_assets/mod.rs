//! Writes a snapshot's shaders, textures, meshes and images as ordinary files, with an index.

mod folder;
mod pictures;
mod shaders;

use std::collections::HashMap;
use std::path::Path;

use drawscope_assets::{UniformValue, mesh_obj, uniform_values};
use drawscope_capture::{BlobSource, Draw, Frame, MeshStatistics, RenderState};
use drawscope_formats::Written;
use serde::Serialize;

use self::folder::{Asset, Folder, stem};
use self::pictures::{PassEntry, ReplacementEntry, TextureEntry};
use self::shaders::PipelineEntry;
use crate::snapshot::Snapshot;
use crate::{Progress, Result, Update};

/// `index.json`. Like every result, it may gain fields but never loses or renames one.
#[derive(Serialize)]
struct Index<'a> {
    format: &'static str,
    name: &'a str,
    notes: &'a [String],
    screenshot: Asset,
    passes: Vec<PassEntry<'a>>,
    draws: Vec<DrawEntry<'a>>,
    pipelines: Vec<PipelineEntry<'a>>,
    replacements: Vec<ReplacementEntry<'a>>,
}

#[derive(Serialize)]
struct DrawEntry<'a> {
    api_id: u64,
    pass_id: Option<u32>,
    markers: &'a [String],
    pipeline_id: Option<u64>,
    /// Its state and uniform values.
    details: Asset,
    textures: Vec<TextureEntry<'a>>,
    mesh: Option<MeshEntry>,
    coverage: Option<Asset>,
    notes: &'a [String],
}

#[derive(Clone, Serialize)]
struct MeshEntry {
    #[serde(flatten)]
    asset: Asset,
    statistics: Option<MeshStatistics>,
}

#[derive(Serialize)]
struct Details<'a> {
    call: &'a drawscope_capture::Call,
    state: Option<&'a RenderState>,
    uniforms: Vec<BlockEntry<'a>>,
}

#[derive(Serialize)]
struct BlockEntry<'a> {
    name: Option<&'a str>,
    /// Both are absent for push constants.
    set: Option<u32>,
    binding: Option<u32>,
    values: Vec<UniformValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<String>,
}

/// What cannot be made is named in the index with its cause. Only a failure to write is an error.
pub(crate) fn export_assets(
    snapshot: &Snapshot,
    output: &Path,
    progress: Progress,
) -> Result<Written> {
    let Snapshot { frame, capture, .. } = snapshot;
    let mut export = Export {
        frame,
        blobs: capture,
        folder: Folder::create(output)?,
        pictures: HashMap::new(),
        meshes: HashMap::new(),
    };
    let total = (frame.pipelines.len() + frame.passes.len() + frame.draws.len()) as u64;
    let mut done = 0;
    let mut advance = || {
        progress(Update::Advance { stage: "Writing assets", done, total });
        done += 1;
    };
    let pipelines = export.pipelines(&mut advance)?;
    let passes = frame.passes.iter().inspect(|_| advance()).map(|pass| export.pass(pass));
    let passes = passes.collect::<Result<_>>()?;
    let draws = frame.draws.iter().inspect(|_| advance()).map(|draw| export.draw(draw));
    let draws = draws.collect::<Result<_>>()?;
    let index = Index {
        format: folder::FORMAT,
        name: &frame.source.name,
        notes: &frame.notes,
        screenshot: export.screenshot()?,
        passes,
        draws,
        pipelines,
        replacements: export.replacements()?,
    };
    export.folder.finish(&index)
}

struct Export<'a> {
    frame: &'a Frame,
    blobs: &'a dyn BlobSource,
    folder: Folder,
    /// Draws share textures and meshes, and each is written once.
    pictures: HashMap<pictures::TextureKey<'a>, Asset>,
    meshes: HashMap<u32, MeshEntry>,
}

impl<'a> Export<'a> {
    fn draw(&mut self, draw: &'a Draw) -> Result<DrawEntry<'a>> {
        let name = stem(draw.api_id(), draw.markers.last());
        let details = serde_json::to_vec_pretty(&self.details(draw));
        let textures =
            draw.textures.iter().map(|at| self.texture(&self.frame.textures[*at as usize]));
        let textures = textures.collect::<Result<_>>()?;
        Ok(DrawEntry {
            api_id: draw.api_id(),
            pass_id: draw.pass_id,
            markers: &draw.markers,
            pipeline_id: draw.pipeline_id,
            details: self.folder.add(&format!("draws/{name}"), "json", details)?,
            textures,
            mesh: draw.mesh.map(|at| self.mesh(at, &name)).transpose()?,
            coverage: self.coverage(draw, &name)?,
            notes: &draw.notes,
        })
    }

    /// Named after the first draw that uses it.
    fn mesh(&mut self, position: u32, name: &str) -> Result<MeshEntry> {
        if let Some(entry) = self.meshes.get(&position) {
            return Ok(entry.clone());
        }
        let mesh = &self.frame.meshes[position as usize];
        let asset =
            self.folder.add(&format!("meshes/{name}"), "obj", mesh_obj(mesh, self.blobs))?;
        let entry = MeshEntry { asset, statistics: mesh.statistics };
        self.meshes.insert(position, entry.clone());
        Ok(entry)
    }

    fn details(&self, draw: &'a Draw) -> Details<'a> {
        let blocks = draw.uniforms.iter().map(|uniforms| {
            let layout = &self.frame.uniform_layouts[uniforms.layout as usize];
            let values = self.blobs.blob(&uniforms.data).map(|data| uniform_values(layout, &data));
            BlockEntry {
                name: layout.name.as_deref(),
                set: layout.binding.map(|(set, _)| set),
                binding: layout.binding.map(|(_, binding)| binding),
                missing: values.as_ref().err().map(ToString::to_string),
                values: values.unwrap_or_default(),
            }
        });
        let state = draw.state.map(|at| &self.frame.states[at as usize]);
        Details { call: &draw.call, state, uniforms: blocks.collect() }
    }
}
