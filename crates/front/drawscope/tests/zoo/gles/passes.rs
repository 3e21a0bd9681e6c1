//! Framebuffers, and what begins and ends a pass.

use super::*;

fn uses(
    capture: &Capture,
    pass: usize,
) -> Vec<(AttachmentRole, &str, Option<LoadOp>, Option<StoreOp>)> {
    let attachments = capture.frame.passes[pass].attachments.iter();
    attachments.map(|it| (it.role, it.format.as_str(), it.load, it.store)).collect()
}

const CLEAR: Option<LoadOp> = Some(LoadOp::Clear);
const LOAD: Option<LoadOp> = Some(LoadOp::Load);
const STORE: Option<StoreOp> = Some(StoreOp::Store);

#[test]
fn loaded_attachments() {
    let capture = record("loaded_attachments");
    assert_replayed(&capture.frame.draws);
    let colour = (AttachmentRole::Color, "R8G8B8A8_UNORM", LOAD, STORE);
    assert_eq!(
        uses(&capture, 0),
        [colour, (AttachmentRole::DepthStencil, "D24_UNORM_S8_UINT", LOAD, STORE)]
    );
    assert_eq!(tile(&capture, &capture.attachment(0, 0).output, 0), [153, 0, 0, 153]);
    assert_eq!(samples_passed(&capture), [Some(TILE), Some(0)]);
    let state = capture.state(capture.draws::<2>()[0]);
    assert!(state.stencil_test && state.depth_write && state.blends());
    assert_eq!(state.depth_compare.as_deref(), Some("LESS"));
}

#[test]
fn separate_attachments() {
    let capture = record("separate_attachments");
    capture.assert_passes(&[Render; 3]);
    assert_replayed(&capture.frame.draws);
    let colour = |format| (AttachmentRole::Color, format, CLEAR, STORE);
    let depth = (AttachmentRole::Depth, "D16_UNORM", CLEAR, STORE);
    assert_eq!(uses(&capture, 0), [colour("R8G8B8A8_UNORM"), colour("R16G16B16A16_SFLOAT"), depth]);
    let output = |pass, index, at| tile(&capture, &capture.attachment(pass, index).output, at);
    let four = half::f16::from_f32(4.0).to_le_bytes();
    assert_eq!(output(0, 1, 0), [four, [0; 2], [0; 2], four].concat());
    let depth = f32::from_le_bytes(output(0, 2, 0).try_into().unwrap());
    assert!((depth - 0.5).abs() < 1e-4, "{depth}");
    assert_eq!(capture.attachment(1, 1).role, AttachmentRole::Stencil);
    assert_eq!([0, 1].map(|at| output(1, 1, at)), [[0], [5]]);
    assert_eq!(uses(&capture, 2).iter().map(|it| it.2).collect::<Vec<_>>(), [CLEAR, LOAD]);
}

#[test]
fn multisampled() {
    let capture = record("multisampled");
    capture.assert_passes(&[Render, Transfer]);
    assert_replayed(&capture.frame.draws);
    assert_eq!(samples_passed(&capture), [Some(4 * TILE)]);
    assert_eq!(
        uses(&capture, 0).iter().map(|it| (it.2, it.3)).collect::<Vec<_>>(),
        [(LOAD, STORE), (CLEAR, Some(StoreOp::DontCare))]
    );
    assert_eq!(tile(&capture, &capture.attachment(0, 0).output, 0), [153, 0, 0, 153]);
    let blit = &capture.frame.passes[1].transfers[0];
    assert_eq!(blit.call.name, "glBlitFramebuffer");
    assert_eq!(blit.source_image_id, capture.attachment(0, 0).image_id);
    assert_eq!(capture.image(blit.destination_image_id).samples, 1);
    assert!(blit.time.ns().is_some(), "{:?}", blit.time);
}

#[test]
fn multisampled_surface() {
    let capture = record("multisampled_surface");
    assert_replayed(&capture.frame.draws[..2]);
    assert_noted(&capture.frame.passes[0].notes, "on a framebuffer like its own");
    assert_refused(capture.draws::<3>()[2], "its samples cannot be copied");
    assert_eq!(tile(&capture, &capture.frame.screenshot, 0), [102, 0, 0, 102]);
}

#[test]
fn labels() {
    let capture = record("labels");
    let [first, second] = capture.draws();
    assert_eq!(
        (first.markers.join("/"), second.markers.join("/")),
        ("World".into(), "World/Trees".into())
    );
    let pass = &capture.frame.passes[0];
    assert_eq!((pass.markers.join("/"), pass.name.as_deref()), ("World".into(), Some("Canvas")));
    assert_eq!(capture.pipeline(first).name.as_deref(), Some("Plain «tint»"));
}

#[test]
fn pixel_buffer() {
    let capture = record("pixel_buffer");
    capture.assert_passes(&[Transfer, Render]);
    let is_software = capture.frame.source.device.is_software;
    let method = Some(if is_software { Method::WallClock } else { Method::Timestamp });
    let uploads = capture.frame.passes[0].transfers.iter();
    let uploads: Vec<_> = uploads.map(|it| (it.call.name.as_str(), it.time.method)).collect();
    assert_eq!(uploads, [("glTexImage2D", method); 2]);
}
