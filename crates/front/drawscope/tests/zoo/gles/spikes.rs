//! `record --on-spike` keeps a slow frame's own work, and names what was different.

use std::collections::BTreeMap;

use serde_json::Value;

use super::*;

const PLANTED: [u64; 4] = [20, 30, 40, 50];

struct Spike {
    frame: Frame,
    /// The greatest cause.
    kind: String,
    text: String,
    /// How often the app says that it did the slow thing.
    repeats: usize,
}

/// A loaded machine has spikes of its own, which may take the place of a planted one.
fn watch() -> Vec<(u64, Spike)> {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept");
    std::fs::create_dir(&kept).unwrap();
    let mut record = Command::new(drawscope());
    record.arg("--project-dir").arg(folder.path().join("project"));
    record.args(["--json", "record", "--on-spike", "400", "--frames", "20", "-o"]);
    record.arg(kept.join("frame")).arg("--").arg(&*ZOO).arg("spikes");
    let output = record.env("EGL_PLATFORM", "surfaceless").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    println!("{said}");
    let snapshots: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let spike = |frame: Frame| {
        let number = frame.source.frame_number?;
        let account = snapshots.iter().find(|it| it["spike"]["frame_number"] == number)?;
        let cause = |field: &str| Some(account["spike"]["causes"][0][field].as_str()?.to_owned());
        let repeats = said.split_once(&format!("repeats {number} "))?.1.lines().next()?;
        let (kind, text, repeats) = (cause("kind")?, cause("text")?, repeats.parse().ok()?);
        Some((number, Spike { frame, kind, text, repeats }))
    };
    let files = kept.read_dir().unwrap().map(|it| it.unwrap().path());
    let frames = files.map(|path| CaptureReader::open(&path).unwrap().frame().unwrap());
    frames.filter(|it| it.pacing.is_some_and(|it| it.is_spike)).filter_map(spike).collect()
}

#[track_caller]
fn assert_cause(spike: &Spike, kind: &str, words: &[&str]) {
    assert_eq!(spike.kind, kind, "{}", spike.text);
    assert!(words.iter().all(|it| spike.text.contains(it)), "{}", spike.text);
}

#[test]
fn spikes() {
    let mut found = BTreeMap::new();
    for _ in 0..5 {
        if found.len() < PLANTED.len() {
            found.extend(watch());
        }
    }
    let [pass, draws, compile, upload] =
        PLANTED.map(|number| found.remove(&number).unwrap_or_else(|| panic!("no frame {number}")));

    assert_cause(&pass, "pass", &["Mirror", "normal frames do not have this pass"]);
    let passes: Vec<_> =
        pass.frame.passes.iter().map(|it| (it.markers.join("/"), it.width)).collect();
    assert_eq!(passes, [("Mirror".into(), None), ("Scene".into(), Some(64))]);

    assert_cause(&draws, "draws", &["Scene", "instead of 2", "of the extra ones are Debris"]);
    let listed =
        draws.frame.draws.iter().map(|it| (it.markers.join("/"), &*it.call.name, direct(it)));
    let draw = |label: &str, call, instances| {
        (format!("Scene/{label}"), call, [Some(4), Some(instances), None, None])
    };
    let mut expected = vec![draw("Debris", "glDrawArraysInstanced", 1000); draws.repeats];
    expected.insert(0, draw("Floor", "glDrawArrays", 1));
    expected.push(draw("Wall", "glDrawArrays", 1));
    assert_eq!(listed.collect::<Vec<_>>(), expected);
    let [plain] = &draws.frame.pipelines[..] else { panic!("{:?}", draws.frame.pipelines) };
    assert_eq!(plain.name.as_deref(), Some("plain"));
    assert!(draws.frame.draws.iter().all(|it| it.pipeline_id == Some(plain.id)));

    assert_cause(&compile, "compile", &["creating shaders and pipelines took"]);
    assert_eq!(compile.frame.pacing.unwrap().pipelines_created as usize, compile.repeats);

    assert_cause(&upload, "upload", &["where a normal frame has 16 B"]);
    let bytes = upload.frame.pacing.unwrap().upload_bytes as usize;
    assert_eq!(bytes, 16 + upload.repeats * 512 * 512 * (3 + 4));
}
