//! The report's headings and captions, from `words.toml`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Language;

#[derive(Deserialize)]
struct Translations {
    en: String,
    zh: String,
}

#[derive(Serialize)]
pub struct Words(BTreeMap<String, String>);

impl Words {
    pub fn new(language: Language) -> Self {
        let all: BTreeMap<String, Translations> =
            toml::from_str(include_str!("words.toml")).expect("the embedded words are valid");
        let pick = |(key, text): (String, Translations)| match language {
            Language::English => (key, text.en),
            Language::Chinese => (key, text.zh),
        };
        Self(all.into_iter().map(pick).collect())
    }

    /// The word for one of a set, such as a cause; a user's own category stays as it is.
    pub fn term(&self, set: &str, name: &str) -> String {
        self.0.get(&format!("{set}_{name}")).map_or(name, String::as_str).to_owned()
    }
}
