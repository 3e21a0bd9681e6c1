//! What every request is given.

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr};
use std::ops::Deref;
use std::sync::Arc;

use drawscope_service::Service;
use tokio_util::sync::CancellationToken;

use crate::error::ApiResult;

#[derive(Clone)]
pub struct Options {
    pub host: IpAddr,
    /// 0 takes any free port.
    pub port: u16,
    /// On loopback, one is made up if this is absent. Any other address needs it.
    pub token: Option<String>,
    /// Names by which the server may be reached, beside `localhost` and its addresses.
    pub allowed_hosts: Vec<String>,
    /// The program, with its arguments, that a request may launch without the token.
    pub program: Vec<OsString>,
    /// The program, with its arguments, that draws the built-in scene.
    pub demo_program: Vec<OsString>,
    /// The address of an SDPCLI server to capture with.
    pub sdpcli: Option<String>,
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
        }
    }
}

#[derive(Clone)]
pub struct AppState(pub Arc<Shared>);

pub struct Shared {
    pub service: Arc<Service>,
    /// With the port that was really bound.
    pub options: Options,
    pub token: String,
    /// Ends the replies that would otherwise never end.
    pub stopping: CancellationToken,
}

impl AppState {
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
