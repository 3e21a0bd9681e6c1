//! `drawscope serve`

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use anyhow::{Context as _, Result};
use drawscope_server::{Options, Server};
use drawscope_service::record::catch_interrupts;
use drawscope_service::{SnapshotId, Update};
use serde::Serialize;

use crate::Status;
use crate::context::{Context, settings};
use crate::hidden::DEMO_APP;

/// Serve the web UI, the HTTP API and MCP
#[derive(clap::Args, Default)]
pub struct Args {
    /// The port; 0 takes any free one [default: 8000]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on; any but a loopback one needs a token [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    host: Option<String>,
    /// The secret that lets a request start programs; other users can read a flag, so prefer
    /// $DRAWSCOPE_TOKEN [default: a new one, which is printed]
    #[arg(long)]
    token: Option<String>,
    /// A name by which the server may be reached, beside "localhost"; every request then needs the token
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Capture through this SDPCLI server instead of drawscope's own layers
    #[arg(long, value_name = "URL")]
    sdpcli: Option<String>,
    /// The most time to spend measuring a live capture, unless its request says [default: up to 30]
    #[arg(long, value_name = "SECONDS", value_parser = super::record::seconds)]
    measure_for: Option<std::time::Duration>,
    /// Let every app on an Android device read the GPU's counters while one is launched there
    #[arg(long)]
    open_counter_gate: bool,
    /// Add the MCP tools that launch a program, capture it and try shaders
    #[arg(long)]
    mcp_allow_launch: bool,
    /// Serve nothing: write the OpenAPI document to this file
    #[arg(long, value_name = "FILE")]
    write_openapi: Option<PathBuf>,
    /// The program that a request may launch without the token
    #[arg(last = true, value_name = "APP ARGS")]
    program: Vec<OsString>,
}

#[derive(Serialize)]
struct Serving {
    url: String,
    /// Absent when the user chose it.
    token: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    if let Some(file) = &args.write_openapi {
        let written = fs::write(file, drawscope_server::openapi_document());
        written.with_context(|| format!("cannot write {}", file.display()))?;
        return Ok(Status::Fine);
    }
    let options = options(args)?;
    let is_token_new = options.token.is_none();
    let stop = catch_interrupts()?;
    let server = Server::bind(Arc::new(context.service()?), options)?;
    context.print(&Serving::of(&server, is_token_new), describe)?;
    server.run(&stop)?;
    Ok(Status::Fine)
}

/// Serves with the user's settings, on another port if theirs is taken, and opens a browser on a
/// snapshot. Stdout is left to the caller.
pub fn show_in_browser(snapshot: SnapshotId, stop: &AtomicBool, context: &Context) -> Result<()> {
    let (options, service) = (options(Args::default())?, Arc::new(context.service()?));
    let is_token_new = options.token.is_none();
    let server = Server::bind(service.clone(), options.clone())
        .or_else(|_| Server::bind(service, Options { port: 0, ..options }))?;
    let note = |text: &str| context.progress()(Update::Note(text));
    note(&format!("\n{}Press Ctrl+C to stop.", describe(&Serving::of(&server, is_token_new))));
    // Without the token, which other users could read in the browser's arguments.
    if let Err(cause) = open::that_detached(format!("{}/captures/{snapshot}", server.url())) {
        note(&format!("note: no browser could be opened: {cause}"));
    }
    server.run(stop)
}

pub fn demo_program() -> Result<Vec<OsString>> {
    let own_program = env::current_exe().context("cannot find drawscope's own program file")?;
    Ok(vec![own_program.into(), DEMO_APP.into()])
}

fn options(args: Args) -> Result<Options> {
    let flags = [
        ("host", args.host),
        ("port", args.port.map(|port| port.to_string())),
        ("token", args.token),
        ("allowed_hosts", Some(args.allow_host.join(","))),
        ("sdpcli_url", args.sdpcli),
    ];
    let settings =
        settings(flags.into_iter().filter_map(|(name, it)| Some((name, it?))).collect())?;
    let defaults = Options::default();
    let text = |name| settings.text(name).map(str::to_owned);
    let hosts = settings.text("allowed_hosts").into_iter().flat_map(|names| names.split(','));
    Ok(Options {
        host: match settings.text("host") {
            Some("localhost") => defaults.host,
            _ => settings.parsed("host")?.unwrap_or(defaults.host),
        },
        port: settings.parsed("port")?.unwrap_or(defaults.port),
        token: text("token"),
        allowed_hosts: hosts.map(|name| name.trim().to_owned()).collect(),
        program: args.program,
        demo_program: demo_program()?,
        measure_for: args.measure_for,
        opens_counter_gate: args.open_counter_gate,
        mcp_may_launch: args.mcp_allow_launch,
        sdpcli: text("sdpcli_url"),
        ui: include!(concat!(env!("OUT_DIR"), "/ui_files.rs")),
        settings,
    })
}

impl Serving {
    fn of(server: &Server, is_token_new: bool) -> Self {
        Self { url: server.url(), token: is_token_new.then(|| server.token().to_owned()) }
    }
}

fn describe(Serving { url, token }: &Serving) -> String {
    let sign_in =
        |token| format!("To launch programs from the browser, open {url}/?token={token}\n");
    format!("Serving {url}\n{}", token.as_ref().map(sign_in).unwrap_or_default())
}
