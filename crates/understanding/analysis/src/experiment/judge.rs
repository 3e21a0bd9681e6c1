//! Decides which parts of a measured cost are problems.
//!
//! Every frame has a costliest draw. A part is a finding only when it is beyond the noise, a
//! material share of the frame, and abnormal for what the draw puts on the screen.

use drawscope_capture::{BlobSource, Draw, Estimate, Stage};

use super::estimate::{exactly, is_beyond_noise, minus, scaled};
use super::{CostSplit, coverage};
use crate::cost::sum_known;
use crate::finding::{Candidate, Context, Evidence, Fact, Rule};
use crate::view::{FrameView, rasterizes};
use crate::work::Yardstick;

pub struct Judge<'a> {
    pub context: Context<'a>,
    pub blobs: &'a dyn BlobSource,
    pub yardstick: &'a Yardstick,
}

/// The draws on trial.
struct Case<'a> {
    split: &'a CostSplit,
    draws: Vec<usize>,
    first: &'a Draw,
    fragments: Option<f64>,
    /// The time of an ordinary fragment.
    ordinary_ns: Option<f64>,
}

impl Case<'_> {
    /// A time for each of `count` things, in ordinary fragments.
    fn ratio(&self, ns: f64, count: Option<f64>) -> Option<f64> {
        Some(ns / count.filter(|count| *count > 0.0)? / self.ordinary_ns?)
    }
}

