//! Sorts interleaved samples into counters over time.

use std::collections::BTreeMap;

use drawscope_capture::Series;

#[derive(Default)]
pub(super) struct SeriesSet {
    /// By process, category and name.
    samples: BTreeMap<[String; 3], Vec<(i64, f64)>>,
}

impl SeriesSet {
    /// An empty `process` or `category` is an unknown one.
    pub fn add(&mut self, process: &str, category: &str, name: &str, ns: i64, value: f64) {
        let key = [process, category, name].map(str::to_owned);
        self.samples.entry(key).or_default().push((ns, value));
    }

    pub fn finish(self) -> Vec<Series> {
        let known = |text: String| Some(text).filter(|text| !text.is_empty());
        let series = self.samples.into_iter().map(|([process, category, name], mut samples)| {
            samples.sort_by_key(|(ns, _)| *ns);
            Series { name, category: known(category), process: known(process), samples }
        });
        series.collect()
    }
}
