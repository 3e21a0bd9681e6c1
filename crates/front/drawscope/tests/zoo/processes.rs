//! Processes that start others, and that end badly.

use crate::harness::*;

#[test]
fn child_process() {
    check("child_process", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

/// The captured frame is also the last.
#[test]
fn exit_without_cleanup() {
    Case { frames: Some(3), ..Case::named("exit_without_cleanup") }
        .check(|capture| capture.assert_scene(&[&[0], &[1, 2]]));
}

/// What was captured before the crash is kept, and marked as a part.
#[test]
fn crash() {
    Case::named("crash").on_each_driver(|bench, alone| {
        assert_eq!((alone.status.code(), alone.said("frame")), (None, vec!["1", "2", "3"]));
        let capture = Capture::open(bench, bench.start_recording(&[]).finish());
        capture.run.assert_no_complaints_but(&alone.complaints());
        let why = capture.frame.partial.as_deref().expect("the capture is marked as partial");
        assert!(why.contains("SIGABRT"), "{why}");
        capture.assert_passes(&[Render]);
        capture.assert_tile_pass(0, &[0]);
    });
}

/// The host is killed in the captured frame: while the layer serves it, or else at the app's gate.
#[test]
fn host_killed() {
    Case::named("host_killed").on_each_driver(|bench, alone| {
        let gate = bench.folder.join("gate");
        let mut record = bench.start_recording(&["--gate".as_ref(), &gate]);
        record.wait_for_line("frame 3");
        std::thread::sleep(std::time::Duration::from_millis(50));
        record.child.kill().unwrap();
        std::fs::write(gate, "").unwrap();
        let recorded = record.finish();
        assert_eq!(recorded.status.code(), None, "record ended by itself:\n{}", recorded.terminal);
        recorded.assert_undisturbed(alone);
        assert!(!bench.capture_file().exists(), "a capture that is not whole was left behind");
    });
}

/// The app hears of the loss as it would alone, and so does the user.
#[test]
fn device_loss() {
    // A validation layer is not told that work ended when the device was lost, so it objects to
    // all cleaning up.
    Case { skips_validation: true, ..Case::named("device_loss") }.on_each_driver(|bench, alone| {
        assert_eq!(alone.said("result"), ["ERROR_DEVICE_LOST"]);
        let recorded = bench.start_recording(&[]).finish();
        recorded.assert_undisturbed(alone);
        assert_eq!(recorded.status.code(), Some(2), "{}", recorded.terminal);
        assert!(recorded.terminal.to_lowercase().contains("lost"), "{}", recorded.terminal);
        if bench.capture_file().exists() {
            assert!(Capture::open(bench, recorded).frame.partial.is_some());
        }
    });
}
