//! The project folder under repeats, kills, losses and several processes at once.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use rusqlite::Connection;
use serde_json::json;

use crate::frames::{add, counted, save, save_scene, save_table};
use crate::project::{Project, column};

fn captures(project: &Project) -> Vec<PathBuf> {
    let entries = fs::read_dir(project.dir().join("captures")).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn database(project: &Project) -> PathBuf {
    project.dir().join("drawscope.db")
}

fn ids(project: &Project) -> serde_json::Value {
    column(&project.json(&["list"]), "snapshot_id")
}

#[test]
fn the_same_capture_changes_nothing() {
    let project = Project::new();
    add(&project, &counted("run", 3));
    let before = project.json(&["list"]);
    assert_eq!(add(&project, &counted("run", 3))["change"], "unchanged");
    assert_eq!(project.json(&["list"]), before);
}

#[test]
fn a_changed_import_replaces_its_snapshot_whole_and_is_the_newest() {
    let project = Project::new();
    project.ok(&["import", save_table(&project, 5)]);
    add(&project, &counted("other", 1));
    assert_eq!(project.json(&["import", save_table(&project, 2)])[0]["snapshot_id"], 1);
    let left = "SELECT max(api_id) FROM (SELECT api_id FROM draws UNION SELECT api_id FROM metrics
                UNION SELECT api_id FROM labels UNION SELECT api_id FROM other_metrics)";
    assert_eq!(project.rows(left), json!([[2]]));
    assert_eq!(captures(&project).len(), 2);
    assert_eq!(project.json(&["top"])["snapshot"]["snapshot_id"], 1);
}

#[test]
fn a_capture_file_neither_replaces_nor_is_replaced_by_what_has_the_same_source() {
    let (project, elsewhere) = (Project::new(), Project::new());
    let source = project.scratch().join("run.csv");
    let mailed = |count| {
        save_table(&project, count);
        elsewhere.ok(&["import", source.to_str().unwrap()]);
        captures(&elsewhere).remove(0)
    };
    let import = |file: &str| project.json(&["import", file])[0]["change"].clone();
    assert_eq!(import(mailed(1).to_str().unwrap()), "added");
    assert_eq!(import(save_table(&project, 2)), "added");
    assert_eq!(import(mailed(3).to_str().unwrap()), "added");
    // It has the id of a snapshot with that source in its name, too.
    let file = mailed(4);
    fs::copy(&file, project.dir().join("captures").join(file.file_name().unwrap())).unwrap();
    assert_eq!(ids(&project), json!([1, 2, 3, 4]));

    fs::remove_file(database(&project)).unwrap();
    assert_eq!(import(save_table(&project, 5)), "replaced");
    let held = project.rows("SELECT snapshot_id, draw_count FROM snapshots ORDER BY 1");
    assert_eq!(held, json!([[1, 1], [2, 5], [3, 3], [4, 4]]));
}

#[test]
fn deleting_leaves_no_row_and_no_file_and_frees_no_id() {
    let project = Project::new();
    add(&project, &counted("kept", 1));
    project.ok(&["import", save_scene(&project, "")]);
    add(&project, &counted("run", 9));
    project.ok(&["label", "2", "7", "--category", "UI"]);
    project.ok(&["delete", "harbour"]);
    project.ok(&["delete", "3"]);
    let tables = project.rows(
        "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE c.name = 'snapshot_id'",
    );
    let others = tables.as_array().unwrap().iter();
    let others = others.map(|table| format!("SELECT snapshot_id FROM {}", table[0]));
    assert_eq!(project.rows(&others.collect::<Vec<_>>().join(" UNION ")), json!([[1]]));
    assert_eq!(project.rows("SELECT name FROM sdp_files"), json!([["kept.sdp"]]));
    assert_eq!(captures(&project).len(), 1);
    assert!(project.scratch().join("scene.drawscope").exists());
    assert_eq!(add(&project, &counted("run", 9))["snapshot_id"], 4);
}

#[test]
fn a_lost_database_is_rebuilt_with_the_same_ids() {
    let project = Project::new();
    (1..=11).for_each(|number| drop(add(&project, &counted(&format!("run{number}"), number))));
    project.ok(&["delete", "4"]);
    let draws = project.rows("SELECT * FROM draws");
    fs::remove_file(database(&project)).unwrap();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(project.rows("SELECT * FROM draws"), draws));
        }
    });
}

