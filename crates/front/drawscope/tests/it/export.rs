use std::io::{self, Write};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::frames;
use crate::import::write_analysis;
use crate::project::Project;

const DRAWS: &str = "SELECT d.api_id, d.draw_index, d.api_name, d.marker, d.gpu_ns, d.gpu_ns_low, d.gpu_ns_high,
        d.method, d.reason, d.clocks, d.fragments, l.category, l.subcategory, l.detail, l.reason_tags,
        l.confidence, l.label_source,
        (SELECT group_concat(key || value) FROM other_metrics o WHERE o.api_id = d.api_id) AS others
    FROM draws d JOIN labels l USING (snapshot_id, api_id) ORDER BY d.draw_index";

fn read_json(project: &Project, name: &str) -> Value {
    serde_json::from_slice(&fs::read(project.scratch().join(name)).unwrap()).unwrap()
}

/// Exports the newest snapshot, and imports that into a project of its own.
fn through(project: &Project, format: &str) -> Project {
    project.ok(&["export", "--format", format, "-o", &format!("out/{format}")]);
    let other = Project::new();
    other.ok(&["import", project.scratch().join("out").join(format).to_str().unwrap()]);
    other
}

#[test]
fn export_then_import_gives_the_same_draws_counters_and_labels() {
    let (imported, recorded) = (Project::new(), Project::new());
    write_analysis(&imported, "run", &[10, 20, 30]);
    imported.ok(&["import", "run"]);
    imported.ok(&["label", "1", "2", "--category", "=Mine"]);
    recorded.ok(&["import", frames::save_scene(&recorded, " =é,\"")]);
    recorded.ok(&["label", "1", "7", "--category", "=Mine"]);
    for project in [imported, recorded] {
        let before = project.rows(DRAWS);
        assert!(before.to_string().contains("=Mine"));
        for format in ["pysdp", "csv", "json"] {
            assert_eq!(through(&project, format).rows(DRAWS), before, "{format}");
        }
    }
}

#[test]
fn a_capture_leaves_as_the_file_that_came_in() {
    let project = Project::new();
    let file = frames::save_scene(&project, "");
    project.ok(&["import", file]);
    assert_eq!(through(&project, "capture").rows(DRAWS), project.rows(DRAWS));
    let read = |name: &str| fs::read(project.scratch().join(name)).unwrap();
    assert_eq!(read("out/capture"), read(file));
}

#[test]
fn times_are_never_passed_off_as_clocks() {
    let project = Project::new();
    let file = frames::save_scene(&project, "");
    let exported = project.json(&["export", file, "--format", "pysdp", "-o", "out"]);
    assert!(exported["notes"].to_string().contains("No draw has clocks"));
    assert_eq!(exported["snapshot_id"], Value::Null);
    let metrics = read_json(&project, "out/metrics.json")["draw_calls"].take();
    assert!(metrics[0]["metrics_available"] == false && !metrics.to_string().contains("clocks"));
    assert_eq!(
        read_json(&project, "out/snapshot_30_topdc.json")["categories"][0]["top_dcs"],
        json!([])
    );
    assert!(read_json(&project, "out/dc.json")["draw_calls"].to_string().contains("\"ns\":"));
}

#[test]
fn rules_come_from_the_option_then_the_environment_then_the_project() {
    let project = Project::new();
    frames::add(&project, &frames::counted("run", 9));
    let rules = |name: &str, count: u32| {
        fs::write(project.scratch().join(name), json!({"top_n_per_category": count}).to_string())
            .unwrap();
    };
    let top_count = |options: &[&str], variable: &str| {
        let mut export =
            project.command(&[&["export", "--format", "pysdp", "-o", "out"], options].concat());
        assert!(export.env("PYSDP_RULES_PATH", variable).output().unwrap().status.success());
        read_json(&project, "out/snapshot_2_topdc.json")["categories"][0]["top_dcs"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(top_count(&[], ""), 5);
    rules("project/attribution_rules.json", 4);
    rules("variable.json", 3);
    rules("option.json", 2);
    assert_eq!(top_count(&[], ""), 4);
    assert_eq!(top_count(&[], "variable.json"), 3);
    assert_eq!(top_count(&["--rules", "option.json"], "variable.json"), 2);
    let absent =
        project.fails(&["export", "--format", "pysdp", "-o", "new", "--rules", "absent.json"]);
    assert!(absent.contains("absent.json") && !project.scratch().join("new").exists());
}

#[test]
fn duckdb_reads_a_fleet_with_one_glob() {
    let python = env::var_os("DRAWSCOPE_TEST_PYTHON").unwrap_or("python3".into());
    let has_duckdb = Command::new(&python).args(["-c", "import duckdb"]).output();
    if !has_duckdb.is_ok_and(|it| it.status.success()) {
        // Unlike `eprintln!`, this is shown for a test that passes.
        writeln!(io::stderr(), "SKIPPED Parquet in DuckDB: {python:?} has no duckdb package")
            .unwrap();
        return;
    }
    let project = Project::new();
    for (count, device) in [(2, Some("Phone 9/Pro é")), (3, Some("Tablet")), (4, None)] {
        let mut frame = frames::counted(&format!("run{count}"), count);
        frame.source.device.model = device.map(str::to_owned);
        frames::add(&project, &frame);
        // The second time must replace the first.
        (0..2).for_each(|_| drop(project.ok(&["export", "--format", "parquet", "-o", "fleet"])));
    }
    let script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))";
    let sql = "SELECT d.device, s.name, sum(clocks), count(category), count(d.gpu_ns)
               FROM 'fleet/draws/**/*.parquet' d JOIN 'fleet/snapshots/**/*.parquet' s USING (capture_id)
               GROUP BY ALL ORDER BY 3";
    let output = Command::new(python)
        .args(["-c", script, sql])
        .current_dir(project.scratch())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected = json!([
        ["Phone 9/Pro é", "run2", 300.0, 2, 0],
        ["Tablet", "run3", 600.0, 3, 0],
        [null, "run4", 1000.0, 4, 0]
    ]);
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
}
