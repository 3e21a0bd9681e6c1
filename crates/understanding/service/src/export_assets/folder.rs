//! The folder of an asset export: safe names, and a tally of what was and was not written.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use drawscope_formats::Written;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub(super) const FORMAT: &str = "drawscope-assets";
const INDEX: &str = "index.json";
const MAX_NAME_LETTERS: usize = 40;

/// In the index, `{"file": PATH}` or `{"missing": CAUSE}`.
#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Asset {
    /// Relative to the index, with `/` between its parts.
    File(String),
    Missing(String),
}

#[derive(Serialize, Deserialize)]
struct Marker {
    format: String,
}

pub(super) struct Folder {
    root: PathBuf,
    /// In lower case, since some file systems ignore case.
    taken: HashSet<String>,
    /// How many could not be made, by their folder.
    missing: BTreeMap<String, usize>,
}

impl Folder {
    /// Writes only into a new or empty folder, or over an earlier export.
    pub fn create(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)
            .with_context(|| format!("cannot make the folder {}", root.display()))?;
        let index = fs::read(root.join(INDEX)).ok();
        let marker = index.and_then(|bytes| serde_json::from_slice::<Marker>(&bytes).ok());
        let is_empty = fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_none());
        if !is_empty && marker.is_none_or(|marker| marker.format != FORMAT) {
            return Err(Error::Invalid(format!(
                "{} holds other files, which the export could overwrite: name a new or empty folder",
                root.display()
            )));
        }
        let folder =
            Self { root: root.to_owned(), taken: HashSet::new(), missing: BTreeMap::new() };
        // An export that is cut short can then be run again, and has no stale index.
        folder.write_index(&Marker { format: FORMAT.to_owned() })?;
        Ok(folder)
    }

    /// `stem` is a relative path whose free-form parts came from [`stem`].
    pub fn add(
        &mut self,
        stem: &str,
        extension: &str,
        contents: Result<impl AsRef<[u8]>, impl Display>,
    ) -> Result<Asset> {
        let contents = match contents {
            Ok(contents) => contents,
            Err(cause) => {
                let kind = stem.split('/').next().unwrap_or(stem);
                *self.missing.entry(kind.to_owned()).or_default() += 1;
                return Ok(Asset::Missing(cause.to_string()));
            }
        };
        let (mut name, mut version) = (format!("{stem}.{extension}"), 1);
        while !self.taken.insert(name.to_lowercase()) {
            version += 1;
            name = format!("{stem}~{version}.{extension}");
        }
        self.write(&name, contents.as_ref())?;
        Ok(Asset::File(name))
    }

    pub fn finish(self, index: &impl Serialize) -> Result<Written> {
        self.write_index(index)?;
        let counts: Vec<_> =
            self.missing.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        let note = format!("Missing, each with its cause in {INDEX}: {}", counts.join(", "));
        let notes = Vec::from_iter((!counts.is_empty()).then_some(note));
        Ok(Written { file_count: self.taken.len() + 1, notes })
    }

    fn write_index(&self, index: &impl Serialize) -> Result<()> {
        self.write(INDEX, &serde_json::to_vec_pretty(index).map_err(anyhow::Error::from)?)
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.root.join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written = written.and_then(|()| fs::write(&path, contents));
        Ok(written.with_context(|| format!("cannot write {}", path.display()))?)
    }
}

/// `12-rock_albedo`: a number, then the letters and digits of a name that an app chose. Beginning
/// with a number keeps it from being a hidden file, an option or a Windows device.
pub(super) fn stem(number: impl Into<u64>, name: Option<&String>) -> String {
    let words =
        name.into_iter().flat_map(|name| name.split(|letter: char| !letter.is_alphanumeric()));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let name: String = name.chars().take(MAX_NAME_LETTERS).collect();
    format!("{}-{name}", number.into()).trim_end_matches(['-', '_']).to_owned()
}
