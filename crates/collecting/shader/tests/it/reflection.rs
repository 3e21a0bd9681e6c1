use drawscope_capture::{Scalar, Stage};
use drawscope_shader::{ResourceKind, ShaderCode, ShaderError, reflect};

use crate::support::*;

#[test]
fn only_resources_that_the_entry_point_reaches_are_listed_with_their_kinds() {
    let body = "
        layout(binding = 0) uniform sampler2D combined;
        layout(binding = 1) uniform sampler2D unused;
        layout(binding = 2, rgba8) uniform image2D storage;
        layout(binding = 3) uniform samplerBuffer texels;
        layout(binding = 4, r32f) uniform imageBuffer storage_texels;
        layout(binding = 5) uniform Block { vec4 a; };
        layout(binding = 6) buffer Data { vec4 b; } data;
        layout(set = 2, binding = 0, input_attachment_index = 0) uniform subpassInput before;
        layout(location = 0) out vec4 color;
        vec4 never_called() { return texture(unused, vec2(0)); }
        vec4 helper(sampler2D any) { return texture(any, vec2(0)); }
        void main() {
            color = helper(combined) + imageLoad(storage, ivec2(0)) + texelFetch(texels, 0)
                + imageLoad(storage_texels, 0) + a + data.b + subpassLoad(before);
        }";
    for spirv in forms(Stage::Fragment, body) {
        let resources = reflect(&code(Stage::Fragment, &spirv)).unwrap().resources;
        let found: Vec<_> = resources
            .iter()
            .map(|it| (it.set, it.binding, it.name.as_deref().unwrap(), it.kind))
            .collect();
        assert_eq!(
            found,
            [
                (0, 0, "combined", ResourceKind::CombinedImageSampler),
                (0, 2, "storage", ResourceKind::StorageImage),
                (0, 3, "texels", ResourceKind::UniformTexelBuffer),
                (0, 4, "storage_texels", ResourceKind::StorageTexelBuffer),
                (0, 5, "Block", ResourceKind::UniformBuffer),
                (0, 6, "data", ResourceKind::StorageBuffer),
                (2, 0, "before", ResourceKind::InputAttachment),
            ]
        );
        assert!(resources.iter().all(|it| !it.is_written && it.elements == Some(vec![0])));
    }
}

#[test]
fn array_elements_are_listed_only_where_every_index_is_fixed() {
    let reflection = reflected(
        Stage::Fragment,
        "#extension GL_EXT_nonuniform_qualifier : require
        layout(constant_id = 0) const int PICK = 1;
        layout(binding = 0) uniform sampler2D fixed_ones[8];
        layout(binding = 1) uniform sampler2D specialized[4];
        layout(binding = 2) uniform sampler2D all[];
        layout(location = 0) flat in int which;
        layout(location = 0) out vec4 color;
        vec4 second(sampler2D many[8]) { return texture(many[2], vec2(0)); }
        void main() {
            color = texture(fixed_ones[5], vec2(0)) + second(fixed_ones)
                + texture(specialized[PICK], vec2(0)) + texture(all[nonuniformEXT(which)], vec2(0));
        }",
    );
    let found: Vec<_> =
        reflection.resources.iter().map(|it| (it.count, it.elements.clone())).collect();
    assert_eq!(found, [(Some(8), Some(vec![2, 5])), (Some(4), None), (None, None)]);
    assert!(!reflection.uses_unknown);
}

#[test]
fn a_helper_pairs_images_and_samplers_call_by_call() {
    let reflection = reflected(
        Stage::Fragment,
        "layout(binding = 0) uniform texture2D first;
        layout(binding = 1) uniform texture2D second;
        layout(binding = 2) uniform sampler nearest;
        layout(binding = 3) uniform sampler others[3];
        layout(location = 0) out vec4 color;
        vec4 read(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0)); }
        void main() { color = read(first, nearest) + read(second, others[2]); }",
    );
    let samplers = |at: usize| -> Vec<_> {
        reflection.resources[at].samplers.iter().map(|it| (it.binding, it.element)).collect()
    };
    assert_eq!((samplers(0), samplers(1)), (vec![(2, Some(0))], vec![(3, Some(2))]));
}

#[test]
fn layouts_follow_offsets_strides_and_specialized_lengths() {
    let spirv = compile(
        Stage::Vertex,
        "layout(constant_id = 3) const int COUNT = 1;
        struct Light { vec3 color; float weights[2]; };
        layout(set = 1, binding = 2) uniform Scene {
            layout(row_major) mat3x2 turn;
            Light lights[COUNT * 2];
        } scene;
        layout(push_constant) uniform Push { layout(offset = 16) ivec2 size; };
        void main() { gl_Position = vec4(scene.lights[0].color, size.x); }",
    );
    let reflection =
        reflect(&ShaderCode { specialization: &[(3, 2)], ..code(Stage::Vertex, &spirv) }).unwrap();
    let layout = reflection.resources[0].layout.as_ref().unwrap();
    let members: Vec<_> = layout
        .members
        .iter()
        .map(|it| (it.name.as_str(), it.offset, it.columns, it.rows, it.arrays.clone()))
        .collect();
    assert_eq!(
        members,
        [
            ("turn", 0, 3, 2, vec![]),
            ("lights[].color", 32, 1, 3, vec![(4, 48)]),
            ("lights[].weights", 48, 1, 1, vec![(4, 48), (2, 16)]),
        ]
    );
    assert!(layout.members[0].is_row_major);
    assert_eq!((layout.binding, layout.size), (Some((1, 2)), 48 + 3 * 48 + 16 + 4));
    let push = reflection.push_constants.unwrap();
    assert_eq!((push.binding, push.size, push.members[0].scalar), (None, 24, Scalar::Signed));
}

