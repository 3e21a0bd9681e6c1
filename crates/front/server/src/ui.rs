//! The web UI, which has every path outside `/api` and `/mcp`.

use axum::Router;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::http::{Method, StatusCode, Uri};
use axum::response::IntoResponse;

use crate::error::{ApiError, ApiResult};
use crate::state::AppState;

/// Each file's path in the built UI, and its bytes. Only the binary holds them.
pub type UiFiles = &'static [(&'static str, &'static [u8])];

/// Nothing inline and nothing from elsewhere, so text that got into the page could not run.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      font-src 'self'; connect-src 'self'; frame-src 'self'; base-uri 'none'; \
                      form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'";
/// The names of the files in here change with their contents.
const HASHED: &str = "assets/";

pub fn routes() -> Router<AppState> {
    Router::new().fallback(file)
}

async fn file(
    State(state): State<AppState>,
    method: Method,
    uri: Uri,
) -> ApiResult<impl IntoResponse> {
    let path = uri.path().trim_start_matches('/');
    let find = |wanted| state.options.ui.iter().find(|(name, _)| *name == wanted);
    // Any other path is a view, which the page itself finds.
    let found = find(path).or_else(|| find("index.html").filter(|_| !path.starts_with(HASHED)));
    let &(name, bytes) =
        found.filter(|_| matches!(method, Method::GET | Method::HEAD)).ok_or_else(|| {
            ApiError::new(StatusCode::NOT_FOUND, format!("there is no route /{path}"))
        })?;
    let caching = if name.starts_with(HASHED) { "max-age=31536000, immutable" } else { "no-cache" };
    let kind = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    let headers =
        [(CONTENT_TYPE, kind), (CACHE_CONTROL, caching), (CONTENT_SECURITY_POLICY, POLICY)];
    Ok((headers, bytes))
}
