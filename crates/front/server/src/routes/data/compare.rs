//! Comparing builds.

use axum::extract::State;
use drawscope_service::compare::{
    CheckRequest, Checked, Compared, DEFAULT_DRAW_COUNT, DiffRequest, Reach, Trend,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{Json, Query};
use crate::reply::{Data, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(diff)).routes(routes!(check)).routes(routes!(trend))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DiffQuery {
    /// The earlier build: snapshot ids, names or `version:NAME`, with commas between.
    base: String,
    /// The later build, likewise.
    new: String,
    /// The most draws to list.
    #[param(default = 50)]
    count: Option<usize>,
    /// Also list the draws in which nothing changed.
    all: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CheckBody {
    /// Snapshot ids, names or `version:NAME`, with commas between. Left out, the newest recording.
    snapshot: Option<String>,
    /// The build to compare with, likewise.
    baseline: Option<String>,
    /// The least slowdown that fails, in percent of the baseline's frame. Left out, 2.
    threshold: Option<f64>,
    /// The TOML text of a budget, such as "[frame]\nms = 16.6".
    budget: Option<String>,
    /// Also give the result as `markdown` and as `junit`.
    reports: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct CheckResult {
    #[serde(flatten)]
    checked: Checked,
    markdown: Option<String>,
    junit: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TrendQuery {
    /// A snapshot's `project_id`.
    project_id: String,
}

/// Compare two builds
///
/// Pairs their passes and draws, and gives each change of cost with its interval and its cause.
#[utoipa::path(get, path = "/api/data/diff", tag = "data", params(DiffQuery),
    responses((status = OK, body = Data<Compared>)))]
async fn diff(State(state): State<AppState>, Query(query): Query<DiffQuery>) -> Reply<Compared> {
    let request = DiffRequest {
        base: query.base,
        new: query.new,
        count: query.count.unwrap_or(DEFAULT_DRAW_COUNT),
        all: query.all.unwrap_or(false),
        reach: Reach::Project,
    };
    state.run(move |service| Ok(Data::new(service.diff(&request)?))).await
}

/// Check a build against a baseline, a budget, or both
///
/// It changes nothing. A build that fails is a reply with the status 200 and the `outcome` "failed".
#[utoipa::path(post, path = "/api/data/check", tag = "data", request_body = CheckBody,
    responses((status = OK, body = Data<CheckResult>)))]
async fn check(State(state): State<AppState>, Json(body): Json<CheckBody>) -> Reply<CheckResult> {
    let request = CheckRequest {
        snapshot: body.snapshot,
        baseline: body.baseline,
        threshold: body.threshold,
        budget: body.budget.map(|text| ("the budget".to_owned(), text)),
        reach: Reach::Project,
    };
    let with_reports = body.reports.unwrap_or(false);
    state
        .run(move |service| {
            let checked = service.check(&request)?;
            let report = checked.report();
            let reports = with_reports.then(|| (report.markdown(), report.junit()));
            let (markdown, junit) = reports.unzip();
            Ok(Data::new(CheckResult { checked, markdown, junit }))
        })
        .await
}

/// A frame's cost across a project's versions
#[utoipa::path(get, path = "/api/data/trend", tag = "data", params(TrendQuery),
    responses((status = OK, body = Data<Trend>)))]
async fn trend(State(state): State<AppState>, Query(query): Query<TrendQuery>) -> Reply<Trend> {
    state.run(move |service| Ok(Data::new(service.trend(&query.project_id)?))).await
}
