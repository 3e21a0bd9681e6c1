//! Meshes and draw calls that are out of proportion to their pixels.

use drawscope_capture::Draw;

use super::{Tested, advise};
use crate::finding::{Candidate, Context, Fact, Rule};
use crate::view::{FrameView, blends, group, rasterizes};

pub fn find(context: Context<'_>, tested: &Tested) -> Vec<Candidate> {
    let mut found = Vec::new();
    for draws in &context.view.pipeline_groups {
        let untested: Vec<_> =
            draws.iter().copied().filter(|it| !tested.geometry.contains(it)).collect();
        found.extend(sub_pixel_triangles(context, &untested));
        found.extend(fat_vertices(context, draws));
        found.extend(tiny_draws(context, draws));
    }
    found
}

fn matching(view: &FrameView<'_>, draws: &[usize], wanted: impl Fn(&Draw) -> bool) -> Vec<usize> {
    let is_wanted = |index: &usize| rasterizes(view.draw(*index)) && wanted(view.draw(*index));
    draws.iter().copied().filter(is_wanted).collect()
}

fn sub_pixel_triangles(context: Context<'_>, draws: &[usize]) -> Option<Candidate> {
    let (view, limits) = (context.view, &context.limits.advice);
    let draws = matching(view, draws, |draw| {
        view.triangles(draw).zip(view.pixels(draw)).is_some_and(|(count, pixels)| {
            count >= limits.min_triangles
                && pixels > 0.0
                && pixels < count * limits.pixels_per_triangle
        })
    });
    let advice = advise(context, Rule::SubPixelTriangles, &draws, limits.min_cost_share)?;
    let count = view.total(&draws, FrameView::triangles)?;
    let pixels_each = view.total(&draws, FrameView::pixels)? / count;
    Some(advice.with([Fact::Triangles { count, pixels_each }]))
}

fn vertex_bytes(view: &FrameView<'_>, draw: &Draw) -> Option<f64> {
    let streams = view.mesh(draw).into_iter().flat_map(|mesh| &mesh.streams);
    let strides = streams.filter(|stream| !stream.per_instance).map(|it| f64::from(it.stride));
    strides.reduce(|sum, stride| sum + stride).or(view.counter(draw, "avg_bytes_per_vertex"))
}

fn fat_vertices(context: Context<'_>, draws: &[usize]) -> Option<Candidate> {
    let (view, limits) = (context.view, &context.limits.advice);
    let draws = matching(view, draws, |draw| {
        vertex_bytes(view, draw) > Some(limits.vertex_bytes) && view.vertices(draw).is_some()
    });
    let total =
        view.total(&draws, |view, draw| Some(vertex_bytes(view, draw)? * view.vertices(draw)?));
    let total = total.filter(|total| *total >= limits.min_vertex_traffic_bytes)?;
    let each = total / view.total(&draws, FrameView::vertices)?;
    let advice = advise(context, Rule::FatVertices, &draws, limits.min_cost_share)?;
    Some(advice.with([Fact::VertexBytes { each, total }]))
}

/// Their cost is on the CPU as much as on the GPU, so no share of the frame is asked of them.
fn tiny_draws(context: Context<'_>, draws: &[usize]) -> Vec<Candidate> {
    let (view, limits) = (context.view, &context.limits.advice);
    let tiny = matching(view, draws, |draw| {
        let is_tiny = |count| f64::from(count) <= limits.tiny_draw_vertices;
        view.instances(draw) == 1 && view.elements(draw).is_some_and(is_tiny)
    });
    // Blended draws must keep their order, so only neighbours can become one.
    let mut run = 0;
    let by_material = tiny.iter().enumerate().map(|(at, &index)| {
        let draw = view.draw(index);
        let follows =
            at > 0 && tiny[at - 1] + 1 == index && view.draw(index - 1).textures == draw.textures;
        run += usize::from(!follows && view.state(draw).is_some_and(blends));
        ((&draw.textures, run), index)
    });
    let batches = group(by_material).into_iter().map(|(_, draws)| draws);
    let advise = |draws: Vec<usize>| {
        let elements = view.total(&draws, |view, draw| view.elements(draw).map(f64::from))?;
        let fact = Fact::SmallDraws {
            draws: draws.len() as u32,
            vertices_each: elements / draws.len() as f64,
        };
        Some(advise(context, Rule::TinyDraws, &draws, 0.0)?.with([fact]))
    };
    batches.filter(|draws| draws.len() as f64 >= limits.batch_draws).filter_map(advise).collect()
}
