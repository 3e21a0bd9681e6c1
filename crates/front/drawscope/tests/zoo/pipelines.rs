//! Shaders that come by other ways than a module in a whole pipeline, and other stages.

use crate::harness::*;

#[test]
fn inline_shader_code() {
    check("inline_shader_code", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn pipeline_libraries() {
    check("pipeline_libraries", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn shader_objects() {
    check("shader_objects", |capture| capture.assert_scene(&[&[0, 1, 2]]));
}

#[test]
fn mesh_shader() {
    check("mesh_shader", |capture| {
        for (draw, groups) in capture.draws::<2>().into_iter().zip([1, 3]) {
            assert_eq!(
                (draw.kind, draw.arguments.group_count),
                (DrawKind::MeshTasks, Some([groups, 1, 1]))
            );
            capture.assert_stages(draw, &[Stage::Mesh, Stage::Fragment]);
        }
        capture.assert_output(0, 0, &[0, 0, 1, 2].repeat(3));
        capture.assert_fragments(0, &[layers(&[0]), layers(&[0, 1, 2])]);
    });
}

#[test]
fn ray_tracing() {
    check("ray_tracing", |capture| {
        capture.assert_passes(&[Transfer, Compute]);
        assert_eq!(
            capture.frame.passes[0].transfers[0].call.name,
            "vkCmdBuildAccelerationStructuresKHR"
        );
        let [trace] = capture.draws();
        assert_eq!(
            (trace.kind, trace.arguments.group_count),
            (DrawKind::TraceRays, Some([8, 4, 1]))
        );
        capture.assert_stages(trace, &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss]);
    });
}
