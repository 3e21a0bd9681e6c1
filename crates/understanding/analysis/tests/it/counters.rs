use drawscope_analysis::{Evidence, Rule};

use crate::frames::*;

/// Healthy, with SDPCLI's default counters alone: a quarter of a clock for each fragment.
const ORDINARY: [(&str, f64); 14] = [
    ("clocks", 50_000.0),
    ("preemptions", 0.0),
    ("read_total_bytes", 600_000.0),
    ("write_total_bytes", 200_000.0),
    ("fragments_shaded", 200_000.0),
    ("vertices_shaded", 1000.0),
    ("lrz_pixels_killed", 0.0),
    ("tex_fetch_stall_pct", 3.0),
    ("tex_l1_miss_pct", 10.0),
    ("tex_pipes_busy_pct", 30.0),
    ("shaders_busy_pct", 90.0),
    ("shaders_stalled_pct", 5.0),
    ("time_alus_working_pct", 70.0),
    ("time_shading_vertices_pct", 5.0),
];

/// Twenty ordinary draws of a million clocks in all, and one that differs.
fn with_draw(differences: &[(&str, f64)]) -> Scene {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    for _ in 0..20 {
        scene.draw().counters(&ORDINARY);
    }
    scene.draw().counters(&ORDINARY).counters(&[("clocks", 1e6)]).counters(differences);
    scene
}

#[test]
fn each_limiting_unit_is_named() {
    let idle_alus = ("time_alus_working_pct", 5.0);
    for (rule, differences) in [
        (Rule::CostlyShader, &[("time_alus_working_pct", 95.0)][..]),
        (
            Rule::TextureTraffic,
            &[idle_alus, ("tex_fetch_stall_pct", 60.0), ("tex_l1_miss_pct", 70.0)],
        ),
        (
            Rule::TextureTraffic,
            &[idle_alus, ("tex_pipes_busy_pct", 95.0), ("textures_per_fragment", 40.0)],
        ),
        (
            Rule::DenseGeometry,
            &[idle_alus, ("time_shading_vertices_pct", 90.0), ("fragments_shaded", 500.0)],
        ),
        (Rule::CostlyVertexShader, &[("time_shading_vertices_pct", 90.0)]),
        (Rule::Overdraw, &[idle_alus, ("fragments_shaded", 6e6)]),
        (
            Rule::MemoryTraffic,
            &[idle_alus, ("shaders_stalled_pct", 60.0), ("write_total_bytes", 3e7)],
        ),
        (Rule::StalledShader, &[idle_alus, ("shaders_stalled_pct", 70.0)]),
        (Rule::Preempted, &[("shaders_busy_pct", 5.0), ("preemptions", 1.0)]),
    ] {
        let finding = with_draw(differences).only(rule);
        assert_eq!(
            (finding.api_id, finding.evidence, finding.saving),
            (Some(21), Evidence::Counters, None)
        );
        assert_eq!(finding.saving_share.is_some(), rule != Rule::Preempted);
        assert!(finding.saving_share < Some(0.5), "{rule} saves more than the draw costs");
    }
}

#[test]
fn overdraw_is_judged_against_the_targets_area() {
    let finding = with_draw(&[("time_alus_working_pct", 5.0), ("fragments_shaded", 4e6)])
        .only(Rule::Overdraw);
    assert_near(finding.saving_share.unwrap(), 0.5 * 0.75);
    assert_eq!(with_draw(&[("clocks", 250_000.0), ("fragments_shaded", 1e6)]).rules(), []);
}

#[test]
fn high_occupancy_and_many_lrz_kills_are_no_problem() {
    let good =
        [("clocks", 50_000.0), ("wave_context_occupancy_pct", 99.0), ("lrz_pixels_killed", 9e6)];
    assert_eq!(with_draw(&good).rules(), []);
}

#[test]
fn a_trivial_draw_gets_no_verdict() {
    let missing = [("clocks", 2000.0), ("tex_fetch_stall_pct", 90.0), ("tex_l1_miss_pct", 90.0)];
    assert_eq!(with_draw(&missing).rules(), []);
}

