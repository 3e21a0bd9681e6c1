//! pysdp's `attribution_rules.json`, and the values that it ships with.

use std::path::Path;

use drawscope_capture::Counter;
use serde::Deserialize;

use crate::error::{Error, Place, Result, quoted};
use crate::text::json::{self, List, Real, Text, Whole};

#[derive(Clone, Debug, PartialEq)]
pub struct AttributionRules {
    /// A counter that can be suspicious, and the bottleneck that it hints at.
    pub(super) hints: Vec<(String, String)>,
    pub(super) min_category_size: usize,
    /// A percentile from 0 to 1, and the weight of exceeding it.
    pub(super) tiers: Vec<(f64, f64)>,
    /// A bottleneck, and what each counter contributes to it.
    pub(super) bottlenecks: Vec<(String, Vec<(String, f64)>)>,
    pub(super) top_count: usize,
    pub(super) min_score: f64,
    pub(super) low_confidence: f64,
}

/// A counter, its contribution, and whether this bottleneck is the one that it hints at.
type Contribution = (&'static str, f64, bool);

const BOTTLENECKS: &[(&str, &[Contribution])] = &[
    (
        "texture_bound",
        &[
            ("tex_fetch_stall_pct", 0.34, true),
            ("tex_pipes_busy_pct", 0.23, true),
            ("tex_l1_miss_pct", 0.20, true),
            ("tex_l2_miss_pct", 0.13, true),
            ("textures_per_fragment", 0.10, true),
        ],
    ),
    (
        "shader_alu",
        &[
            ("shaders_busy_pct", 0.28, true),
            ("time_alus_working_pct", 0.22, true),
            ("shaders_stalled_pct", 0.19, true),
            ("fragment_instructions", 0.14, false),
            ("wave_context_occupancy_pct", 0.11, true),
            ("instruction_cache_miss_pct", 0.06, true),
        ],
    ),
    (
        "fragment_bound",
        &[
            ("fragment_instructions", 0.43, true),
            ("fragment_alu_instr_full", 0.35, true),
            ("fragments_shaded", 0.13, false),
            ("fragment_efu_instructions", 0.09, true),
        ],
    ),
    (
        "overdraw",
        &[
            ("fragments_shaded", 0.59, true),
            ("write_total_bytes", 0.23, false),
            ("lrz_pixels_killed", 0.18, true),
        ],
    ),
    (
        "bandwidth",
        &[
            ("read_total_bytes", 0.34, true),
            ("write_total_bytes", 0.28, true),
            ("tex_mem_read_bytes", 0.21, true),
            ("tex_l2_miss_pct", 0.17, false),
        ],
    ),
    (
        "model_cost",
        &[
            ("vertices_shaded", 0.40, true),
            ("vertex_instructions", 0.28, true),
            ("vertex_mem_read_bytes", 0.20, true),
            ("vertex_fetch_stall_pct", 0.12, true),
        ],
    ),
    ("preemption", &[("preemptions", 0.60, true), ("avg_preemption_delay", 0.40, true)]),
];

impl Default for AttributionRules {
    fn default() -> Self {
        let hints = BOTTLENECKS.iter().flat_map(|(name, counters)| {
            counters.iter().filter(|it| it.2).map(|it| (it.0.to_owned(), (*name).to_owned()))
        });
        let bottlenecks = BOTTLENECKS.iter().map(|(name, counters)| {
            ((*name).to_owned(), counters.iter().map(|it| (it.0.to_owned(), it.1)).collect())
        });
        Self {
            hints: hints.collect(),
            min_category_size: 5,
            tiers: vec![(0.99, 1.0), (0.95, 0.8), (0.9, 0.6), (0.8, 0.4), (0.7, 0.15)],
            bottlenecks: bottlenecks.collect(),
            top_count: 5,
            min_score: 0.25,
            low_confidence: 0.6,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object of attribution rules")]
struct File<'a> {
    layer1_metric_hints: Option<Vec<Item<'a>>>,
    layer2_percentile_tiers: Option<Tiers<'a>>,
    layer3_bottleneck_weights: Option<Vec<Item<'a>>>,
    top_n_per_category: Whole<usize>,
    primary_bottleneck_min_score: Option<Real>,
    low_confidence_threshold: Option<Real>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object with tiers")]
struct Tiers<'a> {
    min_sample_size_for_category: Whole<usize>,
    tiers: Option<Vec<Item<'a>>>,
}

/// The members of an item in any of the file's lists.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
struct Item<'a> {
    metric: Text<'a>,
    bottleneck_hint: Text<'a>,
    name: Text<'a>,
    threshold: Real,
    weight: Real,
    bottleneck: Text<'a>,
    contributing_metrics: List<Item<'a>>,
    contribution_weight: Real,
}

impl AttributionRules {
    /// What the file leaves out keeps pysdp's value.
    pub fn read(path: &Path) -> Result<Self> {
        let text = crate::text::read(path)?;
        let text = json::without_non_finite(&text);
        let file: File<'_> = json::parse_with(&text, path.display(), std::marker::PhantomData)?;
        let scalars = [file.primary_bottleneck_min_score, file.low_confidence_threshold];
        let has_rules = file.layer1_metric_hints.is_some()
            || file.layer2_percentile_tiers.is_some()
            || file.layer3_bottleneck_weights.is_some()
            || file.top_n_per_category.0.is_some()
            || scalars.iter().any(Option::is_some);
        if !has_rules {
            let cause =
                "it has none of the members of attribution rules, such as layer1_metric_hints";
            return Err(Error::in_file(path, cause));
        }
        Self::default().with(file).in_file(path)
    }

    fn with(mut self, file: File<'_>) -> Result<Self, String> {
        if let Some(hints) = file.layer1_metric_hints {
            let hint = |it: &Item| {
                Ok((counter(it, "layer1_metric_hints")?, it.bottleneck_hint.trimmed().to_owned()))
            };
            self.hints = hints.iter().map(hint).collect::<Result<_, String>>()?;
            once(self.hints.iter().map(|(metric, _)| metric), "layer1_metric_hints")?;
        }
        let tiers = file.layer2_percentile_tiers.unwrap_or_default();
        self.min_category_size =
            tiers.min_sample_size_for_category.0.unwrap_or(self.min_category_size);
        if let Some(tiers) = tiers.tiers {
            self.tiers = tiers.iter().map(tier).collect::<Result<_, _>>()?;
            self.tiers.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        if let Some(bottlenecks) = file.layer3_bottleneck_weights {
            self.bottlenecks = bottlenecks.iter().map(bottleneck).collect::<Result<_, _>>()?;
            once(self.bottlenecks.iter().map(|(name, _)| name), "layer3_bottleneck_weights")?;
        }
        self.top_count = file.top_n_per_category.0.unwrap_or(self.top_count);
        if let Some(score) = file.primary_bottleneck_min_score {
            self.min_score = number(score, "primary_bottleneck_min_score")?;
        }
        if let Some(threshold) = file.low_confidence_threshold {
            self.low_confidence = number(threshold, "low_confidence_threshold")?;
        }
        Ok(self)
    }

    /// The counters that the rules name and that neither we know nor the frame has: likely typos.
    pub(super) fn unknown_counters(&self, of_frame: &[Counter]) -> Vec<&str> {
        let weighted = self.bottlenecks.iter().flat_map(|it| &it.1).map(|it| it.0.as_str());
        let mut keys: Vec<&str> =
            self.hints.iter().map(|it| it.0.as_str()).chain(weighted).collect();
        keys.retain(|key| {
            Counter::named(key).known().is_none() && of_frame.iter().all(|it| it.key != *key)
        });
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

fn counter(item: &Item<'_>, list: &str) -> Result<String, String> {
    let name = item.metric.non_empty().ok_or_else(|| format!("an item of {list} has no metric"))?;
    Ok(Counter::named(&name).key)
}

fn number(value: Real, what: &str) -> Result<f64, String> {
    value.0.ok_or_else(|| format!("{what} must be a number"))
}

fn tier(item: &Item<'_>) -> Result<(f64, f64), String> {
    let of_tier = |member| format!("the {member} of the tier {}", quoted(item.name.trimmed()));
    let threshold = number(item.threshold, &of_tier("threshold"))?;
    if !(0.0..=1.0).contains(&threshold) {
        return Err(format!("{} is {threshold}, not between 0 and 1", of_tier("threshold")));
    }
    Ok((threshold, number(item.weight, &of_tier("weight"))?))
}

fn bottleneck(item: &Item<'_>) -> Result<(String, Vec<(String, f64)>), String> {
    let name = item
        .bottleneck
        .non_empty()
        .ok_or("an item of layer3_bottleneck_weights has no bottleneck")?;
    let counters = item.contributing_metrics.0.iter().map(|it| {
        let key = counter(it, &quoted(&name))?;
        let what = format!("the contribution_weight of {} in {}", quoted(&key), quoted(&name));
        Ok((key, number(it.contribution_weight, &what)?))
    });
    let counters = counters.collect::<Result<_, String>>()?;
    Ok((name, counters))
}

fn once<'a>(names: impl Iterator<Item = &'a String>, list: &str) -> Result<(), String> {
    let mut seen = std::collections::HashSet::new();
    let twice = names.into_iter().find(|name| !seen.insert(*name));
    twice.map_or(Ok(()), |name| Err(format!("{list} has {} twice", quoted(name))))
}
