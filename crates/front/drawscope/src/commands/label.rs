//! `drawscope label`

use anyhow::Result;
use drawscope_service::label::{CATEGORIES, Labelled, NewLabel};

use crate::Status;
use crate::context::Context;
use crate::terminal::{clean, snapshot};

/// Correct a draw's label; your label wins over every later analysis
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file that was imported
    snapshot: String,
    /// The draw's api_id, as `top` shows it
    draw: u64,
    #[arg(long, required_unless_present = "clear")]
    #[arg(help = format!("{}, or one of your own", CATEGORIES.join(", ")))]
    category: Option<String>,
    /// A finer kind, such as Opaque or Bloom
    #[arg(long, value_name = "TEXT")]
    subcategory: Option<String>,
    /// What the draw is, in your words
    #[arg(long, value_name = "TEXT")]
    detail: Option<String>,
    /// A reason tag, such as skinned_mesh; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Take your correction back
    #[arg(long, conflicts_with_all = ["category", "subcategory", "detail", "tags"])]
    clear: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let new = args.category.map(|category| NewLabel {
        category,
        subcategory: args.subcategory.unwrap_or_default(),
        detail: args.detail.unwrap_or_default(),
        reason_tags: args.tags,
    });
    let labelled = context.service()?.label(&args.snapshot, args.draw, new)?;
    context.print(&labelled, describe)?;
    Ok(context.status_after(&labelled.failed_stages))
}

pub fn describe(Labelled { api_id, label, .. }: &Labelled) -> String {
    let Some(label) = label else { return format!("Draw {api_id} has no label") };
    let mut text = format!("Draw {api_id}: {}", snapshot::label(label));
    if label.source == "user" && !CATEGORIES.contains(&label.category.as_str()) {
        text += &format!("\n\"{}\" is a category of your own.", clean(&label.category));
    }
    text
}
