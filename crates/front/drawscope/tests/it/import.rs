use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::frames::{self, HOSTILE};
use crate::project::{Project, assert_lines, column};

fn write(project: &Project, name: &str, text: &str) {
    let path = project.scratch().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A pysdp snapshot whose draw N has the Nth of `clocks`, and whose first draw has a label.
pub fn write_analysis(project: &Project, folder: &str, clocks: &[u32]) {
    let file = |name: &str, entries: Value| {
        let file = json!({"snapshot_id": 2, "sdp_name": "run", "draw_calls": entries});
        write(project, &format!("{folder}/{name}.json"), &file.to_string());
    };
    let draws = || (1..).zip(clocks);
    file("dc", draws().map(|(id, _)| json!({"api_id": id, "api_name": "vkCmdDraw"})).collect());
    let metrics =
        |(id, clocks)| json!({"api_id": id, "metrics": {"clocks": clocks, "pct_odd": 1.5}});
    file("metrics", draws().map(metrics).collect());
    let label = json!({"category": "Terrain", "confidence": 0.95, "label_source": "llm"});
    file("label", json!([{"api_id": 1, "label": label}]));
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|it| if it.is_dir() { files_under(&it) } else { vec![it] }).collect();
    // SQLite's own companions come and go with its readers.
    files.retain(|file| !["-wal", "-shm"].iter().any(|end| file.to_string_lossy().ends_with(end)));
    files.sort();
    files
}

#[test]
fn importing_twice_changes_nothing_and_a_changed_source_replaces_its_snapshot() {
    let project = Project::new();
    write_analysis(&project, "run/snapshot_2", &[10, 20, 30]);
    assert_lines(
        &project.ok(&["import", "run"]),
        &["Added snapshot 1: run, frame 2, 3 draws, 2 counters"],
    );
    let draws = "SELECT snapshot_id, api_id, clocks FROM draws ORDER BY api_id";
    assert_eq!(project.rows("SELECT category FROM draws WHERE api_id = 1"), json!([["Terrain"]]));
    assert_eq!(
        project.rows("SELECT DISTINCT gpu_ns, reason IS NULL FROM draws"),
        json!([[null, 0]])
    );

    let files = files_under(&project.dir());
    assert_eq!(project.json(&["import", "./run/snapshot_2/"])[0]["change"], "unchanged");
    assert_eq!(files_under(&project.dir()), files);
    assert_eq!(project.rows(draws), json!([[1, 1, 10], [1, 2, 20], [1, 3, 30]]));

    write_analysis(&project, "run/snapshot_2", &[11]);
    assert_eq!(project.json(&["import", "run"])[0]["change"], "replaced");
    assert_eq!(project.rows(draws), json!([[1, 1, 11]]));
    assert_eq!(files_under(&project.dir()).len(), files.len());
}

#[test]
fn a_refused_import_leaves_nothing_behind_not_even_the_good_files_beside_it() {
    let project = Project::new();
    write_analysis(&project, "run/snapshot_2", &[10]);
    project.ok(&["import", "run"]);
    let files = files_under(&project.dir());
    write_analysis(&project, "run/snapshot_2", &[99]);
    write_analysis(&project, "other", &[20]);
    write(&project, "run/snapshot_3/dc.json", "{\"draw_calls\": [");
    write(&project, "cut.sdp", "PK\x03\x04 and no more");
    for (bad, cause) in
        [("run", "snapshot_3"), ("cut.sdp", "cut off"), ("absent.csv", "absent.csv")]
    {
        let message = project.fails(&["import", "other", bad]);
        assert!(
            message.lines().any(|line| line.starts_with("error") && line.contains(cause)),
            "{message}"
        );
        assert_eq!(files_under(&project.dir()), files);
        assert_eq!(project.rows("SELECT clocks FROM draws"), json!([[10]]));
    }
}

#[test]
fn every_snapshot_of_an_archive_is_stored_with_what_stayed_unmatched() {
    let project = Project::new();
    for id in [2, 3] {
        let calls =
            "DrawCallApiID,ApiName,SubmitIdx,CmdBufferIdx,DrawcallIdx\r\n410,vkCmdDraw,3,2,1\r\n";
        let metrics =
            format!("\u{feff}DrawID,MetricName,Value\r\n1,Clocks,{id}00\r\n9,Clocks,5\r\n");
        write(&project, &format!("night/snapshot_{id}/DrawCallParameters.csv"), calls);
        write(&project, &format!("night/snapshot_{id}/DrawCallMetrics.csv"), &metrics);
    }
    fs::create_dir(project.scratch().join("night/snapshot_4")).unwrap();
    let schema = project.ok(&["import", "--schema", "night"]);
    assert_lines(
        &schema,
        &["entry snapshot_2/DrawCallMetrics.csv (54 bytes): DrawID,MetricName,Value"],
    );
    assert_eq!(project.json(&["list"]), json!([]));

    let output = project.run(&["import", "night"], 0);
    let parts =
        ["Added snapshot 1: night, frame 2", "Unmatched", "Added snapshot 2: night, frame 3"];
    assert_lines(&String::from_utf8_lossy(&output.stdout), &parts);
    assert_lines(&String::from_utf8_lossy(&output.stderr), &["snapshot 4 is empty"]);
    assert_eq!(
        project.rows("SELECT api_id, clocks FROM draws ORDER BY 2"),
        json!([[410, 200], [410, 300]])
    );
}

#[test]
fn profiler_exports_of_each_kind_can_be_queried() {
    let project = Project::new();
    write(&project, "a", "ID;Name;Clocks\n;Opaque;30\n1;glDrawArrays;10\n2;glDrawArrays;20\n");
    write(&project, "b", "Process,Category,Metric,Timestamp,Value\nGlobal,EGL,FPS,2,59.5\n");
    write(&project, "c", "Group,Track,TimestampStart,TimestampEnd\nGPU Stages,Surfaces,10,40\n");
    assert_eq!(column(&project.json(&["import", "a", "b", "c"]), "draw_count"), json!([2, 0, 0]));
    assert_eq!(
        project.rows("SELECT marker, sum(clocks) FROM draws GROUP BY 1"),
        json!([["Opaque", 30]])
    );
    assert_eq!(project.rows("SELECT time_ns, value FROM series_samples"), json!([[2000, 59.5]]));
    assert_eq!(project.rows("SELECT gpu_ns FROM passes WHERE snapshot_id = 3")[0][0], 30_000.0);
}

#[test]
fn a_capture_file_with_a_damaged_blob_is_refused() {
    let project = Project::new();
    let file = frames::save_scene(&project, "");
    let mut bytes = fs::read(project.scratch().join(file)).unwrap();
    bytes[100] ^= 0xff;
    fs::write(project.scratch().join(file), bytes).unwrap();
    assert!(project.fails(&["import", file]).contains("scene.drawscope, entry blobs/"));
    assert_eq!(project.json(&["list"]), json!([]));
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    let project = Project::new();
    write(
        &project,
        "s/dc.json",
        &json!({"sdp_name": format!("a{HOSTILE}b"), "draw_calls": []}).to_string(),
    );
    write(&project, "s.csv", &format!("ID,Name,Clocks,\"{HOSTILE}\"\n1,glDraw,5,x\n"));
    write(&project, "bad.csv", &format!("ID,Name,\"{HOSTILE}\"\n1,glDraw,5\n2,glDraw,x\n"));
    let printed = project.ok(&["import", "s", "s.csv"]) + &project.fails(&["import", "bad.csv"]);
    assert!(!printed.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{printed:?}");
}
