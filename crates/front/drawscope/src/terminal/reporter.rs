//! Progress on stderr: a live bar on a terminal, and a few plain lines in a log.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use drawscope_service::Update;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::{clean, clean_lines};

/// How often a log hears of a stage that is still going.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Reporter {
    current: Mutex<Option<Stage>>,
}

struct Stage {
    name: String,
    logged: Instant,
    /// Absent when stderr is no terminal.
    bar: Option<ProgressBar>,
}

impl Reporter {
    pub fn update(&self, update: Update<'_>) {
        let mut current = self.current.lock();
        let (name, count) = match update {
            Update::Stage(name) => (name, None),
            Update::Advance { stage, done, total } => (stage, Some((done.min(total), total))),
            Update::Note(text) => {
                let print = || line(&clean_lines(text));
                return match current.as_ref().and_then(|stage| stage.bar.as_ref()) {
                    Some(bar) => bar.suspend(print),
                    None => print(),
                };
            }
        };
        current.take_if(|stage| stage.name != name);
        let stage = current.get_or_insert_with(|| Stage::begin(name));
        if let Some((done, total)) = count.filter(|(_, total)| *total > 0) {
            stage.advance(done, total);
        }
    }

    pub fn clear(&self) {
        self.current.lock().take();
    }
}

impl Stage {
    fn begin(name: &str) -> Self {
        let bar =
            (io::stderr().is_terminal() && !ProgressBar::new_spinner().is_hidden()).then(|| {
                let bar = ProgressBar::new_spinner().with_message(clean(name));
                bar.set_style(style("{spinner:.cyan} {msg} {elapsed:.dim}"));
                bar.enable_steady_tick(Duration::from_millis(120));
                bar
            });
        if bar.is_none() {
            line(&clean(name));
        }
        Self { name: name.to_owned(), logged: Instant::now(), bar }
    }

    fn advance(&mut self, done: u64, total: u64) {
        if let Some(bar) = &self.bar {
            if bar.length().is_none() {
                bar.set_style(style(
                    "{spinner:.cyan} {msg} {bar:24.cyan} {percent}% {elapsed:.dim}",
                ));
            }
            bar.set_length(total);
            bar.set_position(done);
        } else if self.logged.elapsed() >= LOG_INTERVAL {
            self.logged = Instant::now();
            line(&format!("{}: {:.0}%", clean(&self.name), 100.0 * done as f64 / total as f64));
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// A closed stderr must not end the job, as it would with `eprintln!`. The line is written in one piece,
/// since the app writes there too.
fn line(text: &str) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
