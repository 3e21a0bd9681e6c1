//! The change in cost of each draw, each pass and the frame.

use super::gaps::Gaps;
use super::noise::{Quantity, is_beyond_noise, robust_deviation};
use super::pairing::Pairing;
use super::side::{Level, Measures, Side};
use super::speed::{Fit, Machine, Member, Work};
use super::{CostChange, CostVerdict, DrawDiff, PassDiff, PassDrift, RunNoise};
use crate::CostUnit;

/// Another tool's numbers have no intervals. Their noise is learned from the draws that kept their
/// work, if there are this many, and is assumed otherwise.
const FEWEST_WITNESSES: usize = 8;
const ASSUMED_IMPORT_NOISE: f64 = 0.05;
const LEAST_IMPORT_NOISE: f64 = 0.01;

/// A share of the frame that its verdict can do without.
const SLIGHT: f64 = 0.01;

const NO_UNIT: &str = "the two sides have no measure of cost in common";

pub struct Costs<'a> {
    pub unit: Option<CostUnit>,
    pub gaps: Gaps,
    sides: [&'a Side<'a>; 2],
    measures: [Measures; 2],
    machine: Machine,
    /// One for each of the pairing's rows of passes.
    passes: Vec<PassPair>,
    /// For each draw of each side, its pair of passes and its position among that one's members.
    seats: [Vec<(usize, usize)>; 2],
    frames: [f64; 2],
    /// What shares are parts of: the base frame, with the new side's cost for a draw that it lacks.
    whole: f64,
    /// The weights of the draws whose work differs, together.
    changed_weight: f64,
}

struct PassPair {
    slots: [Option<usize>; 2],
    levels: [Option<Level>; 2],
    work: Work,
    members: Vec<Member>,
    fit: Option<Fit>,
}

impl<'a> Costs<'a> {
    pub fn new(
        base: &'a Side<'a>,
        new: &'a Side<'a>,
        pairing: &Pairing,
        draws: &[DrawDiff],
        passes: &[PassDiff],
    ) -> Self {
        let sides = [base, new];
        let units = [base.last().view.costs.unit, Some(CostUnit::Ns), Some(CostUnit::Clocks)];
        let unit = units.into_iter().flatten().find(|unit| base.has(*unit) && new.has(*unit));
        let noise = unit.map_or(0.0, |unit| import_noise(sides, draws, unit));
        let gaps = Gaps::new(sides, draws, unit);
        let measures = [0, 1].map(|side| {
            let is_left_out = |draw| gaps.leaves_out(side, draw);
            let mut measures =
                sides[side].measure(unit.unwrap_or(CostUnit::Ns), noise, is_left_out);
            if unit.is_none() {
                measures.passes.fill(None);
            }
            measures
        });
        let least =
            if base.is_detailed() && new.is_detailed() { Work::Same } else { Work::Similar };
        let pair = |((from, to), row): ((Option<usize>, Option<usize>), &PassDiff)| PassPair {
            slots: [from, to],
            levels: [(0, from), (1, to)].map(|(side, slot)| measures[side].passes[slot?]),
            work: if row.differences.is_empty() { least } else { Work::Other },
            members: Vec::new(),
            fit: None,
        };
        let frames: [f64; 2] =
            [0, 1].map(|side| measures[side].passes.iter().flatten().map(|it| it.cost()).sum());
        let gap = gaps.of_frame;
        let mut costs = Self {
            unit,
            gaps,
            sides,
            machine: Machine::new(sides, unit),
            passes: pairing.passes.rows().zip(passes).map(pair).collect(),
            seats: sides.map(|side| vec![(0, 0); side.last().draws.len()]),
            frames,
            whole: frames[0] + gap.base_cost + gap.new_cost,
            measures,
            changed_weight: 0.0,
        };
        let changed = draws.iter().filter(|draw| draw.is_other_work());
        costs.changed_weight = changed.map(|it| costs.weight(costs.draw_costs(it.places()))).sum();
        costs.seat(draws, least);
        for at in 0..costs.passes.len() {
            let pass = &costs.passes[at];
            let own = (pass.work, costs.weight(pass.costs()));
            let levels = pass.levels[0].zip(pass.levels[1]);
            costs.passes[at].fit =
                levels.map(|(base, new)| Fit::new(costs.machine, [base, new], own, &pass.members));
        }
        costs
    }

