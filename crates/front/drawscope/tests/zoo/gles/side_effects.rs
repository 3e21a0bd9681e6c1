//! What an app would notice if its work ran twice, or the layer left a trace.

use super::*;

#[test]
fn compute() {
    let capture = record("compute");
    capture.assert_passes(&[Compute, Render]);
    assert_replayed(&capture.frame.draws);
    let [dispatch, draw] = capture.draws();
    assert_eq!(
        (dispatch.arguments.group_count, dispatch.work.compute_invocations),
        (Some([3, 1, 1]), Some(6))
    );
    // Two frames have added 10 before the dispatch, and three before the draw.
    let first_texel = |draw| capture.blob(&capture.textures(draw)[0].levels[0].blob)[0];
    assert_eq!([dispatch, draw].map(first_texel), [20, 30]);
    assert_eq!(capture.textures(dispatch)[0].usage, TextureUsage::StorageWrite);
}

#[test]
fn queries() {
    let capture = record("queries");
    assert_eq!(capture.run.said("result timed"), ["true hidden 0 primitives 2"; 5]);
    assert_replayed(&capture.frame.draws[..2]);
    assert_refused(capture.draws::<3>()[2], "a query of the app's own");
    assert!(capture.frame.passes[1].time.ns().is_some(), "the pass is timed as it runs");
}

#[test]
fn errors() {
    let capture = record("errors");
    assert_replayed(&capture.frame.draws);
    assert_eq!(capture.run.said("result message").len(), 10);
    let errors = capture.run.said("result errors");
    assert_eq!(errors.iter().filter(|line| line.starts_with("[1281, 0]")).count(), 5);
}

#[test]
fn transform_feedback() {
    let capture = record("transform_feedback");
    assert_replayed(&capture.frame.draws[..1]);
    assert_refused(capture.draws::<2>()[1], "transform feedback");
}

#[test]
fn deleted_while_in_use() {
    let capture = record("deleted_while_in_use");
    assert_replayed(&capture.frame.draws);
    assert_eq!(capture.run.said("result deleted"), ["1"; 5]);
    assert_eq!(capture.run.said("result exists"), ["false"]);
}
