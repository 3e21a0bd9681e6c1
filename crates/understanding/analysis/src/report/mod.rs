//! The report: Markdown for a pull request, and one HTML page that can be mailed to an artist.

mod charts;
pub(crate) mod escape;
mod findings;
mod narrative;
mod page;
mod tables;
mod words;

use std::collections::HashMap;

use drawscope_capture::Frame;
use minijinja::{Environment, UndefinedBehavior, Value};

pub use self::narrative::{Narrative, NarrativeStep};
use crate::{Analysis, Language};

pub struct Report<'a> {
    /// What the user calls the snapshot.
    pub name: &'a str,
    pub frame: &'a Frame,
    /// Of `frame`.
    pub analysis: &'a Analysis,
    pub language: Language,
    /// Of the analysis's findings.
    pub narrative: Option<&'a Narrative>,
}

/// The pictures of the HTML page. A finding without one is shown by its place in the frame.
#[derive(Clone, Debug, Default)]
pub struct Pictures {
    pub screenshot: Option<Picture>,
    /// By the finding's rank.
    pub findings: HashMap<u32, Picture>,
    /// Why pictures are missing.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Picture {
    pub png: Vec<u8>,
    pub shows: Shows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shows {
    Screenshot,
    /// The draws' pixels, picked out in their pass's image.
    Coverage,
    /// How often each pixel is drawn.
    Layers,
    PassOutput,
    Texture,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot lay out the report: {0}")]
pub struct ReportError(String);

impl Report<'_> {
    pub fn markdown(&self) -> Result<String, ReportError> {
        self.render(include_str!("page.md"), escape::markdown, &Pictures::default())
    }

    /// Loads nothing from anywhere, and runs no script.
    pub fn html(&self, pictures: &Pictures) -> Result<String, ReportError> {
        self.render(include_str!("page.html"), escape::html, pictures)
    }

    fn render(
        &self,
        template: &str,
        escape: fn(&str) -> String,
        pictures: &Pictures,
    ) -> Result<String, ReportError> {
        self.frame.validate().map_err(ReportError)?;
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_keep_trailing_newline(true);
        environment.add_global("style", Value::from_safe_string(include_str!("page.css").into()));
        // Every value passes through here, so a template cannot forget to escape one.
        environment.set_formatter(move |out, _, value| {
            let text = value.to_string();
            Ok(out.write_str(&if value.is_safe() { text } else { escape(&text) })?)
        });
        let page = page::Page::new(self, pictures);
        environment.render_str(template, page).map_err(|error| ReportError(error.to_string()))
    }
}
