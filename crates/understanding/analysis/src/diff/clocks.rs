//! Finds a GPU that kept to a lower clock for one side, as when it was hot before the app began.
//! Such a clock never falls during a recording, so the frames are not marked as throttled.

use std::collections::BTreeMap;

use drawscope_capture::{Frame, Series};

use super::noise::mean;
use super::side::Side;

/// Boost clocks wander by a few percent.
const MOST_APART: f64 = 0.05;
/// Below this load, a governor may have lowered the clock for lack of work.
const BUSY_PERCENT: f64 = 80.0;

pub fn mismatch(sides: [&Side<'_>; 2]) -> Option<String> {
    let [base, new] = sides.map(|side| {
        let mut all: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        for (name, megahertz) in side.frames.iter().flat_map(|known| clocks(known.view.frame)) {
            all.entry(name).or_default().push(megahertz);
        }
        all
    });
    base.iter().find_map(|(name, base)| {
        let (base, new) = (mean(base), mean(new.get(name)?));
        (base.min(new) < (1.0 - MOST_APART) * base.max(new)).then(|| {
            format!(
                "the {name} was {base:.0} MHz on the base side and {new:.0} MHz on the new side"
            )
        })
    })
}

/// The highest limit, and the highest clock under load, while the frame was measured.
fn clocks(frame: &Frame) -> impl Iterator<Item = (String, f64)> {
    let during = frame.measured_during.filter(|_| !frame.source.device.is_software);
    let highest = move |series: &Series| {
        let (began, ended) = during?;
        let (gpu, measure) = series.key.as_deref()?.rsplit_once('.')?;
        // A short frame may fall between two samples, and then the next one stands for it.
        let next = series.samples.iter().map(|it| it.0).find(|ns| *ns >= began)?;
        let samples = series.samples.iter().filter(|it| (began..=ended.max(next)).contains(&it.0));
        let (name, values): (_, Vec<_>) = match measure {
            _ if gpu != "gpu" && !gpu.starts_with("nvidia.") => return None,
            "clock_limit" => (series.name.clone(), samples.collect()),
            "clock" => {
                let key = Some(format!("{gpu}.load"));
                let loads = &frame.series.iter().find(|it| it.key == key)?.samples;
                let is_busy = |ns| loads.iter().any(|it| it.0 == ns && it.1 >= BUSY_PERCENT);
                let busy = samples.filter(|it| is_busy(it.0));
                (format!("{} under load", series.name), busy.collect())
            }
            _ => return None,
        };
        Some((name, values.into_iter().map(|it| it.1).reduce(f64::max)?))
    };
    frame.series.iter().filter_map(highest)
}
