//! The SDK's tables of pipelines, shader stages, images and views.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use drawscope_capture::{Attachment, Image, Stage};

use super::database::Database;
use crate::error::Result;
use crate::import::images::format_of_number;
use crate::text::table::{Column, Row, Table};

/// The objects of one capture. A later capture can displace an earlier one's rows, so an object
/// that it lacks is taken from the nearest capture that has it.
#[derive(Default)]
pub(super) struct Resources {
    pub pipelines: Objects<PipelineRow>,
    /// By pipeline.
    pub stages: Objects<Vec<StageRow>>,
    /// By pipeline.
    pub disassembly: Objects<Vec<(Stage, String)>>,
    pub images: Objects<Image>,
    pub views: Objects<ViewRow>,
}

#[derive(Default)]
pub(super) struct PipelineRow {
    pub layout_id: Option<u64>,
    pub is_compute: bool,
}

pub(super) struct StageRow {
    pub stage: Stage,
    pub module_id: u64,
    pub entry_point: Option<String>,
}

#[derive(Default)]
pub(super) struct ViewRow {
    pub image_id: u64,
    pub format: String,
}

#[derive(Default)]
pub(super) struct Objects<T> {
    capture: u64,
    /// With the capture that each is from.
    by_id: BTreeMap<u64, (u64, T)>,
    borrowed: RefCell<BTreeSet<u64>>,
}

impl<T: Default> Objects<T> {
    pub fn get(&self, id: u64) -> Option<&T> {
        let (capture, object) = self.by_id.get(&id)?;
        if *capture != self.capture {
            self.borrowed.borrow_mut().insert(id);
        }
        Some(object)
    }

    pub fn own_ids(&self) -> impl Iterator<Item = u64> {
        self.by_id.iter().filter(|(_, (capture, _))| *capture == self.capture).map(|(id, _)| *id)
    }

    fn read<const N: usize>(
        &mut self,
        (database, capture): (&Database, u64),
        (table, key): (&str, &str),
        columns: [&str; N],
        fill: impl Fn(&mut T, Row<'_>, [Column; N]) -> Result<()>,
    ) -> Result<()> {
        self.capture = capture;
        let Some(table) = database.table(table)? else { return Ok(()) };
        let [key] = table.header().require([key])?;
        let (owner, columns) =
            (table.header().column("captureID"), table.header().columns(columns));
        table.each_row(&mut |row| {
            let Some(id) = row.object(key)? else { return Ok(()) };
            let owner = row.whole(owner)?.unwrap_or(capture);
            let kept = self.by_id.entry(id).or_insert_with(|| (owner, T::default()));
            if owner.abs_diff(capture) < kept.0.abs_diff(capture) {
                *kept = (owner, T::default());
            }
            if kept.0 == owner { fill(&mut kept.1, row, columns) } else { Ok(()) }
        })
    }
}

impl Resources {
    pub fn read(database: &Database, capture: u64) -> Result<Self> {
        let (mut all, from) = (Self::default(), (database, capture));
        for (table, is_compute) in
            [("VulkanSnapshotComputePipelines", true), ("VulkanSnapshotGraphicsPipelines", false)]
        {
            all.pipelines.read(
                from,
                (table, "resourceID"),
                ["layoutID"],
                |it, row, [layout]| {
                    *it = PipelineRow { layout_id: row.object(layout)?, is_compute };
                    Ok(())
                },
            )?;
        }
        let (table, columns) =
            ("VulkanSnapshotShaderStages", ["stageType", "shaderModuleID", "pName"]);
        all.stages.read(
            from,
            (table, "pipelineID"),
            columns,
            |all, row, [stage, module, name]| {
                if let Some(stage) = stage_of(row.or_zero(stage)?)
                    && all.iter().all(|known| known.stage != stage)
                {
                    let (module_id, entry_point) = (row.or_zero(module)?, row.non_empty(name));
                    all.push(StageRow { stage, module_id, entry_point });
                }
                Ok(())
            },
        )?;
        let (table, columns) = ("VulkanSnapshotShaderData", ["shaderStage", "shaderDisasm"]);
        all.disassembly.read(from, (table, "pipelineID"), columns, |all, row, [stage, text]| {
            if let Some(stage) =
                stage_of(row.or_zero(stage)?).filter(|_| !row.text(text).is_empty())
            {
                all.push((stage, row.untrimmed(text).to_owned()));
            }
            Ok(())
        })?;
        let columns =
            ["resourceID", "format", "width", "height", "depth", "layerCount", "levelCount"];
        all.images.read(
            from,
            ("VulkanSnapshotTextures", "resourceID"),
            columns,
            |it, row, columns| {
                let [id, format, width, height, depth, layers, mips] = columns;
                *it = Image {
                    id: row.or_zero(id)?,
                    format: format_of_number(row.or_zero(format)?),
                    width: row.or_zero(width)?,
                    height: row.or_zero(height)?,
                    depth: row.or_zero::<u32>(depth)?.max(1),
                    layers: row.or_zero::<u32>(layers)?.max(1),
                    mips: row.or_zero(mips)?,
                    ..Image::default()
                };
                Ok(())
            },
        )?;
        let (table, columns) = ("VulkanSnapshotImageViews", ["imageID", "format"]);
        all.views.read(from, (table, "resourceID"), columns, |it, row, [image, format]| {
            let format = format_of_number(row.or_zero(format)?);
            *it = ViewRow { image_id: row.or_zero(image)?, format };
            Ok(())
        })?;
        Ok(all)
    }

