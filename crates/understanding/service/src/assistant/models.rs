//! Makes a client for a role from the settings, and counts what it uses.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drawscope_assistant::{Cache, Endpoint, Gate, Model, address};
use parking_lot::Mutex;
use serde::Serialize;

use super::{Prompt, Usage};
use crate::logs::LogLevel;
use crate::settings::{Settings, check};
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
    pub settings: Settings,
}

impl Service {
    /// Without this, no operation asks a model. Their sources are read again at each use.
    pub fn use_models(&self, settings: Settings) {
        *self.models.settings.lock() = Some(settings);
    }

    pub fn model_status(&self, role: ModelRole) -> Result<ModelStatus> {
        let endpoint = self.model_settings().and_then(|settings| role.endpoint(&settings));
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

    pub(super) fn model_settings(&self) -> Result<Settings> {
        let settings = self.models.settings.lock().clone();
        Ok(settings.map(|it| it.reread()).transpose()?.unwrap_or_default())
    }

    /// `NotSetUp` means that the user has not asked for this model or this prompt to be used.
    pub(super) fn asking(
        &self,
        role: ModelRole,
        prompt: &str,
        cancel: &Cancel,
    ) -> Result<Asking<'_>> {
        let settings = self.model_settings()?;
        let endpoint = role.endpoint(&settings)?;
        let prompt = self.prompts().checked(prompt)?;
        if !prompt.enabled {
            return Err(Error::NotSetUp(format!("the prompt {} is switched off", prompt.id)));
        }
        let cache = Cache {
            folder: self.project_dir().join(CACHE_FOLDER),
            max_entries: settings.number("llm_cache_size")?,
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

impl ModelRole {
    pub const ALL: [Self; 3] = [Self::Llm, Self::Vlm, Self::Chat];

    fn endpoint(self, settings: &Settings) -> Result<Endpoint> {
        let concurrency =
            if self == Self::Vlm { "vlm_texture_max_concurrent" } else { "llm_max_concurrent" };
        let role = self.as_str();
        let name = |part: &str| format!("{role}_{part}");
        let wrong = |part: &str, rule: &str| Error::Invalid(format!("{} {rule}", name(part)));
        let url = settings.text(&name("endpoint")).ok_or_else(|| {
            Error::NotSetUp(format!("no model is set up: set {role}_endpoint and {role}_model"))
        })?;
        let url = address::complete(url).map_err(|rule| wrong("endpoint", rule))?;
        let (model, key) = (settings.text(&name("model")), settings.key_for(role)?);
        key.map_or(Ok(()), |key| check(&name("key"), key)).map_err(|rule| wrong("key", &rule))?;
        Ok(Endpoint {
            role,
            url,
            key: key.map(str::to_owned),
            model: model.ok_or_else(|| wrong("model", "is not set"))?.to_owned(),
            timeout: Duration::from_secs_f64(settings.number(&name("timeout"))?),
            max_tokens: settings.number(&name("max_tokens"))?,
            max_concurrent: settings.number(concurrency)?,
            retries: settings.number("llm_retries")?,
        })
    }

    /// What its settings' names begin with.
    fn as_str(self) -> &'static str {
        match self {
            Self::Llm => "llm",
            Self::Vlm => "vlm",
            Self::Chat => "chat",
        }
    }
}
