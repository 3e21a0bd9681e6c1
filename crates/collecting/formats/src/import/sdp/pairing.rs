//! Finds the command buffer that each group of counter rows was measured in.
//!
//! No file says so: counters name a replay handle, and draws a place in the recording. The clues
//! are the number of draws, and how `Vertices Shaded` follows what the draws submit. Whatever they
//! leave open stays unpaired.

/// A misfit is a typical factor between shaded and submitted vertices, as its natural logarithm.
const GOOD_FIT: f64 = 0.75;
const CONTRADICTION: f64 = 1.5;
/// How much better than the next a choice must be.
const MARGIN: f64 = 0.25;
/// What it counts against a pairing that the numbers of draws differ.
const INEXACT: f64 = 0.3;
const MAX_LEADING_CLEARS: u64 = 8;
/// Beyond this many pairs of groups, only those with equal numbers of draws are compared.
const MAX_PAIRS: usize = 100_000;
/// Among more command buffers of one length than this, a clear best is not worth looking for.
const MAX_ALIKE: usize = 300;

/// The counter rows of one submission of one command buffer.
pub(super) struct Measured {
    pub handle: u64,
    /// `DrawID`, rising, and `Vertices Shaded`.
    pub rows: Vec<(u64, Option<f64>)>,
}

/// The draws of one command buffer, by rising index.
pub(super) struct Recorded {
    pub draws: Vec<RecordedDraw>,
}

pub(super) struct RecordedDraw {
    pub index: u64,
    /// Vertices or indices, times instances.
    pub submitted: Option<f64>,
    pub is_indexed: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Pairing {
    pub recorded: usize,
    /// For each measured row, its draw's position in the recorded group.
    pub draws: Vec<Option<usize>>,
    /// The rows' numbering counts clears too.
    pub is_shifted: bool,
    misfit: Option<f64>,
    cost: f64,
}

impl Pairing {
    pub fn is_contradicted(&self) -> bool {
        self.misfit.is_some_and(|misfit| misfit > CONTRADICTION)
    }