#[test]
fn specialization_constants_are_named_typed_and_size_the_workgroup() {
    let spirv = compile(
        Stage::Compute,
        "layout(local_size_x_id = 0, local_size_y = 2) in;
        layout(constant_id = 1) const bool FAST = false;
        layout(constant_id = 2) const int SHIFT = 7;
        layout(constant_id = 3) const float GAIN = 0.1;
        const uvec2 swapped = gl_WorkGroupSize.yx;
        layout(binding = 0) buffer Data { float x; };
        void main() { x = FAST ? GAIN : SHIFT + swapped.x; }",
    );
    let given = [(0, 64), (1, 1), (2, u64::from(-3i32 as u32))];
    let reflection =
        reflect(&ShaderCode { specialization: &given, ..code(Stage::Compute, &spirv) }).unwrap();
    let found: Vec<_> = reflection
        .specialization
        .iter()
        .map(|it| (it.name.as_deref(), it.value.as_str()))
        .collect();
    assert_eq!(
        found,
        [(None, "64"), (Some("FAST"), "true"), (Some("SHIFT"), "-3"), (Some("GAIN"), "0.1")]
    );
    assert_eq!(reflection.statistics.workgroup_size, Some([64, 2, 1]));
}

#[test]
fn statistics_count_each_call_and_each_precision() {
    let statistics = reflected(Stage::Fragment, LIT).statistics;
    assert_eq!((statistics.texture_samples, statistics.depth_compares), (2, 1));
    assert_eq!((statistics.loops, statistics.branches, statistics.transcendental), (1, 2, 1));
    assert!(statistics.discards && !statistics.writes_depth && !statistics.writes_storage);
    assert!(
        ["albedo", "cutoff", "normal"]
            .iter()
            .all(|it| statistics.identifiers.contains(&it.to_string()))
    );

    let source = "#version 310 es
        layout(early_fragment_tests) in;
        layout(location = 0) in mediump float low;
        layout(location = 1) in highp float high;
        layout(location = 0) out highp vec2 color;
        mediump float wave() { return sin(low); }
        void main() { color = vec2(wave() + wave(), high * high); }";
    let spirv = compile_with(Stage::Fragment, &[], source);
    let statistics = reflect(&code(Stage::Fragment, &spirv)).unwrap().statistics;
    assert_eq!((statistics.alu, statistics.transcendental), (4, 2));
    assert_eq!((statistics.half_precision, statistics.full_precision), (3, 1));
    assert!(statistics.forces_early_tests);
}

#[test]
fn inputs_are_named_by_location_and_skinning_is_told_from_instancing() {
    let with_index = |index: &str| {
        let body = format!(
            "layout(binding = 0) uniform Bones {{ mat4 bones[64]; }};
            layout(location = 0) in vec3 position;
            layout(location = 1) in mat2 turn;
            layout(location = 5) in uvec4 joints;
            mat4 bone(uint at) {{ return bones[at]; }}
            void main() {{ gl_Position = bone({index}) * vec4(position, 1); }}"
        );
        reflected(Stage::Vertex, &body)
    };
    let skinned = with_index("joints.x");
    let names = [0, 2, 3, 5].map(|location| skinned.input_name(location));
    assert_eq!(names, [Some("position"), Some("turn[1]"), None, Some("joints")]);
    assert!(skinned.statistics.indexes_matrices_by_input);
    assert!(!with_index("gl_InstanceIndex").statistics.indexes_matrices_by_input);
}

#[test]
fn mesh_and_ray_tracing_stages_are_understood() {
    let mesh = reflected(
        Stage::Mesh,
        "#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 32) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 4) out vec2 uv[];
        void main() { SetMeshOutputsEXT(3, 1); uv[0] = vec2(0); }",
    );
    assert_eq!(mesh.statistics.workgroup_size, Some([32, 1, 1]));
    assert_eq!(mesh.outputs.iter().map(|slot| slot.location).collect::<Vec<_>>(), [4]);
    assert!(!mesh.statistics.writes_storage);

    let rays = reflected(
        Stage::RayGeneration,
        "#extension GL_EXT_ray_tracing : require
        layout(binding = 0) uniform accelerationStructureEXT world;
        layout(binding = 1, rgba8) uniform image2D picture;
        layout(location = 0) rayPayloadEXT vec4 hit;
        void main() {
            traceRayEXT(world, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0);
            imageStore(picture, ivec2(gl_LaunchIDEXT.xy), hit);
        }",
    );
    let found: Vec<_> = rays.resources.iter().map(|it| (it.kind, it.is_written)).collect();
    assert_eq!(
        found,
        [(ResourceKind::AccelerationStructure, false), (ResourceKind::StorageImage, true)]
    );
    assert!(!rays.writes_unknown);
}

#[test]
fn a_missing_entry_point_is_named() {
    let error = reflect(&code(Stage::Vertex, &compile(Stage::Fragment, LIT))).unwrap_err();
    assert!(matches!(error, ShaderError::NoEntryPoint { stage: Stage::Vertex, .. }), "{error}");
}
