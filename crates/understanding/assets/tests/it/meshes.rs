use drawscope_assets::*;
use drawscope_capture::{Attribute, Indices, Mesh, MeshRange, MeshStatistics, Stream};

use crate::support::*;

const RESTART: u16 = 0xffff;

fn range(first: u32, count: u32, vertex_offset: i32) -> MeshRange {
    MeshRange { first, count, vertex_offset }
}

fn shorts(indices: &[u16]) -> Vec<u8> {
    indices.iter().flat_map(|index| index.to_le_bytes()).collect()
}

/// Adds an attribute at the next location, in a binding of its own.
fn add_attribute(
    mesh: &mut Mesh,
    blobs: &mut Blobs,
    name: Option<&str>,
    format: &str,
    bytes: Vec<u8>,
) {
    let at = mesh.attributes.len() as u32;
    let (name, stride) = (name.map(str::to_owned), Format::parse(format).unwrap().block_bytes());
    mesh.attributes.push(Attribute {
        location: at,
        name,
        binding: at,
        format: format.into(),
        offset: 0,
    });
    mesh.streams.push(Stream {
        binding: at,
        stride,
        data: Some(add(blobs, bytes)),
        ..Stream::default()
    });
}

/// Ten vertices whose x is their number.
fn numbered(topology: &str, indices: &[u16]) -> (Mesh, Blobs) {
    let mut blobs = Blobs::new();
    let mut mesh = Mesh {
        topology: topology.into(),
        primitive_restart: true,
        indices: Some(Indices {
            index_bytes: 2,
            first_index: 0,
            data: add(&mut blobs, shorts(indices)),
        }),
        ranges: vec![range(0, indices.len() as u32, 0)],
        ..Mesh::default()
    };
    let positions: Vec<f32> = (0..10u8).flat_map(|x| [x.into(), 1.0]).collect();
    add_attribute(&mut mesh, &mut blobs, None, "R32G32_SFLOAT", floats(&positions));
    (mesh, blobs)
}

fn corners(mesh: &Mesh, blobs: &Blobs) -> Vec<u32> {
    let geometry = decode_mesh(mesh, blobs).unwrap();
    geometry.indices.iter().map(|at| geometry.positions[*at as usize][0] as u32).collect()
}

#[test]
fn each_topology_becomes_a_list_with_its_winding() {
    let eight = [0, 1, 2, 3, 4, 5, 6, 7];
    for (topology, indices, expected) in [
        ("TRIANGLE_LIST", &eight[..], &[0, 1, 2, 3, 4, 5][..]),
        ("TRIANGLE_STRIP", &[0, 1, 2, 3, RESTART, 4, 5, 6], &[0, 1, 2, 1, 3, 2, 4, 5, 6]),
        ("TRIANGLE_STRIP", &[0, 1, 2, 2, 5, 5, 6, 7], &[0, 1, 2, 5, 7, 6]),
        ("TRIANGLE_FAN", &[0, 1, 2, 3, RESTART, 7, 8, 9], &[0, 1, 2, 0, 2, 3, 7, 8, 9]),
        ("TRIANGLE_LIST_WITH_ADJACENCY", &eight, &[0, 2, 4]),
        ("TRIANGLE_STRIP_WITH_ADJACENCY", &eight, &[0, 2, 4, 2, 6, 4]),
        ("LINE_LIST", &[0, 1, 2], &[0, 1]),
        ("LINE_STRIP", &[0, 1, 2, RESTART, 5, 6], &[0, 1, 1, 2, 5, 6]),
        ("LINE_LIST_WITH_ADJACENCY", &eight, &[1, 2, 5, 6]),
        ("LINE_STRIP_WITH_ADJACENCY", &[0, 1, 2, 3, 4], &[1, 2, 2, 3]),
        ("POINT_LIST", &[9, 3], &[9, 3]),
    ] {
        let (mesh, blobs) = numbered(topology, indices);
        assert_eq!(corners(&mesh, &blobs), expected, "{topology}");
    }
}

#[test]
fn offsets_apply_and_what_lies_outside_the_data_is_dropped_and_counted() {
    let (mut mesh, blobs) = numbered("TRIANGLE_LIST", &[7, 7, 7, 0, 1, 2, 0, 1, 50]);
    mesh.indices.as_mut().unwrap().first_index = 100;
    mesh.streams[0].first_element = 1000;
    mesh.ranges = vec![range(103, 60, 1004), range(103, 3, 999)];
    assert_eq!(corners(&mesh, &blobs), [4, 5, 6]);
    assert_eq!(decode_mesh(&mesh, &blobs).unwrap().dropped_primitives, 2);
    (mesh.indices, mesh.ranges) = (None, vec![range(1002, 3, 0)]);
    assert_eq!(corners(&mesh, &blobs), [2, 3, 4]);
}

#[test]
fn the_vertex_range_skips_restarts_and_adds_offsets() {
    let bytes = shorts(&[90, 5, RESTART, 8, 6]);
    let indices = Some(IndexData { bytes: &bytes, index_bytes: 2, first_index: 10 });
    assert_eq!(vertex_range(indices, &[range(11, 4, -2)], true), Some(3..7));
    assert_eq!(vertex_range(indices, &[range(11, 4, 0)], false), Some(5..65536));
    assert_eq!(vertex_range(indices, &[range(12, 1, 0), range(99, 3, 0)], true), None);
    assert_eq!(
        vertex_range(None, &[range(4, 2, 0), range(0, 0, 0), range(9, 1, 0)], false),
        Some(4..10)
    );
}

