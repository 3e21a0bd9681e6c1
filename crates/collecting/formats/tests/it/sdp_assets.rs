//! Payloads, textures and meshes of archives.

use std::process::Command;

use drawscope_assets::decode_mesh;
use drawscope_capture::{BlobSource, Language, Stage};

use crate::archive::{Archive, TEXELS, floats};
use crate::scratch::{Scratch, assert_note};

fn compile(stage: &str, glsl: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    let source = scratch.write(&format!("shader.{stage}"), format!("#version 450\n{glsl}"));
    let output = scratch.path("shader.spv");
    let compiled =
        Command::new("glslangValidator").arg("-V").arg(source).arg("-o").arg(&output).output();
    assert!(compiled.unwrap().status.success());
    std::fs::read(output).unwrap()
}

/// The minimal archive with real shaders, which read only the second of two bound images.
pub fn with_real_shaders() -> Archive {
    let vertex =
        "layout(location = 0) in vec3 place; void main() { gl_Position = vec4(place, 1); }";
    let fragment =
        "layout(binding = 1) uniform sampler2D albedo; layout(location = 0) out vec4 color;
                    void main() { color = texture(albedo, vec2(0.5)); }";
    Archive::minimal()
        .payload(2, 60, &compile("vert", vertex))
        .payload(2, 61, &compile("frag", fragment))
        .csv(
            2,
            "DrawCallBindings",
            "410,2,70,55,0,33,0,12,5,0,0,0,0,0,0\n410,2,70,55,1,31,0,12,5,0,0,0,0,0,0",
        )
}

fn texels(archive: &Archive) -> Result<Vec<u8>, String> {
    let imported = archive.save().import("run.sdp");
    let texture = &imported.frames[0].textures[0];
    let level = texture.levels.first().ok_or_else(|| texture.missing.clone().unwrap())?;
    Ok(imported.captures[0].blob(&level.blob).unwrap())
}

fn triangles(archive: &Archive) -> Vec<[f32; 3]> {
    let imported = archive.save().import("run.sdp");
    let geometry = decode_mesh(&imported.frames[0].meshes[0], &imported.captures[0]).unwrap();
    geometry.indices.iter().map(|index| geometry.positions[*index as usize]).collect()
}

#[test]
fn shaders_narrow_the_bound_images_and_name_what_they_read() {
    let frame = with_real_shaders().frame();
    let [texture] = &frame.textures[..] else { panic!("{:?}", frame.textures) };
    assert_eq!((texture.image_id, texture.variable.as_deref()), (30, Some("albedo")));
    assert_eq!(texture.stages, [Stage::Fragment]);
    assert_eq!(frame.shaders[1].statistics.as_ref().unwrap().texture_samples, 1);
    assert_eq!(frame.meshes[0].attributes[0].name.as_deref(), Some("place"));
    assert_note(&frame, "1 image binding that the draw's shaders do not read");
}

#[test]
fn images_stay_bound_when_no_slot_is_a_binding_of_any_shader() {
    let archive =
        with_real_shaders().csv(2, "DrawCallBindings", "410,2,70,55,7,31,0,12,5,0,0,0,0,0,0");
    assert_eq!(archive.frame().draws[0].textures.len(), 1);
}

#[test]
fn a_draw_keeps_more_than_fifty_textures_once_each() {
    let rows =
        (100..160).chain([100, 999]).map(|id| format!("410,2,70,55,0,{id},0,0,0,0,0,0,0,0,0\n"));
    let archive = (100..160).fold(Archive::minimal(), |archive, id| {
        archive
            .sql(&format!("INSERT INTO VulkanSnapshotTextures VALUES (2, {id}, 4, 4, 1, 37, 1, 1)"))
    });
    let frame = archive.csv(2, "DrawCallBindings", &rows.collect::<String>()).frame();
    assert_eq!(frame.draws[0].textures.len(), 60);
    assert_note(&frame, "1 image view without an image, such as 999");
}

