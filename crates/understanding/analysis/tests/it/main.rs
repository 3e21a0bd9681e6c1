//! Frames built by hand, analysed through the public API.

mod advice;
mod counters;
mod experiments;
mod frames;
mod labels;
mod report;
mod stages;
mod statistics;
