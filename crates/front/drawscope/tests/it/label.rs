use std::fs;

use serde_json::json;

use crate::frames::{add, counted, save, save_scene, save_table};
use crate::project::{Project, column};

const USER_LABELS: &str = "SELECT api_id, category FROM labels WHERE label_source = 'user'";

#[test]
fn a_correction_outlives_reanalysis_and_replacement_until_it_is_cleared() {
    let project = Project::new();
    project.ok(&["import", save_table(&project, 4)]);
    let before = project.json(&["show", "1", "3"])["label"].clone();
    project.ok(&["label", "1", "3", "--category", " terrain ", "--tag", "a", "--tag", "b"]);
    assert_eq!(project.json(&["show", "1", "3"])["label"]["reason_tags"], json!(["a", "b"]));
    let stats =
        "SELECT dc_count, clocks_sum, clocks_pct FROM snapshot_stats WHERE category = 'Terrain'";
    assert_eq!(project.rows(stats), json!([[1, 300, 30.0]]));

    project.ok(&["analyze"]);
    assert_eq!(project.json(&["import", save_table(&project, 5)])[0]["change"], "replaced");
    assert_eq!(project.rows(USER_LABELS), json!([[3, "Terrain"]]));
    assert_eq!(project.rows(stats), json!([[1, 300, 20.0]]));

    assert_eq!(project.json(&["label", "1", "3", "--clear"])["label"], before);
    assert_eq!(project.rows(stats), json!([]));
}

#[test]
fn a_wrong_correction_changes_nothing() {
    let project = Project::new();
    add(&project, &counted("run", 2));
    assert!(project.fails(&["label", "1", "9", "--category", "UI"]).contains("no draw"));
    assert!(project.fails(&["label", "1", "1", "--category", " "]).contains("needs a category"));
    assert_eq!(project.rows("SELECT * FROM label_corrections"), json!([]));
}

#[test]
fn corrections_made_at_once_all_count() {
    let project = Project::new();
    add(&project, &counted("run", 6));
    let start = |draw| project.command(&["label", "1", draw, "--category", "Mine"]).output();
    std::thread::scope(|scope| {
        for draw in ["1", "2", "3", "4", "5", "6"] {
            scope.spawn(move || assert!(start(draw).unwrap().status.success()));
        }
    });
    assert_eq!(project.rows("SELECT category FROM passes"), json!([["Mine"]]));
    assert_eq!(project.rows("SELECT category, dc_count FROM snapshot_stats"), json!([["Mine", 6]]));
}

#[test]
fn thresholds_take_effect_at_the_next_analysis() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, "")]);
    let thresholds = project.dir().join("thresholds.toml");
    let count = || project.rows("SELECT count(*) FROM findings WHERE rule = 'costly_shader'");
    fs::write(&thresholds, "[experiments]\nmin_saving_share = 0.9").unwrap();
    assert_eq!(count(), json!([[1]]));
    project.ok(&["analyze", "--all"]);
    assert_eq!(count(), json!([[0]]));
    fs::write(&thresholds, project.ok(&["analyze", "--print-thresholds"])).unwrap();
    project.ok(&["analyze"]);
    assert_eq!(count(), json!([[1]]));
}

#[test]
fn a_failed_stage_is_named_until_it_passes_and_costs_no_capture() {
    let project = Project::new();
    project.ok(&["list"]);
    let thresholds = project.dir().join("thresholds.toml");
    fs::write(&thresholds, "\n[nonsense]").unwrap();
    let file = save(&project, "run", &counted("run", 3));
    for args in [&["import", &file][..], &["top"], &["show", "1", "1"], &["analyze"]] {
        assert!(project.fails(args).contains("thresholds.toml: line 2"), "{args:?}");
    }
    assert_eq!(
        column(&project.json(&["list"])[0]["failed_stages"], "stage"),
        json!(["thresholds"])
    );
    assert_eq!(project.rows("SELECT count(category) FROM draws"), json!([[3]]));
    fs::remove_file(thresholds).unwrap();
    project.ok(&["analyze"]);
    project.ok(&["top"]);
}
