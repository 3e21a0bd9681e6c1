//! Pictures of what a capture holds, as PNG.

use drawscope_assets::{
    AssetError, PreviewOptions, RgbaImage, Surface, coverage_overlay, heat_map, png, preview,
    screenshot_preview, shrink,
};
use drawscope_capture::{Pass, Pixels};
use image::imageops;
use serde::Deserialize;

use super::overview::no_pass;
use super::quarter_turns;
use crate::report::pictures::{FindingSubject, of_finding, output_of};
use crate::snapshot::Snapshot;
use crate::{Error, Result, Service, SnapshotId};

const THUMBNAIL_SIDE: u32 = 640;

#[derive(Clone, Copy, Debug)]
pub enum PictureOf {
    Screenshot,
    /// The screenshot, small, and without the cost of reading the frame.
    Thumbnail,
    /// `attachment` is a position among the pass's. Left out, it is the first in colour.
    PassOutput {
        pass_id: u32,
        attachment: Option<usize>,
    },
    Overdraw {
        pass_id: u32,
    },
    /// The pixels that a draw covers, over its pass's output.
    Coverage {
        api_id: u64,
    },
    /// How many of a draw's fragments reach each pixel.
    DrawOverdraw {
        api_id: u64,
    },
    /// `index` is a position among the draw's textures. Left out, `mip` is the largest captured.
    Texture {
        api_id: u64,
        index: usize,
        mip: Option<u32>,
    },
    /// Whichever of these shows a finding best.
    Finding {
        rank: u32,
    },
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PictureStyle {
    /// The longest side that the picture may have. It is never enlarged.
    #[cfg_attr(feature = "schema", param(minimum = 1))]
    pub max_side: Option<u32>,
    /// Degrees clockwise, a multiple of 90. Left out, a screenshot is turned as the user chose.
    pub rotate: Option<i32>,
    /// Of a texture or an attachment: one layer, face or depth slice. Left out, all are laid out.
    pub slice: Option<u32>,
    /// Of a texture or an attachment: four of `rgba01`. `rgb1` is opaque, and `aaa1` shows alpha.
    pub channels: Option<String>,
}

impl Service {
    pub fn picture(&self, id: SnapshotId, of: PictureOf, style: &PictureStyle) -> Result<Vec<u8>> {
        let rotation = match of {
            PictureOf::Screenshot | PictureOf::Thumbnail => {
                self.reader_by_id(id)?.details()?.rotation
            }
            _ => 0,
        };
        style.finish(rotation, || match of {
            PictureOf::Thumbnail => self.thumbnail(id),
            _ => self.draw_picture(&*self.cached_snapshot(id)?, of, style),
        })
    }

    fn draw_picture(
        &self,
        snapshot: &Snapshot,
        of: PictureOf,
        style: &PictureStyle,
    ) -> Result<RgbaImage> {
        let (frame, blobs) = (&snapshot.frame, &snapshot.capture);
        let pass = |id: u32| frame.passes.get(id as usize).ok_or_else(|| no_pass(id));
        let load = |pixels: Option<&Pixels>, what: &str| {
            let missing = || Error::NotFound(format!("the capture has no {what}"));
            Ok::<_, Error>(Surface::load(pixels.ok_or_else(missing)?, blobs)?)
        };
        let coverage = |api_id| load(snapshot.draw(api_id)?.coverage.as_ref(), "coverage for it");
        let target =
            |pixels, what| style.show(&load(pixels, what)?, None, style.channels.is_none());
        match of {
            PictureOf::Screenshot | PictureOf::Thumbnail => {
                target(frame.screenshot.as_ref(), "screenshot")
            }
            PictureOf::PassOutput { pass_id, attachment } => {
                target(output(pass(pass_id)?, attachment), "picture of that attachment")
            }
            PictureOf::Overdraw { pass_id } => {
                let counts = load(pass(pass_id)?.overdraw.as_ref(), "overdraw for that pass")?;
                Ok(heat_map(&counts, None))
            }
            PictureOf::DrawOverdraw { api_id } => Ok(heat_map(&coverage(api_id)?, None)),
            PictureOf::Coverage { api_id } => {
                let pixels =
                    snapshot.draw(api_id)?.pass_id.and_then(|id| output(pass(id).ok()?, None));
                let background = pixels.and_then(|it| screenshot_preview(it, blobs, None).ok());
                Ok(coverage_overlay(&coverage(api_id)?, background.as_ref(), None))
            }
            PictureOf::Texture { api_id, index, mip } => {
                let missing =
                    || Error::NotFound(format!("the draw has no texture at index {index}"));
                let at = snapshot.draw(api_id)?.textures.get(index).ok_or_else(missing)?;
                let texture = &frame.textures[*at as usize];
                if let Some(reason) = texture.missing.as_ref().filter(|_| texture.levels.is_empty())
                {
                    return Err(Error::NotFound(reason.clone()));
                }
                let level = texture.levels.iter().find(|it| mip.is_none_or(|mip| it.mip == mip));
                let swizzle = texture.view.as_ref().and_then(|view| view.swizzle.as_deref());
                style.show(&load(level, "pixels for that mip")?, swizzle, false)
            }
            PictureOf::Finding { rank } => {
                let findings = self.reader_of(snapshot)?.findings()?;
                let missing = |what| Error::NotFound(format!("there is no {what} of rank {rank}"));
                let row = findings.iter().find(|it| it.rank == rank);
                let row = row.ok_or_else(|| missing("finding"))?;
                let subject = FindingSubject {
                    cause: &row.cause,
                    api_ids: &row.api_ids,
                    pass_id: row.pass_id,
                    image_id: row.texture_id,
                };
                let made = of_finding(snapshot, &subject)?;
                Ok(made.ok_or_else(|| missing("picture for the finding"))?.0)
            }
        }
    }

