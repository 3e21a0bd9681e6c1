//! A finding's picture as a list of findings needs it.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use drawscope_service::Error;
use drawscope_service::browse::{PictureOf, PictureStyle};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::data::Of;
use crate::error::ApiResult;
use crate::extract::Query;
use crate::reply::{Bytes, Png};
use crate::state::AppState;

const MAX_SIDE: u32 = 256;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(finding_thumbnail))
}

#[derive(Deserialize, IntoParams)]
struct OfFinding {
    rank: u32,
}

/// A finding's picture at no more than 256 pixels
///
/// A finding that has none gives 204, since a browser would log a 404 as an error.
#[utoipa::path(get, path = "/api/images/finding_thumbnail", tag = "images", params(Of, OfFinding),
    responses((status = OK, body = Bytes, content_type = "image/png"), (status = NO_CONTENT)))]
async fn finding_thumbnail(
    State(state): State<AppState>,
    Query(Of { snapshot_id }): Query<Of>,
    Query(OfFinding { rank }): Query<OfFinding>,
) -> ApiResult<Response> {
    let style = PictureStyle { max_side: Some(MAX_SIDE), ..PictureStyle::default() };
    let answer = state.run(move |service| {
        let exists = service.findings(snapshot_id)?.iter().any(|it| it.rank == rank);
        match service.picture(snapshot_id, PictureOf::Finding { rank }, &style) {
            Err(Error::NotFound(_)) if exists => Ok(StatusCode::NO_CONTENT.into_response()),
            picture => Ok(Png(picture?).into_response()),
        }
    });
    answer.await
}
