//! Runs comparisons of two variants in shuffled blocks, within a time limit.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use drawscope_capture::Estimate;
use drawscope_protocol::Variant;

use crate::Gpu;
use crate::statistics::{difference, level, margin_of, noise_floor, share_saved, with_margin};

/// How many variants share one run of their baseline. More would let the GPU drift between them.
const BLOCK: usize = 6;
/// The time that one request should take, so that the app is never stalled for much longer.
const BATCH_SECONDS: f64 = 0.7;
const MOST_RUNS_IN_BATCH: usize = 1000;
/// A GPU that has waited for the host starts slowly, so runs this short get one thrown away first.
const LEAD_IN_BELOW_SECONDS: f64 = 0.005;
/// Fewer pairs than this say little of their own noise.
pub(crate) const FEW_PAIRS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ComparisonId(usize);

struct Comparison {
    baseline: usize,
    changed: usize,
    baseline_ns: Vec<f64>,
    changed_ns: Vec<f64>,
}

/// One run of a baseline and of the comparisons that share it, in the order of running.
type Block = Vec<(usize, Option<ComparisonId>)>;

pub(crate) struct Trials<'a> {
    pub gpu: &'a mut dyn Gpu,
    /// Why nothing more can be run. What was measured before stays valid.
    pub failure: Option<String>,
    started: Duration,
    allowed: Duration,
    excused: Duration,
    variants: Vec<Variant>,
    positions: HashMap<Variant, usize>,
    /// Every run of each variant.
    runs_ns: Vec<Vec<f64>>,
    /// The time and the noise floor of each variant that is a baseline.
    baselines: HashMap<usize, (f64, f64)>,
    comparisons: Vec<Comparison>,
    known: HashMap<(usize, usize), ComparisonId>,
    /// The wall time that a run takes beyond its GPU time: recording it and putting things back.
    overhead_seconds: f64,
    random: fastrand::Rng,
}

impl<'a> Trials<'a> {
    pub fn new(gpu: &'a mut dyn Gpu, allowed: Duration) -> Self {
        Self {
            started: gpu.now(),
            gpu,
            failure: None,
            allowed,
            excused: Duration::ZERO,
            variants: Vec::new(),
            positions: HashMap::new(),
            runs_ns: Vec::new(),
            baselines: HashMap::new(),
            comparisons: Vec::new(),
            known: HashMap::new(),
            overhead_seconds: 0.0,
            random: fastrand::Rng::with_seed(1),
        }
    }

    /// The seconds left until `share` of the time allowed is spent.
    pub fn left(&self, share: f64) -> f64 {
        let spent = self.gpu.now().saturating_sub(self.started + self.excused).as_secs_f64();
        if self.failure.is_some() { 0.0 } else { self.allowed.as_secs_f64() * share - spent }
    }

    pub fn spent_share(&self) -> f64 {
        -self.left(0.0) / self.allowed.as_secs_f64().max(f64::MIN_POSITIVE)
    }

    /// The same two variants give the same comparison, with the runs that it has.
    pub fn compare(&mut self, baseline: &Variant, changed: &Variant) -> ComparisonId {
        let (baseline, changed) = (self.position(baseline), self.position(changed));
        *self.known.entry((baseline, changed)).or_insert_with(|| {
            let (baseline_ns, changed_ns) = Default::default();
            self.comparisons.push(Comparison { baseline, changed, baseline_ns, changed_ns });
            ComparisonId(self.comparisons.len() - 1)
        })
    }

    fn position(&mut self, variant: &Variant) -> usize {
        *self.positions.entry(variant.clone()).or_insert_with(|| {
            self.variants.push(variant.clone());
            self.runs_ns.push(Vec::new());
            self.variants.len() - 1
        })
    }

    pub fn pairs(&self, id: ComparisonId) -> u32 {
        self.comparisons[id.0].changed_ns.len() as u32
    }

    /// The baseline's time less the changed variant's. All savings from one baseline are shares of
    /// one time, so they compare even if they were sampled under different loads. The margin is
    /// the share's alone: see [`widened`](crate::statistics::widened).
    pub fn saving(&self, id: ComparisonId) -> Option<Estimate> {
        let (share, margin) = self.share(id)?;
        let (whole_ns, _) = *self.baselines.get(&self.comparisons[id.0].baseline)?;
        let margin = (margin * whole_ns).max(self.gpu.tick_ns());
        Some(with_margin(share * whole_ns, margin, self.pairs(id) as usize))
    }

