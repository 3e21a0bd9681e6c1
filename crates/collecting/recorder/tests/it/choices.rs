use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use drawscope_capture::{Boundary, Method};
use drawscope_protocol::{Command, Mode};
use drawscope_recorder::{Options, Trigger};

use crate::app::{DRAW_NS, record, with};

#[test]
fn a_loading_screen_gives_way_to_the_scene_after_it() {
    let outcome = record(Options::default(), None, |app| {
        let mut device = app.device("game")?;
        device.frames(25, 3)?;
        device.frames(40, 200)
    });
    let outcome = outcome.unwrap();
    let [(number, 200)] = outcome.captured()[..] else { panic!("{:?}", outcome.captured()) };
    assert!(number > 27);
    let frame = &outcome.frames[0];
    assert_eq!((frame.time.ns(), frame.time.method), (Some(200.0 * DRAW_NS), Some(Method::Survey)));
    assert_eq!((&frame.notes[..], outcome.shortfall), (&[][..], None));
}

#[test]
fn a_first_frame_that_also_bakes_gives_way_to_a_steady_one() {
    let outcome = record(Options::default(), None, |app| {
        let mut device = app.device("game")?;
        device.frames(1, 500)?;
        device.frames(20, 50)
    });
    assert_eq!(outcome.unwrap().captured()[0].1, 50);
}

#[test]
fn an_app_with_one_frame_gives_that_frame_with_one_sample_and_no_interval() {
    let outcome = record(Options::default(), None, |app| app.device("once")?.frames(1, 4)).unwrap();
    assert_eq!(outcome.captured(), [(1, 4)]);
    let frame = &outcome.frames[0];
    assert_eq!(frame.source.name, "once");
    assert_eq!(
        (frame.time.method, frame.time.estimate.unwrap().interval),
        (Some(Method::Timestamp), None)
    );
    assert!(
        frame.notes[0].contains("exited with status 7") && frame.notes[0].contains("--frame 1")
    );
    let time = &frame.draws[0].time;
    assert!(
        time.ns().is_none()
            && time.reason.as_ref().unwrap().contains("shaders of a draw are not known")
    );
}

#[test]
fn the_second_of_two_slow_frames_is_taken_unless_it_does_far_less() {
    for (second, kept) in [(2000, (2, 2000)), (3, (1, 2000))] {
        let outcome = record(Options::default(), None, |app| {
            let mut device = app.device("model")?;
            device.end_frames_with(Boundary::Wait);
            device.frames(1, 2000)?;
            device.frames(1, second)
        });
        assert_eq!(outcome.unwrap().captured(), [kept]);
    }
}

#[test]
fn the_device_that_does_the_work_is_chosen_unless_a_process_is_named() {
    let script = |app: &crate::app::App| {
        let _idle = app.device("probe");
        let (mut launcher, mut game) = (app.device("launcher"), app.device("game"));
        for (device, draws) in [(&mut launcher, 2), (&mut game, 90)] {
            device.as_mut().map_or(Ok(()), |device| device.frames(20, draws))?;
        }
        Ok(())
    };
    let app = |process| {
        record(Options::default(), process, script).unwrap().frames.remove(0).source.app.unwrap()
    };
    assert_eq!(app(None), "game");
    assert_eq!(app(Some("launch")), "launcher");
    let error = record(Options::default(), Some("apps"), script).err().unwrap();
    assert!(
        error.contains("no process named \"apps\"") && error.contains("probe, launcher, game"),
        "{error}"
    );
}

#[test]
fn numbered_frames_are_taken_in_a_row_and_surveyed_from_the_frames_around_them() {
    for first in [1, 40] {
        let options = Options { frames: 3, ..with(Trigger::Frame(first)) };
        let outcome = record(options, None, |app| app.device("game")?.frames(60, 5)).unwrap();
        assert_eq!(outcome.captured(), [(first, 5), (first + 1, 5), (first + 2, 5)]);
        assert!(outcome.frames.iter().all(|frame| frame.time.method == Some(Method::Survey)));
    }
}

#[test]
fn the_app_is_left_alone_until_the_key_and_then_surveyed_before_the_capture() {
    let (key, mut seen) = (Arc::new(AtomicBool::new(false)), None);
    let outcome = record(with(Trigger::Flag(key.clone())), None, |app| {
        let mut device = app.device("game")?;
        device.frames(20, 5)?;
        key.store(true, Ordering::Relaxed);
        seen = Some((device.orders, device.next_command()?));
        device.frames(12, 7)
    });
    assert_eq!(seen, Some(((Mode::Idle, None), Command::Hold)));
    let outcome = outcome.unwrap();
    assert_eq!(outcome.captured(), [(32, 7)]);
    assert_eq!(outcome.frames[0].time.method, Some(Method::Survey));
}

#[test]
fn the_app_is_not_held_until_ten_frames_before_a_numbered_one() {
    let mut orders = Vec::new();
    let outcome = record(with(Trigger::Frame(40)), None, |app| {
        let mut device = app.device("game")?;
        orders.push(device.orders);
        device.frames(29, 5)?;
        orders.push(device.orders);
        device.frames(11, 5)
    });
    assert_eq!(orders, [(Mode::Idle, Some(30)), (Mode::Survey, Some(0))]);
    assert_eq!(outcome.unwrap().captured(), [(40, 5)]);
}

#[test]
fn another_device_is_held_while_one_is_measured() {
    let mut told = None;
    let outcome = record(with(Trigger::Frame(40)), None, |app| {
        let (mut other, mut device) = (app.device("launcher")?, app.device("game")?);
        device.frames(39, 5)?;
        let command = other.next_command()?;
        other.frames(1, 1)?;
        told = Some((command, other.orders));
        device.frames(1, 5)
    });
    assert_eq!(told, Some((Command::Hold, (Mode::Idle, Some(0)))));
    assert_eq!(outcome.unwrap().captured(), [(40, 5)]);
}

#[test]
fn frames_are_numbered_by_presents_even_if_waits_came_first() {
    let outcome = record(with(Trigger::Frame(2)), None, |app| {
        let mut device = app.device("game")?;
        device.end_frames_with(Boundary::Wait);
        device.frames(3, 1)?;
        device.end_frames_with(Boundary::Present);
        device.frames(20, 30)
    });
    assert_eq!(outcome.unwrap().captured(), [(2, 30)]);
}
