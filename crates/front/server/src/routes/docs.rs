//! The OpenAPI document, and a page that shows it with nothing from the internet.

use std::io::{Cursor, Read};

use anyhow::Context;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use utoipa_swagger_ui_vendored::SWAGGER_UI_VENDORED;

use crate::error::ApiResult;
use crate::openapi;
use crate::state::AppState;

const PAGE: &str = r##"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>drawscope API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/api/docs/swagger-ui.css">
<div id="docs"></div>
<script src="/api/docs/swagger-ui.js"></script>
<script>SwaggerUIBundle({ url: "/api/openapi.json", dom_id: "#docs", validatorUrl: null })</script>
</html>"##;

pub fn routes() -> Router<AppState> {
    let document = async || ([(CONTENT_TYPE, "application/json")], openapi::document());
    let script = async || swagger_file("swagger-ui-bundle.js", "text/javascript; charset=utf-8");
    let style = async || swagger_file("swagger-ui.css", "text/css; charset=utf-8");
    Router::new()
        .route("/api/openapi.json", get(document))
        .route("/openapi.json", get(document))
        .route("/api/docs", get(Html(PAGE)))
        .route("/api/docs/swagger-ui.js", get(script))
        .route("/api/docs/swagger-ui.css", get(style))
}

fn swagger_file(name: &str, content_type: &'static str) -> ApiResult<impl IntoResponse + use<>> {
    let read = || -> anyhow::Result<Vec<u8>> {
        let mut archive = zip::ZipArchive::new(Cursor::new(SWAGGER_UI_VENDORED))?;
        let ending = format!("/dist/{name}");
        let path = archive.file_names().find(|path| path.ends_with(&ending));
        let path = path.context("Swagger UI lacks the file")?.to_owned();
        let mut bytes = Vec::new();
        archive.by_name(&path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    Ok(([(CONTENT_TYPE, content_type)], read()?))
}