    fn thumbnail(&self, id: SnapshotId) -> Result<RgbaImage> {
        let reader = self.reader_by_id(id)?;
        if let Some(file) = reader.thumbnail()? {
            return picture_in_file(&file);
        }
        if reader.details()?.screenshot_width.is_none() {
            return Err(Error::NotFound("the capture has no screenshot".to_owned()));
        }
        let snapshot = self.cached_snapshot(id)?;
        let style = PictureStyle { max_side: Some(THUMBNAIL_SIDE), ..PictureStyle::default() };
        let picture = self.draw_picture(&snapshot, PictureOf::Thumbnail, &style)?;
        // A project that cannot be written to makes it afresh each time.
        let _ = self.store.keep_thumbnail(id, snapshot.capture.content_hash(), &png(&picture)?);
        Ok(picture)
    }
}

impl PictureStyle {
    /// Shrinks, turns and encodes a picture, which is made only if the style is sound.
    pub(crate) fn finish(
        &self,
        usual_rotation: u16,
        make: impl FnOnce() -> Result<RgbaImage>,
    ) -> Result<Vec<u8>> {
        let rotation = self.rotate.map_or(Ok(usual_rotation), |it| quarter_turns("rotate", it))?;
        if self.max_side == Some(0) {
            return Err(Error::Invalid("max_side is 0, and must be at least 1".to_owned()));
        }
        let is_swizzle = |it: &String| it.len() == 4 && it.chars().all(|it| "rgba01".contains(it));
        if !self.channels.as_ref().is_none_or(is_swizzle) {
            return Err(Error::Invalid("channels must be four of \"rgba01\"".to_owned()));
        }
        let picture = shrink(make()?, self.max_side);
        Ok(png(&match rotation {
            90 => imageops::rotate90(&picture),
            180 => imageops::rotate180(&picture),
            270 => imageops::rotate270(&picture),
            _ => picture,
        })?)
    }

    /// `channels` picks from what the shader sees, which is after the view's swizzle.
    fn show(&self, surface: &Surface, view: Option<&str>, ignore_alpha: bool) -> Result<RgbaImage> {
        let through_view = |letter: char| {
            "rgba".find(letter).and_then(|at| view?.chars().nth(at)).unwrap_or(letter)
        };
        let chosen: Option<String> =
            self.channels.as_ref().map(|it| it.chars().map(through_view).collect());
        let (max_side, slice, swizzle) = (self.max_side, self.slice, chosen.as_deref().or(view));
        Ok(preview(surface, &PreviewOptions { max_side, slice, swizzle, ignore_alpha })?)
    }
}

/// Of a PNG, JPEG or BMP file.
pub(crate) fn picture_in_file(file: &[u8]) -> Result<RgbaImage> {
    Ok(preview(&Surface::new("PNG", 0, 0, 1, file)?, &PreviewOptions::default())?)
}

fn output(pass: &Pass, attachment: Option<usize>) -> Option<&Pixels> {
    attachment.map_or_else(|| output_of(pass, None), |at| pass.attachments.get(at)?.output.as_ref())
}

impl From<AssetError> for Error {
    fn from(error: AssetError) -> Self {
        match error {
            AssetError::Missing(reason) => Self::NotFound(reason),
            _ => Self::Invalid(error.to_string()),
        }
    }
}
