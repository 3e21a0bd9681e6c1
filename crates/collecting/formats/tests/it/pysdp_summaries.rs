//! The status and topdc files, against the figures that pysdp itself gives.

use std::collections::HashMap;

use drawscope_capture::{Call, Counter, Draw, Frame, Label};
use drawscope_formats::{AttributionRules, export_pysdp};
use serde_json::{Value, json};

use crate::scratch::{Scratch, exportable};

/// Draw `100 + i` has `1000 i` clocks, `500 i` fragments and `64 i` bytes written.
fn frame(count: u64) -> Frame {
    let label = Label {
        category: "Scene".into(),
        confidence: 0.6,
        source: "rule".into(),
        ..Label::default()
    };
    let draw = |i: u64| Draw {
        call: Call { id: 100 + i, name: "vkCmdDraw".into(), parameters: String::new() },
        counters: [1000, 500, 64].map(|each| Some((each * i) as f64)).into(),
        label: Some(label.clone()),
        ..Draw::default()
    };
    let counters = ["clocks", "fragments_shaded", "write_total_bytes"].map(Counter::named).into();
    Frame { counters, draws: (1..=count).map(draw).collect(), ..Frame::default() }
}

fn summaries(frame: &Frame, rules: &AttributionRules) -> (Value, Value) {
    let scratch = Scratch::new();
    export_pysdp(&exportable(frame, &HashMap::new()), rules, &scratch.path("")).unwrap();
    let top = scratch.read_json("snapshot_2_topdc.json")["categories"][0]["top_dcs"].take();
    (scratch.read_json("snapshot_2_status.json"), top)
}

fn rules(text: &str) -> Result<AttributionRules, String> {
    AttributionRules::read(&Scratch::new().write("rules.json", text)).map_err(|it| it.to_string())
}

#[test]
fn ten_draws_give_pysdps_figures() {
    let (status, top) = summaries(&frame(10), &AttributionRules::default());
    let overall = json!({"total_dc_count": 10, "draw_dc_count": 10, "compute_dc_count": 0, "total_clocks": 55000,
        "total_read_bytes": 0, "total_write_bytes": 3520, "total_fragments_shaded": 27500,
        "total_vertices_shaded": 0, "metrics_coverage_ratio": 1.0});
    assert_eq!(status["overall"], overall);
    let clocks = json!({"p50": 6000.0, "p60": 7000.0, "p70": 8000.0, "p80": 9000.0, "p90": 10000.0,
        "p95": 10000.0, "p99": 10000.0});
    assert_eq!(status["global_percentiles"]["clocks"], clocks);
    let scene = &status["category_stats"][0];
    assert_eq!(
        [&scene["percentage"], &scene["clocks_sum"], &scene["clocks_pct"]],
        [&json!(100.0), &json!(55000), &json!(100.0)]
    );
    assert_eq!(
        scene["metrics_p70"],
        json!({"clocks": 8000, "fragments_shaded": 4000, "write_total_bytes": 512})
    );

    assert_eq!(
        (&top[0]["dc_id"], &top[0]["rank"], &top[0]["clocks"]),
        (&json!("110"), &json!(1), &json!(10000))
    );
    assert_eq!(top[0]["category_comparison"]["clocks_percentile_in_category"], 100);
    let attribution = json!({
        "suspicious_metrics": [
            {"metric": "fragments_shaded", "value": 5000.0, "initial_bottleneck_hint": "overdraw"},
            {"metric": "write_total_bytes", "value": 640.0, "initial_bottleneck_hint": "bandwidth"}],
        "percentile_scores": [
            {"metric": "fragments_shaded", "tier_weight": 0.4}, {"metric": "write_total_bytes", "tier_weight": 0.4}],
        "bottleneck_scores": {"fragment_bound": 0.052, "overdraw": 0.328, "bandwidth": 0.112},
        "primary_bottleneck": "overdraw", "secondary_bottleneck": "", "confidence_score": 0.328});
    assert_eq!(top[0]["attribution"], attribution);
    assert_eq!(top[1]["attribution"]["bottleneck_scores"]["overdraw"], 0.123);
    assert_eq!(top[1]["attribution"]["primary_bottleneck"], "");
    assert_eq!(top[2]["attribution"]["suspicious_metrics"], json!([]));
    assert_eq!(top.as_array().unwrap().len(), 5);
}

