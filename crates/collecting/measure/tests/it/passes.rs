use std::time::Duration;

use drawscope_capture::Method;
use drawscope_measure::{Gpu, PassTimes, STOPPED_CLOCK};

use crate::simulation::{Clock, SimulatedDraw, Simulation};

fn top_five(count: usize, cost: impl Fn(usize) -> f64) -> Vec<usize> {
    let costs: Vec<f64> = (0..count).map(cost).collect();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|a, b| costs[*b].total_cmp(&costs[*a]));
    order[..5].to_vec()
}

/// The five costliest are the right five, by ablation, each within `tolerance`.
#[track_caller]
fn assert_finds_the_costliest(gpu: &Simulation, times: &PassTimes, tolerance: f64) {
    let count = gpu.draws.len();
    let ns = |draw: usize| times.draws[draw].ns().unwrap();
    let truly = top_five(count, |draw| gpu.truth(draw));
    assert_eq!(top_five(count, ns), truly);
    for draw in truly {
        let (time, truth) = (&times.draws[draw], gpu.truth(draw));
        assert_eq!(time.method, Some(Method::Ablation));
        assert!((ns(draw) / truth - 1.0).abs() < tolerance, "{time:?}, truly {truth}");
    }
}

#[test]
fn a_noisy_tiler_gives_up_its_costliest_draws_and_its_timestamps_are_not_used() {
    for seed in 0..10 {
        let mut gpu = Simulation::new(if seed % 2 == 0 { 40 } else { 400 }, seed);
        // The default time. In half of it, the least of the five is only known to about 7%.
        let times = gpu.measure(30.0);
        assert_finds_the_costliest(&gpu, &times, 0.1);
        for time in &times.draws {
            assert!(time.ns().unwrap() > 0.0 && time.method != Some(Method::Timestamp), "{time:?}");
        }
        assert!(gpu.now() < Duration::from_secs(31), "{:?}", gpu.now());
        assert!(gpu.longest_request < Duration::from_secs(2), "{:?}", gpu.longest_request);
    }
}

#[test]
fn a_load_that_comes_late_does_not_change_the_times() {
    for seed in 0..5 {
        let mut gpu = Simulation::new(40, seed);
        gpu.loaded_from = Duration::from_secs(10);
        let times = gpu.measure(15.0);
        assert_finds_the_costliest(&gpu, &times, 0.1);
    }
}

#[test]
fn a_quiet_gpu_has_every_draw_ablated_and_finishes_early() {
    let mut gpu = Simulation::new(60, 1);
    (gpu.clock, gpu.jitter, gpu.bursts, gpu.drift, gpu.empty_ns) =
        (Clock::Honest, 1e-4, 0.0, 0.0, 3e3);
    gpu.draws.iter_mut().for_each(|draw| draw.ns_per_pixel /= 50.0);
    let times = gpu.measure(20.0);
    assert_finds_the_costliest(&gpu, &times, 0.01);
    assert!(times.draws.iter().all(|time| time.method == Some(Method::Ablation)));
    assert!(gpu.now() < Duration::from_secs(2), "{:?}", gpu.now());
    assert!((times.empty.ns().unwrap() / 3e3 - 1.0).abs() < 0.01);
}

#[test]
fn too_many_draws_to_run_alone_are_halved() {
    (0..4).for_each(finds_five_among_3000);
}

fn finds_five_among_3000(seed: u64) {
    let mut gpu = Simulation::new(3000, seed);
    gpu.draws
        .iter_mut()
        .filter(|draw| draw.ns_per_pixel == 10.0)
        .for_each(|draw| draw.ns_per_pixel = 1.0);
    gpu.empty_ns = 2e6;
    let times = gpu.measure(20.0);
    assert_finds_the_costliest(&gpu, &times, 0.15);
    let estimated = times.draws.iter().filter(|time| time.method == Some(Method::Estimated));
    assert!(estimated.clone().count() > 2000);
    assert!(estimated.clone().all(|time| time.reason.is_some()));
}

#[test]
fn a_draw_that_only_costs_after_a_depth_pre_pass_is_found() {
    for seed in 0..5 {
        let mut gpu = Simulation::new(400, seed);
        let hidden = top_five(400, |draw| gpu.truth(draw))[1];
        gpu.draws[hidden].needs = Some(0);
        let times = gpu.measure(20.0);
        let time = &times.draws[hidden];
        assert_eq!(time.method, Some(Method::Ablation));
        assert!((time.ns().unwrap() / 4e6 - 1.0).abs() < 0.1, "{time:?}");
    }
}

