//! The shapes of a submit, and what it waits for.

use crate::harness::*;

#[test]
fn queue_submit2() {
    check("queue_submit2", |capture| capture.assert_scene(&[&[0], &[1, 2]]));
}

#[test]
fn empty_and_batched_submits() {
    check("empty_and_batched_submits", |capture| capture.assert_scene(&[&[0], &[1, 2]]));
}

/// The submit cannot be stepped through, so its pass is timed in passing and its draws say why.
#[test]
fn timeline_wait_before_signal() {
    Case { may_be_untimed: true, ..Case::named("timeline_wait_before_signal") }.check(|capture| {
        capture.assert_passes(&[Render]);
        for (tile, draw) in (0..).zip(capture.draws::<3>()) {
            assert_eq!(direct(draw), [6, 1, 6 * tile, 0].map(Some));
            assert_no_false_counts(draw, &[tile]);
        }
    });
}
