//! Projects and their versions.

use axum::extract::State;
use drawscope_service::projects::{Project, ProjectFields, Version, VersionFields};
use utoipa_axum::routes;

use super::Routes;
use crate::error::ApiResult;
use crate::extract::{Json, Path};
use crate::reply::{Data, Done, Reply};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(get_project, change_project, delete_project))
        .routes(routes!(list_versions, create_version))
        .routes(routes!(get_version, change_version, delete_version))
}

/// List the projects
#[utoipa::path(get, path = "/api/data/projects", tag = "projects",
    responses((status = OK, body = Data<Vec<Project>>)))]
async fn list_projects(State(state): State<AppState>) -> Reply<Vec<Project>> {
    state.run(move |service| service.projects()).await.map(Data::new)
}

/// Make a project
#[utoipa::path(post, path = "/api/data/projects", tag = "projects",
    request_body = ProjectFields, responses((status = OK, body = Data<Project>)))]
async fn create_project(
    State(state): State<AppState>,
    Json(fields): Json<ProjectFields>,
) -> Reply<Project> {
    state.run(move |service| service.save_project(None, fields)).await.map(Data::new)
}

/// Get a project
#[utoipa::path(get, path = "/api/data/projects/{project_id}", tag = "projects",
    responses((status = OK, body = Data<Project>)))]
async fn get_project(
    State(state): State<AppState>,
    Path(project_id): Path<String>,
) -> Reply<Project> {
    state.run(move |service| service.project(&project_id)).await.map(Data::new)
}

/// Change a project
#[utoipa::path(put, path = "/api/data/projects/{project_id}", tag = "projects",
    request_body = ProjectFields, responses((status = OK, body = Data<Project>)))]
async fn change_project(
    State(state): State<AppState>,
    Path(project_id): Path<String>,
    Json(fields): Json<ProjectFields>,
) -> Reply<Project> {
    state.run(move |service| service.save_project(Some(&project_id), fields)).await.map(Data::new)
}

/// Delete a project and its versions; its snapshots move to `Default`
#[utoipa::path(delete, path = "/api/data/projects/{project_id}", tag = "projects",
    responses((status = OK, body = Done)))]
async fn delete_project(
    State(state): State<AppState>,
    Path(project_id): Path<String>,
) -> ApiResult<Done> {
    state.run(move |service| service.delete_project(&project_id)).await.map(|()| Done::OK)
}

/// List a project's versions, by ordinal and then name
#[utoipa::path(get, path = "/api/data/projects/{project_id}/versions", tag = "projects",
    responses((status = OK, body = Data<Vec<Version>>)))]
async fn list_versions(
    State(state): State<AppState>,
    Path(project_id): Path<String>,
) -> Reply<Vec<Version>> {
    state.run(move |service| service.versions(&project_id)).await.map(Data::new)
}

/// Make a version
#[utoipa::path(post, path = "/api/data/projects/{project_id}/versions", tag = "projects",
    request_body = VersionFields, responses((status = OK, body = Data<Version>)))]
async fn create_version(
    State(state): State<AppState>,
    Path(project_id): Path<String>,
    Json(fields): Json<VersionFields>,
) -> Reply<Version> {
    state.run(move |service| service.add_version(&project_id, fields)).await.map(Data::new)
}

/// Get a version
#[utoipa::path(get, path = "/api/data/versions/{version_id}", tag = "projects",
    responses((status = OK, body = Data<Version>)))]
async fn get_version(
    State(state): State<AppState>,
    Path(version_id): Path<String>,
) -> Reply<Version> {
    state.run(move |service| service.version(&version_id)).await.map(Data::new)
}

/// Change a version
#[utoipa::path(put, path = "/api/data/versions/{version_id}", tag = "projects",
    request_body = VersionFields, responses((status = OK, body = Data<Version>)))]
async fn change_version(
    State(state): State<AppState>,
    Path(version_id): Path<String>,
    Json(fields): Json<VersionFields>,
) -> Reply<Version> {
    state.run(move |service| service.change_version(&version_id, fields)).await.map(Data::new)
}

/// Delete a version; its snapshots move to the project's `unversioned`
#[utoipa::path(delete, path = "/api/data/versions/{version_id}", tag = "projects",
    responses((status = OK, body = Done)))]
async fn delete_version(
    State(state): State<AppState>,
    Path(version_id): Path<String>,
) -> ApiResult<Done> {
    state.run(move |service| service.delete_version(&version_id)).await.map(|()| Done::OK)
}
