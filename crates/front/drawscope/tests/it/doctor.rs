use serde_json::Value;

use crate::project::Project;

fn failed_checks(project: &Project, variables: &[(&str, &str)]) -> Vec<Value> {
    let mut command = project.command(&["doctor", "--json"]);
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let mut diagnosis: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(if diagnosis["ok"] == true { 0 } else { 2 }));
    let checks = diagnosis["checks"].as_array_mut().unwrap();
    checks.retain(|check| check["status"] == "failed");
    assert!(checks.iter().all(|check| check["advice"].is_string()));
    checks.clone()
}

#[test]
fn a_machine_that_can_record_passes_without_the_optional_tools() {
    assert_eq!(failed_checks(&Project::new(), &[("PATH", "")]), Vec::<Value>::new());
}

#[test]
fn a_missing_driver_and_a_bad_folder_are_both_named() {
    let project = Project::new();
    std::fs::write(project.dir(), "").unwrap();
    let no_driver = [("VK_DRIVER_FILES", "absent.json"), ("VK_ICD_FILENAMES", "absent.json")];
    let failed = failed_checks(&project, &no_driver);
    assert_eq!(
        failed.iter().map(|check| &check["name"]).collect::<Vec<_>>(),
        ["project", "device"]
    );
}
