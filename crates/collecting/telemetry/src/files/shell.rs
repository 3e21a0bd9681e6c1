//! Files of another machine, through one long-lived shell.
//!
//! Only the shell's own commands are used: on a phone, starting a program for each sample would
//! cost more than what is being measured.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::Text;
use crate::lock;

const PATIENCE: Duration = Duration::from_secs(10);
const BEGIN: &str = "#begin";
const END: &str = "#end";

/// A reply is written whole, since each write is a packet. For each file it has a line that says
/// `+` (read), `!` (unreadable) or `?` (absent), and then its lines, each after a `|`. Reading stops
/// at the `intr` line of `/proc/stat`, which is thousands of bytes that a shell reads one by one.
const FUNCTIONS: &str = r##"n='
'
say() { o="$n#begin$1$n#end"; if [ -n "$KSH_VERSION" ]; then print -r -- "$o"; else printf '%s\n' "$o"; fi; }
lines() { l=; while IFS= read -r l || [ -n "$l" ]; do case $l in 'intr '*) break;; esac; t="$t$n|$l"; l=; done; return 0; }
files() { o=; for f in "$@"; do t=; if [ ! -e "$f" ]; then o="$o$n?"; elif { lines <"$f"; } 2>/dev/null; then o="$o$n+$t"; else o="$o$n!"; fi; done; say "$o"; }
names() { o=; for f in "$1"/*; do if [ "$f" != "$1/*" ]; then o="$o$n|${f##*/}"; fi; done; say "$o"; }
"##;

pub struct Shell {
    conversation: Mutex<Conversation>,
    /// Apart from the conversation, so that asking never waits for a reply.
    lost: Mutex<Option<String>>,
}

struct Conversation {
    process: Child,
    input: ChildStdin,
    replies: Receiver<Vec<String>>,
    /// Repeated commands, and the numbers of the functions that stand for them.
    shorthands: HashMap<String, usize>,
}

impl Shell {
    pub fn new(mut process: Child) -> Result<Self, String> {
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (input, output) = pipes.ok_or("the shell's input and output are not pipes")?;
        let (sender, replies) = mpsc::channel();
        let conversation = Conversation { process, input, replies, shorthands: HashMap::new() };
        let listen = move || {
            let mut reply = Vec::new();
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                match String::from_utf8_lossy(&line).trim_end_matches('\r') {
                    // What came before is a greeting, or a warning of the shell's own.
                    BEGIN => reply.clear(),
                    END => drop(sender.send(std::mem::take(&mut reply))),
                    line => reply.push(line.to_owned()),
                }
            }
        };
        let listening = thread::Builder::new().name("telemetry-shell".to_owned()).spawn(listen);
        listening.map_err(|cause| format!("cannot start a thread: {cause}"))?;
        let shell = Self { conversation: Mutex::new(conversation), lost: Mutex::default() };
        shell.ask(format!("{FUNCTIONS}say ''"), false)?;
        Ok(shell)
    }

    pub fn lost(&self) -> Option<String> {
        lock(&self.lost).clone()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let reply = command("names", &[folder]).and_then(|command| self.ask(command, false));
        reply.iter().flatten().filter_map(|it| Some(it.strip_prefix('|')?.to_owned())).collect()
    }

    pub fn read(&self, paths: &[&str], is_repeated: bool) -> Vec<Text> {
        let reply = command("files", paths).and_then(|command| self.ask(command, is_repeated));
        let texts = reply.and_then(|reply| {
            let files: Vec<_> = reply.chunk_by(|_, next| next.starts_with('|')).collect();
            if files.len() != paths.len() {
                return Err("the device's shell gave a reply that makes no sense".to_owned());
            }
            Ok(files.into_iter().zip(paths).map(|(lines, path)| text(lines, path)).collect())
        });
        texts.unwrap_or_else(|reason| vec![Err(reason); paths.len()])
    }

    fn ask(&self, command: String, is_repeated: bool) -> Result<Vec<String>, String> {
        let mut conversation = lock(&self.conversation);
        if let Some(reason) = self.lost() {
            return Err(reason);
        }
        let command = if is_repeated { conversation.shorten(command) } else { command };
        conversation.exchange(command).map_err(|it| lock(&self.lost).insert(it.to_owned()).clone())
    }
}

impl Conversation {
    fn shorten(&mut self, command: String) -> String {
        if let Some(number) = self.shorthands.get(&command) {
            return format!("poll{number}");
        }
        let number = self.shorthands.len();
        let definition = format!("poll{number}() {{ {command}; }}; poll{number}");
        self.shorthands.insert(command, number);
        definition
    }

    fn exchange(&mut self, command: String) -> Result<Vec<String>, &'static str> {
        const ENDED: &str = "the connection to the device has ended";
        let asked = Instant::now();
        self.input.write_all((command + "\n").as_bytes()).map_err(|_| ENDED)?;
        let reply = self.replies.recv_timeout(PATIENCE.saturating_sub(asked.elapsed()));
        reply.map_err(|cause| match cause {
            RecvTimeoutError::Timeout => "the device has not answered for 10 seconds",
            RecvTimeoutError::Disconnected => ENDED,
        })
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn command(function: &str, paths: &[&str]) -> Result<String, String> {
    let words = shlex::try_join(paths.iter().copied()).map_err(|cause| cause.to_string())?;
    Ok(format!("{function} {words}"))
}

fn text(lines: &[String], path: &str) -> Text {
    match lines[0].as_str() {
        "+" => {
            let lines: Vec<_> = lines[1..].iter().map(|line| &line[1..]).collect();
            Ok(lines.join("\n").trim_ascii().to_owned())
        }
        "?" => Err(format!("there is no {path}, or the device hides it from its shell")),
        _ => Err(format!("the device's shell may not read {path}")),
    }
}
