//! Where a model is, and how to talk to it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::address;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A reply that trickles on for this many time-outs is ended.
const TIMEOUTS_IN_ALL: u32 = 10;
const MAX_QUOTED_CHARS: usize = 300;

/// Not `Debug`, since it holds a key.
#[derive(Clone)]
pub struct Endpoint {
    /// What its settings' names begin with, for messages: `llm`, `vlm` or `chat`.
    pub role: &'static str,
    /// As [`address::complete`] gives it.
    pub url: String,
    pub key: Option<String>,
    pub model: String,
    /// The longest silence.
    pub timeout: Duration,
    pub max_tokens: u32,
    pub max_concurrent: usize,
    pub retries: u32,
}

impl Endpoint {
    /// Without the places where some services take their key.
    pub fn shown_url(&self) -> String {
        address::shown(&self.url)
    }

    pub(super) fn secrets(&self) -> Vec<String> {
        self.key.iter().cloned().chain(address::secrets(&self.url)).collect()
    }

    /// A server's words on one short line. Some quote the key that they refuse.
    pub(super) fn quote(&self, text: &str) -> String {
        let text = address::hide(text, &self.secrets());
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_QUOTED_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None if line.is_empty() => "(nothing)".to_owned(),
            None => line,
        }
    }

    pub(super) fn agent(&self) -> Agent {
        #[allow(deprecated, reason = "its successor, aws-lc, takes minutes to build")]
        let crypto = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(crypto));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            // Nothing goes anywhere but to the address that the user gave.
            .max_redirects(0)
            .user_agent(concat!("drawscope/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(self.timeout))
            .timeout_per_write(Some(self.timeout))
            .timeout_recv_body(Some(self.timeout * TIMEOUTS_IN_ALL));
        // A model on this machine is chosen so that nothing leaves it, by a proxy either.
        if self.is_local() { config.proxy(None) } else { config }.build().into()
    }

    fn is_local(&self) -> bool {
        let uri = self.uri();
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
    }

    fn uri(&self) -> Uri {
        self.url.parse().unwrap_or_default()
    }
}
