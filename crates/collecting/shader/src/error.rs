//! What can go wrong, and the guard that turns a library's panic into one of those things.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use drawscope_capture::Stage;

pub(crate) type Result<T> = std::result::Result<T, ShaderError>;

#[derive(Debug, thiserror::Error)]
pub enum ShaderError {
    /// Nothing is known about such a shader, including what it writes.
    #[error("the SPIR-V cannot be read: {0}")]
    Unreadable(String),
    #[error("the SPIR-V has no {stage} entry point named {name:?}")]
    NoEntryPoint { stage: Stage, name: String },
    /// The rewrite makes no sense for this shader; the text says why.
    #[error("{0}")]
    NotApplicable(String),
    #[error("the shader cannot be shown as {language}: {cause}")]
    NotTranslatable { language: &'static str, cause: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("compiling {} needs {tools} on PATH; the Vulkan SDK has them", path.display())]
    NoCompiler { path: PathBuf, tools: String },
    #[error("{} does not compile:\n{messages}", path.display())]
    Compile { path: PathBuf, messages: String },
    #[error("the replacement does not fit the shader that it replaces: {}", .0.join("; "))]
    Mismatch(Vec<String>),
}

impl From<drawscope_spirv::Unreadable> for ShaderError {
    fn from(error: drawscope_spirv::Unreadable) -> Self {
        Self::Unreadable(error.0)
    }
}

pub(crate) fn unreadable(cause: impl ToString) -> ShaderError {
    ShaderError::Unreadable(cause.to_string())
}

/// rspirv panics on some malformed modules.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(unreadable("it is malformed")))
}
