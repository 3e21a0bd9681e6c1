//! Parameters and bodies. These stand in for axum's so that a refusal is a [`Failure`] too.
//!
//! [`Failure`]: crate::error::Failure

use std::fmt::Display;
use std::ops::RangeInclusive;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use crate::error::{ApiError, ApiResult};

/// Of any body but an upload.
pub const MAX_BODY_BYTES: usize = 1 << 20;

pub struct Query<T>(pub T);

pub struct Path<T>(pub T);

/// A JSON body. An empty one counts as `{}`.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|cause| unusable(cause.body_text()))
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> ApiResult<Self> {
        let cause = match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(path) => return Ok(Self(path.0)),
            Err(cause) => cause.body_text(),
        };
        let raw = axum::extract::RawPathParams::from_request_parts(parts, state).await;
        let names: Vec<_> = raw.iter().flatten().map(|(name, _)| name).collect();
        Err(unusable(format!("{cause} (the path holds {})", names.join(" and "))))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> ApiResult<Self> {
        let bytes = Bytes::from_request(request, state).await.map_err(|cause| {
            let message = match cause.status() {
                StatusCode::PAYLOAD_TOO_LARGE => "the body is over the limit of 1 MiB".to_owned(),
                _ => cause.body_text(),
            };
            ApiError::new(cause.status(), message)
        })?;
        // Windows PowerShell saves JSON with a byte order mark.
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        let json = axum::Json::from_bytes(if text.is_empty() { b"{}" } else { text });
        json.map(|json| Self(json.0)).map_err(|cause| unusable(cause.body_text()))
    }
}

/// Passes on a parameter that is absent or in its range.
pub fn within<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> ApiResult<Option<T>> {
    match value {
        Some(value) if !range.contains(&value) => {
            let (least, most) = range.into_inner();
            Err(unusable(format!("{name} is {value}, and must be from {least} to {most}")))
        }
        value => Ok(value),
    }
}

fn unusable(message: String) -> ApiError {
    ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, message)
}