    /// The share of the baseline's time that the changed variant saves, and its margin.
    pub fn share(&self, id: ComparisonId) -> Option<(f64, f64)> {
        let comparison = &self.comparisons[id.0];
        let (share, margin) = share_saved(&comparison.baseline_ns, &comparison.changed_ns)?;
        // Pairs can agree by luck, so they are held to the noise of the baseline against itself.
        // Its runs lie further apart than a pair's, so that floor is on the high side.
        let (pairs, (_, floor)) = (self.pairs(id), *self.baselines.get(&comparison.baseline)?);
        let floor = if pairs < FEW_PAIRS { floor } else { floor / 2.0 };
        Some((share, margin.max(floor * (1.0 - share) / f64::from(pairs).sqrt())))
    }

    /// The changed variant's time less the baseline's, where that is too short to take shares of.
    pub fn increase(&self, id: ComparisonId) -> Option<Estimate> {
        let comparison = &self.comparisons[id.0];
        let increase = difference(&comparison.changed_ns, &comparison.baseline_ns)?;
        let margin = margin_of(&increase).max(self.gpu.tick_ns());
        Some(with_margin(increase.ns, margin, increase.samples as usize))
    }

    pub fn level(&self, variant: &Variant) -> Option<Estimate> {
        level(&self.runs_ns[*self.positions.get(variant)?])
    }

    /// The wall time that one more run of a variant is likely to take.
    pub fn run_seconds(&self, variant: &Variant) -> f64 {
        let known = self.positions.get(variant).and_then(|at| self.recent_ns(*at));
        self.overhead_seconds + known.unwrap_or(0.0) / 1e9
    }

    fn recent_ns(&self, variant: usize) -> Option<f64> {
        let runs = &self.runs_ns[variant];
        let mut recent = runs[runs.len().saturating_sub(5)..].to_vec();
        recent.sort_by(f64::total_cmp);
        recent.get(recent.len().saturating_sub(1) / 2).copied()
    }

    /// The wall time of one pair for each of `ids`. A new variant counts as its baseline does.
    pub fn round_seconds(&self, ids: &[ComparisonId]) -> f64 {
        self.blocks(ids).iter().map(|block| self.block_seconds(block)).sum()
    }

    fn block_seconds(&self, block: &Block) -> f64 {
        let baseline =
            block.iter().find(|run| run.1.is_none()).and_then(|run| self.recent_ns(run.0));
        let ns = block.iter().map(|run| self.recent_ns(run.0).or(baseline).unwrap_or(0.0));
        ns.sum::<f64>() / 1e9 + self.overhead_seconds * block.len() as f64
    }

    fn blocks(&self, ids: &[ComparisonId]) -> Vec<Block> {
        let baseline = |id: &ComparisonId| self.comparisons[id.0].baseline;
        let mut ids = ids.to_vec();
        ids.sort_by_key(baseline);
        let sharing = ids.chunk_by(|a, b| baseline(a) == baseline(b));
        let even = |all: usize| all.div_ceil(all.div_ceil(BLOCK));
        sharing
            .flat_map(|ids| ids.chunks(even(ids.len())))
            .map(|ids| {
                let changed = ids.iter().map(|id| (self.comparisons[id.0].changed, Some(*id)));
                changed.chain([(baseline(&ids[0]), None)]).collect()
            })
            .collect()
    }

    /// Adds up to `rounds` pairs to each comparison, and stops when `share` of the time allowed is
    /// spent. Returns whether every round ran.
    pub fn sample(&mut self, ids: &[ComparisonId], rounds: u32, share: f64) -> bool {
        let mut ids = ids.to_vec();
        ids.sort_by_key(|id| id.0);
        ids.dedup();
        let (mut batch, mut seconds, mut runs) = (Vec::new(), 0.0, 0);
        for _ in 0..rounds {
            self.random.shuffle(&mut ids);
            for mut block in self.blocks(&ids) {
                self.random.shuffle(&mut block);
                let more = self.block_seconds(&block);
                let limit = BATCH_SECONDS.min(self.left(share));
                if seconds + more > limit || runs >= MOST_RUNS_IN_BATCH {
                    self.run_blocks(&std::mem::take(&mut batch), seconds);
                    (seconds, runs) = (0.0, 0);
                    if more >= self.left(share) {
                        return false;
                    }
                }
                (seconds, runs) = (seconds + more, runs + block.len());
                batch.push(block);
            }
        }
        self.run_blocks(&batch, seconds);
        self.failure.is_none()
    }