    fn is_confirmed(&self) -> bool {
        self.misfit.is_some_and(|misfit| misfit <= GOOD_FIT) && self.draws.len() > 1
    }
}

pub(super) enum Outcome {
    Paired(Pairing),
    Ambiguous,
    Unmatched,
}

/// One outcome for each measured group.
pub(super) fn pair(measured: &[Measured], recorded: &[Recorded]) -> Vec<Outcome> {
    let is_lone = recorded.len() == 1
        && measured.iter().all(|group| group.handle == measured[0].handle)
        && (measured.len() == 1 || !measured.iter().any(|group| is_exact(group, &recorded[0])));
    let only_exact = measured.len().saturating_mul(recorded.len()) > MAX_PAIRS;
    let (mut open, mut outcomes) = (Vec::new(), Vec::new());
    for group in measured {
        let candidates =
            (0..recorded.len()).filter(|at| !only_exact || is_exact(group, &recorded[*at]));
        let candidates: Vec<usize> = candidates.collect();
        let is_hopeless = only_exact && candidates.len() > MAX_ALIKE;
        let candidates = candidates.into_iter().filter(|_| !is_hopeless);
        let mut choices: Vec<Pairing> =
            candidates.filter_map(|at| choice(group, &recorded[at], at, is_lone)).collect();
        choices.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        outcomes.push(if choices.is_empty() && !is_hopeless {
            Outcome::Unmatched
        } else {
            Outcome::Ambiguous
        });
        open.push(choices);
    }
    // Each pairing that is settled takes a choice from the others, which may settle those.
    loop {
        let settled = settled(measured, &open, recorded.len());
        if settled.is_empty() {
            return outcomes;
        }
        let mut owners = vec![None; recorded.len()];
        for group in settled {
            let pairing = std::mem::take(&mut open[group]).swap_remove(0);
            owners[pairing.recorded] = Some(measured[group].handle);
            outcomes[group] = Outcome::Paired(pairing);
        }
        for ((choices, group), outcome) in open.iter_mut().zip(measured).zip(&mut outcomes) {
            let had_choices = !choices.is_empty();
            choices.retain(|it| owners[it.recorded].is_none_or(|owner| owner == group.handle));
            if had_choices && choices.is_empty() {
                *outcome = Outcome::Unmatched;
            }
        }
    }
}

/// The groups with a clear first choice that no other handle wants as clearly.
fn settled(measured: &[Measured], open: &[Vec<Pairing>], buffers: usize) -> Vec<usize> {
    let mut claims: Vec<Vec<(usize, f64)>> = vec![Vec::new(); buffers];
    for (group, choices) in open.iter().enumerate() {
        if let [best, rest @ ..] = choices.as_slice()
            && rest.first().is_none_or(|next| best.cost + MARGIN <= next.cost)
        {
            claims[best.recorded].push((group, best.cost));
        }
    }
    let winners = claims.iter().flat_map(|claims| {
        claims.iter().filter(|(group, cost)| {
            claims.iter().all(|(rival, rival_cost)| {
                measured[*rival].handle == measured[*group].handle || cost + MARGIN <= *rival_cost
            })
        })
    });
    winners.map(|(group, _)| *group).collect()
}

fn is_exact(group: &Measured, buffer: &Recorded) -> bool {
    group.rows.last().map(|row| row.0) == buffer.draws.last().map(|draw| draw.index)
}

/// `is_lone`: there is just one command buffer and one handle, so no evidence is needed.
fn choice(group: &Measured, buffer: &Recorded, position: usize, is_lone: bool) -> Option<Pairing> {
    let (is_exact, mut pairing) = (is_exact(group, buffer), align(group, buffer, position));
    pairing.cost = pairing.misfit.unwrap_or(0.0) + if is_exact { 0.0 } else { INEXACT };
    // Rows left over and vertices that disagree are a shift that could not be undone.
    let is_lost = pairing.is_contradicted() && pairing.draws.contains(&None);
    (is_exact || (is_lone && !is_lost) || pairing.is_confirmed()).then_some(pairing)
}

/// Joins on the index, unless the vertices show that the rows' numbering also counts clears.
fn align(group: &Measured, buffer: &Recorded, recorded: usize) -> Pairing {
    let pairing = |draws: Vec<Option<usize>>, is_shifted| {
        let misfit = misfit(group, buffer, &draws);
        Pairing { recorded, draws, is_shifted, misfit, cost: misfit.unwrap_or(f64::MAX) }
    };
    let shifted_by = |shift: u64| -> Vec<Option<usize>> {
        let position = |id| buffer.draws.binary_search_by_key(&id, |draw| draw.index).ok();
        group.rows.iter().map(|(id, _)| id.checked_sub(shift).and_then(position)).collect()
    };
    let plain = pairing(shifted_by(0), false);
    let last = |index: Option<u64>| index.unwrap_or(0);
    let surplus = last(group.rows.last().map(|row| row.0))
        .saturating_sub(last(buffer.draws.last().map(|draw| draw.index)));
    if surplus == 0 || group.rows.len() < buffer.draws.len() {
        return plain;
    }
    let mut others: Vec<_> = (1..=surplus.min(MAX_LEADING_CLEARS)).map(shifted_by).collect();
    others.extend(past_clears(group, buffer));
    others.retain(|draws| {
        *draws != plain.draws && draws.iter().flatten().count() == buffer.draws.len()
    });
    others.sort();
    others.dedup();
    let mut others: Vec<Pairing> = others.into_iter().map(|draws| pairing(draws, true)).collect();
    others.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    match others.as_slice() {
        [best, rest @ ..]
            if best.is_confirmed()
                && rest.iter().chain([&plain]).all(|other| best.cost + MARGIN <= other.cost) =>
        {
            best.clone()
        }
        _ => plain,
    }
}

/// Pairs rows and draws in order, passing over rows that shaded nothing where a draw must have.
fn past_clears(group: &Measured, buffer: &Recorded) -> Option<Vec<Option<usize>>> {
    let mut next = 0;
    let draws = group.rows.iter().map(|(_, shaded)| {
        let draw = buffer.draws.get(next)?;
        let is_clear = *shaded == Some(0.0) && draw.submitted.is_some_and(|count| count > 0.0);
        (!is_clear).then(|| {
            next += 1;
            next - 1
        })
    });
    let draws = draws.collect();
    (next == buffer.draws.len()).then_some(draws)
}

fn misfit(group: &Measured, buffer: &Recorded, draws: &[Option<usize>]) -> Option<f64> {
    let errors = group.rows.iter().zip(draws).filter_map(|((_, shaded), position)| {
        let draw = &buffer.draws[(*position)?];
        let factor = ((shaded.filter(|it| *it >= 0.0)? + 1.0) / (draw.submitted? + 1.0)).ln();
        Some((factor, draw.is_indexed))
    });
    let factors: Vec<(f64, bool)> = errors.collect();
    let count = factors.len() as f64;
    // A GPU may shade a vertex once for six indices, or twice when it bins. One such factor for
    // all indexed draws, and one for the rest, is no misfit.
    let common = |is_indexed: bool, least: f64| {
        let alike = || factors.iter().filter(|it| it.1 == is_indexed).map(|it| it.0);
        (alike().sum::<f64>() / alike().count().max(1) as f64).clamp(least.ln(), 2f64.ln())
    };
    let common = [common(false, 1.0), common(true, 1.0 / 6.0)];
    let squares = factors
        .iter()
        .map(|(factor, is_indexed)| (factor - common[usize::from(*is_indexed)]).powi(2));
    (count > 0.0).then(|| (squares.sum::<f64>() / count).sqrt())
}
