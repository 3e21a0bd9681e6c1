//! The draws of one capture and what was bound for them, as SDPCLI's tables list them.

use std::collections::{BTreeMap, HashMap};

use drawscope_capture::{Arguments, Attachment, Attribute, Draw, IndexBuffer, VertexBuffer};
use rustc_hash::FxHashMap;

use super::resources::Resources;
use super::{Archive, tables};
use crate::error::{Result, counted};
use crate::import::draws::{self, Surroundings};
use crate::import::images::{attachment_role, format_of_number};
use crate::text::table::{Column, Row};

const API_ID: &str = "DrawCallApiID";

#[derive(Default)]
pub(super) struct Calls {
    pub draws: Vec<Draw>,
    /// One for each draw.
    pub states: Vec<State>,
    /// By pipeline.
    pub vertex_inputs: HashMap<u64, VertexInput>,
    pub notes: Vec<String>,
    positions: FxHashMap<u64, usize>,
}

#[derive(Default)]
pub(super) struct State {
    /// Its `stretch` is the submit and the command buffer.
    pub surroundings: Surroundings,
    /// Its place in the command buffer, from 1.
    pub index: u64,
    /// Slot and image view.
    pub views: Vec<(u32, u64)>,
    pub buffers: Vec<u64>,
}

#[derive(Default)]
pub(super) struct VertexInput {
    /// Stride, and whether it steps per instance.
    pub bindings: BTreeMap<u32, (u32, bool)>,
    pub attributes: Vec<Attribute>,
}

impl Calls {
    pub fn read(archive: &Archive<'_>, capture: u64) -> Result<Self> {
        let mut calls = Self::default();
        let name = "DrawCallParameters";
        let Some(table) = tables::open(archive, capture, name, API_ID, &mut calls.notes)? else {
            return Ok(calls);
        };
        let header = table.header();
        let [id, api_name] = header.require([API_ID, "ApiName"])?;
        let [submit, buffer, index] = header.columns(["SubmitIdx", "CmdBufferIdx", "DrawcallIdx"]);
        let counts = header.columns(ARGUMENT_COLUMNS);
        table.each_row(&mut |row| {
            let name = row.text(api_name);
            let mut draw =
                draws::untimed(name, "", draws::without_filler(name, arguments(row, counts)?));
            draw.call.id = row.required(id)?;
            if calls.positions.insert(draw.call.id, calls.draws.len()).is_some() {
                return Err(row.error(id, format!("draw {} appears twice", draw.call.id)));
            }
            let mut state = State { index: calls.draws.len() as u64 + 1, ..State::default() };
            if let Some(index) = row.object(index)? {
                let stretch = (row.or_zero(submit)?, row.or_zero(buffer)?);
                draw.dc_id = Some(format!("{}.{}.{index}", stretch.0, stretch.1));
                (state.surroundings.stretch, state.index) = (stretch, index);
            }
            calls.draws.push(draw);
            calls.states.push(state);
            Ok(())
        })?;
        Ok(calls)
    }

    pub fn read_bound(&mut self, archive: &Archive, capture: u64, known: &Resources) -> Result<()> {
        let from = (archive, capture);
        let columns = ["PipelineID", "SlotNum", "ImageViewID", "BufferID"];
        self.each(from, "DrawCallBindings", 1, columns, |draw, state, row, columns| {
            let [pipeline, slot, view, buffer] = columns;
            draw.pipeline_id = draw.pipeline_id.or(row.object(pipeline)?);
            if let Some(view) = row.object(view)? {
                state.views.push((row.or_zero(slot)?, view));
            }
            state.buffers.extend(row.object(buffer)?);
            Ok(())
        })?;
        let columns = [
            "AttachmentResourceID",
            "AttachmentIndex",
            "AttachmentType",
            "RenderPassID",
            "FramebufferID",
        ];
        self.each(from, "DrawCallRenderTargets", 1, columns, |_, state, row, columns| {
            let [view, index, role, render_pass, framebuffer] = columns;
            let around = &mut state.surroundings;
            around.render_pass_id = row.object(render_pass)?;
            around.framebuffer_id = row.object(framebuffer)?;
            let mut target =
                Attachment { index: row.or_zero(index)?, ..known.target(row.object(view)?) };
            target.role = row.check(role, attachment_role(row.text(role), &target.format))?;
            if let Err(at) = around.attachments.binary_search_by_key(&target.index, |it| it.index) {
                around.attachments.insert(at, target);
            }
            Ok(())
        })?;
        let columns = ["BufferID", "Binding"];
        self.each(from, "DrawCallVertexBuffers", 2, columns, |draw, _, row, [buffer, binding]| {
            if let Some(buffer_id) = row.object(buffer)? {
                let binding = row.or_zero(binding)?;
                draw.vertex_buffers.retain(|bound| bound.binding != binding);
                draw.vertex_buffers.push(VertexBuffer { binding, buffer_id, offset: 0 });
            }
            Ok(())
        })?;
        let columns = ["BufferID", "IndexType", "Offset"];
        self.each(from, "DrawCallIndexBuffers", 2, columns, |draw, _, row, columns| {
            let [buffer, kind, offset] = columns;
            // It is listed whenever one is bound, even for a draw that has no use for it.
            let is_indexed = ["Indexed", "Elements"].iter().any(|it| draw.call.name.contains(it));
            if let Some(buffer_id) = row.object(buffer)?.filter(|_| is_indexed)
                && let Some(index_bytes) = draws::index_bytes(row.text(kind))
            {
                let offset = row.or_zero(offset)?;
                draw.index_buffer = Some(IndexBuffer { buffer_id, offset, index_bytes });
            }
            Ok(())
        })?;
        self.read_vertex_inputs(archive, capture)
    }

