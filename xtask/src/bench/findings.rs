//! `cargo xtask bench findings`

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::programs::{self, Programs, Saving, Truth};
use super::report::{self, Targets};

const PLANTED_CAUSES: [&str; 4] = ["shader", "texture", "geometry", "overdraw"];
const SAVING_TOLERANCE: f64 = 0.15;
const LEAST_RIGHT_LABELS: f64 = 0.9;

const FINDINGS: &str = "\
    select d.draw_index, f.cause, f.evidence, f.saving_ns, f.saving_ns_low, f.saving_ns_high \
    from findings f left join draws d using (snapshot_id, api_id) order by f.rank";

/// Compare findings and labels with what the demo plants, and with what its fixes really gain
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
}

#[derive(Deserialize)]
struct Finding {
    draw_index: Option<usize>,
    cause: String,
    evidence: String,
    saving_ns: Option<f64>,
    saving_ns_low: Option<f64>,
    saving_ns_high: Option<f64>,
}

#[derive(Deserialize)]
struct Described {
    name: String,
    category: String,
}

#[derive(Deserialize)]
struct Labelled {
    category: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let programs = Programs::find(args.programs)?;
    let mut targets = Targets::default();
    let draws: Vec<Described> = programs.ask_demo(&["--describe"])?;
    let fixes: Truth = programs.ask_demo(&["--time-fixes"])?;

    // No names, so that neither a cause nor a label can be read off one.
    let planted = programs.record(&["--no-labels"])?;
    let labels: Vec<Labelled> = planted.query("select category from draws order by draw_index")?;
    let (found, drawn) = (labels.len(), draws.len());
    ensure!(found == drawn, "the snapshot has {found} draws, but the demo makes {drawn}");
    compare_savings(&fixes, &planted.query(FINDINGS)?, &mut targets);
    compare_labels(&draws, &labels, &mut targets);

    let clean = programs.record(&["--no-labels", "--problems", "none"])?;
    list_false_alarms(&draws, &clean.query(FINDINGS)?, &mut targets);
    targets.finish()
}

fn compare_savings(fixes: &Truth, findings: &[Finding], targets: &mut Targets) {
    let frame = report::microseconds(Some(fixes.frame.ns));
    println!("\n### Planted problems in a frame of {frame} µs, on {}", fixes.device);
    let rows = fixes.savings.iter().map(|fix| {
        let (real, finding) = (fix.saving, first_finding(fix, findings));
        [
            fix.name.clone(),
            fix.problem.clone().unwrap_or_default(),
            finding.map_or("nothing".into(), |it| format!("{} ({})", it.cause, it.evidence)),
            report::with_interval(Some(real.ns), Some(real.low_ns), Some(real.high_ns)),
            finding.map_or_else(String::new, |it| {
                report::with_interval(it.saving_ns, it.saving_ns_low, it.saving_ns_high)
            }),
            report::error(finding.and_then(|it| it.saving_ns), real.ns),
        ]
    });
    report::table(
        ["Draw", "Planted", "Found", "Gain of the fix, µs", "Predicted, µs", "Error"],
        rows,
    );
    let all = |test: fn(&Saving, &[Finding]) -> bool| {
        fixes.savings.len() == PLANTED_CAUSES.len()
            && fixes.savings.iter().all(|fix| test(fix, findings))
    };
    targets.check("Every problem has the right cause", all(has_right_cause));
    targets.check("Every gain is within 15% of the prediction", all(is_predicted));
}

/// Only a draw's first finding counts, or naming every cause would score.
fn first_finding<'a>(fix: &Saving, findings: &'a [Finding]) -> Option<&'a Finding> {
    findings.iter().find(|finding| finding.draw_index == Some(fix.index))
}

fn has_right_cause(fix: &Saving, findings: &[Finding]) -> bool {
    first_finding(fix, findings).is_some_and(|it| Some(&it.cause) == fix.problem.as_ref())
}

fn is_predicted(fix: &Saving, findings: &[Finding]) -> bool {
    let predicted_ns = first_finding(fix, findings).and_then(|it| it.saving_ns);
    has_right_cause(fix, findings)
        && predicted_ns.is_some_and(|ns| (fix.saving.ns - ns).abs() <= SAVING_TOLERANCE * ns)
}

fn compare_labels(draws: &[Described], labels: &[Labelled], targets: &mut Targets) {
    println!("\n### Labels, with no debug names");
    let mut counts = BTreeMap::<_, usize>::new();
    for (draw, label) in draws.iter().zip(labels) {
        let pair = (draw.category.as_str(), label.category.as_deref().unwrap_or("nothing"));
        *counts.entry(pair).or_default() += 1;
    }
    let rows = (counts.iter())
        .map(|((real, given), count)| [real.to_string(), given.to_string(), count.to_string()]);
    report::table(["Category", "Labelled", "Draws"], rows);
    let right: usize =
        counts.iter().filter(|((real, given), _)| real == given).map(|it| it.1).sum();
    let target = format!("At least 90% are right ({right} of {})", draws.len());
    targets.check(&target, right as f64 >= LEAST_RIGHT_LABELS * draws.len() as f64);
}

fn list_false_alarms(draws: &[Described], findings: &[Finding], targets: &mut Targets) {
    println!("\n### With no problem planted");
    let alarms: Vec<_> = (findings.iter())
        .filter(|finding| PLANTED_CAUSES.contains(&finding.cause.as_str()))
        .map(|finding| {
            let draw = finding.draw_index.and_then(|index| draws.get(index));
            [
                draw.map_or("no single draw".into(), |draw| draw.name.clone()),
                finding.cause.clone(),
                finding.evidence.clone(),
                report::microseconds(finding.saving_ns),
            ]
        })
        .collect();
    let is_quiet = alarms.is_empty();
    if is_quiet {
        println!();
    } else {
        report::table(["Draw", "Cause", "Evidence", "Predicted, µs"], alarms);
    }
    targets.check("None of the four causes is reported", is_quiet);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::programs::Estimate;

    fn judge(findings: &[(usize, &str, Option<f64>)]) -> (bool, bool) {
        let saving = Estimate { ns: 100.0, low_ns: 99.0, high_ns: 101.0 };
        let fix = Saving { index: 7, name: "Lake".into(), problem: Some("shader".into()), saving };
        let findings: Vec<_> = (findings.iter())
            .map(|&(draw, cause, saving_ns)| Finding {
                draw_index: Some(draw),
                cause: cause.into(),
                evidence: "experiment".into(),
                saving_ns,
                saving_ns_low: None,
                saving_ns_high: None,
            })
            .collect();
        (has_right_cause(&fix, &findings), is_predicted(&fix, &findings))
    }

    #[test]
    fn a_problem_is_judged_by_the_first_finding_on_its_draw() {
        assert_eq!(judge(&[(3, "texture", Some(500.0)), (7, "shader", Some(110.0))]), (true, true));
        assert_eq!(judge(&[(7, "shader", Some(120.0))]), (true, false));
        assert_eq!(judge(&[(7, "shader", None)]), (true, false));
        assert_eq!(
            judge(&[(7, "texture", Some(100.0)), (7, "shader", Some(100.0))]),
            (false, false)
        );
        assert_eq!(judge(&[(8, "shader", Some(100.0))]), (false, false));
    }
}
