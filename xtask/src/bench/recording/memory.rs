//! `cargo xtask bench memory`

use std::time::Duration;

use anyhow::{Result, ensure};

use super::zoo::{self, ON_KEY, Way, Zoo, numbers};
use crate::bench::report::{Targets, table};

const FRAMES: u32 = 10_000;
/// Over 8,000 frames this is less than one smallest allocation in each, which takes 32 bytes.
const MAX_GROWTH_KIB: f64 = 128.0;
/// Resident memory moves in larger steps.
const MAX_HOST_GROWTH_KIB: f64 = 1024.0;

const WAYS: [(&str, Way); 3] = [
    ("No layer", Way::Alone),
    ("Waiting for a key", ON_KEY),
    ("Watching for a spike, which times every frame", Way::Waiting(&["--on-spike", "100000"])),
];

/// Whether memory stays flat in an app that creates and destroys objects in every frame
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    zoo: zoo::Args,
}

pub fn run(args: Args) -> Result<()> {
    let (zoo, case) = (Zoo::find(args.zoo)?, format!("object_churn --frames={FRAMES}"));
    let (mut rows, mut growths) = (Vec::new(), Vec::new());
    for (name, way) in WAYS {
        let run = zoo.run(way, &case, Duration::from_secs(300))?;
        let heap: Vec<f64> = numbers(&run.log, "memory ").map(|it| it[0]).collect();
        ensure!(heap.len() == 10, "the app cannot tell its heap's size without glibc");
        let host = |share: f64| run.resident_kib[(share * run.resident_kib.len() as f64) as usize];
        let (early, late) = (host(0.3), host(0.9));
        let host_text = match way {
            Way::Alone => String::new(),
            _ => format!("{early:.0}, then {late:.0}"),
        };
        let [first, middle, last] = [1, 5, 9].map(|at| format!("{:.0}", heap[at]));
        rows.push([name.to_owned(), first, middle, last, host_text]);
        growths.push((heap[9] - heap[1], late - early));
    }
    let first = "The app's heap in use, KiB";
    table([first, "Frame 2,000", "6,000", "10,000", "drawscope's own resident KiB"], rows);

    let mut targets = Targets::default();
    for ((name, _), (growth, host_growth)) in WAYS.iter().zip(&growths).skip(1) {
        let own = growth - growths[0].0;
        let target = format!("{name}: the layer grows by at most {MAX_GROWTH_KIB} KiB ({own:+.0})");
        targets.check(&target, own <= MAX_GROWTH_KIB);
        let target = format!("and drawscope by at most {MAX_HOST_GROWTH_KIB} ({host_growth:+.0})");
        targets.check(&target, *host_growth <= MAX_HOST_GROWTH_KIB);
    }
    targets.finish()
}