#[test]
fn a_stream_ends_with_its_last_attribute() {
    let attributes =
        [Attribute { format: "R16G16_UNORM".into(), offset: 12, ..Attribute::default() }];
    let stream = |stride| Stream { stride, ..Stream::default() };
    let sizes = [(32, 3), (0, 3), (32, 0)]
        .map(|(stride, count)| stream_bytes(&attributes, &stream(stride), count));
    assert_eq!(sizes, [80, 16, 0]);
}

/// A triangle whose attributes come in the given order.
fn triangle(names: [Option<&str>; 4], order: [usize; 4]) -> (Mesh, Blobs) {
    let mut mesh =
        Mesh { topology: "TRIANGLE_LIST".into(), ranges: vec![range(0, 3, 0)], ..Mesh::default() };
    let mut blobs = Blobs::new();
    let attributes = [
        ("R32G32B32_SFLOAT", floats(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0, -1.0])),
        ("R8G8B8A8_UNORM", [255, 0, 0, 255].repeat(3)),
        ("A2B10G10R10_SNORM_PACK32", (0x1ff_u32 << 20).to_le_bytes().repeat(3)),
        ("R16G16_UNORM", shorts(&[0, 0, 0xffff, 0, 0, 0xffff])),
    ];
    for at in order {
        add_attribute(&mut mesh, &mut blobs, names[at], attributes[at].0, attributes[at].1.clone());
    }
    (mesh, blobs)
}

#[test]
fn attributes_are_chosen_by_name_or_else_by_format() {
    let named =
        [Some("inPosition"), Some("vertex_color"), Some("a_Normal"), Some("in.var.TEXCOORD0")];
    let expected = "v 0 0 0\nv 2 0 0\nv 0 3 -1\nvn 0 0 1\nvn 0 0 1\nvn 0 0 1\n\
                    vt 0 1\nvt 1 1\nvt 0 0\nf 1/1/1 2/2/2 3/3/3\n";
    for (mesh, blobs) in [triangle(named, [3, 2, 1, 0]), triangle([None; 4], [1, 0, 3, 2])] {
        assert_eq!(String::from_utf8(mesh_obj(&mesh, &blobs).unwrap()).unwrap(), expected);
    }
}

#[test]
fn constant_and_per_instance_attributes_are_no_part_of_a_vertex() {
    let (mut mesh, blobs) = triangle([None; 4], [0, 1, 2, 3]);
    (mesh.streams[2].stride, mesh.streams[3].per_instance) = (0, true);
    let statistics = mesh_statistics(&mesh, &blobs).unwrap();
    assert_eq!(
        (statistics.bytes_per_vertex, statistics.normal_count, statistics.uv_count),
        (Some(16), 0, 0)
    );
}

#[test]
fn statistics_agree_with_those_of_the_exported_obj() {
    let (mesh, blobs) = numbered("TRIANGLE_LIST", &[2, 3, 4, 4, 3, 8]);
    let expected = MeshStatistics {
        vertex_count: 4,
        face_count: 2,
        bounds: Some([[2.0, 1.0, 0.0], [8.0, 1.0, 0.0]]),
        bytes_per_vertex: Some(8),
        index_reuse: Some(1.5),
        ..MeshStatistics::default()
    };
    assert_eq!(mesh_statistics(&mesh, &blobs).unwrap(), expected);
    let of_obj = obj_statistics(&mesh_obj(&mesh, &blobs).unwrap());
    assert_eq!(of_obj, MeshStatistics { bytes_per_vertex: None, ..expected });
}

#[test]
fn an_imported_obj_may_have_a_mark_comments_tabs_and_polygons() {
    let statistics = obj_statistics(
        "\u{feff}v 1 2 3 1\r\n# v 9 9 9\r\n v\t-1e1 0 0\r\nvt 0 0\r\nf 1 2 -1 -2 # quad".as_bytes(),
    );
    assert_eq!((statistics.vertex_count, statistics.uv_count, statistics.face_count), (2, 1, 2));
    assert_eq!(statistics.bounds, Some([[-10.0, 0.0, 0.0], [1.0, 2.0, 3.0]]));
}

#[test]
fn a_draw_without_attributes_has_counts_and_says_why_it_has_no_shape() {
    let mesh =
        Mesh { topology: "TRIANGLE_STRIP".into(), ranges: vec![range(0, 4, 0)], ..Mesh::default() };
    let statistics = mesh_statistics(&mesh, &Blobs::new()).unwrap();
    assert_eq!((statistics.vertex_count, statistics.face_count, statistics.bounds), (4, 2, None));
    assert!(
        mesh_obj(&mesh, &Blobs::new()).unwrap_err().to_string().contains("no vertex attributes")
    );
}

#[test]
fn each_command_of_a_multi_draw_is_an_object() {
    let (mut mesh, blobs) = numbered("LINE_LIST", &[0, 50, 0, 1, 1, 2]);
    mesh.ranges = vec![range(0, 4, 0), range(4, 2, 0), range(0, 0, 0)];
    assert_eq!(decode_mesh(&mesh, &blobs).unwrap().range_starts, [0, 2, 4]);
    let obj = String::from_utf8(mesh_obj(&mesh, &blobs).unwrap()).unwrap();
    assert!(obj.ends_with("o command_0\nl 1 2\no command_1\nl 2 3\n"), "{obj}");
}
