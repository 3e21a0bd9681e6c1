//! Which timers are trusted, and what the app's own timers see.

use super::*;

const A_MINUTE_NS: f64 = 60e9;

#[track_caller]
fn assert_timer_used(capture: &Capture) {
    let notes = &capture.frame.notes;
    assert!(!notes.iter().any(|it| it.contains("timer cannot be used")), "{notes:?}");
}

#[test]
fn honest_timer() {
    let capture = record_as_android("honest_timer");
    assert_timer_used(&capture);
    assert_replayed(&capture.frame.draws);
}

#[test]
fn slow_timer() {
    let capture = record_as_android("slow_timer");
    assert_noted(
        &capture.frame.notes,
        "by the wall clock, since the GPU's timer cannot be used: it saw",
    );
    assert_replayed(&capture.frame.draws);
    assert_eq!(capture.frame.passes[0].time.method, Some(Method::Replay));
}

#[test]
fn often_disjoint() {
    let capture = record_as_android("often_disjoint");
    assert_timer_used(&capture);
    assert_replayed(&capture.frame.draws);
    let pass = &capture.frame.passes[0];
    assert!(pass.time.ns().is_some(), "{:?}", pass.time);
    let times =
        capture.frame.draws.iter().map(|draw| &draw.time).chain([&pass.time, &pass.overhead]);
    for estimate in times.filter_map(|time| time.estimate) {
        let most = estimate.interval.map_or(estimate.ns, |it| it.high_ns.max(-it.low_ns));
        assert!(most.abs() < A_MINUTE_NS, "{estimate:?}");
    }
}

#[test]
fn always_disjoint() {
    let capture = record_as_android("always_disjoint");
    capture.frame.draws.iter().for_each(|draw| assert_refused(draw, "disjoint in every attempt"));
    assert_eq!((capture.frame.draws.len(), capture.frame.time.ns()), (2, None));
}

#[test]
fn own_timer() {
    let capture = record_as_android("own_timer");
    assert_eq!(capture.run.said("result ticks"), ["2"; 5]);
    assert_replayed(&capture.frame.draws);
    // Its timestamps span the captured frame's replays, and it is told so.
    let flags = capture.run.said("disjoint");
    assert_eq!([flags[1], flags[2], flags[4]], ["0", "1", "0"]);
}
