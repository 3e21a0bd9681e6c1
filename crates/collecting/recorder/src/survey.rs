//! The times of a device's units in undisturbed frames.

use std::collections::VecDeque;

use drawscope_capture::{Api, Method, Source};
use drawscope_protocol::{FrameSummary, UnitTime};

/// The most frames that one unit's time is taken from.
pub(crate) const SURVEY_FRAMES: usize = 10;
/// More are kept, since an app may take turns among several kinds of frame.
const KEPT_FRAMES: usize = 4 * SURVEY_FRAMES;

/// How the layer times a unit as it runs for the app.
pub(crate) fn method_in_passing(source: &Source) -> Method {
    match source.api {
        Some(Api::Gles) if source.device.is_software => Method::WallClock,
        _ => Method::Timestamp,
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    /// Oldest first.
    frames: VecDeque<SurveyedFrame>,
}

#[derive(Clone, Debug)]
struct SurveyedFrame {
    number: u64,
    /// It has ended, and no pipeline was created in it, whose first use may include a compile.
    is_usable: bool,
    /// By index.
    times: Vec<UnitTime>,
}

impl Survey {
    /// A frame's times may come before its end or after it.
    pub fn add_times(&mut self, number: u64, times: Vec<UnitTime>) {
        let frame = self.frame(number);
        frame.times.extend(times);
        frame.times.sort_by_key(|time| time.index);
    }

    pub fn end_frame(&mut self, summary: &FrameSummary) {
        self.frame(summary.number).is_usable = summary.pipelines_created == 0;
    }

    fn frame(&mut self, number: u64) -> &mut SurveyedFrame {
        let at =
            self.frames.iter().rposition(|frame| frame.number == number).unwrap_or_else(|| {
                if self.frames.len() >= KEPT_FRAMES {
                    self.frames.pop_front();
                }
                self.frames.push_back(SurveyedFrame {
                    number,
                    is_usable: false,
                    times: Vec::new(),
                });
                self.frames.len() - 1
            });
        &mut self.frames[at]
    }

    fn usable(&self) -> impl DoubleEndedIterator<Item = &SurveyedFrame> + Clone {
        self.frames.iter().filter(|frame| frame.is_usable && !frame.times.is_empty())
    }

    pub fn usable_frames(&self) -> usize {
        self.usable().count()
    }

    pub fn frame_ns(&self, number: u64) -> Option<f64> {
        let frame = self.frames.iter().rfind(|frame| frame.number == number)?;
        frame.times.iter().map(|time| time.ns).reduce(|a, b| a + b)
    }

    /// The least and the most that the latest frames took, one outlier on each side apart.
    pub fn usual_range_ns(&self) -> Option<[f64; 2]> {
        let total = |frame: &SurveyedFrame| frame.times.iter().map(|time| time.ns).sum();
        let mut times: Vec<f64> = self.usable().rev().take(SURVEY_FRAMES).map(total).collect();
        times.sort_by(f64::total_cmp);
        match times[..] {
            [_, least, _, .., most, _] if least > 0.0 => Some([least, most]),
            _ => None,
        }
    }

    /// The units of the latest frame that began with a unit of this shape.
    pub fn latest_starting_with(&self, shape: u64) -> Option<&[UnitTime]> {
        let timed = self.frames.iter().rev().filter(|frame| !frame.times.is_empty());
        let mut frames = self.usable().rev().chain(timed).map(|frame| &frame.times[..]);
        frames.clone().find(|times| times[0].shape == shape).or_else(|| frames.next())
    }

    /// The times of the unit that is a frame's `occurrence`th with this signature, from the frames
    /// nearest before frame `near`, and then from those after it.
    pub fn times_of(&self, signature: u64, occurrence: usize, near: u64) -> Vec<f64> {
        let before = self.usable().rev().filter(|frame| frame.number < near);
        let after = self.usable().filter(|frame| frame.number > near);
        let time = |frame: &SurveyedFrame| {
            Some(frame.times.iter().filter(|time| time.signature == signature).nth(occurrence)?.ns)
        };
        before.chain(after).filter_map(time).take(SURVEY_FRAMES).collect()
    }

    /// Adds the frames of `later` that this survey lacks, however many that makes.
    pub fn extend(&mut self, later: &Self) {
        let last = self.frames.back().map_or(0, |frame| frame.number);
        self.frames.extend(later.frames.iter().filter(|frame| frame.number > last).cloned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_range_is_of_the_last_ten_frames_without_their_extremes() {
        let range = |frames_ns: &[f64]| {
            let frame = |(number, ns): (u64, &f64)| {
                let half = |index| UnitTime { index, signature: 0, shape: 0, ns: ns / 2.0 };
                SurveyedFrame { number, is_usable: true, times: vec![half(0), half(1)] }
            };
            Survey { frames: (1..).zip(frames_ns).map(frame).collect() }.usual_range_ns()
        };
        assert_eq!(range(&[10.0, 90.0, 12.0, 11.0]), None);
        assert_eq!(range(&[10.0, 90.0, 12.0, 11.0, 1.0]), Some([10.0, 12.0]));
        assert_eq!(range(&[&[50.0; 5][..], &[8.0; 10]].concat()), Some([8.0, 8.0]));
        assert_eq!(range(&[0.0; 10]), None);
    }
}
