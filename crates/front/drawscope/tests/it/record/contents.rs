use std::fs;

use drawscope_capture::{BlobSource, ExperimentKind, Frame, Method, PassKind, Stage};

use super::{CARDS, VALLEY, open, record};
use crate::project::Project;

fn fragment_shader(frame: &Frame) -> u64 {
    frame.shaders.iter().find(|shader| shader.stage == Stage::Fragment).unwrap().id
}

#[test]
fn a_game_frame_holds_every_draw_with_what_it_uses() {
    let project = Project::new();
    let described = project.ok(&[&VALLEY[1..], &["--describe"]].concat());
    let described: Vec<serde_json::Value> = serde_json::from_str(&described).unwrap();
    project.ok(&record("--frame 6 --measure-for 2 -o frame", VALLEY, ""));
    let (frame, capture) = open(&project, "frame");

    let names: Vec<&str> =
        frame.draws.iter().map(|draw| draw.markers.last().unwrap().as_str()).collect();
    assert_eq!(
        names,
        described.iter().map(|draw| draw["name"].as_str().unwrap()).collect::<Vec<_>>()
    );
    let passes_ns: f64 = frame.passes.iter().filter_map(|pass| pass.time.ns()).sum();
    assert!((frame.time.ns().unwrap() / passes_ns - 1.0).abs() < 1e-9);
    for draw in &frame.draws {
        assert!(
            draw.time.ns().map_or(draw.time.reason.is_some(), |ns| ns != 0.0),
            "{:?}",
            draw.time
        );
        assert!(
            draw.work.vertices.or(draw.work.compute_invocations).is_some(),
            "{:?}",
            draw.markers
        );
        assert_eq!(draw.notes, [""; 0]);
        if let (Some(mesh), Some(indices)) = (draw.mesh, draw.arguments.index_count) {
            let statistics = frame.meshes[mesh as usize].statistics.unwrap();
            assert_eq!(statistics.face_count, u64::from(indices / 3), "{:?}", draw.markers);
        }
    }
    for pass in frame.passes.iter().filter(|pass| pass.kind == PassKind::Render) {
        assert!(
            pass.overdraw.is_some() && pass.attachments.iter().any(|it| it.output.is_some()),
            "{pass:?}"
        );
    }
    assert!(frame.draws.iter().any(|draw| !draw.uniforms.is_empty()));
    assert!(frame.textures.len() > 3);
    for texture in &frame.textures {
        assert_eq!(texture.levels.len() as u32, texture.view.as_ref().unwrap().mips, "{texture:?}");
    }

    // The screenshot is the picture that the app itself reads back.
    let checksums = project.ok(&[&VALLEY[1..], &["--checksum", "--frames", "6"]].concat());
    let screenshot = frame.screenshot.unwrap();
    assert_eq!(capture.blob(&screenshot.blob).unwrap().len(), 160 * 96 * 4);
    assert!(checksums.contains(screenshot.blob.as_str()), "{checksums}");
}

#[test]
fn a_size_limit_drops_pictures_before_meshes_and_says_so() {
    let project = Project::new();
    let output = project.run(&record("--frame 2 --max-size 12M -o frame", VALLEY, ""), 0);
    assert!(String::from_utf8_lossy(&output.stderr).contains("--max-size"));
    assert!(fs::metadata(project.scratch().join("frame")).unwrap().len() < 12 << 20);
    let (frame, _) = open(&project, "frame");
    assert!(
        frame.notes.iter().any(|note| note.contains("size limit of 12.0 MiB")),
        "{:?}",
        frame.notes
    );
    assert!(
        frame.textures.iter().any(|it| (it.levels.len() as u32) < it.view.as_ref().unwrap().mips)
    );
    assert!(frame.meshes.iter().flat_map(|mesh| &mesh.streams).all(|stream| stream.data.is_some()));
    assert!(frame.screenshot.is_some());
}

#[test]
fn a_shader_named_in_one_recording_is_replaced_in_the_next() {
    let project = Project::new();
    project.ok(&record("--frame 2 -o before", CARDS, ""));
    let (before, capture) = open(&project, "before");
    let id = fragment_shader(&before);
    let code = &before.shaders.iter().find(|shader| shader.id == id).unwrap().code[0];
    let red =
        "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1, 0, 0, 1); }\n";
    fs::write(project.scratch().join("same.spv"), capture.blob(&code.blob).unwrap()).unwrap();
    fs::write(project.scratch().join("red.frag"), red).unwrap();
    fs::write(project.scratch().join("broken.frag"), red.replace("c =", "d =")).unwrap();

    for (file, changes_pixels) in [("same.spv", false), ("red.frag", true)] {
        project.ok(&record(&format!("--frame 2 -o after --replace-shader {id}={file}"), CARDS, ""));
        let (after, _) = open(&project, "after");
        let experiment =
            after.experiments.iter().find(|it| it.kind == ExperimentKind::Replace).unwrap();
        let difference = experiment.replacement.as_ref().unwrap().difference.unwrap();
        assert_eq!((experiment.api_ids.len(), difference.pixels), (40, 192 * 128));
        assert_eq!(difference.changed_pixels > 0, changes_pixels);
        assert!(experiment.saving.unwrap().interval.is_some());
        assert_eq!(after.screenshot, before.screenshot, "the app itself keeps its own shader");
    }
    for (flag, cause) in
        [(format!("{id}=broken.frag"), "does not compile"), ("7=red.frag".to_owned(), "no draw")]
    {
        let message =
            project.fails(&record(&format!("--frame 2 --replace-shader {flag}"), CARDS, ""));
        assert!(message.contains("was not replaced") && message.contains(cause), "{message}");
    }
}

#[test]
fn costly_draws_get_experiments_and_coverage() {
    let project = Project::new();
    project.ok(&record("--frame 6 --measure-for 10 -o frame", CARDS, "--load 16"));
    let (frame, _) = open(&project, "frame");
    assert!(frame.draws.iter().any(|draw| draw.time.method == Some(Method::Ablation)));
    assert!(frame.draws.iter().any(|draw| draw.coverage.is_some()));
    let first = &frame.experiments[..4];
    let ran: Vec<_> = first.iter().map(|it| (it.kind.as_str(), it.saving.is_some())).collect();
    assert_eq!(
        ran,
        [("remove", true), ("scissor", true), ("flat_shader", true), ("one_texel", false)]
    );
    assert!(first[3].reason.is_some() && first.iter().all(|it| !it.changes_other_draws));
}

#[test]
fn the_demo_records_itself_and_prints_what_top_prints() {
    let project = Project::new();
    let printed = project.ok(&["demo", "--no-serve", "--measure-for", "1"]);
    assert!(printed.contains("demo, frame 12") && printed.contains("Findings"), "{printed}");
    assert_eq!(printed, project.ok(&["top"]));
}
