//! The newest messages of a long-running process, kept in memory.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const KEPT_RECORDS: usize = 300;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    #[serde(alias = "DEBUG")]
    Debug,
    #[default]
    #[serde(alias = "INFO")]
    Info,
    #[serde(alias = "WARNING")]
    Warning,
    #[serde(alias = "ERROR")]
    Error,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LogRecord {
    pub id: u64,
    /// RFC 3339.
    pub time: String,
    pub level: LogLevel,
    pub message: String,
}

#[derive(Default)]
pub struct Logs {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    records: VecDeque<LogRecord>,
    last_id: u64,
    least_level: LogLevel,
    secrets: Vec<String>,
}

impl Logs {
    /// Messages below `least_level` are dropped, and `secrets` are blanked out of the rest.
    pub fn configure(&self, least_level: LogLevel, secrets: Vec<String>) {
        let mut state = self.state.lock();
        (state.least_level, state.secrets) = (least_level, secrets);
    }

    pub fn write(&self, level: LogLevel, message: &str) {
        let message = self.without_secrets(message);
        let mut state = self.state.lock();
        if level < state.least_level {
            return;
        }
        state.last_id += 1;
        let record = LogRecord { id: state.last_id, time: crate::now(), level, message };
        state.records.push_front(record);
        state.records.truncate(KEPT_RECORDS);
    }

    /// For a message that may quote a key: one from another server, say.
    pub fn without_secrets(&self, message: &str) -> String {
        drawscope_assistant::address::hide(message, &self.state.lock().secrets)
    }

    /// The newest first.
    pub fn records(&self, level: Option<LogLevel>) -> Vec<LogRecord> {
        let records = &self.state.lock().records;
        records.iter().filter(|it| level.is_none_or(|level| it.level == level)).cloned().collect()
    }

    pub fn clear(&self) {
        self.state.lock().records.clear();
    }
}
