//! `/api/settings`

use axum::Extension;
use axum::extract::State;
use drawscope_service::settings::Setting;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::guard::Access;
use crate::reply::Data;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_settings))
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
}

/// Get the settings and where each came from; secrets are left out
///
/// They are read when the server starts, and no request changes them.
#[utoipa::path(get, path = "/api/settings", tag = "settings",
    responses((status = OK, body = Data<ServerSettings>)))]
async fn get_settings(
    State(state): State<AppState>,
    Extension(access): Extension<Access>,
) -> Data<ServerSettings> {
    Data::new(ServerSettings {
        version: env!("CARGO_PKG_VERSION"),
        project_dir: state.service.project_dir().display().to_string(),
        has_token: access.has_token,
        program: state.options.program.iter().map(|it| it.display().to_string()).collect(),
        settings: state.options.settings.list(),
    })
}
