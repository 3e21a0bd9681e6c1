//! Frames built by hand, analysed through the public API.

mod advice;
mod budgets;
mod comparing;
mod counters;
mod experiments;
mod frames;
mod labels;
mod machine_code;
mod missing_costs;
mod report;
mod spikes;
mod stages;
mod statistics;
