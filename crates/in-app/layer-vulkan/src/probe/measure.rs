//! Replays under timestamps and under counting queries.

use drawscope_capture::WorkCounts;
use drawscope_protocol::Variant;

use super::{Facts, Runner};
use crate::gpu::{Queries, Timestamps};
use crate::stream::Targets;
use crate::tape::Role;
use crate::vk::{self, QueryPipelineStatisticFlags as Statistics};

/// Keeps one submit's recording time and memory small.
const MAX_COMMANDS_AT_ONCE: usize = 200_000;
const MAX_RUNS_AT_ONCE: usize = 256;
const NO_TIMESTAMP: &str = "the driver did not write a timestamp";

/// How many views each draw renders, and so how many places its queries take.
pub fn view_counts(facts: &Facts, targets: Option<&Targets>) -> Vec<u32> {
    let mask = |subpass: usize| {
        targets.and_then(|it| it.subpasses.get(subpass)).map_or(0, |it| it.view_mask)
    };
    facts.draws.iter().map(|draw| mask(draw.subpass).count_ones().max(1)).collect()
}

impl Runner<'_, '_> {
    pub fn time(self, variants: &[Variant], order: &[u32]) -> Result<Vec<f64>, String> {
        let choices = variants
            .iter()
            .map(|variant| self.choices(variant, false))
            .collect::<Result<Vec<_>, _>>()?;
        let runs: Option<Vec<_>> =
            order.iter().map(|variant| choices.get(*variant as usize)).collect();
        let runs = runs.ok_or("the order names a variant that was not given")?;
        let mut times = Vec::new();
        let at_once =
            (MAX_COMMANDS_AT_ONCE / self.replay.command_count()).clamp(1, MAX_RUNS_AT_ONCE);
        for runs in runs.chunks(at_once) {
            let (stamps, mut places) = (Timestamps::new(self.work, 2 * runs.len())?, Vec::new());
            self.work.run_each(runs.len(), |run, recording| {
                if run == 0 {
                    stamps.reset(recording);
                }
                self.replay.set_state(recording, |command| recording.replay(command));
                let start = stamps.write_exactly(recording);
                self.replay.play(
                    recording,
                    runs[run],
                    |command| recording.replay(command),
                    |_, draw| draw(),
                );
                places.push((start, stamps.write_exactly(recording)));
                self.replay.end_condition(recording);
                self.saved.restore(recording);
            })?;
            let ticks = stamps.ticks()?;
            for (start, end) in places {
                times.push(ticks.ns_between(start, end).ok_or(NO_TIMESTAMP)?);
            }
        }
        Ok(times)
    }

    pub fn stamp(self, repeats: u32) -> Result<Vec<Vec<f64>>, String> {
        let repeats = (repeats as usize).min(MAX_RUNS_AT_ONCE);
        if self.work.driver.features.elapsed_timer {
            return self.elapsed(repeats);
        }
        let (choices, views) =
            (self.choices(&Variant::default(), false)?, view_counts(self.facts, self.targets));
        let places_each = (views.iter().sum::<u32>() + views.first().unwrap_or(&0)) as usize;
        let stamps = Timestamps::new(self.work, repeats * places_each)?;
        let mut runs = vec![Vec::new(); repeats];
        self.work.run_each(repeats, |run, recording| {
            if run == 0 {
                stamps.reset(recording);
            }
            self.replay.whole(recording, &choices, |index, draw| {
                if index == 0 {
                    runs[run].push(stamps.write(recording, views[index]));
                }
                draw();
                runs[run].push(stamps.write(recording, views[index]));
            });
            self.saved.restore(recording);
        })?;
        let ticks = stamps.ticks()?;
        let steps = |places: &Vec<usize>| {
            places.windows(2).map(|pair| ticks.ns_between(pair[0], pair[1])).collect()
        };
        runs.iter().map(steps).collect::<Option<_>>().ok_or_else(|| NO_TIMESTAMP.to_owned())
    }

