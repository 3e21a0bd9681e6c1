//! The Markdown that benchmarks print.

use anyhow::{Result, ensure};

/// The targets that a benchmark has checked so far.
#[derive(Default)]
pub struct Targets {
    missed: usize,
}

impl Targets {
    pub fn check(&mut self, target: &str, is_met: bool) {
        println!("- {target}: **{}**", if is_met { "yes" } else { "no" });
        self.missed += usize::from(!is_met);
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.missed == 0, "targets missed: {}", self.missed);
        Ok(())
    }
}

pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    println!("\n| {} |\n|{}", headings.join(" | "), "---|".repeat(N));
    for row in rows {
        println!("| {} |", row.join(" | "));
    }
    println!();
}

pub fn microseconds(ns: Option<f64>) -> String {
    match ns {
        Some(ns) if ns.abs() < 1e5 => format!("{:.1}", ns / 1e3),
        Some(ns) => format!("{:.0}", ns / 1e3),
        None => "none".into(),
    }
}

pub fn with_interval(ns: Option<f64>, low_ns: Option<f64>, high_ns: Option<f64>) -> String {
    let [value, low, high] = [ns, low_ns, high_ns].map(microseconds);
    if low_ns.and(high_ns).is_some() { format!("{value} ({low} to {high})") } else { value }
}

pub fn error(ns: Option<f64>, true_ns: f64) -> String {
    ns.map_or_else(String::new, |ns| format!("{:+.1}%", (ns - true_ns) / true_ns.abs() * 100.0))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
