//! The counters of one draw, or of several taken as one. What any of them lacks is unknown.

use crate::finding::Fact;
use crate::view::FrameView;

/// What a vertex is taken to fetch where no counter says: position, normal and UV as floats.
const TYPICAL_VERTEX_BYTES: f64 = 32.0;

pub struct Reading<'a> {
    view: &'a FrameView<'a>,
    draws: &'a [usize],
    pub clocks: f64,
    pub fragments: Option<f64>,
    pub vertices: Option<f64>,
}

impl<'a> Reading<'a> {
    pub fn new(view: &'a FrameView<'a>, draws: &'a [usize]) -> Option<Self> {
        Some(Self {
            view,
            draws,
            clocks: view.total(draws, |view, draw| view.counter(draw, "clocks"))?,
            fragments: view.total(draws, FrameView::fragments),
            vertices: view.total(draws, FrameView::vertices),
        })
    }

    pub fn draw_count(&self) -> usize {
        self.draws.len()
    }

    pub fn sum(&self, key: &str) -> Option<f64> {
        self.view.total(self.draws, |view, draw| view.counter(draw, key))
    }

    /// Weighted by clocks, as if the counter had run over all the draws.
    pub fn mean(&self, key: &str) -> Option<f64> {
        let weighted = self.view.total(self.draws, |view, draw| {
            Some(view.counter(draw, key)? * view.counter(draw, "clocks")?)
        });
        weighted.filter(|_| self.clocks > 0.0).map(|sum| sum / self.clocks)
    }

    /// Imported percentages can pass 100, because SDPCLI adds rows together.
    pub fn pct(&self, key: &str) -> Option<f64> {
        self.mean(key).map(|pct| pct.clamp(0.0, 100.0))
    }

    /// The counter as evidence, if it is at least `least`.
    pub fn at_least(&self, key: &str, least: f64) -> Option<Fact> {
        let value = self.mean(key).filter(|value| *value >= least)?;
        let counter = self.view.frame.counters.iter().find(|counter| counter.key == key)?;
        let name = if counter.name.is_empty() { key } else { &counter.name };
        Some(Fact::Counter { name: name.to_owned(), value })
    }

    pub fn shown(&self, key: &str) -> Option<Fact> {
        self.at_least(key, 0.0)
    }

    pub fn triangles(&self) -> Option<f64> {
        self.view.total(self.draws, FrameView::triangles).filter(|count| *count > 0.0)
    }

    /// Unknown for a depth-only draw, unless the GPU reports the size of its triangles.
    pub fn pixels_per_triangle(&self) -> Option<f64> {
        let pixels = self.view.total(self.draws, FrameView::pixels);
        let counted = pixels.zip(self.triangles()).map(|(pixels, triangles)| pixels / triangles);
        counted.or(self.mean("avg_polygon_area").filter(|area| *area > 0.0))
    }

    /// Fragments for each pixel of the target.
    pub fn layers(&self) -> Option<f64> {
        Some(self.fragments? / self.view.target_area(self.view.draw(self.draws[0]))?)
    }

    pub fn per_fragment(&self, amount: f64) -> Option<f64> {
        self.fragments.filter(|count| *count > 0.0).map(|count| amount / count)
    }

    /// What was read for anything but vertices.
    pub fn pixel_read_bytes(&self) -> Option<f64> {
        let typical = self.vertices.map(|count| count * TYPICAL_VERTEX_BYTES);
        let vertices = self.sum("vertex_mem_read_bytes").or(typical)?;
        Some((self.sum("read_total_bytes")? - vertices).max(0.0))
    }
}