    /// A draw that went to another pass is one removed from the first and added to the second.
    fn seat(&mut self, draws: &[DrawDiff], least: Work) {
        let mut rows = [0, 1].map(|side| vec![0; self.measures[side].passes.len()]);
        for (row, pass) in self.passes.iter().enumerate() {
            for (side, slot) in pass.slots.iter().enumerate() {
                slot.iter().for_each(|slot| rows[side][*slot] = row);
            }
        }
        for draw in draws {
            let places = draw.places();
            let row =
                |side: usize| Some(rows[side][self.sides[side].last().slot_of(places[side]?)]);
            let own_rows = [row(0), row(1)];
            let weight = self.draw_weight(draw);
            let work = match () {
                () if own_rows[0] != own_rows[1] || draw.is_clearly_other_work() => Work::Other,
                () if draw.is_other_work() || draw.is_moved => Work::Similar,
                () => least,
            };
            let second = own_rows[1].filter(|_| own_rows[0] != own_rows[1]);
            for row in own_rows[0].into_iter().chain(second) {
                let mut shares = [Some(Quantity::default()); 2];
                for side in [0, 1].into_iter().filter(|side| own_rows[*side] == Some(row)) {
                    let at = places[side].unwrap_or_default();
                    shares[side] = self.measures[side].shares[at];
                    self.seats[side][at] = (row, self.passes[row].members.len());
                }
                self.passes[row].members.push(Member { shares, work, weight });
            }
        }
    }

    pub fn of_draw(&self, draw: &DrawDiff) -> CostChange {
        let places = draw.places();
        let mut seats: Vec<_> = (0..2).filter_map(|it| Some(self.seats[it][places[it]?])).collect();
        seats.dedup();
        let of_pass = if let [(row, at)] = seats[..] { self.borrowed(row, at) } else { None };
        let own = |(row, at): (usize, usize)| self.member_change(&self.passes[row], at);
        let delta = of_pass.or_else(|| seats.into_iter().map(own).sum());
        let change = self.change(self.draw_costs(places), (delta, self.draw_weight(draw)), || {
            let time = |side: usize| Some(&self.sides[side].last().view.draw(places[side]?).time);
            let unmeasured = (0..2).filter_map(time).find(|time| time.estimate.is_none());
            unmeasured.and_then(|time| time.reason.clone())
        });
        let gap = self.gaps.of((0..2).filter_map(|side| Some((side, places[side]?))));
        gap.qualify(CostChange { is_of_pass: of_pass.is_some(), ..change })
    }

    pub fn of_pass(&self, row: usize) -> CostChange {
        let pass = &self.passes[row];
        let delta = (self.pass_change(pass), self.weight(pass.costs()));
        let change = self.change(pass.costs(), delta, || {
            let unmeasured = (0..2).find(|side| pass.levels[*side].is_none())?;
            let passes = &self.sides[unmeasured].last().view.frame.passes;
            passes.get(pass.slots[unmeasured]?)?.time.reason.clone()
        });
        let draws =
            (0..2).filter_map(|side| Some((side, pass.slots[side]?))).flat_map(|(side, slot)| {
                self.sides[side].draws_in(slot).into_iter().map(move |at| (side, at))
            });
        self.gaps.of(draws).qualify(of_whole(change, pass.least_new()))
    }

