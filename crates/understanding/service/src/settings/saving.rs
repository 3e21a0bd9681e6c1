//! Changing settings, in the user's own `drawscope.toml`. Its comments and order are kept.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use parking_lot::Mutex;
use toml_edit::{DocumentMut, Item, Value};

use super::keys::{KEYS, Key, check};
use super::{OWN_FILE, Place, Settings, files};
use crate::{Error, Result};

/// A mistake in one of these would hide the project, or lock out the page that made it.
const FIXED: &[&str] = &["project_dir", "working_dir", "host", "port", "token", "allowed_hosts"];
const MAX_VALUE_BYTES: usize = 4096;

/// Two savings at once would each lose the other's change.
static SAVING: Mutex<()> = Mutex::new(());

impl Settings {
    /// The file that [`save`](Self::save) writes.
    pub fn file(&self) -> Option<PathBuf> {
        Some(self.sources.config_dir.as_ref()?.join(OWN_FILE))
    }

    /// Saves all of `changes` or none, and returns the settings as they then are. An absent or empty
    /// value takes the setting out of the file.
    pub fn save(&self, changes: &BTreeMap<String, Option<String>>) -> Result<Self> {
        let _alone = SAVING.lock();
        let now = self.reread()?;
        let lack =
            || Error::NotSetUp("you have no configuration folder to save settings in".into());
        let path = now.file().ok_or_else(lack)?;
        let text = files::text(&path)?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let cause = "is not UTF-8, so saving would damage it";
            return Err(Error::Invalid(format!("{} {cause}", path.display())));
        }
        let mut document: DocumentMut = text.parse().context("cannot edit the settings file")?;
        for (name, value) in changes {
            let key = KEYS.iter().find(|key| key.name == name);
            let key =
                key.ok_or_else(|| Error::Invalid(format!("there is no setting \"{name}\"")))?;
            if let Some(reason) = now.locked(key) {
                return Err(Error::Conflict(format!("{name} cannot be changed here: {reason}")));
            }
            match value.as_deref().map(str::trim).filter(|it| !it.is_empty()) {
                Some(value) => {
                    check_line(value)
                        .and_then(|()| check(name, value))
                        .map_err(|rule| Error::Invalid(format!("{name} {rule}")))?;
                    let role = name.strip_suffix("_endpoint");
                    role.filter(|role| !changes.contains_key(&format!("{role}_key")))
                        .map_or(Ok(()), |role| now.check_move(role, value))?;
                    set(&mut document, name, value);
                }
                None => unset(&mut document, name),
            }
        }
        replace(&path, &document.to_string())
            .with_context(|| format!("cannot write {}", path.display()))?;
        self.reread()
    }

    /// Why saving this setting would be of no use, or is not allowed.
    pub(super) fn locked(&self, key: &Key) -> Option<String> {
        if FIXED.contains(&key.name) {
            return Some("it is given when the server starts".to_owned());
        }
        let found = self.all(key.name).first().filter(|it| it.place < Place::Saved)?;
        Some(format!("{} sets it, and counts first", found.source))
    }
}

fn check_line(value: &str) -> Result<(), String> {
    if value.len() > MAX_VALUE_BYTES || value.contains(char::is_control) {
        return Err(format!("must be one line of at most {MAX_VALUE_BYTES} bytes"));
    }
    Ok(())
}

fn set(document: &mut DocumentMut, name: &str, text: &str) {
    let mut value = Value::from(text);
    if let Some(old) = document.get(name).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    document[name] = Item::Value(value);
}

/// The comments above a line belong to its key, so they move to the end rather than go with it.
fn unset(document: &mut DocumentMut, name: &str) {
    let Some((key, _)) = document.remove_entry(name) else { return };
    let above = key.leaf_decor().prefix().and_then(|it| it.as_str()).unwrap_or_default();
    let end = format!("{above}{}", document.trailing().as_str().unwrap_or_default());
    document.set_trailing(end);
}

