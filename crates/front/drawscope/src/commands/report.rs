//! `drawscope report`

use std::path::PathBuf;

use anyhow::Result;
use drawscope_service::report::{Language, ReportRequest, Reported};

use crate::Status;
use crate::context::Context;
use crate::terminal::clean;

/// Write the findings as Markdown and as one HTML page that can be mailed
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file [default: the newest]
    snapshot: Option<String>,
    /// A .html or .md file, or a folder for both [default: "reports" in the project folder]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// English or Chinese
    #[arg(long, alias = "lang", value_enum, default_value = "en", ignore_case = true)]
    language: LanguageCode,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LanguageCode {
    #[value(alias = "english")]
    En,
    #[value(aliases = ["chinese", "zh-CN"])]
    Zh,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let language = match args.language {
        LanguageCode::En => Language::English,
        LanguageCode::Zh => Language::Chinese,
    };
    let request = ReportRequest { language, output: args.output };
    let reported =
        context.service()?.report(args.snapshot.as_deref(), &request, &context.progress())?;
    context.print(&reported, describe)?;
    Ok(context.status_after(&reported.failed_stages))
}

fn describe(reported: &Reported) -> String {
    let paths = [&reported.html, &reported.markdown].into_iter().flatten();
    paths.map(|path| format!("Wrote {}\n", clean(&path.display().to_string()))).collect()
}
