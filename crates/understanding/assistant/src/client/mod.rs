//! The one client, for an OpenAI-compatible chat-completions endpoint.

mod batch;
mod cache;
mod endpoint;
mod failure;
mod gate;
mod reply;
mod request;
mod sieve;

use std::io::BufReader;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::Agent;

pub use self::batch::Batch;
pub use self::cache::Cache;
pub use self::endpoint::Endpoint;
use self::failure::Failure;
pub use self::gate::Gate;
pub(crate) use self::reply::{Reply, ToolCall};
pub(crate) use self::request::Question;
use self::request::Quirk;
use self::sieve::{Sieve, after_unopened_thoughts};
use crate::ModelError;

const MAX_REPLY_BYTES: u64 = 32 << 20;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A server that asks for more patience than this is given up on at once.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// How soon a cancel is noticed.
const POLL: Duration = Duration::from_millis(50);

/// One operation's use of an endpoint.
pub struct Model {
    endpoint: Endpoint,
    agent: Agent,
    gate: Arc<Gate>,
    cache: Option<Cache>,
    cancel: Arc<AtomicBool>,
    usage: Mutex<Usage>,
    /// Dropping it ends the thread that watches `cancel`.
    _watcher: mpsc::Sender<()>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Usage {
    /// Sent, with every retry.
    pub requests: u64,
    /// Answers that came from the cache, and cost nothing.
    pub cached: u64,
    /// As the server counted them.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Answers for which the server gave no count. Their tokens are missing from the two above.
    pub uncounted: u64,
}

impl Model {
    /// Sends nothing yet. Setting `cancel` closes the connections that are open.
    pub fn new(
        endpoint: Endpoint,
        gate: Arc<Gate>,
        cache: Option<Cache>,
        cancel: Arc<AtomicBool>,
    ) -> Self {
        let agent = endpoint.agent();
        let (_watcher, dropped) = mpsc::channel();
        let (watched, flag) = (agent.clone(), cancel.clone());
        thread::spawn(move || {
            while dropped.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                if flag.load(Ordering::Relaxed) {
                    return watched.shutdown();
                }
            }
        });
        Self { endpoint, agent, gate, cache, cancel, usage: Mutex::default(), _watcher }
    }

    pub fn name(&self) -> &str {
        &self.endpoint.model
    }

    pub fn usage(&self) -> Usage {
        *self.usage.lock()
    }

    /// Asks the same questions again, rather than take their answers from the cache.
    pub fn ask_afresh(&mut self) {
        self.cache.iter_mut().for_each(|cache| cache.reads = false);
    }

