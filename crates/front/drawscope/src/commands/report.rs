//! `drawscope report`

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use drawscope_service::Update;
use drawscope_service::report::{Language, ReportRequest, Reported};

use crate::Status;
use crate::context::{Context, settings};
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
    /// Leave out the section that a language model writes, if one is set up
    #[arg(long)]
    no_narrative: bool,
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
    let (output, without_narrative) = (args.output, args.no_narrative);
    let request = ReportRequest { language, output, without_narrative, ..ReportRequest::default() };
    let (service, progress) = (context.service()?, context.progress());
    // A faulty settings file costs only the narrative.
    let unread = settings(HashMap::new()).map(|settings| service.use_models(settings)).err();
    let mut reported = service.report(args.snapshot.as_deref(), &request, &progress)?;
    let unread = unread.filter(|_| !without_narrative).map(|error| format!("{error:#}"));
    reported.narrative_error = reported.narrative_error.or(unread);
    if let Some(cause) = &reported.narrative_error {
        progress(Update::Note(&format!("warning: no narrative was written: {cause}")));
    }
    context.print(&reported, describe)?;
    Ok(context.status_after(&reported.failed_stages))
}

fn describe(reported: &Reported) -> String {
    let paths = [&reported.html, &reported.markdown].into_iter().flatten();
    paths.map(|path| format!("Wrote {}\n", clean(&path.display().to_string()))).collect()
}
