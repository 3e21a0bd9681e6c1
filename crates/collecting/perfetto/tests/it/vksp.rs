//! A trace that vulkan-shader-profiler wrote. It is kept outside the repository.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use drawscope_perfetto::{find_dispatch, is_trace, read};

fn trace() -> Option<PathBuf> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/vksp/compute.trace");
    if !path.is_file() {
        // Unlike `eprintln!`, this is shown for a test that passes.
        let line = format!("SKIPPED: there is no {}\n", path.display());
        io::stderr().write_all(line.as_bytes()).unwrap();
    }
    path.is_file().then_some(path)
}

#[test]
fn every_packet_slice_and_time_is_read() {
    let Some(trace) = trace() else { return };
    let mut events = Vec::new();
    let contents = read(&trace, |event| events.push(event)).unwrap();
    assert!(is_trace(&trace));
    assert_eq!((contents.packet_count, events.len(), contents.lost_events), (136, 66, 0));
    assert_eq!(contents.process_name(events[0].process_id.unwrap()), Some("compute"));
    let on_gpu = events.iter().filter(|it| it.get("shader_name").is_some());
    let on_gpu: Vec<_> =
        on_gpu.map(|it| (&*it.name, it.start_ns, it.duration_ns().unwrap())).collect();
    assert_eq!(
        on_gpu,
        [
            ("vksp_s0-main-1.1.1", 1664217688714, 6571761),
            ("vksp_s0-main-2.1.1", 1664224300560, 97773),
            ("vksp_s0-main-4.1.1", 1664224450801, 184345),
            ("vksp_s0-main-8.1.1", 1664224679609, 129142),
            ("vksp_s0-main-1.1.1", 1664225164667, 114484),
            ("vksp_s0-main-2.1.1", 1664225359452, 2028987),
            ("vksp_s0-main-4.1.1", 1664227446999, 98425),
            ("vksp_s0-main-8.1.1", 1664227634691, 90218),
        ]
    );
}

#[test]
fn a_dispatch_comes_with_its_shader_and_its_own_recording() {
    let Some(trace) = trace() else { return };
    let dispatch = find_dispatch(&trace, 5, None).unwrap();
    let gpu = dispatch.gpu.as_ref().unwrap();
    assert_eq!(
        (dispatch.call.number("groupCountX"), gpu.text("shader")),
        (Some(2), Some("vksp_s0"))
    );
    assert!(
        dispatch.call.start_ns < gpu.start_ns && gpu.start_ns - dispatch.call.start_ns < 1_000_000
    );
    assert_eq!(dispatch.shader("vksp_s0").text.unwrap().len(), 3 * 1024 + 359);
    let pushes: Vec<_> = dispatch.history.iter().filter_map(|it| it.hex("pValues")).collect();
    assert_eq!(pushes, [[5, 0, 0, 0], [6, 0, 0, 0]]);

    let error = find_dispatch(&trace, 8, None).unwrap_err().to_string();
    assert!(
        error.ends_with("no dispatch with the dispatchId 8: its dispatches go from 0 to 7"),
        "{error}"
    );
}