    /// One disturbance can move all passes, so their deviations are added, not their variances.
    /// A pass that only one side could time is left out.
    pub fn of_frame(&self) -> CostChange {
        let changes = self.passes.iter().filter_map(|pass| self.pass_change(pass));
        let add = |a: Quantity, b: Quantity| {
            Quantity::new(a.value + b.value, a.deviation() + b.deviation())
        };
        let costs = self.frames.map(|cost| Some(cost).filter(|cost| *cost > 0.0));
        let least_new = self.passes.iter().filter_map(PassPair::least_new).reduce(|a, b| a + b);
        let mut change = self.change(costs, (changes.reduce(add), 1.0), || None);
        let lacks = |side: usize| {
            let on_other = self.lone_passes().filter_map(|row| self.passes[row].costs()[1 - side]);
            on_other.sum::<f64>() > SLIGHT * self.whole
        };
        let is_open = match change.verdict {
            CostVerdict::Slower => lacks(0),
            CostVerdict::Faster => lacks(1),
            CostVerdict::WithinNoise => lacks(0) || lacks(1),
            CostVerdict::Unmeasured => false,
        };
        if is_open {
            change.verdict = CostVerdict::Unmeasured;
            change.reason = Some("a pass has a time on one side alone".to_owned());
        }
        self.gaps.of_frame.qualify(of_whole(change, least_new))
    }

    /// The rows of passes that have a time on one side alone, and no draws to stand in for it.
    pub fn lone_passes(&self) -> impl Iterator<Item = usize> {
        (0..self.passes.len()).filter(|row| {
            let PassPair { slots, levels, members, .. } = &self.passes[*row];
            slots.iter().all(Option::is_some)
                && levels.iter().flatten().count() == 1
                && members.is_empty()
        })
    }

    pub fn drift_of(&self, row: usize) -> Option<PassDrift> {
        self.passes[row].fit.as_ref()?.drift
    }

    /// What was taken out of the frame's delta, as a share of the new frame without it.
    pub fn drift(&self) -> Option<f64> {
        let fits = self.passes.iter().filter_map(|it| Some((it.fit.as_ref()?, it.costs())));
        let (mut measured, mut corrected) = (0.0, 0.0);
        for (fit, [base, new]) in fits {
            measured += new?;
            corrected += base? * fit.growth.value.exp();
        }
        let drift = measured / corrected - 1.0;
        (drift.abs() > 1e-9).then_some(drift)
    }

    pub fn is_same_work(&self, row: usize) -> bool {
        let pass = &self.passes[row];
        let mut works = pass.members.iter().map(|member| member.work).chain([pass.work]);
        pass.slots.iter().all(Option::is_some) && works.all(|work| work == Work::Same)
    }

    pub fn noise(&self) -> RunNoise {
        let cost = |pass: &&PassPair| pass.costs()[0].unwrap_or(0.0);
        let costliest = self.passes.iter().max_by(|a, b| cost(a).total_cmp(&cost(b)));
        let levels = costliest.into_iter().flat_map(|pass| pass.levels).flatten();
        self.machine.noise(&levels.collect::<Vec<_>>())
    }

    fn pass_change(&self, pass: &PassPair) -> Option<Quantity> {
        let Some(fit) = &pass.fit else {
            return self.unpaired(pass, |_| Some(Quantity::new(1.0, 0.0)));
        };
        let (base, factor) = (pass.costs()[0]?, fit.growth.value.exp());
        // The slope halfway, so that a change is as far from 0 as its logarithm is.
        let slope = if factor == 1.0 { 1.0 } else { fit.growth.value.exp_m1() / fit.growth.value };
        Some(Quantity::new(base * (factor - 1.0), base * slope * fit.growth.deviation()))
    }

    /// A draw that was only estimated on one side is known better by what its pass did.
    fn borrowed(&self, row: usize, at: usize) -> Option<Quantity> {
        let pass = &self.passes[row];
        let is_sole = pass.fit.as_ref()?.sole_suspect == Some(at);
        let own = self.member_change(pass, at).filter(|_| is_sole)?;
        self.pass_change(pass).filter(|of_pass| of_pass.variance < own.variance)
    }

    fn member_change(&self, pass: &PassPair, at: usize) -> Option<Quantity> {
        let member = &pass.members[at];
        match &pass.fit {
            Some(fit) => Some(fit.change_of(at, member)?.times(pass.costs()[0]?)),
            None => self.unpaired(pass, |side| member.shares[side]),
        }
    }