#[test]
fn a_file_put_among_the_captures_is_indexed_and_a_bad_one_is_left_alone() {
    let project = Project::new();
    project.ok(&["list"]);
    let bad = project.dir().join("captures/bad.drawscope");
    fs::write(&bad, "PK cut off").unwrap();
    save(&project, "project/captures/mailed", &counted("run", 2));
    let output = project.run(&["list"], 0);
    assert!(String::from_utf8_lossy(&output.stderr).contains("bad.drawscope is damaged"));
    assert_eq!(ids(&project), json!([1]));
    assert_eq!(fs::read(bad).unwrap(), b"PK cut off");
}

#[test]
fn a_file_that_cannot_be_indexed_yet_does_not_lock_the_user_out() {
    let project = Project::new();
    add(&project, &counted("old", 2));
    let one_only =
        "CREATE TRIGGER full BEFORE INSERT ON snapshots WHEN (SELECT count(*) FROM snapshots)
                    BEGIN SELECT raise(ABORT, 'no room'); END";
    Connection::open(database(&project)).unwrap().execute_batch(one_only).unwrap();
    save(&project, "project/captures/new", &counted("new", 2));
    assert!(
        String::from_utf8_lossy(&project.run(&["delete", "old"], 0).stderr).contains("no room")
    );
    assert_eq!(column(&project.json(&["list"]), "name"), json!(["new"]));
}

#[test]
fn a_lost_capture_file_can_be_imported_again() {
    let project = Project::new();
    add(&project, &counted("run", 2));
    fs::remove_file(&captures(&project)[0]).unwrap();
    assert!(project.fails(&["show", "1", "1"]).contains(".drawscope"));
    add(&project, &counted("run", 2));
    assert_eq!(project.json(&["show", "1", "1"])["clocks"], 100);
}

#[test]
fn a_deletion_that_was_cut_off_is_finished_not_undone() {
    let project = Project::new();
    let outsider = save(&project, "outsider", &counted("run", 2));
    project.ok(&["list"]);
    save(&project, "project/captures/doomed", &counted("run", 2));
    let marks =
        format!("INSERT INTO discarded_files VALUES ('doomed.drawscope'), ('../../{outsider}')");
    Connection::open(database(&project)).unwrap().execute_batch(&marks).unwrap();
    assert_eq!(ids(&project), json!([]));
    assert!(captures(&project).is_empty());
    assert!(project.scratch().join(outsider).exists());
}

#[test]
fn a_newer_or_damaged_database_is_refused_and_not_touched() {
    let project = Project::new();
    add(&project, &counted("run", 2));
    Connection::open(database(&project)).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let newer = fs::read(database(&project)).unwrap();
    for (bytes, advice) in [(newer, "install a newer drawscope"), (vec![7; 9000], "Move it away")] {
        fs::write(database(&project), &bytes).unwrap();
        assert!(project.fails(&["delete", "1"]).contains(advice));
        assert_eq!(fs::read(database(&project)).unwrap(), bytes);
    }
}

#[test]
fn processes_that_start_a_project_together_lose_nothing() {
    let project = Project::new();
    let files: Vec<_> = (1..=4)
        .map(|it| format!("run{it}"))
        .map(|it| save(&project, &it, &counted(&it, 50)))
        .collect();
    thread::scope(|scope| {
        for file in files.iter().chain(&files) {
            scope.spawn(|| project.ok(&["import", file]));
        }
    });
    assert_eq!(ids(&project), json!([1, 2, 3, 4]));
    assert_eq!(project.rows("SELECT count(category) FROM draws"), json!([[200]]));
    assert_eq!(captures(&project).len(), 4);
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_snapshot_or_the_new() {
    const KILLS: u32 = 20;
    let project = Project::new();
    let source = |version: usize| save_table(&project, [300, 400][version]);
    project.ok(&["import", source(0)]);
    project.ok(&["label", "1", "5", "--category", "Mine"]);
    let started = Instant::now();
    project.ok(&["import", source(1)]);
    let whole = started.elapsed();

    let mut stored = 1;
    for kill in 1..=KILLS {
        let mut import = project.command(&["import", source(1 - stored)]);
        let mut child = import.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(whole * kill / KILLS);
        child.kill().and_then(|()| child.wait()).unwrap();

        let state = project.rows(
            "SELECT snapshot_id, count(*), count(clocks), count(category), sum(category = 'Mine')
             FROM draws GROUP BY 1",
        );
        let wholes = [300, 400].map(|count| json!([[1, count, count, count, 1]]));
        stored = wholes.iter().position(|it| *it == state).unwrap_or_else(|| panic!("{state}"));
        assert_eq!(project.json(&["show", "1", "300"])["clocks"], 30_000);
        assert_eq!(captures(&project).len(), 1);
        assert!(!project.dir().join(".scratch").exists());
    }
}
