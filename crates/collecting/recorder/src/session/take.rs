//! One attempt at the frames that were asked for.

use drawscope_capture::Boundary;
use drawscope_target::ConnectionId;

use super::device::Richness;
use crate::capture::FrameCapture;
use crate::survey::Survey;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// In case the app never gives a better frame.
    Quick,
    Full,
}

pub(crate) struct Take {
    pub device: ConnectionId,
    pub effort: Effort,
    /// Those that have ended or were cut off.
    pub frames: Vec<FrameCapture>,
    /// The frame being captured, from its first event.
    pub current: Option<FrameCapture>,
    pub survey: Survey,
    /// Why it ended early.
    pub cut_off: Option<Cut>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cut {
    /// The connection closed; how the app ended says why.
    Closed,
    Because(String),
}

/// What the choice between takes rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Merit {
    pub device: ConnectionId,
    pub effort: Effort,
    pub first_frame: u64,
    pub last_frame: u64,
    pub boundary: Option<Boundary>,
    pub richness: Richness,
    /// Its first frame is whole.
    pub is_whole: bool,
}

impl Take {
    pub fn new(device: ConnectionId, effort: Effort) -> Self {
        let (frames, current, survey, cut_off) = Default::default();
        Self { device, effort, frames, current, survey, cut_off }
    }

    pub fn merit(&self) -> Option<Merit> {
        let first = self.frames.first()?;
        let (work, gpu_ns) = first.work_and_time();
        Some(Merit {
            device: self.device,
            effort: self.effort,
            first_frame: first.number(),
            last_frame: self.frames.last()?.number(),
            boundary: first.boundary(),
            richness: Richness { work, gpu_ns },
            is_whole: first.boundary().is_some(),
        })
    }
}
