//! `/api/files`: files in the project folder, and captures up and down.

use std::path::Path;

use anyhow::Context;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use drawscope_capture::FILE_EXTENSION;
use drawscope_service::Error;
use drawscope_service::browse::PictureStyle;
use drawscope_service::files::{FileContent, FileEntry, FileText, Filing};
use drawscope_service::jobs::JobKind;
use drawscope_service::report::REPORTS_FOLDER;
use futures_util::StreamExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::data::Of;
use super::jobs::JobStarted;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Json, Query};
use crate::reply::{Bytes, Data, Png, Reply};
use crate::state::AppState;

const MAX_UPLOAD_BYTES: u64 = 8 << 30;
const CHUNK_BYTES: usize = 1 << 20;
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
/// A file may be a page from anyone: it runs no script, loads nothing, and is not of our origin.
const SANDBOX: &str = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_files))
        .routes(routes!(read_file))
        .routes(routes!(raw_file))
        .routes(routes!(file_image))
        .routes(routes!(download_capture))
        .routes(routes!(upload))
        .routes(routes!(import_file))
}

#[derive(Deserialize, IntoParams)]
struct FileQuery {
    /// In the project folder: absolute, or starting there.
    path: String,
}

#[derive(Deserialize, IntoParams)]
struct FolderQuery {
    /// In the project folder: absolute, or starting there. Left out, `reports`.
    dir: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct ReadQuery {
    /// The most lines to give; 0 is all.
    lines: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
struct RawQuery {
    /// Anything but 0 makes a browser save the file.
    download: Option<u8>,
}

#[derive(Deserialize, IntoParams)]
struct UploadQuery {
    /// The file's name, which an archive's snapshots are named after.
    name: String,
}

#[derive(Deserialize, ToSchema)]
struct ImportRequest {
    /// In the project folder: absolute, or starting there.
    path: String,
    #[serde(flatten)]
    filing: Filing,
}

/// List a folder
#[utoipa::path(get, path = "/api/files/results", tag = "files", params(FolderQuery),
    responses((status = OK, body = Data<Vec<FileEntry>>)))]
async fn list_files(
    State(state): State<AppState>,
    Query(query): Query<FolderQuery>,
) -> Reply<Vec<FileEntry>> {
    let listed = state.run(move |service| match &query.dir {
        Some(dir) => service.list_files(dir),
        None if service.project_dir().join(REPORTS_FOLDER).exists() => {
            service.list_files(REPORTS_FOLDER)
        }
        None => Ok(Vec::new()),
    });
    listed.await.map(Data::new)
}

/// Read a file of up to 64 MiB as text
#[utoipa::path(get, path = "/api/files/read", tag = "files", params(FileQuery, ReadQuery),
    responses((status = OK, body = Data<FileText>)))]
async fn read_file(
    State(state): State<AppState>,
    Query(file): Query<FileQuery>,
    Query(query): Query<ReadQuery>,
) -> Reply<FileText> {
    state
        .run(move |service| service.file_text(&file.path, query.lines.unwrap_or(0)))
        .await
        .map(Data::new)
}

/// Get a file's bytes
#[utoipa::path(get, path = "/api/files/raw", tag = "files", params(FileQuery, RawQuery),
    responses((status = OK, description = "Of the type that its name suggests", content(("*/*")))))]
async fn raw_file(
    State(state): State<AppState>,
    Query(FileQuery { path }): Query<FileQuery>,
    Query(query): Query<RawQuery>,
) -> ApiResult<Response> {
    let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let content = state.run(move |service| service.file(&path)).await?;
    send(content, &name, query.download.is_some_and(|it| it != 0)).await
}

/// Get a PNG, JPEG or BMP file as PNG, turned and shrunk
#[utoipa::path(get, path = "/api/files/image", tag = "files", params(FileQuery, PictureStyle),
    responses((status = OK, body = Bytes, content_type = "image/png")))]
async fn file_image(
    State(state): State<AppState>,
    Query(file): Query<FileQuery>,
    Query(style): Query<PictureStyle>,
) -> ApiResult<Png> {
    state.run(move |service| service.file_picture(&file.path, &style)).await.map(Png)
}

/// Download a snapshot's capture file
#[utoipa::path(get, path = "/api/files/download", tag = "files", params(Of),
    responses((status = OK, body = Bytes, content_type = "application/octet-stream")))]
async fn download_capture(
    State(state): State<AppState>,
    Query(of): Query<Of>,
) -> ApiResult<Response> {
    let (content, name) = state
        .run(move |service| {
            let summary = service.snapshot_entry(of.snapshot_id)?.summary;
            Ok((service.file(&summary.file)?, summary.name))
        })
        .await?;
    send(content, &format!("{name}.{FILE_EXTENSION}"), true).await
}

