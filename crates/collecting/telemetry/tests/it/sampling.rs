use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use drawscope_telemetry::*;

use crate::system::System;

const MILLISECOND: Duration = Duration::from_millis(1);

fn words(all: &[&str]) -> Vec<String> {
    all.iter().map(|word| word.to_string()).collect()
}

fn dummy() -> Telemetry {
    Telemetry::open(&Host::local(), &words(&["dummy"])).unwrap()
}

/// Tells of each read, and has a metric that never works.
struct Noisy(Catalog, Sender<()>);

impl Backend for Noisy {
    fn catalog(&self) -> &Catalog {
        &self.0
    }

    fn read(&mut self, _: &[bool]) -> Vec<(usize, Reading)> {
        self.1.send(()).ok();
        vec![(0, Ok(Value::Number(1.0))), (1, Ok(Value::Number(f64::NAN)))]
    }
}

#[test]
fn each_run_starts_afresh_and_delivers_all_that_it_sampled_on_the_grid() {
    let telemetry = dummy();
    let choice = telemetry.choose_matching(&words(&["dummy.1", "dummy.4"])).unwrap();
    let rates = Rates { sampling: 2 * MILLISECOND, streaming: 9 * MILLISECOND, backlog: 100_000 };
    for _ in 0..2 {
        let (sampler, receiver) = telemetry.start(&choice, rates).unwrap();
        assert!(matches!(telemetry.start(&choice, rates), Err(Error::Running)));
        let (started_ns, mut batches) = (sampler.started_ns(), Vec::new());
        batches.extend(receiver.iter().take(4));
        let totals = sampler.stop();
        batches.extend(receiver);
        assert!(batches.iter().all(|batch| (1..=5).contains(&batch.samples.len())));
        let samples: Vec<_> = batches.into_iter().flat_map(|batch| batch.samples).collect();
        assert_eq!((totals.taken, totals.dropped), (samples.len() as u64, 0));
        for (count, sample) in (1..).zip(samples) {
            let text = Value::Text(format!("dummy_string_{count}"));
            assert_eq!(sample.values, [Some(Value::Unsigned(count)), Some(text)]);
            assert!(sample.time_ns >= started_ns + 2_000_000 * count as i64);
        }
    }
}

#[test]
fn stopping_delivers_a_batch_that_is_not_full_and_does_not_wait_for_the_next_sample() {
    let (telemetry, reads) = noisy();
    let choice = telemetry.choose(|_| true).unwrap();
    let hour = Duration::from_secs(3600);
    let (sampler, batches) = telemetry.start(&choice, Rates::every(hour)).unwrap();
    assert_eq!(sampler.stop(), Totals::default());
    assert_eq!(batches.iter().count(), 0);

    let rates = Rates { streaming: hour, ..Rates::every(MILLISECOND) };
    let (sampler, batches) = telemetry.start(&choice, rates).unwrap();
    reads.iter().take(3).count();
    let taken = sampler.stop().taken as usize;
    assert_eq!(batches.iter().map(|batch| batch.samples.len()).collect::<Vec<_>>(), [taken]);
    assert!(taken >= 3);
}

fn noisy() -> (Telemetry, mpsc::Receiver<()>) {
    let (sender, reads) = mpsc::channel();
    let metrics = ["a.good", "a.bad"].map(|key| Metric::new(key, key, "")).into();
    let backend: Box<dyn Backend> = Box::new(Noisy(Catalog { metrics, missing: vec![] }, sender));
    (Telemetry::of([("a", Ok(backend))]), reads)
}

#[test]
fn a_consumer_that_reads_nothing_holds_nothing_up_and_is_told_what_it_lost() {
    let (telemetry, reads) = noisy();
    let rates = Rates { backlog: 2, ..Rates::every(MILLISECOND) };
    let (sampler, receiver) = telemetry.start(&telemetry.choose(|_| true).unwrap(), rates).unwrap();
    reads.iter().take(20).count();
    let mut batches: Vec<_> = receiver.iter().take(3).collect();
    assert!(batches[2].dropped >= 17, "{}", batches[2].dropped);
    let totals = sampler.stop();
    batches.extend(receiver);
    let delivered = batches.iter().map(|batch| batch.samples.len() as u64).sum::<u64>();
    assert_eq!(delivered + totals.dropped, totals.taken);

    assert_eq!(batches[0].samples[0].values, [Some(Value::Number(1.0)), None]);
    let problems: Vec<_> = batches.iter().flat_map(|batch| &batch.problems).collect();
    assert_eq!(problems, [&Missing { key: "a.bad".into(), reason: "it read NaN".into() }]);
}

#[test]
fn a_history_forgets_its_oldest_samples() {
    let (telemetry, reads) = noisy();
    let choice = telemetry.choose(|_| true).unwrap();
    let history = History::start(&telemetry, choice, MILLISECOND, 5 * MILLISECOND).unwrap();
    reads.iter().take(10).count();
    let later = clock::now_ns();
    while history.samples(later..=i64::MAX).is_empty() {
        reads.recv().unwrap();
    }
    assert_eq!(history.samples(0..=i64::MAX).len(), 5);
}

#[test]
fn metrics_are_chosen_by_the_words_of_their_keys_and_a_refusal_says_why() {
    let system = System::with(&[("/proc/stat", "cpu1 0 0 0 0\ncpu10 0 0 0 0\n")]);
    let host = Host::under(system.root());
    let telemetry = Telemetry::open(&host, &words(&["cpu", "gpu"])).unwrap();
    let chosen = |pattern| match telemetry.choose_matching(&words(&[pattern])) {
        Ok(choice) => choice.metrics.iter().map(|it| it.key.as_str()).collect::<Vec<_>>().join(" "),
        Err(error) => error.to_string(),
    };
    assert_eq!(chosen("cpu.*.load"), "cpu.1.load cpu.10.load");
    assert_eq!(chosen(" CPU.1"), "cpu.1.load cpu.1.effective_utilization cpu.1.steal");
    assert_eq!(chosen("cpu.laod"), "no metric here matches \"cpu.laod\"");
    assert!(chosen("cpu.1.frequency").contains("scaling_cur_freq"));
    assert!(chosen("gpu.load").contains("lists no GPU"));

    let unknown = Telemetry::open(&host, &words(&["cpus"])).err().unwrap();
    assert!(unknown.to_string().contains("there are cpu, gpu,"));
    let never = dummy().start(&dummy().choose(|_| true).unwrap(), Rates::every(Duration::ZERO));
    assert!(matches!(never, Err(Error::BadRate)));
}
