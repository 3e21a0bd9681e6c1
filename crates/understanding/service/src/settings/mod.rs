//! Settings: from flags, the environment, `.env`, drawscope's own file and pysdp's, in that order.

mod files;
mod keys;
mod pairing;
mod saving;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use drawscope_assistant::address;
use serde::Serialize;

pub(crate) use self::keys::check;
use self::keys::{KEYS, Key, Kind};
use crate::logs::LogLevel;
use crate::{Error, Result};

const OWN_FILE: &str = "drawscope.toml";

/// Not `Debug`, since it holds keys.
#[derive(Clone, Default)]
pub struct Settings {
    /// Every value that a setting is given, in the order in which they count.
    found: HashMap<&'static str, Vec<Found>>,
    sources: Sources,
}

#[derive(Clone)]
struct Found {
    value: String,
    source: String,
    place: Place,
}

/// In the order in which they count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// A flag or a variable.
    Given,
    WorkingFolder,
    Saved,
    /// In the working folder too.
    Pysdp,
}

/// Where to look.
#[derive(Clone, Default)]
pub struct Sources {
    /// By the setting's name.
    pub flags: HashMap<&'static str, String>,
    pub environment: HashMap<String, String>,
    /// Holds any `.env`, `drawscope.toml`, `config.ini` and `secrets.ini`.
    pub working_dir: PathBuf,
    /// Holds the user's own `drawscope.toml`.
    pub config_dir: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Setting {
    /// As in `drawscope.toml`. Its variable is this in capitals, after `DRAWSCOPE_`.
    pub name: &'static str,
    pub description: &'static str,
    /// Null if it has none, and always for a secret.
    pub value: Option<String>,
    pub is_secret: bool,
    pub is_set: bool,
    /// The flag, variable or file that set it, or `default`.
    pub source: String,
    /// Why it cannot be saved; null if it can.
    pub locked: Option<String>,
}

impl Settings {
    /// An empty value counts as none. A path in a file starts at that file's folder.
    pub fn read(sources: &Sources) -> Result<Self> {
        let here = &sources.working_dir;
        let dotenv = files::assignments(&here.join(".env"), files::Syntax::Dotenv)?;
        let own = |folder: &PathBuf| files::own(&folder.join(OWN_FILE));
        let local = Some(here).filter(|it| Some(*it) != sources.config_dir.as_ref());
        let local = local.map(own).transpose()?;
        let saved = sources.config_dir.as_ref().map(own).transpose()?;
        let pysdp = ["config.ini", "secrets.ini"].into_iter();
        let pysdp = pysdp.map(|name| files::assignments(&here.join(name), files::Syntax::Ini));
        let pysdp = pysdp.collect::<Result<Vec<_>>>()?;

        let find = |key: &Key| {
            let found = |value: Option<&String>, source: String, place| {
                let value = value.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())?;
                Some(Found { value, source, place })
            };
            let in_file = |file: &files::File, name: &str, place| {
                let mut found =
                    found(file.values.get(name), file.path.display().to_string(), place)?;
                if key.kind == Kind::Folder {
                    found.value =
                        file.path.with_file_name("").join(found.value).display().to_string();
                }
                Some(found)
            };
            let variables = key.variables();
            let in_environment = |name: &String| {
                found(sources.environment.get(name), format!("${name}"), Place::Given)
            };
            let in_pysdps = |file| in_file(file, &key.ini?.to_lowercase(), Place::Pysdp);
            let all = [
                found(sources.flags.get(key.name), "the command line".to_owned(), Place::Given),
                variables.iter().find_map(in_environment),
                variables.iter().find_map(|name| in_file(&dotenv, name, Place::WorkingFolder)),
                local.as_ref().and_then(|file| in_file(file, key.name, Place::WorkingFolder)),
                saved.as_ref().and_then(|file| in_file(file, key.name, Place::Saved)),
                pysdp.iter().find_map(in_pysdps),
            ];
            all.into_iter().flatten().collect()
        };
        let found = KEYS.iter().map(|key| (key.name, find(key))).collect();
        Ok(Self { found, sources: sources.clone() })
    }

    /// From the same places, whose files may have changed since.
    pub fn reread(&self) -> Result<Self> {
        Self::read(&self.sources)
    }

    /// What was set, else the default.
    pub fn text(&self, name: &str) -> Option<&str> {
        let default = || KEYS.iter().find(|key| key.name == name)?.default;
        self.all(name).first().map(|found| found.value.as_str()).or_else(default)
    }

    /// Not for a secret, since the error quotes the value.
    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: &str| text.parse().map_err(|cause| self.wrong(name, &cause));
        self.text(name).map(parse).transpose()
    }

    /// Within the setting's range.
    pub(crate) fn number<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.checked(name)?.parse().map_err(|cause| self.wrong(name, &cause))
    }

    pub(crate) fn switch(&self, name: &str) -> Result<bool> {
        Ok(keys::switch(self.checked(name)?) == Some(true))
    }

    /// Absent if nothing names one.
    pub fn project_dir(&self) -> Option<PathBuf> {
        let beside = || Some(Path::new(self.text("working_dir")?).join("project"));
        self.text("project_dir").map(PathBuf::from).or_else(beside)
    }

    pub fn log_level(&self) -> Result<LogLevel> {
        let name = self.text("log_level").unwrap_or_default().to_lowercase();
        serde_json::from_value(name.into()).map_err(|cause| self.wrong("log_level", &cause))
    }

    /// Those in addresses too, and those that another source overrides.
    pub fn secrets(&self) -> Vec<String> {
        let of_key = |key: &'static Key| {
            self.all(key.name).iter().flat_map(|Found { value, .. }| match key.kind {
                Kind::Secret => vec![value.clone()],
                Kind::Address => address::secrets(value),
                _ => Vec::new(),
            })
        };
        KEYS.iter().flat_map(of_key).collect()
    }

    /// Every setting, with nothing that is secret.
    pub fn list(&self) -> Vec<Setting> {
        let setting = |key: &Key| Setting {
            name: key.name,
            description: key.description,
            value: self.text(key.name).and_then(|text| match key.kind {
                Kind::Secret => None,
                Kind::Address => Some(address::shown(text)),
                _ => Some(text.to_owned()),
            }),
            is_secret: key.kind == Kind::Secret,
            is_set: !self.all(key.name).is_empty(),
            source: self.source(key.name).to_owned(),
            locked: self.locked(key),
        };
        KEYS.iter().map(setting).collect()
    }

    fn all(&self, name: &str) -> &[Found] {
        self.found.get(name).map_or(&[], Vec::as_slice)
    }

    fn checked(&self, name: &str) -> Result<&str> {
        let text = self.text(name).unwrap_or_default();
        check(name, text).map(|()| text).map_err(|rule| self.wrong(name, &format!("it {rule}")))
    }

    fn source(&self, name: &str) -> &str {
        self.all(name).first().map_or("default", |found| &found.source)
    }

    fn wrong(&self, name: &str, cause: &dyn Display) -> Error {
        let (value, source) = (self.text(name).unwrap_or_default(), self.source(name));
        Error::Invalid(format!("{source} sets {name} to \"{value}\": {cause}"))
    }
}
