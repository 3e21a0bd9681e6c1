//! Passes: the stretches of GPU work that a frame's time is split into.

use serde::{Deserialize, Serialize};

use super::{Call, GpuTime, Pixels, named_enum};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pass {
    /// Position in [`Frame::passes`](super::Frame::passes).
    pub id: u32,
    pub kind: PassKind,
    /// The debug labels around it, outermost first.
    pub markers: Vec<String>,
    /// The app's name for the render pass or framebuffer object.
    pub name: Option<String>,
    /// The call that began a render pass.
    pub begin: Option<Call>,
    pub render_pass_id: Option<u64>,
    pub framebuffer_id: Option<u64>,
    /// The render area.
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub layers: Option<u32>,
    /// Non-zero with multiview.
    pub view_mask: u32,
    pub subpass_count: u32,
    pub attachments: Vec<Attachment>,
    pub transfers: Vec<Transfer>,
    /// Counted from 0 in the order of first use.
    pub queue: u32,
    /// Which of the frame's submits held it, from 0.
    pub submit: u32,
    pub time: GpuTime,
    /// What the pass takes with no draws: loads, clears, stores and resolves.
    pub overhead: GpuTime,
    /// How many fragments reached each pixel, as `R16_SFLOAT`.
    pub overdraw: Option<Pixels>,
    /// What could not be measured or captured here, and why.
    pub notes: Vec<String>,
}

named_enum! {
    #[derive(Default)]
    PassKind {
        #[default]
        Render = "render",
        /// A run of dispatches or ray traces.
        Compute = "compute",
        /// A run of copies, clears, blits, resolves and acceleration structure builds.
        Transfer = "transfer",
        /// Command buffers that could not be looked into, timed whole.
        Opaque = "opaque",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attachment {
    pub index: u32,
    pub role: AttachmentRole,
    pub image_id: Option<u64>,
    pub view_id: Option<u64>,
    pub format: String,
    pub width: u32,
    pub height: u32,
    pub samples: u32,
    pub mip: u32,
    pub base_layer: u32,
    pub load: Option<LoadOp>,
    pub store: Option<StoreOp>,
    pub stencil_load: Option<LoadOp>,
    pub stencil_store: Option<StoreOp>,
    /// Multisampled pixels are resolved into it.
    pub is_resolve_target: bool,
    /// A subpass reads it as an input attachment.
    pub is_input: bool,
    /// The pass does not write it.
    pub is_read_only: bool,
    /// What it held when the pass ended.
    pub output: Option<Pixels>,
}

named_enum! {
    #[derive(Default)]
    AttachmentRole {
        #[default]
        Color = "Color",
        Depth = "Depth",
        Stencil = "Stencil",
        DepthStencil = "DepthStencil",
    }
}

named_enum! {
    LoadOp {
        Load = "load",
        Clear = "clear",
        DontCare = "dont_care",
        None = "none",
    }
}

named_enum! {
    StoreOp {
        Store = "store",
        DontCare = "dont_care",
        None = "none",
    }
}

/// One command that moves data outside a render pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transfer {
    pub call: Call,
    pub source_image_id: Option<u64>,
    pub destination_image_id: Option<u64>,
    /// How much it copies out of a buffer or out of the command itself, as an upload does.
    pub bytes: Option<u64>,
    pub time: GpuTime,
}
