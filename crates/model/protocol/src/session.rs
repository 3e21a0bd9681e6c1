//! The conversation: frames, holds and pauses.

use drawscope_capture::{Api, Boundary, Device};
use serde::{Deserialize, Serialize};

use crate::{Objects, Outline, Reply, Request, Unit};

/// From the host to the layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Ends a hold: after a `Hello` with a device, or a `FrameEnded` that `is_held`.
    Run {
        /// For every frame until the next hold.
        mode: Mode,
        /// What ends a frame. `None` lets the layer choose: labels, else presents, else waits.
        boundary: Option<Boundary>,
        /// Holds again before this frame or any later one; `Some(0)` holds after every frame.
        hold_before: Option<u64>,
    },
    /// May be sent at any time: holds at the end of the current frame.
    Hold,
    /// May be sent at any time: whether surveyed frames come with `Outline`, `Compiled` and
    /// `Uploaded`.
    Outline(bool),
    /// Only during a pause.
    Ask(Request),
    /// Ends a pause.
    Resume,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// Count frames and add no GPU work.
    #[default]
    Idle,
    /// Time each unit in passing, without making the app wait.
    Survey,
    /// Describe each unit and pause around it.
    Capture,
    /// As `Idle`, but describe and pause around the dispatch that has this id in a trace.
    Seek { dispatch_id: u64 },
}

/// From the layer to the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Hello(Hello),
    FrameEnded(FrameSummary),
    /// Times of units as they really ran. Those of a surveyed frame may come frames later, but
    /// before the first unit of a captured frame; a captured frame's come before its `FrameEnded`.
    /// A unit that could not be timed is never listed.
    Timed {
        frame: u64,
        times: Vec<UnitTime>,
    },
    /// A batch that was just submitted.
    Outline(Outline),
    /// The time that the app spent creating pipelines during the frame that is about to end.
    Compiled {
        frame: u64,
        ns: u64,
    },
    /// What the app's calls handed to the driver during the frame that is about to end, and the
    /// time that they took. Vulkan's uploads are GPU work, and so are units of an outline.
    Uploaded {
        frame: u64,
        bytes: u64,
        ns: u64,
    },
    /// Objects that the next unit names and that this captured frame has not described yet.
    Objects(Objects),
    /// The next piece of work. Unless it `cannot_pause`, the layer is now paused just before it,
    /// and after `Resume` sends its `Timed` and then `Ran`.
    Unit(Box<Unit>),
    /// Paused just after the last unit ran for real: reads see its output.
    Ran,
    /// Paused before a present: reads see the image that will be shown.
    Presenting {
        image_id: u64,
    },
    /// Something that the user should know about this capture.
    Note(String),
    /// Something that the user should know about the last unit.
    UnitNote(String),
    /// Why some of the captured frame's work is not described or timed, as a lower-case clause.
    LeftOut(String),
    /// The layer cannot go on (device loss, or a fault of its own) and now passes calls through.
    Failed(String),
    Reply(Result<Reply, String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub process_id: u32,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// What the app calls itself.
    pub application: Option<String>,
    pub api: Api,
    /// `None` only tells the host that the process loaded the API; that connection then closes.
    pub device: Option<Device>,
    pub capabilities: Capabilities,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    /// The length of a timestamp tick.
    pub tick_ns: f64,
    pub pipeline_statistics: bool,
    pub executables: bool,
    /// `Request::Stamp` is answered by a timer that sums over tiles.
    pub elapsed_timer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameSummary {
    /// From 1. When the layer chooses the boundary and finds a better one (a first present after
    /// frames that ended in waits), the count starts again at 1.
    pub number: u64,
    pub boundary: Boundary,
    pub mode: Mode,
    pub draws: u32,
    pub dispatches: u32,
    pub render_passes: u32,
    pub submits: u32,
    /// Pipelines and shader objects created: the app is probably still loading.
    pub pipelines_created: u32,
    /// From the end of the frame before, without the time that the layer held the app there.
    pub wall_ns: u64,
    /// The app waits for a `Run`.
    pub is_held: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitTime {
    /// Its place among the frame's units, from 0.
    pub index: u32,
    /// See [`Unit::signature`] and [`Unit::shape`].
    pub signature: u64,
    pub shape: u64,
    /// From the end of the unit before it in the same submit, so barriers are included.
    pub ns: f64,
}
