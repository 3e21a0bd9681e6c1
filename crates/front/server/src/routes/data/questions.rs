//! Models, saved questions and dashboards.

use axum::extract::State;
use drawscope_service::questions::{
    Dashboard, DashboardFields, DashboardResult, Model, ModelResult, Question, QuestionFields,
    models,
};
use serde_json::{Map, Value};
use utoipa_axum::routes;

use super::{Of, Routes};
use crate::error::ApiResult;
use crate::extract::{Json, Path, Query};
use crate::reply::{Data, Done, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models))
        .routes(routes!(run_model))
        .routes(routes!(list_questions, create_question))
        .routes(routes!(get_question, change_question, delete_question))
        .routes(routes!(run_question))
        .routes(routes!(list_dashboards, create_dashboard))
        .routes(routes!(get_dashboard, change_dashboard, delete_dashboard))
        .routes(routes!(run_dashboard))
}

/// List the built-in queries
#[utoipa::path(get, path = "/api/data/models", tag = "questions",
    responses((status = OK, body = Data<Vec<Model>>)))]
async fn list_models() -> Data<Vec<Model>> {
    Data::new(models())
}

/// Run a built-in query; the body holds its parameters
#[utoipa::path(post, path = "/api/data/models/{name}/run", tag = "questions", params(Of),
    request_body = Map<String, Value>, responses((status = OK, body = Data<ModelResult>)))]
async fn run_model(
    State(state): State<AppState>,
    Path(name): Path<String>,
    Query(of): Query<Of>,
    Json(parameters): Json<Map<String, Value>>,
) -> Reply<ModelResult> {
    state
        .run(move |service| service.run_model(&name, of.snapshot_id, &parameters))
        .await
        .map(Data::new)
}

/// List the questions
#[utoipa::path(get, path = "/api/data/questions", tag = "questions",
    responses((status = OK, body = Data<Vec<Question>>)))]
async fn list_questions(State(state): State<AppState>) -> Reply<Vec<Question>> {
    state.run(move |service| service.questions()).await.map(Data::new)
}

/// Make a question
#[utoipa::path(post, path = "/api/data/questions", tag = "questions",
    request_body = QuestionFields, responses((status = OK, body = Data<Question>)))]
async fn create_question(
    State(state): State<AppState>,
    Json(fields): Json<QuestionFields>,
) -> Reply<Question> {
    state.run(move |service| service.save_question(None, fields)).await.map(Data::new)
}

/// Get a question
#[utoipa::path(get, path = "/api/data/questions/{question_id}", tag = "questions",
    responses((status = OK, body = Data<Question>)))]
async fn get_question(
    State(state): State<AppState>,
    Path(question_id): Path<String>,
) -> Reply<Question> {
    state.run(move |service| service.question(&question_id)).await.map(Data::new)
}

/// Change a question
#[utoipa::path(put, path = "/api/data/questions/{question_id}", tag = "questions",
    request_body = QuestionFields, responses((status = OK, body = Data<Question>)))]
async fn change_question(
    State(state): State<AppState>,
    Path(question_id): Path<String>,
    Json(fields): Json<QuestionFields>,
) -> Reply<Question> {
    state.run(move |service| service.save_question(Some(&question_id), fields)).await.map(Data::new)
}

/// Delete a question, and take it off the dashboards
#[utoipa::path(delete, path = "/api/data/questions/{question_id}", tag = "questions",
    responses((status = OK, body = Done)))]
async fn delete_question(
    State(state): State<AppState>,
    Path(question_id): Path<String>,
) -> ApiResult<Done> {
    state.run(move |service| service.delete_question(&question_id)).await.map(|()| Done::OK)
}

/// Run a question
#[utoipa::path(post, path = "/api/data/questions/{question_id}/run", tag = "questions", params(Of),
    responses((status = OK, body = Data<ModelResult>)))]
async fn run_question(
    State(state): State<AppState>,
    Path(question_id): Path<String>,
    Query(of): Query<Of>,
) -> Reply<ModelResult> {
    state
        .run(move |service| service.run_question(&question_id, of.snapshot_id))
        .await
        .map(Data::new)
}

/// List the dashboards
#[utoipa::path(get, path = "/api/data/dashboards", tag = "questions",
    responses((status = OK, body = Data<Vec<Dashboard>>)))]
async fn list_dashboards(State(state): State<AppState>) -> Reply<Vec<Dashboard>> {
    state.run(move |service| service.dashboards()).await.map(Data::new)
}

/// Make a dashboard
#[utoipa::path(post, path = "/api/data/dashboards", tag = "questions",
    request_body = DashboardFields, responses((status = OK, body = Data<Dashboard>)))]
async fn create_dashboard(
    State(state): State<AppState>,
    Json(fields): Json<DashboardFields>,
) -> Reply<Dashboard> {
    state.run(move |service| service.save_dashboard(None, fields)).await.map(Data::new)
}

/// Get a dashboard
#[utoipa::path(get, path = "/api/data/dashboards/{dashboard_id}", tag = "questions",
    responses((status = OK, body = Data<Dashboard>)))]
async fn get_dashboard(
    State(state): State<AppState>,
    Path(dashboard_id): Path<String>,
) -> Reply<Dashboard> {
    state.run(move |service| service.dashboard(&dashboard_id)).await.map(Data::new)
}

/// Change a dashboard
#[utoipa::path(put, path = "/api/data/dashboards/{dashboard_id}", tag = "questions",
    request_body = DashboardFields, responses((status = OK, body = Data<Dashboard>)))]
async fn change_dashboard(
    State(state): State<AppState>,
    Path(dashboard_id): Path<String>,
    Json(fields): Json<DashboardFields>,
) -> Reply<Dashboard> {
    state
        .run(move |service| service.save_dashboard(Some(&dashboard_id), fields))
        .await
        .map(Data::new)
}

/// Delete a dashboard
#[utoipa::path(delete, path = "/api/data/dashboards/{dashboard_id}", tag = "questions",
    responses((status = OK, body = Done)))]
async fn delete_dashboard(
    State(state): State<AppState>,
    Path(dashboard_id): Path<String>,
) -> ApiResult<Done> {
    state.run(move |service| service.delete_dashboard(&dashboard_id)).await.map(|()| Done::OK)
}

/// Run a dashboard's questions
#[utoipa::path(post, path = "/api/data/dashboards/{dashboard_id}/run", tag = "questions", params(Of),
    responses((status = OK, body = Data<DashboardResult>)))]
async fn run_dashboard(
    State(state): State<AppState>,
    Path(dashboard_id): Path<String>,
    Query(of): Query<Of>,
) -> Reply<DashboardResult> {
    state
        .run(move |service| service.run_dashboard(&dashboard_id, of.snapshot_id))
        .await
        .map(Data::new)
}
