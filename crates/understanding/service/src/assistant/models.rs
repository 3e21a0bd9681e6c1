//! Makes a client for a role from the settings, and counts what it uses.

use std::fmt::Display;
use std::ops::{Deref, RangeInclusive};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drawscope_assistant::{Cache, Endpoint, Gate, Model};
use parking_lot::Mutex;
use serde::Serialize;

use super::{Prompt, Usage};
use crate::logs::LogLevel;
use crate::settings::Settings;
use crate::{Error, Result, Service};

/// In the project folder.
const CACHE_FOLDER: &str = "llm_cache";

/// Setting it stops an operation, and closes its connections.
pub type Cancel = Arc<AtomicBool>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ModelRole {
    /// Labels, decompiling and the report's narrative.
    Llm,
    /// Pictures.
    Vlm,
    Chat,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ModelStatus {
    pub role: ModelRole,
    pub enabled: bool,
    pub model: Option<String>,
    /// Where requests go, without any key.
    pub endpoint: Option<String>,
    /// Why it is not enabled.
    pub reason: Option<String>,
    /// In this project, by every model that has had the role.
    pub usage: Usage,
}

#[derive(Default)]
pub(crate) struct Models {
    settings: Mutex<Option<Settings>>,
    gates: [Arc<Gate>; 3],
}

/// A model with its prompt and the settings of the moment. Dropping it records what it used.
pub(super) struct Asking<'a> {
    service: &'a Service,
    role: ModelRole,
    pub model: Model,
    pub prompt: Prompt,
    pub settings: ModelSettings,
}

pub(super) struct ModelSettings(Settings);

impl Service {
    /// Without this, no operation asks a model. Their sources are read again at each use.
    pub fn use_models(&self, settings: Settings) {
        *self.models.settings.lock() = Some(settings);
    }

    pub fn model_status(&self, role: ModelRole) -> Result<ModelStatus> {
        let endpoint = self.model_settings().and_then(|settings| settings.endpoint(role));
        let mut usage = Usage::default();
        for [requests, cached, prompt_tokens, completion_tokens, uncounted] in
            self.store.model_usage(role.as_str())?
        {
            usage += Usage { requests, cached, prompt_tokens, completion_tokens, uncounted };
        }
        let reason = endpoint.as_ref().err().map(Error::to_string);
        let (model, endpoint) = endpoint.ok().map(|it| (it.model.clone(), it.shown_url())).unzip();
        Ok(ModelStatus { role, enabled: reason.is_none(), model, endpoint, reason, usage })
    }

    pub(super) fn model_settings(&self) -> Result<ModelSettings> {
        let settings = self.models.settings.lock().clone();
        Ok(ModelSettings(settings.map(|it| it.reread()).transpose()?.unwrap_or_default()))
    }

    /// `Unavailable` means that the user has not asked for this model or this prompt to be used.
    pub(super) fn asking(
        &self,
        role: ModelRole,
        prompt: &str,
        cancel: &Cancel,
    ) -> Result<Asking<'_>> {
        let settings = self.model_settings()?;
        let endpoint = settings.endpoint(role)?;
        let prompt = self.prompts().checked(prompt)?;
        if !prompt.enabled {
            return Err(Error::Unavailable(format!("the prompt {} is switched off", prompt.id)));
        }
        let cache = Cache {
            folder: self.project_dir().join(CACHE_FOLDER),
            max_entries: settings.number("llm_cache_size", 0..=1_000_000)?,
            reads: !settings.switch("llm_cache_override")?,
        };
        let cache = settings.switch("llm_cache_enabled")?.then_some(cache);
        let gate = self.models.gates[role as usize].clone();
        let model = Model::new(endpoint, gate, cache, cancel.clone());
        Ok(Asking { service: self, role, model, prompt, settings })
    }
}

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        let usage = self.model.usage();
        let Usage { requests, cached, prompt_tokens, completion_tokens, uncounted } = usage;
        let counts = [requests, cached, prompt_tokens, completion_tokens, uncounted];
        let Service { store, logs, .. } = self.service;
        if usage != Usage::default()
            && let Err(cause) = store.add_model_usage(self.role.as_str(), self.model.name(), counts)
        {
            logs.write(LogLevel::Warning, &format!("cannot record the tokens used: {cause}"));
        }
    }
}

impl ModelSettings {
    pub fn number<T>(&self, name: &str, range: RangeInclusive<T>) -> Result<T>
    where
        T: FromStr<Err: Display> + PartialOrd + Display,
    {
        self.parsed(name)?.filter(|value| range.contains(value)).ok_or_else(|| {
            let (text, (least, most)) = (self.text(name).unwrap_or_default(), range.into_inner());
            Error::Invalid(format!("{name} is {text}, and must be from {least} to {most}"))
        })
    }

    pub fn switch(&self, name: &str) -> Result<bool> {
        match self.text(name).unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            other => Err(Error::Invalid(format!("{name} is {other}, and must be true or false"))),
        }
    }

    fn endpoint(&self, role: ModelRole) -> Result<Endpoint> {
        let concurrency = if role == ModelRole::Vlm {
            "vlm_texture_max_concurrent"
        } else {
            "llm_max_concurrent"
        };
        let role = role.as_str();
        let name = |part: &str| format!("{role}_{part}");
        let wrong = |part: &str, rule: &str| Error::Invalid(format!("{} {rule}", name(part)));
        let url = self.text(&name("endpoint")).ok_or_else(|| {
            Error::Unavailable(format!("no model is set up: set {role}_endpoint and {role}_model"))
        })?;
        let (model, key) = (self.text(&name("model")), self.text(&name("key")));
        if !key.is_none_or(|key| key.bytes().all(|it| it.is_ascii_graphic())) {
            return Err(wrong("key", "may hold no spaces and nothing but ASCII"));
        }
        Ok(Endpoint {
            role,
            url: Endpoint::complete_url(url).map_err(|rule| wrong("endpoint", rule))?,
            key: key.map(str::to_owned),
            model: model.ok_or_else(|| wrong("model", "is not set"))?.to_owned(),
            timeout: Duration::from_secs_f64(self.number(&name("timeout"), 0.1..=86_400.0)?),
            max_tokens: self.number(&name("max_tokens"), 1..=10_000_000)?,
            max_concurrent: self.number(concurrency, 1..=256)?,
            retries: self.number("llm_retries", 0..=10)?,
        })
    }
}

impl Deref for ModelSettings {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.0
    }
}

impl ModelRole {
    pub const ALL: [Self; 3] = [Self::Llm, Self::Vlm, Self::Chat];

    /// What its settings' names begin with.
    fn as_str(self) -> &'static str {
        match self {
            Self::Llm => "llm",
            Self::Vlm => "vlm",
            Self::Chat => "chat",
        }
    }
}
