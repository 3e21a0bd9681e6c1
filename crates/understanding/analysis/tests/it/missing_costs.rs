//! `diff` and `check` where a pass costs the sum of its draws, and some of those have no cost.

use drawscope_analysis::check::CheckOutcome::{CannotTell, Failed, Passed};
use drawscope_analysis::check::*;
use drawscope_analysis::diff::*;
use drawscope_capture::*;

use crate::frames::{Scene, assert_near, estimated, timed};

const LAKE: f64 = 400_000.0;
const PROP: f64 = 10_000.0;

/// An import of a lake and forty props, with these clocks for the lake and for each prop.
fn import(lake: Option<f64>, prop: f64) -> Scene {
    let mut scene = Scene::new();
    scene.frame.source.kind = SourceKind::SdpArchive;
    scene.pass(&[1]);
    scene.draw().marked("Lake").counters(lake.map(|clocks| ("clocks", clocks)).as_slice());
    for at in 0..40 {
        scene.draw().marked(&format!("Prop {at}")).counters(&[("clocks", prop)]);
    }
    scene
}

fn with_uncosted(mut scene: Scene, call: &str) -> Scene {
    scene.draw().marked("Extra").with(|draw| draw.call.name = call.to_owned());
    scene
}

fn check(base: &Scene, new: &Scene) -> Vec<CheckCase> {
    against_baseline(&diff(&[&base.frame], &[&new.frame]), DEFAULT_THRESHOLD_PERCENT)
}

fn outcome(base: &Scene, new: &Scene) -> CheckOutcome {
    CheckOutcome::of(&check(base, new))
}

#[test]
fn a_draw_with_a_cost_on_one_side_is_no_change_and_no_pass() {
    let (whole, short) = (import(Some(LAKE), PROP), import(None, PROP));
    for (base, new, side) in [(&whole, &short, "new"), (&short, &whole, "base")] {
        let lack = format!("1 draw with no cost on the {side} side");
        let cases = check(base, new);
        assert!(cases.iter().all(|it| it.outcome == CannotTell && it.message.ends_with(&lack)));
        assert_eq!(cases[1].causes, [format!("Lake (draw 1) has no cost on the {side} side")]);

        let compared = diff(&[&base.frame], &[&new.frame]);
        assert_eq!(compared.notes, [format!("every change leaves out {lack}")]);
        assert_eq!(compared.frame.verdict, CostVerdict::Unmeasured);
        assert!(compared.frame.delta.unwrap().abs() < 1.0, "{:?}", compared.frame);
        assert_near(compared.frame.base.unwrap() + compared.frame.new.unwrap(), LAKE + 80.0 * PROP);
        let notable: Vec<_> = compared.draws.iter().filter(|it| it.is_notable()).collect();
        assert_eq!((notable.len(), notable[0].cost.base.or(notable[0].cost.new)), (1, Some(LAKE)));
    }
}

#[test]
fn a_verdict_that_no_missing_cost_could_change_stands() {
    let whole = import(Some(LAKE), PROP);
    // No prop is slower by the threshold, and a lake that cost nothing would make up for them all.
    assert_eq!(outcome(&whole, &import(None, 1.5 * PROP)), CannotTell);
    assert_eq!(outcome(&whole, &import(None, 2.5 * PROP)), Failed);
    assert_eq!(outcome(&import(None, PROP), &import(Some(LAKE), 2.5 * PROP)), CannotTell);
    // The lake cannot have grown by more than it costs now.
    assert_eq!(outcome(&import(None, PROP), &import(Some(1000.0), PROP)), Passed);

    let mut slow_prop = import(Some(LAKE), PROP);
    slow_prop.frame.draws[5].counters.iter_mut().flatten().for_each(|clocks| *clocks *= 9.0);
    let first = check(&import(None, PROP), &slow_prop).remove(0);
    assert_eq!((first.name.as_str(), first.outcome), ("draw Prop 4", Failed));
}

#[test]
fn what_never_has_a_cost_counts_only_if_it_is_a_draw_that_changed() {
    let whole = || import(Some(LAKE), PROP);
    let (cleared, drawn) =
        (with_uncosted(whole(), "glClear"), with_uncosted(whole(), "glDrawArrays"));
    assert_eq!([outcome(&cleared, &cleared), outcome(&whole(), &cleared)], [Passed; 2]);
    assert_eq!([outcome(&drawn, &drawn), outcome(&drawn, &whole())], [Passed; 2]);
    assert_eq!(outcome(&whole(), &drawn), CannotTell);
    assert!(
        diff(&[&drawn.frame], &[&drawn.frame]).notes[0].contains("1 draw with no cost on either")
    );

    let mut heavier = with_uncosted(whole(), "glDrawArrays");
    heavier.frame.draws[41].arguments.index_count = Some(900_000);
    assert_eq!(outcome(&drawn, &heavier), CannotTell);
}

#[test]
fn a_cost_that_one_frame_of_a_side_lacks_comes_from_another() {
    let (whole, short) = (import(Some(LAKE), PROP).frame, import(None, PROP).frame);
    for base in [[&whole, &short], [&short, &whole]] {
        let compared = diff(&base, &[&whole]);
        assert_near(compared.frame.base.unwrap(), LAKE + 40.0 * PROP);
        assert_eq!(CheckOutcome::of(&against_baseline(&compared, 2.0)), Passed);
    }
}

