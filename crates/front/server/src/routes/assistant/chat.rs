//! `/api/chat`. As in pysdp, its replies have no envelope.

use axum::extract::State;
use axum::response::IntoResponse;
use drawscope_service::assistant::{
    ChatChange, ChatEvent, ChatList, ChatRequest, ChatSummary, ModelRole, SavedChat, Skills,
};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tokio::sync::mpsc;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{CancelOnDrop, Routes};
use crate::error::ApiResult;
use crate::extract::{Json, Path};
use crate::mcp::ChatTools;
use crate::reply::Done;
use crate::routes::events::named_events;
use crate::state::AppState;

type Plain<T> = ApiResult<axum::Json<T>>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(chat))
        .routes(routes!(get_chat_status))
        .routes(routes!(list_skills))
        .routes(routes!(list_chats, create_chat))
        .routes(routes!(get_chat, change_chat, delete_chat))
}

#[derive(Serialize, ToSchema)]
struct ChatStatus {
    ok: bool,
    enabled: bool,
    model: Option<String>,
    /// Why it is not enabled.
    reason: Option<String>,
}

/// Ask a question, and get the answer as Server-Sent Events
///
/// Closing the stream cancels the turn; what was said until then is saved. With no model set up,
/// the status is 400.
#[utoipa::path(post, path = "/api/chat", tag = "assistant", request_body = ChatRequest,
    responses((status = OK, body = ChatEvent, content_type = "text/event-stream")))]
async fn chat(
    State(state): State<AppState>,
    Json(request): Json<ChatRequest>,
) -> ApiResult<impl IntoResponse> {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let guard = CancelOnDrop::default();
    let (shared, cancel) = (state.clone(), guard.0.clone());
    let turn = tokio::task::spawn_blocking(move || {
        let tools = ChatTools::of(&shared)?;
        shared.service.chat(&request, &tools, &cancel, &mut |event| drop(sender.send(event)))
    });
    let first = receiver.recv().await;
    if first.is_none() {
        turn.await.map_err(anyhow::Error::from)??;
    }
    let rest = stream::poll_fn(move |context| {
        let _held_by_the_stream = &guard;
        receiver.poll_recv(context)
    });
    Ok(named_events(&state, stream::iter(first).chain(rest)))
}

/// Tell whether chat has a model
#[utoipa::path(get, path = "/api/chat/status", tag = "assistant",
    responses((status = OK, body = ChatStatus)))]
async fn get_chat_status(State(state): State<AppState>) -> Plain<ChatStatus> {
    let it = state.run(|service| service.model_status(ModelRole::Chat)).await?;
    Ok(axum::Json(ChatStatus { ok: true, enabled: it.enabled, model: it.model, reason: it.reason }))
}

/// List the slash commands
#[utoipa::path(get, path = "/api/chat/skills", tag = "assistant",
    responses((status = OK, body = Skills)))]
async fn list_skills(State(state): State<AppState>) -> Plain<Skills> {
    state.run(|service| Ok(service.skills())).await.map(axum::Json)
}

/// List the saved chats
#[utoipa::path(get, path = "/api/chat/sessions", tag = "assistant",
    responses((status = OK, body = ChatList)))]
async fn list_chats(State(state): State<AppState>) -> Plain<ChatList> {
    state.run(|service| Ok(service.list_chats())).await.map(axum::Json)
}

/// Make an empty chat
#[utoipa::path(post, path = "/api/chat/sessions", tag = "assistant",
    responses((status = OK, body = ChatSummary)))]
async fn create_chat(State(state): State<AppState>) -> Plain<ChatSummary> {
    state.run(|service| service.create_chat()).await.map(axum::Json)
}

/// Get a chat with its messages
#[utoipa::path(get, path = "/api/chat/sessions/{id}", tag = "assistant",
    responses((status = OK, body = SavedChat)))]
async fn get_chat(State(state): State<AppState>, Path(id): Path<String>) -> Plain<SavedChat> {
    state.run(move |service| service.saved_chat(&id)).await.map(axum::Json)
}

/// Rename a chat, or change its pins
#[utoipa::path(patch, path = "/api/chat/sessions/{id}", tag = "assistant",
    request_body = ChatChange, responses((status = OK, body = SavedChat)))]
async fn change_chat(
    State(state): State<AppState>,
    Path(id): Path<String>,
    Json(change): Json<ChatChange>,
) -> Plain<SavedChat> {
    state.run(move |service| service.change_chat(&id, change)).await.map(axum::Json)
}

/// Delete a chat
#[utoipa::path(delete, path = "/api/chat/sessions/{id}", tag = "assistant",
    responses((status = OK, body = Done)))]
async fn delete_chat(State(state): State<AppState>, Path(id): Path<String>) -> ApiResult<Done> {
    state.run(move |service| service.delete_chat(&id)).await.map(|()| Done::OK)
}
