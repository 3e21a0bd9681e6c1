//! What the writer writes, the reader reads.

use std::io::Write;
use std::path::Path;

use drawscope_perfetto::{
    Contents, Event, Kind, Name, Sequence, Shaders, TraceFile, Track, is_trace, read,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn events_of(bytes: &[u8]) -> Result<(Vec<Event>, Contents), String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    events_in(file.path())
}

fn events_in(path: &Path) -> Result<(Vec<Event>, Contents), String> {
    let mut events = Vec::new();
    let contents = read(path, |event| events.push(event)).map_err(|error| error.to_string())?;
    Ok((events, contents))
}

fn sample() -> Sequence {
    let (mut out, queue, heat) = (Sequence::new("test"), Track::unique(), Track::unique());
    out.snapshot_clocks();
    out.describe_process("app");
    out.describe_thread(7, Some("main"));
    out.describe_track(queue, Some(Track::of_process()), "queue");
    out.describe_counter(heat, None, "heat", "°C");
    out.begin(Track::OWN_THREAD, 100, "submit").uint("count", 2u32).flow(9);
    out.instant(Track::OWN_THREAD, 110, "detail")
        .int("signed", -3)
        .double("real", 0.5)
        .hex("raw", &[0, 0xab]);
    out.end(Track::OWN_THREAD, 150);
    out.begin(queue, 200, Name::Text("work")).pointer("object", u64::MAX).end_flow(9);
    out.end(queue, 260);
    out.counter(heat, 300, 41.5);
    out.begin(Track::OWN_THREAD, 400, "submit");
    out
}

#[test]
fn slices_flows_and_counters_come_back() {
    let (events, contents) = events_of(sample().bytes()).unwrap();
    let outline: Vec<_> = events.iter().map(|it| (&*it.name, it.start_ns, it.kind)).collect();
    let slice = |duration_ns| Kind::Slice { duration_ns };
    assert_eq!(
        outline,
        [
            ("detail", 110, Kind::Instant),
            ("submit", 100, slice(50)),
            ("work", 200, slice(60)),
            ("", 300, Kind::Sample(41.5)),
            ("submit", 400, Kind::Unfinished),
        ]
    );
    assert_eq!(events[0].number("signed"), Some(-3i64 as u64));
    assert_eq!((events[0].double("real"), events[0].text("raw")), (Some(0.5), Some("00ab")));
    assert_eq!((&events[1].flows, &events[2].flows), (&vec![9], &vec![9]));
    assert_eq!(events[2].number("object"), Some(u64::MAX));
    assert_eq!(events[2].process_id, Some(std::process::id()));
    assert_eq!(contents.process_name(std::process::id()), Some("app"));
    assert_eq!(contents.tracks[&events[1].track].thread_id, Some(7));
    assert_eq!(contents.tracks[&events[3].track].unit.as_deref(), Some("°C"));
    assert_eq!((contents.unreadable_from, contents.lost_events), (None, 0));
}

#[test]
fn a_trace_that_is_cut_off_gives_its_start_and_says_so() {
    let whole = sample();
    let (events, contents) = events_of(&whole.bytes()[..whole.bytes().len() - 1]).unwrap();
    assert_eq!(events.len(), 4);
    let (_, rest) =
        events_of(&whole.bytes()[..contents.unreadable_from.unwrap() as usize]).unwrap();
    assert_eq!((rest.unreadable_from, rest.packet_count), (None, contents.packet_count));
}

#[test]
fn events_whose_names_were_overwritten_are_counted_as_lost() {
    let mut out = sample();
    out.clear();
    out.instant(Track::OWN_THREAD, 500, "detail");
    out.restart();
    out.instant(Track::OWN_THREAD, 600, "detail");
    let (events, contents) = events_of(out.bytes()).unwrap();
    assert_eq!((events.len(), &*events[0].name, contents.lost_events), (1, "detail", 1));
}

