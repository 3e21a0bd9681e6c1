//! Everything about one draw.

mod resources;

use drawscope_capture::{Call, Counter, Draw, Frame, Label, RenderState, WorkCounts};
use drawscope_store::Reader;
pub use resources::*;
use serde::Serialize;

use crate::snapshot::Snapshot;
use crate::top::{Count, DrawRow, ExperimentRow, FindingRow, PassRow, SnapshotSummary};
use crate::{Error, Result, Service};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawDetail {
    #[serde(flatten)]
    pub draw: DrawRow,
    /// How many measurements its time rests on.
    pub time_samples: Option<u32>,
    /// The id that an imported source gave it, where that differs.
    pub dc_id: Option<String>,
    /// The call's arguments as text.
    pub parameters: String,
    pub arguments: Arguments,
    /// The debug labels around it, outermost first.
    pub markers: Vec<String>,
    pub label: Option<Label>,
    /// What could not be captured or read, and why.
    pub notes: Vec<String>,
    pub findings: Vec<FindingRow>,
    /// Those that changed this draw, by itself or in a group.
    pub experiments: Vec<ExperimentRow>,
    pub work: WorkCounts,
    pub counters: Vec<CounterValue>,
    pub pass: Option<PassRow>,
    pub subpass: u32,
    pub attachments: Vec<AttachmentDetail>,
    pub pipeline: Option<PipelineDetail>,
    pub shaders: Vec<ShaderDetail>,
    pub textures: Vec<TextureDetail>,
    pub mesh: Option<MeshDetail>,
    pub buffers: Vec<BufferDetail>,
    pub state: Option<RenderState>,
    pub uniforms: Vec<UniformBlock>,
    /// The calls that set state since the draw before.
    pub state_calls: Vec<Call>,
    pub snapshot: SnapshotSummary,
}

/// As the frame model's, but with every field always written.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Arguments {
    pub vertex_count: Option<u32>,
    pub index_count: Option<u32>,
    pub instance_count: Option<u32>,
    pub first_vertex: Option<u32>,
    pub first_index: Option<u32>,
    pub vertex_offset: Option<i32>,
    pub first_instance: Option<u32>,
    pub draw_count: Option<u32>,
    pub group_count: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CounterValue {
    pub key: String,
    pub name: String,
    pub value: Option<Count>,
}

impl Service {
    pub fn show(&self, reference: &str, api_id: u64) -> Result<DrawDetail> {
        let snapshot = self.open_snapshot(Some(reference))?;
        DrawDetail::of(&snapshot, &self.reader_of(&snapshot)?, api_id)
    }
}

impl DrawDetail {
    pub(crate) fn of(snapshot: &Snapshot, reader: &Reader, api_id: u64) -> Result<Self> {
        let (frame, draw) = (&snapshot.frame, snapshot.draw(api_id)?);
        let unindexed = || Error::NotFound(format!("the project's database lacks draw {api_id}"));
        let (mut findings, mut experiments) = (reader.findings()?, reader.experiments()?);
        findings.retain(|it| it.api_id == Some(api_id) || it.api_ids.contains(&api_id));
        experiments.retain(|it| it.api_ids.contains(&api_id));
        let mut resources = Resources::of(snapshot, draw);
        Ok(DrawDetail {
            draw: reader.draw(api_id)?.ok_or_else(unindexed)?,
            time_samples: draw.time.estimate.map(|estimate| estimate.samples),
            dc_id: draw.dc_id.clone(),
            parameters: draw.call.parameters.clone(),
            arguments: arguments(draw),
            markers: draw.markers.clone(),
            label: reader.label(api_id)?,
            findings,
            experiments,
            work: draw.work,
            counters: counters(frame, draw),
            pass: draw.pass_id.map(|id| reader.pass(id)).transpose()?.flatten(),
            subpass: draw.subpass,
            attachments: resources.attachments(),
            pipeline: resources.pipeline(),
            shaders: resources.shaders(),
            textures: resources.textures(),
            mesh: resources.mesh(),
            buffers: resources.buffers(),
            state: draw.state.map(|at| frame.states[at as usize].clone()),
            uniforms: resources.uniforms(),
            state_calls: draw.state_calls.clone(),
            notes: resources.notes,
            snapshot: reader.summary().clone(),
        })
    }
}

fn arguments(Draw { arguments, .. }: &Draw) -> Arguments {
    Arguments {
        vertex_count: arguments.vertex_count,
        index_count: arguments.index_count,
        instance_count: arguments.instance_count,
        first_vertex: arguments.first_vertex,
        first_index: arguments.first_index,
        vertex_offset: arguments.vertex_offset,
        first_instance: arguments.first_instance,
        draw_count: arguments.draw_count,
        group_count: arguments.group_count,
    }
}

fn counters(frame: &Frame, draw: &Draw) -> Vec<CounterValue> {
    let value = |(Counter { key, name }, value): (&Counter, &Option<f64>)| CounterValue {
        key: key.clone(),
        name: name.clone(),
        value: value.map(Count),
    };
    frame.counters.iter().zip(&draw.counters).map(value).collect()
}
