//! What the host can ask of a paused layer.
//!
//! Every replay runs the intact unit on the app's own attachments, without the app's queries and
//! events, and then puts back what it changed. Replays need the pause before the unit, and a
//! [`Request::Protect`] that succeeded. The first run of any new variant may include a compile.

use std::ops::Range;

use drawscope_capture::{DriverStatistic, Stage, WorkCounts};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{BufferRange, Extracted, Reach};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Saves what the unit's shaders can write; the layer adds attachments and transform feedback.
    /// An error means that the unit cannot be replayed. Replies `Done`.
    Protect(Writes),
    /// Runs `variants[i]` for each `i` in `order`, back to back. Replies `Times`, one for each run.
    Time { variants: Vec<Variant>, order: Vec<u32> },
    /// Runs the unit with a bottom-of-pipe timestamp after each draw. Replies `Stamps`.
    Stamp { repeats: u32 },
    /// Runs a variant with queries around each draw. Replies `Counts`, one for each of the unit's
    /// draws, and empty for a skipped one.
    Count(Variant),
    /// Compiles a changed copy of a pipeline of this unit, which lasts until `Resume`. With
    /// `Change::default()` it is a control: the copy is compiled whole even if the app linked
    /// libraries, so it may differ from the app's in speed. Replies `Built`.
    Build { pipeline_id: u64, change: Change },
    /// Runs a variant and reads its output before putting things back. Replies `Data`.
    Render { variant: Variant, reads: Vec<Read> },
    /// Runs the pass's draws on a copy of its depth attachment, and counts in each pixel the
    /// fragments of `counted` draws that pass. Each draw that is not skipped must be swapped for a
    /// pipeline built with `counts_fragments`. Replies `Data` with one `R16_SFLOAT` image of the
    /// framebuffer up to the render area's far corner.
    CountFragments { variant: Variant, counted: Vec<Range<u32>> },
    /// Works in every pause. Replies `Data`, one for each read. At most 512 MiB at once.
    Read(Vec<Read>),
    /// Asks the driver what it compiles a pipeline of this unit to. Replies `Executables`.
    Executables { pipeline_id: u64 },
    /// What `glGetProgramBinary` gives for a program of this unit. Replies `Data`.
    ProgramBinary { pipeline_id: u64 },
    /// The hardware counters of this unit's queue. Replies `CounterList`.
    ListCounters,
    /// Reads some of them, as often as that takes. Replies `Counters`, with a row for each of
    /// `runs` or, without those, for each draw of the intact unit.
    ReadCounters { counters: Vec<u32>, runs: Option<Vec<Variant>> },
    /// Describes a dispatch so that it can run by itself. Replies `Extracted`.
    Extract(Reach),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    /// Nanoseconds from just before the unit to just after it.
    Times(Vec<f64>),
    /// For each repeat, for each draw: nanoseconds since the timestamp before it.
    Stamps(Vec<Vec<f64>>),
    Counts(Vec<WorkCounts>),
    /// An id for [`Variant::swaps`].
    Built(u64),
    Data(Vec<Result<Data, String>>),
    Executables(Vec<ExecutableObject>),
    CounterList(crate::CounterList),
    Counters(crate::Counted),
    Extracted(Box<Extracted>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Writes {
    /// They may overlap.
    pub buffers: Vec<BufferRange>,
    pub view_ids: Vec<u64>,
    /// A shader stores through a device address, so every buffer that has one is saved.
    pub any_addressable_buffer: bool,
}

/// The default is the unit as the app recorded it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    /// Draws to leave out.
    pub skipped: Vec<Range<u32>>,
    /// Draws that use a built pipeline instead of their own: the draw and the `Built` id.
    pub swaps: Vec<(u32, u64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// SPIR-V to use instead, or to add where the pipeline lacks that stage, with its entry point.
    /// It keeps the stage's specialization values. For an OpenGL ES program it is GLSL text.
    pub shaders: Vec<(Stage, String, ByteBuf)>,
    /// Limits the draw to one pixel in a corner of the render area.
    pub one_pixel_scissor: bool,
    /// For [`Request::CountFragments`] alone. The fragment shader in `shaders` must write
    /// `vec4(1)` to location 0 and to no other, and read no input attachment.
    pub counts_fragments: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Read {
    /// Cut to the end of the buffer.
    Buffer(BufferRange),
    /// Multisampled colour is resolved. Of depth and stencil it reads depth, unless `stencil`.
    /// A 3D image gives all its slices.
    Image { image_id: u64, mip: u32, base_layer: u32, layers: u32, stencil: bool },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Data {
    pub bytes: ByteBuf,
    /// Present for an image; see [`drawscope_capture::Pixels`].
    pub layout: Option<PixelLayout>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PixelLayout {
    pub format: String,
    pub width: u32,
    pub height: u32,
    pub slices: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExecutableObject {
    pub name: String,
    pub stages: Vec<Stage>,
    pub statistics: Vec<DriverStatistic>,
    /// Each text's name, and the text.
    pub texts: Vec<(String, String)>,
}
