//! Samples the device beside a recording, and gives each frame its part of the samples.

use std::env;
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use drawscope_capture::{Device, Frame, Series};
use drawscope_target::android;
use drawscope_telemetry::{History, Host, Metric, Sample, Telemetry, clock, throttling};

/// `off`, or the backends to sample, with commas between them.
const VARIABLE: &str = "DRAWSCOPE_TELEMETRY";
/// A frame keeps the samples from this long before it, which show how the device got there.
const LEAD_NS: i64 = 10_000_000_000;
/// Frames are written once the whole recording has ended.
const SPAN: Duration = Duration::from_secs(3600);
const NVIDIA: u32 = 0x10de;

/// This machine, or an Android device through a shell of its own.
pub fn host(device: Option<&android::Device>) -> Result<Host, String> {
    let Some(device) = device else { return Ok(Host::local()) };
    Host::through_shell(device.shell().map_err(|error| error.to_string())?)
}

/// What is sampled beside an app. `None` if the user has switched that off.
pub fn open_beside_app(
    device: Option<&android::Device>,
) -> Result<Option<(Telemetry, Host)>, String> {
    let setting = env::var(VARIABLE).unwrap_or_default().to_ascii_lowercase();
    let names: Vec<_> =
        setting.split([',', ' ']).filter(|it| !it.is_empty()).map(str::to_owned).collect();
    if names == ["off"] {
        return Ok(None);
    }
    let host = host(device)?;
    let telemetry =
        Telemetry::open(&host, &names).map_err(|error| format!("{VARIABLE}: {error}"))?;
    Ok(Some((telemetry, host)))
}

/// A phone has a hundred sensors, and a shell is a slow way to read them.
pub fn interval_beside_app(host: &Host) -> Duration {
    Duration::from_millis(if host.is_local() { 100 } else { 250 })
}

type Started = Result<Option<(History, Host)>, String>;

pub(crate) struct Sampling(LazyLock<Started, Box<dyn FnOnce() -> Started + Send>>);

impl Sampling {
    /// Returns at once: finding a phone's sensors or starting NVML can take a second.
    pub fn start(device: Option<android::Device>) -> Self {
        let opening = thread::spawn(move || {
            let Some((telemetry, host)) = open_beside_app(device.as_ref())? else {
                return Ok(None);
            };
            let choice = telemetry.choose(|metric| !metric.is_detail || metric.signal.is_some());
            let interval = interval_beside_app(&host);
            let history = choice.and_then(|it| History::start(&telemetry, it, interval, SPAN));
            Ok(Some((history.map_err(|error| error.to_string())?, host)))
        });
        let wait = || opening.join().unwrap_or_else(|_| Err("a backend panicked".to_owned()));
        Self(LazyLock::new(Box::new(wait)))
    }

    /// For a frame that was measured from `began` to `ended`.
    pub fn attach(&self, frame: &mut Frame, began: Instant, ended: Instant) {
        const UNWATCHED: &str = "throttling would have gone unnoticed";
        let (history, host) = match &*self.0 {
            Ok(Some(started)) => started,
            Ok(None) => return,
            Err(reason) => return frame.notes.push(format!("there is no telemetry ({reason})")),
        };
        let (began, ended) = (clock::ns_at(began), clock::ns_at(ended));
        // A short frame may fall between two samples.
        let until = next_sample(history, began).map_or(ended, |first| first.max(ended));
        let (metrics, samples) = (history.metrics(), history.samples(began - LEAD_NS..=until));
        let summaries = metrics.iter().enumerate().filter(|(_, metric)| !metric.is_detail);
        let all = summaries.map(|(at, metric)| series(metric, at, &samples));
        frame.series.extend(all.filter(|series| !series.samples.is_empty()));
        frame.measured_during = Some((began, ended));

        let device = &frame.source.device;
        let is_relevant = |metric: &Metric| can_slow(metric, device);
        let samples = history.samples(i64::MIN..=until);
        let verdict = throttling::judge(metrics, &samples, began..=until, is_relevant);
        frame.throttled = (!verdict.reasons.is_empty()).then(|| verdict.reasons.join("; "));
        frame.notes.extend(verdict.steady_limits);
        let is_watched = metrics.iter().any(|metric| metric.signal.is_some());
        if let Some(reason) = host.lost() {
            frame.notes.push(format!("telemetry stopped ({reason}), so {UNWATCHED}"));
        } else if !is_watched && !host.is_local() {
            frame.notes.push(format!("the device hides its clocks and cooling, so {UNWATCHED}"));
        }
    }
}

impl Drop for Sampling {
    /// The program must not exit while another thread is loading a driver.
    fn drop(&mut self) {
        LazyLock::force(&self.0);
    }
}

/// The time of the first sample after `ns`, which may be yet to come.
fn next_sample(history: &History, ns: i64) -> Option<i64> {
    (0..500).find_map(|_| {
        let first = history.samples(ns..=i64::MAX).first().map(|sample| sample.time_ns);
        first.or_else(|| {
            thread::sleep(Duration::from_millis(10));
            None
        })
    })
}

fn series(metric: &Metric, at: usize, samples: &[Sample]) -> Series {
    let point = |it: &Sample| Some((it.time_ns, it.values[at].as_ref()?.number()?));
    Series {
        name: metric.name.clone(),
        category: metric.key.split('.').next().map(str::to_owned),
        process: None,
        key: Some(metric.key.clone()),
        unit: Some(metric.unit.to_owned()),
        samples: samples.iter().filter_map(point).collect(),
    }
}

/// A GPU that did not draw the frame cannot have slowed it.
fn can_slow(metric: &Metric, device: &Device) -> bool {
    let is_nvidia = device.vendor_id == Some(NVIDIA)
        || device.gpu.as_ref().is_some_and(|gpu| gpu.contains("NVIDIA"));
    match metric.key.split('.').next() {
        Some("nvidia") => is_nvidia,
        Some("gpu") => !is_nvidia && !device.is_software,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_gpu_that_drew_the_frame_counts() {
        let counts = |device: Device| {
            ["nvidia.0.clock", "gpu.clock", "cooling.device.1"]
                .map(|key| can_slow(&Metric::new(key, "", ""), &device))
        };
        assert_eq!(
            counts(Device { vendor_id: Some(NVIDIA), ..Device::default() }),
            [true, false, true]
        );
        assert_eq!(
            counts(Device { vendor_id: Some(0x5143), ..Device::default() }),
            [false, true, true]
        );
        assert_eq!(counts(Device { is_software: true, ..Device::default() }), [false, false, true]);
    }
}
