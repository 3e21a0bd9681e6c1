//! `/api/data`

mod aggregates;
mod compare;
mod draws;
mod projects;
mod questions;
mod snapshots;
mod sql;
mod telemetry;

use drawscope_service::{Error, Result};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Routes;

pub fn routes() -> Routes {
    let families = [
        snapshots::routes(),
        draws::routes(),
        aggregates::routes(),
        compare::routes(),
        sql::routes(),
        telemetry::routes(),
        questions::routes(),
        projects::routes(),
    ];
    families.into_iter().fold(Routes::new(), Routes::merge)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Of {
    pub snapshot_id: i64,
}

/// pysdp's lists are empty for a snapshot that is not there.
fn or_empty<T>(result: Result<T>, empty: impl FnOnce() -> T) -> Result<T> {
    match result {
        Err(Error::NotFound(_)) => Ok(empty()),
        result => result,
    }
}
