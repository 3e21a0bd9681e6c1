//! Builds the variants that take one thing away from costly draws, and has them timed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use drawscope_capture::{Experiment, ExperimentKind, PassKind, Stage};
use drawscope_measure::{
    Changed, DrawFacts, OUT_OF_TIME, Outcome, PassTimes, Subject, run_experiments, without,
};
use drawscope_protocol::{Change, Unit, Variant};
use drawscope_shader::{Alpha, flat_shader, one_texel_shader};

use super::FrameCapture;
use super::objects::Objects;
use super::shaders::code_of;
use crate::link::Link;

const FOR_DRAWS: &[ExperimentKind] = &[
    ExperimentKind::Remove,
    ExperimentKind::Scissor,
    ExperimentKind::FlatShader,
    ExperimentKind::OneTexel,
];
const FOR_DISPATCHES: &[ExperimentKind] = &[ExperimentKind::Remove, ExperimentKind::OneTexel];
/// The share of the experiments' time that may go into compiling variants.
const FOR_BUILDING: f64 = 0.3;

/// A unit whose draws have been timed.
pub(super) struct Measured<'a> {
    pub unit: &'a Unit,
    pub facts: &'a [DrawFacts],
    pub times: &'a PassTimes,
}

pub(super) struct Finished {
    pub experiment: Experiment,
    pub is_thinned: bool,
}

/// The experiments on one subject.
struct Planned {
    subject: Subject,
    /// Each kind, and why it cannot run. The others are the subject's changes, in this order.
    kinds: Vec<(ExperimentKind, Option<String>)>,
}

impl FrameCapture {
    /// Each subject's draws share a pipeline, and the costliest subject comes first. That one is
    /// tried even if it takes longer than `allowed`, unless no time is allowed at all.
    pub(super) fn experiment(
        &self,
        measured: &Measured,
        subjects: &[Vec<u32>],
        allowed: Option<Duration>,
        link: &mut Link,
    ) -> Vec<Finished> {
        let started = Instant::now();
        let mut builds = Builds { objects: &self.objects, built: HashMap::new() };
        let mut planned = Vec::new();
        for draws in subjects {
            let has_time = allowed.is_some_and(|it| {
                planned.is_empty() || started.elapsed() < it.mul_f64(FOR_BUILDING)
            });
            planned.extend(self.plan(measured.unit, draws, has_time.then_some(&mut builds), link));
        }
        let can_run = |planned: &Planned| !planned.subject.changes.is_empty();
        let runnable: Vec<Subject> =
            planned.iter().filter(|it| can_run(it)).map(|it| it.subject.clone()).collect();
        let left = allowed.unwrap_or_default().saturating_sub(started.elapsed());
        let outcomes = run_experiments(link, measured.facts, measured.times, &runnable, left);
        let mut outcomes = outcomes.into_iter().flatten();
        let mut finished = Vec::new();
        for Planned { subject, kinds } in planned {
            for (kind, refusal) in kinds {
                let outcome = refusal.map(Outcome::missing).or_else(|| outcomes.next());
                finished
                    .extend(outcome.map(|it| describe(kind, measured.unit, &subject.draws, it)));
            }
        }
        finished
    }