#[test]
fn several_rows_of_a_payload_are_joined_by_what_they_are() {
    let none =
        Archive::minimal().sql("DELETE FROM VulkanSnapshotByteBuffers WHERE resourceID = 30");
    let (front, back) = TEXELS.split_at(6);
    let in_sequence = none.clone().part(2, 30, (1, 0), back).part(2, 30, (0, 0), front);
    let by_offset = none.clone().part(2, 30, (0, 6), back).part(2, 30, (1, 0), front);
    let with_update =
        none.clone().part(2, 30, (5, 4), &[0; 4]).part(2, 30, (0xFFFF_FFFF, 0), &TEXELS);
    for archive in [in_sequence, by_offset, with_update] {
        assert_eq!(texels(&archive), Ok(TEXELS.to_vec()));
    }
    let with_gap = none.clone().part(2, 30, (0, 0), &[1; 4]).part(2, 30, (1, 8), &[1; 8]);
    assert_eq!(texels(&with_gap).unwrap_err(), "the archive lacks the bytes from 4 on");
    let short = none.clone().payload(2, 30, front);
    assert_eq!(texels(&short).unwrap_err(), "16 bytes are needed, and the archive has 6");
    let huge =
        short.sql("UPDATE VulkanSnapshotTextures SET width = 4000000000, height = 4000000000");
    assert!(texels(&huge).is_err());
    assert_eq!(texels(&none).unwrap_err(), "the archive has no texels for it");
}

#[test]
fn displaced_rows_are_borrowed_for_code_and_sizes_but_never_for_contents() {
    let tables = ["ShaderStages", "Textures", "ImageViews", "ByteBuffers"];
    let archive = tables.iter().fold(Archive::minimal().with_snapshot(3, 1), |archive, table| {
        archive.sql(&format!("DELETE FROM VulkanSnapshot{table} WHERE captureID = 2"))
    });
    let frame = archive.save().import("run.sdp").frames.remove(0);
    assert!(frame.shaders.iter().all(|shader| shader.code_in(Language::SpirV).is_some()));
    assert_eq!((frame.shaders.len(), frame.images[0].width), (2, 2));
    assert!(frame.textures[0].levels.is_empty() && frame.meshes.is_empty());
    assert_note(&frame, "the shaders of 1 pipeline, such as 70");
    assert_note(&frame, "the size and format of 2 images");
}

#[test]
fn a_mesh_honours_every_offset_and_one_byte_indices() {
    // Vertex N is at x = N, after four bytes of something else.
    let vertices: Vec<f32> = (0..8).flat_map(|x| [-1.0, x as f32, 0.0, 0.0]).collect();
    let archive = Archive::minimal()
        .payload(2, 40, &floats(&vertices))
        .csv(2, "PipelineVertexInputAttributes", "70,2,0,0,106,4")
        // Without a stride, the last attribute's end is taken for it.
        .csv(2, "PipelineVertexInputBindings", "");
    let indexed = (archive.clone())
        .csv(2, "DrawCallParameters", "410,2,vkCmdDrawIndexed,1,1,1,0,3,1,0,2,3,0,0,0,0,0")
        .csv(2, "DrawCallIndexBuffers", "410,2,41,1,UINT8")
        .payload(2, 41, &[9, 9, 9, 4, 1, 2, 9]);
    assert_eq!(triangles(&indexed).iter().map(|it| it[0]).collect::<Vec<_>>(), [7.0, 4.0, 5.0]);
    let plain = archive.csv(2, "DrawCallParameters", "410,2,vkCmdDraw,1,1,1,3,0,1,5,0,0,0,0,0,0,0");
    assert_eq!(triangles(&plain).iter().map(|it| it[0]).collect::<Vec<_>>(), [5.0, 6.0, 7.0]);
    assert_eq!(plain.frame().draws[0].index_buffer, None);
}

#[test]
fn a_mesh_that_reaches_past_its_buffer_spoils_only_itself() {
    let frame = Archive::minimal().payload(2, 41, &[0, 0, 1, 0, 200, 0]).frame();
    assert_eq!(frame.draws[0].mesh, None);
    assert_eq!(
        frame.draws[0].notes,
        ["its mesh is missing: buffer 40: 2412 bytes are needed, and the archive has 36"]
    );
}