impl Judge<'_> {
    pub fn findings(&self, split: &CostSplit) -> Result<Vec<Candidate>, String> {
        let view = self.context.view;
        let draws = view.indices_of(&split.api_ids);
        let Some(first) = draws.first().map(|&index| view.draw(index)) else {
            return Ok(Vec::new());
        };
        let fragments = view.total(&draws, FrameView::needed_fragments);
        let case =
            Case { split, draws, first, fragments, ordinary_ns: self.yardstick.beside(first) };
        if !rasterizes(first) {
            return Ok(self.dispatch(&case).into_iter().collect());
        }
        let mut found: Vec<_> = self.shader(&case).into_iter().chain(self.texture(&case)).collect();
        found.extend(self.overdraw(&case, &found)?);
        found.extend(self.dense_mesh(&case, &found).or_else(|| self.vertices(&case)));
        Ok(found)
    }

    /// A frame has dozens of parts, and one in forty is beyond the noise by chance. So the low
    /// end of the interval must come to something as well.
    fn material(&self, part: Option<Estimate>) -> Option<Estimate> {
        let least = self.context.limits.experiments.min_saving_share;
        let reaches = |ns, share| self.context.view.share_of_ns(ns) >= Some(share);
        part.filter(is_beyond_noise).filter(|part| {
            reaches(part.ns, least)
                && part.interval.is_some_and(|it| reaches(it.low_ns, least / 2.0))
        })
    }

    fn finding(&self, case: &Case<'_>, rule: Rule, saving: Estimate) -> Candidate {
        let view = self.context.view;
        let finding = Candidate::of_draws(view, rule, Evidence::Experiment, &case.draws);
        // The draws' own times were measured earlier, and noise can put them below the saving.
        let whole = case.split.total.filter(|total| total.ns >= saving.ns);
        let share = whole.and_then(|total| {
            view.share_of_ns(total.ns).map(|it| view.within_pass(finding.pass_id, it))
        });
        Candidate { facts: Vec::new(), ..finding.saving(view, Some(saving)) }
            .with(share.map(|share| Fact::CostShare { share }))
    }

    fn shader(&self, case: &Case<'_>) -> Option<Candidate> {
        let limits = &self.context.limits.experiments;
        let shading = self.material(case.split.shader)?;
        let ratio = case.ratio(shading.ns, case.fragments);
        // With nothing else in the frame to go by, the most that its own fill can be.
        let fill = case
            .split
            .fill
            .filter(|_| ratio.is_none() && !case.split.uncovers_others)
            .and_then(|it| it.interval);
        let over_fill =
            fill.filter(|fill| fill.high_ns > 0.0).map(|fill| shading.ns / fill.high_ns);
        let code = self.context.view.shader_statistics(case.first, Stage::Fragment);
        let least = match code {
            Some(code) if code.texture_samples == 0 => limits.arithmetic_cost_ratio,
            _ => limits.shader_cost_ratio,
        };
        let signs = [
            ratio.filter(|it| *it >= least).map(|ratio| Fact::FragmentCost { ratio }),
            over_fill
                .filter(|it| *it >= limits.shader_fill_ratio)
                .map(|ratio| Fact::FillCost { ratio }),
            code.map(|code| code.alu.saturating_add(code.texture_samples))
                .filter(|count| f64::from(*count) >= limits.shader_instructions)
                .map(|count| Fact::Instructions { count }),
        ];
        signs.iter().flatten().next()?;
        let finding = self.finding(case, Rule::CostlyShader, shading);
        let unsplit = case.split.texture.is_none().then_some(Fact::IncludesTextures);
        Some(
            finding
                .with([Fact::ShadingTime { ns: shading.ns }])
                .with(signs.into_iter().flatten())
                .with(unsplit),
        )
    }

    fn texture(&self, case: &Case<'_>) -> Option<Candidate> {
        let limits = &self.context.limits.experiments;
        let traffic = self.material(case.split.texture)?;
        let whole = case.split.per_pixel.or(case.split.total);
        let is_main_cost = whole.is_none_or(|whole| traffic.ns >= whole.ns * limits.texture_share);
        let ratio = case.ratio(traffic.ns, case.fragments);
        // Laid on only the draws that were counted, the time can acquit them but proves nothing.
        let view = self.context.view;
        let counted = sum_known(case.draws.iter().map(|&at| view.needed_fragments(view.draw(at))));
        let at_most = case.ratio(traffic.ns, counted);
        (is_main_cost && at_most.is_none_or(|ratio| ratio >= limits.texture_cost_ratio)).then(
            || {
                self.finding(case, Rule::TextureTraffic, traffic)
                    .with([Fact::TextureTime { ns: traffic.ns }])
                    .with(ratio.map(|ratio| Fact::FragmentCost { ratio }))
            },
        )
    }

    /// Every layer pays for shading as well as for fill, so fewer layers save both, less what
    /// `others` already claim. One layer has to stay.
    fn overdraw(&self, case: &Case<'_>, others: &[Candidate]) -> Result<Option<Candidate>, String> {
        let claimed = others.iter().filter_map(|finding| finding.saving);
        let unclaimed = case.split.per_pixel.map(|all| claimed.fold(all, minus));
        let Some((all, unclaimed)) = case.split.per_pixel.zip(self.material(unclaimed)) else {
            return Ok(None);
        };
        let layers = coverage::layers(self.context.view, &case.draws, self.blobs)?;
        let least = self.context.limits.experiments.layers;
        Ok(layers.filter(|(layers, _)| *layers >= least).and_then(|(layers, fact)| {
            let saving = self.material(Some(scaled(unclaimed, 1.0 - 1.0 / layers)))?;
            let finding = self.finding(case, Rule::Overdraw, saving);
            let caveat = case.split.uncovers_others.then_some(Fact::UncoversOthers);
            Some(finding.with([fact, Fact::PixelTime { ns: all.ns }]).with(caveat))
        }))
    }

    /// The scissor also takes away setting up each triangle, and the lanes that tiny ones waste.
    /// So a simpler mesh saves whatever its few pixels do not explain, if that is more.
    fn dense_mesh(&self, case: &Case<'_>, others: &[Candidate]) -> Option<Candidate> {
        let Context { view, limits, .. } = self.context;
        let pixels = view.total(&case.draws, FrameView::pixels)?;
        let count = view.total(&case.draws, FrameView::triangles)?;
        if pixels >= count * limits.experiments.pixels_per_triangle || self.are_tiny(case) {
            return None;
        }
        let geometry = case.split.geometry?;
        let claimed = others.iter().filter_map(|finding| finding.saving);
        let unexplained =
            case.split.total.zip(case.ordinary_ns).map(|(total, ordinary)| {
                minus(claimed.fold(total, minus), exactly(pixels * ordinary))
            });
        let saving =
            self.material(unexplained.filter(|it| it.ns > geometry.ns).or(Some(geometry)))?;
        let measured = is_beyond_noise(&geometry).then_some(Fact::GeometryTime { ns: geometry.ns });
        let finding = self.finding(case, Rule::DenseGeometry, saving);
        Some(finding.with([Fact::Triangles { count, pixels_each: pixels / count }]).with(measured))
    }

    fn are_tiny(&self, case: &Case<'_>) -> bool {
        let most = self.context.limits.advice.tiny_draw_vertices * case.draws.len() as f64;
        self.context.view.total(&case.draws, FrameView::vertices).is_some_and(|count| count <= most)
    }

    /// What the draws cost with no pixels, when the size of their triangles does not explain it.
    fn vertices(&self, case: &Case<'_>) -> Option<Candidate> {
        let Context { view, limits, .. } = self.context;
        let geometry = self.material(case.split.geometry)?;
        let vertices = view.total(&case.draws, FrameView::vertices)?;
        let count = case.draws.len() as f64;
        let (rule, sign) = if self.are_tiny(case) {
            // So few vertices cost nothing: the time is the fixed price of each draw.
            let draws = (count >= limits.advice.batch_draws).then_some(count as u32)?;
            (Rule::TinyDraws, Fact::SmallDraws { draws, vertices_each: vertices / count })
        } else {
            // That price also looks large when it is spread over a modest mesh.
            case.split.per_pixel.filter(|pixels| pixels.ns < geometry.ns)?;
            let ratio = case.ratio(geometry.ns, Some(vertices));
            let ratio = ratio.filter(|ratio| *ratio >= limits.experiments.vertex_cost_ratio)?;
            (Rule::CostlyVertexShader, Fact::VertexCost { ratio })
        };
        let finding = self.finding(case, rule, geometry);
        Some(finding.with([Fact::GeometryTime { ns: geometry.ns }, sign]))
    }

    /// Nothing splits a dispatch, so its time is a bound on the saving and is not given as one.
    fn dispatch(&self, case: &Case<'_>) -> Option<Candidate> {
        let Context { view, limits, .. } = self.context;
        let total = self.material(case.split.total)?;
        let invocations =
            view.total(&case.draws, |_, draw| Some(draw.work.compute_invocations? as f64));
        let ratio = case.ratio(total.ns, invocations);
        let ratio = ratio.filter(|ratio| *ratio >= limits.experiments.vertex_cost_ratio)?;
        let finding =
            Candidate::of_draws(view, Rule::CostlyDispatch, Evidence::Heuristic, &case.draws);
        Some(finding.with([Fact::InvocationCost { ratio }]))
    }
}
