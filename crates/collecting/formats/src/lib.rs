//! Other tools' files, in and out.
//!
//! [`import`] turns whatever a path holds into capture files. Nothing here knows the store.

mod error;
mod import;
mod pysdp_names;
mod text;

pub use error::Error;
pub use import::{Conversion, Converted, import};
