//! `/api/logs`

use axum::extract::State;
use drawscope_service::logs::{LogLevel, LogRecord};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::error::ApiResult;
use crate::extract::{Query, within};
use crate::reply::Done;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_logs, clear_logs))
}

#[derive(Deserialize, IntoParams)]
struct LogsQuery {
    /// Only records of this level.
    #[param(inline)]
    level: Option<LogLevel>,
    #[param(minimum = 1, maximum = 500, default = 100)]
    limit: Option<usize>,
    offset: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct LogPage {
    ok: bool,
    data: Vec<LogRecord>,
    /// How many records match.
    total: usize,
}

/// Read the log, the newest of its 300 records first
#[utoipa::path(get, path = "/api/logs", tag = "logs", params(LogsQuery),
    responses((status = OK, body = LogPage)))]
async fn list_logs(
    State(state): State<AppState>,
    Query(query): Query<LogsQuery>,
) -> ApiResult<axum::Json<LogPage>> {
    let limit = within("limit", query.limit, 1..=500)?.unwrap_or(100);
    let records = state.service.logs().records(query.level);
    let total = records.len();
    let data = records.into_iter().skip(query.offset.unwrap_or(0)).take(limit).collect();
    Ok(axum::Json(LogPage { ok: true, data, total }))
}

/// Clear the log
#[utoipa::path(delete, path = "/api/logs", tag = "logs", responses((status = OK, body = Done)))]
async fn clear_logs(State(state): State<AppState>) -> Done {
    state.service.logs().clear();
    Done::OK
}
