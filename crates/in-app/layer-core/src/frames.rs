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
}

impl Default for Frames {
    fn default() -> Self {
        Self { wanted: None, best_seen: Boundary::Wait, number: 1, tally: Tally::default() }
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

    /// Whether what just happened ends the frame.
    pub fn is_ended_by(&mut self, event: Boundary) -> bool {
        self.expect(event);
        // Uploads alone are no frame.
        let has_work = self.tally.draws > 0 || self.tally.dispatches > 0;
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
