//! Rows for pipelines, shaders, textures and meshes.

use std::collections::{BTreeSet, HashMap};

use drawscope_capture::{Frame, Stage};

use crate::Result;
use crate::table::{Writer, insert, json, known};

pub fn pipelines(writer: Writer, frame: &Frame) -> Result<()> {
    let entry_points: HashMap<u64, &Option<String>> =
        frame.shaders.iter().map(|shader| (shader.id, &shader.entry_point)).collect();
    let (mut pipelines, mut stages) = (writer.table("pipelines"), writer.table("shader_stages"));
    let mut statistics = writer.table("driver_statistics");
    for pipeline in &frame.pipelines {
        let id = pipeline.id;
        insert!(pipelines, pipeline_id = id, name = pipeline.name, layout_id = pipeline.layout_id)?;
        for (position, stage) in pipeline.stages.iter().enumerate() {
            insert!(
                stages,
                pipeline_id = id,
                stage = stage_name(stage.stage),
                module_id = stage.shader_id,
                entry_point = stage.shader_id.and_then(|id| entry_points.get(&id)),
                position = position,
            )?;
        }
        let all = (pipeline.executables.iter())
            .flat_map(|executable| executable.statistics.iter().map(move |it| (executable, it)));
        for (position, (executable, statistic)) in all.enumerate() {
            insert!(
                statistics,
                pipeline_id = id,
                position = position,
                executable = executable.name,
                name = statistic.name,
                value = statistic.value,
            )?;
        }
    }
    Ok(())
}

pub fn shaders(writer: Writer, frame: &Frame) -> Result<()> {
    let mut table = writer.table("shaders");
    for shader in &frame.shaders {
        let counts = shader.statistics.as_ref();
        insert!(
            table,
            shader_id = shader.id,
            stage = stage_name(shader.stage),
            name = shader.name,
            entry_point = shader.entry_point,
            code_hash = shader.code.iter().min_by_key(|it| it.language).map(|it| it.blob.as_str()),
            instructions = counts.map(|it| it.instructions),
            alu = counts.map(|it| it.alu),
            transcendental = counts.map(|it| it.transcendental),
            full_precision = counts.map(|it| it.full_precision),
            half_precision = counts.map(|it| it.half_precision),
            texture_samples = counts.map(|it| it.texture_samples),
            branches = counts.map(|it| it.branches),
            loops = counts.map(|it| it.loops),
            discards = counts.map(|it| it.discards),
            writes_depth = counts.map(|it| it.writes_depth),
            writes_storage = counts.map(|it| it.writes_storage),
        )?;
    }
    Ok(())
}

pub fn textures(writer: Writer, frame: &Frame) -> Result<()> {
    let (mut textures, mut uses) = (writer.table("textures"), writer.table("dc_textures"));
    for image in &frame.images {
        insert!(
            textures,
            texture_id = image.id,
            width = known(&image.width),
            height = known(&image.height),
            depth = known(&image.depth),
            format = known(&image.format),
            layers = known(&image.layers),
            levels = known(&image.mips),
            name = image.name,
            samples = known(&image.samples),
            gpu_bytes = image.gpu_bytes,
            is_target = image.is_target,
        )?;
    }
    for draw in &frame.draws {
        let images = draw.textures.iter().map(|at| frame.textures[*at as usize].image_id);
        for image_id in BTreeSet::from_iter(images) {
            insert!(uses, api_id = draw.api_id(), texture_id = image_id)?;
        }
    }
    Ok(())
}

pub fn meshes(writer: Writer, frame: &Frame) -> Result<()> {
    let mut table = writer.table("meshes");
    for draw in &frame.draws {
        let Some(mesh) = draw.mesh.map(|at| &frame.meshes[at as usize]) else { continue };
        let counts = mesh.statistics.as_ref();
        let corner = |at: usize| counts.and_then(|it| it.bounds).map(|bounds| json(&bounds[at]));
        insert!(
            table,
            api_id = draw.api_id(),
            vertex_count = counts.map(|it| it.vertex_count),
            face_count = counts.map(|it| it.face_count),
            normal_count = counts.map(|it| it.normal_count),
            uv_count = counts.map(|it| it.uv_count),
            bbox_min = corner(0),
            bbox_max = corner(1),
            topology = known(&mesh.topology),
            bytes_per_vertex = counts.and_then(|it| it.bytes_per_vertex),
            index_reuse = counts.and_then(|it| it.index_reuse),
        )?;
    }
    Ok(())
}

/// With a capital first letter, as pysdp's queries expect.
fn stage_name(stage: Stage) -> String {
    let (first, rest) = stage.as_str().split_at(1);
    first.to_uppercase() + rest
}
