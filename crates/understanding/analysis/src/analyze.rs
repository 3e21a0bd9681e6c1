//! Runs the stages in order. One that fails is named, and costs only its own results.

use std::collections::HashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use drawscope_capture::{BlobSource, Frame, Label};
use serde::{Deserialize, Serialize};

use crate::finding::Context;
use crate::flow::Flow;
use crate::view::FrameView;
use crate::{CostSplit, Finding, Statistics, Thresholds};
use crate::{counters, experiment, finding, label, statistics, tile};

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub blobs: &'a dyn BlobSource,
    pub thresholds: &'a Thresholds,
    /// The user's labels by `api_id`, and a model's, whose source is `llm`. They win over rules
    /// and over imported labels.
    pub corrections: &'a HashMap<u64, Label>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    /// One for each of the frame's draws, in their order; empty if labelling failed.
    pub labels: Vec<Label>,
    pub statistics: Option<Statistics>,
    /// Where the time of each draw or group that had experiments goes.
    pub splits: Vec<CostSplit>,
    /// By rank.
    pub findings: Vec<Finding>,
    /// The analysis succeeded only if this is empty.
    pub failures: Vec<StageFailure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnalysisStage {
    /// Checking the frame and tracing its images. Nothing can follow a failure here.
    Frame,
    Labels,
    Statistics,
    Experiments,
    Counters,
    TileAdvice,
    Ranking,
}

impl AnalysisStage {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Frame => "frame",
            Self::Labels => "labels",
            Self::Statistics => "statistics",
            Self::Experiments => "experiments",
            Self::Counters => "counters",
            Self::TileAdvice => "tile_advice",
            Self::Ranking => "ranking",
        }
    }
}

impl fmt::Display for AnalysisStage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("the {stage} stage of the analysis failed: {cause}")]
pub struct StageFailure {
    pub stage: AnalysisStage,
    pub cause: String,
}

pub fn analyze(frame: &Frame, inputs: Inputs<'_>) -> Analysis {
    let mut stages = Stages::default();
    let Some((view, flow)) = stages.run(AnalysisStage::Frame, || {
        frame.validate()?;
        let view = FrameView::new(frame);
        let flow = Flow::trace(&view);
        Ok((view, flow))
    }) else {
        return Analysis { failures: stages.failures, ..Analysis::default() };
    };
    let labels = stages
        .run(AnalysisStage::Labels, || Ok(label::label_draws(&view, &flow, inputs)))
        .unwrap_or_default();
    let statistics =
        stages.run(AnalysisStage::Statistics, || Ok(statistics::compute(&view, &labels)));

    let context = Context { view: &view, flow: &flow, limits: inputs.thresholds };
    let mut splits = Vec::new();
    let proven = stages.run(AnalysisStage::Experiments, || {
        splits = experiment::split_costs(&view);
        experiment::find(context, &splits, inputs.blobs)
    });
    let counted = stages.run(AnalysisStage::Counters, || Ok(counters::find(context, &splits)));
    let advised = stages.run(AnalysisStage::TileAdvice, || Ok(tile::find(context, &splits)));
    let candidates = [proven, counted, advised].into_iter().flatten().flatten().collect();
    let findings = stages
        .run(AnalysisStage::Ranking, || Ok(finding::rank(context, &labels, candidates)))
        .unwrap_or_default();
    Analysis { labels, statistics, splits, findings, failures: stages.failures }
}

#[derive(Default)]
struct Stages {
    failures: Vec<StageFailure>,
}

impl Stages {
    /// A capture can come from anyone, so a panic on one is that stage's failure too.
    fn run<T>(
        &mut self,
        stage: AnalysisStage,
        work: impl FnOnce() -> Result<T, String>,
    ) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let literal = panic.downcast_ref::<&str>().copied();
            let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
            Err(format!("internal error: {}", message.unwrap_or("no message")))
        });
        result.map_err(|cause| self.failures.push(StageFailure { stage, cause })).ok()
    }
}
