//! Rows for hardware counters.

use std::collections::HashSet;

use drawscope_capture::Frame;

use crate::Result;
use crate::table::{Writer, insert, real};

pub fn of_draws(writer: Writer, frame: &Frame) -> Result<()> {
    let mut select =
        writer.connection.prepare("SELECT name FROM pragma_table_info('metrics') WHERE pk = 0")?;
    let columns: HashSet<String> =
        select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;

    let mut counters = writer.table("counters");
    let mut seen = HashSet::new();
    let (mut in_columns, mut others) = (Vec::new(), Vec::new());
    for (at, counter) in frame.counters.iter().enumerate() {
        // Two display names can come to one key, and neither may be lost.
        let mut key = counter.key.clone();
        while !seen.insert(key.clone()) {
            key = format!("{key}_{at}");
        }
        insert!(counters, key = key, name = counter.name)?;
        if columns.contains(&key) { &mut in_columns } else { &mut others }.push((at, key));
    }

    let (mut metrics, mut other_metrics) = (writer.table("metrics"), writer.table("other_metrics"));
    for draw in frame.draws.iter().filter(|draw| !draw.counters.is_empty()) {
        let values = in_columns.iter().map(|(at, key)| (key.as_str(), real(draw.counters[*at])));
        insert!(metrics, api_id = draw.api_id(); values)?;
        for (at, key) in &others {
            if let Some(value) = draw.counters[*at].filter(|value| value.is_finite()) {
                insert!(other_metrics, api_id = draw.api_id(), key = key, value = value)?;
            }
        }
    }
    Ok(())
}

pub fn series(writer: Writer, frame: &Frame) -> Result<()> {
    let (mut table, mut samples) = (writer.table("series"), writer.table("series_samples"));
    for (id, series) in frame.series.iter().enumerate() {
        insert!(
            table,
            series_id = id,
            name = series.name,
            category = series.category,
            process = series.process,
            key = series.key,
            unit = series.unit,
            sample_count = series.samples.len(),
        )?;
        for (at, (time_ns, value)) in series.samples.iter().enumerate() {
            insert!(samples, series_id = id, sample_index = at, time_ns = time_ns, value = value)?;
        }
    }
    Ok(())
}
