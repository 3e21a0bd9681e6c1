//! `/api/assistant`, and pysdp's jobs that ask a model.

use axum::extract::State;
use axum::http::StatusCode;
use drawscope_capture::{Label, Stage};
use drawscope_service::Error;
use drawscope_service::assistant::{
    AssistRequest, Descriptions, ModelRole, ModelStatus, Reconstruction,
};
use drawscope_service::jobs::JobKind;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, while_connected};
use crate::error::{ApiError, ApiResult};
use crate::extract::{Json, Query};
use crate::reply::{Data, Done, Reply};
use crate::routes::analysis::Which;
use crate::routes::data::Of;
use crate::routes::jobs::JobStarted;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_model_roles))
        .routes(routes!(assist))
        .routes(routes!(forget_model_labels))
        .routes(routes!(list_reconstructions, reconstruct))
        .routes(routes!(list_texture_descriptions))
        .routes(routes!(label))
        .routes(routes!(relabel_single))
        .routes(routes!(decompile_single))
        .routes(routes!(gles_decompile))
        .routes(routes!(scene_describe))
}

#[derive(Deserialize, IntoParams)]
struct OfDraw {
    api_id: u64,
}

#[derive(Deserialize, IntoParams)]
struct OfStage {
    #[param(inline)]
    stage: Stage,
}

#[derive(Deserialize, IntoParams)]
struct OfFile {
    /// A shader's `file_path`.
    path: String,
}

#[derive(Serialize, ToSchema)]
struct Relabelled {
    ok: bool,
    label: Option<PysdpLabel>,
}

#[derive(Serialize, ToSchema)]
struct PysdpLabel {
    #[serde(flatten)]
    label: Label,
    /// pysdp's name for `source`.
    label_source: String,
}

#[derive(Serialize, ToSchema)]
struct Decompiled {
    ok: bool,
    glsl_path: String,
    glsl: Option<String>,
}

/// Get each role's model, and the tokens that it has used
#[utoipa::path(get, path = "/api/assistant/models", tag = "assistant",
    responses((status = OK, body = Data<Vec<ModelStatus>>)))]
async fn list_model_roles(State(state): State<AppState>) -> Reply<Vec<ModelStatus>> {
    let all =
        state.run(|service| ModelRole::ALL.iter().map(|it| service.model_status(*it)).collect());
    all.await.map(Data::new)
}

/// Have models label, decompile and describe a snapshot, as a job
///
/// The job's result has `tasks`, each with its `errors`, which are the job's notes too.
#[utoipa::path(post, path = "/api/jobs/assist", tag = "assistant", params(Of),
    request_body = AssistRequest, responses((status = OK, body = Data<JobStarted>)))]
async fn assist(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Json(request): Json<AssistRequest>,
) -> Reply<JobStarted> {
    let started = state.run(move |service| {
        let id = service.snapshot_entry(of.snapshot_id)?.id();
        service.check_assist(&request)?;
        service.start_job(JobKind::Assist, move |job| {
            let assisted = job.service.assist(id, &request, &job.cancel, &job.progress())?;
            job.stop_if_cancelled()?;
            assisted.tasks.iter().flat_map(|it| &it.errors).for_each(|error| job.note(error));
            Ok(assisted)
        })
    });
    started.await.map(JobStarted::reply)
}

/// Take back a model's labels; corrections stay
#[utoipa::path(delete, path = "/api/assistant/labels", tag = "assistant", params(Of),
    responses((status = OK, body = Done)))]
async fn forget_model_labels(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> ApiResult<Done> {
    state.run(move |service| service.forget_model_labels(of.snapshot_id)).await.map(|()| Done::OK)
}

/// List a draw's shaders that have no source, with any GLSL that a model made of them
#[utoipa::path(get, path = "/api/assistant/shaders", tag = "assistant", params(Of, OfDraw),
    responses((status = OK, body = Data<Vec<Reconstruction>>)))]
async fn list_reconstructions(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(draw): Query<OfDraw>,
) -> Reply<Vec<Reconstruction>> {
    state
        .run(move |service| service.reconstructions(of.snapshot_id, draw.api_id))
        .await
        .map(Data::new)
}

