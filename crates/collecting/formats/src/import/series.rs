//! Sorts interleaved samples into counters over time.

use std::collections::BTreeMap;

use drawscope_capture::Series;

#[derive(Default)]
pub(super) struct SeriesSet {
    /// By process, category and name without case and spaces, which the profiler does not keep steady.
    series: BTreeMap<[String; 3], Series>,
}

impl SeriesSet {
    /// An empty `process` or `category` is an unknown one.
    pub fn add(&mut self, process: &str, category: &str, name: &str, ns: i64, value: f64) {
        let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let key = [process, category, name].map(|text| text.to_lowercase().replace(' ', ""));
        let series = self.series.entry(key).or_insert_with(|| Series {
            name: name.to_owned(),
            category: known(category),
            process: known(process),
            ..Series::default()
        });
        series.samples.push((ns, value));
    }

    pub fn finish(self) -> Vec<Series> {
        let mut all: Vec<Series> = self.series.into_values().collect();
        all.iter_mut().for_each(|series| series.samples.sort_by_key(|(ns, _)| *ns));
        all
    }
}
