//! `drawscope show`

mod cost;
mod resources;

use anyhow::Result;
use console::{Alignment, measure_text_width, pad_str, style};
use drawscope_capture::Stage;
use drawscope_service::code::{CodeForm, CodeText};
use drawscope_service::show::DrawDetail;

use super::one_of;
use crate::Status;
use crate::context::Context;
use crate::terminal::layout::{heading, wrap};
use crate::terminal::{clean, clean_lines};

const FORMS: [(&str, CodeForm); 4] = [
    ("glsl", CodeForm::Glsl),
    ("hlsl", CodeForm::Hlsl),
    ("disassembly", CodeForm::Disassembly),
    ("driver", CodeForm::Driver),
];

/// Show everything about one draw, or its shaders' code
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file
    snapshot: String,
    /// The draw's api_id, as `top` shows it
    draw: u64,
    /// Print only its shaders' code, in this form
    #[arg(long, value_name = "FORM", value_parser = one_of(FORMS))]
    code: Option<CodeForm>,
    /// Print only this stage's code
    #[arg(long, requires = "code")]
    #[arg(value_parser = one_of(Stage::ALL.iter().map(|stage| (stage.as_str(), *stage))))]
    stage: Option<Stage>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let service = context.service()?;
    let Some(form) = args.code else {
        let detail = service.show(&args.snapshot, args.draw)?;
        context.print(&detail, describe)?;
        return Ok(context.status_after(&detail.snapshot.failed_stages));
    };
    let texts = service.code(&args.snapshot, args.draw, form, args.stage)?;
    context.print(&texts, |texts| code(texts))?;
    let mut status = Status::Fine;
    for (text, reason) in texts.iter().filter_map(|text| Some((text, text.reason.as_ref()?))) {
        context.error(&format!("{}: {reason}", code_title(text)));
        status = Status::Failed;
    }
    Ok(status)
}

fn describe(detail: &DrawDetail) -> String {
    [
        cost::summary,
        cost::findings,
        cost::experiments,
        cost::work,
        cost::counters,
        resources::attachments,
        resources::shaders,
        resources::driver_statistics,
        resources::textures,
        resources::mesh,
        resources::state,
        resources::uniforms,
        resources::state_calls,
    ]
    .map(|section| section(detail))
    .concat()
}

/// A single text has no title, so that it can go straight into a file.
fn code(texts: &[CodeText]) -> String {
    let titled = |code: &CodeText| {
        let text = clean_lines(code.text.as_ref()?);
        let comment = if matches!(code.form, CodeForm::Glsl | CodeForm::Hlsl) { "//" } else { ";" };
        Some(if texts.len() == 1 {
            text
        } else {
            format!("{comment} {}\n{text}", code_title(code))
        })
    };
    texts.iter().filter_map(titled).collect::<Vec<_>>().join("\n")
}

fn code_title(code: &CodeText) -> String {
    let stages: Vec<_> = code.stages.iter().map(|stage| stage.as_str()).collect();
    let id = code.shader_id.map(|id| format!(" {id}")).unwrap_or_default();
    let name = code.name.as_deref().map(|name| format!(" ({})", clean(name))).unwrap_or_default();
    format!("{} shader{id}{name}", stages.join(" and "))
}

/// Names and values in two columns. Both are cleaned here, and a row with no value is left out.
#[derive(Default)]
struct Facts(Vec<[String; 2]>);

impl Facts {
    fn add(&mut self, name: impl AsRef<str>, value: Option<String>) {
        let value = value.filter(|value| !value.trim().is_empty());
        self.0.extend(value.map(|value| [clean(name.as_ref()), clean(&value)]));
    }

    fn render(self) -> String {
        let widest = self.0.iter().map(|[name, _]| measure_text_width(name)).max();
        let width = widest.unwrap_or_default().min(40);
        let line = |[name, value]: &[String; 2]| {
            let name = style(pad_str(name, width, Alignment::Left, None)).dim();
            format!("  {name}  {}", wrap(value, width + 4).trim_start_matches(' '))
        };
        self.0.iter().map(line).collect()
    }

    fn section(self, title: &str) -> String {
        if self.0.is_empty() { String::new() } else { heading(title, "") + &self.render() }
    }
}

/// The parts that are there, with commas between.
fn listed(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn when(condition: bool, text: &str) -> Option<String> {
    condition.then(|| text.to_owned())
}
