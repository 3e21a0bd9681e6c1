//! Reads `/proc/ID/stat`, of this machine or of a device.

use std::time::Duration;

#[cfg_attr(windows, allow(dead_code, reason = "of a device's processes only the time is asked"))]
pub(crate) struct Stat {
    /// It has ended, but was never waited for.
    pub is_zombie: bool,
    pub parent: u32,
    pub group: u32,
    pub processor_time: Duration,
}

pub(crate) fn parse(text: &str) -> Option<Stat> {
    const TICK: Duration = Duration::from_millis(10);
    // The fields follow the program's name, which may hold anything.
    let fields: Vec<&str> = text.rsplit_once(')')?.1.split_whitespace().collect();
    let number = |at: usize| fields.get(at)?.parse::<u32>().ok();
    Some(Stat {
        is_zombie: *fields.first()? == "Z",
        parent: number(1)?,
        group: number(2)?,
        processor_time: TICK * number(11)?.saturating_add(number(12)?),
    })
}
