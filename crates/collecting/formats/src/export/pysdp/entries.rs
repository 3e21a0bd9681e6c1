//! One draw's entry in each of pysdp's per-draw files.

use std::collections::HashSet;

use drawscope_capture::{Draw, Frame, Image, Label, WorkCounts};
use serde_json::{Map, Value, json};

use super::assets::Assets;
use crate::pysdp_names::DrawExtension;

pub(super) fn dc(frame: &Frame, draw: &Draw, assets: &Assets<'_>) -> Value {
    let pass = draw.pass_id.map(|id| &frame.passes[id as usize]);
    let render_pass_id = pass.and_then(|pass| pass.render_pass_id).unwrap_or(0);
    let targets = pass.into_iter().flat_map(|pass| {
        pass.attachments.iter().map(|target| {
            json!({
                "attachment_index": target.index,
                "attachment_type": target.role,
                "resource_id": target.view_id.or(target.image_id).unwrap_or(0),
                "renderpass_id": render_pass_id,
                "framebuffer_id": pass.framebuffer_id.unwrap_or(0),
                "width": target.width,
                "height": target.height,
                "format": target.format,
            })
        })
    });
    let arguments = draw.arguments;
    let groups = arguments.group_count.unwrap_or_default();
    json!({
        "api_name": draw.call.name,
        "pipeline_id": draw.pipeline_id.unwrap_or(0),
        "layout_id": assets.pipeline(draw).and_then(|it| it.layout_id).unwrap_or(0),
        "render_pass_id": render_pass_id,
        "vertex_count": arguments.vertex_count.unwrap_or(0),
        "index_count": arguments.index_count.unwrap_or(0),
        "instance_count": arguments.instance_count.unwrap_or(0),
        "first_vertex": arguments.first_vertex.unwrap_or(0),
        "first_index": arguments.first_index.unwrap_or(0),
        "vertex_offset": arguments.vertex_offset.unwrap_or(0),
        "first_instance": arguments.first_instance.unwrap_or(0),
        "draw_count": arguments.draw_count.unwrap_or(0),
        "group_count_x": groups[0],
        "group_count_y": groups[1],
        "group_count_z": groups[2],
        "parameters": draw.call.parameters,
        "setpass": draw.state_calls,
        "render_targets": targets.collect::<Value>(),
        "drawscope": DrawExtension {
            kind: draw.kind,
            pass_id: draw.pass_id,
            markers: draw.markers.clone(),
            arguments,
            time: draw.time.clone(),
            work: Some(draw.work).filter(|work| *work != WorkCounts::default()),
        },
    })
}

pub(super) fn metrics(frame: &Frame, draw: &Draw, _: &Assets<'_>) -> Value {
    match counters(frame, draw) {
        none if none.is_empty() => json!({"metrics_available": false}),
        counters => json!({"metrics_available": true, "metrics": counters}),
    }
}

pub(super) fn counters(frame: &Frame, draw: &Draw) -> Map<String, Value> {
    let values = frame.counters.iter().zip(&draw.counters);
    values.filter_map(|(counter, value)| Some((counter.key.clone(), json!((*value)?)))).collect()
}

pub(super) fn shaders(_: &Frame, draw: &Draw, assets: &Assets<'_>) -> Value {
    let (stages, files) =
        assets.pipeline(draw).map(|it| (&it.stages[..], &it.files[..])).unwrap_or_default();
    json!({"pipeline_id": draw.pipeline_id.unwrap_or(0), "shader_stages": stages, "shader_files": files})
}

pub(super) fn textures(frame: &Frame, draw: &Draw, assets: &Assets<'_>) -> Value {
    let mut seen = HashSet::new();
    let ids = draw.textures.iter().map(|at| frame.textures[*at as usize].image_id);
    let ids: Vec<u64> = ids.filter(|id| seen.insert(*id)).collect();
    let described = |image: &Image| {
        json!({
            "texture_id": image.id,
            "width": image.width,
            "height": image.height,
            "depth": image.depth,
            "format": image.format,
            "layers": image.layers,
            "levels": image.mips,
        })
    };
    json!({
        "texture_ids": ids,
        "textures": ids.iter().filter_map(|id| assets.images.get(id)).map(|it| described(it)).collect::<Value>(),
        "texture_files": ids.iter().filter_map(|id| assets.texture_files.get(id)).collect::<Vec<_>>(),
    })
}

pub(super) fn buffers(_: &Frame, draw: &Draw, assets: &Assets<'_>) -> Value {
    let mut entry = json!({"vertex_buffers": draw.vertex_buffers});
    if let Some(bound) = draw.index_buffer {
        let index_type = format!("UINT{}", 8 * u64::from(bound.index_bytes));
        entry["index_buffer"] =
            json!({"buffer_id": bound.buffer_id, "offset": bound.offset, "index_type": index_type});
    }
    if let Some(file) = assets.mesh_files.get(&draw.api_id()) {
        entry["mesh_file"] = json!(file);
    }
    entry
}

/// `Null` for a draw without a label, which then has no entry.
pub(super) fn label(_: &Frame, draw: &Draw, _: &Assets<'_>) -> Value {
    draw.label.as_ref().map_or(Value::Null, |label| json!({"label": label_object(label)}))
}

pub(super) fn label_object(label: &Label) -> Value {
    let mut object = json!({
        "category": label.category,
        "subcategory": label.subcategory,
        "detail": label.detail,
        "reason_tags": label.reason_tags,
        "confidence": label.confidence,
        "label_source": label.source,
    });
    if let Some(text) = &label.bottleneck_text {
        object["bottleneck_text"] = json!(text);
    }
    object
}