    /// Adds one pair to each comparison, whatever time is left.
    pub fn sample_once(&mut self, ids: &[ComparisonId]) {
        for block in self.blocks(ids) {
            self.run_blocks(&[block], f64::INFINITY);
        }
    }

    /// Runs a variant for about `seconds`, so that clocks rise, and throws the times away.
    pub fn warm_up(&mut self, variant: &Variant, seconds: f64) {
        let runs = (seconds / self.run_seconds(variant).max(1e-6)) as usize;
        let position = self.position(variant);
        self.run(&vec![position; runs.min(MOST_RUNS_IN_BATCH)]);
    }

    /// Runs a variant once, in case that makes the driver compile it. The time is not charged,
    /// until as much has been let off as was allowed.
    pub fn compile(&mut self, variant: &Variant) {
        let (before, position, overhead) =
            (self.gpu.now(), self.position(variant), self.overhead_seconds);
        self.run(&[position]);
        self.overhead_seconds = overhead;
        self.excused = (self.excused + self.gpu.now().saturating_sub(before)).min(self.allowed);
    }

    /// Forgets every time so far, for those taken on a cold GPU.
    pub fn forget_runs(&mut self) {
        self.runs_ns.iter_mut().for_each(Vec::clear);
        for comparison in &mut self.comparisons {
            comparison.baseline_ns.clear();
            comparison.changed_ns.clear();
        }
    }

    fn run_blocks(&mut self, blocks: &[Block], seconds: f64) {
        let mut order: Vec<usize> = blocks.iter().flatten().map(|run| run.0).collect();
        let Some(&first) = order.first() else { return };
        let run_seconds = seconds / order.len() as f64;
        let lead_in = usize::from(run_seconds < LEAD_IN_BELOW_SECONDS);
        order.splice(0..0, vec![first; lead_in]);
        // A block of slow runs goes in several requests.
        let per_request =
            if run_seconds.is_finite() { 2.0 * BATCH_SECONDS / run_seconds } else { 1.0 };
        let mut times = Vec::new();
        for part in order.chunks((per_request as usize).max(1)) {
            let Some(more) = self.run(part) else { return };
            times.extend(more);
        }
        let mut times = &times[lead_in..];
        for block in blocks {
            let (own, rest) = times.split_at(block.len());
            times = rest;
            let baseline = block.iter().zip(own).find(|(run, _)| run.1.is_none()).map(|run| *run.1);
            for (&(variant, id), &ns) in block.iter().zip(own) {
                self.runs_ns[variant].push(ns);
                if let (Some(id), Some(baseline)) = (id, baseline) {
                    self.comparisons[id.0].baseline_ns.push(baseline);
                    self.comparisons[id.0].changed_ns.push(ns);
                }
            }
        }
        let baselines = blocks.iter().flatten().filter(|run| run.1.is_none());
        for variant in baselines.map(|run| run.0).collect::<HashSet<_>>() {
            let runs = &self.runs_ns[variant];
            let floor = noise_floor(runs).unwrap_or(0.0);
            self.baselines.extend(level(runs).map(|level| (variant, (level.ns, floor))));
        }
    }

    fn run(&mut self, order: &[usize]) -> Option<Vec<f64>> {
        if self.failure.is_some() || order.is_empty() {
            return None;
        }
        let mut used = order.to_vec();
        used.sort_unstable();
        used.dedup();
        let variants: Vec<Variant> = used.iter().map(|at| self.variants[*at].clone()).collect();
        let order: Vec<u32> =
            order.iter().map(|at| used.partition_point(|other| other < at) as u32).collect();
        let before = self.gpu.now();
        match self.gpu.time(&variants, &order) {
            Ok(times) if times.len() == order.len() && times.iter().all(|ns| ns.is_finite()) => {
                let wall = self.gpu.now().saturating_sub(before).as_secs_f64();
                let beyond = (wall - times.iter().sum::<f64>() / 1e9).max(0.0);
                self.overhead_seconds = beyond / order.len() as f64;
                return Some(times);
            }
            Ok(_) => self.failure = Some("the layer did not time every run".to_owned()),
            Err(reason) => self.failure = Some(reason),
        }
        None
    }
}