    /// Only an answer that passes `check` is cached.
    pub(crate) fn answer<T>(
        &self,
        question: &Question,
        check: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, ModelError> {
        let body = question.body();
        let key = json!([self.endpoint.shown_url(), self.endpoint.model, body]).to_string();
        let cached = self.cache.as_ref().and_then(|cache| cache.get(&key));
        if let Some(answer) = cached.and_then(|text| check(&text).ok()) {
            self.usage.lock().cached += 1;
            return Ok(answer);
        }
        let reply = self.complete(&body, &mut |_| {})?;
        let text = reply.text.trim();
        let answer = check(text).map_err(|cause| {
            let quoted = self.endpoint.quote(text);
            ModelError::Answer(format!(
                "the model's answer is malformed: {cause}. It was: {quoted}"
            ))
        })?;
        self.cache.iter().for_each(|cache| cache.put(&key, text));
        Ok(answer)
    }

    /// Gives the text to `on_text` as it arrives. Never cached.
    pub(crate) fn stream(
        &self,
        messages: &[Value],
        tools: &[Value],
        may_call: bool,
        on_text: &mut dyn FnMut(&str),
    ) -> Result<Reply, ModelError> {
        self.complete(&request::chat(messages, tools, may_call), on_text)
    }

    pub(crate) fn stop_if_cancelled(&self) -> Result<(), ModelError> {
        if self.cancel.load(Ordering::Relaxed) { Err(ModelError::Cancelled) } else { Ok(()) }
    }

    fn complete(&self, body: &Value, on_text: &mut dyn FnMut(&str)) -> Result<Reply, ModelError> {
        let _place = self.gate.enter(self.endpoint.max_concurrent, &self.cancel)?;
        let mut retries = 0;
        loop {
            self.gate.wait_for_quiet(&self.endpoint, &self.cancel)?;
            let quirks = self.gate.quirks(&self.endpoint);
            let mut has_spoken = false;
            let outcome =
                self.attempt(&request::adapt(body, &self.endpoint, &quirks), &mut |text| {
                    has_spoken = true;
                    on_text(text);
                });
            let failure = match outcome {
                Ok(reply) => return reply.whole(&self.endpoint),
                Err(failure) => failure,
            };
            self.stop_if_cancelled()?;
            let (cause, asked_wait) = match failure {
                Failure::Final(error) => return Err(error),
                Failure::Rejected { cause, body: said } => {
                    let quirk = Quirk::named_in(&said, body, &quirks);
                    self.gate.learn(&self.endpoint, quirk.ok_or(ModelError::Answer(cause))?);
                    continue;
                }
                Failure::Passing { cause, wait } => (cause, wait),
            };
            let give_up = |why: &str| Err(ModelError::Endpoint(format!("{cause}{why}")));
            if let Some(wait) = asked_wait.filter(|wait| *wait > LONGEST_WAIT) {
                return give_up(&format!(" (it asks for a wait of {} s)", wait.as_secs()));
            }
            // A second try would repeat words that the user has read already.
            if (has_spoken && body["stream"] == true) || self.endpoint.retries == 0 {
                return give_up("");
            }
            if retries == self.endpoint.retries {
                return give_up(&format!(" (tried {} times)", retries + 1));
            }
            let backoff = FIRST_BACKOFF.mul_f64(2f64.powi(retries.min(6) as i32));
            let backoff = backoff.mul_f64(0.75 + fastrand::f64() / 2.0);
            self.gate.keep_quiet(&self.endpoint, asked_wait.unwrap_or(backoff));
            retries += 1;
        }
    }

    fn attempt(&self, body: &Value, on_text: &mut dyn FnMut(&str)) -> Result<Reply, Failure> {
        let endpoint = &self.endpoint;
        let mut request = self.agent.post(&endpoint.url).content_type("application/json");
        if let Some(key) = &endpoint.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        self.usage.lock().requests += 1;
        let sent = request.send(body.to_string());
        let mut response = sent.map_err(|error| Failure::of_transport(endpoint, error))?;
        if !response.status().is_success() {
            return Err(Failure::of_status(endpoint, &mut response));
        }
        // Some servers stream or not as they like, whatever was asked.
        let is_stream = response.body().mime_type() == Some("text/event-stream");
        let reader = response.body_mut().with_config().limit(MAX_REPLY_BYTES).reader();
        let mut reply = Reply::default();
        let mut sieve = Sieve::new(endpoint.secrets());
        let mut text = String::new();
        let mut show = |shown: String| {
            if !shown.is_empty() {
                text.push_str(&shown);
                on_text(&shown);
            }
        };
        let on_piece = &mut |piece: &str| show(sieve.pass(piece));
        let read = match is_stream {
            true => reply.read_stream(BufReader::new(reader), on_piece),
            false => reply.read_whole(reader, on_piece),
        };
        show(sieve.end());
        reply.text = after_unopened_thoughts(&text).to_owned();
        for ToolCall { name, arguments, .. } in &mut reply.calls {
            (*name, *arguments) = (sieve.hide(name), sieve.hide(arguments));
        }
        let mut usage = self.usage.lock();
        let (prompt, completion) = reply.tokens.unwrap_or_default();
        usage.prompt_tokens = usage.prompt_tokens.saturating_add(prompt);
        usage.completion_tokens = usage.completion_tokens.saturating_add(completion);
        usage.uncounted += u64::from(reply.tokens.is_none());
        read.map(|()| reply).map_err(|flaw| Failure::of_flaw(endpoint, flaw))
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.cached += other.cached;
        self.prompt_tokens += other.prompt_tokens;
        self.completion_tokens += other.completion_tokens;
        self.uncounted += other.uncounted;
    }
}
