//! `monitor --list`

use drawscope_service::telemetry::{MissingMetric, TelemetryBackend};

use crate::terminal::clean;
use crate::terminal::layout::{Table, heading, wrap};

pub fn describe(backends: &[TelemetryBackend]) -> String {
    let mut text = String::new();
    for TelemetryBackend { backend, unavailable, metrics, missing } in backends {
        if let Some(reason) = unavailable {
            text += &(heading(backend, "is not available") + &wrap(&clean(reason), 2));
            continue;
        }
        let mut table = Table::new(["key", "unit", "name"]);
        for metric in metrics {
            table.row([metric.key.clone(), metric.unit.clone(), clean(&metric.name)]);
        }
        text += &(heading(backend, "") + &table.render(2));
        for alike in by_pattern(missing) {
            let more = match alike.len() - 1 {
                0 => String::new(),
                more => format!(" and {more} like it"),
            };
            text += &wrap(&format!("No {}{more}: {}", alike[0].key, clean(&alike[0].reason)), 2);
        }
    }
    text.trim_start().to_owned()
}

/// Puts together those that differ only in numbers, such as the same file of every core.
fn by_pattern(missing: &[MissingMetric]) -> Vec<Vec<&MissingMetric>> {
    let pattern =
        |it: &MissingMetric| format!("{}{}", it.key, it.reason).replace(char::is_numeric, "");
    let mut groups: Vec<Vec<&MissingMetric>> = Vec::new();
    for one in missing {
        match groups.iter_mut().find(|group| pattern(group[0]) == pattern(one)) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    groups
}
