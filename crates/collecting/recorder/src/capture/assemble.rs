//! Joins a frame's units into passes, gives each its time, and writes the file.

use std::collections::HashMap;
use std::time::Instant;

use drawscope_capture::{
    Api, AttachmentRole, CaptureError, Estimate, Frame, GpuTime, Interval, Method, PassKind, Source,
};
use drawscope_measure::{level, sum};

use super::{CapturedUnit, FrameCapture, add_note, images};
use crate::RecordedFrame;
use crate::survey::{Survey, method_in_passing};
use crate::telemetry::Sampling;

const CONTENDED: &str = "another queue was busy, and its work is in this time";
/// Beyond their intervals, a replay and the survey may differ by this factor without a note.
const AGREEMENT: f64 = 1.25;

impl FrameCapture {
    /// `cause` says why the capture stopped, for a frame that never ended. Also returns why shader
    /// replacements failed.
    pub fn write(
        mut self,
        source: Source,
        survey: &Survey,
        cause: Option<&str>,
        notes: &[String],
        telemetry: &Sampling,
    ) -> Result<(RecordedFrame, Vec<String>), CaptureError> {
        let number = self.number();
        let captured_at = Some(format!("{:.3}", self.began));
        let mut frame = Frame {
            source: Source {
                captured_at,
                frame_number: Some(number),
                boundary: self.boundary(),
                ..source
            },
            partial: self.left_out.take(),
            ..Frame::default()
        };
        if self.summary.is_none() {
            frame.partial =
                Some(format!("the frame never ended: {}", cause.unwrap_or("the capture stopped")));
        }

        let mut occurrences: HashMap<u64, usize> = HashMap::new();
        for unit in &mut self.units {
            let occurrence = occurrences.entry(unit.signature).or_default();
            unit.settle_times(survey.times_of(unit.signature, *occurrence, number), &frame.source);
            *occurrence += 1;
        }
        for run in self.units.chunk_by_mut(CapturedUnit::continues_in) {
            add_pass(&mut frame, run);
        }
        frame.time = total(frame.passes.iter().map(|pass| &pass.time), "passes");

        let last_colour = frame.passes.iter().rev().find_map(|pass| {
            let outputs = images::outputs(pass, &self.objects);
            let (colour, _) = outputs.first().filter(|(it, _)| it.role == AttachmentRole::Color)?;
            Some((colour.image_id?, colour.output.clone()))
        });
        if let Some((image_id, pixels)) = self.presented.or(last_colour) {
            (frame.final_image_id, frame.screenshot) = (Some(image_id), pixels);
        }
        let failures: Vec<String> = self.replacements.failures().collect();
        frame.notes = [notes, &self.notes, self.blobs.note().as_slice(), &failures].concat();
        self.counters.add_to(&mut frame);
        frame.pipelines = self.shaders.pipelines.into_values().collect();
        frame.shaders = self.shaders.shaders.into_values().collect();
        frame.images = self.objects.images.into_values().collect();
        frame.buffers = self.objects.buffers.into_values().collect();
        frame.states = self.states.values;
        frame.textures = self.textures.values;
        frame.meshes = self.meshes.values;
        frame.uniform_layouts = self.uniform_layouts.values;
        telemetry.attach(&mut frame, self.started, self.ended.unwrap_or_else(Instant::now));
        self.blobs.finish(&frame)?;
        Ok((RecordedFrame { path: self.setup.path, frame }, failures))
    }
}

impl CapturedUnit {
    /// Whether the next unit belongs to the same pass.
    fn continues_in(&self, next: &Self) -> bool {
        let (own, next) = (&self.pass, &next.pass);
        let is_alike = own.kind == next.kind && own.queue == next.queue;
        is_alike
            && (own.kind == PassKind::Transfer
                || (own.kind == PassKind::Compute && own.markers == next.markers))
    }

