//! A wrong replay is found out, and never reaches the app.

use super::*;

const WRONG: &str = "a replay did not give the app's own results";
const UNVERIFIED: &str = "its replays were not verified";

#[test]
fn hidden_change() {
    let capture = record("hidden_change");
    capture.draws::<4>().into_iter().for_each(|draw| assert_refused(draw, WRONG));
    assert_eq!(tile(&capture, &capture.attachment(0, 1).output, 0), GREEN);
}

#[track_caller]
fn assert_refused_and_green(capture: &Capture) {
    assert_refused(capture.draws::<1>()[0], WRONG);
    assert_eq!(tile(capture, &capture.frame.screenshot, 0), GREEN);
}

#[test]
fn hidden_change_in_samples() {
    assert_refused_and_green(&record("hidden_change_in_samples"));
}

#[test]
fn hidden_change_in_version_2() {
    let app = App::new(&*ZOO, &["hidden_change_in_version_2"]);
    let capture = app.with("MESA_GLES_VERSION_OVERRIDE", "2.0").record(&[]);
    assert_eq!(capture.frame.source.device.api_version.as_deref(), Some("2.0"));
    assert_refused_and_green(&capture);
}

#[test]
fn rare_state() {
    let capture = record("rare_state");
    capture.assert_passes(&[Render; 4]);
    assert_replayed(&capture.frame.draws);
    let causes = ["glTexParameterfv", "glSamplerParameterfv", "glVertexAttribI4i"];
    capture.frame.passes.iter().zip(causes).for_each(|(pass, it)| assert_noted(&pass.notes, it));
}

#[test]
fn invalidated() {
    let capture = record("invalidated");
    assert_replayed(&capture.frame.draws);
    let passes = &capture.frame.passes;
    assert!(!passes[0].notes.iter().any(|it| it.contains(UNVERIFIED)), "{:?}", passes[0].notes);
    assert_noted(&passes[1].notes, UNVERIFIED);
}

#[test]
fn read_surface() {
    let capture = record("read_surface");
    let [cleared, loaded, rebound] = capture.draws();
    assert_replayed(&[cleared.clone(), rebound.clone()]);
    assert_noted(&capture.frame.passes[0].notes, UNVERIFIED);
    assert_eq!(capture.attachment(0, 0).output, None);
    assert_refused(loaded, "reads from another EGL surface");
    let shown = [0, 1, 2, 3].map(|at| tile(&capture, &capture.frame.screenshot, at));
    assert_eq!(shown, [RED, GREEN, GREEN, [0; 4]]);
}

#[test]
fn in_version_2_a_replacement_is_seen_where_the_replays_draw() {
    let app = App::new(&*ZOO, &["version_2"]).with("MESA_GLES_VERSION_OVERRIDE", "2.0");
    let first = app.record(&[]);
    let id = first.shader(&first.frame.draws[0], Stage::Fragment).id;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("white.frag");
    std::fs::write(&file, "void main() { gl_FragColor = vec4(1); }").unwrap();
    let capture = app.record(&["--replace-shader", &format!("{id}={}", file.display())]);
    let tried = capture.frame.experiments.iter().find_map(|it| it.replacement.as_ref()).unwrap();
    assert_noted(&capture.frame.passes[0].notes, "on a framebuffer like its own");
    assert_eq!(tried.difference.unwrap().changed_pixels, 2 * TILE);
}

#[test]
fn left_undefined() {
    let capture = record_as_android("left_undefined");
    assert_replayed(&capture.frame.draws);
    assert_noted(&capture.frame.passes[1].notes, "it leaves some pixels undefined");
    assert_eq!([0, 2].map(|at| tile(&capture, &capture.frame.screenshot, at)), [[0; 4], GREEN]);
}
