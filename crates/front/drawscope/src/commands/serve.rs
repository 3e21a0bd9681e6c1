//! `drawscope serve`

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context as _, Result};
use drawscope_server::{Options, Server};
use drawscope_service::record::catch_interrupts;
use serde::Serialize;

use crate::Status;
use crate::context::Context;
use crate::hidden::DEMO_APP;

/// Serve the web UI, the HTTP API and MCP
#[derive(clap::Args, Default)]
pub struct Args {
    /// The port; 0 takes any free one [default: 8000]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on; any but a loopback one needs a token [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    host: Option<IpAddr>,
    /// The secret that lets a request start programs; other users can read a flag, so prefer
    /// $DRAWSCOPE_TOKEN [default: a new one, which is printed]
    #[arg(long)]
    token: Option<String>,
    /// A name by which the server may be reached, beside "localhost"
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Capture through this SDPCLI server instead of drawscope's own layers
    #[arg(long, value_name = "URL")]
    sdpcli: Option<String>,
    /// The most time to spend measuring a live capture, unless its request says [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = super::record::seconds)]
    measure_for: Option<std::time::Duration>,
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
    let own_program = env::current_exe().context("cannot find drawscope's own program file")?;
    let defaults = Options::default();
    let options = Options {
        host: args.host.unwrap_or(defaults.host),
        port: args.port.unwrap_or(defaults.port),
        token: args.token.or_else(|| env::var("DRAWSCOPE_TOKEN").ok()),
        allowed_hosts: args.allow_host,
        program: args.program,
        demo_program: vec![own_program.into(), DEMO_APP.into()],
        measure_for: args.measure_for,
        sdpcli: args.sdpcli,
        ui: include!(concat!(env!("OUT_DIR"), "/ui_files.rs")),
    };
    let is_token_new = options.token.is_none();
    let stop = catch_interrupts()?;
    let server = Server::bind(Arc::new(context.service()?), options)?;
    let token = is_token_new.then(|| server.token().to_owned());
    context.print(&Serving { url: server.url(), token }, describe)?;
    server.run(&stop)?;
    Ok(Status::Fine)
}

fn describe(Serving { url, token }: &Serving) -> String {
    let sign_in =
        |token| format!("To launch programs from the browser, open {url}/?token={token}\n");
    format!("Serving {url}\n{}", token.as_ref().map(sign_in).unwrap_or_default())
}