#[test]
fn shares_are_rounded_ties_keep_their_order_and_unmeasured_draws_are_left_out() {
    let mut frame = frame(9);
    frame.counters[2] = Counter::named("% Shaders Busy");
    frame.draws.iter_mut().for_each(|draw| draw.counters[2] = Some(2.675));
    frame.draws[8].counters.clear();
    frame.draws[6].counters[0] = Some(8000.0);
    let label = |confidence, source: &str, tags: &[&str]| {
        let reason_tags = tags.iter().map(|tag| tag.to_string()).collect();
        Some(Label {
            category: "Scene".into(),
            confidence,
            source: source.into(),
            reason_tags,
            ..Label::default()
        })
    };
    frame.draws[0].label = label(0.5, "llm", &["bloom", "taa"]);
    frame.draws[1].label = label(0.25, "cache", &["taa"]);
    let (status, top) = summaries(&frame, &AttributionRules::default());
    // Python rounds the binary value, which lies just under 2.675.
    assert_eq!(status["category_stats"][0]["metrics_p50"]["shaders_busy_pct"], 2.67);
    assert_eq!(status["overall"]["metrics_coverage_ratio"], 0.8889);
    let labels = r#"{"avg_confidence":0.55,"low_confidence_ratio":0.2222,"low_confidence_threshold":0.6,"llm_labeled_count":1,"rule_labeled_count":8,"reason_tag_distribution":{"taa":2,"bloom":1},"low_confidence_dc_ids":["102","101"]}"#;
    assert_eq!(status["label_stats"].to_string(), labels);
    assert_eq!([&top[0]["dc_id"], &top[1]["dc_id"]], ["107", "108"]);
    // Five of eight is 62.5, which goes to the even neighbour.
    assert_eq!(top[3]["category_comparison"]["clocks_percentile_in_category"], 62);
}

#[test]
fn a_small_category_gets_no_attribution() {
    let (_, top) = summaries(&frame(4), &AttributionRules::default());
    assert_eq!(top[0]["attribution"]["suspicious_metrics"], json!([]));
    let (_, top) = summaries(
        &frame(4),
        &rules(r#"{"layer2_percentile_tiers": {"min_sample_size_for_category": 4}}"#).unwrap(),
    );
    assert_eq!(top[0]["attribution"]["confidence_score"], 0.123);
}

#[test]
fn a_rules_file_changes_every_layer() {
    let file = r#"{"schema_version": "2.0", "top_n_per_category": 2, "primary_bottleneck_min_score": 0.1,
        "layer1_metric_hints": [{"metric": "write_total_bytes", "bottleneck_hint": "writes"}],
        "layer2_percentile_tiers": {"tiers": [
            {"name": "p70", "threshold": 0.7, "weight": 0.1}, {"name": "p80", "threshold": 0.8, "weight": 0.5}]},
        "layer3_bottleneck_weights": [{"bottleneck": "writes", "contributing_metrics": [
            {"metric": "write_total_bytes", "contribution_weight": 0.3},
            {"metric": "fragments_shaded", "contribution_weight": 0.7}]}]}"#;
    let (_, top) = summaries(&frame(10), &rules(file).unwrap());
    let verdicts = top.as_array().unwrap().iter().map(|it| {
        json!([it["attribution"]["bottleneck_scores"], it["attribution"]["primary_bottleneck"]])
    });
    assert_eq!(
        verdicts.collect::<Value>(),
        json!([[{"writes": 0.15}, "writes"], [{"writes": 0.03}, ""]])
    );
}

#[test]
fn bad_rules_are_refused_with_their_cause() {
    for (text, cause) in [
        (r#"{"top_n": 3}"#, "none of the members"),
        (r#"{"top_n_per_category": -1}"#, "member \"top_n_per_category\""),
        (
            r#"{"layer2_percentile_tiers": {"tiers": [{"name": "p90", "threshold": 90, "weight": 1}]}}"#,
            "not between 0 and 1",
        ),
        (
            r#"{"layer2_percentile_tiers": {"tiers": [{"name": "p90", "threshold": 0.9}]}}"#,
            "the weight of the tier \"p90\"",
        ),
        (
            r#"{"layer1_metric_hints": [{"metric": "clocks"}, {"metric": "Clocks"}]}"#,
            "\"clocks\" twice",
        ),
    ] {
        let message = rules(text).unwrap_err();
        assert!(message.contains("rules.json") && message.contains(cause), "{message}");
    }
}
