//! Read-only SQL.

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use drawscope_service::query::{INTERACTIVE_LIMITS, Rows};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::error::ApiResult;
use crate::extract::Json;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(run_sql))
}

#[derive(Deserialize, ToSchema)]
struct SqlRequest {
    /// One statement, in SQLite's dialect.
    #[schema(example = "SELECT snapshot_id, name, gpu_ns FROM snapshots")]
    sql: String,
}

#[derive(Serialize, ToSchema)]
struct SqlResult {
    ok: bool,
    /// A repeated name becomes `name:2`.
    columns: Vec<String>,
    /// An object for each row.
    #[schema(value_type = Vec<Map<String, Value>>)]
    data: Rows,
}

/// Run a query that only reads
///
/// One that takes over 10 seconds or gives over 100,000 rows is refused, never cut short.
#[utoipa::path(post, path = "/api/data/query", tag = "data", request_body = SqlRequest,
    responses((status = OK, body = SqlResult)))]
async fn run_sql(
    State(state): State<AppState>,
    Json(request): Json<SqlRequest>,
) -> ApiResult<Response> {
    state
        .run(move |service| {
            let data = service.query(&request.sql, INTERACTIVE_LIMITS)?;
            Ok(axum::Json(SqlResult { ok: true, columns: data.columns.clone(), data })
                .into_response())
        })
        .await
}
