//! Meshes, textures, uniforms and programs.

use super::*;

/// The least x of each draw's mesh, which is its tile.
fn left_edges(capture: &Capture) -> Vec<f32> {
    let edge = |draw| capture.mesh(draw).statistics.unwrap().bounds.unwrap()[0][0];
    capture.frame.draws.iter().map(edge).collect()
}

#[test]
fn client_arrays() {
    let capture = record("client_arrays");
    assert_replayed(&capture.frame.draws);
    assert_eq!(left_edges(&capture), [1.0, 3.0]);
    let mesh = capture.mesh(capture.draws::<2>()[0]);
    assert_eq!(
        capture.blob(&mesh.indices.as_ref().unwrap().data),
        [4, 0, 5, 0, 6, 0, 6, 0, 5, 0, 7, 0]
    );
    let attribute = &mesh.attributes[0];
    assert_eq!(
        (attribute.name.as_deref(), attribute.format.as_str()),
        (Some("position"), "R32G32_SFLOAT")
    );
}

#[test]
fn draw_load() {
    let capture = record("draw_load");
    assert_replayed(&capture.frame.draws);
    assert_eq!(samples_passed(&capture), [Some(TILE); 20]);
}

#[test]
fn streamed_buffers() {
    let capture = record("streamed_buffers");
    capture.assert_passes(&[Render]);
    assert_replayed(&capture.frame.draws);
    assert_eq!(left_edges(&capture), [0.0, 2.0, 4.0, 6.0]);
}

#[test]
fn instanced_and_indirect() {
    let capture = record("instanced_and_indirect");
    assert_replayed(&capture.frame.draws);
    let [indexed, indirect] = capture.draws().map(|draw| draw.arguments);
    assert_eq!(
        [indexed.index_count, indexed.first_index, indexed.instance_count],
        [6, 2, 3].map(Some)
    );
    assert_eq!([indirect.vertex_count, indirect.instance_count], [4, 2].map(Some));
    assert_eq!(samples_passed(&capture), [Some(3 * TILE), Some(2 * TILE)]);
}

#[test]
fn textures() {
    let capture = record("textures");
    capture.assert_passes(&[Transfer, Render, Transfer, Render]);
    assert_replayed(&capture.frame.draws);
    let texture = |draw: usize, variable: &str| {
        let all = capture.textures(&capture.frame.draws[draw]);
        all.into_iter().find(|it| it.variable.as_deref() == Some(variable)).unwrap()
    };
    let level =
        |draw, variable, mip: usize| capture.blob(&texture(draw, variable).levels[mip].blob);
    assert_eq!(capture.image(texture(0, "packed_").image_id).format, "ETC2_R8G8B8_UNORM");
    assert_eq!(level(0, "packed_", 0), [138, 70, 36, 255].repeat(16));
    let faces = (0..6).flat_map(|face| (0..4).flat_map(move |at| [face, at, 0, 255]));
    assert_eq!(level(0, "cube", 0), faces.collect::<Vec<u8>>());
    assert_eq!(level(0, "layers", 0), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(level(0, "mipped", 0), [10, 20, 30, 255].repeat(4));
    assert_eq!(level(1, "mipped", 0), [110, 20, 130, 255].repeat(4));
    assert_eq!(level(1, "mipped", 1), [9, 99, 199, 255]);
    let mipped = texture(0, "mipped");
    assert_eq!(mipped.view.as_ref().unwrap().swizzle.as_deref(), Some("bgba"));
    assert_eq!(mipped.sampler.as_ref().unwrap().mipmap_mode, "LINEAR");
    // The layer cut the pass, so it is no load that the app asked for.
    assert_eq!(capture.attachment(3, 0).load, None);
}

#[test]
fn uniforms() {
    let capture = record("uniforms");
    capture.assert_passes(&[Render]);
    assert_replayed(&capture.frame.draws);
    for (draw, gloss) in capture.draws::<2>().into_iter().zip([0.25, 0.5]) {
        assert_eq!(capture.uniform(draw, "gloss"), [gloss]);
        assert_eq!(capture.uniform(draw, "base"), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(capture.uniform(draw, "weights"), [1.0, 2.0, gloss]);
        assert_eq!(capture.uniform(draw, "lights[1].colour"), [0.25, 0.5, 0.75]);
        assert_eq!(capture.uniform(draw, "turn"), [0.0, 0.125, 0.25, 0.375, 0.5, 0.625]);
    }
}

#[test]
fn alpha_test() {
    let capture = record("alpha_test");
    assert_eq!(samples_passed(&capture), [Some(TILE / 2); 2]);
    let code = capture.shader(capture.draws::<2>()[0], Stage::Fragment).statistics.clone().unwrap();
    assert_eq!((code.discards, code.texture_samples), (true, 1));
    assert_eq!(tile(&capture, &capture.frame.passes[0].overdraw, 0), half::f16::ONE.to_le_bytes());
}

#[test]
fn program_pipeline() {
    let capture = record("program_pipeline");
    assert_replayed(&capture.frame.draws);
    let [_, second] = capture.draws();
    for stage in [Stage::Vertex, Stage::Fragment] {
        assert!(capture.shader(second, stage).code_in(Language::Glsl).is_some());
    }
    assert_eq!(
        (capture.uniform(second, "tile"), capture.uniform(second, "tint")[1]),
        (vec![2.0], 1.0)
    );
    assert_eq!(samples_passed(&capture), [Some(TILE); 2]);
}

#[test]
fn program_binary() {
    let capture = record("program_binary");
    assert_replayed(&capture.frame.draws);
    assert_eq!(capture.uniform(capture.draws::<2>()[1], "place"), [2.0, 0.0]);
    assert!(capture.frame.notes.iter().any(|note| note.contains("a program binary")));
}

#[test]
fn stacked_instances() {
    let capture = record("stacked_instances");
    assert_eq!(samples_passed(&capture), [Some(5000 * TILE), Some(TILE)]);
    let overdraw = tile(&capture, &capture.frame.passes[0].overdraw, 0);
    assert_eq!(overdraw, half::f16::from_f32(5000.0).to_le_bytes());
}

#[test]
fn a_count_that_mesa_cannot_hold_without_float_blending_is_missing() {
    let app = App::new(&*ZOO, &["stacked_instances"]);
    let capture = app.with("MESA_EXTENSION_OVERRIDE", "-GL_EXT_float_blend").record(&[]);
    assert_eq!(samples_passed(&capture), [None, Some(TILE)]);
    assert_noted(&capture.frame.passes[0].notes, "one pixel 2048 times");
}
