use std::time::Duration;

use drawscope_capture::{Estimate, GpuTime, Method};
use drawscope_measure::{
    Changed, DrawFacts, Outcome, Subject, choose_subjects, run_experiments, without,
};
use drawscope_protocol::Variant;

use crate::simulation::{SimulatedDraw, Simulation};

#[test]
fn subjects_are_costly_draws_and_pipelines_whose_cost_is_spread() {
    let draws = [(1, 50.0), (1, 1.0), (2, 8.0), (2, 8.0), (2, 8.0), (3, 2.0), (3, 2.0)];
    let facts = draws.map(|(id, _)| DrawFacts { pipeline_id: Some(id), ..Default::default() });
    let times = draws
        .map(|(_, ns)| GpuTime::measured(Estimate { ns, ..Default::default() }, Method::Ablation));
    assert_eq!(choose_subjects(&facts, &times, 10.0), [vec![0], vec![2, 3, 4]]);
}

/// Makes each draw take a quarter of its time, and leaves it out.
fn experiment(gpu: &mut Simulation, draws: &[u32], seconds: u64) -> Vec<Vec<Outcome>> {
    let subject = |draw: &u32| {
        let cheaper = Variant { swaps: vec![(*draw, 25)], ..Variant::default() };
        let changes =
            [cheaper, without(&[*draw])].map(|variant| Changed { variant, may_move_depth: true });
        Subject { draws: vec![*draw], control: Variant::default(), changes: changes.into() }
    };
    let (facts, times) = (gpu.facts(), gpu.measure(5.0));
    let subjects: Vec<Subject> = draws.iter().map(subject).collect();
    run_experiments(gpu, &facts, &times, &subjects, Duration::from_secs(seconds))
}

/// Draw 0 takes 8 ms and hides most of draw 1, which would take 20 ms.
fn occluded() -> Simulation {
    let mut gpu = Simulation::new(20, 4);
    gpu.draws[0] = SimulatedDraw { pixels: 100_000, ns_per_pixel: 80.0, ..Default::default() };
    gpu.draws[1] =
        SimulatedDraw { pixels: 100_000, ns_per_pixel: 200.0, hidden_by: Some(0), ..gpu.draws[0] };
    gpu
}

#[track_caller]
fn assert_saves(outcome: &Outcome, truth: f64, is_flagged: bool, is_thinned: bool) {
    assert!((outcome.saving.as_ref().unwrap().ns / truth - 1.0).abs() < 0.06, "{outcome:?}");
    assert_eq!((outcome.changes_other_draws, outcome.is_thinned), (is_flagged, is_thinned));
}

#[test]
fn savings_are_measured_and_uncovering_other_draws_is_flagged() {
    let outcomes = experiment(&mut occluded(), &[0], 5);
    assert_saves(&outcomes[0][0], 6e6, false, false);
    assert_saves(&outcomes[0][1], -10e6, true, false);
}

#[test]
fn short_of_time_other_draws_are_left_out_but_not_one_that_hides_the_subject() {
    let mut gpu = occluded();
    // The experiments then run at half the speed that the draws were measured at.
    gpu.loaded_from = Duration::from_millis(5200);
    let outcomes = experiment(&mut gpu, &[1], 2);
    assert_saves(&outcomes[0][0], 1.5e6, false, true);
    assert_saves(&outcomes[0][1], 2e6, false, true);
}

#[test]
fn short_of_time_a_draw_that_the_subject_hides_stays() {
    let outcomes = experiment(&mut occluded(), &[0], 2);
    assert_saves(&outcomes[0][0], 6e6, false, true);
    assert_saves(&outcomes[0][1], -10e6, true, true);
}

#[test]
fn a_draw_that_costs_more_in_a_thinned_pass_is_tried_in_the_intact_one() {
    let mut gpu = Simulation::new(20, 4);
    gpu.draws[0] = SimulatedDraw { pixels: 100_000, ns_per_pixel: 80.0, ..Default::default() };
    gpu.draws[1] = SimulatedDraw { ns_per_pixel: 200.0, overlaps: Some(0), ..gpu.draws[0] };
    let outcomes = experiment(&mut gpu, &[1], 2);
    assert_saves(&outcomes[0][0], 7.5e6, false, false);
    assert_saves(&outcomes[0][1], 10e6, false, false);
}

#[test]
fn the_interval_allows_for_what_thinning_does_to_a_saving() {
    for crowding in [0.0005, 0.003] {
        let mut gpu = Simulation::new(20, 4);
        gpu.draws[0] = SimulatedDraw { pixels: 100_000, ns_per_pixel: 200.0, ..Default::default() };
        (gpu.crowding, gpu.jitter, gpu.bursts, gpu.drift) = (crowding, 0.0005, 0.0, 0.0);
        let cheaper = experiment(&mut gpu, &[0], 2).remove(0).remove(0);
        let truth = 15e6 * (1.0 + 20.0 * crowding);
        let interval = cheaper.saving.unwrap().interval.unwrap();
        assert!(
            cheaper.is_thinned && (interval.low_ns..interval.high_ns).contains(&truth),
            "{interval:?}"
        );
        assert!(interval.high_ns < 1.03 * truth, "{interval:?}");
    }
}

#[test]
fn a_small_draw_of_a_slow_and_noisy_pass_gets_a_close_saving() {
    for seed in 0..10 {
        let mut gpu = Simulation::new(200, seed);
        gpu.draws.iter_mut().for_each(|draw| draw.ns_per_pixel += 150.0);
        gpu.draws[0] = SimulatedDraw { pixels: 100_000, ns_per_pixel: 120.0, ..Default::default() };
        gpu.jitter = 0.06;
        let saving = experiment(&mut gpu, &[0], 3)[0][0].saving.clone().unwrap();
        assert!((saving.ns / 9e6 - 1.0).abs() < 0.15, "seed {seed}: {saving:?}");
    }
}

#[test]
fn short_of_time_a_minor_draw_is_tried_only_in_a_quiet_pass() {
    let minor = |jitter: f64| {
        let mut gpu = Simulation::new(20, 4);
        gpu.draws[0] = SimulatedDraw { pixels: 100_000, ns_per_pixel: 400.0, ..Default::default() };
        gpu.draws[1] = SimulatedDraw { ns_per_pixel: 25.0, ..gpu.draws[0] };
        (gpu.jitter, gpu.bursts, gpu.drift) = (jitter, 0.0, 0.0);
        experiment(&mut gpu, &[0, 1], 1).remove(1).remove(1)
    };
    assert_saves(&minor(0.002), 2.5e6, false, true);
    assert!(minor(0.08).saving.unwrap_err().contains("ran out"));
}

#[test]
fn experiments_that_there_is_no_time_for_say_so() {
    let outcomes = experiment(&mut occluded(), &[0, 1], 0);
    assert!(outcomes[0][0].saving.as_ref().unwrap().interval.is_some());
    assert!(outcomes[1][0].saving.as_ref().unwrap_err().contains("ran out"));
}
