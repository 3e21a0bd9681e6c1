//! Rows for passes, draws and experiments.

use std::collections::BTreeSet;

use drawscope_capture::{Frame, Pass};
use rusqlite::types::ValueRef;

use crate::Result;
use crate::naming::{Names, clocks, marker};
use crate::table::{Writer, insert, json, known, time_columns};

pub fn passes(writer: Writer, frame: &Frame, names: &Names) -> Result<()> {
    let mut draw_counts = vec![0_usize; frame.passes.len()];
    for id in frame.draws.iter().filter_map(|draw| draw.pass_id) {
        draw_counts[id as usize] += 1;
    }
    let mut pass_clocks = vec![None; frame.passes.len()];
    for (id, clocks) in clocks(frame).filter_map(|(draw, clocks)| Some((draw.pass_id?, clocks))) {
        *pass_clocks[id as usize].get_or_insert(0.0) += clocks;
    }

    let mut passes = writer.table("frame_passes");
    for pass in &frame.passes {
        insert!(
            passes,
            pass_id = pass.id,
            marker = marker(&pass.markers),
            width = pass.width,
            height = pass.height,
            name = names.pass(pass),
            kind = pass.kind.as_str(),
            draw_count = draw_counts[pass.id as usize],
            clocks = pass_clocks[pass.id as usize],
            overhead_ns = pass.overhead.ns(),
            layers = pass.layers,
            queue = pass.queue,
            submit = pass.submit,
            renderpass_id = pass.render_pass_id,
            framebuffer_id = pass.framebuffer_id,
            notes = notes(&pass.notes);
            time_columns(&pass.time)
        )?;
    }
    attachments(writer, &frame.passes)?;
    transfers(writer, &frame.passes)
}

fn attachments(writer: Writer, passes: &[Pass]) -> Result<()> {
    let mut table = writer.table("attachments");
    for pass in passes {
        for (position, attachment) in pass.attachments.iter().enumerate() {
            insert!(
                table,
                pass_id = pass.id,
                position = position,
                attachment_index = attachment.index,
                attachment_type = attachment.role.as_str(),
                texture_id = attachment.image_id,
                resource_id = attachment.view_id,
                width = known(&attachment.width),
                height = known(&attachment.height),
                format = known(&attachment.format),
                samples = known(&attachment.samples),
                load_op = attachment.load.map(|op| op.as_str()),
                store_op = attachment.store.map(|op| op.as_str()),
                is_resolve_target = attachment.is_resolve_target,
            )?;
        }
    }
    Ok(())
}

fn transfers(writer: Writer, passes: &[Pass]) -> Result<()> {
    let mut table = writer.table("transfers");
    for pass in passes {
        for (position, transfer) in pass.transfers.iter().enumerate() {
            insert!(
                table,
                pass_id = pass.id,
                position = position,
                api_id = transfer.call.id,
                api_name = transfer.call.name,
                parameters = known(&transfer.call.parameters),
                source_texture_id = transfer.source_image_id,
                destination_texture_id = transfer.destination_image_id;
                time_columns(&transfer.time)
            )?;
        }
    }
    Ok(())
}

pub fn draws(writer: Writer, frame: &Frame, names: &Names) -> Result<()> {
    let (mut draws, mut setpass) = (writer.table("draw_calls"), writer.table("setpass"));
    for (draw_index, draw) in frame.draws.iter().enumerate() {
        let (arguments, work) = (&draw.arguments, &draw.work);
        let dc_id = match draw.dc_id.as_deref() {
            Some(text) => text.parse().map_or(text.into(), ValueRef::Integer),
            None => ValueRef::Integer(draw.api_id().cast_signed()),
        };
        let groups = |axis: usize| arguments.group_count.map(|counts| counts[axis]);
        insert!(
            draws,
            api_id = draw.api_id(),
            dc_id = dc_id,
            api_name = draw.call.name,
            pipeline_id = draw.pipeline_id,
            parameters = known(&draw.call.parameters),
            vertex_count = arguments.vertex_count,
            index_count = arguments.index_count,
            instance_count = arguments.instance_count,
            first_vertex = arguments.first_vertex,
            first_index = arguments.first_index,
            vertex_offset = arguments.vertex_offset,
            first_instance = arguments.first_instance,
            draw_count = arguments.draw_count,
            group_count_x = groups(0),
            group_count_y = groups(1),
            group_count_z = groups(2),
            draw_index = draw_index,
            kind = draw.kind.as_str(),
            pass_id = draw.pass_id,
            marker = marker(&draw.markers),
            name = names.draw(draw),
            vertices = work.vertices,
            vertices_shaded = work.vertices_shaded,
            primitives = work.primitives,
            primitives_rasterized = work.primitives_rasterized,
            fragments = work.fragments,
            samples_passed = work.samples_passed,
            compute_invocations = work.compute_invocations,
            notes = notes(&draw.notes);
            time_columns(&draw.time)
        )?;
        for (position, call) in draw.state_calls.iter().enumerate() {
            insert!(
                setpass,
                api_id = draw.api_id(),
                call_id = call.id,
                call_name = call.name,
                parameters = known(&call.parameters),
                position = position,
            )?;
        }
    }
    Ok(())
}

pub fn experiments(writer: Writer, frame: &Frame) -> Result<()> {
    let (mut table, mut draws) = (writer.table("experiments"), writer.table("experiment_draws"));
    for (id, experiment) in frame.experiments.iter().enumerate() {
        let api_ids = BTreeSet::from_iter(&experiment.api_ids);
        let interval = experiment.saving.and_then(|saving| saving.interval);
        let replacement = experiment.replacement.as_ref();
        let difference = replacement.and_then(|replacement| replacement.difference);
        insert!(
            table,
            experiment_id = id,
            kind = experiment.kind.as_str(),
            pass_id = experiment.pass_id,
            api_id = api_ids.first().filter(|_| api_ids.len() == 1),
            draw_count = api_ids.len(),
            saving_ns = experiment.saving.map(|saving| saving.ns),
            saving_ns_low = interval.map(|interval| interval.low_ns),
            saving_ns_high = interval.map(|interval| interval.high_ns),
            reason = experiment.reason,
            changes_other_draws = experiment.changes_other_draws,
            shader_id = replacement.map(|replacement| replacement.shader_id),
            replacement_file = replacement.map(|replacement| &replacement.file),
            pixels = difference.map(|difference| difference.pixels),
            changed_pixels = difference.map(|difference| difference.changed_pixels),
            max_difference = difference.map(|difference| difference.max_difference),
            rms_difference = difference.map(|difference| difference.root_mean_square),
        )?;
        for api_id in api_ids {
            insert!(draws, experiment_id = id, api_id = api_id)?;
        }
    }
    Ok(())
}

fn notes(notes: &Vec<String>) -> Option<String> {
    (!notes.is_empty()).then(|| json(notes))
}