    /// With no `builds`, there is no time for the subject.
    fn plan(
        &self,
        unit: &Unit,
        subject: &[u32],
        mut builds: Option<&mut Builds>,
        link: &mut Link,
    ) -> Option<Planned> {
        let draws = subject.iter().map(|at| &unit.draws[*at as usize].draw);
        let pipeline_id = draws.clone().find_map(|draw| draw.pipeline_id)?;
        let code = || self.shaders.reflections(Some(pipeline_id)).map(|(_, it)| &it.statistics);
        let kinds = match unit.pass.kind {
            PassKind::Render => FOR_DRAWS,
            _ if code().any(|it| it.texture_samples > 0) => FOR_DISPATCHES,
            _ => return None,
        };
        let mut states = draws.filter_map(|draw| unit.states.get(draw.state? as usize));
        let alpha = if states.any(|state| state.alpha_to_coverage) {
            Alpha::Computed
        } else {
            Alpha::Constant
        };
        let decides_coverage =
            alpha == Alpha::Computed || code().any(|it| it.discards || it.writes_depth);
        let mut swapped = |kind| -> Result<Variant, String> {
            let built = builds.as_mut().ok_or(OUT_OF_TIME)?.get(pipeline_id, kind, alpha, link)?;
            Ok(Variant {
                skipped: Vec::new(),
                swaps: subject.iter().map(|at| (*at, built)).collect(),
            })
        };

        let control = swapped(ExperimentKind::Remove);
        let mut changes = Vec::new();
        let mut plan = |kind: &ExperimentKind| {
            let variant = control.clone().and_then(|_| match kind {
                ExperimentKind::Remove => Ok(without(subject)),
                _ => swapped(*kind),
            });
            let may_move_depth = decides_coverage
                || matches!(kind, ExperimentKind::Remove | ExperimentKind::Scissor);
            (*kind, variant.map(|variant| changes.push(Changed { variant, may_move_depth })).err())
        };
        let kinds = kinds.iter().map(&mut plan).collect();
        let subject =
            Subject { draws: subject.to_vec(), control: control.unwrap_or_default(), changes };
        Some(Planned { subject, kinds })
    }
}

/// The pass's id is not known until the frame is assembled.
pub(super) fn describe(
    kind: ExperimentKind,
    unit: &Unit,
    subject: &[u32],
    outcome: Outcome,
) -> Finished {
    let experiment = Experiment {
        kind,
        pass_id: 0,
        api_ids: subject.iter().map(|at| unit.draws[*at as usize].draw.api_id()).collect(),
        reason: outcome.saving.as_ref().err().cloned(),
        saving: outcome.saving.ok(),
        changes_other_draws: outcome.changes_other_draws,
        replacement: None,
    };
    Finished { experiment, is_thinned: outcome.is_thinned }
}

/// Builds each variant of a pipeline once.
struct Builds<'a> {
    objects: &'a Objects,
    built: HashMap<(u64, ExperimentKind, Alpha), Result<u64, String>>,
}

impl Builds<'_> {
    /// `Remove` needs no change, so it gives the control.
    fn get(
        &mut self,
        pipeline_id: u64,
        kind: ExperimentKind,
        alpha: Alpha,
        link: &mut Link,
    ) -> Result<u64, String> {
        let build = || link.build(pipeline_id, change(self.objects, pipeline_id, kind, alpha)?);
        self.built.entry((pipeline_id, kind, alpha)).or_insert_with(build).clone()
    }
}

fn change(
    objects: &Objects,
    pipeline_id: u64,
    kind: ExperimentKind,
    alpha: Alpha,
) -> Result<Change, String> {
    let mut change =
        Change { one_pixel_scissor: kind == ExperimentKind::Scissor, ..Change::default() };
    if matches!(kind, ExperimentKind::FlatShader | ExperimentKind::OneTexel) {
        if let Some(program) = objects.programs.get(&pipeline_id) {
            return super::glsl::rewritten(program, kind, alpha);
        }
        // What a vertex shader samples moves the geometry, so it is left alone.
        let stages =
            objects.pipelines.get(&pipeline_id).into_iter().flat_map(|pipeline| &pipeline.stages);
        let mut stages =
            stages.filter(|stage| matches!(stage.stage, Stage::Fragment | Stage::Compute));
        let stage = stages.next().ok_or("the pipeline has no fragment shader")?;
        let code = code_of(stage, objects)?;
        let spirv = if kind == ExperimentKind::FlatShader {
            flat_shader(&code, alpha)
        } else {
            one_texel_shader(&code)
        };
        let spirv = spirv.map_err(|error| error.to_string())?;
        change.shaders.push((stage.stage, stage.entry_point.clone(), spirv.into()));
    }
    Ok(change)
}