    /// The image behind a view, or the image with that id: some writers give the one for the other.
    pub fn image_of(&self, view_id: u64) -> Option<&Image> {
        let is_own_image =
            self.images.by_id.get(&view_id).is_some_and(|it| it.0 == self.images.capture);
        let view = if is_own_image { None } else { self.views.get(view_id) };
        self.images.get(view.map_or(view_id, |view| view.image_id))
    }

    pub fn target(&self, view_id: Option<u64>) -> Attachment {
        let image = view_id.and_then(|id| self.image_of(id));
        let view = view_id.and_then(|id| self.views.get(id)).filter(|it| !it.format.is_empty());
        let format = view.map(|view| &view.format).or(image.map(|image| &image.format));
        Attachment {
            view_id,
            image_id: image.map(|image| image.id),
            format: format.cloned().unwrap_or_default(),
            width: image.map_or(0, |image| image.width),
            height: image.map_or(0, |image| image.height),
            ..Attachment::default()
        }
    }

    /// The pipelines and the images that were asked for and came from another capture.
    pub fn borrowed(&self) -> (BTreeSet<u64>, BTreeSet<u64>) {
        let pipelines = &*self.stages.borrowed.borrow() | &*self.disassembly.borrowed.borrow();
        (pipelines, self.images.borrowed.borrow().clone())
    }
}

/// A `VkShaderStageFlagBits` or, in a GLES archive, a GL enum.
fn stage_of(number: i64) -> Option<Stage> {
    Some(match number {
        0x1 | 0x8B31 => Stage::Vertex,
        0x2 | 0x8E88 => Stage::TessellationControl,
        0x4 | 0x8E87 => Stage::TessellationEvaluation,
        0x8 | 0x8DD9 => Stage::Geometry,
        0x10 | 0x8B30 => Stage::Fragment,
        0x20 | 0x91B9 => Stage::Compute,
        0x40 => Stage::Task,
        0x80 => Stage::Mesh,
        0x100 => Stage::RayGeneration,
        0x200 => Stage::AnyHit,
        0x400 => Stage::ClosestHit,
        0x800 => Stage::Miss,
        0x1000 => Stage::Intersection,
        0x2000 => Stage::Callable,
        _ => return None,
    })
}
