//! Writes the take that was kept, and says how it falls short.

use drawscope_capture::CaptureError;

use super::{QUICK_TIME, Run};
use crate::session::failure::End;
use crate::session::take::{Cut, Effort, Take};
use crate::{Activity, Recording};

impl Run<'_> {
    pub(super) fn write(&mut self, mut take: Take, end: End) -> Result<Recording, CaptureError> {
        let cause = take.cut_off.take().map(|cut| match cut {
            Cut::Closed => self.recorder.fate(),
            Cut::Because(reason) => reason,
        });
        let mut notes = Vec::new();
        if let Some(merit) =
            take.merit().filter(|merit| merit.effort == Effort::Quick && merit.is_whole)
        {
            let why = if end == End::AppGone {
                format!(" before {}", self.recorder.fate())
            } else {
                String::new()
            };
            let mut note = format!("no steady frame came{why}, so an early one was kept");
            if self.options.most_time_for_each_frame() > QUICK_TIME {
                note += &format!("; use --frame {} to measure it for longer", merit.first_frame);
            }
            notes.push(note);
        }
        let device = &self.recorder.devices[&take.device];
        notes.extend(self.recorder.api.note(&device.hello));
        if device.frames.back().map(|frame| frame.boundary) == take.frames[0].boundary() {
            take.survey.extend(&device.survey);
        }
        let source = self.recorder.source(take.device, self.options);
        let (wanted, mut frames) = (self.options.frames as usize, Vec::new());
        let mut failures = Vec::new();
        for frame in take.frames {
            let telemetry = &self.recorder.telemetry;
            let (recorded, failed) =
                frame.write(source.clone(), &take.survey, cause.as_deref(), &notes, telemetry)?;
            frames.push(recorded);
            failures.extend(failed);
        }
        for note in frames[0].frame.notes.iter().filter(|note| !failures.contains(note)) {
            (self.progress)(Activity::Note(note));
        }
        let shortfall =
            frames.iter().find_map(|recorded| recorded.frame.partial.clone()).or_else(|| {
                let cause = cause.unwrap_or_else(|| "the frame drew nothing".to_owned());
                let got = frames.len();
                (got < wanted)
                    .then(|| format!("only {got} of {wanted} frames were captured: {cause}"))
            });
        Ok(Recording { frames, shortfall: shortfall.or(failures.into_iter().next()) })
    }
}
