use drawscope_analysis::{Evidence, Fact, Rule, Thresholds};
use drawscope_capture::*;

use crate::frames::*;

/// A frame of 10 ms in which an ordinary fragment costs 1 ns.
pub fn frame() -> Scene {
    let mut scene = Scene::new();
    scene.frame.time = timed(10_000.0);
    scene.pass(&[1, 2]);
    for _ in 0..3 {
        scene.draw().pixels(500_000).takes(500.0);
    }
    scene
}

/// What removal, the scissor, the flat shader and one texel save, in microseconds.
pub fn run(scene: &mut Scene, api_ids: &[u64], savings: [f64; 4], noise: f64) {
    use ExperimentKind::*;
    for (kind, saving) in [Remove, Scissor, FlatShader, OneTexel].into_iter().zip(savings) {
        scene.frame.experiments.push(Experiment {
            kind,
            pass_id: 0,
            api_ids: api_ids.to_vec(),
            saving: Some(estimate(saving, noise)),
            reason: None,
            changes_other_draws: false,
            replacement: None,
        });
    }
}

pub fn with_costly_shader() -> Scene {
    let mut scene = frame();
    let id = scene.draw().marked("Lake").pixels(100_000).takes(3000.0).id();
    run(&mut scene, &[id], [3000.0, 2950.0, 2850.0, 50.0], 30.0);
    scene
}

#[test]
fn a_cost_is_split_with_intervals() {
    let scene = with_costly_shader();
    let split = &scene.analyze().splits[0];
    let parts = [split.geometry, split.fill, split.shader, split.texture];
    assert_eq!(parts.map(|part| part.unwrap().ns), [50e3, 100e3, 2800e3, 50e3]);

    let finding = scene.only(Rule::CostlyShader);
    let saving = finding.saving.unwrap();
    assert_eq!(
        (finding.evidence, finding.api_id, saving.ns),
        (Evidence::Experiment, Some(4), 2800e3)
    );
    assert_near(saving.interval.unwrap().low_ns, 2800e3 - 30e3 * 2f64.sqrt());
    assert_near(finding.saving_share.unwrap(), 0.28);
    assert_eq!(finding.text.place, "Lake (draw 4)");
}

#[test]
fn a_saving_is_never_more_of_the_frame_than_its_pass_is() {
    let mut scene = with_costly_shader();
    scene.frame.passes[0].time = timed(2000.0);
    assert_near(scene.only(Rule::CostlyShader).saving_share.unwrap(), 0.2);
}

#[test]
fn a_lone_shader_is_judged_against_its_own_fill() {
    for (flat, rules) in [(2980.0, &[Rule::CostlyShader][..]), (2500.0, &[])] {
        let mut scene = Scene::new();
        scene.pass(&[1]);
        let id = scene.draw().full_screen().pixels(AREA).takes(3000.0).id();
        run(&mut scene, &[id], [3000.0, 3000.0, flat, 0.0], 10.0);
        assert_eq!(scene.rules(), rules);
    }
}

#[test]
fn pure_arithmetic_is_abnormal_sooner_than_shading_that_samples() {
    for (samples, rules) in [(0, &[Rule::CostlyShader][..]), (8, &[])] {
        let mut scene = frame();
        let draw = scene.draw().code(Stage::Fragment, |it| it.texture_samples = samples);
        let id = draw.pixels(200_000).takes(1200.0).id();
        run(&mut scene, &[id], [1200.0, 1150.0, 1000.0, 0.0], 10.0);
        assert_eq!(scene.rules(), rules);
    }
}

#[test]
fn a_groups_time_is_not_laid_on_the_draws_that_happen_to_be_counted() {
    let mut scene = frame();
    let counted = scene.draw().pixels(100_000).takes(100.0).id();
    let uncounted =
        scene.repeat().with(|draw| draw.work = WorkCounts::default()).takes(2900.0).id();
    run(&mut scene, &[counted, uncounted], [3000.0, 2950.0, 2000.0, 50.0], 10.0);
    assert_eq!(scene.rules(), []);

    // What is ordinary even for the counted draw alone is ordinary for both.
    scene.frame.experiments.clear();
    scene.frame.draws[3].work = WorkCounts { samples_passed: Some(2 * AREA), ..Default::default() };
    run(&mut scene, &[counted, uncounted], [3000.0, 2950.0, 2000.0, 1900.0], 10.0);
    assert!(!scene.rules().contains(&Rule::TextureTraffic));
}

