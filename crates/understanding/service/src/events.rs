//! Tells whoever listens that something changed.

use drawscope_capture::Label;
use parking_lot::Mutex;
use serde::Serialize;

use crate::jobs::Job;
use crate::live::DeviceStatus;

/// Its `event` field names it. The first seven are pysdp's.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The stream is open. `ts` is in seconds since 1970.
    Connected {
        ts: f64,
    },
    /// A snapshot was added or replaced, by this process or by another.
    IngestDone {
        snapshot_id: i64,
        snapshot_dir: String,
    },
    /// A snapshot was analysed again.
    LabelsChanged {
        snapshot_id: i64,
        snapshot_dir: String,
    },
    LabelChanged {
        snapshot_id: i64,
        snapshot_dir: String,
        api_id: u64,
        label: Option<Label>,
    },
    /// A model made GLSL of the shader with this path, or of several in this folder.
    ShaderUpdated {
        snapshot_id: i64,
        path: String,
    },
    ReportDone {
        snapshot_id: i64,
        snapshot_dir: String,
        report: String,
    },
    PipelineDone {
        job_id: String,
        snapshot_id: i64,
        snapshot_dir: String,
        steps: Vec<String>,
    },
    /// A snapshot was renamed, moved to another project or version, or had its picture turned.
    SnapshotChanged {
        snapshot_id: i64,
    },
    SnapshotDeleted {
        snapshot_id: i64,
    },
    /// A project or a version was made, changed or deleted.
    ProjectsChanged,
    /// A question or a dashboard was.
    QuestionsChanged,
    /// Live capture's state changed, as when its app ended.
    DeviceChanged {
        device: DeviceStatus,
    },
    /// A job began, advanced or ended.
    JobChanged {
        job: Job,
    },
}

/// Returns whether it wants further events. It must not wait.
type Listener = Box<dyn FnMut(&Event) -> bool + Send>;

#[derive(Default)]
pub struct Events {
    listeners: Mutex<Vec<Listener>>,
}

impl Events {
    pub fn listen(&self, listener: impl FnMut(&Event) -> bool + Send + 'static) {
        self.listeners.lock().push(Box::new(listener));
    }

    pub fn send(&self, event: &Event) {
        self.listeners.lock().retain_mut(|listener| listener(event));
    }
}
