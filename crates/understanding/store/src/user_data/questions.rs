//! Saved questions, and the dashboards that list them.

use rusqlite::{Row, params};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Record, new_id};
use crate::read::json_column;
use crate::table::json;
use crate::{Result, Store, StoreError, now};

/// A model with its parameters and chart settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Question {
    pub id: String,
    pub title: String,
    pub model_name: String,
    pub model_params: Map<String, Value>,
    pub viz_type: String,
    pub viz_config: Map<String, Value>,
    pub is_builtin: bool,
    pub created_at: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Dashboard {
    pub id: String,
    pub title: String,
    pub question_ids: Vec<String>,
    pub created_at: String,
    pub updated_at: String,
}

impl Store {
    /// The oldest first.
    pub fn questions(&self) -> Result<Vec<Question>> {
        Question::all(&self.to_read()?, "ORDER BY rowid", [])
    }

    pub fn question(&self, id: &str) -> Result<Question> {
        Question::get(&self.to_read()?, id)
    }

    /// Changes the question with this id or, with none, a new and empty one.
    pub fn save_question(
        &self,
        id: Option<&str>,
        change: impl FnOnce(&mut Question),
    ) -> Result<Question> {
        self.write_user_data(|connection| {
            let mut it = match id {
                Some(id) => Question::get(connection, id)?,
                None => Question { id: new_id(connection)?, ..Question::default() },
            };
            change(&mut it);
            let (parameters, config) = (json(&it.model_params), json(&it.viz_config));
            connection.execute(
                "INSERT INTO questions (id, title, model_name, model_params, viz_type, viz_config)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
                 SET title = ?2, model_name = ?3, model_params = ?4, viz_type = ?5, viz_config = ?6",
                params![it.id, it.title, it.model_name, parameters, it.viz_type, config],
            )?;
            Question::get(connection, &it.id)
        })
    }

    /// It leaves the dashboards that list it.
    pub fn delete_question(&self, id: &str) -> Result<()> {
        self.write_user_data(|connection| {
            connection.execute(
                "UPDATE dashboards SET question_ids =
                     (SELECT json_group_array(value) FROM json_each(question_ids) WHERE value != ?1)",
                [id],
            )?;
            Question::delete(connection, id)
        })
    }

    /// The oldest first.
    pub fn dashboards(&self) -> Result<Vec<Dashboard>> {
        Dashboard::all(&self.to_read()?, "ORDER BY rowid", [])
    }

    pub fn dashboard(&self, id: &str) -> Result<Dashboard> {
        Dashboard::get(&self.to_read()?, id)
    }

    /// Changes the dashboard with this id or, with none, a new and empty one.
    pub fn save_dashboard(
        &self,
        id: Option<&str>,
        change: impl FnOnce(&mut Dashboard),
    ) -> Result<Dashboard> {
        self.write_user_data(|connection| {
            let mut it = match id {
                Some(id) => Dashboard::get(connection, id)?,
                None => Dashboard { id: new_id(connection)?, ..Dashboard::default() },
            };
            change(&mut it);
            for id in &it.question_ids {
                Question::get(connection, id).map_err(|error| match error {
                    StoreError::Missing(text) => StoreError::Query(format!("question_ids: {text}")),
                    error => error,
                })?;
            }
            connection.execute(
                "INSERT INTO dashboards VALUES (?1, ?2, ?3, ?4, ?4)
                 ON CONFLICT DO UPDATE SET title = ?2, question_ids = ?3, updated_at = ?4",
                params![it.id, it.title, json(&it.question_ids), now()],
            )?;
            Dashboard::get(connection, &it.id)
        })
    }

    pub fn delete_dashboard(&self, id: &str) -> Result<()> {
        self.write_user_data(|connection| Dashboard::delete(connection, id))
    }
}

impl Record for Question {
    const KIND: &str = "question";

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            title: row.get("title")?,
            model_name: row.get("model_name")?,
            model_params: json_column(row, "model_params")?,
            viz_type: row.get("viz_type")?,
            viz_config: json_column(row, "viz_config")?,
            is_builtin: row.get("is_builtin")?,
            created_at: row.get("created_at")?,
        })
    }
}

impl Record for Dashboard {
    const KIND: &str = "dashboard";

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            title: row.get("title")?,
            question_ids: json_column(row, "question_ids")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}
