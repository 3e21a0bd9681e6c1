//! Experiments and replacements on the demo. Its figures are for `cargo xtask bench gles` to judge.

use super::*;

fn demo() -> App {
    App::new(
        &*DEMO,
        &["--height", "72", "--frames", "5", "--checksum", "--fix", "texture,geometry"],
    )
}

fn named<'a>(capture: &'a Capture, name: &str) -> &'a Draw {
    capture
        .frame
        .draws
        .iter()
        .find(|draw| draw.markers.last().is_some_and(|it| it == name))
        .unwrap()
}

#[test]
fn the_demo_is_captured_whole_and_its_rewritten_shaders_compile() {
    let capture = demo().record(&["--measure-for", "3"]);
    assert_eq!([0, 1].map(|pass| capture.draws_in(pass).len()), [19, 5]);
    assert_replayed(&capture.frame.draws);
    assert!(samples_passed(&capture).iter().all(|count| *count > Some(0)));
    assert!(!capture.frame.experiments.is_empty());
    for reason in capture.frame.experiments.iter().filter_map(|it| it.reason.as_ref()) {
        assert!(
            reason.contains("samples no texture") || reason.contains("time allowed"),
            "{reason}"
        );
    }
}

#[test]
fn a_users_glsl_replaces_a_shader_or_is_refused_with_the_cause() {
    let first = demo().record(&[]);
    let id = first.shader(named(&first, "Lake"), Stage::Fragment).id;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("water.frag");
    let flags = ["--replace-shader", &format!("{id}={}", file.display())];
    let shader = |body: &str| {
        format!("\u{feff}#version 300 es\r\nprecision highp float; out vec4 colour;\r\n{body}")
    };

    std::fs::write(&file, shader("uniform vec4 tint; void main() { colour = tint.bgra; }"))
        .unwrap();
    let capture = demo().record(&flags);
    let tried =
        capture.frame.experiments.iter().find(|it| it.kind == ExperimentKind::Replace).unwrap();
    assert_eq!(tried.api_ids, [named(&capture, "Lake").api_id()]);
    assert!(tried.saving.is_some(), "{:?}", tried.reason);
    let changed = tried.replacement.as_ref().unwrap().difference.unwrap().changed_pixels;
    assert!(
        (1..=named(&capture, "Lake").work.samples_passed.unwrap()).contains(&changed),
        "{changed}"
    );

    for (body, cause) in [
        ("void main() { colour = nothing; }", "the fragment shader does not compile"),
        ("uniform vec4 other; void main() { colour = other; }", "the original has no other"),
    ] {
        std::fs::write(&file, shader(body)).unwrap();
        let (_, run) = demo().run_recorded(&flags, &[], tempfile::tempdir().unwrap().path());
        assert_eq!(run.status.code(), Some(2));
        assert!(run.log.contains(cause), "{}", run.log);
    }
}
