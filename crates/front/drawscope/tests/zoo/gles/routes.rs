//! The ways in which an app reaches the driver, and the kinds of context.

use super::*;

#[track_caller]
fn assert_two_tiles(capture: &Capture) {
    assert_eq!(capture.frame.source.api, Some(Api::Gles));
    capture.assert_passes(&[Render]);
    assert_eq!(capture.draws::<2>().map(|draw| draw.call.name.as_str()), ["glDrawArrays"; 2]);
    assert_replayed(&capture.frame.draws);
    let shown = [0, 1, 2].map(|at| tile(capture, &capture.frame.screenshot, at));
    assert_eq!(shown, [RED, [0; 4], GREEN]);
}

#[test]
fn proc_address() {
    let capture = record("proc_address");
    assert_two_tiles(&capture);
    assert_eq!(capture.frame.source.boundary, Some(Boundary::Present));
    assert_eq!(samples_passed(&capture), [Some(TILE); 2]);
    let [_, second] = capture.draws();
    assert_eq!(second.call.parameters, "mode: GL_TRIANGLE_STRIP, first: 0, count: 4");
    let names: Vec<&str> = second.state_calls.iter().map(|call| call.name.as_str()).collect();
    assert_eq!(names, ["glUseProgram", "glUniform2f", "glUniform4fv"]);
    let source = capture.shader(second, Stage::Fragment).code_in(Language::Glsl).unwrap();
    assert!(capture.blob(source).ends_with(b"gl_FragColor = tint; }"));
}

#[test]
fn dlsym() {
    assert_two_tiles(&record("dlsym"));
}

#[test]
fn dlsym_next() {
    assert_two_tiles(&record("dlsym_next"));
}

#[test]
fn linked() {
    let folder = tempfile::tempdir().unwrap();
    let (program, mut compile) = (folder.path().join("linked"), Command::new("cc"));
    compile
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../zoo-gles/linked.c"))
        .arg("-o")
        .arg(&program);
    assert!(compile.args(["-l:libEGL.so.1", "-l:libGLESv2.so.2"]).status().unwrap().success());
    let capture = App::new(&program, &[]).record(&[]);
    assert_eq!(capture.run.said("result"), ["ffff00ff"; 5]);
    assert_eq!(samples_passed(&capture), [Some(16)]);
}

#[test]
fn android_loader() {
    assert_two_tiles(&record_as_android("android_loader"));
}

#[test]
fn no_surface() {
    let capture = record("no_surface");
    assert_two_tiles(&capture);
    assert_eq!(capture.frame.source.boundary, Some(Boundary::Wait));
}

#[test]
fn version_2() {
    let capture =
        App::new(&*ZOO, &["version_2"]).with("MESA_GLES_VERSION_OVERRIDE", "2.0").record(&[]);
    assert_two_tiles(&capture);
    assert_eq!(capture.frame.source.device.api_version.as_deref(), Some("2.0"));
    assert_eq!(capture.uniform(capture.draws::<2>()[1], "tint"), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn shared_contexts() {
    let capture = record("shared_contexts");
    assert_eq!(capture.frame.passes.iter().map(|pass| pass.queue).collect::<Vec<_>>(), [1, 0]);
    assert_replayed(&capture.frame.draws);
    let sampled = capture.textures(capture.draws::<2>()[1])[0];
    assert_eq!(Some(sampled.image_id), capture.attachment(0, 0).image_id);
    assert_eq!(tile(&capture, &capture.frame.screenshot, 1), [0, 0, 255, 255]);
}

#[test]
fn an_api_that_the_app_does_not_use_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (_, run) =
        App::new(&*ZOO, &["dlsym"]).run_recorded(&["--api", "vulkan"], &[], folder.path());
    assert_eq!(run.status.code(), Some(2));
    assert!(run.log.contains("never used Vulkan, which --api asks for"), "{}", run.log);
}

/// The layer is in every process that the app starts.
#[test]
fn dlsym_finds_no_driver_that_is_not_there() {
    let script = "import ctypes; own = ctypes.CDLL(None); print('result', hasattr(own, 'glClear'), hasattr(own, 'puts'))";
    let folder = tempfile::tempdir().unwrap();
    let (_, run) = App::new("python3", &["-c", script]).run_recorded(&[], &[], folder.path());
    assert_eq!(run.said("result"), ["False True"], "{}", run.log);
}

#[test]
fn on_mesas_zink_one_side_is_recorded_and_named() {
    let app = App::new(&*ZOO, &["proc_address"]).with("LIBGL_ALWAYS_SOFTWARE", "1");
    let app = app.with("MESA_LOADER_DRIVER_OVERRIDE", "zink").with("GALLIUM_DRIVER", "zink");
    let chosen = app.record(&["--api", "gles"]);
    assert_two_tiles(&chosen);
    assert_noted(&chosen.frame.notes, "through zink; this is the OpenGL ES side");
    let plain = app.record(&[]);
    assert_eq!(plain.frame.source.api, Some(Api::Vulkan));
    assert_noted(&plain.frame.notes, "through zink; this is the Vulkan side");
}