#[test]
fn a_material_that_is_slow_in_every_draw_is_found() {
    let mut scene = with_draw(&[
        ("clocks", 5000.0),
        ("fragments_shaded", 1000.0),
        ("time_alus_working_pct", 95.0),
    ]);
    for _ in 0..199 {
        scene.repeat().elements(300);
    }
    assert_eq!(scene.only(Rule::CostlyShader).api_ids.len(), 200);
}

#[test]
fn a_frame_of_one_draw_can_have_a_finding() {
    let mut scene = with_draw(&[("time_alus_working_pct", 140.0)]);
    scene.frame.draws.drain(..20);
    assert!(scene.only(Rule::CostlyShader).saving_share <= Some(1.0));
}

#[test]
fn an_experiment_outranks_the_counters_of_its_draw() {
    let mut scene = with_draw(&[("time_alus_working_pct", 95.0)]);
    crate::experiments::run(&mut scene, &[21], [1.0; 4], 10.0);
    assert_eq!(scene.rules(), []);
}

/// Takes these counters from every draw.
fn without(mut scene: Scene, is_missing: impl Fn(&str) -> bool) -> Scene {
    for draw in &mut scene.frame.draws {
        let values = draw.counters.iter_mut().zip(&scene.frame.counters);
        values.filter(|(_, counter)| is_missing(&counter.key)).for_each(|(value, _)| *value = None);
    }
    scene
}

#[test]
fn clocks_alone_name_no_cause() {
    let mut scene = without(with_draw(&[]), |key| key != "clocks");
    scene.frame.draws[20].arguments.index_count = Some(900_000);
    assert_eq!(scene.rules(), []);
}

#[test]
fn a_missing_counter_accuses_no_draw() {
    let idle_alus = ("time_alus_working_pct", 5.0);
    let starved = [idle_alus, ("shaders_busy_pct", 20.0), ("vertices_shaded", 9e5)];
    let stalled = [idle_alus, ("shaders_stalled_pct", 70.0)];
    for (differences, missing) in [
        (&starved[..], "fragments_shaded"),
        (&[idle_alus, ("fragments_shaded", 500.0)], "shaders_busy_pct"),
        (&[("time_alus_working_pct", 95.0)], "shaders_busy_pct"),
        (&[("time_shading_vertices_pct", 90.0)], "time_shading_vertices_pct"),
        (&stalled, "tex_fetch_stall_pct"),
        (&stalled, "read_total_bytes"),
    ] {
        assert_eq!(without(with_draw(differences), |key| key == missing).rules(), [], "{missing}");
    }
}

#[test]
fn a_saving_needs_the_counter_that_bounds_it() {
    let dense = [("shaders_busy_pct", 20.0), ("fragments_shaded", 500.0)];
    let missing = [("tex_fetch_stall_pct", 60.0), ("tex_l1_miss_pct", 70.0)];
    for (rule, differences, missing) in [
        (Rule::DenseGeometry, &dense[..], "time_shading_vertices_pct"),
        (Rule::CostlyShader, &[("time_alus_working_pct", 95.0)], "tex_pipes_busy_pct"),
        (Rule::TextureTraffic, &missing, "time_alus_working_pct"),
    ] {
        let finding = without(with_draw(differences), |key| key == missing).only(rule);
        assert_eq!(finding.saving_share, None, "{rule}");
    }
}

#[test]
fn no_fragments_mean_no_pixels_only_in_a_draw_that_would_shade_them() {
    let unshaded = || with_draw(&[("fragments_shaded", 0.0), ("time_alus_working_pct", 5.0)]);
    assert_near(unshaded().only(Rule::NoPixels).saving_share.unwrap(), 0.5);
    type Doubt = fn(&mut drawscope_capture::Frame);
    let doubts: [Doubt; 3] = [
        |frame| frame.passes[0].attachments.clear(),
        |frame| frame.draws[20].call.name = "glClear".into(),
        |frame| frame.pipelines[20].stages.truncate(1),
    ];
    for doubt in doubts {
        let mut scene = unshaded();
        doubt(&mut scene.frame);
        assert_eq!(scene.rules(), []);
        // Nor are its triangles then smaller than a pixel.
        let mut scene = with_draw(&[
            ("fragments_shaded", 0.0),
            ("time_alus_working_pct", 5.0),
            ("time_shading_vertices_pct", 100.0),
        ]);
        doubt(&mut scene.frame);
        assert_eq!(scene.rules(), []);
    }
}
