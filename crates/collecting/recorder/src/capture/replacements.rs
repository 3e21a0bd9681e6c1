//! Times the user's own shaders in place of the app's.

use std::collections::HashMap;
use std::time::Duration;

use drawscope_assets::Surface;
use drawscope_capture::{ExperimentKind, ImageDifference, Pixels, Replacement};
use drawscope_measure::{Changed, Outcome, Subject, run_experiments};
use drawscope_protocol::{Change, Data, Request, Unit, Variant};
use drawscope_shader::{check_replacement, compile_replacement};

use super::blobs::Kind;
use super::experiments::{Finished, Measured, describe};
use super::shaders::{Shaders, code_of};
use super::{FrameCapture, images};
use crate::ShaderReplacement;
use crate::link::Link;

/// The user asked for these, so they get this much however little time is allowed.
const LEAST_TIME: Duration = Duration::from_secs(1);

pub(super) struct Replacements(Vec<Requested>);

struct Requested {
    shader: ShaderReplacement,
    /// Once a draw has used the shader that it replaces.
    compiled: Option<Result<Vec<u8>, String>>,
    timed_units: u32,
    /// Why it could not be timed in some unit.
    failure: Option<String>,
}

impl Replacements {
    pub fn new(shaders: &[ShaderReplacement]) -> Self {
        let requested =
            |shader| Requested { shader, compiled: None, timed_units: 0, failure: None };
        Self(shaders.iter().cloned().map(requested).collect())
    }

    pub fn apply_to(&self, unit: &Unit, shaders: &Shaders) -> bool {
        self.0.iter().any(|it| !users(unit, shaders, it.shader.shader_id).is_empty())
    }

    pub fn note_unreplayed(&mut self, unit: &Unit, shaders: &Shaders, reason: &str) {
        for requested in &mut self.0 {
            if !users(unit, shaders, requested.shader.shader_id).is_empty() {
                requested.failure = Some(format!("a pass uses it, but {reason}"));
            }
        }
    }

    /// Why some were not timed everywhere.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|Requested { shader, timed_units, failure, .. }| {
            let unused =
                (*timed_units == 0).then_some("no draw of the frame uses a shader with that id");
            Some(format!(
                "shader {} was not replaced: {}",
                shader.shader_id,
                failure.as_deref().or(unused)?
            ))
        })
    }
}

/// The draws that use a shader, each with its pipeline and the shader's position among its stages.
fn users(unit: &Unit, shaders: &Shaders, shader_id: u64) -> Vec<(u32, u64, usize)> {
    let user = |(at, draw): (u32, &drawscope_protocol::UnitDraw)| {
        let pipeline = shaders.pipelines.get(&draw.draw.pipeline_id?)?;
        Some((
            at,
            pipeline.id,
            pipeline.stages.iter().position(|it| it.shader_id == Some(shader_id))?,
        ))
    };
    (0..).zip(&unit.draws).filter_map(user).collect()
}

impl FrameCapture {
    pub(super) fn try_replacements(
        &mut self,
        measured: &Measured,
        link: &mut Link,
    ) -> Vec<Finished> {
        (0..self.replacements.0.len())
            .filter_map(|at| self.try_replacement(at, measured, link))
            .collect()
    }