/// Have a model make GLSL of one of them, afresh
#[utoipa::path(post, path = "/api/assistant/shaders", tag = "assistant", params(Of, OfDraw, OfStage),
    responses((status = OK, body = Data<Reconstruction>)))]
async fn reconstruct(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(OfDraw { api_id }): Query<OfDraw>,
    Query(OfStage { stage }): Query<OfStage>,
) -> Reply<Reconstruction> {
    while_connected(state, move |it, cancel| it.decompile(of.snapshot_id, api_id, stage, cancel))
        .await
        .map(Data::new)
}

/// Get what a model saw in each texture, by `texture_id`
#[utoipa::path(get, path = "/api/assistant/textures", tag = "assistant", params(Of),
    responses((status = OK, body = Data<std::collections::BTreeMap<String, String>>)))]
async fn list_texture_descriptions(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> Reply<Descriptions> {
    state.run(move |service| service.texture_descriptions(of.snapshot_id)).await.map(Data::new)
}

/// Analyse a snapshot afresh, ask any model about the unsure draws, and write pysdp's label.json
#[utoipa::path(post, path = "/api/jobs/label", tag = "analysis", params(Which),
    responses((status = OK, body = Data<Value>)))]
async fn label(State(state): State<AppState>, Query(which): Query<Which>) -> Reply<Value> {
    let done =
        while_connected(state, move |it, cancel| it.label_step(which.id(it)?, cancel, &|_| {}));
    unless_failed(done.await?)
}

/// Have a model label one draw, afresh
#[utoipa::path(post, path = "/api/jobs/relabel_single", tag = "assistant", params(Which, OfDraw),
    responses((status = OK, body = Relabelled)))]
async fn relabel_single(
    State(state): State<AppState>,
    Query(which): Query<Which>,
    Query(OfDraw { api_id }): Query<OfDraw>,
) -> ApiResult<axum::Json<Relabelled>> {
    let labelled = while_connected(state, move |it, cancel| {
        let id = which.id(it)?;
        let labelled = it.relabel_by_model(id, api_id, cancel)?;
        drawscope_service::steps::stored_in_full(id, &labelled.failed_stages).map(|()| labelled)
    });
    let label =
        labelled.await?.label.map(|label| PysdpLabel { label_source: label.source.clone(), label });
    Ok(axum::Json(Relabelled { ok: true, label }))
}

/// Have a model make GLSL of the shader with this path, afresh
#[utoipa::path(post, path = "/api/jobs/decompile_single", tag = "assistant", params(OfFile),
    responses((status = OK, body = Decompiled)))]
async fn decompile_single(
    State(state): State<AppState>,
    Query(OfFile { path }): Query<OfFile>,
) -> ApiResult<axum::Json<Decompiled>> {
    let made = while_connected(state, move |it, cancel| it.decompile_file(&path, cancel)).await?;
    Ok(axum::Json(Decompiled { ok: true, glsl_path: made.glsl_path, glsl: made.glsl }))
}

/// Have a model make GLSL of every shader that has no source
#[utoipa::path(post, path = "/api/jobs/gles_decompile", tag = "assistant", params(Which),
    responses((status = OK, body = Data<Value>)))]
async fn gles_decompile(State(state): State<AppState>, Query(which): Query<Which>) -> Reply<Value> {
    let done =
        while_connected(state, move |it, cancel| it.decompile_step(which.id(it)?, cancel, &|_| {}));
    unless_failed(done.await?)
}

/// Have a model describe the screenshot, and write that into `reports`
#[utoipa::path(post, path = "/api/jobs/scene_describe", tag = "assistant", params(Which),
    responses((status = OK, body = Data<Value>)))]
async fn scene_describe(State(state): State<AppState>, Query(which): Query<Which>) -> Reply<Value> {
    let done =
        while_connected(state, move |it, cancel| it.describe_step(which.id(it)?, cancel, &|_| {}));
    let output = done.await?;
    match output["skipped"].as_str() {
        Some(lack) => Err(Error::Invalid(lack.to_owned()).into()),
        None => unless_failed(output),
    }
}

/// Of a step's output, whose `error` is the model's.
fn unless_failed(output: Value) -> Reply<Value> {
    match output["error"].as_str() {
        Some(error) => Err(ApiError::new(StatusCode::BAD_GATEWAY, error)),
        None => Ok(Data::new(output)),
    }
}
