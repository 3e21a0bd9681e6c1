//! Draws: many, all, or one.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use drawscope_capture::Stage;
use drawscope_service::browse::{
    DcDetail, DrawCall, DrawColumns, DrawView, DrawsPage, DrawsRequest, MetricColumn, StateCall,
};
use drawscope_service::code::{CodeForm, CodeText};
use drawscope_service::label::{CATEGORIES, Labelled, NewLabel};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Of, Routes, or_empty};
use crate::error::ApiResult;
use crate::extract::{Json, Path, Query};
use crate::reply::{Data, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_draws))
        .routes(routes!(get_draw_columns))
        .routes(routes!(get_metric_columns))
        .routes(routes!(get_draw))
        .routes(routes!(get_draw_code))
        .routes(routes!(get_draw_mesh))
        .routes(routes!(set_label, clear_label))
        .routes(routes!(list_categories))
        .routes(routes!(get_dc))
        .routes(routes!(list_state_calls))
}

#[derive(Serialize, ToSchema)]
struct DrawPage {
    ok: bool,
    data: Vec<DrawCall>,
    /// How many draws match, on all pages.
    total: usize,
}

#[derive(Deserialize, IntoParams)]
struct ColumnsQuery {
    /// False leaves `gpu_ns_low` and `gpu_ns_high` empty. They are a quarter of the reply.
    intervals: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
struct MetricsQuery {
    /// With commas between them. Left out, all that the snapshot has.
    keys: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct CodeQuery {
    #[param(inline)]
    form: CodeForm,
    #[param(inline)]
    stage: Option<Stage>,
}

/// List draws, filtered, sorted and paged
#[utoipa::path(get, path = "/api/data/draw_calls", tag = "data", params(Of, DrawsRequest),
    responses((status = OK, body = DrawPage)))]
async fn list_draws(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(request): Query<DrawsRequest>,
) -> ApiResult<Response> {
    state
        .run(move |service| {
            let DrawsPage { draws, total } =
                or_empty(service.draws(of.snapshot_id, &request), DrawsPage::default)?;
            Ok(axum::Json(DrawPage { ok: true, data: draws, total }).into_response())
        })
        .await
}

/// Get all draws as columns, which is the quick way to get many
#[utoipa::path(get, path = "/api/data/draw_columns", tag = "data", params(Of, ColumnsQuery),
    responses((status = OK, body = Data<DrawColumns>)))]
async fn get_draw_columns(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<ColumnsQuery>,
) -> ApiResult<Response> {
    // Writing this much JSON would hold up the threads that serve other requests.
    state
        .run(move |service| {
            let mut columns = service.draw_columns(of.snapshot_id)?;
            if query.intervals == Some(false) {
                let own = Arc::make_mut(&mut columns);
                (own.gpu_ns_low, own.gpu_ns_high) = Default::default();
            }
            Ok(Data::new(&*columns).into_response())
        })
        .await
}

/// Get the time, work counts and counters of all draws, as columns
#[utoipa::path(get, path = "/api/data/metric_columns", tag = "data", params(Of, MetricsQuery),
    responses((status = OK, body = Data<Vec<MetricColumn>>)))]
async fn get_metric_columns(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<MetricsQuery>,
) -> ApiResult<Response> {
    state
        .run(move |service| {
            let keys: Option<Vec<_>> = query.keys.as_ref().map(|keys| keys.split(',').collect());
            Ok(Data::new(service.metric_columns(of.snapshot_id, keys.as_deref())?).into_response())
        })
        .await
}

/// Get everything about one draw
#[utoipa::path(get, path = "/api/data/draws/{api_id}", tag = "data", params(Of),
    responses((status = OK, body = Data<DrawView>)))]
async fn get_draw(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
) -> Reply<DrawView> {
    state.run(move |service| service.draw_view(of.snapshot_id, api_id)).await.map(Data::new)
}

/// Get a draw's shaders as GLSL, HLSL, SPIR-V text or the driver's assembly
#[utoipa::path(get, path = "/api/data/draws/{api_id}/code", tag = "data", params(Of, CodeQuery),
    responses((status = OK, body = Data<Vec<CodeText>>)))]
async fn get_draw_code(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
    Query(query): Query<CodeQuery>,
) -> Reply<Vec<CodeText>> {
    state
        .run(move |service| service.draw_code(of.snapshot_id, api_id, query.form, query.stage))
        .await
        .map(Data::new)
}

/// Get a draw's mesh as Wavefront OBJ: one instance, before the vertex shader
#[utoipa::path(get, path = "/api/data/draws/{api_id}/mesh", tag = "data", params(Of),
    responses((status = OK, body = String, content_type = "text/plain")))]
async fn get_draw_mesh(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
) -> ApiResult<impl IntoResponse> {
    let obj = state.run(move |service| service.draw_mesh(of.snapshot_id, api_id)).await?;
    Ok(([(CONTENT_TYPE, "text/plain; charset=utf-8")], obj))
}

/// Correct a draw's label
#[utoipa::path(put, path = "/api/data/draws/{api_id}/label", tag = "data", params(Of),
    request_body = NewLabel, responses((status = OK, body = Data<Labelled>)))]
async fn set_label(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
    Json(label): Json<NewLabel>,
) -> Reply<Labelled> {
    state
        .run(move |service| service.relabel(of.snapshot_id, api_id, Some(label)))
        .await
        .map(Data::new)
}

/// Take a correction back
#[utoipa::path(delete, path = "/api/data/draws/{api_id}/label", tag = "data", params(Of),
    responses((status = OK, body = Data<Labelled>)))]
async fn clear_label(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
) -> Reply<Labelled> {
    state.run(move |service| service.relabel(of.snapshot_id, api_id, None)).await.map(Data::new)
}

/// List the built-in categories; a correction may also name its own
#[utoipa::path(get, path = "/api/data/categories", tag = "data",
    responses((status = OK, body = Data<Vec<String>>)))]
async fn list_categories() -> Data<Vec<&'static str>> {
    Data::new(CATEGORIES.to_vec())
}

/// Get one draw in pysdp's shape
#[utoipa::path(get, path = "/api/data/dc/{api_id}", tag = "data", params(Of),
    responses((status = OK, body = Data<DcDetail>)))]
async fn get_dc(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
) -> Reply<DcDetail> {
    state.run(move |service| service.dc_detail(of.snapshot_id, api_id)).await.map(Data::new)
}

/// List the calls that set state since the draw before
#[utoipa::path(get, path = "/api/data/setpass/{api_id}", tag = "data", params(Of),
    responses((status = OK, body = Data<Vec<StateCall>>)))]
async fn list_state_calls(
    State(state): State<AppState>,
    Path(api_id): Path<u64>,
    Query(of): Query<Of>,
) -> Reply<Vec<StateCall>> {
    state
        .run(move |service| or_empty(service.state_calls(of.snapshot_id, api_id), Vec::new))
        .await
        .map(Data::new)
}
