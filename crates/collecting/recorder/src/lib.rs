//! Records frames of a running app into capture files.
//!
//! `session` watches the app's devices and decides which frames to capture. `capture` turns one
//! such frame into a file: at each pause it measures the unit of work and reads what it uses.

mod capture;
mod dispatch;
mod link;
mod options;
mod session;
mod survey;
pub mod telemetry;

use std::path::PathBuf;

pub use dispatch::{TakenDispatch, reach_of, take_dispatch, written_by};
use drawscope_capture::{CaptureError, Frame};
pub use options::*;
pub use session::{Recorder, Status};

/// What [`Recorder::capture`] got: at least one frame.
#[derive(Debug)]
pub struct Recording {
    pub frames: Vec<RecordedFrame>,
    /// Why it is less than was asked for, if it is.
    pub shortfall: Option<String>,
}

#[derive(Debug)]
pub struct RecordedFrame {
    /// The capture file, which holds `frame`.
    pub path: PathBuf,
    pub frame: Frame,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    /// No frame was captured, for this reason.
    #[error("{0}")]
    NoFrame(String),
    #[error(transparent)]
    File(#[from] CaptureError),
}

/// What a recording is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity<'a> {
    WaitingForDevice,
    /// `ended` frames have gone by.
    WaitingForFrame {
        ended: u64,
    },
    /// `done` runs from 0 to 1.
    Capturing {
        frame: u64,
        done: f64,
    },
    /// A frame is captured, and the app runs on to show whether there is a better one.
    Watching,
    Note(&'a str),
}

pub type Progress<'a> = &'a dyn Fn(Activity<'_>);
