//! The geometry of the charts. Positions are percentages of a chart's width.

use serde::Serialize;

use super::page::Sources;
use crate::view::FrameView;
use crate::{CATEGORIES, Finding};

/// Narrower neighbours of one category are drawn as one block, which keeps the page small.
const MIN_BLOCK_WIDTH: f64 = 0.4;
/// Finding numbers closer than this would overlap, so only the higher rank is shown.
const MARK_WIDTH: f64 = 2.4;

#[derive(Clone, Copy, Serialize)]
pub struct Span {
    x: f64,
    width: f64,
}

impl Span {
    fn end(self) -> f64 {
        self.x + self.width
    }

    fn rounded(self) -> Self {
        let round = |value: f64| (value * 100.0).round() / 100.0;
        Self { x: round(self.x), width: round(self.width) }
    }
}

/// Lays sizes end to end across the whole width.
pub fn spans(sizes: impl Iterator<Item = f64> + Clone) -> Vec<Span> {
    let scale = 100.0 / sizes.clone().sum::<f64>();
    let place = |x: &mut f64, size: f64| {
        let span = Span { x: *x, width: size * scale };
        *x = span.end();
        Some(span)
    };
    sizes.scan(0.0, place).collect()
}

/// The style sheet has a colour for each of the rules' categories, and one for all others.
pub fn color(category: &str) -> usize {
    CATEGORIES.iter().position(|known| *known == category).unwrap_or(CATEGORIES.len())
}

#[derive(Serialize)]
pub struct Timeline {
    blocks: Vec<Block>,
    marks: Vec<Mark>,
    #[serde(skip)]
    draws: Vec<Span>,
}

#[derive(Serialize)]
struct Block {
    span: Span,
    color: usize,
}

#[derive(Serialize)]
struct Mark {
    rank: u32,
    x: f64,
}

impl Timeline {
    /// Absent when no draw has a cost.
    pub fn new(sources: Sources<'_>) -> Option<Self> {
        let Sources { view, analysis, .. } = sources;
        let costs = view.costs.draws.iter().map(|cost| cost.unwrap_or(0.0).max(0.0));
        costs.clone().find(|cost| *cost > 0.0)?;
        let draws = spans(costs);
        let mut blocks: Vec<Block> = Vec::new();
        for (index, &span) in draws.iter().enumerate().filter(|(_, span)| span.width > 0.0) {
            let color = color(analysis.labels.get(index).map_or("", |label| &label.category));
            match blocks.last_mut() {
                Some(last)
                    if span.width < MIN_BLOCK_WIDTH
                        && last.color == color
                        && last.span.width < 4.0 * MIN_BLOCK_WIDTH =>
                {
                    last.span.width += span.width;
                }
                _ => blocks.push(Block { span, color }),
            }
        }
        blocks.iter_mut().for_each(|block| block.span = block.span.rounded());
        blocks.retain(|block| block.span.width > 0.0);
        let mut marks: Vec<Mark> = Vec::new();
        for finding in &analysis.findings {
            for index in view.indices_of(finding.api_id.as_slice()) {
                let middle = draws[index].x + draws[index].width / 2.0;
                let x = (middle.clamp(MARK_WIDTH / 2.0, 100.0 - MARK_WIDTH / 2.0) * 10.0).round()
                    / 10.0;
                if marks.iter().all(|mark| (mark.x - x).abs() >= MARK_WIDTH) {
                    marks.push(Mark { rank: finding.rank, x });
                }
            }
        }
        Some(Self { blocks, marks, draws })
    }

    /// Where a finding's draws lie, or those of its pass.
    pub fn places(&self, view: &FrameView<'_>, finding: &Finding) -> Vec<Span> {
        let mut draws = view.indices_of(&finding.api_ids);
        if draws.is_empty() {
            draws.extend(
                finding
                    .pass_id
                    .and_then(|id| view.pass_draws.get(id as usize))
                    .into_iter()
                    .flatten(),
            );
        }
        let mut places: Vec<Span> = Vec::new();
        for span in draws.into_iter().map(|index| self.draws[index]) {
            match places.last_mut() {
                Some(last) if span.x <= last.end() + 0.01 => {
                    last.width = last.width.max(span.end() - last.x)
                }
                _ => places.push(Span { width: span.width.max(MIN_BLOCK_WIDTH), ..span }),
            }
        }
        places.into_iter().map(Span::rounded).collect()
    }
}
