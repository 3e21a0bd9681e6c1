//! Long operations that run on threads of their own, with progress and a way to cancel.
//!
//! A [`Job`] is written as SDPCLI writes one, so that its clients can poll ours.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

use crate::add::Added;
use crate::events::Event;
use crate::logs::LogLevel;
use crate::steps::stored_in_full;
use crate::{Error, Result, Service, Update, now};

const KEPT_FOR: Duration = Duration::from_secs(3600);
pub const MAX_RUNNING_JOBS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum JobKind {
    Connect,
    Launch,
    Capture,
    ShaderTrial,
    Analysis,
    Import,
    Demo,
    Pipeline,
    Assist,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum JobStatus {
    Running,
    /// It was asked to stop, and has not yet.
    Cancelling,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: JobKind,
    pub status: JobStatus,
    /// What it is doing, or did last.
    pub phase: String,
    /// From 0 to 100.
    pub progress: u8,
    pub created_at: String,
    pub started_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<String>,
    /// An object. Jobs that add snapshots list their ids in its `snapshotIds`. A job that failed in
    /// one stage has the results of the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Warnings and remarks that came up on the way.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Jobs {
    entries: Mutex<Vec<Entry>>,
    counter: AtomicU64,
}

struct Entry {
    job: Job,
    cancel: Arc<AtomicBool>,
    ended: Option<Instant>,
    /// What went wrong without ending the work.
    failures: Vec<String>,
}

/// What a job's work is given.
pub struct RunningJob {
    pub service: Arc<Service>,
    pub id: String,
    /// Set when the job is asked to stop. An error from then on ends it as cancelled.
    pub cancel: Arc<AtomicBool>,
}

impl Service {
    /// Returns the job's id. The job shows as ended only after `work` and all it holds are gone.
    pub fn start_job<T: Serialize>(
        self: &Arc<Self>,
        kind: JobKind,
        work: impl FnOnce(&RunningJob) -> Result<T> + Send + 'static,
    ) -> Result<String> {
        let job = Job::new(kind, self.jobs.counter.fetch_add(1, Ordering::Relaxed) + 1);
        let (id, cancel) = (job.id.clone(), Arc::<AtomicBool>::default());
        let running = RunningJob { service: self.clone(), id: id.clone(), cancel: cancel.clone() };
        let mut entries = self.jobs.entries.lock();
        entries.retain(|entry| entry.ended.is_none_or(|ended| ended.elapsed() < KEPT_FOR));
        if entries.iter().filter(|entry| entry.ended.is_none()).count() >= MAX_RUNNING_JOBS {
            return Err(Error::Conflict(format!("{MAX_RUNNING_JOBS} jobs are running already")));
        }
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                Ok(serde_json::to_value(work(&running)?).map_err(anyhow::Error::from)?)
            }));
            running.end(outcome.unwrap_or_else(|_| Err(anyhow!("a bug ended the job").into())));
        };
        thread::Builder::new().name(id.clone()).spawn(run).context("cannot start the job")?;
        entries.push(Entry { job: job.clone(), cancel, ended: None, failures: Vec::new() });
        self.events.send(&Event::JobChanged { job });
        Ok(id)
    }

    /// The newest first.
    pub fn jobs(&self) -> Vec<Job> {
        self.jobs.entries.lock().iter().rev().map(|entry| entry.job.clone()).collect()
    }

    pub fn job(&self, id: &str) -> Result<Job> {
        self.change_job(id, |entry| entry.job.clone())
    }

    /// Asks the job to stop, and says whether it was still running.
    pub fn cancel_job(&self, id: &str) -> Result<bool> {
        self.change_job(id, |entry| {
            if entry.ended.is_none() {
                entry.cancel.store(true, Ordering::Relaxed);
                entry.job.status = JobStatus::Cancelling;
            }
            entry.ended.is_none()
        })
    }

    pub fn delete_job(&self, id: &str) -> Result<()> {
        if !self.job(id)?.status.has_ended() {
            return Err(Error::Conflict(format!("the job {id} has not ended: cancel it first")));
        }
        self.jobs.entries.lock().retain(|entry| entry.job.id != id);
        Ok(())
    }

    /// Cancels every job and waits for them, so that no app that one started is left behind.
    pub fn stop_jobs(&self, patience: Duration) {
        self.jobs().iter().for_each(|job| drop(self.cancel_job(&job.id)));
        let started = Instant::now();
        while self.jobs().iter().any(|it| !it.status.has_ended()) && started.elapsed() < patience {
            thread::sleep(Duration::from_millis(20));
        }
    }

    fn change_job<T>(&self, id: &str, change: impl FnOnce(&mut Entry) -> T) -> Result<T> {
        let mut entries = self.jobs.entries.lock();
        let entry = entries.iter_mut().find(|entry| entry.job.id == id);
        let entry = entry.ok_or_else(|| Error::NotFound(format!("no job has the id \"{id}\"")))?;
        let before = entry.job.clone();
        let result = change(entry);
        if entry.job != before {
            self.events.send(&Event::JobChanged { job: entry.job.clone() });
        }
        Ok(result)
    }
}