#[test]
fn an_occluder_stays_negative_and_isolation_is_not_trusted_beside_it() {
    let mut gpu = Simulation::new(40, 5);
    gpu.draws[1] = SimulatedDraw {
        pixels: 100_000,
        ns_per_pixel: 50.0,
        hidden_by: Some(0),
        ..Default::default()
    };
    let times = gpu.measure(15.0);
    assert_finds_the_costliest(&gpu, &times, 0.1);
    let occluder = &times.draws[0];
    assert!((occluder.ns().unwrap() / gpu.truth(0) - 1.0).abs() < 0.15, "{occluder:?}");
    assert!(occluder.ns().unwrap() < 0.0);
    assert!(occluder.reason.as_ref().unwrap().contains("hides later draws"));
    assert!(times.draws.iter().all(|time| time.method != Some(Method::Isolated)));
}

#[test]
fn a_heavy_draw_that_is_mostly_hidden_is_not_taken_at_its_time_alone() {
    for seed in 0..10 {
        let mut gpu = Simulation::new(40, seed);
        gpu.draws[1] = SimulatedDraw {
            pixels: 10_000,
            ns_per_pixel: 300.0,
            hidden_by: Some(0),
            ..Default::default()
        };
        gpu.jitter = 0.04;
        let time = &gpu.measure(10.0).draws[1];
        assert!(time.ns().unwrap() < 1e6, "{time:?}, truly {}", gpu.truth(1));
    }
}

#[test]
fn intervals_cover_the_truth_about_as_often_as_they_claim() {
    let (mut ablation, mut others) = ([0.0; 2], [0.0; 2]);
    for seed in 0..120 {
        let mut gpu = Simulation::new(20, seed);
        let times = gpu.measure([1.5, 3.0, 6.0][seed as usize % 3]);
        for (draw, time) in times.draws.iter().enumerate() {
            let Some(interval) = time.estimate.and_then(|estimate| estimate.interval) else {
                continue;
            };
            let tally =
                if time.method == Some(Method::Ablation) { &mut ablation } else { &mut others };
            tally[0] += f64::from((interval.low_ns..=interval.high_ns).contains(&gpu.truth(draw)));
            tally[1] += 1.0;
        }
    }
    assert!(ablation[1] > 400.0 && others[1] > 1000.0, "{ablation:?} {others:?}");
    assert!((0.92..0.995).contains(&(ablation[0] / ablation[1])), "{ablation:?}");
    assert!(others[0] / others[1] > 0.92, "{others:?}");
}

#[test]
fn without_a_working_clock_every_time_is_missing_and_says_why() {
    for (clock, reason) in
        [(Clock::Stopped, STOPPED_CLOCK), (Clock::Absent, "this queue has no timestamps")]
    {
        let mut gpu = Simulation::new(10, 1);
        gpu.clock = clock;
        assert_eq!(gpu.measure(5.0), PassTimes::missing(reason, 10));
    }
}

#[test]
fn with_no_time_the_draws_share_three_short_runs_or_one_long_run_with_no_interval() {
    for (slowdown, runs) in [(1.0, 3), (100.0, 1)] {
        let mut gpu = Simulation::new(10, 1);
        gpu.draws.iter_mut().for_each(|draw| draw.ns_per_pixel *= slowdown);
        let times = gpu.measure(0.0);
        assert_eq!(times.whole.estimate.unwrap().samples, runs);
        for time in &times.draws {
            assert_eq!(time.method, Some(Method::Estimated));
            assert_eq!(time.estimate.unwrap().interval.is_some(), runs == 3);
        }
        assert!(gpu.now() < Duration::from_millis(150).mul_f64(slowdown), "{:?}", gpu.now());
    }
}

#[test]
fn a_compile_in_the_first_run_is_in_no_time() {
    let mut gpu = Simulation::new(10, 1);
    (gpu.compile_ns, gpu.bursts) = (2e9, 0.0);
    let whole = gpu.measure(0.0).whole;
    assert!((whole.ns().unwrap() / 15.3e6 - 1.0).abs() < 0.05, "{whole:?}");
}

#[test]
fn losing_the_device_at_any_point_leaves_a_number_or_a_reason() {
    for lost_after in (0..900).step_by(37) {
        let mut gpu = Simulation::new(30, 2);
        gpu.lost_after = lost_after;
        for time in gpu.measure(10.0).draws {
            assert!(
                time.ns().is_some() || time.reason.as_deref() == Some("the device was lost"),
                "{time:?}"
            );
        }
    }
}
