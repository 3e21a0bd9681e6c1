//! Names what went wrong with one attempt, and whether another is worth making.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderMap, Response};
use ureq::{Body, Error, Timeout};

use super::Endpoint;
use super::reply::{Flaw, error_message};
use crate::ModelError;

const MAX_ERROR_BYTES: u64 = 64 << 10;

pub enum Failure {
    Final(ModelError),
    /// It may work later. `wait` is what the server asked for.
    Passing {
        cause: String,
        wait: Option<Duration>,
    },
    /// The server will not take this request; `body` may name the parameter to blame.
    Rejected {
        cause: String,
        body: String,
    },
}

impl Failure {
    pub fn of_status(endpoint: &Endpoint, response: &mut Response<Body>) -> Self {
        let (role, url, status) = (endpoint.role, endpoint.shown_url(), response.status());
        let body = response.body_mut().with_config().limit(MAX_ERROR_BYTES).lossy_utf8(true);
        let body = body.read_to_string().unwrap_or_default();
        let said = endpoint.quote(&error_message(&body));
        let cause = format!("{url} answered {status}: {said}");
        let advise =
            |advice: String| lasting(format!("{url} answered {status}: {advice}. It said: {said}"));
        match status.as_u16() {
            300..400 => advise(format!("redirects are not followed, so check {role}_endpoint")),
            401 | 403 if endpoint.key.is_none() => advise(format!("it needs a key in {role}_key")),
            401 | 403 => advise(format!("it refuses the key in {role}_key")),
            404 | 405 => advise(format!("check {role}_endpoint and {role}_model")),
            400 | 413 | 422 => Self::Rejected { cause, body },
            429 if body.contains("insufficient_quota") => lasting(cause),
            408 | 429 | 500 | 502..=504 | 529 => {
                Self::Passing { cause, wait: retry_after(response.headers()) }
            }
            _ => lasting(cause),
        }
    }

    pub fn of_transport(endpoint: &Endpoint, error: Error) -> Self {
        let (role, url) = (endpoint.role, endpoint.shown_url());
        let unreachable = |cause: &dyn std::fmt::Display| {
            let cause = endpoint.quote(&cause.to_string());
            lasting(format!("cannot reach {url}: {cause}. Check {role}_endpoint"))
        };
        match error {
            Error::Timeout(Timeout::Connect | Timeout::Resolve) => unreachable(&"no connection"),
            Error::Timeout(_) => lasting(format!(
                "{url} timed out: {role}_timeout allows a silence of {} s",
                endpoint.timeout.as_secs_f64()
            )),
            Error::BodyExceedsLimit(bytes) => {
                lasting(format!("the answer from {url} is over the limit of {} MiB", bytes >> 20))
            }
            Error::Io(cause) if is_broken(cause.kind()) => Self::of_flaw(endpoint, Flaw::CutOff),
            Error::Io(cause) => unreachable(&cause),
            cause => unreachable(&cause),
        }
    }

    pub fn of_flaw(endpoint: &Endpoint, flaw: Flaw) -> Self {
        let (role, url) = (endpoint.role, endpoint.shown_url());
        let passing = |cause| Self::Passing { cause, wait: None };
        match flaw {
            Flaw::Io(cause) if cause.kind() != ErrorKind::InvalidData => {
                Self::of_transport(endpoint, cause.into())
            }
            Flaw::Io(_) | Flaw::CutOff => {
                passing(format!("the answer from {url} was cut off before its end"))
            }
            Flaw::Foreign(text) => lasting(format!(
                "the answer from {url} is malformed, or no chat completion: check \
                 {role}_endpoint. It was: {}",
                endpoint.quote(&text)
            )),
            Flaw::Error(said) => {
                let cause = format!("{url} reported an error: {}", endpoint.quote(&said));
                Self::Final(ModelError::Answer(cause))
            }
        }
    }
}

fn lasting(cause: String) -> Failure {
    Failure::Final(ModelError::Endpoint(cause))
}

fn is_broken(kind: ErrorKind) -> bool {
    use ErrorKind::*;
    matches!(kind, UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe)
}

/// Seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}
