//! The two ways in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use drawscope_service::Service;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::Mcp;
use crate::extract::MAX_BODY_BYTES;
use crate::state::{AppState, Options};

/// How long jobs may take to end once the client has gone.
const PATIENCE: Duration = Duration::from_secs(10);

/// Streamable HTTP without sessions, since no tool keeps anything for one client.
pub fn routes(state: &AppState) -> Router<AppState> {
    let config = StreamableHttpServerConfig::default()
        // The guard in front of this checks Host and Origin, and knows --allow-host.
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BODY_BYTES)
        .with_cancellation_token(state.stopping.child_token());
    let mcp = Mcp::new(state);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(mcp.clone()), sessions, config);
    Router::new().route_service("/mcp", service.clone()).route_service("/mcp/", service)
}

/// Returns once standard input ends or `stop` is set.
pub fn serve_stdio(service: Arc<Service>, options: Options, stop: &AtomicBool) -> Result<()> {
    let state = AppState::unbound(service, options)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = async {
        match Mcp::new(&state).serve(rmcp::transport::stdio()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            begun => {
                Ok(begun.context("standard input is no MCP client")?.waiting().await.map(drop)?)
            }
        }
    };
    let stopped = async {
        while !stop.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = served => outcome,
            () = stopped => Ok(()),
        }
    });
    state.live.close();
    state.service.stop_jobs(PATIENCE);
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    outcome
}
