//! What to capture, and how thoroughly.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The most for all frames of one capture together, unless the user says otherwise.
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
    pub(crate) fn most_time_for_each_frame(&self) -> Duration {
        const LEAST: Duration = Duration::from_secs(5);
        self.measure_for.unwrap_or((DEFAULT_MEASURE_FOR / self.frames.max(1)).max(LEAST))
    }

    /// Less than the most, unless the user chose it, for frames whose times vary little.
    pub(crate) fn time_for_each_frame(&self, usual_range_ns: Option<[f64; 2]>) -> Duration {
        /// Enough for a frame that varies by no more than `QUIET`.
        const RUNS: f64 = 250.0;
        const QUIET: f64 = 0.02;
        /// A short frame's runs are mostly submitting and waiting.
        const LEAST_SECONDS: f64 = 2.5;
        let most = self.most_time_for_each_frame();
        let (None, Some([least_ns, most_ns])) = (self.measure_for, usual_range_ns) else {
            return most;
        };
        // Twice the noise takes four times the runs for the same interval.
        let noise = ((most_ns / least_ns - 1.0) / QUIET).max(1.0);
        let seconds = (most_ns / 1e9 * RUNS).max(LEAST_SECONDS) * noise * noise;
        Duration::from_secs_f64(seconds.min(most.as_secs_f64()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_and_steady_frame_gets_less_time() {
        let seconds = |options: &Options, range_ms: Option<[f64; 2]>| {
            let time = options.time_for_each_frame(range_ms.map(|it| it.map(|ms| ms * 1e6)));
            (time.as_secs_f64() * 10.0).round() / 10.0
        };
        let usual = Options::default();
        assert_eq!(seconds(&usual, Some([1.0, 1.0])), 2.5);
        assert_eq!(seconds(&usual, Some([19.9, 20.0])), 5.0);
        assert_eq!(seconds(&usual, Some([10.0, 10.4])), 10.4);
        assert_eq!(seconds(&usual, Some([10.0, 12.0])), 30.0);
        assert_eq!(seconds(&usual, Some([200.0, 200.0])), 30.0);
        assert_eq!(seconds(&usual, None), 30.0);
        let chosen = Options { measure_for: Some(Duration::from_secs(40)), ..usual };
        assert_eq!(seconds(&chosen, Some([1.0, 1.0])), 40.0);
    }
}
