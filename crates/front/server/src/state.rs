//! What every request is given.

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr};
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use drawscope_service::Service;
use drawscope_service::live::{Live, LiveOptions, Programs, Sdpcli};
use drawscope_service::settings::Settings;
use tokio_util::sync::CancellationToken;

use crate::error::ApiResult;

#[derive(Clone)]
pub struct Options {
    pub host: IpAddr,
    /// 0 takes any free port.
    pub port: u16,
    /// One is made up if this is absent, unless other machines can reach the server.
    pub token: Option<String>,
    /// Names by which the server may be reached, beside `localhost` and its addresses.
    pub allowed_hosts: Vec<String>,
    /// The program, with its arguments, that a request may launch without the token.
    pub program: Vec<OsString>,
    /// The program, with its arguments, that draws the built-in scene.
    pub demo_program: Vec<OsString>,
    /// The address of an SDPCLI server to capture with.
    pub sdpcli: Option<String>,
    /// What the other fields were read from, and the rest.
    pub settings: Settings,
    pub ui: crate::ui::UiFiles,
    /// For a live capture whose request gives no time.
    pub measure_for: Option<Duration>,
    /// Opens an Android device's counter gate for as long as an app is launched there.
    pub opens_counter_gate: bool,
    /// Offers the MCP tools that start programs and try shaders.
    pub mcp_may_launch: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            host: Ipv4Addr::LOCALHOST.into(),
            port: 8000,
            token: None,
            allowed_hosts: Vec::new(),
            program: Vec::new(),
            demo_program: Vec::new(),
            sdpcli: None,
            settings: Settings::default(),
            ui: &[],
            measure_for: None,
            opens_counter_gate: false,
            mcp_may_launch: false,
        }
    }
}

impl Options {
    /// Whether other machines can reach the server: directly, or through a proxy with a name.
    pub(crate) fn is_exposed(&self) -> bool {
        !self.host.is_loopback() || !self.allowed_hosts.is_empty()
    }

    pub(crate) fn live(&self, service: &Arc<Service>) -> anyhow::Result<Arc<Live>> {
        let options = LiveOptions {
            programs: Programs { demo: self.demo_program.clone(), named: self.program.clone() },
            measure_for: self.measure_for,
            opens_counter_gate: self.opens_counter_gate,
            sdpcli: self.sdpcli.as_deref().map(Sdpcli::new).transpose()?,
        };
        Ok(Arc::new(Live::new(service.clone(), options)))
    }
}

#[derive(Clone)]
pub struct AppState(pub Arc<Shared>);

pub struct Shared {
    pub service: Arc<Service>,
    pub live: Arc<Live>,
    /// With the port that was really bound.
    pub options: Options,
    pub token: String,
    /// Ends the replies that would otherwise never end.
    pub stopping: CancellationToken,
}

impl AppState {
    /// For routes that are called inside this process. Nothing is bound, so no token applies.
    pub(crate) fn unbound(service: Arc<Service>, options: Options) -> anyhow::Result<Self> {
        let (live, stopping) = (options.live(&service)?, CancellationToken::new());
        Ok(Self(Arc::new(Shared { service, live, options, token: String::new(), stopping })))
    }

    /// Runs an operation where it may block. A panic in it fails only this request.
    pub async fn run<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&Arc<Service>) -> drawscope_service::Result<T> + Send + 'static,
    ) -> ApiResult<T> {
        let service = self.service.clone();
        let outcome = tokio::task::spawn_blocking(move || operation(&service)).await;
        Ok(outcome.map_err(anyhow::Error::from)??)
    }
}

impl Deref for AppState {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}
