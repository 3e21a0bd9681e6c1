//! Decides where frames end, and counts what each holds.

use drawscope_capture::Boundary;

/// An app that never waits still has its frames end.
const MAX_SUBMITS_BEFORE_A_WAIT: u32 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub draws: u32,
    pub dispatches: u32,
    pub render_passes: u32,
    pub submits: u32,
    pub pipelines_created: u32,
}

impl Tally {
    /// Uploads alone are no frame.
    fn has_work(self) -> bool {
        self.draws > 0 || self.dispatches > 0
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.draws = self.draws.saturating_add(other.draws);
        self.dispatches = self.dispatches.saturating_add(other.dispatches);
        self.render_passes = self.render_passes.saturating_add(other.render_passes);
        self.submits = self.submits.saturating_add(other.submits);
        self.pipelines_created = self.pipelines_created.saturating_add(other.pipelines_created);
    }
}

pub struct Frames {
    /// The user's choice.
    pub wanted: Option<Boundary>,
    /// The best kind of boundary that the app has shown so far.
    best_seen: Boundary,
    pub number: u64,
    pub tally: Tally,
    /// Of the frame's first submit that drew or dispatched.
    pub first_work: Option<Tally>,
    /// Since that submit, the app has asked and found its work finished.
    pub has_polled: bool,
}

impl Default for Frames {
    fn default() -> Self {
        Self {
            wanted: None,
            best_seen: Boundary::Wait,
            number: 1,
            tally: Tally::default(),
            first_work: None,
            has_polled: false,
        }
    }
}

impl Frames {
    pub fn boundary(&self) -> Boundary {
        self.wanted.unwrap_or(self.best_seen)
    }

    /// Learns that the app has this kind of boundary.
    pub fn expect(&mut self, boundary: Boundary) {
        let rank = |boundary| match boundary {
            Boundary::Submit | Boundary::Wait => 0,
            Boundary::Present => 1,
            Boundary::Label => 2,
        };
        if self.wanted.is_none() && rank(boundary) > rank(self.best_seen) {
            self.best_seen = boundary;
            self.number = 1;
        }
    }

    /// Whether a submit of this work belongs to the next frame. An app that finds the GPU finished
    /// may skip its wait, and the layer's own waiting makes that likelier. Its next frame then shows
    /// by starting as this one did.
    pub fn is_restarted_by(&self, work: Tally) -> bool {
        self.boundary() == Boundary::Wait && self.has_polled && self.first_work == Some(work)
    }

    pub fn add_submit(&mut self, work: Tally) {
        self.tally += Tally { submits: 1, ..work };
        if self.first_work.is_none() && work.has_work() {
            (self.first_work, self.has_polled) = (Some(work), false);
        }
    }

    /// Gives the number and the tally of the frame that ends.
    pub fn advance(&mut self) -> (u64, Tally) {
        self.number += 1;
        self.first_work = None;
        (self.number - 1, std::mem::take(&mut self.tally))
    }

    /// Whether what just happened ends the frame.
    pub fn is_ended_by(&mut self, event: Boundary) -> bool {
        self.expect(event);
        let has_work = self.tally.has_work();
        match (self.boundary(), event) {
            (Boundary::Wait, Boundary::Submit) => {
                has_work && self.tally.submits >= MAX_SUBMITS_BEFORE_A_WAIT
            }
            (boundary @ (Boundary::Wait | Boundary::Submit), _) => has_work && boundary == event,
            (boundary, _) => boundary == event,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn() -> Frames {
        Frames { tally: Tally { draws: 1, submits: 1, ..Tally::default() }, ..Frames::default() }
    }

    #[test]
    fn a_wait_ends_a_frame_only_after_work_and_without_a_window() {
        assert!(!Frames::default().is_ended_by(Boundary::Wait));
        let mut frames = drawn();
        assert!(!frames.is_ended_by(Boundary::Submit));
        assert!(frames.is_ended_by(Boundary::Wait));
        frames.expect(Boundary::Present);
        assert!(!frames.is_ended_by(Boundary::Wait));
    }

    #[test]
    fn an_app_that_only_polls_starts_a_frame_by_repeating_its_first_submit() {
        let [scene, blit] = [101, 1].map(|draws| Tally { draws, ..Tally::default() });
        let mut frames = Frames::default();
        frames.add_submit(scene);
        assert!(!frames.is_restarted_by(scene));
        frames.has_polled = true;
        assert!(!frames.is_restarted_by(blit));
        frames.add_submit(blit);
        assert!(frames.is_restarted_by(scene));
        assert_eq!(frames.advance(), (1, Tally { draws: 102, submits: 2, ..Tally::default() }));
    }

    #[test]
    fn a_better_boundary_restarts_the_count_unless_the_user_chose() {
        let mut frames = Frames { number: 9, ..drawn() };
        assert!(frames.is_ended_by(Boundary::Label));
        assert!(!frames.is_ended_by(Boundary::Present));
        assert_eq!(frames.number, 1);

        let mut frames = Frames { number: 9, wanted: Some(Boundary::Submit), ..drawn() };
        assert!(!frames.is_ended_by(Boundary::Present));
        assert!(frames.is_ended_by(Boundary::Submit));
        assert_eq!(frames.number, 9);
    }
}
