//! Builds the variants that take one thing away from costly draws, and has them timed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use drawscope_capture::{Estimate, Experiment, ExperimentKind, PassKind, Stage};
use drawscope_measure::{Outcome, Trial, run_experiments, without};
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
/// The share of the experiments' time that may go into compiling variants.
const FOR_BUILDING: f64 = 0.3;

/// One experiment, with the pipeline that its draws are swapped for or else why it cannot run.
struct Planned<'a> {
    kind: ExperimentKind,
    subject: &'a [u32],
    built: Result<u64, String>,
}

impl FrameCapture {
    /// Each subject's draws share a pipeline, and the costliest subject comes first. That one is
    /// tried even if it takes longer than `allowed`, unless no time is allowed at all.
    pub(super) fn experiment(
        &self,
        unit: &Unit,
        subjects: &[Vec<u32>],
        whole: Option<Estimate>,
        allowed: Option<Duration>,
        link: &mut Link,
    ) -> Vec<Experiment> {
        let started = Instant::now();
        let mut builds = Builds { objects: &self.objects, built: HashMap::new() };
        let (mut planned, mut controls) = (Vec::new(), HashMap::new());
        for subject in subjects {
            let draws = subject.iter().map(|at| &unit.draws[*at as usize].draw);
            let Some(pipeline_id) = draws.clone().find_map(|draw| draw.pipeline_id) else {
                continue;
            };
            let samples =
                |(_, it): (Stage, &drawscope_shader::Reflection)| it.statistics.texture_samples > 0;
            let kinds = match unit.pass.kind {
                PassKind::Render => FOR_DRAWS,
                _ if self.shaders.reflections(Some(pipeline_id)).any(samples) => {
                    &[ExperimentKind::Remove, ExperimentKind::OneTexel]
                }
                _ => continue,
            };
            let mut states = draws.filter_map(|draw| unit.states.get(draw.state? as usize));
            let alpha = if states.any(|state| state.alpha_to_coverage) {
                Alpha::Computed
            } else {
                Alpha::Constant
            };
            let control = if allowed.is_some_and(|it| {
                planned.is_empty() || started.elapsed() < it.mul_f64(FOR_BUILDING)
            }) {
                builds.get(pipeline_id, ExperimentKind::Remove, alpha, link)
            } else {
                Err("the time allowed for measuring ran out".to_owned())
            };
            controls.extend(control.iter().flat_map(|id| subject.iter().map(|draw| (*draw, *id))));
            for kind in kinds {
                let built =
                    control.clone().and_then(|_| builds.get(pipeline_id, *kind, alpha, link));
                planned.push(Planned { kind: *kind, subject, built });
            }
        }

        // One control for all subjects lets them share its runs.
        let mut control = Variant { skipped: Vec::new(), swaps: controls.into_iter().collect() };
        control.swaps.sort_unstable();
        let trials: Vec<Trial> =
            planned.iter().filter_map(|planned| planned.trial(&control)).collect();
        let mut outcomes = run_experiments(
            link,
            &trials,
            whole,
            allowed.unwrap_or_default().saturating_sub(started.elapsed()),
        )
        .into_iter();
        let finish = |planned: Planned| {
            let outcome = match planned.built {
                Ok(_) => outcomes.next()?,
                Err(reason) => Outcome { saving: Err(reason), changes_other_draws: false },
            };
            Some(describe(planned.kind, unit, planned.subject, outcome))
        };
        planned.into_iter().filter_map(finish).collect()
    }
}

impl Planned<'_> {
    fn trial(&self, control: &Variant) -> Option<Trial> {
        let built = *self.built.as_ref().ok()?;
        let mut changed = control.clone();
        if self.kind == ExperimentKind::Remove {
            changed.swaps.retain(|swap| !self.subject.contains(&swap.0));
            changed.skipped = without(self.subject).skipped;
        }
        changed
            .swaps
            .iter_mut()
            .filter(|swap| self.subject.contains(&swap.0))
            .for_each(|swap| swap.1 = built);
        Some(Trial { subject: self.subject.to_vec(), control: control.clone(), changed })
    }
}

/// The pass's id is not known until the frame is assembled.
pub(super) fn describe(
    kind: ExperimentKind,
    unit: &Unit,
    subject: &[u32],
    outcome: Outcome,
) -> Experiment {
    Experiment {
        kind,
        pass_id: 0,
        api_ids: subject.iter().map(|at| unit.draws[*at as usize].draw.api_id()).collect(),
        reason: outcome.saving.as_ref().err().cloned(),
        saving: outcome.saving.ok(),
        changes_other_draws: outcome.changes_other_draws,
        replacement: None,
    }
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
