use drawscope_assets::{Format, Surface};

use crate::support::*;

#[track_caller]
fn assert_near(found: [f32; 4], expected: [f32; 4], what: &str) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{what}: {found:?}");
}

#[test]
fn sizes_come_from_the_name() {
    for (name, bytes, size, is_compressed) in [
        ("VK_FORMAT_R8G8B8_SRGB", 3, (1, 1), false),
        ("R64G64B64A64_SFLOAT", 32, (1, 1), false),
        ("R4G4_UNORM_PACK8", 1, (1, 1), false),
        ("R12X4G12X4B12X4A12X4_UNORM_4PACK16", 8, (1, 1), false),
        ("D24_UNORM_S8_UINT", 4, (1, 1), false),
        ("D32_SFLOAT_S8_UINT", 5, (1, 1), false),
        ("BC1_RGB_SRGB_BLOCK", 8, (4, 4), true),
        ("EAC_R11G11_SNORM", 16, (4, 4), true),
        ("ASTC_10x6_SFLOAT", 16, (10, 6), true),
        ("PVRTC1_2BPP_UNORM_BLOCK_IMG", 8, (8, 4), true),
    ] {
        let format = Format::parse(name).expect(name);
        assert_eq!(
            (format.block_bytes(), format.block_size(), format.is_compressed()),
            (bytes, size, is_compressed)
        );
    }
    assert_eq!(Format::parse("ASTC_6x6_SRGB").unwrap().slice_bytes(13, 6), 3 * 16);
    for name in [
        "",
        "UNDEFINED",
        "G8_B8R8_2PLANE_420_UNORM",
        "G8B8G8R8_422_UNORM",
        "R7_UNORM",
        "ASTC_0x0_SRGB",
        "R8",
    ] {
        assert_eq!(Format::parse(name), None, "{name}");
    }
}

#[test]
fn channels_are_read_from_their_bits() {
    let word = |bits: u32| bits.to_le_bytes().to_vec();
    for (name, bytes, expected) in [
        ("B8G8R8A8_SRGB", vec![0, 51, 255, 102], [1.0, 0.2, 0.0, 0.4]),
        ("A8B8G8R8_UINT_PACK32", vec![1, 2, 3, 4], [1.0, 2.0, 3.0, 4.0]),
        ("R8G8_SNORM", vec![0x80, 0x7f], [-1.0, 1.0, 0.0, 1.0]),
        ("R16_SSCALED", vec![0xfe, 0xff], [-2.0, 0.0, 0.0, 1.0]),
        ("R5G6B5_UNORM_PACK16", word(0xf800 | 21 << 5), [1.0, 1.0 / 3.0, 0.0, 1.0]),
        ("A1R5G5B5_UNORM_PACK16", word(0x001f), [0.0, 0.0, 1.0, 0.0]),
        ("B4G4R4A4_UNORM_PACK16", word(0xf035), [0.2, 0.0, 1.0, 1.0 / 3.0]),
        ("A2B10G10R10_SNORM_PACK32", word(3 << 30 | 0x200 << 20 | 0x1ff), [1.0, 0.0, -1.0, -1.0]),
        ("R10X6G10X6_UNORM_2PACK16", word(0xffc0 << 16 | 0x3f), [0.0, 1.0, 0.0, 1.0]),
        ("R16G16_SFLOAT", word(0xc000 << 16 | 0x3800), [0.5, -2.0, 0.0, 1.0]),
        ("R64_SFLOAT", 2.5f64.to_le_bytes().to_vec(), [2.5, 0.0, 0.0, 1.0]),
        (
            "B10G11R11_UFLOAT_PACK32",
            word((17 << 5 | 16) << 22 | 14 << 17 | 15 << 6),
            [1.0, 0.5, 6.0, 1.0],
        ),
        (
            "E5B9G9R9_UFLOAT_PACK32",
            word(16 << 27 | 64 << 18 | 128 << 9 | 256),
            [1.0, 0.5, 0.25, 1.0],
        ),
        ("X8_D24_UNORM_PACK32", word(0xab80_0000), [0.5, 0.0, 0.0, 1.0]),
        ("S8_UINT", vec![7], [7.0, 0.0, 0.0, 1.0]),
        ("A8_UNORM_KHR", vec![51], [0.0, 0.0, 0.0, 0.2]),
    ] {
        assert_near(row(name, 1, bytes).texels(0).unwrap()[0], expected, name);
    }
}

