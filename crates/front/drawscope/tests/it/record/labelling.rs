use super::{VALLEY, record};
use crate::project::{Project, column};

#[test]
fn nine_in_ten_draws_are_labelled_right_without_any_names() {
    let project = Project::new();
    let described = project.ok(&[&VALLEY[1..], &["--describe"]].concat());
    let truth = column(&serde_json::from_str(&described).unwrap(), "category");
    project.ok(&record("--frame 2", VALLEY, "--no-labels"));
    let given = project.json(&["query", "SELECT category FROM draws ORDER BY draw_index"]);
    let given = column(&given, "category");

    let (truth, given) = (truth.as_array().unwrap(), given.as_array().unwrap());
    let wrong: Vec<_> = truth.iter().zip(given).filter(|(truth, given)| truth != given).collect();
    assert_eq!(given.len(), truth.len());
    assert!(wrong.len() * 10 <= truth.len(), "{wrong:?}");
}
