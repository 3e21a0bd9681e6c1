//! One draw, with what a viewer needs to know before it asks for pictures.

use drawscope_assets::mesh_obj;
use drawscope_capture::Stage;
use drawscope_store::{Count, MetricColumn, Reader};
use serde::Serialize;

use super::{Aggregate, PictureSize};
use crate::code::{CodeForm, CodeText, code_of};
use crate::events::Event;
use crate::label::{Labelled, NewLabel};
use crate::show::{DrawDetail, pipeline_of};
use crate::{Error, Result, Service, SnapshotId};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawView {
    #[serde(flatten)]
    pub detail: DrawDetail,
    /// Every metric that the frame has.
    pub metrics: Vec<MetricComparison>,
    /// For each of `textures`, the mip levels that were captured.
    pub texture_levels: Vec<Vec<PictureSize>>,
    /// For each of `attachments`, what it held when the pass ended; null if that was not captured.
    pub outputs: Vec<Option<PictureSize>>,
    pub has_coverage: bool,
    /// Whether its pass has an overdraw picture.
    pub has_overdraw: bool,
    pub has_driver_code: bool,
}

/// A draw's value beside those of the frame's draws.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MetricComparison {
    pub key: String,
    pub name: String,
    pub unit: Option<String>,
    pub value: Option<Count>,
    #[serde(flatten)]
    pub range: MetricRange,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MetricRange {
    pub median: Option<Count>,
    pub min: Option<Count>,
    pub max: Option<Count>,
}

impl Service {
    pub fn draw_view(&self, id: SnapshotId, api_id: u64) -> Result<DrawView> {
        let snapshot = self.cached_snapshot(id)?;
        let (frame, draw) = (&snapshot.frame, snapshot.draw(api_id)?);
        let reader = self.reader_of(&snapshot)?;
        let detail = DrawDetail::of(&snapshot, &reader, api_id)?;
        let pass = draw.pass_id.map(|id| &frame.passes[id as usize]);
        let attachments = pass.iter().flat_map(|pass| &pass.attachments);
        let levels =
            |at: &u32| frame.textures[*at as usize].levels.iter().map(Into::into).collect();
        let mut executables = pipeline_of(frame, draw).into_iter().flat_map(|it| &it.executables);
        Ok(DrawView {
            metrics: self.compare_metrics(&reader, detail.draw.draw_index)?,
            detail,
            texture_levels: draw.textures.iter().map(levels).collect(),
            outputs: attachments.map(|it| it.output.as_ref().map(Into::into)).collect(),
            has_coverage: draw.coverage.is_some(),
            has_overdraw: pass.is_some_and(|pass| pass.overdraw.is_some()),
            has_driver_code: executables.any(|it| !it.texts.is_empty()),
        })
    }

    pub fn draw_code(
        &self,
        id: SnapshotId,
        api_id: u64,
        form: CodeForm,
        stage: Option<Stage>,
    ) -> Result<Vec<CodeText>> {
        let snapshot = &*self.cached_snapshot(id)?;
        self.with_reconstructions(snapshot, code_of(snapshot, api_id, form, stage)?)
    }

    /// As Wavefront OBJ text: one instance, before the vertex shader.
    pub fn draw_mesh(&self, id: SnapshotId, api_id: u64) -> Result<Vec<u8>> {
        let snapshot = self.cached_snapshot(id)?;
        let missing = || Error::NotFound(format!("the capture has no mesh for draw {api_id}"));
        let at = snapshot.draw(api_id)?.mesh.ok_or_else(missing)?;
        Ok(mesh_obj(&snapshot.frame.meshes[at as usize], &snapshot.capture)?)
    }

    /// As [`label`](Self::label), and tells the listeners.
    pub fn relabel(&self, id: SnapshotId, api_id: u64, new: Option<NewLabel>) -> Result<Labelled> {
        let labelled = self.label_in(&*self.cached_snapshot(id)?, api_id, new)?;
        let (snapshot_dir, label) = (self.snapshot_entry(id)?.snapshot_dir, labelled.label.clone());
        self.events.send(&Event::LabelChanged { snapshot_id: id, snapshot_dir, api_id, label });
        self.announce_changes();
        Ok(labelled)
    }

    pub(super) fn compare_metrics(
        &self,
        reader: &Reader,
        draw_index: usize,
    ) -> Result<Vec<MetricComparison>> {
        let metrics = self.metrics_of(reader)?;
        let ranges = self.ranges_of(reader)?;
        let compare = |(metric, range): (&MetricColumn, &MetricRange)| MetricComparison {
            key: metric.key.clone(),
            name: metric.name.clone(),
            unit: metric.unit.clone(),
            value: metric.values[draw_index],
            range: *range,
        };
        Ok(metrics.iter().zip(ranges.iter()).map(compare).collect())
    }
}

impl MetricRange {
    pub(crate) fn of(metric: &MetricColumn) -> Self {
        let mut values: Vec<f64> = metric.values.iter().flatten().map(|value| value.0).collect();
        let mut of = |how: Aggregate| how.of(&mut values).map(Count);
        Self { median: of(Aggregate::Median), min: of(Aggregate::Min), max: of(Aggregate::Max) }
    }
}
