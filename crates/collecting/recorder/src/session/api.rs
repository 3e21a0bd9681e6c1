//! Which API to record of an app whose OpenGL ES runs on Vulkan, where both layers see its work.

use drawscope_capture::Api;
use drawscope_protocol::Hello;

#[derive(Default)]
pub(super) struct ApiChoice {
    /// The user's.
    pub wanted: Option<Api>,
    /// The processes whose OpenGL ES runs on Vulkan, each with what translates it.
    translated: Vec<(u32, &'static str)>,
    /// An API that the app used and `wanted` ruled out.
    pub ruled_out: Option<Api>,
}

impl ApiChoice {
    /// Without a wish it is Vulkan, which is what the GPU's driver is given.
    pub fn accepts(&mut self, hello: &Hello) -> bool {
        let renderer = hello.device.as_ref().and_then(|it| it.gpu.as_deref()).unwrap_or_default();
        let translator = match hello.api {
            Api::Gles if renderer.starts_with("zink") => Some("zink"),
            Api::Gles if renderer.contains("ANGLE") && renderer.contains("Vulkan") => Some("ANGLE"),
            _ => None,
        };
        self.translated.extend(translator.map(|name| (hello.process_id, name)));
        let is_other = self.wanted.is_some_and(|wanted| wanted != hello.api);
        self.ruled_out = self.ruled_out.or(is_other.then_some(hello.api));
        !is_other && (translator.is_none() || self.wanted.is_some())
    }

    /// For a capture of this device, if there was a choice.
    pub fn note(&self, hello: &Hello) -> Option<String> {
        let (_, translator) = self.translated.iter().find(|it| it.0 == hello.process_id)?;
        let (recorded, other) = match hello.api {
            Api::Vulkan => ("Vulkan", "gles"),
            Api::Gles => ("OpenGL ES", "vulkan"),
        };
        Some(format!(
            "the app's OpenGL ES runs on Vulkan through {translator}; this is the {recorded} side, \
             and --api {other} records the other"
        ))
    }
}
