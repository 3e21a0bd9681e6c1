use std::fs;

use drawscope_capture::{Counter, KNOWN_COUNTERS, Series};
use serde_json::json;

use crate::frames::{add, counted, save_scene};
use crate::project::{Project, assert_lines};

/// Each begins with these columns, in every release.
const PROMISED: &[(&str, &str)] = &[
    (
        "draws",
        "snapshot_id api_id draw_index api_name pass_id marker category gpu_ns gpu_ns_low gpu_ns_high method reason clocks",
    ),
    ("passes", "snapshot_id pass_id marker width height gpu_ns"),
    (
        "findings",
        "snapshot_id rank key api_id pass_id cause evidence saving_ns saving_ns_low saving_ns_high saving_share advice",
    ),
    (
        "snapshots",
        "snapshot_id sdp_name run_name snapshot_dir ingested_at snap_index capture_time project_id version_id",
    ),
    (
        "draw_calls",
        "snapshot_id api_id dc_id api_name pipeline_id parameters vertex_count index_count instance_count first_vertex first_index vertex_offset first_instance draw_count group_count_x group_count_y group_count_z",
    ),
    ("setpass", "snapshot_id api_id call_id call_name parameters"),
    (
        "labels",
        "snapshot_id api_id category subcategory detail reason_tags confidence label_source bottleneck_text embedding labeled_at",
    ),
    ("shader_stages", "snapshot_id pipeline_id stage module_id entry_point file_path"),
    ("dc_shader_stages", "snapshot_id api_id pipeline_id stage"),
    ("textures", "snapshot_id texture_id width height depth format layers levels file_path"),
    ("dc_textures", "snapshot_id api_id texture_id"),
    (
        "meshes",
        "snapshot_id api_id mesh_file vertex_count face_count normal_count uv_count bbox_min bbox_max",
    ),
    (
        "dc_render_targets",
        "snapshot_id api_id attachment_index attachment_type resource_id renderpass_id framebuffer_id width height format",
    ),
    ("snapshot_stats", "snapshot_id category dc_count clocks_sum clocks_pct avg_conf computed_at"),
    (
        "snapshot_descriptions",
        "snapshot_id screenshot_path screenshot_width screenshot_height screenshot_size description vlm_model status error_msg generated_at",
    ),
    (
        "sdp_files",
        "path name size modified app activity device_model device_manufacturer device_platform gpu_renderer api capture_time snapshot_count analysis_dir scan_dir ingested_at project_id version_id label thumbnail",
    ),
    ("projects", "id name description color created_at updated_at"),
    ("versions", "id project_id name description ordinal created_at"),
];

fn columns(project: &Project, table: &str) -> String {
    let sql = format!("SELECT group_concat(name, ' ') FROM pragma_table_info('{table}')");
    project.rows(&sql)[0][0].as_str().unwrap_or_default().to_owned()
}

#[test]
fn promised_tables_and_columns_are_there() {
    let project = Project::new();
    for (table, promised) in PROMISED {
        let columns = columns(&project, table) + " ";
        assert!(columns.starts_with(&format!("{promised} ")), "{table}: {columns}");
    }
    let keys: Vec<_> = KNOWN_COUNTERS.iter().map(|counter| counter.key).collect();
    assert_eq!(columns(&project, "metrics"), format!("snapshot_id api_id {}", keys.join(" ")));
}

