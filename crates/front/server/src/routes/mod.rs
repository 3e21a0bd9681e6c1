//! The routes, one family to a file.

mod analysis;
mod assistant;
mod data;
mod docs;
mod events;
mod files;
mod finding_thumbnail;
mod images;
mod jobs;
mod live;
mod logs;
mod settings;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::routing::any;
use utoipa_axum::router::OpenApiRouter;

use crate::error::ApiError;
use crate::extract::MAX_BODY_BYTES;
use crate::state::AppState;
use crate::{guard, ui};

pub type Routes = OpenApiRouter<AppState>;

/// All that the OpenAPI document describes. A handler's name is its operation id, so it is unique.
pub fn api() -> Routes {
    let families = [
        live::routes(),
        data::routes(),
        images::routes(),
        finding_thumbnail::routes(),
        files::routes(),
        analysis::routes(),
        assistant::routes(),
        settings::routes(),
        jobs::routes(),
        events::routes(),
        logs::routes(),
    ];
    families.into_iter().fold(Routes::new(), Routes::merge)
}

/// Everything, behind the guard. What is no part of the OpenAPI document, as `/mcp` is not, goes here.
pub fn router(state: &AppState) -> Router {
    Router::from(api())
        .merge(docs::routes())
        .merge(live::aliases(state))
        .merge(crate::mcp::routes(state))
        .route("/api/{*rest}", any(no_route))
        .merge(ui::routes())
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(state.clone(), guard::guard))
        .with_state(state.clone())
}

async fn no_route(uri: Uri) -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, format!("there is no route {}", uri.path()))
}

async fn wrong_method(method: Method, uri: Uri) -> ApiError {
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} takes no {method}", uri.path()))
}