#[test]
fn a_short_sum_can_exceed_a_budget_but_not_keep_it() {
    let judge = |scene: &Scene, clocks: f64| against(scene, &format!("[frame]\nclocks = {clocks}"));
    let (short, cleared) = (import(None, PROP), with_uncosted(import(Some(LAKE), PROP), "glClear"));
    let case = judge(&short, 5e5);
    assert_eq!(case.outcome, CannotTell);
    assert!(case.message.ends_with("but no cost is known for 1 of its draws"), "{case:?}");
    assert_eq!([judge(&short, 3e5).outcome, judge(&cleared, 9e5).outcome], [Failed, Passed]);
}

#[test]
fn times_of_draws_alone_are_not_held_against_those_of_passes() {
    let mut table = import(None, PROP).frame;
    table.draws.iter_mut().for_each(|draw| draw.time = timed(100.0));
    let mut recorded = table.clone();
    recorded.passes[0].time = timed(6000.0);
    assert_eq!(
        diff(&[&table], &[&recorded]).obstacles,
        ["the base side has times for its draws alone, and the other for whole passes"]
    );
}

#[test]
fn exported_frames_of_one_run_are_one_run() {
    let exported = |number: u64| {
        let mut frame = import(Some(LAKE), PROP).frame;
        (frame.source.kind, frame.source.frame_number) = (SourceKind::Export, Some(number));
        frame.source.path = Some(format!("{number}.json"));
        frame
    };
    assert!(is_same_run(&exported(7), &exported(8)) && !is_same_run(&exported(7), &exported(7)));
}

fn against(scene: &Scene, budget: &str) -> CheckCase {
    let frames = [Budgeted { frame: &scene.frame, categories: &[] }];
    against_budget(&Budget::parse(budget).unwrap(), &frames).unwrap().remove(0)
}

#[test]
fn a_pass_of_copies_without_a_time_is_not_free() {
    let frame = |upload: GpuTime| {
        let mut scene = Scene::new();
        scene.pass(&[1]).time = timed(2000.0);
        scene.draw().takes(1500.0);
        let pass = scene.pass(&[]);
        (pass.kind, pass.name, pass.time) = (PassKind::Transfer, Some("Upload".to_owned()), upload);
        scene
    };
    let (full, short) = (frame(timed(8000.0)), frame(GpuTime::missing("no timestamps")));
    let case = against(&short, "[frame]\nms = 3");
    assert_eq!(case.outcome, CannotTell);
    assert!(case.message.ends_with("no cost is known for 1 of its passes"), "{case:?}");

    let compared = diff(&[&full.frame], &[&short.frame]);
    assert_eq!(compared.frame.verdict, CostVerdict::Unmeasured);
    assert!(compared.notes[0].contains("leaves out Upload"), "{:?}", compared.notes);

    // The upload may have grown by more than the other pass gained.
    let mut quicker = frame(GpuTime::missing("no timestamps"));
    quicker.frame.passes[0].time = timed(200.0);
    quicker.frame.draws[0].time = timed(150.0);
    quicker.frame.draws[0].arguments.index_count = Some(3);
    let verdicts = [(&full, &quicker), (&quicker, &full)]
        .map(|(a, b)| diff(&[&a.frame], &[&b.frame]).frame.verdict);
    assert_eq!(verdicts, [CostVerdict::Unmeasured; 2]);
    assert_eq!(check(&full, &short)[0].outcome, CannotTell);

    let mut lacks_a_copy = frame(timed(100.0));
    let copy = |time| Transfer { time, ..Transfer::default() };
    lacks_a_copy.frame.passes[1].transfers = vec![copy(timed(100.0)), copy(GpuTime::default())];
    lacks_a_copy.frame.time = timed(2100.0);
    assert_eq!(against(&lacks_a_copy, "[frame]\nms = 3").outcome, CannotTell);
    assert!(lacks_a_copy.analyze().statistics.unwrap().is_rough);
}

#[test]
fn estimates_alone_neither_exceed_a_budget_nor_keep_it() {
    let mut scene = Scene::new();
    scene.pass(&[1]);
    for _ in 0..400 {
        scene.draw().takes(10.0).with(estimated);
    }
    let case = against(&scene, "[frame]\nms = 2.5");
    assert_eq!(case.outcome, CannotTell);
    assert!(case.message.contains("4 ms of it is only estimated"), "{case:?}");
    assert_eq!(against(&scene, "[frame]\nms = 4.01").outcome, CannotTell);
    assert_eq!(against(&scene, "[frame]\nms = 30").outcome, Passed);
    scene.draw().takes(5000.0);
    assert_eq!(against(&scene, "[frame]\nms = 2.5").outcome, Failed);
}

#[test]
fn a_negative_sum_counts_against_a_budget_as_it_is() {
    let mut scene = Scene::new();
    for microseconds in [-1000.0, 3000.0] {
        scene.pass(&[1]);
        scene.draw().takes(microseconds);
    }
    assert_eq!(against(&scene, "[frame]\nms = 2.2").outcome, Passed);
}

#[test]
fn one_estimated_frame_does_not_undo_what_the_others_measured() {
    let mut scene = Scene::new();
    scene.pass(&[1]);
    scene.draw().takes(5000.0);
    let (measured, mut guessed) = (&scene.frame, scene.frame.clone());
    estimated(&mut guessed.draws[0]);
    let frames = [measured, measured, &guessed].map(|frame| Budgeted { frame, categories: &[] });
    let cases = against_budget(&Budget::parse("[frame]\nms = 1").unwrap(), &frames).unwrap();
    assert_eq!(cases[0].outcome, Failed);
}
