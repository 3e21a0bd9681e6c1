//! Writes a queue's finished work as slices, and its debug labels as slices around them.

use std::sync::Arc;

use drawscope_perfetto::{EventWriter, Name, Track};

use super::Program;
use super::clock::GpuClock;
use super::flight::Submit;
use super::output::Channel;
use super::script::{Script, Step};

/// An app that never ends its labels must not fill memory with them.
const MAX_OPEN_LABELS: usize = 64;

pub struct Timeline {
    pub clock: GpuClock,
    process: Track,
    track: Track,
    name: String,
    label_track: Option<Track>,
    labels: Vec<Label>,
    /// How many of them have a slice: one begins with the first work in it.
    shown_labels: usize,
    /// The labels, joined.
    path: String,
    restarts: u64,
    end_ns: u64,
    pass: Option<Pass>,
    /// The name of the slice that is being written.
    title: String,
}

struct Label {
    text: Arc<str>,
    /// A queue's labels and its command buffers' need not nest.
    is_of_queue: bool,
}

struct Pass {
    id: u64,
    size: [u32; 2],
    start: Stamp,
    draws: u32,
    /// A pass has the labels that it began under, so those that end or begin in it wait for its end.
    ended_labels: usize,
    begun_labels: Vec<Arc<str>>,
}

/// A tick, or why there is none.
type Stamp = Result<u64, &'static str>;

/// One submit, while it is being written.
struct Walk<'a> {
    channel: &'a mut Channel,
    submit: &'a Submit,
    stamps: &'a [u64],
    runs: std::slice::Iter<'a, Result<usize, &'static str>>,
    has_flow: bool,
    untimed: Vec<(&'static str, u64)>,
}

impl Timeline {
    pub fn new(channel: &mut Channel, name: String, clock: GpuClock, now_ns: u64) -> Self {
        let process = Track::of_process();
        Self {
            clock,
            process,
            track: channel.add_track(process, name.clone()),
            name,
            label_track: None,
            labels: Vec::new(),
            shown_labels: 0,
            path: String::new(),
            restarts: channel.restarts,
            end_ns: now_ns,
            pass: None,
            title: String::new(),
        }
    }

