//! Metrics by category, and their correlation with cost.

use axum::extract::State;
use drawscope_service::Result;
use drawscope_service::browse::{
    Aggregate, CategoryCorrelation, CategoryRow, CategorySummary, CategoryValue, MetricCorrelation,
    Metrics, Spread,
};
use drawscope_service::top::Count;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Of, Routes, or_empty};
use crate::error::ApiResult;
use crate::extract::Query;
use crate::reply::{Data, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(available_metrics))
        .routes(routes!(clock_correlation))
        .routes(routes!(label_correlations))
        .routes(routes!(label_agg))
        .routes(routes!(label_agg_all))
        .routes(routes!(label_agg_multi))
        .routes(routes!(label_metrics))
}

#[derive(Deserialize, IntoParams)]
struct CorrelationQuery {
    category: Option<String>,
    /// The metric that stands for cost. Left out, `clocks` if the snapshot has them, else `gpu_ns`.
    against: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct LabelCorrelationQuery {
    #[param(default = "fragments_shaded")]
    metric: Option<String>,
    /// The metric that stands for cost. Left out, `clocks` if the snapshot has them, else `gpu_ns`.
    against: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct MetricQuery {
    /// Left out, `clocks` if the snapshot has them, else `gpu_ns`.
    metric: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct AggregateQuery {
    /// `sum`, `avg`, `median`, `min`, `max` or `variance`.
    #[param(default = "sum")]
    agg: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Correlations {
    ok: bool,
    data: Vec<MetricCorrelation>,
    /// The metric that stood for cost.
    against: String,
}

#[derive(Serialize, ToSchema)]
struct CategoryValues {
    ok: bool,
    /// Each has `category`, `dc_count`, and a number or null for each of `columns`.
    #[schema(value_type = Vec<Map<String, Value>>)]
    data: Vec<CategoryRow<Option<Count>>>,
    columns: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct CategorySpreads {
    ok: bool,
    /// Each has `category`, `dc_count`, and `{sum, median, min, max, variance}` for each of `columns`.
    #[schema(value_type = Vec<Map<String, Value>>)]
    data: Vec<CategoryRow<Spread>>,
    columns: Vec<String>,
}

/// List the metrics that have at least two distinct values
#[utoipa::path(get, path = "/api/data/available_metrics", tag = "data", params(Of),
    responses((status = OK, body = Data<Vec<String>>)))]
async fn available_metrics(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> Reply<Vec<String>> {
    with_metrics(&state, of, move |metrics| Ok(metrics.varying_keys())).await.map(Data::new)
}

/// Get Pearson's r of each metric against cost, by falling R²
///
/// A metric needs 10 pairs, or 3 with a category. Times whose method is `estimated` are left out.
#[utoipa::path(get, path = "/api/data/clock_correlation", tag = "data", params(Of, CorrelationQuery),
    responses((status = OK, body = Correlations)))]
async fn clock_correlation(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<CorrelationQuery>,
) -> ApiResult<axum::Json<Correlations>> {
    with_metrics(&state, of, move |metrics| {
        let against = metrics.cost_key(&query.against).to_owned();
        Ok(Correlations {
            ok: true,
            data: metrics.correlations(&query.category, &against)?,
            against,
        })
    })
    .await
    .map(axum::Json)
}

/// Get Pearson's r of one metric against cost in each category
#[utoipa::path(get, path = "/api/data/label_correlations", tag = "data", params(Of, LabelCorrelationQuery),
    responses((status = OK, body = Data<Vec<CategoryCorrelation>>)))]
async fn label_correlations(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<LabelCorrelationQuery>,
) -> Reply<Vec<CategoryCorrelation>> {
    with_metrics(&state, of, move |metrics| {
        let metric = query.metric.as_deref().unwrap_or("fragments_shaded");
        metrics.category_correlations(metric, metrics.cost_key(&query.against))
    })
    .await
    .map(Data::new)
}

/// Aggregate one metric in each category
#[utoipa::path(get, path = "/api/data/label_agg", tag = "data", params(Of, MetricQuery, AggregateQuery),
    responses((status = OK, body = Data<Vec<CategoryValue>>)))]
async fn label_agg(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(MetricQuery { metric }): Query<MetricQuery>,
    Query(query): Query<AggregateQuery>,
) -> Reply<Vec<CategoryValue>> {
    let how = Aggregate::named(query.agg.as_deref())?;
    with_metrics(&state, of, move |metrics| metrics.by_category(metrics.cost_key(&metric), how))
        .await
        .map(Data::new)
}

/// Aggregate every metric in each category
#[utoipa::path(get, path = "/api/data/label_agg_all", tag = "data", params(Of, AggregateQuery),
    responses((status = OK, body = CategoryValues)))]
async fn label_agg_all(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<AggregateQuery>,
) -> ApiResult<axum::Json<CategoryValues>> {
    let how = Aggregate::named(query.agg.as_deref())?;
    with_metrics(&state, of, move |metrics| {
        Ok(CategoryValues { ok: true, data: metrics.all_by_category(how), columns: metrics.keys() })
    })
    .await
    .map(axum::Json)
}

/// Get the sum, median, extremes and variance of every metric in each category
#[utoipa::path(get, path = "/api/data/label_agg_multi", tag = "data", params(Of),
    responses((status = OK, body = CategorySpreads)))]
async fn label_agg_multi(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> ApiResult<axum::Json<CategorySpreads>> {
    with_metrics(&state, of, move |metrics| {
        Ok(CategorySpreads {
            ok: true,
            data: metrics.spreads_by_category(),
            columns: metrics.keys(),
        })
    })
    .await
    .map(axum::Json)
}

/// Summarise each category, the costliest first
#[utoipa::path(get, path = "/api/data/label_metrics", tag = "data", params(Of),
    responses((status = OK, body = Data<Vec<CategorySummary>>)))]
async fn label_metrics(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> Reply<Vec<CategorySummary>> {
    with_metrics(&state, of, move |metrics| Ok(metrics.category_summaries())).await.map(Data::new)
}

async fn with_metrics<T: Send + 'static>(
    state: &AppState,
    of: Of,
    compute: impl FnOnce(Metrics) -> Result<T> + Send + 'static,
) -> ApiResult<T> {
    state
        .run(move |service| compute(or_empty(service.metrics(of.snapshot_id), Metrics::none)?))
        .await
}
