//! `/api/jobs`: watching and cancelling jobs of every kind, as SDPCLI offers it.

use axum::extract::State;
use drawscope_service::jobs::{Job, JobStatus};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::Path;
use crate::reply::{Data, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_jobs))
        .routes(routes!(get_job, delete_job))
        .routes(routes!(cancel_job))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobStarted {
    job_id: String,
}

impl JobStarted {
    pub fn reply(job_id: String) -> Data<Self> {
        Data::new(Self { job_id })
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobCancelled {
    /// False if it had ended already.
    cancelled: bool,
    job_id: String,
    status: JobStatus,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobDeleted {
    deleted: bool,
    job_id: String,
}

/// List jobs, the newest first
///
/// A job is kept for an hour after it ends.
#[utoipa::path(get, path = "/api/jobs", tag = "jobs",
    responses((status = OK, body = Data<Vec<Job>>)))]
pub async fn list_jobs(State(state): State<AppState>) -> Data<Vec<Job>> {
    Data::new(state.service.jobs())
}

/// Get a job
#[utoipa::path(get, path = "/api/jobs/{id}", tag = "jobs",
    responses((status = OK, body = Data<Job>)))]
pub async fn get_job(State(state): State<AppState>, Path(id): Path<String>) -> Reply<Job> {
    Ok(Data::new(state.service.job(&id)?))
}

/// Ask a job to stop
#[utoipa::path(post, path = "/api/jobs/{id}/cancel", tag = "jobs",
    responses((status = OK, body = Data<JobCancelled>)))]
pub async fn cancel_job(
    State(state): State<AppState>,
    Path(id): Path<String>,
) -> Reply<JobCancelled> {
    let cancelled = state.service.cancel_job(&id)?;
    Ok(Data::new(JobCancelled { cancelled, status: state.service.job(&id)?.status, job_id: id }))
}

/// Forget a job that has ended
#[utoipa::path(delete, path = "/api/jobs/{id}", tag = "jobs",
    responses((status = OK, body = Data<JobDeleted>)))]
pub async fn delete_job(
    State(state): State<AppState>,
    Path(id): Path<String>,
) -> Reply<JobDeleted> {
    state.service.delete_job(&id)?;
    Ok(Data::new(JobDeleted { deleted: true, job_id: id }))
}
