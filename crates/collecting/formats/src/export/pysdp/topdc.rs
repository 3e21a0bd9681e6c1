//! `snapshot_N_topdc.json`, by pysdp's algorithm, with its faults: scripts compare these numbers.

use serde_json::{Map, Value, json};

use super::entries;
use super::population::{Member, Population, dc_id, round};
use super::rules::AttributionRules;

/// A counter is suspicious above this percentile of its category.
const SUSPICIOUS: f64 = 0.7;

pub(super) fn topdc(all: &Population<'_>, rules: &AttributionRules) -> Value {
    let categories = all.by_category().into_iter().map(|(name, group)| {
        json!({"category": name, "dc_count": group.members.len(), "top_dcs": costliest(&group, rules)})
    });
    json!({"top_n_per_category": rules.top_count, "categories": categories.collect::<Value>()})
}

fn costliest(group: &Population<'_>, rules: &AttributionRules) -> Value {
    let mut ranked: Vec<(&Member, f64)> =
        group.members.iter().filter_map(|it| Some((it, group.value(it, "clocks")?))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let all_clocks = group.sorted("clocks");
    let top = ranked.into_iter().take(rules.top_count).zip(1..).map(|((member, clocks), rank)| {
        let share =
            all_clocks.partition_point(|other| *other <= clocks) as f64 / all_clocks.len() as f64;
        json!({
            "dc_id": dc_id(member.draw),
            "rank": rank,
            "clocks": clocks as i64,
            "clocks_rank_in_category": rank,
            "metrics": entries::counters(group.frame, member.draw),
            "attribution": attribution(member, group, rules),
            "category_comparison": {
                "clocks_percentile_in_category": (share * 100.0).round_ties_even() as i64,
            },
            "shader_files": [],
            "mesh_file": "",
            "label": entries::label_object(member.label),
        })
    });
    top.collect()
}

fn attribution(member: &Member<'_>, group: &Population<'_>, rules: &AttributionRules) -> Value {
    let (mut suspicious, mut weights) = (Vec::new(), Vec::new());
    for (key, hint) in rules.hints.iter().filter(|_| group.members.len() >= rules.min_category_size)
    {
        let Some(value) = group.value(member, key) else { continue };
        let exceeds = |level| group.written_percentile(key, level).is_some_and(|it| value > it);
        if exceeds(SUSPICIOUS) {
            suspicious
                .push(json!({"metric": key, "value": value, "initial_bottleneck_hint": hint}));
            weights
                .extend(rules.tiers.iter().find(|tier| exceeds(tier.0)).map(|tier| (key, tier.1)));
        }
    }
    let scores = rules.bottlenecks.iter().map(|(name, contributions)| {
        let parts = contributions.iter().filter_map(|(key, contribution)| {
            Some(weights.iter().find(|(weighted, _)| *weighted == key)?.1 * contribution)
        });
        (name, round(parts.sum(), 4))
    });
    let scores: Vec<(&String, f64)> = scores.filter(|(_, score)| *score > 0.0).collect();
    let mut ranked = scores.clone();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let name =
        |rank: usize| ranked.get(rank).filter(|it| it.1 >= rules.min_score).map_or("", |it| it.0);
    let weights = weights.iter().map(|(key, weight)| json!({"metric": key, "tier_weight": weight}));
    json!({
        "suspicious_metrics": suspicious,
        "percentile_scores": weights.collect::<Value>(),
        "bottleneck_scores": scores.iter().map(|it| (it.0.clone(), json!(it.1))).collect::<Map<_, _>>(),
        "primary_bottleneck": name(0),
        "secondary_bottleneck": name(1),
        "confidence_score": ranked.first().map_or(0.0, |best| best.1),
    })
}