#[test]
fn a_gzipped_trace_reads_the_same() {
    let plain = sample();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(plain.bytes()).unwrap();
    assert_eq!(
        events_of(&packed.finish().unwrap()).unwrap().0,
        events_of(plain.bytes()).unwrap().0
    );
}

#[test]
fn other_files_are_no_traces() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in ["", "ID,Name\n1,a\n", "\n\n\nID,Name\n1,draw\n", "\n{\"draws\": []}"] {
        std::fs::write(file.path(), text).unwrap();
        assert!(!is_trace(file.path()), "{text:?}");
        assert!(events_in(file.path()).unwrap_err().contains("is not a Perfetto trace"));
    }
}

#[test]
fn a_shader_that_lacks_a_block_has_no_text() {
    let mut out = Sequence::new("test");
    for (shader, text) in [("whole", "a"), ("whole", "b"), ("part", "a")] {
        let mut block = out.instant(Track::OWN_THREAD, 1, "vkCreateShaderModule-text");
        block.text("shader", shader).text("text", text).uint("blockCount", 2u32);
    }
    let mut shaders = Shaders::default();
    events_of(out.bytes()).unwrap().0.iter().for_each(|event| shaders.add(event));
    assert_eq!(shaders.get(None, "whole").text.as_deref(), Some("ab"));
    assert_eq!(shaders.get(None, "part").text, None);
}

#[cfg(unix)]
#[test]
fn a_file_is_emptied_unless_it_is_being_traced_into() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let trace_into = || {
        let file = TraceFile::create(&path).unwrap();
        file.append(&mut sample()).unwrap();
        file
    };
    let both = [trace_into(), trace_into()];
    assert_eq!(events_in(&path).unwrap().0.len(), 10);
    drop(both);
    trace_into();
    assert_eq!(events_in(&path).unwrap().0.len(), 5);
}

#[cfg(unix)]
#[test]
fn an_earlier_file_is_set_aside_unless_it_is_being_traced_into() {
    let folder = tempfile::tempdir().unwrap();
    let [link, path] = ["link", "t"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink(&path, &link).unwrap();
    let trace_into = || {
        let (file, earlier) = TraceFile::create_keeping_earlier(&link).unwrap();
        file.append(&mut sample()).unwrap();
        (file, earlier.map(|it| it.file_name().unwrap().to_str().unwrap().to_owned()))
    };
    let together = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(trace_into)).map(|it| it.join().unwrap())
    });
    assert_eq!(events_in(&path).unwrap().0.len(), 40);
    assert!(together.into_iter().all(|(_, earlier)| earlier.is_none()));
    assert_eq!(trace_into().1.as_deref(), Some("t.1"));
    assert_eq!(trace_into().1.as_deref(), Some("t.2"));
    let count = |name| events_in(&folder.path().join(name)).unwrap().0.len();
    assert_eq!(["t.1", "t.2", "t"].map(count), [40, 5, 5]);
    assert!(link.is_symlink());
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_number_and_any_length_of_text_come_back(number: u64, shift in 0..64, length in 16_300..16_400usize, times in 0..3usize) {
        let (mut out, text) = (Sequence::new("test"), "x".repeat(length * times));
        out.instant(Track(number | 1), number >> shift, "event").uint("n", number >> shift).text("t", &text);
        let (events, _) = events_of(out.bytes()).unwrap();
        prop_assert_eq!((events[0].track, events[0].start_ns), (number | 1, number >> shift));
        prop_assert_eq!((events[0].number("n"), events[0].text("t")), (Some(number >> shift), Some(&*text)));
    }

    #[test]
    fn a_changed_byte_causes_no_panic_and_no_flood_of_events(place: prop::sample::Index, byte: u8) {
        let mut bytes = sample().bytes().to_vec();
        *place.get_mut(&mut bytes) = byte;
        // An end may turn into an event of its own.
        prop_assert!(events_of(&bytes).map_or(0, |(events, _)| events.len()) <= 6);
    }
}
