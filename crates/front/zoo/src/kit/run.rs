//! One run's options, and the lines that it prints.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};

/// The frame that the tests capture, and so the one in which a case misbehaves.
pub const CAPTURED_FRAME: u32 = 3;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 5)]
    pub frames: u32,
    /// Run the validation layer, with synchronization checks, below any layer in the environment.
    #[arg(long)]
    pub validate: bool,
    /// Append the output to this file, which stays locked until the program ends.
    #[arg(long)]
    pub log: Option<PathBuf>,
    /// The `host_killed` case stops in the middle of frame 3 until this file exists.
    #[arg(long)]
    pub gate: Option<PathBuf>,
    /// For `dispatch_load`: the dispatches of a frame.
    #[arg(long, default_value_t = 100)]
    pub dispatches: u32,
    /// For `draw_load`: the draws of a frame.
    #[arg(long, default_value_t = 100)]
    pub draws: u32,
    /// For `draw_load`: the stand-in layer keeps the draws from the driver.
    #[arg(long)]
    pub drop_draws: bool,
    /// For `draw_load`: how many threads record side by side, after the frames.
    #[arg(long, default_value_t = 0)]
    pub threads: u32,
    /// For `dispatch_load`, `uneven_dispatches` and `draw_load`: how often the shader loops.
    #[arg(long, default_value_t = 0)]
    pub steps: u32,
    /// For `dispatch_load`: put a timestamp on both sides of each dispatch.
    #[arg(long)]
    pub own_timestamps: bool,
    /// For `uneven_dispatches`: each shader times itself with the device's clock.
    #[arg(long)]
    pub shader_clock: bool,
    /// Where compiled shaders are kept; with all of them there, glslangValidator is not needed.
    /// The default is `zoo-cache` beside this program.
    #[arg(long, env = "DRAWSCOPE_ZOO_CACHE")]
    pub cache: Option<PathBuf>,
}

static OPTIONS: OnceLock<Options> = OnceLock::new();
static LOG: OnceLock<File> = OnceLock::new();

impl Options {
    pub fn install(self) -> Result<()> {
        if let Some(path) = &self.log {
            let file = File::options().create(true).append(true).read(true).open(path);
            let file = file.with_context(|| format!("cannot open {}", path.display()))?;
            file.lock_shared()?;
            LOG.get_or_init(|| file);
        }
        OPTIONS.get_or_init(|| self);
        say("process", std::process::id());
        Ok(())
    }
}

pub fn options() -> &'static Options {
    OPTIONS.get().expect("the options are installed before a case runs")
}

pub fn cache_folder() -> Result<PathBuf> {
    let beside_program = std::env::current_exe()?.with_file_name("zoo-cache");
    let folder = options().cache.clone().unwrap_or(beside_program);
    std::fs::create_dir_all(&folder).with_context(|| format!("making {}", folder.display()))?;
    Ok(std::path::absolute(folder)?)
}

/// Counts the frames from 1, and says when each begins.
pub fn frames() -> impl Iterator<Item = u32> {
    (1..=options().frames).inspect(|frame| say("frame", frame))
}

/// Prints one line at once, so that it survives a crash.
pub fn say(key: &str, text: impl Display) {
    let line = format!("{key} {}\n", text.to_string().replace('\n', " "));
    match LOG.get() {
        Some(mut log) => log.write_all(line.as_bytes()).expect("writing the log"),
        None => print!("{line}"),
    }
}

/// Prints a hash that equals the id which a capture gives the same bytes.
pub fn say_hash(key: &str, name: &str, bytes: &[u8]) {
    say(key, format_args!("{name} {}", &blake3::hash(bytes).to_hex()[..32]));
}

/// The driver or the machine lacks what a case needs.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl Display for Unsupported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "needs {}", self.0)
    }
}

impl std::error::Error for Unsupported {}

pub fn require(is_there: bool, what: impl Display) -> Result<()> {
    if is_there { Ok(()) } else { Err(Unsupported(what.to_string()).into()) }
}
