//! Whatever a file claims, the result is an error or is no bigger than the file's data allows.

use drawscope_assets::*;
use drawscope_capture::{
    Attribute, Indices, Mesh, MeshRange, Stream, UniformLayout, UniformMember,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::*;

const FORMATS: &[&str] = &[
    "R8_UNORM",
    "R16G16_SNORM",
    "R32G32B32_SFLOAT",
    "R64G64_SINT",
    "A2B10G10R10_UINT_PACK32",
    "B10G11R11_UFLOAT_PACK32",
    "E5B9G9R9_UFLOAT_PACK32",
    "D32_SFLOAT_S8_UINT",
    "BC1_RGBA_SRGB",
    "BC5_SNORM",
    "BC6H_SFLOAT",
    "BC7_UNORM",
    "ETC2_R8G8B8A1_UNORM",
    "ETC2_R8G8B8A8_SRGB",
    "EAC_R11G11_SNORM",
    "ASTC_4x4_UNORM",
    "ASTC_12x10_SFLOAT",
    "PNG",
    "BMP",
    "nonsense",
];

fn size() -> impl Strategy<Value = u32> {
    prop_oneof![8 => 0..14u32, 1 => any::<u32>(), 1 => Just(u32::MAX)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn images(
        format in select(FORMATS),
        (width, height, slices) in (size(), size(), size()),
        max_side in proptest::option::of(size()),
        bytes in vec(any::<u8>(), 0..2000),
    ) {
        if let Ok(surface) = Surface::new(format, width, height, slices, &bytes[..]) {
            prop_assert_eq!(surface.texels(slices - 1).unwrap().len() as u32, width * height);
            let picture = preview(&surface, &PreviewOptions { max_side, ..Default::default() }).unwrap();
            prop_assert!(picture.width() <= max_side.unwrap_or(u32::MAX).max(1));
            prop_assert_eq!(heat_map(&surface, None).dimensions(), (width, height));
            prop_assert_eq!(difference(&surface, &surface).unwrap().changed_pixels, 0);
        }
    }

    #[test]
    fn format_names(
        fields in vec((select(&['R', 'G', 'A', 'D', 'S', 'E', 'X'][..]), select(&[0, 1, 5, 8, 11, 16, 24, 64][..])), 1..4),
        numeric in select(&["UNORM", "SNORM", "SINT", "UFLOAT", "SFLOAT"][..]),
        packing in select(&["", "_PACK8", "_PACK16", "_PACK32"][..]),
    ) {
        let fields: String = fields.iter().map(|(letter, bits)| format!("{letter}{bits}")).collect();
        if let Ok(surface) = Surface::new(&format!("{fields}_{numeric}{packing}"), 1, 1, 1, vec![0xff; 32]) {
            prop_assert_eq!(preview(&surface, &PreviewOptions::default()).unwrap().dimensions(), (1, 1));
        }
    }

    #[test]
    fn meshes(
        topology in select(&["TRIANGLE_FAN", "TRIANGLE_STRIP_WITH_ADJACENCY", "LINE_LIST", "?"][..]),
        format in select(FORMATS),
        [offset, stride, first_element, index_bytes, first_index] in [size(), size(), size(), size(), size()],
        ranges in vec((size(), size(), size()), 0..3),
        is_indexed: bool,
        bytes in vec(prop_oneof![0..4u8, any::<u8>()], 0..200),
    ) {
        let mut blobs = Blobs::new();
        let data = add(&mut blobs, bytes.clone());
        let mesh = Mesh {
            topology: topology.into(),
            attributes: vec![Attribute { format: format.into(), offset, ..Attribute::default() }],
            streams: vec![Stream { stride, first_element, data: Some(data.clone()), ..Stream::default() }],
            indices: is_indexed.then_some(Indices { index_bytes, first_index, data }),
            ranges: ranges.iter().map(|&(first, count, offset)| MeshRange { first, count, vertex_offset: offset as i32 }).collect(),
            ..Mesh::default()
        };
        if let Ok(geometry) = decode_mesh(&mesh, &blobs) {
            let statistics = mesh_statistics(&mesh, &blobs).unwrap();
            prop_assert!(geometry.positions.len() <= bytes.len().min(statistics.vertex_count as usize));
            prop_assert!(geometry.indices.iter().all(|at| (*at as usize) < geometry.positions.len()));
        }
    }

    #[test]
    fn uniforms(
        [offset, scalar_bytes, rows, columns, matrix_stride] in [size(), size(), size(), size(), size()],
        arrays in vec((size(), size()), 0..3),
        name in select(&["a", "a[].b", "[][][]"][..]),
    ) {
        let member = UniformMember { scalar_bytes, rows, columns, matrix_stride, arrays, ..crate::uniforms::float(name, offset) };
        let layout = UniformLayout { members: vec![member], ..UniformLayout::default() };
        prop_assert!(uniform_values(&layout, &[7; 24]).len() <= 1 << 17);
    }
}

#[test]
fn limits_and_shortfalls_are_named() {
    let error = |width, height| {
        Surface::new("ASTC_12x12_UNORM", width, height, 1, vec![0; 16]).err().unwrap()
    };
    assert!(error(13, 1).to_string().contains("needs 32 bytes, but has 16"));
    assert!(error(60_000, 60_000).to_string().contains("over the limit"));
    let ranges = vec![MeshRange { first: 0, count: u32::MAX, vertex_offset: 0 }];
    let mesh = Mesh { topology: "POINT_LIST".into(), ranges, ..Mesh::default() };
    assert!(
        mesh_statistics(&mesh, &Blobs::new()).unwrap_err().to_string().contains("over the limit")
    );
}
