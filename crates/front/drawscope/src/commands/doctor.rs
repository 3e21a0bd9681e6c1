//! `drawscope doctor`

use std::env;

use anyhow::{Context as _, Result};
use console::style;
use drawscope_service::doctor::{self, CheckStatus, Diagnosis};
use drawscope_service::record::AppName;

use crate::context::{Context, LAYERS};
use crate::terminal::clean;
use crate::terminal::layout::wrap;
use crate::{Status, hidden};

/// Say what works on this machine, and what to do about the rest
#[derive(clap::Args)]
pub struct Args {
    /// Check an Android device instead and, if one is named, whether this app can be recorded
    #[arg(long, value_name = "PACKAGE[/ACTIVITY]")]
    android: Option<Option<AppName>>,
    /// Which Android device, if several are connected [default: $ANDROID_SERIAL]
    #[arg(long, value_name = "SERIAL", requires = "android")]
    device: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let this = env::current_exe().context("cannot find drawscope's own file")?;
    let helper = [this.into(), hidden::VULKAN_HELPER.into()];
    let progress = context.progress();
    let diagnosis = match args.android {
        Some(app) => doctor::diagnose_android(args.device.as_deref(), app.as_ref(), &progress),
        None => doctor::diagnose(&context.project_dir()?, LAYERS, &helper, &progress),
    };
    context.print(&diagnosis, describe)?;
    Ok(if diagnosis.ok { Status::Fine } else { Status::Failed })
}

fn describe(diagnosis: &Diagnosis) -> String {
    const INDENT: usize = 26;
    let mut text = String::new();
    for check in &diagnosis.checks {
        let status = match check.status {
            CheckStatus::Ok => style("ok").green(),
            CheckStatus::Warning => style("warning").yellow(),
            CheckStatus::Failed => style("FAILED").red().bold(),
        };
        let (name, detail) = (check.name.replace('_', " "), wrap(&clean(&check.detail), INDENT));
        text += &format!("{status:<9}{name:<17}{}", detail.trim_start());
        text += &wrap(check.advice.as_deref().unwrap_or_default(), INDENT);
    }
    text
}
