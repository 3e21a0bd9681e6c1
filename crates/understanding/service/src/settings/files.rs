//! The files that hold settings. No error quotes a line, since any line may hold a key.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::keys::KEYS;
use crate::{Error, Result};

const MAX_BYTES: u64 = 1 << 20;

/// A file that is not there has no values.
pub struct File {
    pub path: PathBuf,
    pub values: HashMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Dotenv,
    /// Its keys are given in lower case.
    Ini,
}

/// `Key=Value` lines. Such a file may be another program's, so other lines are passed over. A
/// backslash is only a backslash, as pysdp's users write Windows paths; dotenv libraries differ.
pub fn assignments(path: &Path, syntax: Syntax) -> Result<File> {
    let assignment = |line: &str| {
        let (name, value) = line.split_once('=')?;
        let (name, value) = (name.trim(), value.trim());
        let quoted = ['"', '\''].iter().find_map(|it| value.strip_prefix(*it)?.split_once(*it));
        Some(match syntax {
            Syntax::Dotenv => {
                let bare = [" #", "\t#"].iter().find_map(|comment| value.split_once(comment));
                let value = quoted.or(bare).map_or(value, |(value, _)| value);
                let value = if quoted.is_none() && value.starts_with("# ") { "" } else { value };
                (name.strip_prefix("export ").unwrap_or(name).trim().to_owned(), value.to_owned())
            }
            Syntax::Ini => (name.to_lowercase(), quoted.map_or(value, |it| it.0).to_owned()),
        })
    };
    // A commented-out key keeps its `#` or `;`, and so is no key of ours.
    let values = text(path)?.split(['\n', '\r']).filter_map(assignment).collect();
    Ok(File { path: path.to_owned(), values })
}

/// `drawscope.toml`, in which a name that is not a setting's is a mistake.
pub fn own(path: &Path) -> Result<File> {
    let text = text(path)?;
    let table: toml::Table = toml::from_str(&text).map_err(|error| {
        let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
        wrong(path, &format!("line {line}: {}", error.message()))
    })?;
    let value = |(name, value): (String, toml::Value)| {
        if KEYS.iter().all(|key| key.name != name) {
            return Err(wrong(path, &format!("there is no setting \"{name}\"")));
        }
        let text = match &value {
            toml::Value::Integer(number) => Some(number.to_string()),
            toml::Value::Float(number) => Some(number.to_string()),
            toml::Value::Boolean(switch) => Some(switch.to_string()),
            toml::Value::Array(items) => items
                .iter()
                .map(toml::Value::as_str)
                .collect::<Option<Vec<_>>>()
                .map(|it| it.join(",")),
            other => other.as_str().map(str::to_owned),
        };
        let text = text.ok_or_else(|| wrong(path, &format!("{name} must be text or a number")))?;
        Ok((name, text))
    };
    Ok(File { path: path.to_owned(), values: table.into_iter().map(value).collect::<Result<_>>()? })
}

pub fn text(path: &Path) -> Result<String> {
    // A Python environment is often a folder named `.env`.
    let Some(metadata) = path.metadata().ok().filter(fs::Metadata::is_file) else {
        return Ok(String::new());
    };
    if metadata.len() > MAX_BYTES {
        return Err(wrong(path, "it is over the limit of 1 MiB"));
    }
    let bytes = fs::read(path).map_err(|cause| wrong(path, &cause.to_string()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn wrong(path: &Path, cause: &str) -> Error {
    Error::Invalid(format!("{}: {cause}", path.display()))
}
