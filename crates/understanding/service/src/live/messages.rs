//! Requests and results, shaped as in SDPCLI's protocol: camelCase, with nulls left out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ConnectRequest {
    /// "local", the server's own machine, if left out.
    pub device_id: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct LaunchRequest {
    /// A name from the list of packages, or a command line. If left out, the list's first.
    pub package_activity: Option<String>,
    /// Added to the command line, each as one word.
    pub args: Option<Vec<String>>,
    /// 16 is Vulkan, 8 OpenGL ES, and 0 either.
    pub rendering_api: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CaptureRequest {
    /// The snapshot's name; the app's if left out.
    pub label: Option<String>,
    /// The most seconds to spend measuring.
    #[cfg_attr(feature = "schema", schema(minimum = 0, maximum = 3600))]
    pub measure_for: Option<f64>,
    /// Where to file the snapshot.
    pub project_id: Option<String>,
    pub version_id: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TrialRequest {
    /// The shader to replace, as a snapshot of the running app gives it.
    pub shader_id: u64,
    /// GLSL, HLSL or SPIR-V assembly, with the original's bindings, inputs and outputs.
    pub source: String,
    /// The most seconds to spend timing the first pass that uses it.
    #[cfg_attr(feature = "schema", schema(minimum = 0, maximum = 3600))]
    pub measure_for: Option<f64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct AnalysisRequest {
    /// The absolute path of a capture file or an `.sdp` archive. Required.
    pub sdp_path: Option<String>,
    /// A capture's `captureId`, or 1 for all that the file holds. Required.
    pub snapshot_id: Option<i64>,
    /// Accepted for pysdp's sake. Everything is always made.
    pub targets: Option<String>,
    /// Where pysdp's files go, instead of `analysis/<the file's stem>` in the project folder.
    pub output_dir: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum DeviceState {
    #[default]
    Disconnected,
    Connecting,
    Connected,
    Launching,
    SessionActive,
    /// Also while a shader edit is tried.
    Capturing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct DeviceStatus {
    pub status: DeviceState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connected_device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<LiveSession>,
    /// What became of the last app, if it ended by itself: "game crashed with signal 11".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app_ended: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct LiveSession {
    pub session_id: String,
    pub created_at: String,
    pub package_activity: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(default)]
    pub capture_ids: Vec<i64>,
    /// How many frames the app has drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DeviceEntry {
    pub serial: String,
    pub state: String,
}

/// The result of a `Connect` job.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ConnectResult {
    pub device_id: String,
    pub status: DeviceState,
}

/// The result of a `Launch` job.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct LaunchResult {
    pub session_id: String,
    pub package_activity: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
}

/// The result of a `Capture` job.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CaptureResult {
    /// The capture file, or SDPCLI's archive.
    pub sdp_path: String,
    /// Names the capture within that file, for an analysis.
    pub capture_id: i64,
    pub session_id: String,
    /// Names the capture in the project, for queries.
    pub snapshot_id: i64,
    pub name: String,
    pub draw_count: usize,
    /// `snapshotId` again, as every job that adds snapshots lists them.
    pub snapshot_ids: Vec<i64>,
    /// How the snapshot is less than it should be: a partial frame, a failed analysis stage.
    pub warnings: Vec<String>,
}

/// The result of an `Analysis` job.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct AnalysisResult {
    pub sdp_path: String,
    /// This and `captureDir` are there when one capture was analysed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture_id: Option<i64>,
    pub capture_ids: Vec<i64>,
    pub session_dir: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture_dir: Option<String>,
    pub targets: String,
    /// In the order of `captureIds`.
    pub snapshot_ids: Vec<i64>,
}

/// The result of a `ShaderTrial` job. A saving is negative if the edit is slower.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TrialResult {
    pub shader_id: u64,
    /// Of all passes together.
    #[serde(flatten)]
    pub saving: TrialSaving,
    /// The frame's GPU time without the edit, and the saving's part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving_share: Option<f64>,
    /// Those that use the shader.
    pub passes: Vec<TrialPass>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TrialSaving {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving_ns: Option<f64>,
    /// The 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving_ns_low: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving_ns_high: Option<f64>,
    /// Why there is no saving.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TrialPass {
    pub pass_id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marker: Option<String>,
    /// The draws that use the shader.
    pub draw_count: usize,
    /// The pass's GPU time without the edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass_ns: Option<f64>,
    #[serde(flatten)]
    pub saving: TrialSaving,
    /// Other draws passed a different number of samples, so the saving includes their change.
    pub changes_other_draws: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<TrialDifference>,
    /// Ids of pictures of the pass's output without and with the edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_picture: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_picture: Option<u64>,
}

/// Between the pass's output with and without the edit, where 1 is the range of a UNORM channel.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TrialDifference {
    pub pixels: u64,
    pub changed_pixels: u64,
    pub max_difference: f64,
    pub rms_difference: f64,
}
