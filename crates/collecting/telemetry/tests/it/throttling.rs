use drawscope_telemetry::throttling::{Verdict, judge};
use drawscope_telemetry::{Metric, Sample, Signal, Value};

const SECOND: i64 = 1_000_000_000;
const NONE: f64 = f64::NAN;

/// Each step lasts a second, and gives the load, clock, limit and cooling. The first step is before
/// the time that is judged.
fn verdict(steps: &[[f64; 4]]) -> Verdict {
    let clock = Signal::GpuClock { load: "load".into(), limit: "limit".into() };
    let metrics = [
        Metric::new("load", "Load", "%"),
        Metric::new("clock", "Clock", "MHz").signalling(clock),
        Metric::new("limit", "Limit", "MHz").signalling(Signal::GpuClockLimit { top: Some(710.0) }),
        Metric::new("cooling", "Cooler", "%").signalling(Signal::Cooling),
    ];
    let sample = |at: usize| Sample {
        time_ns: at as i64 * SECOND / 10,
        values: steps[at / 10].map(|it| (!it.is_nan()).then_some(Value::Number(it))).into(),
    };
    let samples: Vec<_> = (0..steps.len() * 10).map(sample).collect();
    let judged = |is_relevant| judge(&metrics, &samples, SECOND..=99 * SECOND, |_| is_relevant);
    assert_eq!(judged(false), Verdict::default());
    judged(true)
}

const FULL: [f64; 4] = [99.0, 710.0, 710.0, 0.0];

#[test]
fn a_clock_that_falls_under_load_is_throttling() {
    let slow = [99.0, 414.0, 710.0, 0.0];
    assert_eq!(verdict(&[FULL, slow, slow]).reasons, ["Clock fell from 710 to 414 MHz under load"]);
    let blind = |clock| [NONE, clock, NONE, NONE];
    let reasons = verdict(&[blind(710.0), blind(414.0), blind(414.0)]).reasons;
    assert_eq!(reasons, ["Clock fell from 710 to 414 MHz"]);
}

#[test]
fn a_governor_at_work_is_not() {
    let idle = [5.0, 257.0, 710.0, 0.0];
    let load_lags = [99.0, 257.0, 710.0, 0.0];
    let wanders = [99.0, 690.0, 710.0, 0.0];
    let no_load = |clock| [NONE, clock, 710.0, 0.0];
    for steps in [
        [FULL, idle, idle, FULL],
        [FULL, load_lags, idle, load_lags],
        [load_lags, load_lags, FULL, FULL],
        [FULL, wanders, wanders, wanders],
        [710.0, 257.0, 257.0, 257.0].map(no_load),
    ] {
        assert_eq!(verdict(&steps), Verdict::default(), "{steps:?}");
    }
}

#[test]
fn a_limit_that_was_lowered_is_throttling_and_one_that_never_moved_is_only_told() {
    let capped = [20.0, 342.0, 520.0, 0.0];
    assert_eq!(verdict(&[FULL, capped]).reasons, ["Limit fell from 710 to 520 MHz"]);
    let steady_limits = vec!["Limit stayed at 520 of 710 MHz".to_owned()];
    assert_eq!(verdict(&[capped, capped]), Verdict { reasons: vec![], steady_limits });
    assert_eq!(verdict(&[capped, FULL]), Verdict::default());
}

#[test]
fn cooling_counts_only_in_the_time_that_is_judged() {
    let cooled = [99.0, 710.0, 710.0, 40.0];
    assert_eq!(verdict(&[cooled, cooled]).reasons, ["Cooler reached 40%"]);
    assert_eq!(verdict(&[cooled, FULL]), Verdict::default());
}
