//! `drawscope shader extract`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use drawscope_service::Update;
use drawscope_service::record::catch_interrupts;
use drawscope_service::shader::{self, App, Extracted};

use super::{report, show_notes};
use crate::commands::android::AndroidArgs;
use crate::commands::record::seconds;
use crate::context::{Context, LAYERS};
use crate::terminal::clean;

/// Write one dispatch as a module that describes its own launch: from a trace or, with its data,
/// from a snapshot or an app
#[derive(clap::Args)]
pub struct Args {
    /// A trace, a capture file, or a snapshot's id or name [default: the newest snapshot]
    #[arg(short, long, value_name = "SOURCE", conflicts_with_all = ["command", "android"])]
    input: Option<PathBuf>,
    /// The dispatch: its dispatchId in a trace or an app, or its api_id in a snapshot
    #[arg(short, long, value_name = "ID")]
    dispatch: u32,
    /// The module to write; its data goes to FILE.buffers
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write binary SPIR-V, and not text
    #[arg(short, long)]
    binary: bool,
    /// Take the shader from this SPIR-V file, and not from the trace
    #[arg(short, long, value_name = "FILE", requires = "input")]
    shader: Option<PathBuf>,
    /// Which process of the trace, if several have that dispatch
    #[arg(long, value_name = "PID", requires = "input")]
    process: Option<u32>,
    /// Print all that was found
    #[arg(short, long)]
    verbose: bool,
    /// How long the app may take to reach the dispatch [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Load the layer from this folder, and not the built-in one
    #[arg(long, value_name = "DIR")]
    layer_dir: Option<PathBuf>,
    #[command(flatten)]
    android: AndroidArgs,
    /// The app and its arguments
    #[arg(last = true, value_name = "APP")]
    command: Vec<OsString>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { input, dispatch, output, timeout, layer_dir, command, .. } = args;
    shader::check_output(&output)?;
    let android = args.android.launch(layer_dir.clone());
    let extraction = match input {
        None if android.is_some() || !command.is_empty() => {
            context.progress()(Update::Stage("Waiting for the dispatch"));
            let cancel = catch_interrupts()?;
            let app = App { command, android, layer_dir, shares_stdin: true, timeout, cancel };
            shader::from_app(app, dispatch, LAYERS)?
        }
        Some(trace) if shader::is_trace(&trace) => {
            if trace
                .canonicalize()
                .is_ok_and(|it| output.canonicalize().is_ok_and(|other| it == other))
            {
                bail!("the module would take the place of the trace: name another file with -o");
            }
            shader::from_trace(&trace, dispatch, args.process, args.shader.as_deref())?
        }
        Some(other) if args.shader.is_some() || args.process.is_some() => {
            bail!(
                "-s and --process are for a trace, and {} is none that can be read",
                other.display()
            )
        }
        snapshot => {
            let reference = snapshot.as_ref().map(|it| it.to_string_lossy());
            context.service()?.captured_dispatch(reference.as_deref(), dispatch.into())?
        }
    };
    let extracted = shader::save(extraction, &output, args.binary)?;
    show_notes(&extracted.notes, context);
    context.print(&extracted, |it| describe(it, args.verbose))
}

fn describe(extracted: &Extracted, is_verbose: bool) -> String {
    let Extracted { dispatch, module, buffers, outputs, .. } = extracted;
    let mut text = format!(
        "Extracted dispatch {}, {}, to {}\n",
        dispatch.dispatch_id,
        clean(&dispatch.title),
        clean(module)
    );
    text.extend(is_verbose.then(|| report::details(dispatch)));
    text.extend(buffers.iter().map(|file| format!("  its inputs are in {}\n", clean(file))));
    text.extend(
        outputs.iter().map(|file| format!("  what the app computed is in {}\n", clean(file))),
    );
    text
}