    fn try_replacement(
        &mut self,
        at: usize,
        measured: &Measured,
        link: &mut Link,
    ) -> Option<Finished> {
        let Measured { unit, facts, times } = *measured;
        let Requested { shader, timed_units, .. } = &self.replacements.0[at];
        let users = users(unit, &self.shaders, shader.shader_id);
        if users.is_empty() {
            return None;
        }
        // Less for each further pass, since one shader may be in hundreds of dispatches.
        let part = if self.only_replacements { 1 } else { 4 };
        let allowed = (self.setup.measure_for / part).max(LEAST_TIME) / (timed_units + 1);
        let (shader_id, file) = (shader.shader_id, shader.path.display().to_string());
        let mut replacement = Replacement { shader_id, file, difference: None, output: None };
        let outcome = match self.build_replacement(at, &users, link) {
            Ok(subject) => {
                (replacement.difference, replacement.output) =
                    self.compare_outputs(unit, &subject, link);
                run_experiments(link, facts, times, &[subject], allowed).pop()?.pop()?
            }
            Err(reason) => Outcome::missing(reason),
        };
        let requested = &mut self.replacements.0[at];
        match &outcome.saving {
            Ok(_) => requested.timed_units += 1,
            Err(reason) => requested.failure = Some(reason.clone()),
        }
        let subject: Vec<u32> = users.iter().map(|user| user.0).collect();
        let mut finished = describe(ExperimentKind::Replace, unit, &subject, outcome);
        finished.experiment.replacement = Some(replacement);
        Some(finished)
    }

    fn build_replacement(
        &mut self,
        at: usize,
        users: &[(u32, u64, usize)],
        link: &mut Link,
    ) -> Result<Subject, String> {
        let Requested { shader, compiled, .. } = &mut self.replacements.0[at];
        let (mut subject, mut variant) = (Subject::default(), Variant::default());
        let mut built: HashMap<u64, (u64, u64)> = HashMap::new();
        for &(draw, pipeline_id, stage) in users {
            let (control, changed) = match built.get(&pipeline_id) {
                Some(pair) => *pair,
                None if self.objects.programs.contains_key(&pipeline_id) => {
                    let program = &self.objects.programs[&pipeline_id];
                    let change = super::glsl::replaced(program, stage, &shader.path)?;
                    (link.build(pipeline_id, Change::default())?, link.build(pipeline_id, change)?)
                }
                None => {
                    let stage = &self.objects.pipelines[&pipeline_id].stages[stage];
                    let original = code_of(stage, &self.objects)?;
                    let compile = || {
                        compile_replacement(&shader.path, &original)
                            .map_err(|error| error.to_string())
                    };
                    let spirv = compiled.get_or_insert_with(compile).clone()?;
                    check_replacement(&original, &spirv).map_err(|error| error.to_string())?;
                    let shaders = vec![(stage.stage, stage.entry_point.clone(), spirv.into())];
                    let control = link.build(pipeline_id, Change::default())?;
                    (control, link.build(pipeline_id, Change { shaders, ..Change::default() })?)
                }
            };
            built.insert(pipeline_id, (control, changed));
            subject.draws.push(draw);
            subject.control.swaps.push((draw, control));
            variant.swaps.push((draw, changed));
        }
        subject.changes.push(Changed { variant, may_move_depth: true });
        Ok(subject)
    }

    /// How the unit's main image differs with the replacement, and that image.
    fn compare_outputs(
        &mut self,
        unit: &Unit,
        subject: &Subject,
        link: &mut Link,
    ) -> (Option<ImageDifference>, Option<Pixels>) {
        let Some(read) = images::main_output(unit, &self.objects, &self.shaders) else {
            return (None, None);
        };
        let mut render = |variant: &Variant| {
            link.datum(Request::Render { variant: variant.clone(), reads: vec![read] })
        };
        let (Ok(before), Ok(after)) =
            (render(&subject.control), render(&subject.changes[0].variant))
        else {
            return (None, None);
        };
        (
            difference(&before, &after),
            images::store(&mut self.blobs, Kind::Screenshot, &after, 0).ok(),
        )
    }
}

fn difference(before: &Data, after: &Data) -> Option<ImageDifference> {
    fn surface(data: &Data) -> Option<Surface<'_>> {
        let layout = data.layout.as_ref()?;
        Surface::new(&layout.format, layout.width, layout.height, layout.slices, &data.bytes[..])
            .ok()
    }
    drawscope_assets::difference(&surface(before)?, &surface(after)?).ok()
}
