//! `/api/events`

use std::time::{Duration, UNIX_EPOCH};

use axum::extract::State;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use drawscope_service::events::Event;
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use tokio::sync::mpsc;
use utoipa_axum::routes;

use super::Routes;
use crate::state::AppState;

const MAX_EVENTS_BEHIND: usize = 1024;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(events))
}

/// Follow changes as Server-Sent Events
///
/// Each event is named by its `event` field. A client that falls 1,024 events behind is cut off;
/// after `connected`, read again whatever you show.
#[utoipa::path(get, path = "/api/events", tag = "events",
    responses((status = OK, body = Event, content_type = "text/event-stream")))]
async fn events(State(state): State<AppState>) -> impl IntoResponse {
    let (sender, mut receiver) = mpsc::channel(MAX_EVENTS_BEHIND);
    state.service.events().listen(move |event| sender.try_send(event.clone()).is_ok());
    let connected = Event::Connected { ts: UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() };
    let later = stream::poll_fn(move |context| receiver.poll_recv(context));
    named_events(&state, stream::iter([connected]).chain(later))
}

/// Each is named by its `event` field. They end when the server does.
pub fn named_events(
    state: &AppState,
    events: impl Stream<Item: Serialize> + Send + 'static,
) -> Response {
    let events = events.take_until(state.stopping.clone().cancelled_owned()).map(|event| {
        let data = serde_json::to_value(event)?;
        let name = data["event"].as_str().unwrap_or_default();
        serde_json::Result::Ok(sse::Event::default().event(name).data(data.to_string()))
    });
    Sse::new(events).keep_alive(KeepAlive::new().interval(Duration::from_secs(30))).into_response()
}
