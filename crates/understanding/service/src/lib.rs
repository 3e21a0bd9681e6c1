//! The typed operations that every front end offers.
//!
//! Each file adds one operation to [`Service`], with its request and its serialisable result. A
//! result's JSON is what `--json` prints, so a field may be added but never renamed or removed.
//! Nothing here knows of a terminal or of HTTP.

pub mod add;
pub mod analyze;
pub mod assistant;
pub mod browse;
mod cache;
pub mod code;
pub mod compare;
mod delete;
pub mod demo;
pub mod doctor;
mod error;
pub mod events;
pub mod export;
mod export_assets;
pub mod files;
pub mod import;
pub mod jobs;
pub mod label;
pub mod list;
pub mod live;
pub mod logs;
mod progress;
pub mod projects;
pub mod query;
pub mod questions;
pub mod record;
pub mod report;
pub mod settings;
pub mod shader;
pub mod show;
pub mod snapshot;
pub mod steps;
pub mod telemetry;
pub mod top;
pub mod trace;
pub mod watch;

use std::path::Path;

pub use drawscope_shader::{run_translator, translate_in_child};
use drawscope_store::Store;
pub use drawscope_store::{SnapshotId, Staging};
pub use error::{Error, Result};
pub use progress::{Progress, Update};

pub struct Service {
    store: Store,
    layers: Layers,
    events: events::Events,
    jobs: jobs::Jobs,
    logs: logs::Logs,
    caches: cache::Caches,
    announced: watch::Announced,
    watches: telemetry::Watches,
    models: assistant::Models,
}

/// The libraries that are loaded into apps. Only the binary holds their bytes.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    pub vulkan: &'static [u8],
    /// Empty where there is none.
    pub gles: &'static [u8],
}

impl Service {
    /// Opens the project folder, making it if need be, and indexes capture files that are new to it.
    pub fn open(project_dir: &Path, layers: Layers, progress: Progress) -> Result<Self> {
        let service = Self {
            store: Store::open(project_dir)?,
            layers,
            events: Default::default(),
            jobs: Default::default(),
            logs: Default::default(),
            caches: Default::default(),
            announced: Default::default(),
            watches: Default::default(),
            models: Default::default(),
        };
        service.catch_up(progress);
        Ok(service)
    }

    pub fn project_dir(&self) -> &Path {
        self.store.folder().root()
    }

    pub fn layers(&self) -> Layers {
        self.layers
    }

    pub fn events(&self) -> &events::Events {
        &self.events
    }

    pub fn logs(&self) -> &logs::Logs {
        &self.logs
    }
}

/// RFC 3339, in UTC.
fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
