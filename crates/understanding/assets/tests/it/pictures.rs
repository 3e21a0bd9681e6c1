use drawscope_assets::*;
use drawscope_capture::{ImageDifference, Pixels, Texture, View};

use crate::support::*;

fn shown(surface: &Surface, options: PreviewOptions) -> Vec<[u8; 4]> {
    preview(surface, &options).unwrap().pixels().map(|pixel| pixel.0).collect()
}

fn reds(surface: &Surface) -> Vec<u8> {
    shown(surface, PreviewOptions::default()).iter().map(|pixel| pixel[0]).collect()
}

#[test]
fn eight_bit_colour_is_shown_as_stored_and_survives_png() {
    let bytes: Vec<u8> = (0..=255).collect();
    let picture =
        preview(&row("R8G8B8A8_SRGB", 64, bytes.clone()), &PreviewOptions::default()).unwrap();
    let file = Surface::new("PNG", 0, 0, 1, png(&picture).unwrap()).unwrap();
    assert_eq!(shown(&file, PreviewOptions::default()).concat(), bytes);
}

#[test]
fn swizzles_lone_channels_and_ignored_alpha() {
    let default = PreviewOptions::default();
    let color = row("R8G8B8A8_UNORM", 1, [1, 2, 3, 4]);
    assert_eq!(
        shown(&color, PreviewOptions { swizzle: Some("b0r1"), ..default }),
        [[3, 0, 1, 255]]
    );
    assert_eq!(shown(&color, PreviewOptions { ignore_alpha: true, ..default }), [[1, 2, 3, 255]]);
    assert_eq!(shown(&row("R8_UNORM", 1, [9]), default), [[9, 9, 9, 255]]);
    let spelt_out = PreviewOptions { swizzle: Some("r001"), ..default };
    assert_eq!(shown(&row("R8_UNORM", 1, [9]), spelt_out), [[9, 9, 9, 255]]);
    assert_eq!(shown(&row("R8G8B8A8_UNORM", 1, [1, 2, 3, 0]), default), [[1, 2, 3, 255]]);
    assert_eq!(shown(&row("A8_UNORM", 1, [9]), default), [[9, 9, 9, 255]]);
    assert_eq!(shown(&row("R8G8_SNORM", 1, [0, 127]), default), [[128, 255, 0, 255]]);
    assert!(preview(&color, &PreviewOptions { swizzle: Some("xyzw"), ..default }).is_err());
}

#[test]
fn depth_is_stretched_without_its_cleared_pixels() {
    let depth = row("D32_SFLOAT", 4, floats(&[0.90, 0.92, 0.98, 1.0]));
    assert_eq!(reds(&depth), [25, 77, 230, 255]);
    assert_eq!(reds(&row("D16_UNORM", 1, [255, 255])), [255]);
    assert_eq!(reds(&row("S8_UINT", 3, [0, 1, 2])), [0, 128, 255]);
}

#[test]
fn integer_alpha_does_not_make_a_picture_invisible() {
    let ids = row("R8G8B8A8_UINT", 2, [0, 0, 0, 0, 4, 4, 4, 1]);
    assert_eq!(shown(&ids, PreviewOptions::default()), [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn float_colour_is_encoded_and_compressed_only_when_it_exceeds_one() {
    let grey = |values: &[f32]| {
        let rgb: Vec<f32> = values.iter().flat_map(|value| [*value; 3]).collect();
        reds(&row("R32G32B32_SFLOAT", values.len() as u32, floats(&rgb)))
    };
    assert_eq!(grey(&[0.0, 0.5, 1.0]), [0, 188, 255]);
    assert_eq!(grey(&[1.0, 4.0, 100.0, f32::INFINITY, f32::NAN, -1.0]), [188, 231, 255, 255, 0, 0]);
}

#[test]
fn slices_make_a_sheet_unless_one_is_chosen() {
    let faces: Vec<u8> = (1..=6).flat_map(|face| [face; 4]).collect();
    let cube = Surface::new("R8_UNORM", 2, 2, 6, faces).unwrap();
    let small =
        preview(&cube, &PreviewOptions { max_side: Some(3), ..Default::default() }).unwrap();
    assert_eq!(small.dimensions(), (3, 2));
    assert_eq!(small.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 6]);
    let one = |slice| PreviewOptions { slice: Some(slice), ..Default::default() };
    assert_eq!(shown(&cube, one(4)), [[5, 5, 5, 255]; 4]);
    assert!(preview(&cube, &one(6)).unwrap_err().to_string().contains("the last is 5"));
}

#[test]
fn a_thumbnail_comes_from_the_smallest_mip_that_fills_it() {
    let mut blobs = Blobs::new();
    let mut level = |mip: u32| {
        let side = 8 >> mip;
        let blob = add(&mut blobs, vec![mip as u8; (side * side) as usize]);
        Pixels { blob, format: "R8_UNORM".into(), width: side, height: side, slices: 1, mip }
    };
    let view = Some(View { swizzle: Some("111r".into()), ..View::default() });
    let texture =
        Texture { levels: vec![level(0), level(1), level(2)], view, ..Texture::default() };
    let thumbnail = texture_preview(&texture, &blobs, Some(3)).unwrap();
    assert_eq!((thumbnail.width(), thumbnail[(0, 0)].0), (3, [255, 255, 255, 1]));
    assert_eq!(texture_preview(&texture, &blobs, None).unwrap().width(), 8);
    let dropped = Texture { missing: Some("over the size limit".into()), ..Texture::default() };
    assert_eq!(
        texture_preview(&dropped, &blobs, None).unwrap_err().to_string(),
        "over the size limit"
    );
}

#[test]
fn counts_become_heat_statistics_and_an_overlay() {
    let counts = row("R32_SFLOAT", 4, floats(&[0.0, 1.0, 3.0, 500.0]));
    let colors: Vec<_> = heat_map(&counts, None).pixels().map(|pixel| pixel.0).collect();
    assert_eq!(colors, [[0, 0, 0, 255], [32, 40, 120, 255], [160, 56, 132, 255], [255; 4]]);
    let expected =
        OverdrawStatistics { pixels: 4, covered_pixels: 3, fragments: 504, most_in_a_pixel: 500 };
    assert_eq!(overdraw_statistics(&counts), expected);

    let background = RgbaImage::from_pixel(5, 2, [200; 4].into());
    let overlay = coverage_overlay(&counts, Some(&background), None);
    let tinted: Vec<bool> = overlay.pixels().map(|pixel| pixel[0] != pixel[1]).collect();
    assert_eq!(tinted, [[false, true, true, true, false], [false; 5]].concat());
}

#[test]
fn a_difference_counts_pixels_and_measures_channels() {
    let before = row("R32G32_SFLOAT", 2, floats(&[0.0, 0.5, f32::NAN, 1.0]));
    let after = row("R32G32_SFLOAT", 2, floats(&[0.0, 1.0, f32::NAN, 1.0]));
    let expected = ImageDifference {
        pixels: 2,
        changed_pixels: 1,
        max_difference: 0.5,
        root_mean_square: 0.25,
    };
    assert_eq!(difference(&before, &after).unwrap(), expected);
    assert_eq!(difference(&before, &before).unwrap().changed_pixels, 0);
    assert!(difference(&before, &row("R8_UNORM", 1, [0])).is_err());
}
