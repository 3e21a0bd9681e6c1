//! Kinds of render pass and attachment.

use crate::harness::*;

#[test]
fn dynamic_rendering() {
    check("dynamic_rendering", |capture| {
        capture.assert_scene(&[&[0, 1, 2]]);
        let begin = capture.frame.passes[0].begin.as_ref().expect("the call that began the pass");
        assert_eq!(begin.name, "vkCmdBeginRendering");
    });
}

#[test]
fn suspend_and_resume() {
    check("suspend_and_resume", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn loaded_depth_and_stencil() {
    check("loaded_depth_and_stencil", |capture| {
        let behind = each_pixel(|x, y| u32::from(covers(1, x, y) && !covers(0, x, y)));
        capture.assert_fragments(0, &[layers(&[0]), behind]);
        let depth = capture.attachment(0, 1);
        assert_eq!(
            (depth.role, &*depth.format),
            (AttachmentRole::DepthStencil, "D32_SFLOAT_S8_UINT")
        );
        assert_eq!([depth.load, depth.stencil_load], [Some(LoadOp::Load); 2]);
        assert_eq!([depth.store, depth.stencil_store], [Some(StoreOp::Store); 2]);
        // In the third frame the viewport's depths run from 1/8 to 1/4.
        let nearest = |x, y| (0..2).find(|tile| covers(*tile, x, y));
        let depths =
            each_pixel(|x, y| nearest(x, y).map_or(1.0, |tile| (17 + tile) as f32 / 128.0));
        capture.assert_depths(depth.output.as_ref(), &depths);
        let state = capture.state(&capture.frame.draws[0]);
        assert_eq!(state.depth_compare.as_deref(), Some("LESS"));
        assert!(state.depth_write && state.stencil_test, "{state:?}");
    });
}

#[test]
fn input_attachment() {
    check("input_attachment", |capture| {
        assert_composed(capture);
        capture.assert_output(0, 1, &[0, 1]);
    });
}

#[test]
fn transient_attachment() {
    check("transient_attachment", |capture| {
        assert_composed(capture);
        let layer = capture.attachment(0, 1);
        assert!(capture.image(layer.image_id).is_transient);
        assert_eq!((layer.store, &layer.output), (Some(StoreOp::DontCare), &None));
    });
}

fn assert_composed(capture: &Capture) {
    capture.assert_passes(&[Render]);
    assert_eq!(capture.frame.passes[0].subpass_count, 2);
    let draws = capture.draws::<3>();
    assert_eq!(draws.map(|draw| draw.subpass), [0, 0, 1]);
    assert_eq!([0, 1].map(|index| capture.attachment(0, index).is_input), [false, true]);
    assert_eq!(capture.attachment(0, 1).load, Some(LoadOp::Clear));
    capture.assert_output(0, 0, &[0, 1].repeat(3));
    let input = capture.textures(draws[2])[0];
    assert_eq!(
        (input.usage, capture.image_name(input.image_id)),
        (TextureUsage::InputAttachment, "layer")
    );
    capture.assert_fragments(0, &[layers(&[0]), layers(&[1]), each_pixel(|_, _| 1)]);
}

#[test]
fn msaa_resolve() {
    check("msaa_resolve", |capture| {
        let [many, resolved] = [0, 1].map(|index| capture.attachment(0, index));
        assert_eq!((many.samples, many.is_resolve_target), (4, false));
        assert_eq!((resolved.samples, resolved.is_resolve_target), (1, true));
        assert_eq!(capture.state(&capture.frame.draws[0]).samples, 4);
        capture.assert_output(0, 1, &[0, 1, 2].repeat(3));
        capture.assert_scene(&[&[0, 1, 2]]);
    });
}

/// The tiles are drawn from far to near, so all their fragments pass.
#[test]
fn imageless_framebuffer() {
    check("imageless_framebuffer", |capture| {
        capture.assert_scene(&[&[2, 1, 0]]);
        let depth = capture.attachment(0, 1);
        assert_eq!(
            (depth.role, capture.image_name(depth.image_id)),
            (AttachmentRole::Depth, "depth")
        );
        let nearest = |x, y| (0..3).find(|tile| covers(*tile, x, y));
        let depths = each_pixel(|x, y| nearest(x, y).map_or(1.0, |tile| (tile + 1) as f32 / 16.0));
        capture.assert_depths(depth.output.as_ref(), &depths);
    });
}

#[test]
fn multiview() {
    check("multiview", |capture| {
        assert_eq!(capture.frame.passes[0].view_mask, 0b11);
        let in_both_views =
            [[0, 1], [2, 3]].map(|tiles| Some(layers(&tiles).iter().sum::<u32>().into()));
        assert_eq!(capture.draws::<2>().map(|draw| draw.work.samples_passed), in_both_views);
        let views = [picture(&[0, 2].repeat(3)), picture(&[1, 3].repeat(3))].concat();
        capture.assert_colors(&capture.attachment(0, 0).output, &views);
    });
}
