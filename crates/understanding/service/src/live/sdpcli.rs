//! A client of a real SDPCLI server.

use std::thread;
use std::time::Duration;

use anyhow::anyhow;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Request, Uri};

use crate::{Error, Result};

/// Less than the ten seconds that pysdp's client gives us.
const REQUEST_TIME: Duration = Duration::from_secs(8);
/// SDPCLI ends a job just before it changes its state.
const CONFLICT_PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Sdpcli {
    /// Without a slash at the end.
    url: String,
    agent: Agent,
}

/// A reply as it came.
pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

#[derive(Deserialize)]
pub(super) struct RemoteJob {
    pub status: String,
    pub phase: Option<String>,
    #[serde(default)]
    pub progress: f64,
    pub error: Option<String>,
    #[serde(default)]
    pub result: Value,
}

impl Sdpcli {
    pub fn new(url: &str) -> Result<Self> {
        let is_fit = |uri: Uri| uri.scheme_str() == Some("http") && uri.host().is_some();
        // Messages quote the address, so it may have no place for a key.
        if url.contains(['@', '?', '#']) || !url.parse().is_ok_and(is_fit) {
            let cause = "SDPCLI's address must be a plain URL such as http://localhost:5000";
            return Err(Error::Invalid(cause.to_owned()));
        }
        let config = Agent::config_builder()
            .timeout_global(Some(REQUEST_TIME))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None);
        Ok(Self { url: url.trim_end_matches('/').to_owned(), agent: config.build().into() })
    }

    /// `route` follows `/api/`, and is already encoded for a URL.
    pub fn forward(&self, method: &str, route: &str, body: &[u8]) -> Result<Reply> {
        let request = Request::builder().method(method).uri(format!("{}/api/{route}", self.url));
        let unfit = |error| Error::Invalid(format!("cannot ask SDPCLI for {route}: {error}"));
        let response = if method == "POST" {
            // Windows' HTTP stack refuses a POST without a body.
            let body = if body.is_empty() { b"{}" } else { body };
            let request = request.header("Content-Type", "application/json").body(body);
            self.agent.run(request.map_err(unfit)?)
        } else {
            self.agent.run(request.body(()).map_err(unfit)?)
        };
        let reply = response.and_then(|mut response| {
            let body = response.body_mut().read_to_vec()?;
            Ok(Reply { status: response.status().as_u16(), body })
        });
        reply.map_err(|cause| {
            Error::Unavailable(format!("SDPCLI at {} does not answer: {cause}", self.url))
        })
    }

    pub(super) fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.data(route, self.forward("GET", route, &[])?)
    }

    pub(super) fn post<T: DeserializeOwned>(&self, route: &str, body: &Value) -> Result<T> {
        let post = || self.forward("POST", route, body.to_string().as_bytes());
        let mut reply = post()?;
        if reply.status == 409 {
            thread::sleep(CONFLICT_PAUSE);
            reply = post()?;
        }
        self.data(route, reply)
    }

    fn data<T: DeserializeOwned>(&self, route: &str, reply: Reply) -> Result<T> {
        let text = reply.body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&reply.body);
        let mut envelope: serde_json::Map<String, Value> =
            serde_json::from_slice(text).unwrap_or_default();
        let cause = match envelope.get("error").and_then(Value::as_str) {
            Some(error) => error.to_owned(),
            None => format!("SDPCLI answered /api/{route} with status {}", reply.status),
        };
        match reply.status {
            200..300 => serde_json::from_value(envelope.remove("data").unwrap_or_default())
                .map_err(|cause| {
                    let url = &self.url;
                    anyhow!("{url} did not answer /api/{route} as SDPCLI does: {cause}").into()
                }),
            400 => Err(Error::Invalid(cause)),
            404 => Err(Error::NotFound(cause)),
            409 => Err(Error::Conflict(cause)),
            _ => Err(anyhow!(cause).into()),
        }
    }
}
