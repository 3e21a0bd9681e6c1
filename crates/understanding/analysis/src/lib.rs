//! What a frame means: a label for each draw, statistics, ranked findings and the report.
//!
//! Everything here is a pure function of a [`Frame`](drawscope_capture::Frame) and its blobs, and
//! takes time in proportion to the number of draws. [`analyze`] is the way in.

mod analyze;
pub mod check;
mod cost;
mod counters;
pub mod diff;
mod experiment;
mod finding;
mod flow;
mod label;
mod report;
mod statistics;
mod texel_format;
mod thresholds;
mod tile;
mod view;
mod wording;
mod work;

pub use analyze::{Analysis, AnalysisStage, Inputs, StageFailure, analyze};
pub use cost::CostUnit;
pub use experiment::CostSplit;
pub use finding::{Cause, Evidence, Fact, Finding, Rule, Subject};
pub use label::{CATEGORIES, LOW_CONFIDENCE};
pub use report::{Narrative, NarrativeStep, Picture, Pictures, Report, ReportError, Shows};
pub use statistics::{Group, LabelQuality, Metric, Percentiles, Statistics, Totals};
pub use thresholds::{Thresholds, ThresholdsError};
pub use wording::{Language, Wording};
