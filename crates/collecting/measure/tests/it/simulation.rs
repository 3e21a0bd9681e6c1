//! A GPU with the faults that real ones have.

use std::time::Duration;

use drawscope_capture::WorkCounts;
use drawscope_measure::{DrawFacts, Gpu, PassTimes, measure_pass, without};
use drawscope_protocol::Variant;

#[derive(Clone, Copy, Default)]
pub struct SimulatedDraw {
    pub pixels: u64,
    pub ns_per_pixel: f64,
    /// While this draw is there, nine tenths of the pixels are hidden.
    pub hidden_by: Option<u32>,
    /// Without this draw no pixel passes, as after a depth pre-pass.
    pub needs: Option<u32>,
    /// While this draw is there, half of the work runs beside it and takes no time.
    pub overlaps: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Honest,
    /// Timestamps inside a pass add up, but blame the draw before.
    Tiler,
    Absent,
    Stopped,
}

pub struct Simulation {
    pub draws: Vec<SimulatedDraw>,
    pub clock: Clock,
    pub empty_ns: f64,
    /// The share by which each draw that runs slows all of them, as when they share a cache.
    pub crowding: f64,
    /// The spread of undisturbed runs, as a share of their time.
    pub jitter: f64,
    /// The share of runs that fall in a burst, which makes them up to twice as slow.
    pub bursts: f64,
    /// How far the speed wanders over a few seconds.
    pub drift: f64,
    /// From this moment on, every run takes twice as long.
    pub loaded_from: Duration,
    /// What the first timed run takes longer.
    pub compile_ns: f64,
    /// Requests after this many runs fail.
    pub lost_after: usize,
    pub longest_request: Duration,
    runs: usize,
    in_burst: bool,
    now_ns: f64,
    random: fastrand::Rng,
}

impl Simulation {
    /// `count` draws of 10 to 30 µs, of which five take 1 to 5 ms instead.
    pub fn new(count: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let light = |_| SimulatedDraw {
            pixels: random.u64(1000..3000),
            ns_per_pixel: 10.0,
            ..Default::default()
        };
        let mut draws: Vec<SimulatedDraw> = (0..count).map(light).collect();
        let mut places: Vec<usize> = (2..count).collect();
        random.shuffle(&mut places);
        for (ms, at) in (1..=5).zip(places) {
            draws[at].ns_per_pixel = f64::from(ms) * 1e6 / draws[at].pixels as f64;
        }
        Self {
            draws,
            clock: Clock::Tiler,
            empty_ns: 200e3,
            crowding: 0.0,
            jitter: 0.01,
            bursts: 0.2,
            drift: 0.02,
            loaded_from: Duration::MAX,
            compile_ns: 0.0,
            lost_after: usize::MAX,
            longest_request: Duration::ZERO,
            runs: 0,
            in_burst: false,
            now_ns: 0.0,
            random,
        }
    }

    pub fn facts(&mut self) -> Vec<DrawFacts> {
        let counts = self.count(&Variant::default()).unwrap();
        let facts = |(at, work)| {
            let may_hide_others = self.draws.iter().any(|it| it.hidden_by.or(it.needs) == Some(at));
            DrawFacts { pipeline_id: Some(1), work, may_hide_others }
        };
        (0..).zip(counts).map(facts).collect()
    }

    pub fn measure(&mut self, seconds: f64) -> PassTimes {
        let facts = self.facts();
        measure_pass(self, &facts, Duration::from_secs_f64(seconds))
    }

    /// What the pass saves without a draw.
    pub fn truth(&self, draw: usize) -> f64 {
        self.exact_ns(&Variant::default()) - self.exact_ns(&without(&[draw as u32]))
    }

    fn pixels(&self, variant: &Variant, at: u32) -> u64 {
        let runs = |draw: u32| !variant.skipped.iter().any(|range| range.contains(&draw));
        let draw = &self.draws[at as usize];
        match (runs(at) && draw.needs.is_none_or(runs), draw.hidden_by.is_some_and(runs)) {
            (false, _) => 0,
            (true, true) => draw.pixels / 10,
            (true, false) => draw.pixels,
        }
    }

