//! Where a frame ends, and on which instance, device and queue it runs.

use crate::harness::*;

#[test]
fn no_present() {
    check("no_present", |capture| {
        capture.assert_scene(&[&[0, 1, 2]]);
        let Frame { source, screenshot, final_image_id, draws, .. } = &capture.frame;
        assert_eq!((source.api, source.boundary), (Some(Api::Vulkan), Some(Boundary::Wait)));
        assert_eq!(capture.image_name(*final_image_id), "canvas");
        capture.assert_colors(screenshot, &picture(&[0, 1, 2].repeat(3)));
        let names =
            |draw: &Draw| draw.state_calls.iter().map(|call| call.name.clone()).collect::<Vec<_>>();
        assert_eq!(
            draws.iter().map(names).collect::<Vec<_>>(),
            [vec!["vkCmdBindPipeline"], vec![], vec![]]
        );
        assert!(
            draws[0].work.fragments.is_some_and(|fragments| fragments >= 128),
            "{:?}",
            draws[0].work
        );
        assert_eq!(
            capture.shader(&draws[0], Stage::Fragment).name.as_deref(),
            Some("fragment shader")
        );
    });
}

/// The app first waits after its second submit, so the third frame holds the fourth.
#[test]
fn frames_in_flight() {
    check("frames_in_flight", |capture| {
        capture.assert_passes(&[Render]);
        capture.assert_tile_pass(0, &[0, 1, 2]);
        capture.assert_output(0, 0, &[0, 1, 2].repeat(4));
    });
}

#[test]
fn window() {
    Case { needs_display: true, ..Case::named("window") }.check(assert_presented);
}

#[test]
fn headless_surface() {
    check("headless_surface", assert_presented);
}

fn assert_presented(capture: &Capture) {
    let (frame, shown) = (&capture.frame, picture(&[0, 1, 2].repeat(3)));
    assert_eq!(frame.source.boundary, Some(Boundary::Present));
    capture.assert_passes(&[Render, Render]);
    capture.assert_tile_pass(0, &[0, 1, 2]);
    capture.assert_fragments(1, &[each_pixel(|_, _| 1)]);
    capture.assert_colors(&frame.screenshot, &shown);
    assert!(capture.image(frame.final_image_id).is_external);
    assert_eq!(frame.final_image_id, capture.attachment(1, 0).image_id);
    let canvas = capture.textures(&frame.draws[3])[0];
    assert_eq!(Some(canvas.image_id), capture.attachment(0, 0).image_id);
    capture.assert_colors(&canvas.levels.first().cloned(), &shown);
}

#[test]
fn frame_boundary() {
    // From validation layers that are older than the extension.
    let complaints =
        &["VUID-VkDeviceCreateInfo-pNext-pNext", "VUID-VkSubmitInfo-pNext-pNext", "VUID_Undefined"];
    Case { complaints, ..Case::named("frame_boundary") }.check(assert_ended_by_label);
}

#[test]
fn xr_label() {
    check("xr_label", assert_ended_by_label);
}

fn assert_ended_by_label(capture: &Capture) {
    assert_eq!(capture.frame.source.boundary, Some(Boundary::Label));
    capture.assert_scene(&[&[0], &[1, 2]]);
    assert_eq!(capture.frame.passes.iter().map(|pass| pass.submit).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn vulkan_1_0() {
    check("vulkan_1_0", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn throwaway_instance() {
    check("throwaway_instance", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

/// The first device is the first to reach the frame.
#[test]
fn several_devices() {
    check("several_devices", |capture| capture.assert_scene(&[&[0, 1]]));
}

#[test]
fn get_device_queue2() {
    check("get_device_queue2", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn compute_only_queue() {
    check("compute_only_queue", |capture| {
        capture.assert_passes(&[Compute]);
        let [dispatch] = capture.draws();
        assert_eq!(
            (dispatch.kind, dispatch.arguments.group_count),
            (DrawKind::Dispatch, Some([4, 1, 1]))
        );
        assert_eq!(dispatch.work.compute_invocations, Some(32));
    });
}

#[test]
fn several_queues() {
    check("several_queues", |capture| {
        capture.assert_scene(&[&[0], &[1, 2]]);
        assert_eq!(capture.frame.passes.iter().map(|pass| pass.queue).collect::<Vec<_>>(), [0, 1]);
    });
}
