//! Which pixels the costliest draws reach, and how often a pass reaches each pixel.

use std::collections::HashMap;
use std::time::Instant;

use drawscope_capture::{Pixels, Stage};
use drawscope_measure::without;
use drawscope_protocol::{Change, Request, Unit, Variant};
use drawscope_shader::{counting_shader, minimal_counting_shader};

use super::blobs::Kind;
use super::objects::Objects;
use super::shaders::code_of;
use super::{FrameCapture, add_note, images};
use crate::link::Link;

const OUT_OF_TIME: &str = "the time allowed for pictures ran out";

impl FrameCapture {
    pub(super) fn read_coverage(
        &mut self,
        unit: &mut Unit,
        subjects: &[Vec<u32>],
        link: &mut Link,
    ) {
        let started = Instant::now();
        if !unit.draws.is_empty()
            && let Err(cause) = self.count_fragments(unit, subjects, started, link)
        {
            add_note(&mut unit.pass.notes, format!("its overdraw or coverage is missing: {cause}"));
        }
        self.pictures_left = self.pictures_left.saturating_sub(started.elapsed());
    }

    fn count_fragments(
        &mut self,
        unit: &mut Unit,
        subjects: &[Vec<u32>],
        started: Instant,
        link: &mut Link,
    ) -> Result<(), String> {
        let bytes =
            2 * u64::from(unit.pass.width.unwrap_or(0)) * u64::from(unit.pass.height.unwrap_or(0));
        if bytes > self.blobs.room(Kind::Coverage) {
            return Err(self.blobs.refuse(Kind::Coverage));
        }
        let mut built: HashMap<u64, Result<u64, String>> = HashMap::new();
        let (mut swaps, mut left_out) = (Vec::new(), Vec::new());
        for (at, draw) in (0..).zip(&unit.draws) {
            if started.elapsed() >= self.pictures_left {
                return Err(OUT_OF_TIME.to_owned());
            }
            let id = draw.draw.pipeline_id.ok_or("the shaders of a draw are not known")?;
            match built.entry(id).or_insert_with(|| link.build(id, counting(&self.objects, id)?)) {
                Ok(counting) => swaps.push((at, *counting)),
                Err(cause) if unit.draws.len() == 1 => return Err(cause.clone()),
                Err(cause) => {
                    add_note(
                        &mut unit.pass.notes,
                        format!("its overdraw leaves out some draws: {cause}"),
                    );
                    left_out.push(at);
                }
            }
        }
        if swaps.is_empty() {
            return Err("none of its draws could be counted".to_owned());
        }

        let count = unit.draws.len() as u32;
        let mut picture = |counted: &[u32]| -> Result<Pixels, String> {
            // Later draws cannot change what these reached.
            let end = counted.iter().max().map_or(0, |last| last + 1);
            let skipped: Vec<u32> = left_out.iter().copied().chain(end..count).collect();
            let swaps = swaps.iter().copied().filter(|swap| swap.0 < end).collect();
            let (variant, counted) =
                (Variant { swaps, ..without(&skipped) }, without(counted).skipped);
            let data = link.datum(Request::CountFragments { variant, counted })?;
            images::store(&mut self.blobs, Kind::Coverage, &data, 0)
        };
        let all: Vec<u32> = swaps.iter().map(|swap| swap.0).collect();
        unit.pass.overdraw = Some(picture(&all)?);
        // A group's picture would belong to no one draw, so its costliest draw stands for it.
        let ns = |at: &u32| unit.draws[*at as usize].draw.time.ns().unwrap_or(0.0);
        let costliest =
            subjects.iter().filter_map(|draws| draws.iter().max_by(|a, b| ns(a).total_cmp(&ns(b))));
        for at in costliest.copied().filter(|at| !left_out.contains(at)).collect::<Vec<_>>() {
            let coverage = &mut unit.draws[at as usize].draw.coverage;
            if count == 1 {
                coverage.clone_from(&unit.pass.overdraw);
            } else if coverage.is_none() {
                *coverage = Some(picture(&[at])?);
            }
        }
        Ok(())
    }
}

fn counting(objects: &Objects, pipeline_id: u64) -> Result<Change, String> {
    if let Some(program) = objects.programs.get(&pipeline_id) {
        return super::glsl::counting(program);
    }
    let pipeline =
        objects.pipelines.get(&pipeline_id).ok_or("the shaders of a draw are not known")?;
    let (entry_point, spirv) =
        match pipeline.stages.iter().find(|stage| stage.stage == Stage::Fragment) {
            Some(stage) => {
                let spirv = counting_shader(&code_of(stage, objects)?)
                    .map_err(|error| error.to_string())?;
                (stage.entry_point.clone(), spirv)
            }
            None => ("main".to_owned(), minimal_counting_shader()),
        };
    let shaders = vec![(Stage::Fragment, entry_point, spirv.into())];
    Ok(Change { shaders, counts_fragments: true, ..Change::default() })
}
