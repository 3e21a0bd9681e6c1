//! Live capture, in SDPCLI's job protocol.

mod aliases;
mod body;

use axum::Extension;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use drawscope_service::Error;
use drawscope_service::live::*;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, OpenApi, ToSchema};
use utoipa_axum::routes;

pub use self::aliases::aliases;
use self::body::Body;
use super::Routes;
use crate::error::ApiResult;
use crate::extract::{Path, Query};
use crate::guard::Access;
use crate::reply::{Data, Reply};
use crate::state::AppState;

/// No route returns these: they are the `result` of jobs.
#[derive(OpenApi)]
#[openapi(components(schemas(
    ConnectResult,
    LaunchResult,
    CaptureResult,
    TrialResult,
    AnalysisResult
)))]
struct JobResults;

pub fn routes() -> Routes {
    Routes::with_openapi(JobResults::openapi())
        .routes(routes!(get_status))
        .routes(routes!(get_device))
        .routes(routes!(list_devices))
        .routes(routes!(list_packages))
        .routes(routes!(list_activities))
        .routes(routes!(connect))
        .routes(routes!(launch))
        .routes(routes!(capture))
        .routes(routes!(try_shader))
        .routes(routes!(get_trial_picture))
        .routes(routes!(disconnect))
        .routes(routes!(submit_analysis))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ServerStatus {
    /// Always "ok".
    status: &'static str,
    /// Of the protocol.
    version: &'static str,
    /// Whether captures are made by an SDPCLI server, and not on this machine.
    uses_sdpcli: bool,
    /// Whether this request has the token, and so may launch any command line.
    has_token: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Submitted {
    /// Poll it at `/api/jobs/{id}`.
    job_id: String,
}

#[derive(Serialize, ToSchema)]
struct Disconnected {
    disconnected: bool,
}

#[derive(Deserialize, IntoParams)]
struct PackagesQuery {
    serial: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct ActivitiesQuery {
    #[param(required = true)]
    package: Option<String>,
    serial: Option<String>,
}

impl Access {
    pub fn trust(self) -> Trust {
        if self.has_token { Trust::Full } else { Trust::Limited }
    }
}

async fn run<T: Send + 'static>(
    state: AppState,
    operation: impl FnOnce(&Live) -> drawscope_service::Result<T> + Send + 'static,
) -> Reply<T> {
    let live = state.live.clone();
    state.run(move |_| operation(&live)).await.map(Data::new)
}

async fn submit(
    state: AppState,
    start: impl FnOnce(&Live) -> drawscope_service::Result<String> + Send + 'static,
) -> Reply<Submitted> {
    run(state, |live| start(live).map(|job_id| Submitted { job_id })).await
}

/// See that the server is up
///
/// SDPCLI's routes are also offered under `/api/sdpcli/` and `/api/snapshot/`, as in pysdp.
#[utoipa::path(get, path = "/api/status", tag = "live",
    responses((status = OK, body = Data<ServerStatus>)))]
async fn get_status(
    State(state): State<AppState>,
    Extension(Access { has_token }): Extension<Access>,
) -> Data<ServerStatus> {
    let uses_sdpcli = state.live.sdpcli().is_some();
    Data::new(ServerStatus { status: "ok", version: "1.0", uses_sdpcli, has_token })
}

/// Get the state of the connection and of the app
///
/// The event `device_changed` carries the same.
#[utoipa::path(get, path = "/api/device", tag = "live",
    responses((status = OK, body = Data<DeviceStatus>)))]
async fn get_device(State(state): State<AppState>) -> Reply<DeviceStatus> {
    run(state, Live::status).await
}

/// List the targets that can be connected to
#[utoipa::path(get, path = "/api/devices", tag = "live",
    responses((status = OK, body = Data<Vec<DeviceEntry>>)))]
async fn list_devices(State(state): State<AppState>) -> Reply<Vec<DeviceEntry>> {
    run(state, Live::devices).await
}

/// List the apps that can be launched without the token
#[utoipa::path(get, path = "/api/app/packages", tag = "live", params(PackagesQuery),
    responses((status = OK, body = Data<Vec<String>>)))]
async fn list_packages(
    State(state): State<AppState>,
    Query(query): Query<PackagesQuery>,
) -> Reply<Vec<String>> {
    run(state, move |live| live.packages(query.serial.as_deref())).await
}

