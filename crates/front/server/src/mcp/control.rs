//! The tools that start programs and try shaders. Each runs a live job to its end.

use std::time::Duration;

use drawscope_service::jobs::{Job, JobKind, JobStatus};
use drawscope_service::live::*;
use drawscope_service::{Result, Service};
use rmcp::RoleServer;
use rmcp::model::{ContentBlock, JsonObject, ProgressNotificationParam, Tool, ToolAnnotations};
use rmcp::service::RequestContext;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

use super::{Outcome, image, paging};
use crate::state::AppState;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Deserialize, ToSchema)]
struct Nothing {}

#[derive(Deserialize, ToSchema)]
struct LaunchApp {
    /// One of the `apps` that get_app_status lists; by default the first.
    app: Option<String>,
    /// Added to its command line. The demo takes such flags as `--size 640x360`.
    args: Option<Vec<String>>,
}

#[derive(Deserialize, ToSchema)]
struct CaptureFrame {
    /// The new snapshot's name.
    name: Option<String>,
    /// The most seconds to spend measuring.
    measure_for: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
struct TryShader {
    /// As get_shader_source gives it.
    shader_id: u64,
    /// The whole edited shader, in GLSL, HLSL or SPIR-V assembly.
    source: String,
    /// The most seconds to spend timing it; 4 by default.
    measure_for: Option<f64>,
}

pub fn tool<T: PartialSchema>(name: &'static str, about: &'static str) -> Tool {
    let mut schema = json!(T::schema()).as_object().cloned().unwrap_or_default();
    schema.entry("properties").or_insert(json!({}));
    let hints = ToolAnnotations::new().read_only(name == "get_app_status");
    Tool::new(name, about, schema).with_annotations(hints.destructive(name == "close_app"))
}

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<Nothing>(
            "get_app_status",
            "Whether an app is running, what became of the last one, and which can be launched.",
        ),
        tool::<LaunchApp>(
            "launch_app",
            "Start an app with the profiler in it. It runs until close_app.",
        ),
        tool::<CaptureFrame>(
            "capture_frame",
            "Capture and measure the running app's next frame, as a new snapshot.",
        ),
        tool::<TryShader>(
            "try_shader",
            "Time an edited shader in the running app's next frame. Gives the saving with its 95% \
             interval (negative if slower), how much the picture changed, and the first pass's \
             picture before and after. The app never sees the edit.",
        ),
        tool::<Nothing>("close_app", "End the running app."),
    ]
}

pub async fn call(
    state: &AppState,
    name: &str,
    arguments: JsonObject,
    trust: Trust,
    context: &RequestContext<RoleServer>,
) -> Outcome {
    let call = Call { state, context };
    let mut pictures = Vec::new();
    let data = match name {
        "launch_app" => {
            let LaunchApp { app, args } = parse(arguments)?;
            if call.run(Live::status).await?.status == DeviceState::Disconnected {
                call.job(|live| live.connect(ConnectRequest::default())).await?;
            }
            let request = LaunchRequest { package_activity: app, args, rendering_api: None };
            call.job(move |live| live.launch(request, trust)).await?
        }
        "capture_frame" => {
            let CaptureFrame { name: label, measure_for } = parse(arguments)?;
            let request = CaptureRequest { label, measure_for, ..CaptureRequest::default() };
            call.job(|live| live.capture(request)).await?
        }
        "try_shader" => {
            let TryShader { shader_id, source, measure_for } = parse(arguments)?;
            let request = TrialRequest { shader_id, source, measure_for };
            let trial = call.job(|live| live.try_shader(request)).await?;
            let id = |key| trial["passes"][0][key].as_u64();
            let ids = ["beforePicture", "afterPicture"].into_iter().filter_map(id);
            pictures.extend(ids.flat_map(|id| state.live.trial_picture(id)));
            trial
        }
        "close_app" => call.run(|live| live.disconnect().and_then(|()| status(live))).await?,
        _ => call.run(status).await?,
    };
    let text = ContentBlock::text(paging::fitted(json!({"ok": true, "data": data})));
    Ok([text].into_iter().chain(pictures.iter().map(|png| image(png, "image/png"))).collect())
}

fn status(live: &Live) -> Result<Value> {
    let mut status = json!(live.status()?);
    // SDPCLI cannot list packages while no device is plugged in.
    status["apps"] = json!(live.packages(None).ok());
    Ok(status)
}

pub fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, String> {
    let parsed = axum::Json::from_bytes(Value::Object(arguments).to_string().as_bytes());
    parsed.map(|json| json.0).map_err(|cause| cause.body_text())
}

struct Call<'a> {
    state: &'a AppState,
    context: &'a RequestContext<RoleServer>,
}

/// Cancels its job if the call is given up. A job that has ended is left as it is.
struct Watched<'a>(&'a Service, String);

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        let _ = self.0.cancel_job(&self.1);
    }
}

impl Call<'_> {
    async fn run<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&Live) -> Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let live = self.state.live.clone();
        self.state.run(move |_| operation(&live)).await.map_err(|error| error.message)
    }

    /// The job's result, with its notes.
    async fn job(
        &self,
        start: impl FnOnce(&Live) -> Result<String> + Send + 'static,
    ) -> Result<Value, String> {
        let watched = Watched(&self.state.service, self.run(start).await?);
        let mut reported = 0;
        while !self.context.ct.is_cancelled() {
            let Job { kind, status, phase, progress, result, error, notes, .. } =
                watched.0.job(&watched.1).map_err(|error| error.to_string())?;
            match (status, result) {
                (_, Some(mut result)) => {
                    result["notes"] = json!(notes);
                    return Ok(result);
                }
                (JobStatus::Failed, _) => return Err(error.unwrap_or_default()),
                (JobStatus::Cancelled, _) => break,
                _ => {}
            }
            // Progress may only rise within one call, and a launch follows its connect.
            if let Some(token) = self.context.meta.get_progress_token()
                && progress > reported
                && kind != JobKind::Connect
            {
                reported = progress;
                let update = ProgressNotificationParam::new(token, progress.into());
                let update = update.with_total(100.0).with_message(phase);
                let _ = self.context.peer.notify_progress(update).await;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Err("it was cancelled".to_owned())
    }
}
