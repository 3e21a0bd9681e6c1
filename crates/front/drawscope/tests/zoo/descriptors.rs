//! What a shader was given, by each of the ways to give it.

use crate::harness::*;

/// Draw `n` draws tile `n` with the `n`th tint and picture.
#[track_caller]
fn assert_given(capture: &Capture, given: &[(u32, u32)]) {
    capture.assert_tile_pass(0, &Vec::from_iter(0..given.len() as u32));
    for (draw, (tint, picture)) in capture.frame.draws.iter().zip(given) {
        capture.assert_tint(draw, *tint, *picture);
    }
}

#[test]
fn push_descriptors() {
    check("push_descriptors", |capture| assert_given(capture, &[(0, 0), (1, 1), (2, 1)]));
}

/// Nothing of an earlier frame's sets shows, neither contents nor names.
#[test]
fn pool_reset() {
    check("pool_reset", |capture| {
        assert_given(capture, &[(3, 3), (0, 0)]);
        // Whatever a bound set holds is listed, whether or not the shader uses it.
        let buffers = capture.frame.buffers.iter().filter_map(|it| it.name.as_deref());
        assert_eq!(buffers.collect::<Vec<_>>(), ["tints"]);
        let calls = capture.frame.draws.iter().flat_map(|draw| &draw.state_calls);
        let named: Vec<_> = calls.filter(|it| it.parameters.contains("set of frame")).collect();
        assert!(matches!(named[..], [one] if one.parameters.contains("frame 3")), "{named:?}");
    });
}

#[test]
fn update_template() {
    check("update_template", |capture| assert_given(capture, &[(2, 2)]));
}

#[test]
fn push_template() {
    check("push_template", |capture| assert_given(capture, &[(0, 0), (1, 1)]));
}

#[test]
fn dynamic_offsets() {
    check("dynamic_offsets", |capture| assert_given(capture, &[(1, 1), (2, 1), (3, 1)]));
}

#[test]
fn descriptor_array() {
    check("descriptor_array", |capture| {
        let [draw] = capture.draws();
        capture.assert_textures(draw, &["picture-1", "picture-3"]);
        assert_eq!(
            capture.textures(draw).iter().map(|one| one.element).collect::<Vec<_>>(),
            [1, 3]
        );
    });
}

#[test]
fn update_after_bind() {
    check("update_after_bind", |capture| {
        assert_given(capture, &[(0, 3)]);
        assert_eq!(capture.textures(&capture.frame.draws[0])[0].element, 5);
    });
}

/// Descriptors that are only bytes may be beyond telling, but then each draw must say so.
#[test]
fn descriptor_buffer() {
    check("descriptor_buffer", |capture| {
        capture.assert_tile_pass(0, &[0, 1]);
        for draw in &capture.frame.draws {
            if draw.textures.is_empty() && draw.uniforms.is_empty() {
                assert!(
                    draw.notes.iter().any(|note| note.contains("descriptor")),
                    "{:?}",
                    draw.notes
                );
            } else {
                capture.assert_tint(draw, 2, 2);
            }
        }
    });
}

/// Word `n` of the block holds `n`, but for the frame's number.
#[test]
fn uniforms() {
    check("uniforms", |capture| {
        let [draw] = capture.draws();
        assert_eq!(capture.uniform(draw, "transform"), Vec::from_iter((0..16).map(f64::from)));
        assert_eq!(capture.uniform(draw, "light.direction"), [16.0, 17.0, 18.0]);
        assert_eq!(capture.uniform(draw, "light.power"), [19.0]);
        assert_eq!(capture.uniform(draw, "weights"), [20.0, 24.0]);
        assert_eq!(capture.uniform(draw, "frame"), [3.0]);
        let layout = &capture.frame.uniform_layouts[draw.uniforms[0].layout as usize];
        assert_eq!((layout.name.as_deref(), layout.binding), (Some("Material"), Some((0, 0))));
    });
}

#[test]
fn push_constants() {
    check("push_constants", |capture| {
        for (draw, step) in capture.draws::<2>().into_iter().zip([3.0, 13.0]) {
            assert_eq!(capture.uniform(draw, "glow"), [0.25, 0.5, 0.75, 1.0]);
            assert_eq!(capture.uniform(draw, "step"), [step]);
        }
    });
}

#[test]
fn specialization() {
    check("specialization", |capture| {
        let stages = &capture.pipeline(capture.draws::<1>()[0]).stages;
        let values = stages.iter().flat_map(|stage| &stage.specialization);
        let mut values: Vec<_> =
            values.map(|one| (one.constant_id, one.name.as_deref(), &*one.value)).collect();
        values.sort();
        assert_eq!(
            values,
            [(1, Some("LIT"), "true"), (4, Some("TAPS"), "16"), (7, Some("GAIN"), "0.5")]
        );
    });
}