    /// Chooses the unit's time: the survey's, else the replay's, else that of its real run.
    fn settle_times(&mut self, mut runs_ns: Vec<f64>, source: &Source) {
        let surveyed = level(&runs_ns).filter(|level| level.interval.is_some() && level.ns > 0.0);
        runs_ns.extend(self.real_ns);
        let stamped = match level(&runs_ns) {
            Some(level) if level.ns > 0.0 => GpuTime::measured(level, method_in_passing(source)),
            Some(_) => GpuTime::missing(drawscope_measure::STOPPED_CLOCK),
            None => GpuTime::missing(
                self.replayed.reason.as_deref().unwrap_or("the layer could not time it"),
            ),
        };
        // On a CPU, the survey shares the cores with the app and with whatever else ran then, so
        // only the replays' time fits the draws' times. In OpenGL ES it includes the GPU's waits
        // for the app's next call.
        let doubts_survey = source.device.is_software || source.api == Some(Api::Gles);
        let prefers_replay =
            doubts_survey && self.replayed.estimate.is_some_and(|it| it.interval.is_some());
        self.pass.time = match surveyed.filter(|_| !prefers_replay) {
            Some(surveyed) => GpuTime::measured(surveyed, Method::Survey),
            None if self.replayed.estimate.is_some() => self.replayed.clone(),
            None => stamped.clone(),
        };
        if self.pass.kind == PassKind::Render {
            self.pass
                .notes
                .extend(surveyed.zip(self.replayed.estimate).and_then(|(a, b)| disagreement(a, b)));
        }
        if let (PassKind::Compute, [dispatch]) = (self.pass.kind, &mut self.draws[..]) {
            let is_sound = |time: &GpuTime| {
                time.estimate.and_then(|it| it.interval).is_some_and(|it| it.low_ns > 0.0)
            };
            if stamped.estimate.is_some()
                && !(dispatch.time.method == Some(Method::Ablation) && is_sound(&dispatch.time))
            {
                dispatch.time = stamped;
            }
        }
        if self.is_contended {
            let times =
                self.draws.iter_mut().map(|draw| &mut draw.time).chain([&mut self.pass.time]);
            times.for_each(|time| _ = time.reason.get_or_insert_with(|| CONTENDED.to_owned()));
            add_note(&mut self.pass.notes, CONTENDED.to_owned());
        }
        for transfer in &mut self.pass.transfers {
            transfer.time = self.pass.time.clone();
        }
    }
}

fn disagreement(surveyed: Estimate, replayed: Estimate) -> Option<String> {
    let (survey, replay) = (surveyed.interval?, replayed.interval?);
    (replay.low_ns > AGREEMENT * survey.high_ns || survey.low_ns > AGREEMENT * replay.high_ns).then(|| {
        let percent = 100.0 * replayed.ns / surveyed.ns;
        format!("replayed, it took {percent:.0}% of its time in undisturbed frames; its draws' times come from the replays")
    })
}

fn add_pass(frame: &mut Frame, units: &mut [CapturedUnit]) {
    let id = frame.passes.len() as u32;
    let time = total(units.iter().map(|unit| &unit.pass.time), "commands");
    let mut pass = std::mem::take(&mut units[0].pass);
    (pass.id, pass.time) = (id, time);
    if pass.kind != PassKind::Render {
        pass.overhead = GpuTime::missing("only a render pass has loads and stores");
    }
    for unit in &mut units[1..] {
        let shared =
            pass.markers.iter().zip(&unit.pass.markers).take_while(|(a, b)| a == b).count();
        pass.markers.truncate(shared);
        pass.transfers.append(&mut unit.pass.transfers);
        unit.pass.notes.drain(..).for_each(|note| add_note(&mut pass.notes, note));
    }
    for unit in units {
        unit.draws.iter_mut().for_each(|draw| draw.pass_id = Some(id));
        unit.experiments.iter_mut().for_each(|experiment| experiment.pass_id = id);
        frame.draws.append(&mut unit.draws);
        frame.experiments.append(&mut unit.experiments);
    }
    frame.passes.push(pass);
}

/// The sum of times, under the method that most of it was measured by.
fn total<'a>(times: impl Iterator<Item = &'a GpuTime>, parts: &str) -> GpuTime {
    /// A part this small may be off by all of its time without taking the interval from the sum.
    const SLIGHT: f64 = 0.02;
    let times: Vec<&GpuTime> = times.collect();
    let (measured, missing): (Vec<&GpuTime>, Vec<&GpuTime>) =
        times.iter().partition(|time| time.estimate.is_some());
    if times.len() == 1 || measured.is_empty() {
        return times.first().map(|time| (*time).clone()).unwrap_or_default();
    }
    let ns_where = |test: &dyn Fn(&GpuTime) -> bool| -> f64 {
        measured.iter().filter(|it| test(it)).filter_map(|it| it.ns()).sum()
    };
    let unbounded_ns = ns_where(&|time| time.estimate.is_some_and(|it| it.interval.is_none()));
    let is_slight = unbounded_ns < SLIGHT * ns_where(&|_| true);
    let bounded = |estimate: Estimate| {
        let loose = is_slight.then_some(Interval { low_ns: 0.0, high_ns: 2.0 * estimate.ns });
        Estimate { interval: estimate.interval.or(loose), ..estimate }
    };
    let by_method =
        Method::ALL.iter().map(|method| (ns_where(&|time| time.method == Some(*method)), *method));
    let left_out = missing.first().map(|first| {
        let why = first.reason.as_deref().unwrap_or_default();
        format!("it leaves out {} of {} {parts}: {why}", missing.len(), times.len())
    });
    GpuTime {
        estimate: sum(measured.iter().filter_map(|time| time.estimate).map(bounded)),
        method: by_method.max_by(|a, b| a.0.total_cmp(&b.0)).map(|most| most.1),
        reason: left_out.or_else(|| measured.iter().find_map(|time| time.reason.clone())),
    }
}