#[test]
fn blocks_decode_to_what_their_bits_say() {
    // Red and blue end points with the first texel on the second; the reverse order has a clear texel.
    let bc1 = vec![0x00, 0xf8, 0x1f, 0x00, 1, 0, 0, 0];
    let bc1_clear = vec![0x1f, 0x00, 0x00, 0xf8, 3, 0, 0, 0];
    let bc4 = vec![51, 0, 0, 0, 0, 0, 0, 0];
    // Mode 11 with a red end point of 10 set bits: the largest half float.
    let bc6 = (0x3ff_u128 << 5 | 3).to_le_bytes().to_vec();
    // Mode 6 with only green and alpha set in the first end point.
    let bc7 = (0x7f_u128 << 49 | 0x7f << 21 | 1 << 6).to_le_bytes().to_vec();
    // Individual mode: 0xff, 0x88 and 0x00, each raised by 2.
    let etc2 = vec![0xff, 0x88, 0x00, 0, 0, 0, 0, 0];
    // One colour for the whole block.
    let astc = [
        [0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff],
        [0xff, 0xff, 0, 0, 0x33, 0x33, 0xff, 0xff],
    ]
    .concat();
    let byte = |value: u8| f32::from(value) / 255.0;
    for (name, bytes, expected) in [
        ("BC1_RGBA_UNORM", bc1.clone(), [0.0, 0.0, 1.0, 1.0]),
        ("BC1_RGBA_UNORM", bc1_clear.clone(), [0.0; 4]),
        ("BC1_RGB_UNORM", bc1_clear, [0.0, 0.0, 0.0, 1.0]),
        ("BC2_SRGB", [vec![3; 8], bc1.clone()].concat(), [0.0, 0.0, 1.0, 0.2]),
        ("BC3_UNORM", [bc4.clone(), bc1].concat(), [0.0, 0.0, 1.0, 0.2]),
        ("BC4_UNORM", bc4.clone(), [0.2, 0.0, 0.0, 1.0]),
        (
            "BC5_SNORM",
            [bc4, vec![0x81, 0, 0, 0, 0, 0, 0, 0]].concat(),
            [51.0 / 127.0, -1.0, 0.0, 1.0],
        ),
        ("BC6H_UFLOAT", bc6, [65504.0, 0.0, 0.0, 1.0]),
        ("BC7_UNORM", bc7, [0.0, byte(254), 0.0, byte(254)]),
        ("ETC2_R8G8B8_UNORM", etc2, [1.0, byte(0x8a), byte(2), 1.0]),
        ("ETC2_R8G8B8A1_UNORM", vec![0x80, 0x80, 0x80, 0, 0, 1, 0, 0], [0.0; 4]),
        // A grid of 11 × 2 weights cannot lie in a block that is 4 wide.
        ("ASTC_4x4_UNORM", 0x196_u128.to_le_bytes().to_vec(), [1.0, 0.0, 1.0, 1.0]),
        ("ASTC_12x12_UNORM", 0x196_u128.to_le_bytes().to_vec(), [0.0, 0.0, 0.0, 1.0]),
        ("ASTC_5x4_SRGB", astc, [1.0, 0.0, 0.2, 1.0]),
    ] {
        assert_near(row(name, 1, bytes).texels(0).unwrap()[0], expected, name);
    }
}

#[test]
fn eac_keeps_eleven_bits_and_its_indices_run_down_columns() {
    // Base 100, multiplier 2, table 0; the second index is 7 (+14) and the others 0 (-3).
    let block = vec![100, 0x20, 0b0001_1100, 0, 0, 0, 0, 0];
    let texels = Surface::new("EAC_R11_UNORM", 4, 4, 1, block).unwrap().texels(0).unwrap();
    let reds = [0, 1, 4].map(|at| (texels[at][0] * 2047.0).round());
    assert_eq!(reds, [804.0 - 48.0, 804.0 - 48.0, 804.0 + 224.0]);
}

#[test]
fn blocks_that_overhang_the_image_are_cropped_and_slices_follow_each_other() {
    let blocks: Vec<u8> = (1..=8).flat_map(|value| [value, 0, 0, 0, 0, 0, 0, 0]).collect();
    let texels = Surface::new("BC4_UNORM", 5, 6, 2, blocks).unwrap().texels(1).unwrap();
    let reds = [0, 3, 4, 19, 20, 29].map(|at| (texels[at][0] * 255.0).round());
    assert_eq!((texels.len(), reds), (30, [5.0, 5.0, 6.0, 6.0, 7.0, 8.0]));
}
