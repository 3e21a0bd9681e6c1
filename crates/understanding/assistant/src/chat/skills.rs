//! Slash commands: Markdown files whose body is a question.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;

use crate::{FileError, files, template};

/// In the project folder.
const FOLDER: &str = "chat/skills";
const MAX_MIB: u64 = 1;

const BUILT_IN: [(&str, &str); 6] = [
    ("bottlenecks", include_str!("skills/bottlenecks.md")),
    ("breakdown", include_str!("skills/breakdown.md")),
    ("compare", include_str!("skills/compare.md")),
    ("correlate", include_str!("skills/correlate.md")),
    ("explain", include_str!("skills/explain.md")),
    ("mesh_ratio", include_str!("skills/mesh_ratio.md")),
];

/// The variables that come from the chat, and what to do when one has no value.
const NEEDS: [(&str, &str); 5] = [
    ("snapshot_id", "a snapshot: record or import one"),
    ("snapshot_ids", "a snapshot: record or import one"),
    ("baseline_id", "two snapshots: pin both, the baseline first"),
    ("target_id", "two snapshots: pin both, the baseline first"),
    ("api_id", "a draw: select one, or put its api_id after the command"),
];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Skill {
    /// Its file's name, without `.md`.
    pub id: String,
    pub name: String,
    /// With its slash.
    pub slash_command: String,
    pub button_label: String,
    pub icon: String,
    pub description: String,
    #[serde(skip)]
    body: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Skills {
    pub skills: Vec<Skill>,
    /// Why some of the user's files could not be read.
    pub problems: Vec<String>,
}

impl Skills {
    /// One of the user's takes the place of a built-in one with the same id or command.
    pub fn of(project_dir: &Path) -> Self {
        let built_in = BUILT_IN.iter().filter_map(|(id, text)| Skill::parse(id, text).ok());
        let (mut skills, mut problems) = (built_in.collect::<Vec<_>>(), Vec::new());
        let entries = fs::read_dir(project_dir.join(FOLDER)).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        for path in paths {
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            if id.starts_with('.')
                || !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"))
            {
                continue;
            }
            let read = files::read(&path, MAX_MIB).and_then(|text| {
                Skill::parse(&id, &text.unwrap_or_default())
                    .map_err(|it| FileError::in_file(&path, it))
            });
            match read {
                Ok(new) => {
                    skills.retain(|it| it.id != new.id && it.slash_command != new.slash_command);
                    skills.push(new);
                }
                Err(problem) => problems.push(problem.to_string()),
            }
        }
        Self { skills, problems }
    }

    /// By its id, or by its command with the slash.
    pub fn find(&self, name: &str) -> Result<&Skill, FileError> {
        let is_it = |it: &&Skill| it.id == name || it.slash_command.eq_ignore_ascii_case(name);
        self.skills.iter().find(is_it).ok_or_else(|| {
            let all: Vec<_> = self.skills.iter().map(|it| it.slash_command.as_str()).collect();
            let problems: String = self.problems.iter().map(|it| format!("; {it}")).collect();
            FileError::Invalid(format!(
                "there is no command {name}, only: {}{problems}",
                all.join(" ")
            ))
        })
    }
}

impl Skill {
    /// `typed` is what followed the command. A number at its start is the `api_id`, if one is used.
    pub fn question(
        &self,
        mut values: BTreeMap<String, String>,
        mut typed: &str,
    ) -> Result<String, FileError> {
        let uses = |wanted: &str| template::names(&self.body).any(|name| name == wanted);
        let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        if let Some(id) =
            first.trim_matches(['#', ',', ':']).parse::<u64>().ok().filter(|_| uses("api_id"))
        {
            values.insert("api_id".to_owned(), id.to_string());
            typed = rest.trim();
        }
        if let Some((_, need)) = NEEDS.iter().find(|it| uses(it.0) && !values.contains_key(it.0)) {
            return Err(FileError::Invalid(format!("{} needs {need}", self.slash_command)));
        }
        let values = values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let values: Vec<_> = values.chain([("arguments", typed)]).collect();
        let added = if uses("arguments") { "" } else { typed };
        Ok(format!("{}\n\n{added}", template::fill(&self.body, &values)).trim().to_owned())
    }

    /// The front matter is optional. It is `key: value` lines, where a value may hold colons and go
    /// on in indented lines; a YAML parser would refuse the first.
    fn parse(id: &str, text: &str) -> Result<Self, &'static str> {
        let mut lines = text.trim().lines();
        let mut fields: Vec<(String, String)> = Vec::new();
        if lines.clone().next().is_some_and(|line| line.trim() == "---") {
            lines.next();
            loop {
                let line =
                    lines.next().ok_or("its front matter does not end with a line of ---")?;
                match (line.split_once(':'), fields.last_mut()) {
                    _ if line.trim() == "---" => break,
                    (_, Some((_, value))) if line.starts_with([' ', '\t']) => {
                        *value = format!("{} {}", value.trim_matches(['>', '|', '-']), line.trim());
                    }
                    (Some((key, value)), _) => {
                        fields.push((key.trim().to_lowercase(), value.trim().to_owned()));
                    }
                    _ => {}
                }
            }
        }
        let field = |name: &str| {
            let value = fields.iter().find(|(key, _)| key == name)?.1.trim();
            let quoted =
                ['"', '\''].iter().find_map(|it| value.strip_prefix(*it)?.strip_suffix(*it));
            Some(quoted.unwrap_or(value).to_owned()).filter(|it| !it.is_empty())
        };
        let body = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        if body.is_empty() {
            return Err("it has no question after its front matter");
        }
        let command = field("slash_command").unwrap_or_else(|| id.to_owned());
        let command = command.trim_start_matches('/').replace(char::is_whitespace, "_");
        let name = field("name").unwrap_or_else(|| id.to_owned());
        Ok(Self {
            id: id.to_owned(),
            slash_command: format!("/{command}"),
            button_label: field("button_label").unwrap_or_else(|| name.clone()),
            name,
            icon: field("icon").unwrap_or_default(),
            description: field("description").unwrap_or_default(),
            body,
        })
    }
}
