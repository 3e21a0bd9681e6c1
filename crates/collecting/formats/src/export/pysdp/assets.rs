//! The shader, texture, mesh and screenshot files of an exported folder.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use drawscope_assets::{
    AssetError, PreviewOptions, Surface, mesh_obj, obj_statistics, png, preview, screenshot_preview,
};
use drawscope_capture::{BlobSource, Draw, Image, Language, Pixels, Shader};
use drawscope_shader::{ShaderCode, glsl, hlsl};
use serde_json::{Value, json};

use super::folder::Folder;
use crate::error::{Error, Result, counted};
use crate::export::Exportable;
use crate::pysdp_names::STAGES;

/// What the per-draw files say of the assets. Paths are from the folder itself, where pysdp's own
/// lead nowhere; it uses only their base names.
#[derive(Default)]
pub(super) struct Assets<'a> {
    pipelines: HashMap<u64, PipelineFiles>,
    pub images: HashMap<u64, &'a Image>,
    /// By image id.
    pub texture_files: HashMap<u64, String>,
    /// By `api_id`.
    pub mesh_files: HashMap<u64, String>,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct PipelineFiles {
    pub layout_id: Option<u64>,
    pub stages: Vec<Value>,
    pub files: Vec<String>,
}

impl<'a> Assets<'a> {
    pub fn write(subject: &Exportable<'a>, folder: &mut Folder) -> Result<Self> {
        let images = subject.frame.images.iter().map(|image| (image.id, image)).collect();
        let mut assets = Self { images, ..Self::default() };
        assets.write_shaders(subject, folder)?;
        assets.write_textures(subject, folder)?;
        assets.write_meshes(subject, folder)?;
        if let Some(pixels) = &subject.frame.screenshot {
            let picture = screenshot_preview(pixels, subject.blobs, None).and_then(|it| png(&it));
            match undamaged(picture)? {
                Ok(file) => folder.write("snapshot.png", &file)?,
                Err(why) => assets.note("screenshot", &[why]),
            }
        }
        Ok(assets)
    }

    pub fn pipeline(&self, draw: &Draw) -> Option<&PipelineFiles> {
        self.pipelines.get(&draw.pipeline_id?)
    }

    fn note(&mut self, kind: &str, failures: &[String]) {
        if let Some(first) = failures.first() {
            self.notes.push(format!("Not written: {} ({first}).", counted(failures.len(), kind)));
        }
    }

    fn write_shaders(&mut self, subject: &Exportable<'_>, folder: &mut Folder) -> Result<()> {
        let shaders: HashMap<u64, &Shader> =
            subject.frame.shaders.iter().map(|it| (it.id, it)).collect();
        let (mut forms, mut failures) = (HashMap::new(), Vec::new());
        for pipeline in &subject.frame.pipelines {
            let mut written = PipelineFiles { layout_id: pipeline.layout_id, ..Default::default() };
            for stage in &pipeline.stages {
                let Some((_, name, suffix)) = STAGES.iter().find(|it| it.0 == stage.stage) else {
                    continue;
                };
                let mut entry = json!({"stage": name});
                if let Some(shader) = stage.shader_id.and_then(|id| shaders.get(&id)) {
                    if let Entry::Vacant(new) = forms.entry(shader.id) {
                        new.insert(forms_of(shader, subject.blobs, &mut failures)?);
                    }
                    entry["module_id"] = json!(shader.id);
                    if let Some(entry_point) = &shader.entry_point {
                        entry["entry_point"] = json!(entry_point);
                    }
                    for (language, code) in &forms[&shader.id] {
                        let file = format!("shaders/pipeline_{}_{suffix}.{language}", pipeline.id);
                        folder.write(&file, code)?;
                        if entry.get("file").is_none()
                            || matches!(language, Language::Glsl | Language::Hlsl)
                        {
                            entry["file"] = json!(file);
                        }
                        written.files.push(file);
                    }
                }
                written.stages.push(entry);
            }
            self.pipelines.insert(pipeline.id, written);
        }
        self.note("readable shader", &failures);
        Ok(())
    }

