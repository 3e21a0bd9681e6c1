//! What the importer and the exporter of pysdp folders must agree on.

use drawscope_capture::{
    Arguments, Counter, DrawKind, GpuTime, Pass, Series, Source, Stage, WorkCounts,
};
use serde::{Deserialize, Serialize};

/// A stage, its name in `shaders.json` and its part of a file name.
pub(crate) const STAGES: &[(Stage, &str, &str)] = &[
    (Stage::Vertex, "Vertex", "vert"),
    (Stage::TessellationControl, "TessellationControl", "tesc"),
    (Stage::TessellationEvaluation, "TessellationEvaluation", "tese"),
    (Stage::Geometry, "Geometry", "geom"),
    (Stage::Fragment, "Fragment", "frag"),
    (Stage::Compute, "Compute", "comp"),
    (Stage::Task, "Stage_64", "task"),
    (Stage::Mesh, "Stage_128", "mesh"),
    (Stage::RayGeneration, "Stage_256", "rgen"),
    (Stage::AnyHit, "Stage_512", "rahit"),
    (Stage::ClosestHit, "Stage_1024", "rchit"),
    (Stage::Miss, "Stage_2048", "rmiss"),
    (Stage::Intersection, "Stage_4096", "rint"),
    (Stage::Callable, "Stage_8192", "rcall"),
];

/// The `drawscope` member of `dc.json`: what pysdp has no field for. pysdp ignores it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FrameExtension {
    pub source: Source,
    pub time: GpuTime,
    pub partial: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throttled: Option<String>,
    pub passes: Vec<Pass>,
    pub counters: Vec<Counter>,
    /// With `measured_during`, they show the GPU's clock while the frame was timed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<Series>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured_during: Option<(i64, i64)>,
}

/// The `drawscope` member of one draw. Times stay here, so that none is taken for clocks.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DrawExtension {
    pub kind: DrawKind,
    pub pass_id: Option<u32>,
    pub markers: Vec<String>,
    /// pysdp writes 0 for a count that is unknown.
    pub arguments: Arguments,
    pub time: GpuTime,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<WorkCounts>,
}

/// A pysdp folder has no place for what passes rendered.
pub(crate) fn without_pixels(mut pass: Pass) -> Pass {
    pass.overdraw = None;
    pass.attachments.iter_mut().for_each(|attachment| attachment.output = None);
    pass
}
