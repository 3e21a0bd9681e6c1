//! Budgets, and the reports of a check.

use drawscope_analysis::check::*;
use drawscope_capture::*;

use crate::comparing::{COSTS, Noise, build, compare, record, with_cost};

fn budget(text: &str, frame: &Frame) -> Result<Vec<(CheckOutcome, String)>, String> {
    let categories: Vec<String> =
        (0..6).map(|at| if at < 2 { "UI" } else { "Scene" }.into()).collect();
    let cases = Budget::parse(text)
        .and_then(|it| against_budget(&it, &[Budgeted { frame, categories: &categories }]));
    Ok(cases
        .map_err(|error| error.to_string())?
        .into_iter()
        .map(|it| (it.outcome, it.name))
        .collect())
}

#[test]
fn a_budget_fails_on_a_count_at_once_and_on_a_time_only_beyond_the_noise() {
    use CheckOutcome::*;
    let mut frame = record(build(), &COSTS, 1.0, &mut Noise(7));
    let text = "[frame]\nms = 4.5\ndraws = 5\n[pass.Main]\nms = 3.8\ntriangles = 6_000\n\
                [marker.\"Main/Prop 0\"]\nms = 0.5\n[marker.\"Prop *\"]\nclocks = 1e6\n[category.ui]\npixels = 19999";
    let expected = [
        (Passed, "frame: ms"),
        (Failed, "frame: draws"),
        (CannotTell, "pass \"Main\": ms"),
        (Passed, "pass \"Main\": triangles"),
        (Failed, "marker \"Main/Prop 0\": ms"),
        (CannotTell, "marker \"Prop *\": clocks"),
        (Failed, "category \"ui\": pixels"),
    ];
    assert_eq!(
        budget(text, &frame).unwrap(),
        expected.map(|(outcome, name)| (outcome, name.to_owned()))
    );
    frame.throttled = Some("it was hot".into());
    let outcomes = budget("[frame]\nms = 1\ndraws = 1", &frame).unwrap();
    assert_eq!([outcomes[0].0, outcomes[1].0], [CannotTell, Failed]);
}

#[test]
fn a_mistake_in_a_budget_names_its_line() {
    let cases = [
        ("# nothing yet\n", "line 1: it sets no limit"),
        ("[frame]\nms = 1\nms = 2", "line 3: duplicate key"),
        ("[frame]\n\nms = 16,6", "line 3: "),
        ("[frame]\ndraw = 5", "line 2: \"draw\" is no limit: use ms, clocks, draws"),
        ("[frame]\nms = \"16\"", "line 2: ms must be a number"),
        ("[frame]\nms = -1", "line 2: ms must be a number"),
        ("[frame]\nms = nan", "line 2: ms must be a number"),
        ("\n[frames]\nms = 1", "line 2: \"frames\" is no kind of budget"),
        ("[pass]\nms = 1", "line 2: expected [pass.\"NAME\"]"),
        ("[[pass]]\nname = \"Main\"", "line 1: expected [pass.\"NAME\"]"),
        ("[frame]\nms = 9\n[pass.Main]", "line 3: expected [pass.\"NAME\"]"),
        (
            "[frame]\nms = 9\n\n[pass.Mian]\nms = 1",
            "line 4: pass \"Mian\" matches nothing; the frame has \"Main\"",
        ),
        (
            "[category.Sky]\ndraws = 1",
            "line 1: category \"Sky\" matches nothing; the frame has \"Scene\", \"UI\"",
        ),
    ];
    for (text, start) in cases {
        let error = budget(text, &build()).unwrap_err();
        assert!(error.starts_with(start), "{text:?} gave {error:?}");
    }
}

#[test]
fn an_apps_names_stay_text_in_junit_and_markdown() {
    let noise = &mut Noise(8);
    let mut frame = build();
    frame.draws[0].markers[1] = "<b>\"a\"|@all\u{1b}\u{ffff}]]>".into();
    let base = [record(frame.clone(), &COSTS, 1.0, noise)];
    let compared = compare(&base, &[record(frame, &with_cost(0, 2000.0), 1.0, noise)]);
    let cases = against_baseline(&compared, 2.0);
    let report = CheckReport { name: "a&b", cases: &cases, diff: Some(&compared) };
    let xml = report.junit();
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(document.root_element().attribute("failures"), Some("3"));
    let failure = document.descendants().find(|it| it.has_tag_name("failure")).unwrap();
    assert_eq!(
        failure.parent().unwrap().attribute("name"),
        Some("draw Main/<b>\"a\"|@all \u{fffd}]]>")
    );
    assert!(report.markdown().contains(r#"| **failed** | draw Main/\<b\>"a"\|\@all"#));
}
