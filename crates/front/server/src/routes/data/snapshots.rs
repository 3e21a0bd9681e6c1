//! Snapshots, and each as a whole.

use axum::extract::State;
use drawscope_service::browse::{
    MetricStatistics, Overview, PassDetail, SnapshotChange, SnapshotEntry, StatisticsScope,
};
use drawscope_service::top::{ExperimentRow, FindingRow, GroupRow, Grouping, PassRow};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Of, Routes};
use crate::error::ApiResult;
use crate::extract::{Json, Path, Query};
use crate::reply::{Data, Done, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_snapshots))
        .routes(routes!(get_snapshot, change_snapshot, delete_snapshot))
        .routes(routes!(get_overview))
        .routes(routes!(list_findings))
        .routes(routes!(list_passes))
        .routes(routes!(get_pass))
        .routes(routes!(list_experiments))
        .routes(routes!(list_groups))
        .routes(routes!(get_statistics))
}

#[derive(Deserialize, IntoParams)]
struct GroupsQuery {
    #[param(inline)]
    by: Grouping,
    /// Left out, there is no limit.
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
struct StatisticsQuery {
    #[param(inline)]
    by: Option<StatisticsScope>,
}

/// List the snapshots, the newest first
#[utoipa::path(get, path = "/api/data/snapshots", tag = "data",
    responses((status = OK, body = Data<Vec<SnapshotEntry>>)))]
async fn list_snapshots(State(state): State<AppState>) -> Reply<Vec<SnapshotEntry>> {
    state.run(move |service| service.snapshot_entries()).await.map(Data::new)
}

/// Get a snapshot
#[utoipa::path(get, path = "/api/data/snapshots/{snapshot_id}", tag = "data",
    responses((status = OK, body = Data<SnapshotEntry>)))]
async fn get_snapshot(
    State(state): State<AppState>,
    Path(snapshot_id): Path<i64>,
) -> Reply<SnapshotEntry> {
    state.run(move |service| service.snapshot_entry(snapshot_id)).await.map(Data::new)
}

/// Rename a snapshot, move it to a project or version, or turn its screenshot
#[utoipa::path(patch, path = "/api/data/snapshots/{snapshot_id}", tag = "data",
    request_body = SnapshotChange, responses((status = OK, body = Data<SnapshotEntry>)))]
async fn change_snapshot(
    State(state): State<AppState>,
    Path(snapshot_id): Path<i64>,
    Json(change): Json<SnapshotChange>,
) -> Reply<SnapshotEntry> {
    state.run(move |service| service.change_snapshot(snapshot_id, change)).await.map(Data::new)
}

/// Delete a snapshot, with its capture file and your corrections
#[utoipa::path(delete, path = "/api/data/snapshots/{snapshot_id}", tag = "data",
    responses((status = OK, body = Done)))]
async fn delete_snapshot(
    State(state): State<AppState>,
    Path(snapshot_id): Path<i64>,
) -> ApiResult<Done> {
    state.run(move |service| service.delete_snapshot(snapshot_id)).await.map(|()| Done::OK)
}

/// Get findings, passes, and cost by category, pass and shader
///
/// For a timeline, add the draws from `/api/data/draw_columns`.
#[utoipa::path(get, path = "/api/data/overview", tag = "data", params(Of),
    responses((status = OK, body = Data<Overview>)))]
async fn get_overview(State(state): State<AppState>, Query(of): Query<Of>) -> Reply<Overview> {
    state.run(move |service| service.overview(of.snapshot_id)).await.map(Data::new)
}

/// List the findings, by rank
#[utoipa::path(get, path = "/api/data/findings", tag = "data", params(Of),
    responses((status = OK, body = Data<Vec<FindingRow>>)))]
async fn list_findings(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> Reply<Vec<FindingRow>> {
    state.run(move |service| service.findings(of.snapshot_id)).await.map(Data::new)
}

/// List the passes, in execution order
#[utoipa::path(get, path = "/api/data/passes", tag = "data", params(Of),
    responses((status = OK, body = Data<Vec<PassRow>>)))]
async fn list_passes(State(state): State<AppState>, Query(of): Query<Of>) -> Reply<Vec<PassRow>> {
    state.run(move |service| service.passes(of.snapshot_id)).await.map(Data::new)
}

/// Get a pass, with its attachments, overdraw and copies
#[utoipa::path(get, path = "/api/data/passes/{pass_id}", tag = "data", params(Of),
    responses((status = OK, body = Data<PassDetail>)))]
async fn get_pass(
    State(state): State<AppState>,
    Path(pass_id): Path<u32>,
    Query(of): Query<Of>,
) -> Reply<PassDetail> {
    state.run(move |service| service.pass_detail(of.snapshot_id, pass_id)).await.map(Data::new)
}

/// List the experiments: passes timed with one thing changed
#[utoipa::path(get, path = "/api/data/experiments", tag = "data", params(Of),
    responses((status = OK, body = Data<Vec<ExperimentRow>>)))]
async fn list_experiments(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> Reply<Vec<ExperimentRow>> {
    state.run(move |service| service.experiments(of.snapshot_id)).await.map(Data::new)
}

/// Get cost by category, pass, marker, pipeline or shader, the costliest first
#[utoipa::path(get, path = "/api/data/groups", tag = "data", params(Of, GroupsQuery),
    responses((status = OK, body = Data<Vec<GroupRow>>)))]
async fn list_groups(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<GroupsQuery>,
) -> Reply<Vec<GroupRow>> {
    let count = query.limit.unwrap_or(usize::MAX);
    state.run(move |service| service.groups(of.snapshot_id, query.by, count)).await.map(Data::new)
}

/// Get each metric's distribution in the frame, each category or each pass
///
/// Groups of under five draws have none.
#[utoipa::path(get, path = "/api/data/statistics", tag = "data", params(Of, StatisticsQuery),
    responses((status = OK, body = Data<Vec<MetricStatistics>>)))]
async fn get_statistics(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<StatisticsQuery>,
) -> Reply<Vec<MetricStatistics>> {
    state
        .run(move |service| service.statistics(of.snapshot_id, query.by.unwrap_or_default()))
        .await
        .map(Data::new)
}
