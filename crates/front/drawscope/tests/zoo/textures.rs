//! Textures of each shape and format.

use crate::harness::*;

#[test]
fn texture_shapes() {
    check("texture_shapes", |capture| {
        let [draw] = capture.draws();
        capture.assert_textures(draw, &["mipped", "cube", "stack", "volume"]);
        // The view's kind; the image's size, layers and mips; the last level's size and slices.
        let expected = [
            ("2D", [32, 8, 1, 1, 6], [1, 1, 1]),
            ("CUBE", [16, 16, 1, 6, 2], [8, 8, 6]),
            ("2D_ARRAY", [16, 16, 1, 3, 1], [16, 16, 3]),
            ("3D", [8, 8, 4, 1, 2], [4, 4, 2]),
        ];
        for (texture, expected) in capture.textures(draw).into_iter().zip(expected) {
            let (image, last) = (capture.image(texture.image_id), texture.levels.last().unwrap());
            let size = [image.width, image.height, image.depth, image.layers, image.mips];
            let kind = &*texture.view.as_ref().unwrap().kind;
            assert_eq!((kind, size, [last.width, last.height, last.slices]), expected);
            assert_eq!(
                (&texture.variable, &texture.stages[..]),
                (&image.name, &[Stage::Fragment][..])
            );
            assert!(
                image.gpu_bytes >= Some(4 * u64::from(size[..4].iter().product::<u32>())),
                "{image:?}"
            );
        }
    });
}

#[test]
fn hdr_and_depth_textures() {
    check_formats(
        "hdr_and_depth_textures",
        &["hdr", "depth"],
        &["R16G16B16A16_SFLOAT", "D16_UNORM"],
    );
}

#[test]
fn bc_textures() {
    check_formats("bc_textures", &["bc1", "bc7"], &["BC1_RGBA_UNORM", "BC7_SRGB"]);
}

#[test]
fn etc2_textures() {
    check_formats("etc2_textures", &["etc2", "eac"], &["ETC2_R8G8B8_UNORM", "EAC_R11G11_UNORM"]);
}

#[test]
fn astc_texture() {
    check_formats("astc_texture", &["astc"], &["ASTC_6x6_UNORM"]);
}

fn check_formats(case: &'static str, names: &[&str], formats: &[&str]) {
    check(case, |capture| {
        let [draw] = capture.draws();
        capture.assert_textures(draw, names);
        for (texture, format) in capture.textures(draw).into_iter().zip(formats) {
            assert_eq!(capture.image(texture.image_id).format, *format);
            let levels =
                texture.levels.iter().map(|level| (&*level.format, level.width, level.height));
            assert_eq!(
                levels.collect::<Vec<_>>(),
                [(*format, 20, 12), (*format, 10, 6), (*format, 5, 3)]
            );
        }
    });
}

#[test]
fn unused_textures() {
    check("unused_textures", |capture| {
        let [draw] = capture.draws();
        capture.assert_textures(draw, &["used"]);
        let used = capture.textures(draw)[0];
        assert_eq!(used.view.as_ref().map(|view| (view.base_mip, view.mips)), Some((1, 2)));
        let expected = Sampler {
            name: Some("smooth".into()),
            mag_filter: "LINEAR".into(),
            min_filter: "NEAREST".into(),
            mipmap_mode: "NEAREST".into(),
            address_modes: ["REPEAT", "CLAMP_TO_EDGE", "REPEAT"].map(Into::into),
            max_lod: 2.0,
            ..Default::default()
        };
        assert_eq!(used.sampler, Some(expected));
    });
}

#[test]
fn shadow_map() {
    check("shadow_map", |capture| {
        let [caster, receiver] = capture.draws();
        capture.assert_stages(caster, &[Stage::Vertex]);
        let depths = each_pixel(|x, y| if covers(3, x, y) { 0.25 } else { 1.0 });
        capture.assert_depths(capture.attachment(0, 0).output.as_ref(), &depths);
        let shadow = capture.textures(receiver)[0];
        capture.assert_depths(shadow.levels.first(), &depths);
        assert_eq!(
            shadow.sampler.as_ref().and_then(|sampler| sampler.compare.as_deref()),
            Some("LESS")
        );
        assert_eq!(
            capture.shader(receiver, Stage::Fragment).statistics.as_ref().unwrap().depth_compares,
            1
        );
        capture.assert_work(0, &[&[3]]);
        capture.assert_tile_pass(1, &[2]);
    });
}
