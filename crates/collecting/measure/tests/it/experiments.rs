use std::time::Duration;

use drawscope_capture::{Estimate, GpuTime, Method};
use drawscope_measure::{DrawFacts, Trial, choose_subjects, run_experiments, without};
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

#[test]
fn savings_are_measured_and_uncovering_other_draws_is_flagged() {
    let mut gpu = Simulation::new(20, 4);
    gpu.draws[0] = SimulatedDraw { pixels: 100_000, ns_per_pixel: 80.0, ..Default::default() };
    gpu.draws[1] =
        SimulatedDraw { pixels: 100_000, ns_per_pixel: 20.0, hidden_by: Some(0), needs: None };
    let trial = |changed| Trial { subject: vec![0], control: Variant::default(), changed };
    let cheaper = Variant { swaps: vec![(0, 25)], ..Variant::default() };
    let trials = [trial(cheaper), trial(without(&[0]))];
    let outcomes = run_experiments(&mut gpu, &trials, None, Duration::from_secs(5));
    for (outcome, (truth, is_flagged)) in outcomes.iter().zip([(6e6, false), (6.2e6, true)]) {
        assert!((outcome.saving.as_ref().unwrap().ns / truth - 1.0).abs() < 0.06, "{outcome:?}");
        assert_eq!(outcome.changes_other_draws, is_flagged);
    }
}

#[test]
fn experiments_that_there_is_no_time_for_say_so() {
    let mut gpu = Simulation::new(20, 4);
    let trial = |draw| Trial {
        subject: vec![draw],
        control: Variant::default(),
        changed: without(&[draw]),
    };
    let outcomes = run_experiments(&mut gpu, &[trial(0), trial(1)], None, Duration::ZERO);
    assert!(outcomes[0].saving.as_ref().unwrap().interval.is_some());
    assert!(outcomes[1].saving.as_ref().unwrap_err().contains("ran out"));
}
