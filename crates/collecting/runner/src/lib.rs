//! Replays one extracted dispatch by itself, and gives back raw times and bytes.
//!
//! A driver may crash or hang on a bad shader, so this is meant to be a process of its own:
//! [`main`] reads a [`Job`] from one file and writes its [`Outcome`] to another. Checking the
//! shader and judging the numbers are the caller's work.

mod counters;
mod gpu;
mod job;
mod needs;
mod schedule;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{self, ExitCode};
use std::thread;

pub use job::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Cannot(String),
    #[error("the driver returned VK_{0:?}")]
    Driver(#[from] ash::vk::Result),
    #[error(transparent)]
    Module(#[from] drawscope_vksp::Error),
}

fn cannot<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Cannot(cause.into()))
}

/// Takes the job's file and the outcome's. Drivers and layers print to stdout, so that cannot carry
/// either. The outcome is a `Result<Outcome, String>`.
pub fn main(mut files: impl Iterator<Item = OsString>) -> ExitCode {
    let mut serve = || {
        let named = files.next().zip(files.next());
        let (input, output) = named.ok_or_else(|| io::Error::other("name two files"))?;
        let job: Job = load(input.as_ref())?;
        // In case whoever started it is gone when the time is up.
        let limit = job.settings.timeout.saturating_mul(2);
        thread::spawn(move || {
            thread::sleep(limit);
            process::abort();
        });
        save(output.as_ref(), &schedule::run(job).map_err(|error| error.to_string()))
    };
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

pub fn save(path: &Path, message: &impl Serialize) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    rmp_serde::encode::write_named(&mut file, message).map_err(io::Error::other)?;
    file.flush()
}

pub fn load<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    rmp_serde::from_read(BufReader::new(File::open(path)?)).map_err(io::Error::other)
}
