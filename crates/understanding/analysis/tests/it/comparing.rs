//! `diff` and `check`, on simulated recordings whose truth is known.

use drawscope_analysis::check::*;
use drawscope_analysis::diff::*;
use drawscope_capture::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::frames::{COLOR, Scene};

/// Microseconds. The pass takes 200 more than its draws.
pub const COSTS: [f64; 6] = [1200.0, 900.0, 700.0, 500.0, 300.0, 200.0];

pub struct Noise(pub u64);

impl Noise {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.0 >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

/// One pass of named draws on a CPU, before any timing.
pub fn build() -> Frame {
    let mut scene = Scene::new();
    scene.pass(&[1]).markers = vec!["Main".into()];
    let texture = scene.asset(COLOR, 16, 1);
    for at in 0..COSTS.len() {
        let markers = vec!["Main".into(), format!("Prop {at}")];
        scene.draw().pixels(10_000).samples(texture).with(|draw| draw.markers = markers);
    }
    scene.frame.source.device =
        Device { gpu: Some("CPU".into()), is_software: true, ..Device::default() };
    scene.frame
}

fn time(microseconds: f64, deviation: f64, method: Method) -> GpuTime {
    let (ns, margin) = (microseconds * 1e3, 1.96e3 * deviation);
    let interval = Some(Interval { low_ns: ns - margin, high_ns: ns + margin });
    GpuTime::measured(Estimate { ns, interval, samples: 30 }, method)
}

/// A recording on a machine that runs `slowness` times slower, with draws good to 0.7% of the pass.
pub fn record(mut frame: Frame, costs: &[f64], slowness: f64, noise: &mut Noise) -> Frame {
    let whole = (costs.iter().sum::<f64>() + 200.0) * slowness;
    frame.passes[0].time = time(whole, 0.01 * whole, Method::Replay);
    for (draw, cost) in frame.draws.iter_mut().zip(costs) {
        let deviation = 0.007 * whole;
        draw.time = time(cost * slowness + deviation * noise.normal(), deviation, Method::Ablation);
    }
    frame
}

fn at_minute(mut frame: Frame, minute: usize) -> Frame {
    frame.source.captured_at = Some(format!("2026-01-01T10:{minute:02}:00Z"));
    frame
}

pub fn with_cost(at: usize, added: f64) -> [f64; 6] {
    let mut costs = COSTS;
    costs[at] += added;
    costs
}

fn with_more_indices(mut frame: Frame, draws: std::ops::Range<usize>) -> Frame {
    frame.draws[draws].iter_mut().for_each(|draw| draw.arguments.index_count = Some(9000));
    frame
}

pub fn compare(base: &[Frame], new: &[Frame]) -> Diff {
    diff(&base.iter().collect::<Vec<_>>(), &new.iter().collect::<Vec<_>>())
}

fn outcome(base: &[Frame], new: &[Frame]) -> CheckOutcome {
    CheckOutcome::of(&against_baseline(&compare(base, new), DEFAULT_THRESHOLD_PERCENT))
}

#[test]
fn drift_raises_no_alarm_and_hides_no_slower_draw() {
    const TRIALS: usize = 400;
    let (mut noise, mut alarms, mut found, mut covered) = (Noise(1), 0, 0, 0);
    let mut harmless_alarms = 0;
    for trial in 0..TRIALS {
        let mut run = |frame, costs: &[f64]| {
            let slowness = 1.0 + 0.3 * noise.uniform();
            [record(frame, costs, slowness, &mut noise)]
        };
        let at = trial % COSTS.len();
        let (base, same) = (run(build(), &COSTS), run(build(), &COSTS));
        let worse = run(with_more_indices(build(), at..at + 1), &with_cost(at, 400.0));
        let harmless = run(with_more_indices(build(), at..at + 1), &COSTS);
        alarms += usize::from(outcome(&base, &same) == CheckOutcome::Failed);
        harmless_alarms += usize::from(outcome(&base, &harmless) == CheckOutcome::Failed);
        let compared = compare(&base, &worse);
        let first = &against_baseline(&compared, DEFAULT_THRESHOLD_PERCENT)[0];
        found += usize::from(
            (first.outcome, &first.name, &first.causes[..])
                == (
                    CheckOutcome::Failed,
                    &format!("draw Main/Prop {at}"),
                    &["indices: 3,000 → 9,000".to_owned()][..],
                ),
        );
        let (cost, frame) = (&compared.draws[0].cost, compared.frame.base.unwrap());
        covered += usize::from(
            (cost.delta_low.unwrap()..cost.delta_high.unwrap()).contains(&(0.1 * frame)),
        );
    }
    assert!(alarms <= TRIALS / 50, "{alarms} false alarms");
    assert!(harmless_alarms <= TRIALS / 50, "{harmless_alarms} harmless changes failed");
    assert!(found >= TRIALS * 98 / 100, "{found} found");
    assert!((TRIALS * 93 / 100..TRIALS).contains(&covered), "{covered} intervals hold the truth");
}

/// The recipe for CI: while `check` cannot tell, both sides are recorded once more.
fn by_turns(slower: f64, noise: &mut Noise) -> CheckOutcome {
    let mut sides = [Vec::new(), Vec::new()];
    for turn in 0..5 {
        for (side, factor) in [1.0, slower].into_iter().enumerate() {
            let slowness = factor * (1.0 + 0.3 * noise.uniform());
            sides[side].push(at_minute(record(build(), &COSTS, slowness, noise), 2 * turn + side));
        }
        match outcome(&sides[0], &sides[1]) {
            CheckOutcome::CannotTell => {}
            told => return told,
        }
    }
    CheckOutcome::CannotTell
}

#[test]
fn turns_clear_an_unchanged_build_and_never_one_with_an_unrecorded_slowdown() {
    let noise = &mut Noise(10);
    let mut passes =
        |slower| (0..200).filter(|_| by_turns(slower, noise) == CheckOutcome::Passed).count();
    let (unchanged, slower) = (passes(1.0), passes(1.36));
    assert!(unchanged >= 190, "{unchanged} of 200 unchanged builds passed");
    assert_eq!(slower, 0);
}

#[test]
fn a_frame_that_is_slower_throughout_does_not_pass_as_drift() {
    let noise = &mut Noise(11);
    let base = [record(build(), &COSTS, 1.0, noise)];
    let mut said = |slowness| {
        let cases =
            against_baseline(&compare(&base, &[record(build(), &COSTS, slowness, noise)]), 2.0);
        (CheckOutcome::of(&cases), cases.into_iter().find(|it| it.name == "frame").unwrap().message)
    };
    assert!(said(0.8).1.contains("was put down to a faster machine"));
    let (outcome, message) = said(1.4);
    assert_eq!(outcome, CheckOutcome::CannotTell);
    assert!(
        message.starts_with("it took 40% longer (4 ms → 5.60 ms), and a slower build"),
        "{message}"
    );
    assert_eq!(
        [1.03, 1.01, 0.7].map(|it| said(it).0),
        [outcome, CheckOutcome::Passed, CheckOutcome::Passed]
    );
}

/// Its first draw has a storage buffer at binding 0, and uniforms at binding 1.
fn with_data(mut frame: Frame, data: [u32; 2]) -> Frame {
    let [stored, block] = data.map(|it| BlobId::try_from(format!("{it:032x}")).unwrap());
    frame.uniform_layouts = vec![UniformLayout { binding: Some((0, 1)), ..Default::default() }];
    frame.draws[0].uniforms = vec![Uniforms { layout: 0, data: block.clone() }];
    let bindings = vec![(0, 0, stored), (0, 1, block)];
    frame.draws[0].replay = Some(Box::new(Replay { bindings, ..Replay::default() }));
    frame
}

#[test]
fn a_storage_buffer_is_a_cause_where_the_capture_has_it() {
    let noise = &mut Noise(12);
    let base = [record(with_data(build(), [1, 2]), &COSTS, 1.0, noise)];
    let mut causes = |data| {
        let new = [record(with_data(build(), data), &with_cost(0, 800.0), 1.0, noise)];
        against_baseline(&compare(&base, &new), 2.0).remove(0).causes
    };
    assert_eq!(causes([3, 2]), ["buffer at set 0, binding 0 has other data"]);
    assert_eq!(causes([1, 3]), ["uniforms at set 0, binding 1"]);
}

#[test]
fn the_only_changed_draw_is_named_when_its_cost_falls_on_others() {
    let noise = &mut Noise(13);
    let mut base = record(build(), &COSTS, 1.0, noise);
    let mut new = record(with_more_indices(build(), 5..6), &COSTS.map(|it| 1.5 * it), 1.0, noise);
    (base.draws[5].time, new.draws[5].time) =
        (time(200.0, 20.0, Method::Ablation), time(230.0, 20.0, Method::Ablation));
    let runs = |frame: &Frame, minutes: [usize; 3]| minutes.map(|it| at_minute(frame.clone(), it));
    let cases = against_baseline(&compare(&runs(&base, [0, 2, 4]), &runs(&new, [1, 3, 5])), 20.0);
    assert_eq!(
        (cases[0].name.as_str(), cases[0].outcome),
        ("draw Main/Prop 5", CheckOutcome::Failed)
    );
    assert!(cases[0].message.starts_with("it is the only draw that changed in its pass"));
    assert_eq!(cases[0].causes, ["indices: 3,000 → 9,000"]);
}

#[test]
fn runs_of_another_build_are_told_from_those_of_the_newest() {
    let noise = &mut Noise(14);
    let usual = record(build(), &COSTS, 1.0, noise);
    let mut before = |frame, costs: [f64; 6], slowness| {
        let older = record(frame, &costs, slowness, noise);
        newest_build(&[&usual, &older, &usual, &usual]).map(|it| (it.start, it.change))
    };
    let heavier = with_more_indices(build(), 1..2);
    let change = "Prop 1: indices: 9,000 → 3,000".to_owned();
    assert_eq!(before(heavier.clone(), with_cost(1, 900.0), 1.0), Some((2, change)));
    // Neither a slow moment nor a change that costs nothing makes another build.
    assert_eq!(before(build(), COSTS, 1.5), None);
    assert_eq!(before(heavier.clone(), COSTS, 1.1), None);

    let [older, newer] = [([1, 2], 1.4), ([3, 2], 1.0)].map(|(data, slowness)| {
        let mut frame = with_data(build(), data);
        let replay = frame.draws[0].replay.clone();
        frame.draws.iter_mut().for_each(|draw| draw.replay = replay.clone());
        record(frame, &COSTS, slowness, noise)
    });
    assert_eq!(newest_build(&[&older, &newer]).unwrap().start, 1);
    let frames = [&older, &newer].map(|frame| Budgeted { frame, categories: &[] });
    let cases = against_budget(&Budget::parse("[frame]\nms = 5").unwrap(), &frames).unwrap();
    assert_eq!(cases[0].outcome, CheckOutcome::CannotTell);
}

#[test]
fn a_clock_that_was_steadily_lower_on_one_side_is_an_obstacle() {
    let at = |[limit, clock, load]: [f64; 3]| {
        let mut frame = record(build(), &COSTS, 1.0, &mut Noise(15));
        let series = |(key, name, value): (&str, &str, f64)| Series {
            key: Some(key.into()),
            name: name.into(),
            // The first sample is from before the frame.
            samples: vec![(0, 900.0), (10, value), (20, value)],
            ..Series::default()
        };
        let all = [
            ("gpu.clock_limit", "limit", limit),
            ("gpu.clock", "clock", clock),
            ("gpu.load", "load", load),
        ];
        (frame.series, frame.measured_during) = (all.map(series).into(), Some((5, 25)));
        frame.source.device.is_software = false;
        [frame]
    };
    let obstacles = |new| compare(&at([690.0, 690.0, 99.0]), &at(new)).obstacles;
    assert_eq!(
        obstacles([490.0, 300.0, 20.0]),
        ["the limit was 690 MHz on the base side and 490 MHz on the new side"]
    );
    assert_eq!(
        obstacles([690.0, 600.0, 99.0]),
        ["the clock under load was 690 MHz on the base side and 600 MHz on the new side"]
    );
    assert!(
        obstacles([690.0, 300.0, 20.0]).is_empty() && obstacles([670.0, 670.0, 99.0]).is_empty()
    );
}

#[test]
fn a_draw_that_got_faster_does_not_make_the_others_slower() {
    let noise = &mut Noise(2);
    let base = [record(build(), &COSTS, 1.0, noise)];
    // Its cost follows data that no capture holds.
    let new = [record(build(), &with_cost(0, -1000.0), 1.2, noise)];
    let compared = compare(&base, &new);
    let changed: Vec<_> = compared.draws.iter().filter(|it| it.cost.is_beyond_noise()).collect();
    assert_eq!(changed.len(), 1);
    assert_eq!(
        (changed[0].name.as_str(), changed[0].cost.verdict),
        ("Prop 0", CostVerdict::Faster)
    );
    assert!((compared.drift.unwrap() - 0.2).abs() < 0.04, "{:?}", compared.drift);
    assert_eq!(outcome(&base, &new), CheckOutcome::Passed);
}

#[test]
fn draws_that_all_gain_on_their_pass_s_overhead_are_not_blamed() {
    for seed in 0..20 {
        let noise = &mut Noise(seed);
        let mut with_draws_at = |share: f64| {
            let mut frame = record(build(), &COSTS.map(|it| share * it), 1.0, noise);
            frame.passes[0].time = time(4600.0, 46.0, Method::Replay);
            [frame]
        };
        let compared = compare(&with_draws_at(0.8), &with_draws_at(1.05));
        assert!(compared.draws.iter().all(|it| !it.cost.is_beyond_noise()), "seed {seed}");
        assert!(compared.frame.share.unwrap().abs() < 0.01, "seed {seed}: {:?}", compared.frame);
    }
}

#[test]
fn two_draws_that_got_slower_do_not_hide_each_other() {
    let five_alike = [800.0, 800.0, 800.0, 800.0, 800.0, 0.0];
    for (costs, factor) in [(five_alike, 1.5), (COSTS, 1.6)] {
        let mut slower = costs;
        slower[..2].iter_mut().for_each(|cost| *cost *= factor);
        let is_right = |seed: &u64| {
            let noise = &mut Noise(*seed);
            let [base, new] = [costs, slower].map(|it| [record(build(), &it, 1.0, noise)]);
            let draws = compare(&base, &new).draws;
            let changed = draws.iter().filter(|it| it.cost.is_beyond_noise());
            let mut found: Vec<_> = changed.map(|it| (it.name.as_str(), it.cost.verdict)).collect();
            found.sort_by_key(|it| it.0);
            found == [("Prop 0", CostVerdict::Slower), ("Prop 1", CostVerdict::Slower)]
        };
        let right = (0..100).filter(is_right).count();
        assert!(right >= 90, "{right} of 100 with {costs:?}");
    }
}

#[test]
fn a_change_that_slows_everything_is_never_passed() {
    let noise = &mut Noise(3);
    let mut runs = |frame: Frame, slowness, minutes: &[usize]| -> Vec<Frame> {
        minutes
            .iter()
            .map(|it| at_minute(record(frame.clone(), &COSTS, slowness, noise), *it))
            .collect()
    };
    let edited = || with_more_indices(build(), 0..COSTS.len());
    let (once, thrice) = (runs(build(), 1.0, &[0]), runs(build(), 1.0, &[0, 2, 4]));
    assert_eq!(outcome(&once, &runs(edited(), 2.0, &[1])), CheckOutcome::Failed);
    assert_eq!(outcome(&once, &runs(edited(), 1.25, &[1])), CheckOutcome::CannotTell);
    assert_eq!(outcome(&thrice, &runs(edited(), 1.25, &[1, 3, 5])), CheckOutcome::Failed);
    // The same work takes twice as long: only runs that took turns rule the machine out.
    assert_eq!(outcome(&once, &runs(build(), 2.0, &[1])), CheckOutcome::CannotTell);
    assert_eq!(outcome(&thrice, &runs(build(), 2.0, &[6, 7, 8])), CheckOutcome::CannotTell);
    assert_eq!(outcome(&thrice, &runs(build(), 2.0, &[1, 3, 5])), CheckOutcome::Failed);
}

#[test]
fn the_only_draw_that_changed_answers_for_its_pass_though_it_was_only_estimated() {
    let noise = &mut Noise(9);
    let mut base = [record(build(), &COSTS, 1.0, noise)];
    base[0].draws[5].time = time(200.0, 400.0, Method::Estimated);
    let mut new = [record(with_more_indices(build(), 5..6), &with_cost(5, 800.0), 1.0, noise)];
    [&mut base[0], &mut new[0]].into_iter().for_each(|it| it.source.device.is_software = false);
    let first = &compare(&base, &new).draws[0];
    assert_eq!((first.name.as_str(), first.cost.verdict), ("Prop 5", CostVerdict::Slower));
    assert!((first.cost.delta.unwrap() - 800e3).abs() < 40e3, "{first:?}");
    assert_eq!([first.base, first.new].map(|it| it.unwrap().is_estimated), [true, false]);
    assert!(first.cost.describe(None).ends_with(", going by its pass"));
}

#[test]
fn an_interval_never_leaves_a_frame_a_negative_time() {
    let noise = &mut Noise(16);
    let mut vague = record(build(), &COSTS, 1.0, noise);
    vague.passes[0].time = time(4000.0, 3000.0, Method::Replay);
    let frame =
        compare(&[vague], &[record(with_more_indices(build(), 0..6), &COSTS, 1.0, noise)]).frame;
    assert_eq!(frame.delta_low, frame.base.map(|base| -base));
}

#[test]
fn a_real_change_under_the_threshold_passes() {
    let noise = &mut Noise(4);
    let base = [record(build(), &COSTS, 1.0, noise)];
    let new = [record(with_more_indices(build(), 1..2), &with_cost(1, 400.0), 1.0, noise)];
    let outcome_at = |percent| CheckOutcome::of(&against_baseline(&compare(&base, &new), percent));
    assert_eq!([5.0, 15.0].map(outcome_at), [CheckOutcome::Failed, CheckOutcome::Passed]);
}

#[test]
fn another_device_throttling_or_a_partial_frame_cannot_be_judged() {
    let noise = &mut Noise(5);
    let base = [record(build(), &COSTS, 1.0, noise)];
    type Spoil = fn(&mut Frame);
    let cases: [(Spoil, &str); 4] = [
        (|it| it.source.device.gpu = Some("Adreno".into()), "the GPUs differ: CPU and Adreno"),
        (
            |it| it.throttled = Some("it was hot".into()),
            "on the new side, the GPU was throttled (it was hot)",
        ),
        (
            |it| it.partial = Some("a crash".into()),
            "on the new side, a frame is only partly captured (a crash)",
        ),
        (|it| *it = build(), "the two sides have no measure of cost in common"),
    ];
    for (spoil, reason) in cases {
        let mut new = [record(build(), &with_cost(0, 3000.0), 1.0, noise)];
        spoil(&mut new[0]);
        let cases = against_baseline(&compare(&base, &new), 2.0);
        assert_eq!(
            (CheckOutcome::of(&cases), cases[0].message.as_str()),
            (CheckOutcome::CannotTell, reason)
        );
    }
}

#[test]
fn differences_say_what_changed() {
    let mut new = build();
    (new.images[2].width, new.images[2].format) = (4096, "ASTC_4x4_UNORM".into());
    new.states[0].depth_write = false;
    new.draws[0].work.samples_passed = Some(25_000);
    new.passes[0].attachments[0].load = Some(LoadOp::Load);
    new.pipelines[0].stages[1].specialization = vec![Specialization {
        name: Some("LIGHTS".into()),
        value: "8".into(),
        ..Default::default()
    }];
    let compared = compare(&[build()], &[new]);
    let texts = |all: &[Difference]| all.iter().map(|it| it.text.clone()).collect::<Vec<_>>();
    let draw = compared.draws.iter().find(|it| it.name == "Prop 0").unwrap();
    assert_eq!(
        texts(&draw.differences),
        [
            "fragment shader constant LIGHTS: default → 8",
            "texture 3 size: 16×16 → 4096×16",
            "texture 3 format: R8G8B8A8_UNORM → ASTC_4x4_UNORM",
            "depth write: on → off",
            "pixels drawn: 10,000 → 25,000",
        ]
    );
    assert_eq!(texts(&compared.passes[0].differences), ["attachment 0 load: clear → load"]);
}

#[test]
fn imports_compare_by_clocks_with_noise_learned_from_their_draws() {
    let noise = &mut Noise(6);
    let mut import = |slow: Option<usize>| {
        let mut scene = Scene::new();
        scene.pass(&[1]);
        for at in 0..40 {
            let clocks =
                1e4 * (1.0 + 0.02 * noise.normal()) * if slow == Some(at) { 4.0 } else { 1.0 };
            scene.draw().elements(3 + at as u32).counters(&[("clocks", clocks)]);
        }
        scene.frame.source.kind = SourceKind::SdpArchive;
        [scene.frame]
    };
    let (base, same, worse) = (import(None), import(None), import(Some(7)));
    assert_eq!(outcome(&base, &same), CheckOutcome::Passed);
    let compared = compare(&base, &worse);
    assert_eq!(compared.unit, Some(drawscope_analysis::CostUnit::Clocks));
    let first = &compared.draws[0];
    assert_eq!((first.new.unwrap().draw_index, first.cost.verdict), (7, CostVerdict::Slower));
    assert!(
        (first.cost.delta_low.unwrap()..first.cost.delta_high.unwrap()).contains(&3e4),
        "{first:?}"
    );
    assert_eq!(outcome(&base, &worse), CheckOutcome::Failed);
}

/// Draws of five meshes with no labels, told apart only by a transform.
fn crowd(objects: &[usize]) -> Frame {
    let mut scene = Scene::new();
    scene.pass(&[1]);
    scene.frame.uniform_layouts.push(UniformLayout::default());
    for object in objects {
        let data = BlobId::try_from(format!("{object:032x}")).unwrap();
        scene
            .draw()
            .elements(30 + *object as u32 % 5)
            .with(|it| it.uniforms = vec![Uniforms { layout: 0, data }]);
    }
    scene.frame
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn kept_draws_find_their_partners(edits in prop::collection::vec((0..3u8, 0..150usize, 0..150usize), 0..20)) {
        let base: Vec<usize> = (0..200).collect();
        let mut new = base.clone();
        for (number, (kind, from, to)) in edits.iter().enumerate() {
            match kind {
                0 => new.insert(*to, 1000 + number),
                1 => drop(new.remove(*from)),
                _ => { let moved = new.remove(*from); new.insert(*to, moved) }
            }
        }
        let compared = compare(&[crowd(&base)], &[crowd(&new)]);
        let counts = compared.counts;
        prop_assert_eq!((counts.paired + counts.added, counts.paired + counts.removed), (new.len(), 200));
        prop_assert!(counts.moved <= edits.len());
        for draw in &compared.draws {
            if let Some(object) = draw.new.map(|it| new[it.draw_index]).filter(|it| *it < 1000) {
                prop_assert_eq!(draw.base.map(|it| it.draw_index), Some(object));
            }
        }
    }
}
