//! CPU, GPU, thermal and power figures: a snapshot's, and a machine's as they are now.

use axum::extract::State;
use drawscope_service::telemetry::{
    LiveTelemetry, Machine, Monitor, SeriesSamples, SnapshotTelemetry, TelemetryBackend,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Of, Routes};
use crate::extract::{Query, within};
use crate::reply::{Data, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(telemetry))
        .routes(routes!(telemetry_samples))
        .routes(routes!(telemetry_backends))
        .routes(routes!(live_telemetry))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SamplesQuery {
    /// Left out, every series.
    series_id: Option<usize>,
    /// A longer series is thinned to the lowest and highest of each stretch. Left out, none is.
    #[param(minimum = 2)]
    max_points: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MachineQuery {
    /// An Android device, in place of the machine that the server runs on.
    android: Option<bool>,
    /// The device's serial, which implies `android`.
    device: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LiveQuery {
    /// The last of the `times_ms` that you have.
    after_ms: Option<i64>,
    /// Also each core, zone and rail.
    details: Option<bool>,
}

impl From<MachineQuery> for Machine {
    fn from(MachineQuery { android, device }: MachineQuery) -> Self {
        if android == Some(true) || device.is_some() {
            Self::Android { serial: device }
        } else {
            Self::Local
        }
    }
}

/// Whether a snapshot was throttled, and a summary of each of its series
#[utoipa::path(get, path = "/api/data/telemetry", tag = "data", params(Of),
    responses((status = OK, body = Data<SnapshotTelemetry>)))]
async fn telemetry(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> Reply<SnapshotTelemetry> {
    state.run(move |service| service.telemetry(of.snapshot_id)).await.map(Data::new)
}

/// The samples of a snapshot's series
#[utoipa::path(get, path = "/api/data/telemetry/samples", tag = "data", params(Of, SamplesQuery),
    responses((status = OK, body = Data<Vec<SeriesSamples>>)))]
async fn telemetry_samples(
    State(state): State<AppState>,
    Query(of): Query<Of>,
    Query(query): Query<SamplesQuery>,
) -> Reply<Vec<SeriesSamples>> {
    let most = within("max_points", query.max_points, 2..=usize::MAX)?.unwrap_or(usize::MAX);
    let samples = state.run(move |it| it.telemetry_samples(of.snapshot_id, query.series_id, most));
    samples.await.map(Data::new)
}

/// What can be sampled on a machine, and why not the rest
#[utoipa::path(get, path = "/api/data/telemetry/backends", tag = "data", params(MachineQuery),
    responses((status = OK, body = Data<Vec<TelemetryBackend>>)))]
async fn telemetry_backends(
    State(state): State<AppState>,
    Query(machine): Query<MachineQuery>,
) -> Reply<Vec<TelemetryBackend>> {
    state.run(move |_| Ok(Monitor::open(&machine.into(), &[])?.backends())).await.map(Data::new)
}

/// A machine's latest samples
///
/// The first request starts the sampling, and so has no samples yet. The server keeps two minutes,
/// and stops ten seconds after the last request.
#[utoipa::path(get, path = "/api/data/telemetry/live", tag = "data", params(MachineQuery, LiveQuery),
    responses((status = OK, body = Data<LiveTelemetry>)))]
async fn live_telemetry(
    State(state): State<AppState>,
    Query(machine): Query<MachineQuery>,
    Query(LiveQuery { after_ms, details }): Query<LiveQuery>,
) -> Reply<LiveTelemetry> {
    let live =
        state.run(move |it| it.live_telemetry(&machine.into(), after_ms, details == Some(true)));
    live.await.map(Data::new)
}
