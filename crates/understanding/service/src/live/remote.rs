//! Live capture through a real SDPCLI server: each of our jobs follows one of its own.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow};
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::filing;
use super::messages::*;
use super::sdpcli::{RemoteJob, Sdpcli};
use crate::events::Event;
use crate::jobs::{JobKind, RunningJob};
use crate::{Error, Result, Service};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A capture takes minutes, and is not given up for one poll that went unanswered.
const MOST_SILENT_POLLS: u32 = 5;

pub(super) struct Remote {
    service: Arc<Service>,
    pub sdpcli: Sdpcli,
    /// Those that its captures named.
    archives: Arc<Mutex<HashSet<String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Submitted {
    job_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Archived {
    sdp_path: String,
    capture_id: i64,
    #[serde(default)]
    session_id: String,
}

impl Remote {
    pub fn new(service: Arc<Service>, sdpcli: Sdpcli) -> Self {
        Self { service, sdpcli, archives: Arc::default() }
    }

    pub fn list(&self, route: &str, query: &[(&str, Option<&str>)]) -> Result<Vec<String>> {
        let pair =
            |(name, value): &(&str, Option<&str>)| Some(format!("{name}={}", encode((*value)?)));
        let query: Vec<String> = query.iter().filter_map(pair).collect();
        self.sdpcli.get(format!("{route}?{}", query.join("&")).trim_end_matches('?'))
    }

    pub fn has_written(&self, archive: &str) -> bool {
        self.archives.lock().contains(archive)
    }

    pub fn connect(&self, request: ConnectRequest) -> Result<String> {
        let body = json!({"deviceId": request.device_id});
        self.follow(JobKind::Connect, "connect", body, |_, result| Ok(result))
    }

    pub fn launch(&self, request: LaunchRequest) -> Result<String> {
        if request.args.is_some_and(|args| !args.is_empty()) {
            return Err(Error::Invalid("SDPCLI cannot give args to an app".to_owned()));
        }
        let body = json!({
            "packageActivity": request.package_activity,
            "renderingApi": request.rendering_api,
        });
        self.follow(JobKind::Launch, "session/launch", body, |_, result| Ok(result))
    }

    pub fn capture(&self, request: CaptureRequest) -> Result<String> {
        let archives = Arc::clone(&self.archives);
        let body = json!({"label": request.label});
        self.follow(JobKind::Capture, "capture", body, move |job, result| {
            let archived: Archived = serde_json::from_value(result)
                .context("SDPCLI's capture completed, but its result names no archive")?;
            archives.lock().insert(archived.sdp_path.clone());
            job.set_phase("importing", 96);
            Ok(filing::apply(&job.service, &request, import(archived, job)?))
        })
    }

    pub fn disconnect(&self) -> Result<()> {
        self.sdpcli.post::<Value>("disconnect", &json!({}))?;
        let device = DeviceStatus::default();
        self.service.events().send(&Event::DeviceChanged { device });
        Ok(())
    }

    fn follow<T: serde::Serialize>(
        &self,
        kind: JobKind,
        route: &str,
        mut body: Value,
        then: impl FnOnce(&RunningJob, Value) -> Result<T> + Send + 'static,
    ) -> Result<String> {
        body.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        let Submitted { job_id } = self.sdpcli.post(route, &body)?;
        let sdpcli = self.sdpcli.clone();
        self.service.start_job(kind, move |job| {
            announce(&sdpcli, job);
            let result = wait(&sdpcli, &job_id, job);
            // SDPCLI ends a job just before it changes its state.
            thread::sleep(POLL_INTERVAL);
            announce(&sdpcli, job);
            then(job, result?)
        })
    }
}

fn announce(sdpcli: &Sdpcli, job: &RunningJob) {
    if let Ok(device) = sdpcli.get("device") {
        job.service.events().send(&Event::DeviceChanged { device });
    }
}

/// Mirrors the progress of SDPCLI's job in ours, and gives its result.
fn wait(sdpcli: &Sdpcli, id: &str, job: &RunningJob) -> Result<Value> {
    let route = format!("jobs/{}", encode(id));
    let mut silent_polls = 0;
    loop {
        if let Err(cancelled) = job.stop_if_cancelled() {
            if let Err(error) = sdpcli.post::<Value>(&format!("{route}/cancel"), &json!({})) {
                job.note(&format!("SDPCLI's own job may go on: {error}"));
            }
            return Err(cancelled);
        }
        match sdpcli.get::<RemoteJob>(&route) {
            Err(Error::Unavailable(_)) if silent_polls < MOST_SILENT_POLLS => silent_polls += 1,
            Err(error) => return Err(error),
            Ok(theirs) => {
                silent_polls = 0;
                let phase = theirs.phase.as_deref().unwrap_or("starting");
                job.set_phase(phase, theirs.progress.min(95.0) as u8);
                let cause = theirs.error.as_deref().unwrap_or("it gave no reason");
                match theirs.status.as_str() {
                    "Completed" => return Ok(theirs.result),
                    "Failed" => return Err(anyhow!("SDPCLI failed: {cause}").into()),
                    "Cancelled" => {
                        job.service.cancel_job(&job.id)?;
                        job.stop_if_cancelled()?;
                    }
                    _ => {}
                }
            }
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// One archive holds every capture of a connection. Those imported before stay as they are.
fn import(archived: Archived, job: &RunningJob) -> Result<CaptureResult> {
    let Archived { sdp_path, capture_id, session_id } = archived;
    let path = PathBuf::from(&sdp_path);
    if !path.is_absolute() || !path.is_file() {
        return Err(anyhow!(
            "SDPCLI wrote {sdp_path}, which this machine cannot read: copy it here and import it"
        )
        .into());
    }
    let imported = job.service.import(&[path], &job.progress())?;
    let ours = imported.into_iter().find(|it| it.frame_number == capture_id.try_into().ok());
    let ours = ours.with_context(|| format!("{sdp_path} holds no capture {capture_id}"))?;
    // SDPCLI completes a capture even if its draws or counters never came.
    ours.notes.iter().for_each(|note| job.note(note));
    job.fail_for_stages(&ours.added);
    Ok(CaptureResult::new(ours.added, sdp_path, capture_id, session_id))
}

fn encode(text: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}