    /// A draw that is swapped for pipeline `n` takes `n` percent of its time.
    fn draw_ns(&self, variant: &Variant, at: u32) -> f64 {
        let percent = variant.swaps.iter().find(|swap| swap.0 == at).map_or(100, |swap| swap.1);
        let draw = &self.draws[at as usize];
        let overlaps = draw.overlaps.is_some_and(|other| self.pixels(variant, other) > 0);
        let share = percent as f64 / if overlaps { 200.0 } else { 100.0 };
        self.pixels(variant, at) as f64 * draw.ns_per_pixel * share
    }

    fn exact_ns(&self, variant: &Variant) -> f64 {
        let times = (0..self.draws.len() as u32).map(|at| self.draw_ns(variant, at));
        let running = times.clone().filter(|ns| *ns > 0.0).count();
        self.empty_ns + times.sum::<f64>() * (1.0 + self.crowding * running as f64)
    }

    fn disturb(&mut self, ns: f64) -> f64 {
        if self.random.f64() < 0.3 {
            self.in_burst = self.random.f64() < self.bursts;
        }
        let jitter = (0..3).map(|_| self.random.f64() * 2.0 - 1.0).sum::<f64>() * self.jitter;
        let burst = if self.in_burst { self.random.f64() } else { 0.0 };
        let ns = ns * (1.0 + jitter + burst + self.drift * (self.now_ns / 5e8).sin());
        let ns = if self.now() < self.loaded_from { ns } else { 2.0 * ns };
        self.now_ns += ns + self.empty_ns / 2.0;
        self.runs += 1;
        ns
    }

    fn check(&self) -> Result<(), String> {
        match self.clock {
            Clock::Absent => Err("this queue has no timestamps".to_owned()),
            _ if self.runs > self.lost_after => Err("the device was lost".to_owned()),
            _ => Ok(()),
        }
    }
}

impl Gpu for Simulation {
    fn time(&mut self, variants: &[Variant], order: &[u32]) -> Result<Vec<f64>, String> {
        self.check()?;
        let before = self.now();
        let exact: Vec<f64> = variants.iter().map(|variant| self.exact_ns(variant)).collect();
        let scale = if self.clock == Clock::Stopped { 0.0 } else { 1.0 };
        let mut times: Vec<f64> =
            order.iter().map(|at| self.disturb(exact[*at as usize]) * scale).collect();
        times[0] += std::mem::take(&mut self.compile_ns);
        self.longest_request = self.longest_request.max(self.now() - before);
        Ok(times)
    }

    fn stamp(&mut self, repeats: u32) -> Result<Vec<Vec<f64>>, String> {
        self.check()?;
        let full = Variant::default();
        let mut exact: Vec<f64> =
            (0..self.draws.len() as u32).map(|at| self.draw_ns(&full, at)).collect();
        if self.clock == Clock::Tiler {
            exact.rotate_left(1);
        }
        let whole = self.exact_ns(&full);
        let repeat = |_| {
            let scale = self.disturb(whole) / whole;
            exact.iter().map(|ns| ns * scale).collect()
        };
        Ok((0..repeats).map(repeat).collect())
    }

    fn count(&mut self, variant: &Variant) -> Result<Vec<WorkCounts>, String> {
        self.disturb(self.exact_ns(variant));
        let count = |at| WorkCounts {
            samples_passed: Some(self.pixels(variant, at)),
            ..Default::default()
        };
        Ok((0..self.draws.len() as u32).map(count).collect())
    }

    fn stamp_method(&self) -> drawscope_capture::Method {
        drawscope_capture::Method::Timestamp
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.now_ns as u64)
    }

    fn tick_ns(&self) -> f64 {
        1.0
    }
}
