//! How and when command buffers are recorded, and calls that are hard to copy.

use crate::harness::*;

#[test]
fn resubmission() {
    check("resubmission", |capture| capture.assert_scene(&[&[0], &[1, 2]]));
}

#[test]
fn many_threads() {
    check("many_threads", |capture| capture.assert_scene(&[&[0, 1, 2, 3]]));
}

#[test]
fn secondary_many_times() {
    check("secondary_many_times", |capture| capture.assert_scene(&[&[1, 2, 1], &[1, 1]]));
}

#[test]
fn secondary_dispatches() {
    check("secondary_dispatches", |capture| {
        let dispatches = capture.draws::<2>();
        assert_eq!(
            dispatches.map(|one| one.arguments.group_count),
            [[1, 1, 1], [2, 1, 1]].map(Some)
        );
        assert_eq!(dispatches.map(|one| one.work.compute_invocations), [8, 16].map(Some));
    });
}

#[test]
fn destroyed_after_recording() {
    check("destroyed_after_recording", |capture| {
        capture.assert_passes(&[Render]);
        capture.assert_tile_pass(0, &[0, 1, 2]);
        capture.frame.draws.iter().for_each(|draw| capture.assert_tint(draw, 1, 1));
    });
}

#[test]
fn handles_reused() {
    check("handles_reused", |capture| {
        capture.assert_passes(&[Render]);
        capture.assert_tile_pass(0, &[3]);
        capture.assert_output(0, 0, &[1, 2, 3]);
        let [draw] = capture.draws();
        assert_eq!(capture.pipeline(draw).name.as_deref(), Some("pipeline of frame 3"));
    });
}

#[test]
fn object_churn() {
    check("object_churn", |capture| {
        capture.assert_passes(&[Render]);
        capture.assert_tile_pass(0, &[0, 1, 2]);
        for draw in &capture.frame.draws {
            assert_eq!(capture.image_name(capture.textures(draw)[0].image_id), "picture 3");
        }
    });
}

/// Each draw's uniforms are found through the layout that was bound with it.
#[test]
fn draw_load() {
    check("draw_load", |capture| {
        for (object, draw) in capture.draws::<100>().into_iter().enumerate() {
            let tint = BlobId::of([(object as f32 / 1e6).to_le_bytes(); 4].as_flattened());
            assert!(draw.uniforms.iter().any(|it| it.data == tint), "draw {object}");
        }
    });
}

#[test]
fn ignored_pointers() {
    check("ignored_pointers", |capture| {
        capture.assert_tile_pass(0, &[0, 1]);
        let [draw, _] = capture.draws();
        capture.assert_tint(draw, 1, 1);
        let sampler = capture.textures(draw)[0].sampler.as_ref().expect("the immutable sampler");
        assert_eq!(sampler.mag_filter, "NEAREST");
    });
}

/// Validation layer 1.3.239 follows these pointers itself, and crashes.
#[test]
fn ignored_raster_state() {
    Case { skips_validation: true, ..Case::named("ignored_raster_state") }.check(|capture| {
        let discards = capture.draws::<2>().map(|draw| capture.state(draw).rasterizer_discard);
        assert_eq!(discards, [false, true]);
        capture.assert_fragments(0, &[layers(&[0]), layers(&[])]);
        capture.assert_output(0, 0, &[0; 3]);
    });
}

#[test]
fn unknown_struct() {
    let complaints = &["VUID-VkRenderPassBeginInfo-pNext-pNext"];
    Case { complaints, may_be_opaque: true, ..Case::named("unknown_struct") }.check(|capture| {
        capture.assert_passes(&[Opaque, Render]);
        let notes = &capture.frame.passes[0].notes;
        assert!(notes.iter().any(|note| note.contains("1000999000")), "{notes:?}");
        capture.assert_tile_pass(1, &[1, 2]);
        capture.assert_output(1, 0, &[0, 1, 2].repeat(3));
    });
}

/// Shows that the other tests would hear of a hazard, with the profiler in place too.
#[test]
fn missing_barrier() {
    if !has_validation() {
        return skip("missing_barrier", "every driver", "needs the validation layer");
    }
    let complaints = &["SYNC-HAZARD-WRITE-AFTER-WRITE"];
    Case { complaints, ..Case::named("missing_barrier") }.check(|capture| {
        assert!(capture.run.complaints().contains(complaints[0]));
    });
}
