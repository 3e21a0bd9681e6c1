//! Joins the blocks in which a trace holds each shader.

use rustc_hash::FxHashMap;

use crate::Event;

/// Either form is absent if the trace lacks it, or is known to lack a part of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shader {
    /// SPIR-V assembly.
    pub text: Option<String>,
    /// The very bytes that the app gave. vulkan-shader-profiler's traces do not have them.
    pub spirv: Option<Vec<u8>>,
}

/// By process and name.
#[derive(Default)]
pub struct Shaders(FxHashMap<(Option<u32>, String), [Blocks; 2]>);

#[derive(Default)]
struct Blocks {
    joined: String,
    count: u64,
    /// vulkan-shader-profiler does not say how many there are.
    expected: Option<u64>,
}

impl Shaders {
    /// Takes every event, in the order of the file or of time, and keeps those that are blocks.
    pub fn add(&mut self, event: &Event) {
        let (form, key) = match &*event.name {
            "vkCreateShaderModule-text" => (0, "text"),
            "vkCreateShaderModule-code" => (1, "code"),
            _ => return,
        };
        if let Some((name, block)) = event.text("shader").zip(event.text(key)) {
            let blocks = &mut self.0.entry((event.process_id, name.to_owned())).or_default()[form];
            blocks.joined.push_str(block);
            blocks.count += 1;
            blocks.expected = event.number("blockCount");
        }
    }

    pub fn get(&self, process_id: Option<u32>, name: &str) -> Shader {
        let Some([text, code]) = self.0.get(&(process_id, name.to_owned())) else {
            return Shader::default();
        };
        Shader {
            text: text.whole().map(str::to_owned),
            spirv: code.whole().and_then(|digits| hex::decode(digits).ok()),
        }
    }
}

impl Blocks {
    fn whole(&self) -> Option<&str> {
        let is_whole = self.count > 0 && self.expected.is_none_or(|count| count == self.count);
        is_whole.then_some(&self.joined)
    }
}
