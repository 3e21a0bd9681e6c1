use drawscope_analysis::{CostUnit, Group, Metric};
use drawscope_capture::GpuTime;

use crate::frames::*;

fn metric<'a>(group: &'a Group, key: &str) -> &'a Metric {
    group.metrics.iter().find(|metric| metric.key == key).unwrap()
}

#[test]
fn percentiles_are_pysdps_and_correlations_are_pearsons() {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    for step in [7.0, 2.0, 9.0, 4.0, 1.0, 10.0, 3.0, 8.0, 5.0, 6.0] {
        scene.draw().counters(&[
            ("clocks", 1000.0 * step),
            ("fragments_shaded", step * step),
            ("shaders_busy_pct", 50.0 - step),
            ("tex_l1_miss_pct", 0.1),
        ]);
    }
    let statistics = scene.analyze().statistics.unwrap();
    assert_eq!((statistics.unit, statistics.frame_cost), (Some(CostUnit::Clocks), Some(55_000.0)));
    for group in [&statistics.frame, &statistics.by_category[0], &statistics.by_pass[0]] {
        let at = group.cost_percentiles.unwrap();
        assert_eq!(
            [at.p50, at.p60, at.p70, at.p80, at.p90, at.p99],
            [6e3, 7e3, 8e3, 9e3, 1e4, 1e4]
        );
        let (fragments, busy) =
            (metric(group, "fragments_shaded"), metric(group, "shaders_busy_pct"));
        assert_eq!((fragments.total, fragments.percentiles.p50), (Some(385.0), 36.0));
        assert_near(fragments.correlation.unwrap(), 0.974_558_6);
        assert_near(busy.correlation.unwrap(), -1.0);
        assert_eq!((busy.total, metric(group, "tex_l1_miss_pct").correlation), (None, None));
    }
}

#[test]
fn groups_fall_by_cost_and_what_was_not_measured_is_absent() {
    let mut scene = Scene::new();
    scene.frame.time = timed(1000.0);
    scene.pass(&[1, 2]).time = timed(900.0);
    scene.draw().marked("World").marked("Fog");
    scene.draw().marked("World").marked("Rocks").takes(100.0);
    scene.repeat().takes(300.0);
    let statistics = scene.analyze().statistics.unwrap();
    let summary = |group: &Group| (group.draw_count, group.cost, group.share);
    let expected = [(2, Some(400e3), Some(0.4)), (1, None, None)];
    assert_eq!(statistics.by_marker.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(statistics.by_pipeline.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(statistics.by_marker[0].name.as_deref(), Some("World/Rocks"));
    assert_eq!(summary(&statistics.by_shader[1]), expected[0]);
    assert_eq!(summary(&statistics.by_pass[0]), (3, Some(900e3), Some(0.9)));
    assert_eq!(statistics.frame.totals.fragments, None);
}

#[test]
fn a_sum_that_is_estimated_or_short_is_rough_and_a_share_keeps_its_sign() {
    let mut scene = Scene::new();
    scene.frame.time = timed(1000.0);
    scene.pass(&[1, 2]).time = timed(1000.0);
    scene.draw().marked("Guessed").takes(500.0);
    scene.repeat().takes(100.0).with(estimated);
    scene.draw().marked("Measured").takes(300.0);
    scene.repeat().takes(10.0).with(estimated);
    scene.draw().marked("Short").takes(100.0);
    scene.repeat().with(|draw| draw.time = GpuTime::default());
    scene.draw().marked("Wall").takes(-200.0);
    let statistics = scene.analyze().statistics.unwrap();
    let marks: Vec<_> =
        statistics.by_marker.iter().map(|it| (it.is_rough, it.share.unwrap())).collect();
    assert_eq!(marks, [(true, 0.6), (false, 0.31), (true, 0.1), (false, -0.2)]);
    assert!(!statistics.by_pass[0].is_rough && !statistics.is_rough);

    scene.pass(&[1]);
    assert!(scene.analyze().statistics.unwrap().is_rough, "the frame lacks a pass");
}

#[test]
fn estimates_are_left_out_of_correlations() {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    for step in 1..=5 {
        scene.draw().pixels(6000 - 1000 * step).takes(100.0 + step as f64);
    }
    for step in 1..=40 {
        scene.draw().pixels(1000 * step).takes(10.0 * step as f64).with(estimated);
    }
    let frame = scene.analyze().statistics.unwrap().frame;
    assert_near(metric(&frame, "samples_passed").correlation.unwrap(), -1.0);
}
