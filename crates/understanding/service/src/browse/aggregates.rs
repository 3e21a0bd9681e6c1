//! Metrics by category, and how closely each follows cost.

use std::collections::BTreeMap;
use std::sync::Arc;

use drawscope_store::{Count, DrawColumns, MetricColumn};
use serde::Serialize;

use super::draws::{find_metric, given};
use super::numbers::{Aggregate, correlation, round};
use crate::{Result, Service, SnapshotId};

/// The category of draws that have no label.
pub const UNLABELED: &str = "Unlabeled";
/// The fewest pairs for a correlation in a whole frame, and in one category.
const MIN_PAIRS: usize = 10;
const MIN_CATEGORY_PAIRS: usize = 3;

/// One snapshot's draws and metrics.
pub struct Metrics {
    pub(crate) draws: Arc<DrawColumns>,
    columns: Arc<Vec<MetricColumn>>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MetricCorrelation {
    pub metric: String,
    pub name: String,
    pub r2: f64,
    pub r: f64,
    /// The draws that have both values.
    pub n: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CategoryCorrelation {
    pub category: String,
    /// Null if either side is constant, or under three draws have both.
    pub r: Option<f64>,
    pub n: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CategoryValue {
    pub category: String,
    pub value: Option<Count>,
    /// The draws that have the metric.
    pub dc_count: usize,
}

/// Beside these two fields, one for each metric.
#[derive(Clone, Debug, Serialize)]
pub struct CategoryRow<T> {
    pub category: String,
    pub dc_count: usize,
    #[serde(flatten)]
    pub metrics: BTreeMap<String, T>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Spread {
    pub sum: Option<Count>,
    pub median: Option<Count>,
    pub min: Option<Count>,
    pub max: Option<Count>,
    pub variance: Option<Count>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CategorySummary {
    pub category: String,
    pub dc_count: usize,
    pub clocks_sum: Option<Count>,
    pub clocks_avg: Option<Count>,
    pub shaders_busy_pct_avg: Option<Count>,
    pub tex_fetch_stall_pct_avg: Option<Count>,
    pub tex_l1_miss_pct_avg: Option<Count>,
    pub tex_l2_miss_pct_avg: Option<Count>,
    pub fragments_shaded_sum: Option<Count>,
    pub fragments_shaded_avg: Option<Count>,
    pub vertices_shaded_sum: Option<Count>,
    pub vertices_shaded_avg: Option<Count>,
    pub read_bytes_sum: Option<Count>,
    pub write_bytes_sum: Option<Count>,
    pub gpu_ns_sum: Option<Count>,
    pub gpu_ns_avg: Option<Count>,
}

impl Service {
    pub fn metrics(&self, id: SnapshotId) -> Result<Metrics> {
        let reader = self.reader_by_id(id)?;
        Ok(Metrics { draws: self.draws_of(&reader)?, columns: self.metrics_of(&reader)? })
    }
}

impl Metrics {
    /// Those of a snapshot with no draws.
    pub fn none() -> Self {
        Self { draws: Arc::default(), columns: Arc::default() }
    }

    pub fn keys(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.key.clone()).collect()
    }

    /// Those with at least two distinct values.
    pub fn varying_keys(&self) -> Vec<String> {
        let varies = |column: &&MetricColumn| {
            let mut values = column.values.iter().flatten();
            values.next().is_some_and(|first| values.any(|value| value != first))
        };
        self.columns.iter().filter(varies).map(|column| column.key.clone()).collect()
    }

    /// The key that was asked for, else `clocks` where there are any, else `gpu_ns`.
    pub fn cost_key<'a>(&self, asked: &'a Option<String>) -> &'a str {
        given(asked).unwrap_or(if self.column("clocks").is_some() { "clocks" } else { "gpu_ns" })
    }

    /// Every metric against `against`, by falling R².
    pub fn correlations(
        &self,
        category: &Option<String>,
        against: &str,
    ) -> Result<Vec<MetricCorrelation>> {
        let Some(cost) = find_metric(&self.columns, "against", against)? else {
            return Ok(Vec::new());
        };
        let (draws, least) = match given(category) {
            Some(name) => (self.categories().remove(name).unwrap_or_default(), MIN_CATEGORY_PAIRS),
            None => ((0..cost.values.len()).collect(), MIN_PAIRS),
        };
        let draws = self.without_estimates(draws, [cost]);
        let of = |column: &MetricColumn| {
            let (r, n) = correlate(column, cost, &self.without_estimates(draws.clone(), [column]));
            let r = r.filter(|_| n >= least && column.key != cost.key)?;
            let (metric, name) = (column.key.clone(), column.name.clone());
            Some(MetricCorrelation { metric, name, r2: round(r * r, 4), r: round(r, 4), n })
        };
        let mut all: Vec<_> = self.columns.iter().filter_map(of).collect();
        sort_falling(&mut all, |it| Some(it.r2));
        Ok(all)
    }

    /// One metric against `against` in each category, by falling r.
    pub fn category_correlations(
        &self,
        key: &str,
        against: &str,
    ) -> Result<Vec<CategoryCorrelation>> {
        let metric = find_metric(&self.columns, "metric", key)?;
        let cost = find_metric(&self.columns, "against", against)?;
        let Some((metric, cost)) = metric.zip(cost) else { return Ok(Vec::new()) };
        let of = |(category, draws): (&str, Vec<usize>)| {
            let (r, n) = correlate(metric, cost, &self.without_estimates(draws, [metric, cost]));
            let r = r.filter(|_| n >= MIN_CATEGORY_PAIRS).map(|r| round(r, 4));
            (n > 0).then(|| CategoryCorrelation { category: category.to_owned(), r, n })
        };
        let mut all: Vec<_> = self.categories().into_iter().filter_map(of).collect();
        sort_falling(&mut all, |it| it.r);
        Ok(all)
    }

    /// By falling value. Variance is the sample's here, as it is in pysdp.
    pub fn by_category(&self, key: &str, how: Aggregate) -> Result<Vec<CategoryValue>> {
        let how = if how == Aggregate::Variance { Aggregate::SampleVariance } else { how };
        let metric = find_metric(&self.columns, "metric", key)?;
        let of = |(category, draws): (&str, Vec<usize>)| {
            let mut values = values(metric?, &draws);
            let (value, dc_count) = (rounded(how, &mut values), values.len());
            (dc_count > 0).then(|| CategoryValue { category: category.to_owned(), value, dc_count })
        };
        let mut all: Vec<_> = self.categories().into_iter().filter_map(of).collect();
        sort_falling(&mut all, |it| it.value.map(|value| value.0));
        Ok(all)
    }

    pub fn all_by_category(&self, how: Aggregate) -> Vec<CategoryRow<Option<Count>>> {
        self.rows(|values| rounded(how, values))
    }

    pub fn spreads_by_category(&self) -> Vec<CategoryRow<Spread>> {
        self.rows(|values| Spread {
            sum: rounded(Aggregate::Sum, values),
            median: rounded(Aggregate::Median, values),
            min: rounded(Aggregate::Min, values),
            max: rounded(Aggregate::Max, values),
            variance: rounded(Aggregate::Variance, values),
        })
    }

    /// The costliest first.
    pub fn category_summaries(&self) -> Vec<CategorySummary> {
        let summary = |(category, draws): (&str, Vec<usize>)| {
            let of = |how, key| rounded(how, &mut values(self.column(key)?, &draws));
            let (sum, mean) = (|key| of(Aggregate::Sum, key), |key| of(Aggregate::Mean, key));
            CategorySummary {
                category: category.to_owned(),
                dc_count: draws.len(),
                clocks_sum: sum("clocks"),
                clocks_avg: mean("clocks"),
                shaders_busy_pct_avg: mean("shaders_busy_pct"),
                tex_fetch_stall_pct_avg: mean("tex_fetch_stall_pct"),
                tex_l1_miss_pct_avg: mean("tex_l1_miss_pct"),
                tex_l2_miss_pct_avg: mean("tex_l2_miss_pct"),
                fragments_shaded_sum: sum("fragments_shaded"),
                fragments_shaded_avg: mean("fragments_shaded"),
                vertices_shaded_sum: sum("vertices_shaded"),
                vertices_shaded_avg: mean("vertices_shaded"),
                read_bytes_sum: sum("read_total_bytes"),
                write_bytes_sum: sum("write_total_bytes"),
                gpu_ns_sum: sum("gpu_ns"),
                gpu_ns_avg: mean("gpu_ns"),
            }
        };
        self.categories_by_cost().into_iter().map(summary).collect()
    }

    pub(crate) fn column(&self, key: &str) -> Option<&MetricColumn> {
        find_metric(&self.columns, "", key).ok()?
    }

    pub(crate) fn categories_by_cost(&self) -> Vec<(&str, Vec<usize>)> {
        let cost = self.column(self.cost_key(&None));
        let with_cost = |(name, draws): (_, Vec<usize>)| {
            (cost.and_then(|cost| Aggregate::Sum.of(&mut values(cost, &draws))), (name, draws))
        };
        let mut all: Vec<_> = self.categories().into_iter().map(with_cost).collect();
        sort_falling(&mut all, |(cost, _)| *cost);
        all.into_iter().map(|(_, category)| category).collect()
    }

    fn categories(&self) -> BTreeMap<&str, Vec<usize>> {
        let mut categories = BTreeMap::<_, Vec<_>>::new();
        for draw in 0..self.draws.api_id.len() {
            categories
                .entry(self.draws.category.get(draw).unwrap_or(UNLABELED))
                .or_default()
                .push(draw);
        }
        categories
    }

    fn rows<T>(&self, summarize: impl Fn(&mut [f64]) -> T) -> Vec<CategoryRow<T>> {
        let row = |(category, draws): (&str, Vec<usize>)| {
            let cell = |it: &MetricColumn| (it.key.clone(), summarize(&mut values(it, &draws)));
            let metrics = self.columns.iter().map(cell).collect();
            CategoryRow { category: category.to_owned(), dc_count: draws.len(), metrics }
        };
        self.categories_by_cost().into_iter().map(row).collect()
    }

    /// An estimated time is a group's, shared out by work counts, so it follows them by definition.
    fn without_estimates<const N: usize>(
        &self,
        mut draws: Vec<usize>,
        sides: [&MetricColumn; N],
    ) -> Vec<usize> {
        if sides.iter().any(|side| side.key == "gpu_ns") {
            let is_estimated = self.draws.method.matching(|method| method == "estimated");
            draws.retain(|draw| !is_estimated(*draw));
        }
        draws
    }
}

pub(crate) fn values(column: &MetricColumn, draws: &[usize]) -> Vec<f64> {
    draws.iter().filter_map(|draw| column.get(*draw)).collect()
}

fn correlate(x: &MetricColumn, y: &MetricColumn, draws: &[usize]) -> (Option<f64>, usize) {
    correlation(draws.iter().filter_map(|draw| x.get(*draw).zip(y.get(*draw))))
}

fn rounded(how: Aggregate, values: &mut [f64]) -> Option<Count> {
    how.of(values).map(|value| Count(round(value, 2)))
}

/// Those without a value come last.
fn sort_falling<T>(items: &mut [T], value: impl Fn(&T) -> Option<f64>) {
    let place = |item: &T| value(item).unwrap_or(f64::NEG_INFINITY);
    items.sort_by(|a, b| place(b).total_cmp(&place(a)));
}
