//! `snapshot_N_status.json`, by pysdp's algorithm.

use serde_json::{Map, Value, json};

use super::population::{Population, dc_id, is_share, round};
use super::rules::AttributionRules;

const LEVELS: [u32; 7] = [50, 60, 70, 80, 90, 95, 99];
const LOW_CONFIDENCE_LISTED: usize = 20;

pub(super) fn status(all: &Population<'_>, rules: &AttributionRules) -> Value {
    let named =
        |start: &str| all.members.iter().filter(|it| it.draw.call.name.starts_with(start)).count();
    let measured = all.members.iter().filter(|it| it.has_counters()).count();
    let categories = all.by_category();
    json!({
        "overall": {
            "total_dc_count": all.members.len(),
            "draw_dc_count": named("vkCmdDraw"),
            "compute_dc_count": named("vkCmdDispatch"),
            "total_clocks": all.total("clocks"),
            "total_read_bytes": all.total("read_total_bytes"),
            "total_write_bytes": all.total("write_total_bytes"),
            "total_fragments_shaded": all.total("fragments_shaded"),
            "total_vertices_shaded": all.total("vertices_shaded"),
            "metrics_coverage_ratio": round(ratio(measured as f64, all.members.len() as f64), 4),
        },
        "category_stats": categories.iter().map(|(name, it)| category(name, it, all)).collect::<Value>(),
        "label_stats": labels(all, rules.low_confidence),
        "global_percentiles": global_percentiles(all),
    })
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

fn category(name: &str, group: &Population<'_>, all: &Population<'_>) -> Value {
    let percent = |part, whole| round(ratio(part, whole) * 100.0, 2);
    let mut stats = json!({
        "category": name,
        "dc_count": group.members.len(),
        "percentage": percent(group.members.len() as f64, all.members.len() as f64),
        "clocks_sum": group.total("clocks"),
        "clocks_pct": percent(group.total("clocks") as f64, all.total("clocks") as f64),
    });
    if group.members.iter().any(|member| member.has_counters()) {
        for level in LEVELS {
            let values = group.frame.counters.iter().filter_map(|counter| {
                let value = group.written_percentile(&counter.key, f64::from(level) / 100.0)?;
                let is_whole = !is_share(&counter.key) && (value as i64) as f64 == value;
                Some((
                    counter.key.clone(),
                    if is_whole { json!(value as i64) } else { json!(value) },
                ))
            });
            stats[format!("metrics_p{level}")] = Value::Object(values.collect());
        }
    }
    stats
}

fn global_percentiles(all: &Population<'_>) -> Map<String, Value> {
    let of_counter = |key: &str| {
        let levels = LEVELS.iter().map(|level| {
            let value = all.percentile(key, f64::from(*level) / 100.0)?;
            Some((format!("p{level}"), json!(round(value, 4))))
        });
        Some((key.to_owned(), Value::Object(levels.collect::<Option<_>>()?)))
    };
    all.frame.counters.iter().filter_map(|counter| of_counter(&counter.key)).collect()
}

fn labels(all: &Population<'_>, threshold: f64) -> Value {
    let count = all.members.len();
    let confidence: f64 = all.members.iter().map(|it| it.label.confidence).sum();
    let mut low: Vec<_> = all.members.iter().filter(|it| it.label.confidence < threshold).collect();
    low.sort_by(|a, b| a.label.confidence.total_cmp(&b.label.confidence));
    let from_model = all.members.iter().filter(|it| it.label.source == "llm").count();
    // The map keeps the order of first appearance, which decides ties.
    let mut tags = Map::new();
    for tag in all.members.iter().flat_map(|it| &it.label.reason_tags) {
        let uses = tags.entry(tag).or_insert(json!(0));
        *uses = json!(uses.as_u64().unwrap_or(0) + 1);
    }
    let mut tags: Vec<(String, Value)> = tags.into_iter().collect();
    tags.sort_by_key(|(_, uses)| std::cmp::Reverse(uses.as_u64()));
    json!({
        "avg_confidence": round(ratio(confidence, count as f64), 4),
        "low_confidence_ratio": round(ratio(low.len() as f64, count as f64), 4),
        "low_confidence_threshold": threshold,
        "llm_labeled_count": from_model,
        "rule_labeled_count": count - from_model,
        "reason_tag_distribution": Value::Object(tags.into_iter().collect()),
        "low_confidence_dc_ids": low.iter().take(LOW_CONFIDENCE_LISTED).map(|it| dc_id(it.draw)).collect::<Value>(),
    })
}
