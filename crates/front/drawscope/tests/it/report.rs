use std::fs;

use drawscope_capture::*;
use serde_json::Value;

use crate::frames::{counted, save, timed};
use crate::project::Project;

fn read(project: &Project, path: &Value) -> String {
    fs::read_to_string(project.scratch().join(path.as_str().unwrap())).unwrap()
}

/// Imports a frame whose one draw paints every pixel eight times.
fn import_overdrawn(project: &Project) {
    let mut writer = CaptureWriter::create(&project.scratch().join("fog.drawscope")).unwrap();
    let blob = writer.add_blob(&half::f16::from_f32(8.0).to_le_bytes().repeat(16)).unwrap();
    let coverage =
        Pixels { blob, format: "R16_SFLOAT".into(), width: 4, height: 4, slices: 1, mip: 0 };
    let time = timed(8e6, Method::Ablation);
    let scissor = Experiment {
        kind: ExperimentKind::Scissor,
        pass_id: 0,
        api_ids: vec![1],
        saving: time.estimate,
        reason: None,
        changes_other_draws: false,
        replacement: None,
    };
    let mut frame = Frame { experiments: vec![scissor], ..counted("harbour", 1) };
    frame.draws[0] = Draw {
        markers: vec!["Fog".into()],
        time,
        coverage: Some(coverage),
        ..frame.draws[0].clone()
    };
    writer.finish(&frame).unwrap();
    project.ok(&["import", "fog.drawscope"]);
}

#[test]
fn both_files_go_to_the_project_with_a_picture_for_the_finding() {
    let project = Project::new();
    import_overdrawn(&project);
    let finding = &project.rows("SELECT key, advice FROM findings WHERE rank = 1")[0];
    let reported = project.json(&["report"]);
    assert_eq!(reported["html"], project.dir().join("reports/snapshot-1.html").to_str().unwrap());

    let (html, markdown) =
        (read(&project, &reported["html"]), read(&project, &reported["markdown"]));
    assert!(markdown.starts_with("# GPU frame report: harbour\n"), "{markdown}");
    assert!(markdown.contains(finding[1].as_str().unwrap()), "{markdown}");
    let card = html.split("<article").nth(1).unwrap();
    assert!(card.contains(finding[0].as_str().unwrap()) && card.contains("Fog (draw 1)"), "{card}");
    assert!(card.contains("src=\"data:image/png;base64,iVBORw0KGgo"), "{card}");
}

#[test]
fn the_output_path_chooses_the_form() {
    let project = Project::new();
    let capture = save(&project, "outside", &counted("run", 3));
    let reported = project.json(&["report", &capture, "--language", "zh", "-o", "new/报告.md"]);
    assert_eq!((&reported["html"], &reported["snapshot_id"]), (&Value::Null, &Value::Null));
    assert!(read(&project, &reported["markdown"]).contains("GPU 时钟周期: **600**"));

    let before = fs::read(project.scratch().join(&capture)).unwrap();
    assert!(
        project.fails(&["report", &capture, "-o", &capture]).contains("a .html file, a .md file")
    );
    assert_eq!(fs::read(project.scratch().join(&capture)).unwrap(), before);
}

#[test]
fn a_mistake_in_the_thresholds_names_its_line() {
    let project = Project::new();
    import_overdrawn(&project);
    let thresholds = project.dir().join("thresholds.toml");
    fs::write(&thresholds, "[experiments]\nmin_saving_share = 90").unwrap();
    assert!(
        project.fails(&["report"]).contains("thresholds.toml: line 2: min_saving_share must be")
    );
    fs::write(&thresholds, "[experiments]\nmin_saving_share = 0.9").unwrap();
    let markdown = read(&project, &project.json(&["report"])["markdown"]);
    assert!(markdown.contains("Nothing stands out"), "{markdown}");
}

#[test]
fn a_picture_that_fails_is_named_and_the_report_is_still_written() {
    let project = Project::new();
    let mut writer = CaptureWriter::create(&project.scratch().join("cut.drawscope")).unwrap();
    let blob = writer.add_blob(&[0; 4]).unwrap();
    let format = "R8G8B8A8_UNORM".into();
    let screenshot = Some(Pixels { blob, format, width: 64, height: 64, slices: 1, mip: 0 });
    writer.finish(&Frame { screenshot, ..counted("run", 3) }).unwrap();
    let error = project.fails(&["report", "cut.drawscope", "-o", "report.html"]);
    assert!(error.contains("\"pictures\" failed: the frame has no picture"), "{error}");
    let html = read(&project, &"report.html".into());
    assert!(html.contains("the frame has no picture") && html.contains("Costliest draws"));
}