    fn write_textures(&mut self, subject: &Exportable<'_>, folder: &mut Folder) -> Result<()> {
        // Views of one image can keep different mips of it.
        let mut largest: BTreeMap<u64, &Pixels> = BTreeMap::new();
        for texture in &subject.frame.textures {
            if let Some(level) = texture.levels.first() {
                let kept = largest.entry(texture.image_id).or_insert(level);
                *kept = if level.mip < kept.mip { level } else { kept };
            }
        }
        let (mut listed, mut failures) = (Vec::new(), Vec::new());
        for (id, pixels) in largest {
            match undamaged(first_slice_as_png(pixels, subject.blobs))? {
                Err(why) => failures.push(format!("image {id}: {why}")),
                Ok(bytes) => {
                    let name = format!("texture_{id}.png");
                    let file = format!("textures/{name}");
                    folder.write(&file, &bytes)?;
                    self.texture_files.insert(id, file);
                    listed.push(json!({
                        "texture_id": id,
                        "file": name,
                        "width": pixels.width,
                        "height": pixels.height,
                        "size": bytes.len(),
                        "description": null,
                        "vlm_model": null,
                    }));
                }
            }
        }
        self.note("texture", &failures);
        folder.write_json("textures/textures.json", &json!({"textures": listed}))
    }

    fn write_meshes(&mut self, subject: &Exportable<'_>, folder: &mut Folder) -> Result<()> {
        let mut users: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        for draw in &subject.frame.draws {
            if let Some(mesh) = draw.mesh {
                users.entry(mesh).or_default().push(draw.api_id());
            }
        }
        let (mut listed, mut failures) = (Vec::new(), Vec::new());
        for (mesh, api_ids) in users {
            let obj = match mesh_obj(&subject.frame.meshes[mesh as usize], subject.blobs) {
                // A shader that makes its own vertices has no mesh to miss.
                Err(AssetError::Missing(_)) => continue,
                other => undamaged(other)?,
            };
            let Ok(obj) = obj.map_err(|why| failures.push(format!("draw {}: {why}", api_ids[0])))
            else {
                continue;
            };
            let statistics = obj_statistics(&obj);
            let [least, most] = statistics.bounds.unwrap_or_default();
            for api_id in api_ids {
                let name = format!("mesh_{api_id}.obj");
                let file = format!("meshes/{name}");
                folder.write(&file, &obj)?;
                self.mesh_files.insert(api_id, file);
                listed.push(json!({
                    "api_id": api_id,
                    "mesh_file": name,
                    "vertex_count": statistics.vertex_count,
                    "face_count": statistics.face_count,
                    "normal_count": statistics.normal_count,
                    "uv_count": statistics.uv_count,
                    "bbox_min": least,
                    "bbox_max": most,
                }));
            }
        }
        self.note("mesh file", &failures);
        folder.write_json("meshes/meshes.json", &json!({"meshes": listed}))
    }
}

/// A damaged capture ends the export. The inner error spoils only one asset.
fn undamaged<T>(made: Result<T, AssetError>) -> Result<Result<T, String>> {
    match made {
        Err(AssetError::Blob(cause)) => Err(Error::Blob(cause)),
        other => Ok(other.map_err(|why| why.to_string())),
    }
}

fn first_slice_as_png(pixels: &Pixels, blobs: &dyn BlobSource) -> Result<Vec<u8>, AssetError> {
    if pixels.format == "PNG" {
        return Ok(blobs.blob(&pixels.blob)?);
    }
    let options = PreviewOptions { slice: Some(0), ..PreviewOptions::default() };
    png(&preview(&Surface::load(pixels, blobs)?, &options)?)
}

/// The forms that were captured and, since pysdp shows and labels from text, HLSL or else GLSL.
fn forms_of(
    shader: &Shader,
    blobs: &dyn BlobSource,
    failures: &mut Vec<String>,
) -> Result<BTreeMap<Language, Vec<u8>>> {
    let forms = shader.code.iter().map(|code| Ok((code.language, blobs.blob(&code.blob)?)));
    let mut forms: BTreeMap<_, _> = forms.collect::<Result<_, _>>().map_err(Error::Blob)?;
    let has_source = forms.contains_key(&Language::Hlsl) || forms.contains_key(&Language::Glsl);
    if let Some(spirv) = forms.get(&Language::SpirV).filter(|_| !has_source) {
        let code =
            ShaderCode::new(spirv, shader.stage, shader.entry_point.as_deref().unwrap_or("main"));
        let as_glsl = |_| glsl(&code).map(|text| (Language::Glsl, text));
        match hlsl(&code).map(|text| (Language::Hlsl, text)).or_else(as_glsl) {
            Ok((language, text)) => drop(forms.insert(language, text.into_bytes())),
            Err(why) => failures.push(format!("shader {}: {why}", shader.id)),
        }
    }
    Ok(forms)
}
