//! `drawscope assist`

use std::collections::HashMap;

use anyhow::Result;
use drawscope_service::assistant::{AssistRequest, Assisted, Task, TaskResult};
use drawscope_service::record::catch_interrupts;

use super::ask::describe_usage;
use crate::Status;
use crate::context::{Context, settings};
use crate::terminal::{clean, numbers};

/// Have language models label unsure draws, decompile shaders and describe pictures
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file that was imported [default: the newest]
    snapshot: Option<String>,
    /// Do only these [default: all that the settings provide for]
    #[arg(long, value_name = "TASK", value_delimiter = ',', value_parser = super::one_of([
        ("labels", Task::Labels),
        ("decompile", Task::Decompile),
        ("screenshot", Task::Screenshot),
        ("textures", Task::Textures),
    ]))]
    only: Vec<Task>,
    /// Ask again where there is an answer already
    #[arg(long)]
    afresh: bool,
    /// Label only the draw with this api_id, however sure the rules are
    #[arg(long, value_name = "DRAW", conflicts_with_all = ["only", "afresh"])]
    draw: Option<u64>,
    /// Ask nothing, and go back to the rules' labels; your corrections stay
    #[arg(long, conflicts_with_all = ["only", "afresh", "draw"])]
    forget_labels: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let service = context.service()?;
    let snapshot_id = service.snapshot_id(args.snapshot.as_deref())?;
    if args.forget_labels {
        service.forget_model_labels(snapshot_id)?;
        let nothing = Assisted { snapshot_id, tasks: Vec::new() };
        context.print(&nothing, |_| "The model's labels are gone.".to_owned())?;
        return Ok(Status::Fine);
    }
    service.use_models(settings(HashMap::new())?);
    let cancel = catch_interrupts()?;
    if let Some(api_id) = args.draw {
        let labelled = service.relabel_by_model(snapshot_id, api_id, &cancel)?;
        context.print(&labelled, super::label::describe)?;
        return Ok(context.status_after(&labelled.failed_stages));
    }
    let request = AssistRequest { tasks: args.only, afresh: args.afresh };
    let assisted = service.assist(snapshot_id, &request, &cancel, &context.progress())?;
    context.print(&assisted, |it| it.tasks.iter().map(describe).collect())?;
    let errors: Vec<_> = assisted.tasks.iter().flat_map(|task| &task.errors).collect();
    errors.iter().for_each(|error| context.error(error));
    Ok(if errors.is_empty() { Status::Fine } else { Status::Failed })
}

fn describe(result: &TaskResult) -> String {
    let TaskResult { questions, answered, .. } = *result;
    let (name, one, several) = match result.task {
        Task::Labels => ("Labels", "group of unsure draws", "groups of unsure draws"),
        Task::Decompile => ("Decompiling", "shader", "shaders"),
        Task::Screenshot => ("Screenshot", "picture", "pictures"),
        Task::Textures => ("Textures", "texture", "textures"),
    };
    if questions == 0 {
        return format!("{name}: nothing to ask\n");
    }
    let draws = result
        .draws_labelled
        .map(|it| format!(", {} relabelled", numbers::counted(it, "draw", "draws")));
    format!(
        "{name}: {answered} of {} answered by {}{} ({})\n",
        numbers::counted(questions, one, several),
        clean(&result.model),
        draws.unwrap_or_default(),
        describe_usage(result.usage),
    )
}
