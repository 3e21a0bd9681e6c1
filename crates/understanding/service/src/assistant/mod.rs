//! The operations that ask a language model. Until the settings name one, nothing is sent anywhere.

mod chart;
mod chat;
mod chat_tools;
mod labels;
mod models;
mod narrative;
mod pictures;
mod shaders;
mod steps;
mod tasks;

pub use drawscope_assistant::Usage;
pub use drawscope_assistant::chat::{
    Arguments, Chart, ChatEvent, ChatMessage, MessageKind, MessageRole, Skills, Tool, ToolOutput,
    Tools, check_argument_names,
};
pub use drawscope_assistant::prompts::{Prompt, PromptEdit, Prompts, SavedPrompts};
use drawscope_assistant::{FileError, ModelError};

pub use self::chat::*;
pub(crate) use self::models::Models;
pub use self::models::{Cancel, ModelRole, ModelStatus};
pub use self::pictures::Descriptions;
pub use self::shaders::Reconstruction;
pub use self::tasks::{AssistRequest, Assisted, Task, TaskResult};
use crate::{Error, Service};

impl Service {
    pub fn prompts(&self) -> Prompts {
        Prompts::of(self.project_dir())
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Missing(cause) => Self::NotFound(cause),
            FileError::Invalid(cause) => Self::Invalid(cause),
            FileError::Io { .. } => Self::Failed(error.into()),
        }
    }
}

/// pysdp answers a request about one draw or shader with status 400, whatever failed.
impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::Invalid(error.to_string())
    }
}
