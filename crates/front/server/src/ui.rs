//! The web UI, which has every path outside `/api` and `/mcp`.

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::state::AppState;

pub fn routes() -> Router<AppState> {
    Router::new().route("/", get(Redirect::temporary("/api/docs")))
}
