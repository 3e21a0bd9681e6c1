//! `/api/images`: pictures of what a capture holds.

use axum::extract::FromRequestParts;
use axum::http::header::{CACHE_CONTROL, ETAG, IF_NONE_MATCH};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use drawscope_service::browse::{PictureOf, PictureStyle, SnapshotEntry};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::data::Of;
use crate::error::{ApiError, ApiResult};
use crate::extract::Query;
use crate::reply::{Bytes, Png};
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(screenshot_image))
        .routes(routes!(thumbnail_image))
        .routes(routes!(pass_image))
        .routes(routes!(overdraw_image))
        .routes(routes!(coverage_image))
        .routes(routes!(draw_overdraw_image))
        .routes(routes!(texture_image))
        .routes(routes!(finding_image))
}

#[derive(Deserialize, IntoParams)]
struct OfPass {
    pass_id: u32,
}

#[derive(Deserialize, IntoParams)]
struct OfAttachment {
    /// A position in the pass's `attachments`. Left out, the first in colour.
    attachment: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
struct OfDraw {
    api_id: u64,
}

#[derive(Deserialize, IntoParams)]
struct OfTexture {
    /// A position in the draw's `textures`.
    index: usize,
    /// Left out, the largest that was captured.
    mip: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
struct OfFinding {
    rank: u32,
}

/// The frame's screenshot, turned as the user chose
#[utoipa::path(get, path = "/api/images/screenshot", tag = "images",
    params(Of, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn screenshot_image(request: Request) -> ApiResult<Response> {
    request.answer(PictureOf::Screenshot).await
}

/// The screenshot at no more than 640 pixels, which is quick for a frame of any size
#[utoipa::path(get, path = "/api/images/thumbnail", tag = "images",
    params(Of, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn thumbnail_image(request: Request) -> ApiResult<Response> {
    request.answer(PictureOf::Thumbnail).await
}

/// What an attachment held when its pass ended
#[utoipa::path(get, path = "/api/images/pass", tag = "images",
    params(Of, OfPass, OfAttachment, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn pass_image(
    Query(OfPass { pass_id }): Query<OfPass>,
    Query(OfAttachment { attachment }): Query<OfAttachment>,
    request: Request,
) -> ApiResult<Response> {
    request.answer(PictureOf::PassOutput { pass_id, attachment }).await
}

/// How many fragments reached each pixel of a pass
///
/// The scale is fixed: 0 `#000000`, 1 `#202878`, 2 `#7030a0`, 4 `#d04068`, 8 `#f88820`,
/// 16 `#fcdc40`, 32 or more `#ffffff`.
#[utoipa::path(get, path = "/api/images/overdraw", tag = "images",
    params(Of, OfPass, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn overdraw_image(
    Query(OfPass { pass_id }): Query<OfPass>,
    request: Request,
) -> ApiResult<Response> {
    request.answer(PictureOf::Overdraw { pass_id }).await
}

/// The pixels that a draw covers, over its pass's output
#[utoipa::path(get, path = "/api/images/coverage", tag = "images",
    params(Of, OfDraw, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn coverage_image(
    Query(OfDraw { api_id }): Query<OfDraw>,
    request: Request,
) -> ApiResult<Response> {
    request.answer(PictureOf::Coverage { api_id }).await
}

/// How many of a draw's fragments reached each pixel, on the scale of a pass's overdraw
#[utoipa::path(get, path = "/api/images/draw_overdraw", tag = "images",
    params(Of, OfDraw, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn draw_overdraw_image(
    Query(OfDraw { api_id }): Query<OfDraw>,
    request: Request,
) -> ApiResult<Response> {
    request.answer(PictureOf::DrawOverdraw { api_id }).await
}

/// One of a draw's textures, by mip, slice and channel
#[utoipa::path(get, path = "/api/images/texture", tag = "images",
    params(Of, OfDraw, OfTexture, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn texture_image(
    Query(OfDraw { api_id }): Query<OfDraw>,
    Query(OfTexture { index, mip }): Query<OfTexture>,
    request: Request,
) -> ApiResult<Response> {
    request.answer(PictureOf::Texture { api_id, index, mip }).await
}

/// The picture that shows a finding best: its pixels, its overdraw or its texture
#[utoipa::path(get, path = "/api/images/finding", tag = "images",
    params(Of, OfFinding, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn finding_image(
    Query(OfFinding { rank }): Query<OfFinding>,
    request: Request,
) -> ApiResult<Response> {
    request.answer(PictureOf::Finding { rank }).await
}

/// What all these routes take.
struct Request {
    state: AppState,
    of: Of,
    style: PictureStyle,
    known_tag: Option<HeaderValue>,
}

impl FromRequestParts<AppState> for Request {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> ApiResult<Self> {
        Ok(Self {
            of: Query::from_request_parts(parts, state).await?.0,
            style: Query::from_request_parts(parts, state).await?.0,
            known_tag: parts.headers.get(IF_NONE_MATCH).cloned(),
            state: state.clone(),
        })
    }
}

impl Request {
    async fn answer(self, picture: PictureOf) -> ApiResult<Response> {
        let Self { state, of: Of { snapshot_id }, style, known_tag } = self;
        state
            .run(move |service| {
                let SnapshotEntry { summary, details, .. } = service.snapshot_entry(snapshot_id)?;
                let (hash, version) = (summary.content_hash, env!("CARGO_PKG_VERSION"));
                let tag = format!("\"{hash}-{}-{}-{version}\"", details.revision, details.rotation);
                let is_known = known_tag.is_some_and(|known| known == tag);
                let headers = [(ETAG, tag), (CACHE_CONTROL, "private, no-cache".to_owned())];
                Ok(match is_known {
                    true => (StatusCode::NOT_MODIFIED, headers).into_response(),
                    false => (headers, Png(service.picture(snapshot_id, picture, &style)?))
                        .into_response(),
                })
            })
            .await
    }
}
