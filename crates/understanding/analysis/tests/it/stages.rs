use std::collections::HashSet;

use drawscope_analysis::{Analysis, AnalysisStage, Language, Pictures, Report, Rule};
use drawscope_capture::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::experiments::{run, with_overdraw};
use crate::frames::*;

#[test]
fn a_failed_stage_is_named_and_the_others_keep_their_results() {
    let mut scene = with_overdraw();
    scene.frame.passes[0].attachments[1].store = Some(StoreOp::Store);
    scene.blobs.clear();
    let analysis = scene.try_analyze();
    let [failure] = &analysis.failures[..] else { panic!("{:?}", analysis.failures) };
    assert_eq!(failure.stage, AnalysisStage::Experiments);
    assert!(failure.cause.contains("the coverage of draw 4"), "{failure}");
    assert_eq!((analysis.labels.len(), analysis.splits.len()), (4, 1));
    assert!(analysis.statistics.is_some());
    assert_eq!(analysis.findings[0].rule, Rule::NeedlessStore);
}

#[test]
fn a_frame_that_contradicts_itself_is_refused() {
    let mut scene = with_overdraw();
    scene.frame.draws[0].pass_id = Some(9);
    let failures = scene.try_analyze().failures;
    assert_eq!(
        failures[0].to_string(),
        "the frame stage of the analysis failed: draw 1: there is no pass 9"
    );
}

fn amount() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), -1e3..1e4, 0.0..100.0, 0.0..1e9]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_give_sound_findings(
        draws in prop::collection::vec(
            (0..4u8, prop::array::uniform7(amount()), prop::collection::vec(amount(), 51)),
            0..10,
        ),
        has_counters: bool,
    ) {
        let mut scene = Scene::new();
        scene.pass(&[1, 2]);
        for (shape, [time, pixels, elements, savings @ ..], values) in draws {
            if shape == 0 {
                scene.pass(&[1]).attachments[0].load = Some(LoadOp::Load);
            }
            let repeats = shape == 1 && !scene.frame.draws.is_empty();
            let draw = if repeats { scene.repeat() } else { scene.draw() };
            let draw = draw.takes(time).pixels(pixels as u64).elements(elements as u32);
            let counters: Vec<_> = KNOWN_COUNTERS.iter().map(|it| it.key).zip(values).collect();
            let id = if has_counters { draw.counters(&counters) } else { draw }.id();
            match shape {
                1 if repeats => run(&mut scene, &[id - 1, id], savings, 5.0),
                2 => run(&mut scene, &[id], savings, 5.0),
                _ => {}
            }
        }
        let analysis = scene.analyze();
        let findings = &analysis.findings;
        let keys: HashSet<_> = findings.iter().map(|finding| &finding.key).collect();
        prop_assert_eq!(keys.len(), findings.len());
        prop_assert!(findings.is_sorted_by(|a, b| a.rank + 1 == b.rank && a.saving_share >= b.saving_share));
        for finding in findings {
            prop_assert!(finding.saving_share.is_none_or(|share| (0.0..=1.0).contains(&share)));
            prop_assert!(finding.saving.is_none_or(|saving| saving.interval.unwrap().low_ns > 0.0));
        }
        // JSON has no NaN or infinity, so this also shows that every number is finite.
        let json = serde_json::to_string(&analysis).unwrap();
        prop_assert_eq!(&serde_json::from_str::<Analysis>(&json).unwrap(), &analysis);
        let report = Report { name: "", frame: &scene.frame, analysis: &analysis, language: Language::English, narrative: None };
        prop_assert!(!report.html(&Pictures::default()).unwrap().contains("NaN"));
    }
}
