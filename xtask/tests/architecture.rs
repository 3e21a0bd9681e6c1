//! Holds the crates to the table in ARCHITECTURE.md.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

#[test]
fn every_crate_is_in_the_table_and_depends_only_on_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let text = std::fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    let cells = text.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let table: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let row = |folder: &Path| table.iter().position(|it| root.join("crates").join(it) == folder);

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root).args(["metadata", "--no-deps", "--offline", "--format-version", "1"]);
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let mut checked = 0;
    for package in packages.iter().filter(|package| package["name"] != "xtask") {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        let own = row(folder).unwrap_or_else(|| panic!("{} is not listed", folder.display()));
        for dependency in package["dependencies"].as_array().unwrap() {
            let Some(path) = dependency["path"].as_str() else { continue };
            let is_above = row(Path::new(path)).is_some_and(|row| row < own);
            assert!(is_above || dependency["kind"] == "dev", "{} uses {path}", package["name"]);
            checked += 1;
        }
    }
    assert!(checked > packages.len());
}
