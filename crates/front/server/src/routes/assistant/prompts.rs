//! `/api/prompts`. As in pysdp, its replies have no envelope.

use std::collections::BTreeMap;

use axum::extract::State;
use drawscope_service::Error;
use drawscope_service::assistant::{Prompt, PromptEdit, Prompts, SavedPrompts};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::error::ApiResult;
use crate::extract::{Json, Path};
use crate::state::AppState;

type Plain<T> = ApiResult<axum::Json<T>>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_prompts))
        .routes(routes!(reload_prompts))
        .routes(routes!(export_prompts))
        .routes(routes!(import_prompts))
        .routes(routes!(get_prompt, edit_prompt))
        .routes(routes!(reset_prompt))
        .routes(routes!(preview_prompt))
        .routes(routes!(list_presets, save_preset))
        .routes(routes!(apply_preset, delete_preset))
}

#[derive(Deserialize, ToSchema)]
struct PreviewRequest {
    /// A variable that is left out stays as `{name}`.
    #[serde(default)]
    variables: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
struct PromptPreview {
    system_prompt: String,
    user_prompt: String,
}

#[derive(Deserialize, ToSchema)]
struct NewPreset {
    name: String,
}

async fn with_prompts<T: Send + 'static, E: Into<Error>>(
    state: AppState,
    work: impl FnOnce(Prompts) -> Result<T, E> + Send + 'static,
) -> Plain<T> {
    state.run(|service| work(service.prompts()).map_err(Into::into)).await.map(axum::Json)
}

/// List the prompts
#[utoipa::path(get, path = "/api/prompts", tag = "assistant",
    responses((status = OK, body = Vec<Prompt>)))]
async fn list_prompts(State(state): State<AppState>) -> Plain<Vec<Prompt>> {
    with_prompts(state, |prompts| prompts.all()).await
}

/// List the prompts; their file is read at each use in any case
#[utoipa::path(post, path = "/api/prompts/reload", tag = "assistant",
    responses((status = OK, body = Vec<Prompt>)))]
async fn reload_prompts(state: State<AppState>) -> Plain<Vec<Prompt>> {
    list_prompts(state).await
}

/// Get the edits and presets, as `prompts.json` holds them
#[utoipa::path(get, path = "/api/prompts/export", tag = "assistant",
    responses((status = OK, body = Value)))]
async fn export_prompts(State(state): State<AppState>) -> Plain<SavedPrompts> {
    with_prompts(state, |prompts| prompts.export()).await
}

/// Take in edits and presets that were exported
#[utoipa::path(post, path = "/api/prompts/import", tag = "assistant", request_body = Value,
    responses((status = OK, body = Vec<Prompt>)))]
async fn import_prompts(
    State(state): State<AppState>,
    Json(new): Json<SavedPrompts>,
) -> Plain<Vec<Prompt>> {
    with_prompts(state, |prompts| prompts.import(new)).await
}

/// Get a prompt
#[utoipa::path(get, path = "/api/prompts/{id}", tag = "assistant",
    responses((status = OK, body = Prompt)))]
async fn get_prompt(State(state): State<AppState>, Path(id): Path<String>) -> Plain<Prompt> {
    with_prompts(state, move |prompts| prompts.get(&id)).await
}

/// Edit a prompt
#[utoipa::path(put, path = "/api/prompts/{id}", tag = "assistant", request_body = PromptEdit,
    responses((status = OK, body = Prompt)))]
async fn edit_prompt(
    State(state): State<AppState>,
    Path(id): Path<String>,
    Json(edit): Json<PromptEdit>,
) -> Plain<Prompt> {
    with_prompts(state, move |prompts| prompts.edit(&id, edit)).await
}

/// Go back to the built-in prompt
#[utoipa::path(post, path = "/api/prompts/{id}/reset", tag = "assistant",
    responses((status = OK, body = Prompt)))]
async fn reset_prompt(State(state): State<AppState>, Path(id): Path<String>) -> Plain<Prompt> {
    with_prompts(state, move |prompts| prompts.reset(&id)).await
}

/// Get a prompt as it would be sent
#[utoipa::path(post, path = "/api/prompts/{id}/preview", tag = "assistant",
    request_body = PreviewRequest, responses((status = OK, body = PromptPreview)))]
async fn preview_prompt(
    State(state): State<AppState>,
    Path(id): Path<String>,
    Json(PreviewRequest { variables }): Json<PreviewRequest>,
) -> Plain<PromptPreview> {
    let prompt = with_prompts(state, move |prompts| prompts.get(&id)).await?;
    let values: Vec<_> = variables.iter().map(|(name, value)| (&**name, &**value)).collect();
    let (system_prompt, user_prompt) = prompt.fill(&values);
    Ok(axum::Json(PromptPreview { system_prompt, user_prompt }))
}

/// List a prompt's presets
#[utoipa::path(get, path = "/api/prompts/{id}/presets", tag = "assistant",
    responses((status = OK, body = Vec<String>)))]
async fn list_presets(State(state): State<AppState>, Path(id): Path<String>) -> Plain<Vec<String>> {
    with_prompts(state, move |prompts| prompts.get(&id).map(|it| it.presets)).await
}

/// Keep a prompt as it is now under a name
#[utoipa::path(post, path = "/api/prompts/{id}/presets", tag = "assistant",
    request_body = NewPreset, responses((status = OK, body = Prompt)))]
async fn save_preset(
    State(state): State<AppState>,
    Path(id): Path<String>,
    Json(preset): Json<NewPreset>,
) -> Plain<Prompt> {
    with_prompts(state, move |prompts| prompts.save_preset(&id, &preset.name)).await
}

/// Make a preset the prompt
#[utoipa::path(post, path = "/api/prompts/{id}/presets/{name}", tag = "assistant",
    responses((status = OK, body = Prompt)))]
async fn apply_preset(
    State(state): State<AppState>,
    Path((id, name)): Path<(String, String)>,
) -> Plain<Prompt> {
    with_prompts(state, move |prompts| prompts.apply_preset(&id, &name)).await
}

/// Delete a preset
#[utoipa::path(delete, path = "/api/prompts/{id}/presets/{name}", tag = "assistant",
    responses((status = OK, body = Prompt)))]
async fn delete_preset(
    State(state): State<AppState>,
    Path((id, name)): Path<(String, String)>,
) -> Plain<Prompt> {
    with_prompts(state, move |prompts| prompts.delete_preset(&id, &name)).await
}
