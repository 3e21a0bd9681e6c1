use serde_json::json;

use crate::project::Project;

#[test]
fn a_new_project_is_empty() {
    assert_eq!(Project::new().json(&["list"]), json!([]));
}

#[test]
fn a_project_folder_that_is_a_file_is_named() {
    let project = Project::new();
    std::fs::write(project.dir(), "").unwrap();
    assert!(project.fails(&["list"]).contains(project.dir().to_str().unwrap()));
}
