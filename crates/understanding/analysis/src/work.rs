//! How much a draw did, from queries where there are any, else from counters or its arguments.

use drawscope_capture::{Draw, Stage};

use crate::view::{FrameView, is_color, is_other_command, pass_area};

/// A pipeline that shades less of its target than this says little about the cost of a pixel:
/// its time is mostly the fixed cost of drawing at all.
const MIN_YARDSTICK_COVERAGE: f64 = 0.01;
/// Fragments are shaded in squares of four, however few of them a triangle covers.
const WASTED_LANES: f64 = 3.0;

impl FrameView<'_> {
    /// Vertices or indices in one instance.
    pub fn elements(&self, draw: &Draw) -> Option<u32> {
        let counts = [draw.arguments.index_count, draw.arguments.vertex_count];
        counts.into_iter().flatten().max()
    }

    pub fn instances(&self, draw: &Draw) -> u32 {
        draw.arguments.instance_count.unwrap_or(1)
    }

    pub fn vertices(&self, draw: &Draw) -> Option<f64> {
        let queried = draw.work.vertices_shaded.map(|count| count as f64);
        queried.or_else(|| self.counter(draw, "vertices_shaded")).or_else(|| self.submitted(draw))
    }

    pub fn triangles(&self, draw: &Draw) -> Option<f64> {
        let queried = draw.work.primitives.map(|count| count as f64);
        queried.or_else(|| self.counter(draw, "pre_clipped_polygons")).or_else(|| {
            let topology = self.mesh(draw).map_or("", |mesh| &mesh.topology);
            let shares_edges = topology.contains("STRIP") || topology.contains("FAN");
            let elements = f64::from(self.elements(draw)?);
            let each = if shares_edges { (elements - 2.0).max(0.0) } else { elements / 3.0 };
            Some(each.floor() * f64::from(self.instances(draw)))
        })
    }

    /// Fragment shader runs, with the lanes that small triangles waste.
    pub fn fragments(&self, draw: &Draw) -> Option<f64> {
        let queried = draw.work.fragments.map(|count| count as f64);
        queried.or_else(|| self.counter(draw, "fragments_shaded")).or_else(|| self.passed(draw))
    }

    /// The fragments that its picture calls for. Some drivers count invocations before the depth
    /// test, or in large blocks, so the samples passed are a fairer measure, with the lanes that
    /// each triangle wastes. A shader that can discard runs for more than pass.
    pub fn needed_fragments(&self, draw: &Draw) -> Option<f64> {
        let code = self.shader_statistics(draw, Stage::Fragment);
        let tests_late = code.is_some_and(|code| code.discards || code.writes_depth);
        let wasted = self.triangles(draw).unwrap_or(0.0) * WASTED_LANES;
        let needed = self.passed(draw).filter(|_| !tests_late).map(|pixels| pixels + wasted);
        [self.fragments(draw), needed].into_iter().flatten().reduce(f64::min)
    }

    /// Pixels drawn, each as often as it was drawn. Depth-only draws and clears run no fragment
    /// shader, so a count of no fragments tells nothing unless the draw is known to be neither.
    pub fn pixels(&self, draw: &Draw) -> Option<f64> {
        let is_telling =
            |count: &f64| self.writes_color(draw) && (*count > 0.0 || self.shades_its_pixels(draw));
        self.passed(draw).or_else(|| self.fragments(draw).filter(is_telling))
    }

    pub fn target_area(&self, draw: &Draw) -> Option<f64> {
        pass_area(self.pass(draw)?)
    }

    /// Unknown if any draw's is: totals are divided by each other, and into the time of all the draws.
    pub fn total(&self, draws: &[usize], of: impl Fn(&Self, &Draw) -> Option<f64>) -> Option<f64> {
        draws.iter().map(|&index| of(self, self.draw(index))).sum()
    }

    fn shades_its_pixels(&self, draw: &Draw) -> bool {
        let stages = self.pipeline(draw).map_or(&[][..], |pipeline| &pipeline.stages);
        self.pass(draw).is_some_and(|pass| pass.attachments.iter().any(is_color))
            && (stages.is_empty() || stages.iter().any(|it| it.stage == Stage::Fragment))
            && !is_other_command(draw)
    }

    fn submitted(&self, draw: &Draw) -> Option<f64> {
        Some(f64::from(self.elements(draw)?) * f64::from(self.instances(draw)))
    }

    fn passed(&self, draw: &Draw) -> Option<f64> {
        let samples = self.state(draw).map_or(1, |state| state.samples.max(1));
        Some(draw.work.samples_passed? as f64 / f64::from(samples))
    }
}

/// What a fragment ordinarily costs in this frame, on this GPU.
///
/// Each pipeline has one vote, so that neither a thousand small draws nor one huge one sets it.
pub struct Yardstick {
    /// Cost for each fragment, ascending, with the pipeline.
    rates: Vec<(f64, Option<u64>)>,
}

impl Yardstick {
    pub fn new(view: &FrameView<'_>, cost: impl Fn(&Draw) -> Option<f64>) -> Self {
        let rate = |draws: &Vec<usize>| {
            let first = view.draw(draws[0]);
            let (mut spent, mut fragments) = (0.0, 0.0);
            for draw in draws.iter().map(|&index| view.draw(index)) {
                if let Some((cost, count)) = cost(draw).zip(view.needed_fragments(draw)) {
                    spent += cost;
                    fragments += count;
                }
            }
            let least = view.target_area(first).unwrap_or(0.0) * MIN_YARDSTICK_COVERAGE;
            let is_telling = view.writes_color(first) && spent > 0.0 && fragments > least;
            is_telling.then(|| (spent / fragments, first.pipeline_id))
        };
        let mut rates: Vec<_> = view.pipeline_groups.iter().filter_map(rate).collect();
        rates.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { rates }
    }

    /// The median of the pipelines other than the one being judged.
    pub fn beside(&self, draw: &Draw) -> Option<f64> {
        let others = || self.rates.iter().filter(|(_, pipeline)| *pipeline != draw.pipeline_id);
        others().nth(others().count() / 2).map(|(rate, _)| *rate)
    }
}
