use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use drawscope_capture::Boundary;
use drawscope_protocol::Event;
use drawscope_recorder::{Options, Trigger};

use crate::app::{record, with};

const FATE: &str = "game ended (sh, which started it, exited with status 7)";

#[test]
fn an_app_that_ends_early_is_told_apart_by_how_far_it_came() {
    let error = record(with(Trigger::Frame(9)), None, |app| app.device("game")?.frames(4, 1));
    assert_eq!(
        error.err().unwrap(),
        format!("{FATE}: the app never reached frame 9; its last was frame 4.")
    );
    let error = record(Options::default(), None, |app| app.device("game").map(drop));
    assert!(error.err().unwrap().contains("created a Vulkan device but finished no frame"));
}

#[test]
fn too_few_frames_are_kept_and_counted() {
    let options = Options { frames: 5, ..with(Trigger::Frame(3)) };
    let outcome = record(options, None, |app| app.device("game")?.frames(4, 1)).unwrap();
    assert_eq!(outcome.captured(), [(3, 1), (4, 1)]);
    assert_eq!(outcome.shortfall.unwrap(), format!("only 2 of 5 frames were captured: {FATE}"));
}

#[test]
fn a_frame_that_is_cut_off_is_kept_as_partial_with_the_cause() {
    for (last_word, cause) in [(None, FATE), (Some("the device was lost"), "the device was lost")] {
        let outcome = record(with(Trigger::Frame(3)), None, |app| {
            let mut device = app.device("game")?;
            device.frames(2, 6)?;
            device.pass(6)?;
            last_word.map_or(Ok(()), |cause| device.send(Event::Failed(cause.to_owned())))
        });
        let outcome = outcome.unwrap();
        assert_eq!(outcome.captured(), [(3, 6)]);
        assert_eq!(outcome.frames[0].partial, Some(format!("the frame never ended: {cause}")));
        assert_eq!(outcome.shortfall, outcome.frames[0].partial);
    }
}

#[test]
fn an_endless_app_is_given_up_at_the_timeout_or_an_interrupt() {
    let options =
        Options { timeout: Some(Duration::from_secs(1)), ..with(Trigger::Frame(u64::MAX)) };
    let error = record(options, None, |app| app.device("game")?.frames(u32::MAX, 1)).err().unwrap();
    assert!(error.starts_with("timed out after 1 s"), "{error}");

    let options = with(Trigger::Flag(Arc::default()));
    let cancel = Arc::clone(&options.cancel);
    let error = record(options, None, |app| {
        let mut device = app.device("game")?;
        cancel.store(true, Ordering::Relaxed);
        device.frames(u32::MAX, 1)
    });
    assert!(error.err().unwrap().contains("interrupted"));
}

#[test]
fn a_numbered_frame_that_went_by_is_not_waited_for() {
    let error = record(with(Trigger::Frame(1)), None, |app| {
        let mut device = app.device("game")?;
        device.end_frames_with(Boundary::Wait);
        device.frames(1, 1)?;
        device.end_frames_with(Boundary::Present);
        device.frames(u32::MAX, 30)
    });
    assert!(error.err().unwrap().starts_with("nothing was captured: frame 1"));
}
