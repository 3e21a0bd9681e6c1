//! `drawscope query`

use std::time::Duration;

use anyhow::Result;
use drawscope_service::query::{QueryLimits, Rows};
use serde_json::Value;

use crate::Status;
use crate::context::Context;
use crate::terminal::clean;
use crate::terminal::layout::Table;

/// Run one read-only SQL statement over the project
#[derive(clap::Args)]
#[command(after_help = "Start from the views draws, passes and findings. PRAGMA table_list names \
    the rest.")]
pub struct Args {
    /// One SELECT statement, in SQLite's dialect
    #[arg(allow_hyphen_values = true)]
    sql: String,
    /// Fail if the result has more rows than this
    #[arg(long, value_name = "N", default_value_t = QueryLimits::DEFAULT.rows)]
    max_rows: usize,
    /// Fail if the query takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = QueryLimits::DEFAULT.time.as_secs_f64())]
    timeout: f64,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let time = Duration::try_from_secs_f64(args.timeout).ok().filter(|time| !time.is_zero());
    let time = time.ok_or_else(|| anyhow::anyhow!("--timeout must be a number above 0"))?;
    let rows = context.service()?.query(&args.sql, QueryLimits { time, rows: args.max_rows })?;
    context.print(&rows, describe)?;
    Ok(Status::Fine)
}

fn describe(result: &Rows) -> String {
    let headings = result.columns.iter().enumerate().map(|(column, name)| {
        let has_text = result.rows.iter().any(|row| row[column].is_string());
        format!("{}{}", if has_text { '<' } else { '>' }, clean(name))
    });
    let mut table = Table::new(headings);
    for row in &result.rows {
        table.row(row.iter().map(|value| match value {
            Value::Null => console::style("NULL").dim().to_string(),
            Value::String(text) => clean(text),
            number => number.to_string(),
        }));
    }
    table.render(0)
}
