//! Work that leaves more behind than its attachments. That the app's results stay the same is the
//! heart of these tests.

use crate::harness::*;

#[test]
fn storage_writes() {
    check("storage_writes", |capture| {
        capture.assert_work(0, &[&[0, 1, 2]]);
        let [draw] = capture.draws();
        let visits = capture.textures(draw)[0];
        assert_eq!(
            (visits.usage, capture.image_name(visits.image_id)),
            (TextureUsage::StorageWrite, "visits")
        );
        assert!(capture.shader(draw, Stage::Fragment).statistics.as_ref().unwrap().writes_storage);
    });
}

#[test]
fn buffer_device_address() {
    // Its buffer is mapped, so putting it back could undo another thread's writes.
    Case { may_be_untimed: true, ..Case::named("buffer_device_address") }.check(|capture| {
        capture.assert_passes(&[Compute, Render]);
        assert!(capture.frame.draws[0].time.ns().is_some());
        assert_eq!(capture.draws_in(1).len(), 3);
        for draw in capture.draws_in(1) {
            let reason = draw.time.reason.as_deref().unwrap();
            assert!(draw.time.estimate.is_none() && reason.contains("device address"), "{reason}");
        }
    });
}

#[test]
fn transform_feedback() {
    check("transform_feedback", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn queries_in_a_pass() {
    check("queries_in_a_pass", |capture| {
        capture.assert_tile_pass(0, &[0, 1, 2]);
        capture.assert_output(0, 0, &[0, 1, 2].repeat(3));
    });
}

/// The passes inside the query cannot be stepped through, but the one after it can.
#[test]
fn query_around_passes() {
    Case { may_be_untimed: true, ..Case::named("query_around_passes") }.check(|capture| {
        let [first, second, last] = capture.draws();
        assert_no_false_counts(first, &[0]);
        assert_no_false_counts(second, &[1]);
        assert!(was_replayed(&last.time), "{:?}", last.time);
        capture.assert_tile_pass(last.pass_id.unwrap(), &[2]);
    });
}

#[test]
fn conditional_rendering() {
    Case { may_be_untimed: true, ..Case::named("conditional_rendering") }.check(|capture| {
        capture.assert_passes(&[Render; 3]);
        capture.assert_fragments(0, &[layers(&[0]), layers(&[])]);
        let [allowed, _, refused_outside, free] = capture.draws();
        assert_no_false_counts(refused_outside, &[]);
        assert!(was_replayed(&allowed.time) && was_replayed(&free.time));
        capture.assert_tile_pass(2, &[3]);
        capture.assert_output(2, 0, &[0, 3].repeat(3));
    });
}

#[test]
fn events() {
    check("events", |capture| {
        capture.assert_passes(&[Compute, Render, Compute]);
        capture.assert_tile_pass(1, &[0, 1, 2]);
        let [first, .., last] = capture.draws::<5>();
        assert_eq!([first, last].map(|one| one.work.compute_invocations), [8, 16].map(Some));
    });
}