#[test]
fn the_manual_names_every_table_and_column() {
    let project = Project::new();
    let manual = include_str!("../../../../../docs/storage.md");
    let tables = project.rows(
        "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')
         AND name NOT IN ('sqlite_sequence', 'frame_passes', 'frame_findings', 'discarded_files',
                          'snapshot_identities')",
    );
    for table in tables.as_array().unwrap().iter().map(|row| row[0].as_str().unwrap()) {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{table}`")));
        let row = row.unwrap_or_else(|| panic!("{table} is not in the manual"));
        let row = row.replace("*time*", "`gpu_ns` `gpu_ns_low` `gpu_ns_high` `method` `reason`");
        for column in columns(&project, table).split(' ').filter(|column| *column != "snapshot_id")
        {
            let is_counter = table == "metrics" && column != "api_id";
            let place = if is_counter { manual } else { &row };
            assert!(
                place.contains(&format!("`{column}`")),
                "{table}.{column} is not in the manual"
            );
        }
    }
}

#[test]
fn a_recorded_frame_fills_its_tables() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, "")]);
    for (sql, rows) in [
        (
            "SELECT draw_index, marker, gpu_ns, gpu_ns_low, method, fragments, clocks FROM draws WHERE api_id = 7",
            json!([[1, "Main/Water", 6e6, 5.7e6, "ablation", 115_200, null]]),
        ),
        (
            "SELECT api_id, reason FROM draws WHERE gpu_ns IS NULL",
            json!([[9, "it writes storage"]]),
        ),
        (
            "SELECT marker, width, gpu_ns, draw_count FROM passes",
            json!([["Main", 640, 9e6, 4], [null, null, 1e6, 0]]),
        ),
        (
            "SELECT api_name, gpu_ns, reason IS NULL FROM transfers",
            json!([["vkCmdCopyImage", null, 0]]),
        ),
        ("SELECT api_id, call_id, call_name FROM setpass", json!([[7, 6, "vkCmdBindPipeline"]])),
        ("SELECT stage, module_id FROM shader_stages", json!([["Vertex", null], ["Fragment", 5]])),
        (
            "SELECT api_id, name, levels FROM dc_textures JOIN textures USING (snapshot_id, texture_id)",
            json!([[7, "foam", 9]]),
        ),
        ("SELECT face_count, bbox_max ->> 2 FROM meshes", json!([[2, 2.5]])),
        ("SELECT count(*), min(attachment_type) FROM dc_render_targets", json!([[4, "Color"]])),
        (
            "SELECT api_id, saving_ns, changed_pixels FROM experiments WHERE kind = 'replace'",
            json!([[7, 4e6, 1200]]),
        ),
        ("SELECT name, value FROM driver_statistics", json!([["Registers", 24.0]])),
        (
            "SELECT p.name, v.name, length(p.id) FROM projects p JOIN versions v ON p.id = project_id",
            json!([["Default", "unversioned", 36]]),
        ),
    ] {
        assert_eq!(project.rows(sql), rows, "{sql}");
    }
}

#[test]
fn counters_of_every_kind_are_kept() {
    let project = Project::new();
    let mut frame = counted("run", 2);
    let odd = ["clocks", "api_id", "x); DROP TABLE metrics; --"];
    frame.counters.extend(odd.map(|key| Counter { key: key.into(), name: "odd".into() }));
    frame.draws.iter_mut().for_each(|draw| draw.counters.extend([Some(7.0); 3]));
    frame.draws[0].dc_id = Some("1.10".into());
    frame.series = vec![Series {
        name: "GPU %".into(),
        samples: vec![(5, 1.5), (5, 2.0)],
        ..Series::default()
    }];
    add(&project, &frame);
    let known = project.rows("SELECT clocks, shaders_busy_pct, preemptions FROM metrics");
    assert_eq!(known, json!([[100, 12.5, null], [200, 12.5, null]]));
    let others = project.rows("SELECT key, value FROM other_metrics WHERE api_id = 1");
    assert_eq!(
        others,
        json!([["api_id", 7.0], ["clocks_3", 7.0], ["pct_l1_hit", 0.0], [odd[2], 7.0]])
    );
    assert_eq!(project.rows("SELECT dc_id FROM draw_calls"), json!([["1.10"], [2]]));
    assert_eq!(
        project.rows("SELECT time_ns, value FROM series_samples"),
        json!([[5, 1.5], [5, 2.0]])
    );
}

#[test]
fn a_query_can_only_read() {
    let project = Project::new();
    add(&project, &counted("run", 2));
    let before = fs::read(project.dir().join("drawscope.db")).unwrap();
    for sql in [
        "DELETE FROM draw_calls",
        "WITH x AS (SELECT 1) INSERT INTO discarded_files SELECT * FROM x",
        "UPDATE snapshots SET name = 'x' RETURNING name",
        "DROP VIEW draws",
        "CREATE TEMP TABLE t (x)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA user_version = 9",
        "PRAGMA journal_mode = DELETE",
        "PRAGMA wal_checkpoint",
        "SELECT * FROM pragma_optimize",
        "SELECT load_extension('other.db')",
        "BEGIN EXCLUSIVE",
        "ANALYZE",
    ] {
        let error = project.fails(&["query", sql]);
        assert!(
            error.contains("may only read") || error.contains("not authorized"),
            "{sql}: {error}"
        );
    }
    assert!(project.fails(&["query", "SELECT 1; DELETE FROM labels"]).contains("one statement"));
    assert!(project.fails(&["query", " ; "]).contains("empty"));
    assert!(project.fails(&["query", "SELECT nope FROM draws"]).contains("no such column: nope"));
    assert_eq!(fs::read(project.dir().join("drawscope.db")).unwrap(), before);
    assert!(!project.scratch().join("other.db").exists());
}

#[test]
fn ordinary_reading_is_allowed() {
    let project = Project::new();
    assert_eq!(project.rows("SELECT value FROM json_each('[1, 2]'); -- done"), json!([[1], [2]]));
    assert_eq!(project.rows("-- a note\nSELECT sum(1) OVER ()"), json!([[1]]));
    assert_eq!(project.json(&["query", "PRAGMA table_info(passes)"])[1]["name"], "pass_id");
    let odd = "SELECT 1 AS a, 'x' AS a, x'00ff' AS b, 1e999 AS c, NULL AS d";
    assert_eq!(
        project.json(&["query", odd]),
        json!([{"a": 1, "a:2": "x", "b": "00ff", "c": "inf", "d": null}])
    );
    assert_lines(&project.ok(&["query", odd]), &["a a:2 b c d", "1 x 00ff inf NULL"]);
}

#[test]
fn a_query_past_a_limit_fails_and_prints_no_rows() {
    let project = Project::new();
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
    let three = format!("{endless} i FROM n LIMIT 3");
    assert_eq!(project.json(&["query", "--max-rows", "3", &three]).as_array().unwrap().len(), 3);
    for (args, cause) in [
        (&["query", "--max-rows", "2", &three][..], "limit of 2 rows"),
        (&["query", "--timeout", "0.2", &format!("{endless} count(*) FROM n")], "limit of 0.2 s"),
        (&["query", "SELECT zeroblob(1e9)"], "16 MiB"),
    ] {
        let output = project.run(args, 2);
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert_eq!(output.stdout, b"");
    }
}