    /// The change that a share of an added or a removed pass makes.
    fn unpaired(
        &self,
        pass: &PassPair,
        share: impl Fn(usize) -> Option<Quantity>,
    ) -> Option<Quantity> {
        let absent = pass.slots.iter().position(Option::is_none)?;
        let (level, mut share) = (pass.levels[1 - absent]?, share(1 - absent)?);
        share.variance += share.value.powi(2) * self.machine.variance(level, &[level]);
        Some(share.times(if absent == 0 { level.cost() } else { -level.cost() }))
    }

    fn draw_costs(&self, places: [Option<usize>; 2]) -> [Option<f64>; 2] {
        [0, 1].map(|side| {
            let (measures, at) = (&self.measures[side], places[side]?);
            let pass = measures.passes[self.sides[side].last().slot_of(at)]?;
            Some(measures.shares[at]?.value * pass.cost())
        })
    }

    /// Its mean share of the two frames, so that the weights of all draws, or all passes, make 1.
    fn weight(&self, costs: [Option<f64>; 2]) -> f64 {
        let share = |side: usize| Some(costs[side]?.abs() / self.frames[side]);
        (0..2).filter_map(share).sum::<f64>() / 2.0
    }

    /// Draws whose work differs are the suspects before any time is seen, so they are a family of
    /// their own, and a lone one needs no more evidence than the frame does.
    fn draw_weight(&self, draw: &DrawDiff) -> f64 {
        let weight = self.weight(self.draw_costs(draw.places()));
        if draw.is_other_work() && weight > 0.0 { weight / self.changed_weight } else { weight }
    }

    fn change(
        &self,
        costs: [Option<f64>; 2],
        (delta, weight): (Option<Quantity>, f64),
        reason: impl FnOnce() -> Option<String>,
    ) -> CostChange {
        let [base, new] = costs;
        let Some(delta) = delta.filter(|it| it.value.is_finite() && it.variance.is_finite()) else {
            let reason = match self.unit {
                Some(_) => reason().unwrap_or_else(|| "a side has no cost for it".to_owned()),
                None => NO_UNIT.to_owned(),
            };
            return CostChange { base, new, reason: Some(reason), ..CostChange::default() };
        };
        let (low, high) = delta.interval();
        CostChange {
            base,
            new,
            least_new: None,
            is_of_pass: false,
            delta: Some(delta.value),
            delta_low: Some(low),
            delta_high: Some(high),
            share: Some(delta.value / self.whole).filter(|share| share.is_finite()),
            verdict: match is_beyond_noise(delta, weight) {
                true if delta.value > 0.0 => CostVerdict::Slower,
                true => CostVerdict::Faster,
                false => CostVerdict::WithinNoise,
            },
            reason: None,
            gap: None,
        }
    }
}

impl PassPair {
    fn costs(&self) -> [Option<f64>; 2] {
        self.levels.map(|level| level.map(Level::cost))
    }

    fn least_new(&self) -> Option<f64> {
        self.levels[1].map(|level| level.least_log.exp())
    }
}

/// A pass or a frame, unlike a draw that hides others, cannot save more than it cost.
fn of_whole(change: CostChange, least_new: Option<f64>) -> CostChange {
    let delta_low = change.delta_low.map(|low| low.max(-change.base.unwrap_or(0.0)));
    CostChange { least_new, delta_low, ..change }
}

fn import_noise(sides: [&Side<'_>; 2], draws: &[DrawDiff], unit: CostUnit) -> f64 {
    let ratio = |draw: &DrawDiff| {
        let cost = |side: usize| sides[side].last_cost(draw.places()[side]?, unit);
        Some((cost(1)? / cost(0)?).ln()).filter(|ratio| ratio.is_finite())
    };
    let alike = draws.iter().filter(|draw| !draw.is_clearly_other_work());
    let ratios: Vec<f64> = alike.filter_map(ratio).collect();
    if ratios.len() < FEWEST_WITNESSES {
        return ASSUMED_IMPORT_NOISE;
    }
    (robust_deviation(ratios) / std::f64::consts::SQRT_2).max(LEAST_IMPORT_NOISE)
}