    pub fn count(self, variant: &Variant) -> Result<Vec<WorkCounts>, String> {
        let (choices, views) =
            (self.choices(variant, false)?, view_counts(self.facts, self.targets));
        let (driver, roles): (_, Vec<_>) =
            (self.work.driver.clone(), self.replay.draw_roles().collect());
        let pool = |kind, statistics| {
            Queries::new(&driver, kind, statistics, views.iter().sum::<u32>() as usize)
        };
        let samples = (driver.features.precise_occlusion && self.targets.is_some())
            .then(|| pool(vk::QueryType::OCCLUSION, Statistics(0)))
            .transpose()?;
        let mut statistics = Vec::new();
        for role in [Role::Draw, Role::MeshTasks, Role::Dispatch] {
            if driver.features.pipeline_statistics && roles.contains(&role) {
                statistics
                    .push((role, pool(vk::QueryType::PIPELINE_STATISTICS, statistics_of(role))?));
            }
        }
        let pool_of = |role| statistics.iter().position(|(known, _)| *known == role);

        let mut places = vec![(None, None); roles.len()];
        self.work.run(|recording| {
            samples
                .iter()
                .chain(statistics.iter().map(|(_, pool)| pool))
                .for_each(|pool| pool.reset(recording));
            // Mesa 22's lavapipe crashes if a query begins once state is set that the graphics
            // stages share, and no graphics pipeline is bound.
            if let ([Role::Dispatch], [(_, pool)], None) = (&roles[..], &statistics[..], &samples) {
                let whole = || self.replay.whole(recording, &choices, |_, draw| draw());
                places[0].1 = Some(pool.around(recording, views[0], Default::default(), whole));
                return self.saved.restore(recording);
            }
            self.replay.whole(recording, &choices, |index, draw| {
                let (sample_place, statistics_place) = &mut places[index];
                let mut with_statistics = || match pool_of(roles[index]) {
                    Some(pool) => {
                        *statistics_place = Some(statistics[pool].1.around(
                            recording,
                            views[index],
                            Default::default(),
                            draw,
                        ))
                    }
                    None => draw(),
                };
                match &samples {
                    Some(pool) => {
                        *sample_place = Some(pool.around(
                            recording,
                            views[index],
                            vk::QueryControlFlags::PRECISE,
                            with_statistics,
                        ))
                    }
                    None => with_statistics(),
                }
            });
            self.saved.restore(recording);
        })?;

        let samples = samples.map(|pool| pool.results()).transpose()?.unwrap_or_default();
        let results =
            statistics.iter().map(|(_, pool)| pool.results()).collect::<Result<Vec<_>, _>>()?;
        let counts =
            |(index, (sample_place, statistics_place)): (usize, (Option<usize>, Option<usize>))| {
                let values = pool_of(roles[index])
                    .zip(statistics_place)
                    .and_then(|(pool, place)| total(&results[pool], place, views[index]));
                let samples_passed = sample_place
                    .and_then(|place| total(&samples, place, views[index]))
                    .map(|values| values[0]);
                WorkCounts {
                    samples_passed,
                    ..values.map(|values| counts_of(roles[index], &values)).unwrap_or_default()
                }
            };
        Ok(places.into_iter().enumerate().map(counts).collect())
    }
}

/// Mesh shading may not be drawn inside a query that counts vertices.
fn statistics_of(role: Role) -> Statistics {
    match role {
        Role::Dispatch => Statistics::COMPUTE_SHADER_INVOCATIONS,
        Role::MeshTasks => Statistics::FRAGMENT_SHADER_INVOCATIONS,
        _ => {
            Statistics::INPUT_ASSEMBLY_VERTICES
                | Statistics::INPUT_ASSEMBLY_PRIMITIVES
                | Statistics::VERTEX_SHADER_INVOCATIONS
                | Statistics::CLIPPING_PRIMITIVES
                | Statistics::FRAGMENT_SHADER_INVOCATIONS
        }
    }
}

/// Values come in the order of their bits in [`statistics_of`].
fn counts_of(role: Role, values: &[u64]) -> WorkCounts {
    let value = |index: usize| values.get(index).copied();
    match role {
        Role::Dispatch => WorkCounts { compute_invocations: value(0), ..WorkCounts::default() },
        Role::MeshTasks => WorkCounts { fragments: value(0), ..WorkCounts::default() },
        _ => WorkCounts {
            vertices: value(0),
            primitives: value(1),
            vertices_shaded: value(2),
            primitives_rasterized: value(3),
            fragments: value(4),
            ..WorkCounts::default()
        },
    }
}

/// A driver may spread a result over a query's views in any way. Older lavapipes put it all in
/// the first, and never mark the others available.
pub fn total(results: &[Option<Vec<u64>>], first: usize, views: u32) -> Option<Vec<u64>> {
    let mut sums = results.get(first)?.clone()?;
    for values in results.iter().skip(first + 1).take(views as usize - 1).flatten() {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum = sum.saturating_add(*value));
    }
    Some(sums)
}
