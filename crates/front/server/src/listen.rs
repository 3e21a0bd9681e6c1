//! Binds the address and serves until told to stop.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use axum::serve::ListenerExt;
use drawscope_service::Service;
use drawscope_service::logs::LogLevel;
use drawscope_service::watch::Watcher;
use tokio_util::sync::CancellationToken;

use crate::routes;
use crate::state::{AppState, Options, Shared};

/// How long jobs and replies may take to end once the server is told to stop.
const PATIENCE: Duration = Duration::from_secs(10);
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

pub struct Server {
    listeners: Vec<TcpListener>,
    state: AppState,
    watcher: Watcher,
}

impl Server {
    /// Connections wait from here until [`run`](Self::run).
    pub fn bind(service: Arc<Service>, mut options: Options) -> Result<Self> {
        let token = token(&options)?;
        let secrets = options.settings.secrets().into_iter().chain([token.clone()]).collect();
        service.logs().configure(options.settings.log_level()?, secrets);
        service.use_models(options.settings.clone());
        let archive_dir = Path::new(options.settings.text("sdp_dir").unwrap_or_default());
        let watcher = Watcher::new(service.clone(), archive_dir)?;
        let address = SocketAddr::new(options.host, options.port);
        let mut listeners = vec![TcpListener::bind(address).with_context(|| {
            format!("cannot listen on {address} (--port names another port, and 0 any free one)")
        })?];
        options.port = listeners[0].local_addr()?.port();
        // "localhost" may resolve to either, and not every machine has the second.
        if options.host == Ipv4Addr::LOCALHOST {
            listeners.extend(TcpListener::bind((Ipv6Addr::LOCALHOST, options.port)));
        }
        let live = options.live(&service)?;
        let shared = Shared { service, live, options, token, stopping: CancellationToken::new() };
        Ok(Self { listeners, watcher, state: AppState(Arc::new(shared)) })
    }

    /// Where this machine reaches it, with no slash at the end.
    pub fn url(&self) -> String {
        let host = match self.state.options.host {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        format!("http://{}", SocketAddr::new(host, self.state.options.port))
    }

    pub fn token(&self) -> &str {
        &self.state.token
    }

    /// Returns once `stop` is set and the jobs have ended.
    pub fn run(self, stop: &AtomicBool) -> Result<()> {
        self.state.service.logs().write(LogLevel::Info, &format!("serving {}", self.url()));
        let Self { listeners, state, mut watcher } = self;
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let entered = runtime.enter();
        let router = routes::router(&state);
        let mut servers = Vec::new();
        for listener in listeners {
            listener.set_nonblocking(true)?;
            // Otherwise the end of a reply waits for the client to acknowledge its start.
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            let stopped = state.stopping.clone().cancelled_owned();
            let server = axum::serve(listener, router.clone()).with_graceful_shutdown(stopped);
            servers.push(runtime.spawn(server.into_future()));
        }
        let stopping = state.stopping.clone();
        thread::Builder::new().name("watcher".to_owned()).spawn(move || {
            while !stopping.is_cancelled() {
                watcher.look();
                thread::sleep(WATCH_INTERVAL);
            }
        })?;
        while !stop.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(50));
        }
        state.stopping.cancel();
        state.live.close();
        state.service.stop_jobs(PATIENCE);
        let ended = futures_util::future::join_all(servers);
        let _ = runtime.block_on(tokio::time::timeout(PATIENCE, ended));
        drop(entered);
        runtime.shutdown_timeout(Duration::from_secs(1));
        Ok(())
    }
}

fn token(options: &Options) -> Result<String> {
    let Some(token) = &options.token else {
        ensure!(
            !options.is_exposed(),
            "other machines could reach this server, so it needs a token: set DRAWSCOPE_TOKEN"
        );
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| anyhow!("cannot make a token: {cause}"))?;
        return Ok(format!("{:032x}", u128::from_le_bytes(bytes)));
    };
    // These pass unchanged through a header, a cookie and an address.
    let is_plain = token.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._~".contains(&it));
    ensure!(
        is_plain && !token.is_empty(),
        "the token may hold only letters, digits and the characters - . _ ~"
    );
    Ok(token.clone())
}
