//! The other paths by which pysdp's clients reach SDPCLI's routes.

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get, post};

use super::*;
use crate::routes::jobs;

const FORWARDED: &str = "/api/sdpcli/";

pub fn aliases(state: &AppState) -> Router<AppState> {
    let protocol: [(&str, MethodRouter<AppState>); 13] = [
        ("status", get(get_status)),
        ("device", get(get_device)),
        ("devices", get(list_devices)),
        ("app/packages", get(list_packages)),
        ("app/activities", get(list_activities)),
        ("connect", post(connect)),
        ("session/launch", post(launch)),
        ("capture", post(capture)),
        ("disconnect", post(disconnect)),
        ("analysis", post(submit_analysis)),
        ("jobs", get(jobs::list_jobs)),
        ("jobs/{id}", get(jobs::get_job).delete(jobs::delete_job)),
        ("jobs/{id}/cancel", post(jobs::cancel_job)),
    ];
    let mut router = Router::new().route("/api/snapshot/launch", post(launch));
    let mut extract = post(submit_analysis);
    for (route, ours) in protocol {
        let forwarded = match state.live.sdpcli() {
            Some(_) => get(forward).post(forward).delete(forward),
            None => ours.clone(),
        };
        router = router
            .route(&format!("{FORWARDED}{route}"), forwarded.clone())
            .route(&format!("{FORWARDED}{route}/"), forwarded)
            .route(&format!("/api/snapshot/{route}"), ours.clone())
            // SDPCLI ignores a slash at the end.
            .route(&format!("/api/{route}/"), ours);
    }
    if state.live.sdpcli().is_some() {
        extract =
            post(async |state, body| relay(state, Method::POST, "analysis".into(), body).await);
    }
    router.route("/api/jobs/reply_extract", extract)
}

async fn forward(
    state: State<AppState>,
    method: Method,
    uri: Uri,
    body: Bytes,
) -> ApiResult<impl IntoResponse> {
    let target = uri.path_and_query().map_or("", |it| it.as_str());
    relay(state, method, target.trim_start_matches(FORWARDED).to_owned(), body).await
}

/// Passes on SDPCLI's own status and body. None of the request's headers go along, so neither does
/// the token.
async fn relay(
    State(state): State<AppState>,
    method: Method,
    route: String,
    body: Bytes,
) -> ApiResult<impl IntoResponse> {
    let sdpcli = state.live.sdpcli().cloned();
    let sdpcli = sdpcli.ok_or_else(|| Error::NotFound("no SDPCLI server was named".to_owned()))?;
    let reply = state.run(move |_| sdpcli.forward(method.as_str(), &route, &body)).await?;
    let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY);
    Ok((status, [(CONTENT_TYPE, "application/json; charset=utf-8")], reply.body))
}