    /// The track's first event.
    pub fn open<'c>(&self, channel: &'c mut Channel, name: &str) -> EventWriter<'c> {
        channel.sequence.instant(self.track, self.end_ns, Name::Text(name))
    }

    /// `stamps` are the carrier's, which were found ready at `now_ns`.
    pub fn add(&mut self, channel: &mut Channel, submit: &Submit, stamps: &[u64], now_ns: u64) {
        if let Some((&first, &last)) = stamps.first().zip(stamps.last()) {
            // A secondary buffer's come after its primary's, whenever they were written.
            let by_time = |tick: &u64| self.clock.ns_between(first, *tick);
            let ends = match submit.runs.len() {
                1 => [first, last],
                _ => [
                    stamps.iter().copied().min_by_key(by_time),
                    stamps.iter().copied().max_by_key(by_time),
                ]
                .map(|tick| tick.unwrap_or(first)),
            };
            self.clock.fit(ends, [submit.submitted_ns.max(self.end_ns), now_ns]);
        }
        let (runs, has_flow) = (submit.runs.iter(), submit.has_flow);
        let mut walk = Walk { channel, submit, stamps, runs, has_flow, untimed: Vec::new() };
        submit.scripts.iter().for_each(|script| self.run(&mut walk, script));
        for (cause, count) in walk.untimed {
            self.end_ns = self.end_ns.max(submit.submitted_ns);
            let mut event = channel.sequence.instant(self.track, self.end_ns, "Untimed work");
            event.uint("count", count).text("reason", cause);
            event.uint("submitId", submit.id).uint("frame", submit.frame);
        }
    }

    fn run(&mut self, walk: &mut Walk, script: &Script) {
        let (mut place, stamps) = (*walk.runs.next().expect("each run was planned"), walk.stamps);
        let mut next_stamp = || {
            let stamp = place.map(|place| stamps[place]);
            place = place.map(|place| place + 1);
            stamp
        };
        let (mut program, mut dispatch_end) = (None, None);
        for step in &script.steps {
            match step {
                Step::Program(bound) => program = bound.as_deref(),
                Step::Dispatch { id, groups, shares_start } => {
                    let start =
                        dispatch_end.filter(|_| *shares_start).unwrap_or_else(&mut next_stamp);
                    let end = *dispatch_end.insert(next_stamp());
                    self.dispatch(walk, [start, end], *id, *groups, program);
                }
                Step::TraceRays { size } => {
                    self.entitle(&["Trace rays"], ' ', size.as_ref().map(|it| &it[..]), 'x');
                    self.slice(walk, [next_stamp(), next_stamp()], |event| {
                        if let Some([width, height, depth]) = *size {
                            event.uint("width", width).uint("height", height).uint("depth", depth);
                        }
                    });
                }
                Step::BeginPass { id, size } => {
                    let (id, size, start) = (*id, *size, next_stamp());
                    self.pass = Some(Pass {
                        id,
                        size,
                        start,
                        draws: 0,
                        ended_labels: 0,
                        begun_labels: Vec::new(),
                    });
                }
                Step::Draws(count) => {
                    self.pass
                        .iter_mut()
                        .for_each(|pass| pass.draws = pass.draws.saturating_add(*count));
                }
                Step::EndPass => self.end_pass(walk, next_stamp()),
                Step::Untimed(cause) => walk.miss(cause),
                Step::BeginLabel(text) => match &mut self.pass {
                    Some(pass) => pass.begun_labels.push(text.clone()),
                    None => self.begin_label(walk.channel, text, false),
                },
                Step::EndLabel => match &mut self.pass {
                    Some(pass) => {
                        pass.ended_labels += usize::from(pass.begun_labels.pop().is_none())
                    }
                    None => self.end_label(walk.channel, false),
                },
                Step::Execute(secondary) => self.run(walk, secondary),
            }
        }
    }

    fn end_pass(&mut self, walk: &mut Walk, end: Stamp) {
        let Some(pass) = self.pass.take() else { return };
        self.entitle(&["Render pass"], ' ', Some(&pass.size), 'x');
        self.slice(walk, [pass.start, end], |event| {
            event.uint("passId", pass.id).uint("width", pass.size[0]).uint("height", pass.size[1]);
            event.uint("drawCount", pass.draws);
        });
        (0..pass.ended_labels).for_each(|_| self.end_label(walk.channel, false));
        pass.begun_labels.iter().for_each(|text| self.begin_label(walk.channel, text, false));
    }

    #[inline]
    fn dispatch(
        &mut self,
        walk: &mut Walk,
        stamps: [Stamp; 2],
        id: u64,
        groups: Option<[u32; 3]>,
        program: Option<&Program>,
    ) {
        let (shader, entry_point) =
            program.map_or(("unknown", ""), |it| (&it.shader, &it.entry_point));
        self.entitle(&[shader, "-", entry_point], '-', groups.as_ref().map(|it| &it[..]), '.');
        self.slice(walk, stamps, |event| {
            if let Some([x, y, z]) = groups {
                event.uint("groupCountX", x).uint("groupCountY", y).uint("groupCountZ", z);
            }
            event.uint("dispatchId", id).text("shader", shader).text("shader_name", entry_point);
            if let Some(program) = program {
                event.pointer("pipeline", program.handle);
                program.name.as_ref().map(|name| event.text("pipeline_name", name));
            }
        });
    }

    /// Without numbers the work is indirect.
    #[inline]
    fn entitle(&mut self, words: &[&str], gap: char, numbers: Option<&[u32]>, separator: char) {
        self.title.clear();
        words.iter().for_each(|word| self.title.push_str(word));
        self.title.push(gap);
        let Some(numbers) = numbers else { return self.title.push_str("indirect") };
        for number in numbers {
            self.title.push_str(itoa::Buffer::new().format(*number));
            self.title.push(separator);
        }
        self.title.pop();
    }

    #[inline]
    fn slice(
        &mut self,
        walk: &mut Walk,
        stamps: [Stamp; 2],
        annotate: impl FnOnce(&mut EventWriter),
    ) {
        let (start_ns, end_ns) = match stamps.map(|stamp| stamp.map(|tick| self.clock.ns(tick))) {
            [Err(cause), _] | [_, Err(cause)] => return walk.miss(cause),
            [Ok(start), Ok(end)] if end < start.max(self.end_ns) => {
                return walk.miss("the driver's timestamps run backwards");
            }
            [Ok(start), Ok(end)] => (start.max(self.end_ns), end),
        };
        self.show_labels(walk.channel, start_ns);
        let mut event = walk.channel.sequence.begin(self.track, start_ns, Name::Text(&self.title));
        annotate(&mut event);
        event.uint("submitId", walk.submit.id).uint("frame", walk.submit.frame);
        if !self.labels.is_empty() {
            event.text("label", &self.path);
        }
        if std::mem::take(&mut walk.has_flow) {
            event.end_flow(self.process.flow_id(walk.submit.id));
        }
        drop(event);
        walk.channel.sequence.end(self.track, end_ns);
        self.end_ns = end_ns;
        walk.channel.flush_if_full();
    }

    pub fn begin_label(&mut self, channel: &mut Channel, text: &Arc<str>, is_of_queue: bool) {
        if self.labels.len() == MAX_OPEN_LABELS {
            self.hide_labels(channel, MAX_OPEN_LABELS - 1);
            self.labels.pop();
        }
        self.labels.push(Label { text: text.clone(), is_of_queue });
    }

    pub fn end_label(&mut self, channel: &mut Channel, is_of_queue: bool) {
        if let Some(index) = self.labels.iter().rposition(|it| it.is_of_queue == is_of_queue) {
            self.hide_labels(channel, index);
            self.labels.remove(index);
        }
    }

    /// Ends the slices of all labels but the first `kept`.
    pub fn hide_labels(&mut self, channel: &mut Channel, kept: usize) {
        self.notice_restart(channel);
        if let Some(track) = self.label_track.filter(|_| self.shown_labels > kept) {
            (kept..self.shown_labels).for_each(|_| channel.sequence.end(track, self.end_ns));
            self.shown_labels = kept;
            self.path.clear();
        }
    }

    #[inline]
    fn show_labels(&mut self, channel: &mut Channel, start_ns: u64) {
        self.notice_restart(channel);
        if self.shown_labels == self.labels.len()
            && (self.labels.is_empty() || !self.path.is_empty())
        {
            return;
        }
        let add_track = || channel.add_track(self.process, format!("{} labels", self.name));
        let track = *self.label_track.get_or_insert_with(add_track);
        for label in &self.labels[self.shown_labels..] {
            channel.sequence.begin(track, start_ns, Name::Text(&label.text));
        }
        self.shown_labels = self.labels.len();
        self.path = self.labels.iter().map(|it| &*it.text).collect::<Vec<_>>().join("/");
    }

    #[inline]
    fn notice_restart(&mut self, channel: &Channel) {
        if std::mem::replace(&mut self.restarts, channel.restarts) != channel.restarts {
            self.shown_labels = 0;
        }
    }
}

impl Walk<'_> {
    #[cold]
    fn miss(&mut self, cause: &'static str) {
        match self.untimed.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, count)) => *count += 1,
            None => self.untimed.push((cause, 1)),
        }
    }
}