/// Upload a capture file, an .sdp archive or a profiler's CSV of up to 8 GiB, and import it
///
/// The body is the file itself. The job's result has `snapshotIds`.
#[utoipa::path(post, path = "/api/files/upload", tag = "files", params(UploadQuery, Filing),
    request_body(content = Bytes, content_type = "application/octet-stream"),
    responses((status = OK, body = Data<JobStarted>)))]
async fn upload(
    State(state): State<AppState>,
    Query(UploadQuery { name }): Query<UploadQuery>,
    Query(filing): Query<Filing>,
    headers: HeaderMap,
    body: Body,
) -> Reply<JobStarted> {
    let is_odd = |it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it);
    if name.trim_matches(['.', ' ']).is_empty() || name.len() > 255 || name.contains(is_odd) {
        return Err(
            Error::Invalid("name must be a file's name, without a folder".to_owned()).into()
        );
    }
    let stated = headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    check_upload_size(stated.unwrap_or(0))?;
    let (staging, filing) = state
        .run(move |service| {
            service.check_filing(&filing).and_then(|()| Ok((service.staging()?, filing)))
        })
        .await?;
    let file = staging.path().join(name);
    let hash = receive(body, &file).await?;
    let started = state.service.start_job(JobKind::Import, move |job| {
        let _until_imported = staging;
        job.service.import_upload(&file, &hash, &filing, job)
    });
    Ok(JobStarted::reply(started?))
}

/// Import a file or folder that lies in the project folder
///
/// The job's result has `snapshotIds`.
#[utoipa::path(post, path = "/api/files/import", tag = "files",
    request_body = ImportRequest, responses((status = OK, body = Data<JobStarted>)))]
async fn import_file(
    State(state): State<AppState>,
    Json(ImportRequest { path, filing }): Json<ImportRequest>,
) -> Reply<JobStarted> {
    let started = state.run(move |service| {
        let path = service.confine("path", &path)?;
        service.check_filing(&filing)?;
        service
            .start_job(JobKind::Import, move |job| job.service.import_in_job(&path, &filing, job))
    });
    started.await.map(JobStarted::reply)
}

/// Writes the body to `path` as it arrives, and returns its hash.
async fn receive(body: Body, path: &Path) -> ApiResult<String> {
    const CANNOT: &str = "cannot write the upload to the project's disk";
    let file = tokio::fs::File::create(path).await.context(CANNOT)?;
    let mut file = BufWriter::with_capacity(CHUNK_BYTES, file);
    let (mut chunks, mut hasher) = (body.into_data_stream(), blake3::Hasher::new());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|cause| Error::Invalid(format!("the upload broke off: {cause}")))?;
        check_upload_size(hasher.update(&chunk).count())?;
        file.write_all(&chunk).await.context(CANNOT)?;
    }
    file.flush().await.context(CANNOT)?;
    Ok(hasher.finalize().to_hex()[..16].to_owned())
}

fn check_upload_size(bytes: u64) -> ApiResult<()> {
    if bytes > MAX_UPLOAD_BYTES {
        let message = "the upload is over the limit of 8 GiB: use drawscope import";
        return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    Ok(())
}

async fn send(content: FileContent, name: &str, is_download: bool) -> ApiResult<Response> {
    let (length, body) = match content {
        FileContent::Made(bytes) => (bytes.len() as u64, Body::from(bytes)),
        FileContent::OnDisk(path) => {
            let unreadable = |cause| Error::Invalid(format!("cannot read {name}: {cause}"));
            let file = tokio::fs::File::open(path).await.map_err(unreadable)?;
            let length = file.metadata().await.map_err(unreadable)?.len();
            (length, Body::from_stream(ReaderStream::with_capacity(file, CHUNK_BYTES)))
        }
    };
    let kind = match Path::new(name).extension().and_then(|it| it.to_str()) {
        Some("glsl" | "hlsl" | "disasm" | "obj") => mime_guess::mime::TEXT_PLAIN,
        _ => mime_guess::from_path(name).first_or_octet_stream(),
    };
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    let disposition = if is_download { "attachment" } else { "inline" };
    let name = name.replace(['/', '\\'], "-");
    let name = utf8_percent_encode(&name, ENCODED);
    let headers = [
        (CONTENT_TYPE, format!("{kind}{charset}")),
        (CONTENT_LENGTH, length.to_string()),
        (CONTENT_DISPOSITION, format!("{disposition}; filename*=UTF-8''{name}")),
        (CONTENT_SECURITY_POLICY, SANDBOX.to_owned()),
    ];
    Ok((headers, body).into_response())
}
