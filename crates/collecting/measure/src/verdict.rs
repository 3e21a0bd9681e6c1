//! Decides which measurement each draw is reported with.

use std::collections::HashMap;

use drawscope_capture::{Estimate, GpuTime, Interval, Method};

use crate::ablation::{COSTLIEST, Singles, leaving_out, ranked};
use crate::experiments::changes_other_draws;
use crate::screening::Screening;
use crate::statistics::{margin_of, with_margin};
use crate::trials::Trials;
use crate::{DrawFacts, OUT_OF_TIME, only, without};

/// How far a shortcut may be from ablation, beyond the noise of both, and still be trusted.
const TOLERANCE: f64 = 0.1;
/// An estimate's interval reaches this many times its value.
const ESTIMATE_REACH: f64 = 5.0;

pub(crate) fn decide(
    trials: &mut Trials,
    draws: &[DrawFacts],
    screening: &Screening,
    singles: &Singles,
) -> Vec<GpuTime> {
    let ranked = ranked(trials, singles);
    let mut times = vec![GpuTime::default(); draws.len()];
    for (rank, (draw, saving)) in ranked.iter().enumerate() {
        // Among many cheap draws some look significant by chance, so those need more evidence.
        let evidence = saving.ns / margin_of(saving);
        // The costliest need less, and little if they took about as long alone; but no less if they
        // took far shorter, since then noise is what made them look costly.
        let beyond_alone = screening.isolated_ns.get(*draw as usize).map(|ns| saving.ns / ns);
        let needed = match beyond_alone {
            _ if rank >= COSTLIEST => 2.0,
            Some(0.5..2.0) => 0.3,
            Some(4.0..) => 2.0,
            _ if draws.len() == 1 && saving.ns > 0.0 => -1.0,
            _ => 1.0,
        };
        if evidence > needed {
            times[*draw as usize] = GpuTime::measured(*saving, Method::Ablation);
        } else if evidence < -2.0 && saving.samples > 4 {
            times[*draw as usize] = negative(trials, draws, *draw, *saving);
        }
    }
    let is_open = |draw: &u32| times[*draw as usize].estimate.is_none();
    let rest: Vec<u32> = (0..draws.len() as u32).filter(is_open).collect();
    if rest.is_empty() {
        return times;
    }

    let (left_out, alone) = measure_together(trials, &rest, draws.len() as u32);
    // Those runs have moved the baseline's time, which every saving is a share of.
    let ablated: HashMap<u32, Estimate> = self::ranked(trials, singles).into_iter().collect();
    for (draw, saving) in &ablated {
        let estimate = &mut times[*draw as usize].estimate;
        *estimate = estimate.and(Some(*saving));
    }
    let shortcut = Shortcut::trusted(trials, screening, &ablated, &rest, left_out);
    let total = [left_out, alone].into_iter().flatten().filter(|total| total.ns > 0.0);
    let total =
        total.clone().find(|total| total.ns > margin_of(total)).or(total.clone().next_back());
    for (draw, share) in rest.iter().zip(shares(draws, screening, &rest)) {
        let own = ablated.get(draw);
        let shortcut = shortcut.as_ref().and_then(|shortcut| shortcut.time(*draw, own));
        times[*draw as usize] = shortcut.unwrap_or_else(|| match (total, &trials.failure) {
            (Some(total), _) => estimated(total, share, own, &draws[*draw as usize], rest.len()),
            (None, Some(failure)) => GpuTime::missing(failure),
            (None, None) if left_out.is_none() => GpuTime::missing(OUT_OF_TIME),
            (None, None) => GpuTime::missing("its cost is too small to tell from the noise"),
        });
    }
    times
}

fn negative(trials: &mut Trials, draws: &[DrawFacts], draw: u32, saving: Estimate) -> GpuTime {
    let counts = trials.gpu.count(&without(&[draw])).unwrap_or_default();
    let before = draws.iter().map(|draw| draw.work);
    let reason = if changes_other_draws(before, &counts, &[draw]) {
        "the pass is slower without it, because it hides later draws"
    } else {
        "the pass is slower without it"
    };
    GpuTime { reason: Some(reason.to_owned()), ..GpuTime::measured(saving, Method::Ablation) }
}

/// What some draws save when all are left out, and what they take with no others.
fn measure_together(
    trials: &mut Trials,
    rest: &[u32],
    count: u32,
) -> (Option<Estimate>, Option<Estimate>) {
    const ROUNDS: u32 = 24;
    let left_out = leaving_out(trials, rest);
    let alone = trials.compare(&only(&[], count), &only(rest, count));
    trials.sample(&[left_out, alone], ROUNDS, 1.0);
    if trials.pairs(left_out) == 0 && trials.pairs(alone) == 0 {
        trials.sample_once(&[alone]);
    }
    (trials.saving(left_out), trials.increase(alone))
}

/// A cheaper method that gave the same answers as ablation in this pass.
struct Shortcut {
    method: Method,
    times: HashMap<u32, Estimate>,
    /// The most that it was off by, as a share of the cost.
    error: f64,
}

