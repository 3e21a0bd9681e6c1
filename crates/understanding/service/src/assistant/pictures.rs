//! Descriptions of a screenshot and of textures.

use std::collections::{BTreeMap, HashMap};

use drawscope_assets::{png, texture_preview};
use drawscope_assistant::{ModelError, describe};
use drawscope_capture::{Image, Texture};
use drawscope_store::ResultKind;

use super::TaskResult;
use super::models::Asking;
use super::tasks::Work;
use crate::browse::{PictureOf, PictureStyle};
use crate::{Result, Service, SnapshotId};

/// In pixels. More costs more tokens, and shows a model little more.
const SCREENSHOT_SIDE: u32 = 1024;
const TEXTURE_SIDE: u32 = 512;

/// What a model saw in each texture, by its `texture_id`.
pub type Descriptions = BTreeMap<String, String>;

impl Service {
    pub fn texture_descriptions(&self, id: SnapshotId) -> Result<Descriptions> {
        let all = self.store.model_results(id, ResultKind::Texture)?;
        Ok(all.into_iter().map(|it| (it.subject, it.text)).collect())
    }

    pub(super) fn describe_screenshot(&self, work: &Work) -> Result<TaskResult> {
        let (frame, Asking { model, prompt, .. }) = (&work.snapshot.frame, &work.asking);
        let style = PictureStyle { max_side: Some(SCREENSHOT_SIDE), ..PictureStyle::default() };
        let is_wanted = frame.screenshot.is_some() && (work.afresh || frame.description.is_none());
        let (id, items) = (work.id, is_wanted.then(|| (String::new(), ())).into_iter().collect());
        self.ask_for_texts(work, ResultKind::Screenshot, items, |()| {
            let png = self.picture(id, PictureOf::Screenshot, &style).map_err(unreadable)?;
            describe::screenshot(model, prompt, png)
        })
    }

    /// Render targets are left out: they hold this frame's work, and no asset.
    pub(super) fn describe_textures(&self, work: &Work) -> Result<TaskResult> {
        let (snapshot, Asking { model, prompt, settings, .. }) = (work.snapshot, &work.asking);
        let least: u32 = settings.number("vlm_texture_min_size")?;
        let captured = snapshot.frame.textures.iter().filter(|texture| !texture.levels.is_empty());
        let captured: HashMap<_, _> = captured.rev().map(|it| (it.image_id, it)).collect();
        let is_asset =
            |it: &&Image| (!it.is_target || it.mips > 1) && it.width.min(it.height) >= least;
        let images = snapshot.frame.images.iter().filter(is_asset);
        let items = images.filter_map(|it| Some((it.id.to_string(), (it, *captured.get(&it.id)?))));
        let ask = |(image, texture): &(&Image, &Texture)| {
            let preview = texture_preview(texture, &snapshot.capture, Some(TEXTURE_SIDE));
            let png = preview.and_then(|preview| png(&preview)).map_err(unreadable)?;
            describe::texture(model, prompt, image, png)
        };
        self.ask_for_texts(work, ResultKind::Texture, items.collect(), ask)
    }
}

fn unreadable(cause: impl std::fmt::Display) -> ModelError {
    ModelError::Answer(format!("it cannot be made into a picture: {cause}"))
}
