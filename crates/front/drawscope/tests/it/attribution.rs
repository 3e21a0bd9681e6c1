//! Scores the counter rules on synthetic Adreno frames with planted problems.
//!
//! The generator is not part of the project. The rules were written without reading its model, and
//! with only seeds 1 to 5 in view: never adjust one to the seeds here.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use drawscope_capture::KnownCounter;
use serde_json::Value;

use crate::project::Project;

const GENERATOR: &str = "../../../../shared/tools/make_snapshot.py";
const SEEDS: [u32; 5] = [101, 102, 103, 104, 105];

#[derive(Debug, Default)]
struct Score {
    planted: usize,
    right: usize,
    /// Findings from counters on draws where nothing was planted.
    unplanted: usize,
}

#[test]
fn counters_name_the_cause_of_planted_problems() {
    let generator = Path::new(env!("CARGO_MANIFEST_DIR")).join(GENERATOR);
    if !generator.is_file() {
        // Unlike `eprintln!`, this is shown for a test that passes.
        writeln!(io::stderr(), "SKIPPED attribution: there is no {}", generator.display()).unwrap();
        return;
    }
    let (mut all, mut default) = (Score::default(), Score::default());
    for seed in SEEDS {
        let project = Project::new();
        let mut generate = Command::new("python3");
        generate
            .arg(&generator)
            .args(["--seed", &seed.to_string(), "--out"])
            .arg(project.scratch());
        assert!(generate.output().unwrap().status.success());
        score(&project, 51, &mut all);
        keep_default_counters(&project.scratch().join("run/snapshot_2/metrics.json"));
        score(&project, 17, &mut default);
    }
    println!("all counters: {all:?}\ndefault counters: {default:?}");
    assert!(all.planted == 60 && all.right >= 55 && all.unplanted == 0, "{all:?}");
    assert!(default.planted == 60 && default.right >= 48 && default.unplanted == 0, "{default:?}");
}

/// A planted problem counts when the highest finding on its draw has its cause.
fn score(project: &Project, counters: u64, score: &mut Score) {
    assert_eq!(project.json(&["import", "run"])[0]["counter_count"], counters);
    let findings = project
        .rows("SELECT api_id, cause FROM findings WHERE evidence = 'counters' ORDER BY rank");
    let findings = findings.as_array().unwrap();
    let truth = read_json(&project.scratch().join("truth.json"));
    let planted = truth["planted"].as_array().unwrap();
    for problem in planted {
        let cause = match problem["cause"].as_str().unwrap() {
            "alu" => "shader",
            "texture_bandwidth" => "texture",
            same => same,
        };
        let finding = findings.iter().find(|finding| finding[0] == problem["api_id"]);
        score.right += usize::from(finding.is_some_and(|finding| finding[1] == cause));
    }
    let is_planted = |finding: &Value| planted.iter().any(|it| it["api_id"] == finding[0]);
    score.planted += planted.len();
    score.unplanted += findings.iter().filter(|finding| !is_planted(finding)).count();
}

fn keep_default_counters(file: &Path) {
    let mut json = read_json(file);
    for draw in json["draw_calls"].as_array_mut().unwrap() {
        let metrics = draw["metrics"].as_object_mut().unwrap();
        metrics.retain(|key, _| KnownCounter::by_key(key).unwrap().is_default);
    }
    fs::write(file, json.to_string()).unwrap();
}

fn read_json(file: &Path) -> Value {
    serde_json::from_str(fs::read_to_string(file).unwrap().trim_start_matches('\u{feff}')).unwrap()
}
