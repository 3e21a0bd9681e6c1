//! A check as JUnit XML for a CI system, and as Markdown for a pull request.

use super::{CheckCase, CheckOutcome, CheckSuite};
use crate::diff::{Diff, PairStatus};
use crate::report::escape::{self, markdown};

/// A comment on a pull request may have 65,536 characters.
const MOST_ROWS: usize = 30;
const MOST_EDITS: usize = 3;
const MOST_EDIT_LINES: usize = 60;

pub struct CheckReport<'a> {
    /// What the user calls the build.
    pub name: &'a str,
    pub cases: &'a [CheckCase],
    pub diff: Option<&'a Diff>,
}

impl CheckReport<'_> {
    /// A regression is a `failure`, and what cannot be told is an `error`.
    pub fn junit(&self) -> String {
        let counts = |cases: &[&CheckCase]| {
            let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
            let (failures, errors) = (count(CheckOutcome::Failed), count(CheckOutcome::CannotTell));
            format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"", cases.len())
        };
        let all: Vec<_> = self.cases.iter().collect();
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        xml += &format!("<testsuites name=\"drawscope {}\" {}>\n", text(self.name), counts(&all));
        for (suite, name) in [(CheckSuite::Baseline, "baseline"), (CheckSuite::Budget, "budget")] {
            let cases: Vec<_> = self.cases.iter().filter(|case| case.suite == suite).collect();
            if !cases.is_empty() {
                xml += &format!("  <testsuite name=\"{name}\" {}>\n", counts(&cases));
                xml.extend(cases.iter().map(|case| test_case(name, case)));
                xml += "  </testsuite>\n";
            }
        }
        xml + "</testsuites>\n"
    }

    pub fn markdown(&self) -> String {
        let outcome = CheckOutcome::of(self.cases).words();
        let mut page = format!("### GPU check of {}: {outcome}\n\n", markdown(self.name));
        let is_shown = |case: &&CheckCase| {
            case.outcome != CheckOutcome::Passed
                || case.suite == CheckSuite::Budget
                || case.name == "frame"
        };
        let mut cases: Vec<_> = self.cases.iter().filter(is_shown).collect();
        cases.sort_by_key(|case| std::cmp::Reverse(case.outcome));
        page += "| Result | What | Measured | What changed |\n|---|---|---|---|\n";
        for case in cases.iter().take(MOST_ROWS) {
            let result = match case.outcome {
                CheckOutcome::Passed => "passed".to_owned(),
                other => format!("**{}**", other.words()),
            };
            let [name, message, causes] =
                [&case.name, &case.message, &case.causes.join("; ")].map(|it| markdown(it));
            page += &format!("| {result} | {name} | {message} | {causes} |\n");
        }
        if cases.len() > MOST_ROWS {
            page += &format!("\n{} more are left out.\n", cases.len() - MOST_ROWS);
        }
        page.extend(self.diff.map(|diff| details(diff, self.cases)));
        page
    }
}

fn details(diff: &Diff, cases: &[CheckCase]) -> String {
    let mut page = String::new();
    let failed: Vec<_> = cases.iter().filter_map(|case| case.api_id).collect();
    let draws = diff.draws.iter().filter(|draw| {
        draw.status == PairStatus::Paired && draw.new.is_some_and(|it| failed.contains(&it.api_id))
    });
    let mut edits: Vec<_> =
        draws.flat_map(|draw| &draw.differences).filter_map(|it| it.shader_edit).collect();
    edits.sort_unstable();
    edits.dedup();
    for edit in edits.into_iter().take(MOST_EDITS).map(|at| &diff.shader_edits[at]) {
        let Some(source) = &edit.diff else { continue };
        // Every line of a diff begins with its mark, so none can close a fence that is longer
        // than any run of backticks in it.
        let longest = source.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let lines: Vec<_> = source.lines().take(MOST_EDIT_LINES).collect();
        page += &format!(
            "\n<details><summary>The edit to {} shader {}</summary>\n\n{fence}diff\n{}\n{fence}\n\n</details>\n",
            edit.stage,
            edit.new_shader_id,
            lines.join("\n")
        );
    }
    let counts = diff.counts;
    page += &format!(
        "\nDraws: {} paired, of which {} changed and {} moved; {} added; {} removed.\n",
        counts.paired, counts.changed, counts.moved, counts.added, counts.removed
    );
    page.extend(diff.notes.iter().map(|note| format!("\nNote: {}\n", markdown(note))));
    page
}

fn test_case(suite: &str, case: &CheckCase) -> String {
    let message = text(&case.message);
    let body: Vec<_> = [&case.message].into_iter().chain(&case.causes).map(|it| text(it)).collect();
    let body = body.join("\n");
    let inner = match case.outcome {
        CheckOutcome::Passed => format!("<system-out>{body}</system-out>"),
        CheckOutcome::CannotTell => format!("<error message=\"{message}\">{body}</error>"),
        CheckOutcome::Failed => format!("<failure message=\"{message}\">{body}</failure>"),
    };
    let name = text(&case.name);
    format!(
        "    <testcase classname=\"drawscope.{suite}\" name=\"{name}\">\n      {inner}\n    </testcase>\n"
    )
}

/// XML allows neither of these two, even escaped.
fn text(text: &str) -> String {
    escape::html(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
