//! Where a device's frames come from.

use drawscope_capture::Source;
use drawscope_target::ConnectionId;

use super::{Recorder, device};
use crate::Options;

impl Recorder {
    /// Without what differs from frame to frame.
    pub(super) fn source(&self, id: ConnectionId, options: &Options) -> Source {
        let hello = &self.devices[&id].hello;
        let app = device::program(hello).unwrap_or_else(|| self.program());
        let mut source = Source {
            name: options.name.clone().unwrap_or_else(|| app.clone()),
            app: Some(app),
            command: self.command.clone(),
            api: Some(hello.api),
            device: hello.device.clone().unwrap_or_default(),
            project: options.project.clone(),
            version: options.version.clone(),
            ..Source::default()
        };
        if let Some(android) = self.target.on_android() {
            source.activity = Some(android.activity.clone());
            source.device.model = Some(android.system.model.clone());
            source.device.manufacturer = Some(android.system.manufacturer.clone());
        }
        source
    }
}
