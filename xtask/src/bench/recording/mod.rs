//! What recording costs: the app while it waits for the trigger, and the user after it.

pub mod growth;
pub mod idle;
pub mod latency;
pub mod memory;
mod zoo;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
