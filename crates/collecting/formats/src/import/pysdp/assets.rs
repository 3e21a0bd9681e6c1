//! The shader, texture and mesh files of a pysdp snapshot.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use drawscope_assets::obj_statistics;
use drawscope_capture::{
    BlobId, CaptureWriter, Code, Frame, Image, Language, Mesh, Shader, Texture,
};
use drawscope_shader::{ShaderCode, reflect};

use super::draft::{Links, PipelineDraft};
use crate::error::Result;
use crate::import::images::store_picture;
use crate::import::listing::Listing;
use crate::import::pipelines::Pipelines;
use crate::pysdp_names::STAGES;
use crate::text;

pub(super) struct Folders {
    shaders: Listing,
    textures: Listing,
    meshes: Listing,
}

impl Folders {
    /// Each folder lies inside the snapshot's (the current layout) or else beside it (the legacy).
    pub fn of(snapshot: &Path, inside: &Listing) -> Result<Self> {
        let list = |name: &str| {
            let beside = snapshot.with_file_name(name);
            match inside.folders.get(name) {
                Some(folder) => Listing::of(folder),
                None if beside.is_dir() && !beside.is_symlink() => Listing::of(&beside),
                None => Ok(Listing::default()),
            }
        };
        Ok(Self { shaders: list("shaders")?, textures: list("textures")?, meshes: list("meshes")? })
    }

    pub fn add_shaders(
        &self,
        drafts: BTreeMap<u64, PipelineDraft>,
        frame: &mut Frame,
        writer: &mut CaptureWriter,
    ) -> Result<()> {
        let mut pipelines = Pipelines::default();
        let mut inspected = HashMap::new();
        for (id, mut draft) in drafts {
            let mut shaders = Vec::new();
            // For GLES only the files tell which stages there are.
            for (stage, _, suffix) in STAGES {
                let listed = draft.stages.remove(stage);
                let is_listed = listed.is_some();
                let (module_id, entry_point) = listed.unwrap_or_default();
                let (mut code, mut statistics) = (Vec::new(), None);
                for &language in Language::ALL {
                    let name = format!("pipeline_{id}_{suffix}.{language}");
                    let Some(path) = self.shaders.file(&name) else { continue };
                    let bytes = text::read_bytes(path)?;
                    let blob = if language == Language::SpirV {
                        let blob = writer.add_blob(&bytes)?;
                        let key = (blob.clone(), *stage, entry_point.clone());
                        let name = entry_point.as_deref().unwrap_or("main");
                        let read = || {
                            Some(reflect(&ShaderCode::new(&bytes, *stage, name)).ok()?.statistics)
                        };
                        statistics = inspected.entry(key).or_insert_with(read).clone();
                        blob
                    } else {
                        let text = text::decode(bytes);
                        let blob = writer.add_blob(text.as_bytes())?;
                        if language == Language::Disassembly {
                            pipelines.read_disassembly(&blob, &text);
                        }
                        blob
                    };
                    code.push(Code { language, blob });
                }
                if is_listed || !code.is_empty() {
                    let (id, stage) = (module_id, *stage);
                    shaders.push(Shader { id, stage, name: None, entry_point, code, statistics });
                }
            }
            pipelines.add(id, draft.layout_id, shaders);
        }
        pipelines.finish(frame);
        frame.notes.extend(self.shaders.note_on_links());
        Ok(())
    }

    pub fn add_textures(
        &self,
        mut images: BTreeMap<u64, Image>,
        links: &[Links],
        frame: &mut Frame,
        writer: &mut CaptureWriter,
    ) -> Result<()> {
        let used: BTreeSet<u64> = links.iter().flat_map(|link| &link.image_ids).copied().collect();
        let mut positions = HashMap::new();
        for id in used {
            let name = format!("texture_{id}.png");
            let (levels, missing) = match self.textures.file(&name) {
                None => (Vec::new(), Some(format!("the folder has no {name}"))),
                Some(path) => match store_picture(&text::read_bytes(path)?, writer)? {
                    Some(picture) => (vec![picture], None),
                    None => (Vec::new(), Some(format!("{name} is not a readable picture"))),
                },
            };
            // The extractor describes only a draw's first 50 textures.
            frame.images.push(images.remove(&id).unwrap_or_else(|| {
                let (width, height) = levels.first().map_or((0, 0), |it| (it.width, it.height));
                Image { id, width, height, depth: 1, layers: 1, ..Image::default() }
            }));
            positions.insert(id, frame.textures.len() as u32);
            frame.textures.push(Texture { image_id: id, levels, missing, ..Texture::default() });
        }
        for (draw, link) in frame.draws.iter_mut().zip(links) {
            let mut seen = BTreeSet::new();
            let distinct = link.image_ids.iter().filter(|id| seen.insert(**id));
            draw.textures = distinct.map(|id| positions[id]).collect();
        }
        frame.notes.extend(self.textures.note_on_links());
        Ok(())
    }

    pub fn add_meshes(
        &self,
        links: &[Links],
        frame: &mut Frame,
        writer: &mut CaptureWriter,
    ) -> Result<()> {
        let mut positions: HashMap<BlobId, u32> = HashMap::new();
        for (draw, link) in frame.draws.iter_mut().zip(links) {
            // In the legacy layout a file with this draw's id may be another snapshot's, so only
            // a file that the draw names is taken.
            let Some(name) = &link.mesh_file else { continue };
            let Some(path) = self.meshes.file(name) else {
                draw.notes.push(format!("the folder has no mesh {name}"));
                continue;
            };
            let obj = text::decode(text::read_bytes(path)?);
            draw.mesh = Some(match positions.entry(writer.add_blob(obj.as_bytes())?) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    frame.meshes.push(Mesh {
                        topology: "TRIANGLE_LIST".to_owned(),
                        obj: Some(new.key().clone()),
                        statistics: Some(obj_statistics(obj.as_bytes())),
                        ..Mesh::default()
                    });
                    *new.insert(frame.meshes.len() as u32 - 1)
                }
            });
        }
        frame.notes.extend(self.meshes.note_on_links());
        Ok(())
    }
}
