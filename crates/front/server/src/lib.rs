//! The HTTP front end: routes over `drawscope-service`, which does the work and knows the SQL.

mod error;
mod extract;
mod guard;
mod listen;
mod mcp;
mod openapi;
mod reply;
mod routes;
mod state;
mod ui;

pub use listen::Server;
pub use mcp::{ChatTools, serve_stdio};
pub use openapi::document as openapi_document;
pub use state::Options;
