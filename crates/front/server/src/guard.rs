//! Decides who is served. This server can start programs, and any web page that the user opens can
//! send it requests.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use drawscope_service::logs::LogLevel;
use serde::Deserialize;

use crate::error::{ApiError, ApiResult};
use crate::state::AppState;

/// Every request that is served has one: take it as `Extension<Access>`.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub has_token: bool,
}

#[derive(Deserialize)]
struct SignIn {
    token: String,
}

pub async fn guard(State(state): State<AppState>, request: Request, next: Next) -> Response {
    // Without the query, which may hold the token.
    let subject = format!("{} {}", request.method(), request.uri().path());
    let mut response = admit(&state, request, next).await.into_response();

    let status = response.status();
    let (level, cause) = match response.extensions().get::<ApiError>() {
        Some(error) if status.is_server_error() => (LogLevel::Error, error.message.as_str()),
        Some(error) if status != StatusCode::NOT_FOUND => (LogLevel::Warning, &*error.message),
        _ => (LogLevel::Debug, ""),
    };
    let message = format!("{subject}: {} {cause}", status.as_u16());
    state.service.logs().write(level, message.trim_end());

    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("SAMEORIGIN"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

async fn admit(state: &AppState, mut request: Request, next: Next) -> ApiResult<Response> {
    check_site(state, &request)?;
    if let Some(response) = sign_in(state, &request) {
        return Ok(response);
    }
    let has_token = has_token(state, request.headers());
    if !has_token && state.options.is_exposed() {
        let message = "this server needs its token: send \"Authorization: Bearer TOKEN\", or open \
                       /?token=TOKEN in a browser";
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return Ok((challenge, ApiError::new(StatusCode::UNAUTHORIZED, message)).into_response());
    }
    request.extensions_mut().insert(Access { has_token });
    Ok(next.run(request).await)
}

fn check_site(state: &AppState, request: &Request) -> ApiResult<()> {
    let text = |name| request.headers().get(name).map(|it| it.to_str().unwrap_or_default());
    let refuse = |message: &str| Err(ApiError::new(StatusCode::FORBIDDEN, message));
    let host = text("host").unwrap_or_default();
    if !is_own_host(state, host) {
        return refuse("the Host header names another server: see --allow-host");
    }
    let is_own = |origin: &str| {
        let rest = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        rest.is_some_and(|rest| rest.eq_ignore_ascii_case(host))
    };
    if !text("origin").is_none_or(is_own) {
        return refuse("the Origin header names another site");
    }
    // A picture or a script that another site's page loads comes with no Origin. A link may lead here.
    let is_foreign = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
    if is_foreign && text("sec-fetch-dest") != Some("document") {
        return refuse("the request comes from another site's page");
    }
    Ok(())
}

/// Any port will do, as a tunnel changes it. A foreign name would mean DNS rebinding.
fn is_own_host(state: &AppState, host: &str) -> bool {
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    let Some(name) = authority.as_ref().map(Authority::host) else { return false };
    let bound = state.options.host;
    let is_own_address = |it: IpAddr| it.is_loopback() || it == bound || bound.is_unspecified();
    let mut names = state.options.allowed_hosts.iter().map(String::as_str).chain(["localhost"]);
    names.any(|own| own.eq_ignore_ascii_case(name))
        || name.trim_matches(['[', ']']).parse().is_ok_and(is_own_address)
}

/// Turns a page's `?token=` into a cookie, and takes it out of the address bar.
fn sign_in(state: &AppState, request: &Request) -> Option<Response> {
    let SignIn { token } = axum::extract::Query::try_from_uri(request.uri()).ok()?.0;
    (request.method() == Method::GET && is_token(state, &token)).then(|| {
        let cookie = format!("{}={token}; Path=/; HttpOnly; SameSite=Lax", cookie_name(state));
        // "//name" and "/\name" would lead to another site.
        let page = format!("/{}", request.uri().path().trim_start_matches(['/', '\\']));
        ([(header::SET_COOKIE, cookie)], Redirect::to(&page)).into_response()
    })
}

fn has_token(state: &AppState, headers: &HeaderMap) -> bool {
    let values = |name| headers.get_all(name).into_iter().filter_map(|it| it.to_str().ok());
    let bearers = values(header::AUTHORIZATION).filter_map(|value| {
        let (scheme, token) = value.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(token)
    });
    let prefix = cookie_name(state) + "=";
    let cookies = values(header::COOKIE).flat_map(|line| line.split(';'));
    let cookies = cookies.filter_map(|cookie| cookie.trim().strip_prefix(&prefix));
    bearers.chain(cookies).any(|given| is_token(state, given.trim()))
}

/// Hashes compare in constant time.
fn is_token(state: &AppState, given: &str) -> bool {
    blake3::hash(given.as_bytes()) == blake3::hash(state.token.as_bytes())
}

/// Browsers share cookies between the ports of one host.
fn cookie_name(state: &AppState) -> String {
    format!("drawscope-token-{}", state.options.port)
}
