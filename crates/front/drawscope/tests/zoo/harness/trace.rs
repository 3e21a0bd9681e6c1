//! A case under `drawscope trace`.

use std::path::Path;

use drawscope_perfetto::{Event, Work};

use super::*;

pub struct Trace {
    /// By time.
    pub events: Vec<Event>,
}

impl Trace {
    /// Checks what holds for every trace.
    #[track_caller]
    pub fn open(path: &Path) -> Self {
        let trace = Self::open_cut_short(path);
        trace.assert_work_follows_its_submit();
        assert_eq!(trace.events.iter().map(Work::outstanding).sum::<i128>(), 0);
        trace
    }

    /// Of a killed app, whose threads' events end at different times.
    #[track_caller]
    pub fn open_cut_short(path: &Path) -> Self {
        let mut events = Vec::new();
        let contents = drawscope_perfetto::read(path, |event| events.push(event)).unwrap();
        events.sort_by_key(Event::order);
        assert_eq!((contents.unreadable_from, contents.lost_events), (None, 0));
        Self { events }
    }

    /// Runs the case traced, which must change nothing for it.
    #[track_caller]
    pub fn of(bench: &Bench, alone: &Run) -> Self {
        Self::with(bench, alone, &[])
    }

    #[track_caller]
    pub fn with(bench: &Bench, alone: &Run, variables: &[(&str, &str)]) -> Self {
        let traced = bench.start_tracing_with(variables, &[]).finish();
        assert!(
            traced.status.success(),
            "trace ended with {}:\n{}",
            traced.status,
            traced.terminal
        );
        traced.assert_undisturbed(alone);
        Self::open(&bench.trace_file())
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Event> {
        self.events.iter().filter(move |event| *event.name == *name)
    }

    pub fn work(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| Work::of(event).is_some())
    }

    pub fn work_in(&self, frame: u64) -> Vec<&Event> {
        self.work().filter(|event| event.number("frame") == Some(frame)).collect()
    }

    /// The names of the frame's slices.
    pub fn titles_in(&self, frame: u64) -> Vec<&str> {
        self.work_in(frame).iter().map(|event| &*event.name).collect()
    }

    /// The capture comes from the tape, so it is an independent account of the same frame.
    #[track_caller]
    pub fn assert_agrees_with(&self, frame: &Frame) {
        let untimed: Vec<_> = self.events.iter().filter_map(Work::untimed).collect();
        assert_eq!(untimed, []);
        let mut work = self.work_in(frame.source.frame_number.unwrap());
        // Each device counts its own frames, and the capture is of the first.
        let device_of = |work: &Event| {
            let mut of_track = self.events.iter().filter(|it| it.track == work.track);
            of_track.find_map(|it| it.number("deviceNumber"))
        };
        let first = device_of(work[0]);
        work.retain(|it| device_of(it) == first);
        let (passes, others): (Vec<&Event>, _) =
            work.iter().partition(|it| it.get("passId").is_some());
        let traced = passes
            .iter()
            .map(|it| ["width", "height"].map(|key| it.number(key).map(|it| it as u32)));
        let captured = frame.passes.iter().filter(|pass| pass.kind == Render);
        assert_eq!(
            traced.collect::<Vec<_>>(),
            captured.map(|it| [it.width, it.height]).collect::<Vec<_>>()
        );
        let is_dispatch =
            |draw: &&Draw| matches!(draw.kind, DrawKind::Dispatch | DrawKind::TraceRays);
        assert_eq!(others.len(), frame.draws.iter().filter(is_dispatch).count());
        let draws: u64 = passes.iter().filter_map(|it| it.number("drawCount")).sum();
        assert_eq!(draws as usize + others.len(), frame.draws.len());
    }

    /// Work on one queue does not overlap, starts after its submit, and the first has its arrow.
    #[track_caller]
    fn assert_work_follows_its_submit(&self) {
        let key = |event: &Event| (event.process_id, event.number("submitId"));
        let mut submits: std::collections::HashMap<_, _> = self
            .named("vkQueueSubmit")
            .map(|it| (key(it), (it.start_ns, it.flows.clone())))
            .collect();
        let mut ends = std::collections::HashMap::new();
        for work in self.work() {
            let (submitted_ns, flows) = submits.get_mut(&key(work)).expect("its submit");
            assert!(work.start_ns >= *submitted_ns, "{work:?} starts before {submitted_ns}");
            assert_eq!(work.flows, std::mem::take(flows), "{work:?}");
            let end_before = ends.insert(work.track, work.start_ns + work.duration_ns().unwrap());
            assert!(end_before.is_none_or(|ns| ns <= work.start_ns), "{work:?} overlaps");
        }
    }
}