/// List an Android package's activities
#[utoipa::path(get, path = "/api/app/activities", tag = "live", params(ActivitiesQuery),
    responses((status = OK, body = Data<Vec<String>>)))]
async fn list_activities(
    State(state): State<AppState>,
    Query(query): Query<ActivitiesQuery>,
) -> Reply<Vec<String>> {
    let package = query.package.filter(|package| !package.is_empty());
    let package = package.ok_or_else(|| Error::Invalid("package is required".to_owned()))?;
    run(state, move |live| live.activities(&package, query.serial.as_deref())).await
}

/// Connect to a target
///
/// The job's result is a `ConnectResult`. 409 unless the state is `Disconnected`.
#[utoipa::path(post, path = "/api/connect", tag = "live", request_body = ConnectRequest,
    responses((status = OK, body = Data<Submitted>)))]
async fn connect(
    State(state): State<AppState>,
    Body(request): Body<ConnectRequest>,
) -> Reply<Submitted> {
    submit(state, |live| live.connect(request)).await
}

/// Start an app, which then runs until it ends or is disconnected
///
/// The job's result is a `LaunchResult`. 409 unless the state is `Connected`, and 403 without the
/// token for a command that is not in the list of packages.
#[utoipa::path(post, path = "/api/session/launch", tag = "live", request_body = LaunchRequest,
    responses((status = OK, body = Data<Submitted>)))]
async fn launch(
    State(state): State<AppState>,
    Extension(access): Extension<Access>,
    Body(request): Body<LaunchRequest>,
) -> Reply<Submitted> {
    submit(state, move |live| live.launch(request, access.trust())).await
}

/// Capture and measure the app's next frame, as a new snapshot
///
/// The job's result is a `CaptureResult`. 409 unless the state is `SessionActive`.
#[utoipa::path(post, path = "/api/capture", tag = "live", request_body = CaptureRequest,
    responses((status = OK, body = Data<Submitted>)))]
async fn capture(
    State(state): State<AppState>,
    Body(request): Body<CaptureRequest>,
) -> Reply<Submitted> {
    submit(state, |live| live.capture(request)).await
}

/// Time an edited shader in the app's next frame
///
/// The job's result is a `TrialResult`; a compiler's messages are its error. The app never sees the
/// edit, and no snapshot is made. 409 unless the state is `SessionActive`.
#[utoipa::path(post, path = "/api/session/shader", tag = "live", request_body = TrialRequest,
    responses((status = OK, body = Data<Submitted>)))]
async fn try_shader(
    State(state): State<AppState>,
    Body(request): Body<TrialRequest>,
) -> Reply<Submitted> {
    submit(state, |live| live.try_shader(request)).await
}

/// Get a picture that a `TrialResult` names
///
/// The latest 64 are kept.
#[utoipa::path(get, path = "/api/session/pictures/{id}", tag = "live",
    responses((status = OK, content_type = "image/png")))]
async fn get_trial_picture(
    State(state): State<AppState>,
    Path(id): Path<u64>,
) -> ApiResult<impl IntoResponse> {
    // Ids start again with each run of the server.
    let headers = [(CONTENT_TYPE, "image/png"), (CACHE_CONTROL, "no-store")];
    Ok((headers, state.live.trial_picture(id)?.to_vec()))
}

/// Cancel what is in progress, end the app and disconnect
#[utoipa::path(post, path = "/api/disconnect", tag = "live",
    responses((status = OK, body = Data<Disconnected>)))]
async fn disconnect(State(state): State<AppState>) -> Reply<Disconnected> {
    run(state, |live| live.disconnect().map(|()| Disconnected { disconnected: true })).await
}

/// Import and analyse a capture file or an archive, and write pysdp's files for it
///
/// The job's result is an `AnalysisResult`. A path outside the project folder needs the token.
#[utoipa::path(post, path = "/api/analysis", tag = "live", request_body = AnalysisRequest,
    responses((status = OK, body = Data<Submitted>)))]
async fn submit_analysis(
    State(state): State<AppState>,
    Extension(access): Extension<Access>,
    Body(request): Body<AnalysisRequest>,
) -> Reply<Submitted> {
    submit(state, move |live| live.analyze(request, access.trust())).await
}
