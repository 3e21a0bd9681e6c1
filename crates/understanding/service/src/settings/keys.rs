//! Every setting, under each of its names.

use drawscope_assistant::address;

use self::Kind::*;
use crate::live::Sdpcli;
use crate::logs::LogLevel;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Folder,
    Address,
    Secret,
    Switch,
    /// With the least and the most.
    Whole(u32, u32),
    Decimal(f64, f64),
}

const SECONDS: Kind = Decimal(0.1, 86_400.0);
const TOKENS: Kind = Whole(1, 10_000_000);
const REQUESTS: Kind = Whole(1, 256);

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
    shared("llm_timeout", SECONDS, "LlmTimeoutSeconds", "The longest silence, in seconds")
        .or("300"),
    shared("llm_max_tokens", TOKENS, "LlmMaxOutputTokens", "The longest answer").or("16000"),
    shared(
        "llm_max_concurrent",
        REQUESTS,
        "LlmMaxConcurrentRequests",
        "Requests at once, for chat too",
    )
    .or("16"),
    shared(
        "llm_max_shader_chars",
        Whole(0, 10_000_000),
        "LlmMaxShaderChars",
        "The most code sent for a label",
    )
    .or("20000"),
    own("llm_label_below", Decimal(0.0, 1.0), "Ask about labels with less confidence than this")
        .or("0.7"),
    own("llm_retries", Whole(0, 10), "Further tries of any request that may work later").or("3"),
    shared("llm_cache_enabled", Switch, "LlmCacheEnabled", "Keep answers on disk").or("true"),
    shared("llm_cache_override", Switch, "LlmCacheOverride", "Write that cache, and never read it")
        .or("false"),
    shared("llm_cache_size", Whole(0, 1_000_000), "LlmCacheSize", "The most answers in it")
        .or("4096"),
    shared(
        "gles_decompile",
        Switch,
        "GlesLlmDecompile",
        "Make GLSL of shaders that have no source",
    )
    .or("true"),
    shared(
        "gles_decompile_max_lines",
        Whole(1, 1_000_000),
        "GlesLlmDecompileMaxLines",
        "The longest disassembly sent",
    )
    .or("500"),
    shared("vlm_endpoint", Address, "VlmApiEndpoint", "An OpenAI-compatible address for pictures"),
    shared("vlm_key", Secret, "VlmApiKey", "Its key, if it needs one"),
    shared("vlm_model", Plain, "VlmModel", "The model's name there"),
    shared("vlm_timeout", SECONDS, "VlmTimeoutSeconds", "The longest silence, in seconds").or("60"),
    shared("vlm_max_tokens", TOKENS, "VlmMaxOutputTokens", "The longest answer").or("2000"),
    shared("vlm_texture_enabled", Switch, "VlmTextureDescriptionEnabled", "Describe textures too")
        .or("false"),
    shared(
        "vlm_texture_min_size",
        Whole(0, 65_536),
        "VlmTextureMinSize",
        "But none with a shorter side",
    )
    .or("64"),
    shared("vlm_texture_max_concurrent", REQUESTS, "VlmTextureMaxConcurrent", "Pictures at once")
        .or("4"),
    shared("chat_endpoint", Address, "ChatApiEndpoint", "An OpenAI-compatible address for chat"),
    shared("chat_key", Secret, "ChatApiKey", "Its key, if it needs one"),
    shared("chat_model", Plain, "ChatModel", "The model's name there"),
    shared("chat_timeout", SECONDS, "ChatTimeoutSeconds", "The longest silence, in seconds")
        .or("120"),
    shared("chat_max_tokens", TOKENS, "ChatMaxTokens", "The longest answer").or("8192"),
    own(
        "chat_context_tokens",
        Whole(1_000, 10_000_000),
        "What a chat is trimmed to, without the answer",
    )
    .or("32000"),
];

/// Gives the rule that a value breaks. That does not quote the value, which may be a key.
pub fn check(name: &str, value: &str) -> Result<(), String> {
    let require = |is_kept: bool, rule: &str| if is_kept { Ok(()) } else { Err(rule.to_owned()) };
    let level = || serde_json::from_value::<LogLevel>(value.to_lowercase().into());
    match KEYS.iter().find(|key| key.name == name).map_or(Plain, |key| key.kind) {
        _ if name == "sdpcli_url" => require(
            Sdpcli::new(value).is_ok(),
            "must be a plain address such as http://localhost:5000",
        ),
        _ if name == "log_level" => {
            require(level().is_ok(), "must be debug, info, warning or error")
        }
        Plain | Folder => Ok(()),
        Address => address::complete(value).map(drop).map_err(str::to_owned),
        Secret => require(
            value.bytes().all(|it| it.is_ascii_graphic()),
            "may hold no spaces and nothing but ASCII",
        ),
        Switch => require(switch(value).is_some(), "must be true or false"),
        Whole(least, most) => require(
            value.parse().is_ok_and(|it| (least..=most).contains(&it)),
            &format!("must be a whole number from {least} to {most}"),
        ),
        Decimal(least, most) => require(
            value.parse().is_ok_and(|it| (least..=most).contains(&it)),
            &format!("must be a number from {least} to {most}"),
        ),
    }
}

pub fn switch(value: &str) -> Option<bool> {
    match value.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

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
