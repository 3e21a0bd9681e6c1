//! `drawscope check`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::ArgGroup;
use console::style;
use drawscope_service::compare::{
    CheckCase, CheckOutcome, CheckReport, CheckRequest, CheckSuite, Checked, Reach, read_budget,
};

use crate::Status;
use crate::context::Context;
use crate::terminal::layout::wrap;
use crate::terminal::numbers::counted;
use crate::terminal::{clean, comparison};

/// Exit with 1 if a build is slower than its baseline or over its budget, and with 2 if it cannot tell
///
/// SNAPSHOT and BASE are sides, as for `drawscope diff`.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("against").required(true).multiple(true)))]
pub struct Args {
    /// The build to check [default: the frames of the newest recording]
    snapshot: Option<String>,
    /// The build to compare it with
    #[arg(long, group = "against", value_name = "BASE")]
    baseline: Option<String>,
    /// The least slowdown that fails, in percent of the baseline's frame [default: 2]
    #[arg(long, requires = "baseline", value_name = "PERCENT", value_parser = percent)]
    threshold: Option<f64>,
    /// A TOML file of limits on time and counts
    #[arg(long, group = "against", value_name = "FILE")]
    budget: Option<PathBuf>,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the result as Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    // However this ends, CI must not publish the report of an earlier check.
    report_error(&args, "the check did not finish")?;
    let checked = check(&args, context).or_else(|error| {
        report_error(&args, &format!("{error:#}"))?;
        Err(error)
    })?;
    report(&args, &checked.report())?;
    context.print(&checked, describe)?;
    let doubt = checked.cases.iter().find(|case| case.outcome == CheckOutcome::CannotTell);
    Ok(match (checked.outcome, doubt) {
        (CheckOutcome::Passed, _) => Status::Fine,
        (CheckOutcome::Failed, _) => Status::Regressed,
        (CheckOutcome::CannotTell, doubt) => {
            let reason = doubt.map(|case| format!(": {}: {}", case.name, case.message));
            context.error(&format!("cannot tell{}", reason.unwrap_or_default()));
            Status::Failed
        }
    })
}

fn check(args: &Args, context: &Context) -> Result<Checked> {
    let request = CheckRequest {
        snapshot: args.snapshot.clone(),
        baseline: args.baseline.clone(),
        threshold: args.threshold,
        budget: args.budget.as_deref().map(read_budget).transpose()?,
        reach: Reach::ProjectAndFiles,
    };
    Ok(context.service()?.check(&request)?)
}

fn report_error(args: &Args, message: &str) -> Result<()> {
    let case = CheckCase {
        suite: if args.baseline.is_some() { CheckSuite::Baseline } else { CheckSuite::Budget },
        name: "the check itself".to_owned(),
        outcome: CheckOutcome::CannotTell,
        message: message.to_owned(),
        causes: Vec::new(),
        api_id: None,
    };
    let name = args.snapshot.as_deref().unwrap_or("the newest recording");
    report(args, &CheckReport { name, cases: &[case], diff: None })
}

/// One file that cannot be written does not leave the other stale.
fn report(args: &Args, report: &CheckReport<'_>) -> Result<()> {
    let junit = args.junit.as_ref().map_or(Ok(()), |path| write(path, &report.junit()));
    args.markdown.as_ref().map_or(Ok(()), |path| write(path, &report.markdown())).and(junit)
}

fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn describe(checked: &Checked) -> String {
    let mut text = checked
        .comparison
        .as_ref()
        .map_or_else(|| format!("{}\n", comparison::side(&checked.snapshots)), comparison::sides)
        + "\n";
    let mut cases: Vec<_> = checked.cases.iter().collect();
    cases.sort_by_key(|case| std::cmp::Reverse(case.outcome));
    for case in cases {
        let is_passed = case.outcome == CheckOutcome::Passed;
        if is_passed && case.suite == CheckSuite::Baseline && case.name != "frame" {
            continue;
        }
        text += &format!("{:<11}  {}\n", outcome(case.outcome), style(clean(&case.name)).bold());
        for line in [&case.message].into_iter().chain(&case.causes) {
            text += &wrap(&clean(line), 13);
        }
    }
    if let Some(compared) = checked.comparison.as_ref() {
        let has_case = |api_id| checked.cases.iter().any(|case| case.api_id == Some(api_id));
        let draws =
            compared.diff.draws.iter().filter(|it| it.new.is_some_and(|it| has_case(it.api_id)));
        text += &comparison::shader_edits(&compared.diff, draws);
        text.extend(
            compared.diff.notes.iter().map(|note| wrap(&format!("note: {}", clean(note)), 0)),
        );
    }
    let threshold = checked.threshold.map(|percent| format!(", threshold {percent}% of the frame"));
    let cases = counted(checked.cases.len(), "check", "checks");
    text + &format!("\n{} ({cases}{})", outcome(checked.outcome), threshold.unwrap_or_default())
}

fn outcome(outcome: CheckOutcome) -> console::StyledObject<String> {
    let words = style(outcome.words().to_uppercase());
    match outcome {
        CheckOutcome::Passed => words.green(),
        CheckOutcome::CannotTell => words.yellow(),
        CheckOutcome::Failed => words.red(),
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').trim_end().parse().ok();
    number
        .filter(|it| (0.0..f64::INFINITY).contains(it))
        .ok_or("expected a percentage, such as 5 or 2.5%")
}
