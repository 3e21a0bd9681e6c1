//! `/api/jobs`: analysing and reporting, under pysdp's names, and recording the demo.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use drawscope_service::browse::SnapshotEntry;
use drawscope_service::demo::{DEMO_MEASURE_FOR, demo_request};
use drawscope_service::files::Filing;
use drawscope_service::jobs::{Job, JobKind, JobStatus};
use drawscope_service::report::Language;
use drawscope_service::steps::{WrittenReport, steps_named, stored_in_full};
use drawscope_service::{Error, Result, Service};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::assistant::while_connected;
use super::data::Of;
use super::jobs::JobStarted;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Path, Query, within};
use crate::reply::{Data, Done, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(record_demo))
        .routes(routes!(refresh_labels))
        .routes(routes!(ingest))
        .routes(routes!(screenshot))
        .routes(routes!(generate_report))
        .routes(routes!(report))
        .routes(routes!(start_pipeline))
        .routes(routes!(get_pipeline))
        .routes(routes!(cancel_pipeline))
}

/// Give either.
#[derive(Deserialize, IntoParams)]
pub(super) struct Which {
    snapshot_id: Option<i64>,
    /// As the list of snapshots gives it.
    snapshot_dir: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct DemoQuery {
    /// The most seconds to spend measuring.
    #[param(minimum = 1, maximum = 600)]
    measure_for: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
struct ReportQuery {
    #[param(inline)]
    language: Option<Language>,
}

#[derive(Deserialize, IntoParams)]
struct PipelineQuery {
    /// Steps, with commas between them. Left out, all.
    targets: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Analysed {
    ok: bool,
    snapshot_id: i64,
    snapshot_dir: String,
    /// Rows in two of its tables: `draw_calls` and `passes`.
    counts: Value,
}

#[derive(Serialize, ToSchema)]
struct WrittenFile {
    /// Null if the capture lacks it.
    path: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ReportFiles {
    status: String,
    topdc: String,
    analysis: String,
}

#[derive(Serialize, ToSchema)]
struct PipelineStarted {
    ok: bool,
    job_id: String,
    steps: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct PipelineJob {
    job_id: String,
    /// `running`, `completed`, `failed` or `cancelled`.
    status: &'static str,
    phase: String,
    progress: u8,
    error: Option<String>,
    /// Each step's output, or its `error`.
    result: Option<Value>,
}

/// Record the built-in scene
///
/// The job's result has `snapshotIds`.
#[utoipa::path(post, path = "/api/jobs/demo", tag = "analysis", params(DemoQuery, Filing),
    responses((status = OK, body = Data<JobStarted>)))]
async fn record_demo(
    State(state): State<AppState>,
    Query(query): Query<DemoQuery>,
    Query(filing): Query<Filing>,
) -> Reply<JobStarted> {
    let seconds = within("measure_for", query.measure_for, 1..=600)?;
    let measure_for = seconds.map_or(DEMO_MEASURE_FOR, Duration::from_secs);
    let program = state.options.demo_program.clone();
    let started = state.run(move |service| {
        service.check_filing(&filing)?;
        // Two at once would measure each other.
        if service.jobs().iter().any(|job| job.kind == JobKind::Demo && !job.status.has_ended()) {
            return Err(Error::Conflict("the demo is being recorded already".to_owned()));
        }
        service.start_job(JobKind::Demo, move |job| {
            let request = demo_request(program, measure_for, job.cancel.clone());
            let recorded = job.service.record(&request, &job.progress())?;
            recorded.shortfall.iter().for_each(|shortfall| job.note(shortfall));
            recorded.snapshots.iter().for_each(|it| job.fail_for_stages(&it.added));
            let ids: Vec<_> = recorded.snapshots.iter().map(|it| it.added.snapshot_id).collect();
            ids.iter().try_for_each(|id| job.service.file_snapshot(*id, &filing))?;
            job.stop_if_cancelled()?;
            Ok(json!({"snapshotIds": ids}))
        })
    });
    started.await.map(JobStarted::reply)
}

/// Make a snapshot's labels, statistics and findings afresh; corrections stay
#[utoipa::path(post, path = "/api/data/refresh_labels", tag = "analysis", params(Of),
    responses((status = OK, body = Analysed)))]
async fn refresh_labels(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> ApiResult<axum::Json<Analysed>> {
    state.run(move |service| service.reanalyze(of.snapshot_id)).await.and_then(Analysed::reply)
}

/// Import a pysdp snapshot folder that lies in the project folder
#[utoipa::path(post, path = "/api/jobs/ingest", tag = "analysis", params(Which),
    responses((status = OK, body = Analysed)))]
async fn ingest(
    State(state): State<AppState>,
    Query(which): Query<Which>,
) -> ApiResult<axum::Json<Analysed>> {
    state
        .run(move |service| service.ingest(&which.dir(service)?, &|_| {}))
        .await
        .and_then(Analysed::reply)
}

/// Get the path of a snapshot's screenshot
#[utoipa::path(post, path = "/api/jobs/screenshot", tag = "analysis", params(Which),
    responses((status = OK, body = Data<WrittenFile>)))]
