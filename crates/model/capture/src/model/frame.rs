//! The root of the model, and where a frame came from.

use serde::{Deserialize, Serialize};

use super::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub source: Source,
    /// The GPU time of all passes together.
    pub time: GpuTime,
    /// Why the capture holds only part of the frame, if it does.
    pub partial: Option<String>,
    /// Why the device ran slower than it can while this frame was measured, if it did: the GPU's
    /// clock fell, or a cooling device engaged. Its times cannot be compared with another frame's.
    pub throttled: Option<String>,
    pub pacing: Option<Pacing>,
    /// What a reader should know: data that is missing, and why.
    pub notes: Vec<String>,
    /// In execution order.
    pub passes: Vec<Pass>,
    /// Draws and dispatches in execution order; the position is the `draw_index`.
    pub draws: Vec<Draw>,
    pub pipelines: Vec<Pipeline>,
    pub shaders: Vec<Shader>,
    pub images: Vec<Image>,
    pub buffers: Vec<Buffer>,
    pub states: Vec<RenderState>,
    pub textures: Vec<Texture>,
    pub meshes: Vec<Mesh>,
    pub uniform_layouts: Vec<UniformLayout>,
    /// Names the columns of [`Draw::counters`].
    pub counters: Vec<Counter>,
    pub series: Vec<Series>,
    /// When measuring began and ended, on the clock of `series`.
    pub measured_during: Option<(i64, i64)>,
    pub experiments: Vec<Experiment>,
    pub screenshot: Option<Pixels>,
    /// The image that the screenshot shows: what the frame was rendered for.
    pub final_image_id: Option<u64>,
    /// An account of the screenshot in words.
    pub description: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub kind: SourceKind,
    /// What the user called this capture, else the app's or the run's name.
    pub name: String,
    /// The file or folder that an import read. With `frame_number`, it identifies the import.
    pub path: Option<String>,
    /// RFC 3339, in UTC where the zone is known.
    pub captured_at: Option<String>,
    /// Counted from 1; for an import, the capture id in its source.
    pub frame_number: Option<u64>,
    pub boundary: Option<Boundary>,
    /// The program's or the package's name.
    pub app: Option<String>,
    pub activity: Option<String>,
    pub command: Vec<String>,
    pub api: Option<Api>,
    pub device: Device,
    /// The project and version that the source filed this frame under.
    pub project: Option<String>,
    pub version: Option<String>,
}

named_enum! {
    #[derive(Default)]
    SourceKind {
        #[default]
        Recorded = "recorded",
        SdpArchive = "sdp",
        PysdpFolder = "pysdp",
        ProfilerCsv = "csv",
        /// A table of draws that drawscope exported as CSV or JSON.
        Export = "export",
        /// A Perfetto trace, of drawscope or of vulkan-shader-profiler.
        Trace = "trace",
    }
}

named_enum! {
    Api {
        Vulkan = "Vulkan",
        Gles = "OpenGL ES",
    }
}

named_enum! {
    /// What ended a frame.
    Boundary {
        Present = "present",
        /// `VK_EXT_frame_boundary` or the XR frame label.
        Label = "label",
        /// Every submit that draws or dispatches.
        Submit = "submit",
        /// A wait for the GPU after submits that drew or dispatched.
        Wait = "wait",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Device {
    pub gpu: Option<String>,
    pub vendor_id: Option<u32>,
    pub device_id: Option<u32>,
    pub driver: Option<String>,
    pub api_version: Option<String>,
    /// The "GPU" is a rasteriser on the CPU.
    pub is_software: bool,
    pub model: Option<String>,
    pub manufacturer: Option<String>,
    pub platform: Option<String>,
}