impl RunningJob {
    pub fn set_phase(&self, phase: &str, percent: u8) {
        self.change(|job| (job.phase, job.progress) = (phase.to_owned(), percent.min(100)));
    }

    /// Shows an operation's progress as the job's: pass it as `&job.progress()`.
    pub fn progress(&self) -> impl Fn(Update<'_>) + Sync {
        |update: Update<'_>| match update {
            Update::Stage(stage) => self.change(|job| stage.clone_into(&mut job.phase)),
            Update::Advance { stage, done, total } => {
                self.set_phase(stage, (99.0 * done.min(total) as f64 / total.max(1) as f64) as u8);
            }
            Update::Note(note) => self.note(note),
        }
    }

    pub fn note(&self, note: &str) {
        let note = self.service.logs.without_secrets(note);
        self.service.logs.write(LogLevel::Warning, &format!("job {}: {note}", self.id));
        self.change(|job| job.notes.push(note));
    }

    /// The work goes on and its result is kept, but the job ends as failed.
    pub fn fail_in_part(&self, cause: &str) {
        let cause = self.service.logs.without_secrets(cause);
        let _ = self.service.change_job(&self.id, |entry| entry.failures.push(cause));
    }

    pub fn fail_for_stages(&self, added: &Added) {
        if let Err(error) = stored_in_full(added.snapshot_id, &added.failed_stages) {
            self.fail_in_part(&error.to_string());
        }
    }

    /// Call it between steps.
    pub fn stop_if_cancelled(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(anyhow!("cancelled").into()) } else { Ok(()) }
    }

    fn change(&self, change: impl FnOnce(&mut Job)) {
        // Only a job that has ended can be missing.
        let _ = self.service.change_job(&self.id, |entry| change(&mut entry.job));
    }

    fn end(&self, outcome: Result<Value>) {
        let logs = &self.service.logs;
        let failures =
            self.service.change_job(&self.id, |it| it.failures.join("; ")).unwrap_or_default();
        let (status, result, error) = match outcome {
            Ok(result) if failures.is_empty() => (JobStatus::Completed, Some(result), None),
            Ok(result) => (JobStatus::Failed, Some(result), Some(failures)),
            Err(_) if self.stop_if_cancelled().is_err() => (JobStatus::Cancelled, None, None),
            Err(error) => {
                (JobStatus::Failed, None, Some(logs.without_secrets(&format!("{error:#}"))))
            }
        };
        let kind = self.service.job(&self.id).map(|job| format!("{:?} ", job.kind));
        let name = format!("{}job {}", kind.unwrap_or_default(), self.id);
        match &error {
            Some(error) => logs.write(LogLevel::Error, &format!("{name}: {error}")),
            None => logs.write(LogLevel::Info, &format!("{name}: {status:?}")),
        }
        let _ = self.service.change_job(&self.id, |Entry { job, ended, .. }| {
            job.progress = if result.is_some() { 100 } else { job.progress };
            (job.status, job.result, job.error) = (status, result, error);
            (job.finished_at, *ended) = (Some(now()), Some(Instant::now()));
        });
    }
}

impl Job {
    fn new(kind: JobKind, number: u64) -> Self {
        let prefix = match kind {
            JobKind::Connect => "con",
            JobKind::Launch => "lnc",
            JobKind::Capture => "cap",
            JobKind::ShaderTrial => "try",
            JobKind::Analysis => "ana",
            JobKind::Import => "imp",
            JobKind::Demo => "dem",
            JobKind::Pipeline => "py",
            JobKind::Assist => "ask",
        };
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        Self {
            id: format!("{prefix}-{time}-{number:03}"),
            kind,
            status: JobStatus::Running,
            phase: "starting".to_owned(),
            progress: 0,
            created_at: now(),
            started_at: now(),
            finished_at: None,
            result: None,
            error: None,
            notes: Vec::new(),
        }
    }
}

impl JobStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}
