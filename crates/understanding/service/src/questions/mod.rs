//! A model is a built-in query, a question is a saved model with its parameters and chart, and a
//! dashboard is a list of questions.

mod models;
mod results;

pub use drawscope_store::{Dashboard, Question};
pub use models::{Model, models};
pub use results::{ChartType, ColumnType, ModelResult, QuestionName, ResultColumn};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::models::Parameters;
use crate::events::Event;
use crate::projects::name_field;
use crate::{Error, Result, Service, SnapshotId};

const MAX_PANELS: usize = 100;

/// A new question needs a title and a model. In a change, what is absent stays.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct QuestionFields {
    pub title: Option<String>,
    pub model_name: Option<String>,
    pub model_params: Option<Map<String, Value>>,
    pub viz_type: Option<ChartType>,
    /// Kept for whoever draws the chart.
    pub viz_config: Option<Map<String, Value>>,
}

/// A new dashboard needs a title. In a change, what is absent stays.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DashboardFields {
    pub title: Option<String>,
    pub question_ids: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DashboardResult {
    pub dashboard_id: String,
    pub title: String,
    pub snapshot_id: i64,
    pub panels: Vec<Panel>,
}

/// It has either `data` or `error`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Panel {
    pub question_id: String,
    pub ok: bool,
    pub data: Option<ModelResult>,
    pub error: Option<String>,
}

impl Service {
    pub fn questions(&self) -> Result<Vec<Question>> {
        Ok(self.store.questions()?)
    }

    pub fn question(&self, id: &str) -> Result<Question> {
        Ok(self.store.question(id)?)
    }

    /// Changes the question with this id or, with none, makes one.
    pub fn save_question(&self, id: Option<&str>, fields: QuestionFields) -> Result<Question> {
        let title = name_field("title", fields.title, id.is_none())?;
        let old = id.map(|id| self.question(id)).transpose()?.unwrap_or_default();
        let model_name = fields.model_name.unwrap_or(old.model_name);
        let model_params = fields.model_params.unwrap_or(old.model_params);
        Parameters::parse(&model_name, &model_params).map_err(|error| match error {
            Error::NotFound(cause) => Error::Invalid(format!("model_name: {cause}")),
            error => error,
        })?;
        let chart = fields.viz_type.or(id.is_none().then_some(ChartType::Table));
        let saved = self.store.save_question(id, |it| {
            (it.model_name, it.model_params) = (model_name, model_params);
            replace(&mut it.title, title);
            replace(&mut it.viz_type, chart.and_then(|it| json!(it).as_str().map(str::to_owned)));
            replace(&mut it.viz_config, fields.viz_config);
        })?;
        self.events.send(&Event::QuestionsChanged);
        Ok(saved)
    }

    pub fn delete_question(&self, id: &str) -> Result<()> {
        self.store.delete_question(id)?;
        self.events.send(&Event::QuestionsChanged);
        Ok(())
    }

    pub fn run_question(&self, id: &str, snapshot_id: SnapshotId) -> Result<ModelResult> {
        let Question { id, title, model_name, model_params, viz_type, viz_config, .. } =
            self.question(id)?;
        let result = self.run_model(&model_name, snapshot_id, &model_params)?;
        Ok(ModelResult {
            viz_type: serde_json::from_value(viz_type.into()).unwrap_or(ChartType::Table),
            viz_config,
            question: Some(QuestionName { id, title }),
            ..result
        })
    }

    pub fn dashboards(&self) -> Result<Vec<Dashboard>> {
        Ok(self.store.dashboards()?)
    }

    pub fn dashboard(&self, id: &str) -> Result<Dashboard> {
        Ok(self.store.dashboard(id)?)
    }

    /// Changes the dashboard with this id or, with none, makes one.
    pub fn save_dashboard(&self, id: Option<&str>, fields: DashboardFields) -> Result<Dashboard> {
        let title = name_field("title", fields.title, id.is_none())?;
        if fields.question_ids.as_ref().is_some_and(|ids| ids.len() > MAX_PANELS) {
            return Err(Error::Invalid(format!("question_ids is over the limit of {MAX_PANELS}")));
        }
        let saved = self.store.save_dashboard(id, |it| {
            replace(&mut it.title, title);
            replace(&mut it.question_ids, fields.question_ids);
        })?;
        self.events.send(&Event::QuestionsChanged);
        Ok(saved)
    }

    pub fn delete_dashboard(&self, id: &str) -> Result<()> {
        self.store.delete_dashboard(id)?;
        self.events.send(&Event::QuestionsChanged);
        Ok(())
    }

    /// A question that fails costs only its own panel.
    pub fn run_dashboard(&self, id: &str, snapshot_id: SnapshotId) -> Result<DashboardResult> {
        let Dashboard { id, title, question_ids, .. } = self.dashboard(id)?;
        self.reader_by_id(snapshot_id)?;
        let panel = |question_id: String| {
            let result = self.run_question(&question_id, snapshot_id);
            let error = result.as_ref().err().map(|error| format!("{error:#}"));
            Panel { question_id, ok: error.is_none(), data: result.ok(), error }
        };
        let panels = question_ids.into_iter().map(panel).collect();
        Ok(DashboardResult { dashboard_id: id, title, snapshot_id, panels })
    }
}

fn replace<T>(field: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *field = new;
    }
}
