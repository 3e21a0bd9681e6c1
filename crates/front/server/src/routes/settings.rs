//! `/api/settings`

use std::collections::BTreeMap;

use axum::Extension;
use axum::extract::State;
use drawscope_service::Error;
use drawscope_service::settings::{Setting, Settings};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::error::ApiResult;
use crate::extract::Json;
use crate::guard::Access;
use crate::reply::Data;
use crate::state::AppState;

/// The server reads these once. It reads the rest of what can be saved when it needs them.
const READ_AT_START: [&str; 2] = ["sdp_dir", "sdpcli_url"];

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_settings, change_settings))
}

#[derive(Serialize, ToSchema)]
struct ServerSettings {
    version: &'static str,
    project_dir: String,
    /// Whether this request came with the token, and so may launch any program.
    has_token: bool,
    /// The program, with its arguments, that any request may launch; empty if there is none.
    program: Vec<String>,
    settings: Vec<Setting>,
    /// Where changes are saved; null if the user has no configuration folder.
    file: Option<String>,
    /// The settings that have changed, and count only once the server is started again.
    awaiting_restart: Vec<&'static str>,
}

/// Get the settings and where each came from; secrets are left out
#[utoipa::path(get, path = "/api/settings", tag = "settings",
    responses((status = OK, body = Data<ServerSettings>)))]
async fn get_settings(
    State(state): State<AppState>,
    Extension(access): Extension<Access>,
) -> ApiResult<Data<ServerSettings>> {
    let settings = state.options.settings.clone();
    Ok(reply(&state, access, &state.run(move |_| settings.reread()).await?))
}

/// Save settings by their names, all or none; null removes one
///
/// It needs the token, since an endpoint decides where keys and shaders are sent.
#[utoipa::path(patch, path = "/api/settings", tag = "settings",
    request_body = BTreeMap<String, Option<String>>,
    responses((status = OK, body = Data<ServerSettings>)))]
async fn change_settings(
    State(state): State<AppState>,
    Extension(access): Extension<Access>,
    Json(changes): Json<BTreeMap<String, Option<String>>>,
) -> ApiResult<Data<ServerSettings>> {
    if !access.has_token {
        return Err(Error::Forbidden("changing a setting needs the token".to_owned()).into());
    }
    let first = state.options.settings.clone();
    let now = state.run(move |_| first.save(&changes)).await?;
    let secrets = [now.secrets(), state.options.settings.secrets(), vec![state.token.clone()]];
    state.service.logs().configure(now.log_level()?, secrets.concat());
    Ok(reply(&state, access, &now))
}

fn reply(state: &AppState, access: Access, now: &Settings) -> Data<ServerSettings> {
    let has_changed = |name: &&str| now.text(name) != state.options.settings.text(name);
    Data::new(ServerSettings {
        version: env!("CARGO_PKG_VERSION"),
        project_dir: state.service.project_dir().display().to_string(),
        has_token: access.has_token,
        program: state.options.program.iter().map(|it| it.display().to_string()).collect(),
        settings: now.list(),
        file: now.file().map(|it| it.display().to_string()),
        awaiting_restart: READ_AT_START.into_iter().filter(has_changed).collect(),
    })
}