/// In one step, through any link. A temporary file is readable by its owner alone, as keys need.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Sources;

    fn settings(folder: &Path, environment: &[(&str, &str)]) -> Settings {
        Settings::read(&Sources {
            environment: environment.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect(),
            working_dir: folder.join("here"),
            config_dir: Some(folder.to_owned()),
            ..Sources::default()
        })
        .unwrap()
    }

    fn changes(pairs: &[(&str, &str)]) -> BTreeMap<String, Option<String>> {
        pairs.iter().map(|&(name, value)| (name.to_owned(), Some(value.to_owned()))).collect()
    }

    #[test]
    fn saving_keeps_the_rest_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(OWN_FILE);
        let before =
            "\u{feff}# Mine\nport = 9000\nllm_model = 'a' # cheap\n# Old\nvlm_model = 'v'\n";
        fs::write(&path, before).unwrap();
        let wanted = [("llm_model", " b "), ("llm_key", "k\"\\#"), ("vlm_model", "")];
        let saved = settings(folder.path(), &[]).save(&changes(&wanted)).unwrap();

        assert_eq!(saved.text("llm_key"), Some("k\"\\#"));
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            "# Mine\nport = 9000\nllm_model = \"b\" # cheap\nllm_key = 'k\"\\#'\n# Old\n"
        );
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    }

    #[test]
    fn every_default_keeps_its_settings_rule() {
        for key in KEYS {
            let Some(default) = key.default else { continue };
            assert_eq!(check(key.name, default), Ok(()), "{}", key.name);
            let is_typed = default.parse::<f64>().is_ok() || default.parse::<bool>().is_ok();
            assert!(!is_typed || FIXED.contains(&key.name) || check(key.name, "x").is_err());
        }
    }

    #[test]
    fn a_saved_key_does_not_follow_its_endpoint_to_another_server() {
        let folder = tempfile::tempdir().unwrap();
        let save = |pairs: &[(&str, &str)]| {
            let saved = settings(folder.path(), &[]).save(&changes(pairs));
            saved.map(|it| it.text("llm_key").map(str::to_owned)).map_err(|it| it.to_string())
        };
        save(&[("llm_key", "a")]).unwrap();
        save(&[("llm_endpoint", "https://a.invalid")]).unwrap();
        assert_eq!(save(&[("llm_endpoint", "https://A.invalid/v2")]), Ok(Some("a".into())));
        for other in ["https://b.invalid", "http://a.invalid", "https://a.invalid:1"] {
            assert!(save(&[("llm_endpoint", other)]).unwrap_err().contains("give llm_key too"));
        }
        assert_eq!(save(&[("llm_endpoint", "https://b.invalid"), ("llm_key", "")]), Ok(None));
    }

    #[test]
    fn one_refusal_saves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let settings = settings(folder.path(), &[("DRAWSCOPE_VLM_MODEL", "v")]);
        for (name, value, cause) in [
            ("vlm_model", "w", "$DRAWSCOPE_VLM_MODEL sets it"),
            ("token", "t", "when the server starts"),
            ("log_level", "loud", "must be debug"),
            ("llm_endpoint", "localhost:11434", "begins with http"),
            ("llm_key", "a\nb", "one line"),
            ("llm_timeout", "5 min", "must be a number"),
            ("chat_timeout", "-1", "a number from 0.1 to 86400"),
            ("llm_label_below", "NaN", "a number from 0 to 1"),
            ("llm_retries", "1.5", "a whole number from 0 to 10"),
            ("llm_max_concurrent", "0", "a whole number from 1 to 256"),
            ("llm_key", "two words", "no spaces"),
            ("sdpcli_url", "http://localhost:1#key", "a plain address"),
            ("llm_cache_enabled", "maybe", "true or false"),
            ("colour", "red", "no setting \"colour\""),
        ] {
            let refusal = settings.save(&changes(&[("chat_model", "c"), (name, value)])).err();
            assert!(refusal.unwrap().to_string().contains(cause), "{name}");
        }
        assert!(!folder.path().join(OWN_FILE).exists());
    }
}