#[test]
fn the_largest_ordinary_cost_is_no_finding() {
    let mut scene = frame();
    let id = scene.draw().pixels(2 * AREA).takes(4000.0).id();
    run(&mut scene, &[id], [4000.0, 3600.0, 3000.0, 400.0], 10.0);
    assert_eq!(scene.rules(), []);
}

#[test]
fn a_saving_inside_the_noise_or_of_unknown_noise_is_never_claimed() {
    let mut noisy = frame();
    let id = noisy.draw().pixels(100_000).takes(3000.0).id();
    run(&mut noisy, &[id], [3000.0, 2950.0, 2850.0, 50.0], 2100.0);
    let mut unknown = with_costly_shader();
    unknown
        .frame
        .experiments
        .iter_mut()
        .flat_map(|it| &mut it.saving)
        .for_each(|it| it.interval = None);
    for mut scene in [noisy, unknown] {
        // The draw's own time is still known well, and is far too much for its pixels.
        let finding = scene.only(Rule::UnexplainedCost);
        assert_eq!((finding.evidence, finding.saving_share), (Evidence::Heuristic, None));
        scene.frame.draws[3].time.estimate = Some(estimate(3000.0, 3100.0));
        assert_eq!(scene.rules(), []);
    }
}

#[test]
fn layers_without_an_experiment_are_advice() {
    let mut scene = with_overdraw();
    scene.frame.experiments.clear();
    let finding = scene.only(Rule::Overdraw);
    assert_eq!((finding.evidence, finding.saving), (Evidence::Heuristic, None));
}

#[test]
fn a_dense_mesh_also_saves_the_set_up_that_the_scissor_removed() {
    let mut scene = frame();
    let id = scene.draw().elements(600_000).pixels(10_000).takes(2000.0).id();
    run(&mut scene, &[id], [2000.0, 1200.0, 100.0, 0.0], 10.0);
    let saving = scene.only(Rule::DenseGeometry).saving.unwrap();
    assert_near(saving.ns, 2000e3 - 10_000.0);
}

#[test]
fn the_users_threshold_decides_what_is_material() {
    let mut scene = with_costly_shader();
    scene.thresholds = Thresholds::parse("[experiments]\nmin_saving_share = 0.3").unwrap();
    assert_eq!(scene.rules(), []);
}

#[test]
fn texture_traffic_names_the_texture_that_explains_it() {
    let mut scene = frame();
    let huge = scene.asset(COLOR, 4096, 1);
    let id = scene.draw().samples(huge).pixels(100_000).takes(2000.0).id();
    run(&mut scene, &[id], [2000.0, 1950.0, 1900.0, 1800.0], 10.0);
    let finding = scene.only(Rule::TextureTraffic);
    assert_eq!((finding.saving.unwrap().ns, finding.image_id), (1800e3, Some(huge)));
    assert!(finding.facts.iter().any(|fact| matches!(fact, Fact::Minified { .. })));
}

#[test]
fn advice_does_not_overrule_an_experiment() {
    let mut scene = frame();
    let huge = scene.asset(COLOR, 4096, 1);
    let id = scene.draw().samples(huge).pixels(400_000).takes(500.0).id();
    assert_eq!(scene.rules(), [Rule::UnmippedTexture, Rule::UncompressedTexture]);
    run(&mut scene, &[id], [500.0, 450.0, 300.0, 0.0], 10.0);
    assert_eq!(scene.rules(), []);
}

#[test]
fn geometry_is_a_problem_only_when_triangles_are_tiny() {
    for (pixels, rules) in [(10_000, &[Rule::DenseGeometry][..]), (900_000, &[])] {
        let mut scene = frame();
        let id = scene.draw().elements(600_000).pixels(pixels).takes(2000.0).id();
        run(&mut scene, &[id], [2000.0, 20.0, 10.0, 0.0], 10.0);
        assert_eq!(scene.rules(), rules);
    }
}

/// Eight layers on a quarter of the target, which is only two layers over all of it.
pub fn with_overdraw() -> Scene {
    let mut scene = frame();
    let eight = half::f16::from_f32(8.0).to_le_bytes();
    let blob = scene.blob([eight, [0, 0], [0, 0], [0, 0]].concat());
    let coverage =
        Pixels { blob, format: "R16_SFLOAT".into(), width: 2, height: 2, slices: 1, mip: 0 };
    let draw = scene.draw().blended("ONE").pixels(2 * AREA).takes(2000.0);
    let id = draw.with(|draw| draw.coverage = Some(coverage)).id();
    run(&mut scene, &[id], [2000.0, 2000.0, 800.0, 0.0], 10.0);
    scene
}

