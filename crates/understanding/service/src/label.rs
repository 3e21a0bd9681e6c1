//! Corrects a draw's label.

pub use drawscope_analysis::CATEGORIES;
use drawscope_capture::Label;
use drawscope_store::{Correction, FailedStage};
use serde::{Deserialize, Serialize};

use crate::snapshot::Snapshot;
use crate::{Error, Result, Service};

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct NewLabel {
    /// One of [`CATEGORIES`] in any case, or a category of the user's own.
    pub category: String,
    pub subcategory: String,
    pub detail: String,
    pub reason_tags: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Labelled {
    pub snapshot_id: Option<i64>,
    pub api_id: u64,
    /// The label that the draw has now.
    pub label: Option<Label>,
    pub failed_stages: Vec<FailedStage>,
}

impl Service {
    /// Sets the user's label for a draw or, with `None`, takes it back. Statistics follow at once.
    pub fn label(&self, reference: &str, api_id: u64, new: Option<NewLabel>) -> Result<Labelled> {
        self.label_in(&self.open_snapshot(Some(reference))?, api_id, new)
    }

    pub(crate) fn label_in(
        &self,
        snapshot: &Snapshot,
        api_id: u64,
        new: Option<NewLabel>,
    ) -> Result<Labelled> {
        let label = new.map(NewLabel::into_label).transpose()?;
        snapshot.draw(api_id)?;
        self.store_analysis(snapshot, Some(Correction { api_id, label }))?;
        let reader = self.reader_of(snapshot)?;
        Ok(Labelled {
            snapshot_id: snapshot.id,
            api_id,
            label: reader.label(api_id)?,
            failed_stages: reader.summary().failed_stages.clone(),
        })
    }
}

impl NewLabel {
    fn into_label(self) -> Result<Label> {
        let Self { category, subcategory, detail, reason_tags } = self;
        let typed = category.trim();
        if typed.is_empty() {
            return Err(Error::Invalid("a label needs a category".to_owned()));
        }
        // "ui" and "UI" must not become two groups.
        let known = CATEGORIES.iter().find(|known| known.eq_ignore_ascii_case(typed));
        let category = known.map_or(typed, |known| known).to_owned();
        Ok(Label { category, subcategory, detail, reason_tags, ..Label::default() })
    }
}
