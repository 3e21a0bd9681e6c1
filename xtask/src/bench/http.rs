//! Starts the server, and times requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const RUNS: usize = 21;

pub struct Server {
    process: Child,
    address: String,
}

impl Server {
    pub fn start(mut drawscope: Command) -> Result<Self> {
        let process = drawscope.args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn()?;
        let mut server = Self { process, address: String::new() };
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().context("no output")?)
            .read_line(&mut line)?;
        let address = line.trim().strip_prefix("Serving http://");
        server.address = address.context("the server did not start")?.to_owned();
        Ok(server)
    }

    /// Fails on an empty list, which would be quick for the wrong reason.
    pub fn get(&self, route: &str) -> Result<()> {
        let reply = self.request("GET", route, "")?;
        let may_be_empty = route == "jobs" || route.starts_with("data/findings");
        ensure!(may_be_empty || !reply.contains("\"data\":[]"), "{route} gave nothing");
        Ok(())
    }

    /// Returns the reply's `data`.
    pub fn send(&self, method: &str, route: &str, body: &Value) -> Result<Value> {
        let reply = self.request(method, route, &body.to_string())?;
        let (_, body) = reply.split_once("\r\n\r\n").context("the reply has no body")?;
        Ok(serde_json::from_str::<Value>(body)?["data"].take())
    }

    /// On a connection of its own, to the last byte.
    fn request(&self, method: &str, route: &str, body: &str) -> Result<String> {
        let mut stream = TcpStream::connect(&self.address)?;
        let request = format!(
            "{method} /api/{route} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        ensure!(reply.starts_with("HTTP/1.1 20"), "{route} gave {reply}");
        Ok(reply)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    work().map(|()| started.elapsed().as_secs_f64() * 1e3)
}

pub fn median(work: impl Fn() -> Result<()>) -> Result<f64> {
    let mut times = (0..RUNS).map(|_| milliseconds(&work)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}
