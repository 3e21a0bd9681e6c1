//! Debug labels and object names.

use crate::harness::*;

#[test]
fn labels_and_names() {
    check("labels_and_names", |capture| {
        assert_eq!(capture.markers(), ["Frame/World", "Frame/World/Höhle 洞", "Frame/World"]);
        let pass = &capture.frame.passes[0];
        assert_eq!(
            (pass.markers.join("/"), pass.name.as_deref()),
            ("Frame/World".into(), Some("main pass"))
        );
        assert_eq!(capture.pipeline(&capture.frame.draws[0]).name.as_deref(), Some("tiles"));
        capture.assert_scene(&[&[0, 1, 2]]);
    });
}

#[test]
fn labels_across_buffers() {
    check("labels_across_buffers", |capture| {
        assert_eq!(capture.markers(), ["Across", "Across", ""]);
        capture.assert_scene(&[&[0], &[1, 2]]);
    });
}

/// Whether the labels left open by earlier frames still count is the profiler's choice.
#[test]
fn label_never_ended() {
    check("label_never_ended", |capture| {
        let markers = capture.draws::<3>().map(|draw| {
            let mut markers = draw.markers.clone();
            markers.dedup();
            markers.join("/")
        });
        assert_eq!(markers, ["Open/Closed", "Open", "Open"]);
    });
}

#[test]
fn label_ended_twice() {
    let complaints = &["VUID-vkCmdEndDebugUtilsLabelEXT-commandBuffer-01912"];
    Case { complaints, ..Case::named("label_ended_twice") }.check(|capture| {
        assert_eq!(capture.markers(), ["Closed", "", ""]);
        capture.assert_scene(&[&[0, 1, 2]]);
    });
}

#[test]
fn odd_names() {
    check("odd_names", |capture| {
        let [latin, huge, special] = capture.draws();
        assert_eq!(latin.markers, ["na\u{fffd}ve"]);
        assert_eq!(special.markers, ["<b>'%s\"\\"]);
        assert_eq!(capture.frame.passes[0].name.as_deref(), Some("caf\u{fffd}"));
        assert_eq!(capture.image(capture.attachment(0, 0).image_id).name, None);
        // A huge name may be cut short.
        let start = "x".repeat(100);
        assert!(huge.markers[0].starts_with(&start));
        assert!(capture.pipeline(huge).name.as_ref().is_some_and(|name| name.starts_with(&start)));
    });
}
