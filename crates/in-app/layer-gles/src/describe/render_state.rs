//! Fixed-function state under Vulkan's names.

use drawscope_capture::{Blend, BlendEquation, ColorTarget, RenderState};

use super::Target;
use crate::gl::names::*;
use crate::gl::{Id, enumerant_name};
use crate::state::{Machine, Slot};

/// For an enumerant whose name Vulkan shares.
pub(super) fn name(enumerant: u32) -> String {
    let name = match enumerant {
        ZERO => "ZERO",
        ONE => "ONE",
        other => enumerant_name(other, "").unwrap_or("UNKNOWN"),
    };
    name.to_owned()
}

pub(super) fn comparison(function: u32) -> String {
    match function {
        LEQUAL => "LESS_OR_EQUAL".to_owned(),
        GEQUAL => "GREATER_OR_EQUAL".to_owned(),
        NOTEQUAL => "NOT_EQUAL".to_owned(),
        other => name(other),
    }
}

/// Vulkan has no line loop, and a strip lacks only its last line.
pub fn topology(mode: u32) -> &'static str {
    match mode {
        POINTS => "POINT_LIST",
        LINES => "LINE_LIST",
        LINE_STRIP | LINE_LOOP => "LINE_STRIP",
        TRIANGLE_STRIP => "TRIANGLE_STRIP",
        TRIANGLE_FAN => "TRIANGLE_FAN",
        LINES_ADJACENCY => "LINE_LIST_WITH_ADJACENCY",
        LINE_STRIP_ADJACENCY => "LINE_STRIP_WITH_ADJACENCY",
        TRIANGLES_ADJACENCY => "TRIANGLE_LIST_WITH_ADJACENCY",
        TRIANGLE_STRIP_ADJACENCY => "TRIANGLE_STRIP_WITH_ADJACENCY",
        PATCHES => "PATCH_LIST",
        _ => "TRIANGLE_LIST",
    }
}

/// Rectangles count from the top, as the pictures do.
pub fn render_state(machine: &mut Machine, target: &Target) -> RenderState {
    let version = machine.features.version;
    let mut is_on = |capability| machine.name(Slot::Enabled(capability)) != 0;
    let [tests_depth, depth_bias, tests_stencil, culls, scissors, to_coverage] = [
        DEPTH_TEST,
        POLYGON_OFFSET_FILL,
        STENCIL_TEST,
        CULL_FACE,
        SCISSOR_TEST,
        SAMPLE_ALPHA_TO_COVERAGE,
    ]
    .map(&mut is_on);
    let rasterizer_discard = version >= 30 && is_on(RASTERIZER_DISCARD);
    let tests_depth = tests_depth && target.has(DEPTH_BUFFER_BIT);
    let color_target = |bound: &super::Bound| {
        let slot = Slot::Blend(if version >= 32 { bound.draw_buffer } else { 0 });
        let blend = machine.app(slot);
        let equation = |at: usize| BlendEquation {
            source: name(blend[1 + 2 * at]),
            destination: name(blend[2 + 2 * at]),
            operation: name(blend[5 + at]).trim_start_matches("FUNC_").to_owned(),
        };
        ColorTarget {
            write_mask: (0..4).map(|channel| blend[7 + channel] << channel).sum(),
            blend: (blend[0] != 0).then(|| Blend { color: equation(0), alpha: equation(1) }),
        }
    };
    let color_targets = target.colours().map(color_target).collect();
    let mut get = |command| machine.app(Slot::Arguments(command));
    let [width, height] = target.size.map(i64::from);
    let mut rectangle = |command| {
        let [x, y, across, up] =
            std::array::from_fn(|at| i64::from(get(command)[at].cast_signed()));
        [x, height - y - up, across, up]
    };
    let viewport = Some(rectangle(Id::glViewport).map(|it| it as f32));
    let scissor = Some(if scissors { rectangle(Id::glScissor) } else { [0, 0, width, height] });
    let is_clockwise = get(Id::glFrontFace)[0] == CW;
    RenderState {
        depth_compare: tests_depth.then(|| comparison(get(Id::glDepthFunc)[0])),
        depth_write: tests_depth && get(Id::glDepthMask)[0] != 0,
        depth_bias,
        stencil_test: tests_stencil && target.has(STENCIL_BUFFER_BIT),
        cull_mode: if culls { name(get(Id::glCullFace)[0]) } else { "NONE".to_owned() },
        front_face: if is_clockwise { "CLOCKWISE" } else { "COUNTER_CLOCKWISE" }.to_owned(),
        polygon_mode: "FILL".to_owned(),
        rasterizer_discard,
        samples: target.samples,
        alpha_to_coverage: to_coverage && target.samples > 1,
        color_targets,
        viewport,
        scissor,
    }
}
