//! The CSV exports of Snapdragon Profiler's own interface.

mod markers;
mod parameters;
mod snapshot;
mod trace;

use drawscope_capture::{Frame, GpuTime};

use super::series::SeriesSet;
use crate::error::{Error, Result};
use crate::text::table::{Header, Table};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Snapshot,
    Realtime,
    Trace,
}

impl Kind {
    pub fn of(header: &Header) -> Option<Self> {
        let has = |names: &[&str]| names.iter().all(|name| header.column(name).is_some());
        if has(&["Group", "Track", "TimestampStart"]) {
            Some(Self::Trace)
        } else if has(&["Category", "Metric", "Timestamp"]) {
            Some(Self::Realtime)
        } else if has(&["ID", "Name"]) || has(&["#", "Name"]) {
            Some(Self::Snapshot)
        } else {
            None
        }
    }

    pub fn read(self, table: &dyn Table) -> Result<Frame> {
        match self {
            Self::Snapshot => snapshot::read(table),
            Self::Realtime => realtime(table),
            Self::Trace => trace::read(table),
        }
    }
}

fn realtime(table: &dyn Table) -> Result<Frame> {
    let header = table.header();
    let [category, metric, time, value] =
        header.require(["Category", "Metric", "Timestamp", "Value"])?;
    let [process, epoch_time] = header.columns(["Process", "TimestampRaw"]);
    let (mut set, mut start) = (SeriesSet::default(), None::<jiff::Timestamp>);
    table.each_row(&mut |row| {
        let Some(value) = row.real(value)? else { return Ok(()) };
        if row.text(metric).is_empty() {
            return Err(row.error(metric, "the counter has no name"));
        }
        let ns = row.nanoseconds(time)?;
        set.add(row.text(process), row.text(category), row.text(metric), ns, value);
        let epoch =
            row.whole(epoch_time)?.and_then(|us| jiff::Timestamp::from_microsecond(us).ok());
        start = start.into_iter().chain(epoch).min();
        Ok(())
    })?;
    let mut frame = Frame {
        series: set.finish(),
        time: GpuTime::missing("a realtime export holds no single frame"),
        notes: vec!["A realtime export has counters over time, and no draws.".to_owned()],
        ..Frame::default()
    };
    if frame.series.is_empty() {
        return Err(Error::at(&header.place, "this realtime export has no samples"));
    }
    let mut processes = frame.series.iter().filter_map(|series| series.process.as_ref());
    frame.source.app = processes.find(|name| !name.eq_ignore_ascii_case("Global")).cloned();
    frame.source.captured_at = start.map(|time| time.to_string());
    Ok(frame)
}
