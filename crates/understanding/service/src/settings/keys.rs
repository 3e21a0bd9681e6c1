//! Every setting, under each of its names.

use self::Kind::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Folder,
    Address,
    Secret,
}

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// In pysdp's `config.ini`. A setting that has one also has pysdp's variables.
    pub ini: Option<&'static str>,
    pub default: Option<&'static str>,
    pub description: &'static str,
}

pub const KEYS: &[Key] = &[
    shared("project_dir", Folder, "ProjectDir", "The folder that holds the snapshots"),
    shared(
        "working_dir",
        Folder,
        "WorkingDirectory",
        "Without project_dir, its \"project\" is used",
    ),
    shared("sdp_dir", Plain, "SdpDir", "A second folder to watch for archives").or("sdp"),
    own("host", Plain, "The address that the server listens on").or("127.0.0.1"),
    own("port", Plain, "Its port; 0 takes any free one").or("8000"),
    own("token", Secret, "The secret that lets a request start programs"),
    own("allowed_hosts", Plain, "Further names of the server, with commas between them"),
    own("sdpcli_url", Address, "An SDPCLI server to capture through"),
    shared("log_level", Plain, "PyLogLevel", "debug, info, warning or error").or("info"),
    shared("llm_endpoint", Address, "LlmApiEndpoint", UNUSED),
    shared("llm_key", Secret, "LlmApiKey", UNUSED),
    shared("llm_model", Plain, "LlmModel", UNUSED),
    shared("vlm_endpoint", Address, "VlmApiEndpoint", UNUSED),
    shared("vlm_key", Secret, "VlmApiKey", UNUSED),
    shared("vlm_model", Plain, "VlmModel", UNUSED),
    shared("chat_endpoint", Address, "ChatApiEndpoint", UNUSED),
    shared("chat_key", Secret, "ChatApiKey", UNUSED),
    shared("chat_model", Plain, "ChatModel", UNUSED),
];

const UNUSED: &str = "For a language model; nothing calls one yet";

impl Key {
    /// In the order in which they count.
    pub fn variables(&self) -> Vec<String> {
        let name = self.name.to_uppercase();
        let mut spellings = vec![name.clone()];
        // pysdp's README says LLM_API_KEY where its code reads LLM_KEY.
        if let Some((service, part @ ("ENDPOINT" | "KEY"))) = name.split_once('_') {
            spellings.push(format!("{service}_API_{part}"));
        }
        let prefixes = ["DRAWSCOPE_"].into_iter().chain(self.ini.map(|_| "PYSDP_"));
        let all =
            prefixes.flat_map(|prefix| spellings.iter().map(move |it| format!("{prefix}{it}")));
        all.chain((name == "SDPCLI_URL").then(|| name.clone())).collect()
    }

    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }
}

const fn own(name: &'static str, kind: Kind, description: &'static str) -> Key {
    Key { name, kind, ini: None, default: None, description }
}

const fn shared(
    name: &'static str,
    kind: Kind,
    ini: &'static str,
    description: &'static str,
) -> Key {
    Key { ini: Some(ini), ..own(name, kind, description) }
}