#[test]
fn tiny_draws_are_described_once() {
    let mut scene = frame();
    let first = scene.draw().elements(6).pixels(10).with(|it| it.work.vertices = Some(4)).id();
    let ids: Vec<u64> = [first].into_iter().chain((0..299).map(|_| scene.repeat().id())).collect();
    run(&mut scene, &ids, [2000.0, 10.0, 0.0, 0.0], 10.0);
    let finding = scene.only(Rule::TinyDraws);
    let described = finding.facts.iter().filter(|it| matches!(it, Fact::SmallDraws { .. }));
    assert_eq!((finding.evidence, described.count()), (Evidence::Experiment, 1));
}

#[test]
fn overdraw_saves_all_layers_but_one() {
    let finding = with_overdraw().only(Rule::Overdraw);
    assert_near(finding.saving.unwrap().ns, 2000e3 * 7.0 / 8.0);
    assert!(finding.facts.contains(&Fact::Layers { layers: 8.0 }));
}

#[test]
fn a_shader_that_is_slow_in_every_draw_is_one_finding() {
    let mut scene = frame();
    let ids = [scene.draw().pixels(50_000).takes(1500.0).id(), scene.repeat().id()];
    for id in ids {
        run(&mut scene, &[id], [1500.0, 1480.0, 1400.0, 0.0], 10.0);
    }
    run(&mut scene, &ids, [3000.0, 2960.0, 2800.0, 0.0], 10.0);
    let finding = scene.only(Rule::CostlyShader);
    assert_eq!((finding.api_ids, finding.saving.unwrap().ns), (ids.to_vec(), 2800e3));
}

#[test]
fn a_draw_that_explains_its_group_is_not_counted_again() {
    let mut scene = frame();
    let dense = scene.draw().elements(900_000).pixels(10_000).takes(4000.0).id();
    let others = [0; 2].map(|_| scene.repeat().elements(60_000).takes(300.0).id());
    run(&mut scene, &[dense], [4000.0, 10.0, 0.0, 0.0], 5.0);
    run(&mut scene, &[dense, others[0], others[1]], [4600.0, 30.0, 0.0, 0.0], 5.0);
    let findings = scene.analyze().findings;
    let savings: Vec<_> =
        findings.iter().map(|it| (it.api_ids.clone(), it.saving.unwrap().ns)).collect();
    assert_eq!(savings, [(vec![dense], 3990e3), (others.to_vec(), 580e3)]);
}

#[test]
fn a_faster_replacement_is_reported_with_its_difference() {
    let mut scene = frame();
    let difference = ImageDifference {
        pixels: 100,
        changed_pixels: 25,
        max_difference: 0.5,
        root_mean_square: 0.1,
    };
    run(&mut scene, &[1], [100.0; 4], 10.0);
    scene.frame.experiments.truncate(1);
    let experiment = &mut scene.frame.experiments[0];
    experiment.kind = ExperimentKind::Replace;
    experiment.replacement = Some(Replacement {
        shader_id: 3,
        file: "fast.frag".into(),
        difference: Some(difference),
        output: None,
    });
    let finding = scene.only(Rule::ReplacedShader);
    assert!(
        finding.facts.contains(&Fact::ImageDifference { changed_share: 0.25, max_difference: 0.5 })
    );
}

#[test]
fn a_key_survives_new_ids_other_times_and_frame_numbers() {
    let key = |earlier_draws: usize, frame_label: &str, name: &str, slowdown: f64| {
        let mut scene = frame();
        for _ in 0..earlier_draws {
            scene.draw();
        }
        let id = scene.draw().marked(frame_label).marked(name).pixels(100_000).id();
        run(&mut scene, &[id], [3000.0, 2950.0, 2850.0, 50.0].map(|it| it * slowdown), 30.0);
        scene.only(Rule::CostlyShader).key
    };
    assert_eq!(key(0, "Frame 9", "Lake", 1.0), key(7, "Frame 1041", "Lake", 1.3));
    assert_ne!(key(0, "Frame 9", "Lake", 1.0), key(0, "Frame 9", "River", 1.0));
}
