//! The PNG files of an asset export.

use drawscope_assets::{
    AssetError, PreviewOptions, RgbaImage, Surface, coverage_overlay, heat_map, png, preview,
    screenshot_preview,
};
use drawscope_capture::{
    AttachmentRole, BlobId, Draw, Image, ImageDifference, Pass, Pixels, Sampler, Texture,
    TextureUsage,
};
use serde::Serialize;

use super::Export;
use super::folder::{Asset, stem};
use crate::Result;

const NOT_CAPTURED: &str = "it was not captured";

/// The image, and what decides its picture: its first level's bytes and format, and the swizzle.
pub(super) type TextureKey<'a> = (u64, Option<(&'a BlobId, &'a str)>, Option<&'a str>);

#[derive(Serialize)]
pub(super) struct TextureEntry<'a> {
    #[serde(flatten)]
    asset: Asset,
    variable: Option<&'a str>,
    set: Option<u32>,
    binding: Option<u32>,
    element: u32,
    usage: TextureUsage,
    image: Option<&'a Image>,
    /// The mip level in the file, and how many layers, faces or slices it lays out.
    mip: Option<u32>,
    slices: Option<u32>,
    sampler: Option<&'a Sampler>,
}

#[derive(Serialize)]
pub(super) struct PassEntry<'a> {
    pass_id: u32,
    markers: &'a [String],
    attachments: Vec<AttachmentEntry<'a>>,
    overdraw: Option<Asset>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct AttachmentEntry<'a> {
    #[serde(flatten)]
    asset: Asset,
    index: u32,
    role: AttachmentRole,
    image_id: Option<u64>,
    format: &'a str,
}

#[derive(Serialize)]
pub(super) struct ReplacementEntry<'a> {
    /// The pass's output with the user's shader.
    #[serde(flatten)]
    asset: Asset,
    pass_id: u32,
    shader_id: u64,
    source: &'a str,
    difference: Option<ImageDifference>,
}

impl<'a> Export<'a> {
    pub(super) fn screenshot(&mut self) -> Result<Asset> {
        self.add_output("screenshot", self.frame.screenshot.as_ref())
    }

    pub(super) fn texture(&mut self, texture: &'a Texture) -> Result<TextureEntry<'a>> {
        let (image, level) = (self.image(Some(texture.image_id)), texture.levels.first());
        let swizzle = texture.view.as_ref().and_then(|view| view.swizzle.as_deref());
        let key = (texture.image_id, level.map(|it| (&it.blob, it.format.as_str())), swizzle);
        if !self.pictures.contains_key(&key) {
            // What a pass leaves in alpha is seldom transparency, and often 0.
            let ignore_alpha = image.is_some_and(|image| image.is_target && image.mips <= 1);
            let options = PreviewOptions { swizzle, ignore_alpha, ..PreviewOptions::default() };
            let picture = captured(level, texture.missing.as_deref())
                .and_then(|level| preview(&Surface::load(level, self.blobs)?, &options));
            let name = image.and_then(|image| image.name.as_ref()).or(texture.variable.as_ref());
            let asset =
                self.add_picture(&format!("textures/{}", stem(texture.image_id, name)), picture)?;
            self.pictures.insert(key, asset);
        }
        Ok(TextureEntry {
            asset: self.pictures[&key].clone(),
            variable: texture.variable.as_deref(),
            set: texture.set,
            binding: texture.binding,
            element: texture.element,
            usage: texture.usage,
            image,
            mip: level.map(|level| level.mip),
            slices: level.map(|level| level.slices),
            sampler: texture.sampler.as_ref(),
        })
    }

    pub(super) fn pass(&mut self, pass: &'a Pass) -> Result<PassEntry<'a>> {
        let folder = pass_folder(pass);
        let mut attachments = Vec::new();
        for attachment in &pass.attachments {
            let role = attachment.role.as_str().to_lowercase();
            let name = self.image(attachment.image_id).and_then(|image| image.name.as_ref());
            let name = format!("{folder}/{}", stem(attachment.index, name.or(Some(&role))));
            let asset = match attachment.output.as_ref() {
                None if attachment.is_read_only => Asset::Missing("the pass only reads it".into()),
                output => self.add_output(&name, output)?,
            };
            attachments.push(AttachmentEntry {
                asset,
                index: attachment.index,
                role: attachment.role,
                image_id: attachment.image_id,
                format: &attachment.format,
            });
        }
        let overdraw = pass.overdraw.as_ref().map(|counts| {
            let map = Surface::load(counts, self.blobs).map(|counts| heat_map(&counts, None));
            self.add_picture(&format!("{folder}/overdraw"), map)
        });
        let (markers, notes) = (&pass.markers, &pass.notes);
        Ok(PassEntry {
            pass_id: pass.id,
            markers,
            attachments,
            overdraw: overdraw.transpose()?,
            notes,
        })
    }

    /// Drawn over its pass's first colour output, or else its depth.
    pub(super) fn coverage(&mut self, draw: &Draw, name: &str) -> Result<Option<Asset>> {
        let Some(coverage) = &draw.coverage else { return Ok(None) };
        let pass = draw.pass_id.map(|id| &self.frame.passes[id as usize]);
        let attachments = pass.into_iter().flat_map(|pass| &pass.attachments);
        let outputs = attachments.filter_map(|it| Some((it.role, it.output.as_ref()?)));
        let background = outputs.min_by_key(|(role, _)| *role).and_then(|(_, output)| {
            let options = PreviewOptions { slice: Some(0), ..PreviewOptions::default() };
            preview(&Surface::load(output, self.blobs).ok()?, &options).ok()
        });
        let picture = Surface::load(coverage, self.blobs)
            .map(|coverage| coverage_overlay(&coverage, background.as_ref(), None));
        self.add_picture(&format!("coverage/{name}"), picture).map(Some)
    }

    pub(super) fn replacements(&mut self) -> Result<Vec<ReplacementEntry<'a>>> {
        let mut entries = Vec::new();
        for experiment in &self.frame.experiments {
            let Some(replacement) = &experiment.replacement else { continue };
            let folder = pass_folder(&self.frame.passes[experiment.pass_id as usize]);
            let name = format!("{folder}/with-shader-{}-replaced", replacement.shader_id);
            entries.push(ReplacementEntry {
                asset: self.add_output(&name, replacement.output.as_ref())?,
                pass_id: experiment.pass_id,
                shader_id: replacement.shader_id,
                source: &replacement.file,
                difference: replacement.difference,
            });
        }
        Ok(entries)
    }

    fn image(&self, id: Option<u64>) -> Option<&'a Image> {
        self.frame.images.iter().find(|image| Some(image.id) == id)
    }

    fn add_output(&mut self, name: &str, pixels: Option<&Pixels>) -> Result<Asset> {
        let picture =
            captured(pixels, None).and_then(|it| screenshot_preview(it, self.blobs, None));
        self.add_picture(name, picture)
    }

    fn add_picture(&mut self, name: &str, picture: Result<RgbaImage, AssetError>) -> Result<Asset> {
        self.folder.add(name, "png", picture.and_then(|picture| png(&picture)))
    }
}

fn captured<'p>(pixels: Option<&'p Pixels>, cause: Option<&str>) -> Result<&'p Pixels, AssetError> {
    pixels.ok_or_else(|| AssetError::Missing(cause.unwrap_or(NOT_CAPTURED).to_owned()))
}

fn pass_folder(pass: &Pass) -> String {
    format!("passes/{}", stem(pass.id, pass.markers.last().or(pass.name.as_ref())))
}
