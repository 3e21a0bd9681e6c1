//! How an app is doing between captures.

use std::time::Duration;

use super::Recorder;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// Of the process that renders, else of the one that was started.
    pub process_id: u32,
    /// `None` while the app has no device.
    pub frames_ended: Option<u64>,
    /// What became of the app, once nothing more can be captured of it.
    pub fate: Option<String>,
}

impl Recorder {
    pub fn status(&mut self) -> Status {
        let open = self.devices.values().filter(|device| device.is_open);
        let busiest = open.max_by_key(|device| device.recent_richness().work);
        Status {
            process_id: busiest.map_or(self.target.process_id(), |it| it.hello.process_id),
            frames_ended: busiest.map(|device| device.frames_ended()),
            fate: self.has_ended().then(|| self.fate()),
        }
    }

    /// What a launcher or a crashed app leaves behind, such as a daemon, is not waited for.
    pub(super) fn has_ended(&mut self) -> bool {
        let has_rendered = self.devices.values().any(|device| device.frames_ended() > 1);
        let exit = self.target.exit(Duration::ZERO);
        let has_ended =
            self.fault.is_some() || exit.is_some_and(|exit| has_rendered || !exit.is_success());
        let has_device = self.devices.values().any(|device| device.is_open);
        (has_ended && !has_device && !self.devices.is_empty()) || self.target.is_gone()
    }
}