async fn screenshot(
    State(state): State<AppState>,
    Query(which): Query<Which>,
) -> Reply<WrittenFile> {
    state
        .run(move |service| {
            Ok(WrittenFile { path: service.snapshot_entry(which.id(service)?)?.screenshot })
        })
        .await
        .map(Data::new)
}

/// Write a snapshot's report into `reports`, as Markdown and as a page
#[utoipa::path(post, path = "/api/jobs/generate_report", tag = "analysis", params(Which, ReportQuery),
    responses((status = OK, body = Data<WrittenReport>)))]
async fn generate_report(
    State(state): State<AppState>,
    Query(which): Query<Which>,
    Query(query): Query<ReportQuery>,
) -> Reply<WrittenReport> {
    while_connected(state, move |service, cancel| {
        service.write_report(which.id(service)?, query.language.unwrap_or_default(), cancel)
    })
    .await
    .map(Data::new)
}

/// Write the report, and pysdp's status and topdc files
#[utoipa::path(post, path = "/api/jobs/report", tag = "analysis", params(Which),
    responses((status = OK, body = Data<ReportFiles>)))]
async fn report(State(state): State<AppState>, Query(which): Query<Which>) -> Reply<ReportFiles> {
    while_connected(state, move |service, cancel| {
        let id = which.id(service)?;
        let files = service.write_pysdp_files(id)?;
        let analysis = service.write_report(id, Language::default(), cancel)?.path;
        Ok(ReportFiles { status: files.status, topdc: files.topdc, analysis })
    })
    .await
    .map(Data::new)
}

/// Run steps of pysdp's pipeline as a job
#[utoipa::path(post, path = "/api/jobs/pipeline", tag = "analysis", params(Which, PipelineQuery),
    responses((status = OK, body = PipelineStarted)))]
async fn start_pipeline(
    State(state): State<AppState>,
    Query(which): Query<Which>,
    Query(query): Query<PipelineQuery>,
) -> ApiResult<axum::Json<PipelineStarted>> {
    let steps = steps_named(query.targets.as_deref())?;
    let started = state.run(move |service| {
        let dir = which.dir(service)?;
        if service.snapshot_in(&dir)?.is_none() {
            service.confine("snapshot_dir", &dir)?;
        }
        let chosen = steps.clone();
        let job_id = service
            .start_job(JobKind::Pipeline, move |job| job.service.run_steps(&dir, chosen, job))?;
        Ok(PipelineStarted { ok: true, job_id, steps })
    });
    started.await.map(axum::Json)
}

/// Get a job in the shape of pysdp's pipeline
#[utoipa::path(get, path = "/api/jobs/pipeline/{job_id}", tag = "analysis",
    responses((status = OK, body = Data<PipelineJob>)))]
async fn get_pipeline(
    State(state): State<AppState>,
    Path(job_id): Path<String>,
) -> Reply<PipelineJob> {
    let job = state.service.job(&job_id)?;
    let status = match job.status {
        JobStatus::Running | JobStatus::Cancelling => "running",
        JobStatus::Completed => "completed",
        JobStatus::Failed => "failed",
        JobStatus::Cancelled => "cancelled",
    };
    let Job { phase, progress, error, result, .. } = job;
    Ok(Data::new(PipelineJob { job_id, status, phase, progress, error, result }))
}

/// Stop a pipeline before its next step
#[utoipa::path(post, path = "/api/jobs/pipeline/{job_id}/cancel", tag = "analysis",
    responses((status = OK, body = Done)))]
async fn cancel_pipeline(
    State(state): State<AppState>,
    Path(job_id): Path<String>,
) -> ApiResult<Done> {
    match state.service.cancel_job(&job_id)? {
        true => Ok(Done::OK),
        false => Err(ApiError::new(StatusCode::NOT_FOUND, format!("the job {job_id} has ended"))),
    }
}

impl Which {
    pub(super) fn id(&self, service: &Service) -> Result<i64> {
        if let Some(id) = self.snapshot_id {
            return Ok(id);
        }
        let dir = self.dir(service)?;
        let missing = || {
            Error::NotFound(format!("no one snapshot has the snapshot_dir {dir}: ingest it first"))
        };
        Ok(service.snapshot_in(&dir)?.ok_or_else(missing)?.id())
    }

    fn dir(&self, service: &Service) -> Result<String> {
        match (self.snapshot_id, self.snapshot_dir.as_ref().filter(|dir| !dir.is_empty())) {
            (Some(id), _) => Ok(service.snapshot_entry(id)?.snapshot_dir),
            (None, Some(dir)) => Ok(dir.clone()),
            (None, None) => Err(Error::Invalid("give snapshot_id or snapshot_dir".to_owned())),
        }
    }
}

impl Analysed {
    fn reply(entry: SnapshotEntry) -> ApiResult<axum::Json<Self>> {
        stored_in_full(entry.id(), &entry.summary.failed_stages)?;
        let counts =
            json!({"draw_calls": entry.summary.draw_count, "passes": entry.summary.pass_count});
        Ok(axum::Json(Self {
            ok: true,
            snapshot_id: entry.id(),
            snapshot_dir: entry.snapshot_dir,
            counts,
        }))
    }
}
