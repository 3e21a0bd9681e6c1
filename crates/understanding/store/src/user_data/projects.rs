//! Projects and their versions, which snapshots are filed under.

use drawscope_capture::Source;
use rusqlite::{Connection, ErrorCode, Row, params};
use serde::{Deserialize, Serialize};

use super::{Record, new_id};
use crate::ingest::Filing;
use crate::{Result, Store, StoreError, now};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Project {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// As `#6366f1`.
    pub color: String,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Version {
    pub id: String,
    pub project_id: String,
    pub name: String,
    pub description: Option<String>,
    pub ordinal: i64,
    pub created_at: String,
}

/// A new project needs a name. In a change, what is absent stays.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ProjectFields {
    pub name: Option<String>,
    pub description: Option<String>,
    pub color: Option<String>,
}

/// A new version needs a name, and comes last. In a change, what is absent stays.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct VersionFields {
    pub name: Option<String>,
    pub description: Option<String>,
    pub ordinal: Option<i32>,
}

impl Store {
    pub fn projects(&self) -> Result<Vec<Project>> {
        Project::all(&self.to_read()?, "ORDER BY name", [])
    }

    pub fn project(&self, id: &str) -> Result<Project> {
        Project::get(&self.to_read()?, id)
    }

    /// Changes the project with this id or, with none, makes one.
    pub fn save_project(&self, id: Option<&str>, fields: &ProjectFields) -> Result<Project> {
        let ProjectFields { name, description, color } = fields;
        self.write_user_data(|connection| {
            let is_new = id.is_none();
            let id = id.map_or_else(|| new_id(connection), |id| Ok(id.to_owned()))?;
            if is_new {
                let sql = "INSERT INTO projects (id, name, created_at, updated_at)
                           VALUES (?1, ?2, ?3, ?3)";
                connection.execute(sql, params![id, name, now()]).map_err(taken("project"))?;
            }
            let sql = "UPDATE projects SET name = coalesce(?2, name), color = coalesce(?4, color),
                           description = coalesce(?3, description), updated_at = ?5 WHERE id = ?1";
            let values = params![id, name, description, color, now()];
            connection.execute(sql, values).map_err(taken("project"))?;
            pin_snapshots(connection, "project_id", &id)?;
            Project::get(connection, &id)
        })
    }

    /// Its versions go with it, and its snapshots move to the project `Default`.
    pub fn delete_project(&self, id: &str) -> Result<()> {
        self.write_user_data(|connection| {
            Project::delete(connection, id)?;
            connection.execute("DELETE FROM versions WHERE project_id = ?1", [id])?;
            refile(connection, "project_id", id, || Filing::of(connection, &Source::default()))
        })
    }

    pub fn versions(&self, project_id: &str) -> Result<Vec<Version>> {
        let connection = self.to_read()?;
        Project::get(&connection, project_id)?;
        Version::all(&connection, "WHERE project_id = ?1 ORDER BY ordinal, name", [project_id])
    }

    pub fn version(&self, id: &str) -> Result<Version> {
        Version::get(&self.to_read()?, id)
    }

    pub fn add_version(&self, project_id: &str, fields: &VersionFields) -> Result<Version> {
        self.write_user_data(|connection| {
            Project::get(connection, project_id)?;
            let sql = "INSERT INTO versions
                       SELECT ?1, ?2, ?3, ?4, coalesce(?5, max(ordinal) + 1, 0), ?6
                       FROM versions WHERE project_id = ?2";
            let (id, VersionFields { name, description, ordinal }) = (new_id(connection)?, fields);
            let values = params![id, project_id, name, description, ordinal, now()];
            connection.execute(sql, values).map_err(taken("version of the project"))?;
            Version::get(connection, &id)
        })
    }

    pub fn change_version(&self, id: &str, fields: &VersionFields) -> Result<Version> {
        self.write_user_data(|connection| {
            let sql =
                "UPDATE versions SET name = coalesce(?2, name), ordinal = coalesce(?4, ordinal),
                           description = coalesce(?3, description) WHERE id = ?1";
            let values = params![id, fields.name, fields.description, fields.ordinal];
            connection.execute(sql, values).map_err(taken("version of the project"))?;
            pin_snapshots(connection, "version_id", id)?;
            Version::get(connection, id)
        })
    }

    /// Its snapshots move to their project's `unversioned`.
    pub fn delete_version(&self, id: &str) -> Result<()> {
        self.write_user_data(|connection| {
            let Version { project_id, .. } = Version::get(connection, id)?;
            Version::delete(connection, id)?;
            refile(connection, "version_id", id, || unversioned(connection, &project_id))
        })
    }
}

pub(super) fn unversioned(connection: &Connection, project_id: &str) -> Result<Filing> {
    let project = Some(Project::get(connection, project_id)?.name);
    Filing::of(connection, &Source { project, ..Source::default() })
}

/// Moves the snapshots whose `column` is `id`. Where they go is made only if there are any.
fn refile(
    connection: &Connection,
    column: &str,
    id: &str,
    destination: impl FnOnce() -> Result<Filing>,
) -> Result<()> {
    if !connection.prepare(&format!("SELECT 1 FROM snapshots WHERE {column} = ?1"))?.exists([id])? {
        return Ok(());
    }
    let Filing { project_id, version_id } = destination()?;
    for table in ["snapshots", "sdp_files"] {
        let sql =
            format!("UPDATE {table} SET project_id = ?2, version_id = ?3 WHERE {column} = ?1");
        connection.execute(&sql, [id, &project_id, &version_id])?;
    }
    pin_snapshots(connection, "version_id", &version_id)
}

/// A capture names its project and version, and a rebuild would bring a changed name back.
fn pin_snapshots(connection: &Connection, column: &str, id: &str) -> Result<()> {
    let sql = format!(
        "INSERT INTO snapshot_preferences (snapshot_id, version_id)
         SELECT snapshot_id, version_id FROM snapshots WHERE {column} = ?1
         ON CONFLICT DO UPDATE SET version_id = excluded.version_id"
    );
    connection.execute(&sql, [id])?;
    Ok(())
}

fn taken(kind: &str) -> impl FnOnce(rusqlite::Error) -> StoreError {
    move |error| match error.sqlite_error_code() {
        Some(ErrorCode::ConstraintViolation) => {
            StoreError::Taken(format!("another {kind} has that name"))
        }
        _ => error.into(),
    }
}

impl Record for Project {
    const KIND: &str = "project";

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            description: row.get("description")?,
            color: row.get("color")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

impl Record for Version {
    const KIND: &str = "version";

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            project_id: row.get("project_id")?,
            name: row.get("name")?,
            description: row.get("description")?,
            ordinal: row.get("ordinal")?,
            created_at: row.get("created_at")?,
        })
    }
}