    /// Visits the rows of a table that adds to draws. The first `required` columns must exist.
    fn each<const N: usize>(
        &mut self,
        (archive, capture): (&Archive<'_>, u64),
        name: &str,
        required: usize,
        columns: [&str; N],
        mut take: impl FnMut(&mut Draw, &mut State, Row<'_>, [Column; N]) -> Result<()>,
    ) -> Result<()> {
        let Some(table) = tables::open(archive, capture, name, API_ID, &mut self.notes)? else {
            self.notes.push(format!("The archive has no {name} for this frame."));
            return Ok(());
        };
        let [id] = table.header().require([API_ID])?;
        for name in &columns[..required] {
            table.header().require([name])?;
        }
        let (columns, mut strays, mut first) = (table.header().columns(columns), 0, None);
        table.each_row(&mut |row| match self.positions.get(&row.required(id)?) {
            Some(&at) => take(&mut self.draws[at], &mut self.states[at], row, columns),
            None => {
                strays += 1;
                first.get_or_insert(row.number);
                Ok(())
            }
        })?;
        if let Some(first) = first {
            let strays = counted(strays, "row");
            self.notes.push(format!(
                "Left out of {name}: {strays} whose {API_ID} is no draw's, from row {first} on."
            ));
        }
        Ok(())
    }

    fn read_vertex_inputs(&mut self, archive: &Archive<'_>, capture: u64) -> Result<()> {
        let mut open = |name| tables::open(archive, capture, name, "PipelineID", &mut self.notes);
        if let Some(table) = open("PipelineVertexInputBindings")? {
            let [pipeline, binding] = table.header().require(["PipelineID", "Binding"])?;
            let [stride, rate] = table.header().columns(["Stride", "InputRate"]);
            table.each_row(&mut |row| {
                let per_instance = matches!(&*row.text(rate).to_uppercase(), "INSTANCE" | "1");
                let input = self.vertex_inputs.entry(row.required(pipeline)?).or_default();
                input.bindings.insert(row.or_zero(binding)?, (row.or_zero(stride)?, per_instance));
                Ok(())
            })?;
        }
        if let Some(table) = open("PipelineVertexInputAttributes")? {
            let names = ["PipelineID", "Location", "Binding", "Format", "Offset"];
            let [pipeline, location, binding, format, offset] = table.header().require(names)?;
            table.each_row(&mut |row| {
                let attribute = Attribute {
                    location: row.or_zero(location)?,
                    name: None,
                    binding: row.or_zero(binding)?,
                    format: format_of_number(row.or_zero(format)?),
                    offset: row.or_zero(offset)?,
                };
                let known =
                    &mut self.vertex_inputs.entry(row.required(pipeline)?).or_default().attributes;
                if let Err(at) = known.binary_search_by_key(&attribute.location, |it| it.location) {
                    known.insert(at, attribute);
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

const ARGUMENT_COLUMNS: [&str; 11] = [
    "VertexCount",
    "IndexCount",
    "InstanceCount",
    "FirstVertex",
    "FirstIndex",
    "VertexOffset",
    "FirstInstance",
    "DrawCount",
    "GroupCountX",
    "GroupCountY",
    "GroupCountZ",
];

fn arguments(row: Row<'_>, columns: [Column; 11]) -> Result<Arguments> {
    let [vertices, indices, instances, vertex, index, offset, instance, draws, x, y, z] = columns;
    let groups = [row.or_zero(x)?, row.or_zero(y)?, row.or_zero(z)?];
    Ok(Arguments {
        vertex_count: row.whole(vertices)?,
        index_count: row.whole(indices)?,
        instance_count: row.whole(instances)?,
        first_vertex: row.whole(vertex)?,
        first_index: row.whole(index)?,
        vertex_offset: row.whole(offset)?,
        first_instance: row.whole(instance)?,
        draw_count: row.whole(draws)?,
        group_count: x.map(|_| groups),
    })
}
