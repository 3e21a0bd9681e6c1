//! Meshes as drawn.

use crate::harness::*;

/// The bytes of an attribute for one vertex or instance.
fn fetch(capture: &Capture, mesh: &Mesh, location: u32, element: u32, bytes: usize) -> Vec<u8> {
    let attribute =
        mesh.attributes.iter().find(|one| one.location == location).expect("the attribute");
    let stream =
        mesh.streams.iter().find(|one| one.binding == attribute.binding).expect("the stream");
    let start = (element - stream.first_element) * stream.stride + attribute.offset;
    capture.blob(stream.data.as_ref().expect("the stream's data"))[start as usize..][..bytes]
        .to_vec()
}

/// The draw's positions in order, with `None` for a restart.
fn positions(capture: &Capture, draw: &Draw) -> Vec<Option<[f32; 2]>> {
    let mesh = capture.mesh(draw);
    let [range] = mesh.ranges[..] else { panic!("one range, not {:?}", mesh.ranges) };
    let vertex = |at: u32| {
        let Some(indices) = &mesh.indices else { return Some(at) };
        let (data, size) = (capture.blob(&indices.data), indices.index_bytes as usize);
        let bytes = &data[(at - indices.first_index) as usize * size..][..size];
        let index = bytes.iter().rev().fold(0, |index, byte| index << 8 | u32::from(*byte));
        (index != u32::MAX).then(|| index.wrapping_add_signed(range.vertex_offset))
    };
    let position = |vertex| {
        let bytes = fetch(capture, mesh, 0, vertex, 8);
        [0, 1].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis]))
    };
    (range.first..range.first + range.count).map(|at| vertex(at).map(position)).collect()
}

/// Corner 0 is at the top left, 1 at the top right, and 2 and 3 are below them.
fn corners(tile: u32, order: &[u32]) -> Vec<Option<[f32; 2]>> {
    let corner = |at: &u32| [8 * tile + 16 * (at % 2), (8 * tile + 8) * (at / 2)].map(|x| x as f32);
    order.iter().map(corner).map(Some).collect()
}

#[track_caller]
fn assert_statistics(mesh: &Mesh, vertices: u64, faces: u64, bounds: [[f32; 3]; 2], bytes: u32) {
    let found = mesh.statistics.expect("the mesh's statistics");
    assert_eq!((found.vertex_count, found.face_count), (vertices, faces));
    assert_eq!((found.bounds, found.bytes_per_vertex), (Some(bounds), Some(bytes)));
}

#[test]
fn mesh_offsets() {
    check("mesh_offsets", |capture| {
        let [based, negative, plain] = capture.draws();
        assert_eq!(positions(capture, based), corners(1, &[0, 1, 2, 1, 3, 2]));
        assert_eq!(positions(capture, negative), corners(2, &[0, 1, 2, 1, 3, 2]));
        assert_eq!(positions(capture, plain), corners(2, &[0, 1, 2]));
        let (vertices, indices) =
            (based.vertex_buffers[0], based.index_buffer.expect("the index buffer"));
        assert_eq!((capture.buffer_name(vertices.buffer_id), vertices.offset), ("vertices", 16));
        assert_eq!((capture.buffer_name(indices.buffer_id), indices.offset), ("indices", 4));
        assert_eq!((indices.index_bytes, plain.index_buffer), (2, None));
        let mesh = capture.mesh(based);
        assert_statistics(mesh, 4, 2, [[8.0, 0.0, 0.0], [24.0, 16.0, 0.0]], 8);
        assert_eq!(mesh.statistics.unwrap().index_reuse, Some(1.5));
    });
}

#[test]
fn strips_with_restart() {
    check("strips_with_restart", |capture| {
        let [draw] = capture.draws();
        let mesh = capture.mesh(draw);
        assert_eq!((&*mesh.topology, mesh.primitive_restart), ("TRIANGLE_STRIP", true));
        let strips = [corners(0, &[0, 1, 2, 3]), corners(3, &[0, 1, 2, 3])];
        assert_eq!(positions(capture, draw), strips.join(&None));
        assert_statistics(mesh, 8, 4, [[0.0; 3], [40.0, 32.0, 0.0]], 8);
        capture.assert_fragments(0, &[layers(&[0, 3])]);
    });
}

#[test]
fn packed_attributes() {
    check("packed_attributes", |capture| {
        let mesh = capture.mesh(capture.draws::<1>()[0]);
        let attributes = mesh
            .attributes
            .iter()
            .map(|one| (one.name.as_deref(), &*one.format, one.binding, one.offset));
        assert_eq!(
            attributes.collect::<Vec<_>>(),
            [
                (Some("position"), "R16G16B16A16_SFLOAT", 0, 4),
                (Some("normal"), "A2B10G10R10_UNORM_PACK32", 0, 0),
                (Some("uv"), "R16G16_UNORM", 0, 12),
                (Some("paint"), "R8G8B8A8_UNORM", 2, 0),
            ]
        );
        let streams = mesh.streams.iter().map(|one| (one.binding, one.stride, one.per_instance));
        assert_eq!(streams.collect::<Vec<_>>(), [(0, 16, false), (2, 4, true)]);
        assert_eq!(fetch(capture, mesh, 2, 5, 4), [0xff, 0xff, 0, 0]);
        assert_eq!(fetch(capture, mesh, 3, 1, 4), [2, 2, 7, 1]);
        assert_statistics(mesh, 6, 2, [[8.0, 0.0, 0.0], [24.0, 16.0, 0.0]], 16);
        capture.assert_output(0, 0, &[1; 3]);
    });
}
