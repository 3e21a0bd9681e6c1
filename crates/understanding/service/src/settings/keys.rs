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
    shared(
        "llm_endpoint",
        Address,
        "LlmApiEndpoint",
        "An OpenAI-compatible address for labels, GLSL and reports",
    ),
    shared("llm_key", Secret, "LlmApiKey", "Its key, if it needs one"),
    shared("llm_model", Plain, "LlmModel", "The model's name there"),
    shared("llm_timeout", Plain, "LlmTimeoutSeconds", "The longest silence, in seconds").or("300"),
    shared("llm_max_tokens", Plain, "LlmMaxOutputTokens", "The longest answer").or("16000"),
    shared(
        "llm_max_concurrent",
        Plain,
        "LlmMaxConcurrentRequests",
        "Requests at once, for chat too",
    )
    .or("16"),
    shared("llm_max_shader_chars", Plain, "LlmMaxShaderChars", "The most code sent for a label")
        .or("20000"),
    own("llm_label_below", Plain, "Ask about labels with less confidence than this").or("0.7"),
    own("llm_retries", Plain, "Further tries of any request that may work later").or("3"),
    shared("llm_cache_enabled", Plain, "LlmCacheEnabled", "Keep answers on disk").or("true"),
    shared("llm_cache_override", Plain, "LlmCacheOverride", "Write that cache, and never read it")
        .or("false"),
    shared("llm_cache_size", Plain, "LlmCacheSize", "The most answers in it").or("4096"),
    shared("gles_decompile", Plain, "GlesLlmDecompile", "Make GLSL of shaders that have no source")
        .or("true"),
    shared(
        "gles_decompile_max_lines",
        Plain,
        "GlesLlmDecompileMaxLines",
        "The longest disassembly sent",
    )
    .or("500"),
    shared("vlm_endpoint", Address, "VlmApiEndpoint", "An OpenAI-compatible address for pictures"),
    shared("vlm_key", Secret, "VlmApiKey", "Its key, if it needs one"),
    shared("vlm_model", Plain, "VlmModel", "The model's name there"),
    shared("vlm_timeout", Plain, "VlmTimeoutSeconds", "The longest silence, in seconds").or("60"),
    shared("vlm_max_tokens", Plain, "VlmMaxOutputTokens", "The longest answer").or("2000"),
    shared("vlm_texture_enabled", Plain, "VlmTextureDescriptionEnabled", "Describe textures too")
        .or("false"),
    shared("vlm_texture_min_size", Plain, "VlmTextureMinSize", "But none with a shorter side")
        .or("64"),
    shared("vlm_texture_max_concurrent", Plain, "VlmTextureMaxConcurrent", "Pictures at once")
        .or("4"),
    shared("chat_endpoint", Address, "ChatApiEndpoint", "An OpenAI-compatible address for chat"),
    shared("chat_key", Secret, "ChatApiKey", "Its key, if it needs one"),
    shared("chat_model", Plain, "ChatModel", "The model's name there"),
    shared("chat_timeout", Plain, "ChatTimeoutSeconds", "The longest silence, in seconds")
        .or("120"),
    shared("chat_max_tokens", Plain, "ChatMaxTokens", "The longest answer").or("8192"),
    own("chat_context_tokens", Plain, "What a chat is trimmed to, without the answer").or("32000"),
];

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
