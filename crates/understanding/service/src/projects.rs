//! Projects and versions: how snapshots are filed.

pub use drawscope_store::{Project, ProjectFields, Version, VersionFields};

use crate::events::Event;
use crate::{Error, Result, Service};

const MAX_NAME_CHARS: usize = 200;

impl Service {
    /// By name.
    pub fn projects(&self) -> Result<Vec<Project>> {
        Ok(self.store.projects()?)
    }

    pub fn project(&self, id: &str) -> Result<Project> {
        Ok(self.store.project(id)?)
    }

    /// Changes the project with this id or, with none, makes one.
    pub fn save_project(&self, id: Option<&str>, mut fields: ProjectFields) -> Result<Project> {
        fields.name = name_field("name", fields.name, id.is_none())?;
        let is_color = |color: &str| {
            let digits = color.strip_prefix('#').filter(|it| matches!(it.len(), 3 | 6));
            digits.is_some_and(|it| it.bytes().all(|digit| digit.is_ascii_hexdigit()))
        };
        if !fields.color.as_deref().is_none_or(is_color) {
            return Err(Error::Invalid("color must be like #6366f1".to_owned()));
        }
        self.refiled(self.store.save_project(id, &fields)?)
    }

    pub fn delete_project(&self, id: &str) -> Result<()> {
        self.store.delete_project(id)?;
        self.refiled(())
    }

    /// By ordinal, then name.
    pub fn versions(&self, project_id: &str) -> Result<Vec<Version>> {
        Ok(self.store.versions(project_id)?)
    }

    pub fn version(&self, id: &str) -> Result<Version> {
        Ok(self.store.version(id)?)
    }

    pub fn add_version(&self, project_id: &str, mut fields: VersionFields) -> Result<Version> {
        fields.name = name_field("name", fields.name, true)?;
        self.refiled(self.store.add_version(project_id, &fields)?)
    }

    pub fn change_version(&self, id: &str, mut fields: VersionFields) -> Result<Version> {
        fields.name = name_field("name", fields.name, false)?;
        self.refiled(self.store.change_version(id, &fields)?)
    }

    pub fn delete_version(&self, id: &str) -> Result<()> {
        self.store.delete_version(id)?;
        self.refiled(())
    }

    fn refiled<T>(&self, result: T) -> Result<T> {
        self.events.send(&Event::ProjectsChanged);
        self.announce_changes();
        Ok(result)
    }
}

pub(crate) fn name_field(
    field: &str,
    name: Option<String>,
    is_needed: bool,
) -> Result<Option<String>> {
    let name = name.or(is_needed.then(String::new));
    name.map(|name| checked_name(field, &name)).transpose()
}

/// Without the spaces around it.
pub(crate) fn checked_name(field: &str, name: &str) -> Result<String> {
    let name = name.trim();
    let fault = match name.chars().count() {
        0 => "is missing or empty".to_owned(),
        count if count > MAX_NAME_CHARS => {
            format!("is over the limit of {MAX_NAME_CHARS} characters")
        }
        _ if name.contains(char::is_control) => "holds a control character".to_owned(),
        _ => return Ok(name.to_owned()),
    };
    Err(Error::Invalid(format!("{field} {fault}")))
}