impl Shortcut {
    fn trusted(
        trials: &Trials,
        screening: &Screening,
        ablated: &HashMap<u32, Estimate>,
        rest: &[u32],
        rest_saving: Option<Estimate>,
    ) -> Option<Self> {
        let alone = screening.alone.iter();
        let alone = alone.filter_map(|(draw, id)| Some((*draw, trials.increase(*id)?))).collect();
        let stamps = (0..).zip(screening.stamps.iter().copied()).collect();
        [(Method::Isolated, alone), (trials.gpu.stamp_method(), stamps)]
            .into_iter()
            .filter_map(|(method, times)| {
                let error = error_against(&times, ablated)?;
                let claimed: f64 =
                    rest.iter().filter_map(|draw| times.get(draw)).map(|t| t.ns).sum();
                // Draws that hide each other, or share a fixed cost, do not add up.
                let adds_up = rest_saving.is_none_or(|saving| {
                    let is_whole = rest.iter().all(|draw| times.contains_key(draw));
                    let excess =
                        if is_whole { (claimed - saving.ns).abs() } else { claimed - saving.ns };
                    excess <= 3.0 * TOLERANCE * saving.ns.abs() + margin_of(&saving)
                });
                adds_up.then_some(Self { method, times, error })
            })
            .min_by(|a, b| a.error.total_cmp(&b.error))
    }

    /// `None` if the shortcut too loses the draw in noise, or the draw's own ablation refutes it.
    fn time(&self, draw: u32, ablated: Option<&Estimate>) -> Option<GpuTime> {
        let time = self.times.get(&draw).filter(|time| time.ns > margin_of(time))?;
        let margin = margin_of(time) + self.error * time.ns;
        let is_refuted =
            ablated.is_some_and(|own| (own.ns - time.ns).abs() > margin + 2.0 * margin_of(own));
        let estimate = with_margin(time.ns, margin, time.samples as usize);
        (!is_refuted).then(|| GpuTime::measured(estimate, self.method))
    }
}

/// The worst relative error of `times` where ablation is clear, unless they disagree or too few
/// draws can be compared.
fn error_against(times: &HashMap<u32, Estimate>, ablated: &HashMap<u32, Estimate>) -> Option<f64> {
    const FEWEST_WITNESSES: usize = 2;
    let (mut witnesses, mut worst) = (0, 0.0_f64);
    for (draw, truth) in ablated {
        let Some(time) = times.get(draw).filter(|time| time.interval.is_some()) else { continue };
        let (gap, noise) = ((time.ns - truth.ns).abs(), margin_of(truth) + margin_of(time));
        if gap > TOLERANCE * truth.ns.abs() + 2.0 * noise {
            return None;
        }
        if noise < 0.35 * truth.ns {
            witnesses += 1;
            worst = worst.max(gap / truth.ns);
        }
    }
    (witnesses >= FEWEST_WITNESSES).then_some(worst)
}

/// Each draw's share of the time of `rest`. Work counts cannot tell a heavy shader from a light
/// one, and a time alone includes pixels that are hidden in the pass. So three guesses are mixed:
/// the draw's work, its work at its pipeline's rate, and its time alone.
fn shares(draws: &[DrawFacts], screening: &Screening, rest: &[u32]) -> Vec<f64> {
    let isolated = |draw: u32| screening.isolated_ns.get(draw as usize).copied().unwrap_or(0.0);
    let mut pipelines: HashMap<Option<u64>, (f64, f64)> = HashMap::new();
    for draw in rest {
        let facts = &draws[*draw as usize];
        let (weight, ns) = pipelines.entry(facts.pipeline_id).or_default();
        *weight += facts.weight();
        *ns += isolated(*draw);
    }
    let (all_weight, all_ns) = pipelines.values().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    let share = |draw: &u32| {
        let facts = &draws[*draw as usize];
        let (weight, ns) = pipelines[&facts.pipeline_id];
        let by_work = facts.weight() / all_weight;
        if all_ns <= 0.0 {
            return by_work;
        }
        let by_pipeline = ns / all_ns * facts.weight() / weight;
        0.1 * by_work + 0.4 * by_pipeline + 0.5 * isolated(*draw) / all_ns
    };
    rest.iter().map(share).collect()
}

fn estimated(
    total: Estimate,
    share: f64,
    own: Option<&Estimate>,
    facts: &DrawFacts,
    among: usize,
) -> GpuTime {
    let guess = total.ns * share;
    let mut ns = guess;
    let mut interval = total.interval.map(|total| {
        let high_ns = total.high_ns * (ESTIMATE_REACH * share.max(0.5 / among as f64)).min(1.0);
        Interval { low_ns: if facts.may_hide_others { -high_ns } else { 0.0 }, high_ns }
    });
    if let Some(own) = own.filter(|own| own.interval.is_some()) {
        // A guess is good to about its own size. A large one, as for a heavy draw that is mostly
        // hidden, gives way to the draw's own ablation, even though that was not clear.
        let (margin, doubt) = (margin_of(own), (margin_of(own) / 2.0).powi(2));
        ns = (guess * doubt + own.ns.max(0.0) * guess.powi(2)) / (doubt + guess.powi(2));
        interval = interval.map(|it| Interval {
            low_ns: it.low_ns.max(own.ns - 2.0 * margin).min(ns),
            high_ns: it.high_ns.min(own.ns + 2.0 * margin).max(ns),
        });
    }
    let why = if own.is_some() {
        "leaving it out was lost in the noise"
    } else {
        "it was not timed by itself"
    };
    let reason = match among {
        1 => format!("{why}, so this rests on its time with no other draws"),
        _ => format!("{why}, so this rests on its share of the time of {among} draws"),
    };
    let estimate = Estimate { ns, interval, samples: total.samples };
    GpuTime { reason: Some(reason), ..GpuTime::measured(estimate, Method::Estimated) }
}
