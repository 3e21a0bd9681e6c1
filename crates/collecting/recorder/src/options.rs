//! What to capture, and how thoroughly.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// For all frames of one capture together, unless the user says otherwise.
pub const DEFAULT_MEASURE_FOR: Duration = Duration::from_secs(30);
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
/// How long an app has to create a device, unless the user gave a timeout.
pub const DEFAULT_DEVICE_TIMEOUT: Duration = Duration::from_secs(60);
pub const DEFAULT_MAX_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, Default)]
pub enum Trigger {
    /// A steady frame past loading.
    #[default]
    Representative,
    /// Counted from 1.
    Frame(u64),
    /// The first frame that begins this long after the capture was asked for.
    After(Duration),
    /// The first frame that begins once the flag is set.
    Flag(Arc<AtomicBool>),
    /// A frame that takes longer than this, as it went by, and a normal frame before it.
    Spike(Duration),
}

#[derive(Clone, Debug)]
pub struct Options {
    pub trigger: Trigger,
    /// How many frames in a row.
    pub frames: u32,
    /// For each frame.
    pub measure_for: Option<Duration>,
    /// How long the app may take to reach the frame, and then to finish it.
    pub timeout: Option<Duration>,
    pub name: Option<String>,
    /// What the snapshots are filed under.
    pub project: Option<String>,
    pub version: Option<String>,
    /// For each capture file's blobs, before compression.
    pub max_bytes: u64,
    /// How much of that may be what dispatches read, for replaying them. By default an eighth.
    pub dispatch_bytes: Option<u64>,
    pub replacements: Vec<ShaderReplacement>,
    /// Measures the replacements and nothing else, which is much quicker.
    pub only_replacements: bool,
    /// Once set, the capture ends with what it has.
    pub cancel: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            trigger: Trigger::default(),
            frames: 1,
            measure_for: None,
            timeout: None,
            name: None,
            project: None,
            version: None,
            max_bytes: DEFAULT_MAX_BYTES,
            dispatch_bytes: None,
            replacements: Vec::new(),
            only_replacements: false,
            cancel: Arc::default(),
        }
    }
}

impl Options {
    pub(crate) fn time_for_each_frame(&self) -> Duration {
        const LEAST: Duration = Duration::from_secs(5);
        self.measure_for.unwrap_or((DEFAULT_MEASURE_FOR / self.frames.max(1)).max(LEAST))
    }

    pub(crate) fn patience(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

/// The user's own version of a shader, to be timed in the captured frame.
#[derive(Clone, Debug)]
pub struct ShaderReplacement {
    /// As an earlier recording of the app gave it.
    pub shader_id: u64,
    /// GLSL, HLSL or SPIR-V.
    pub path: std::path::PathBuf,
}
