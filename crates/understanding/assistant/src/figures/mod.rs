//! Keeps a model's own figures from passing for measurements.

mod evidence;
mod numbers;
mod sentences;
mod sql;

pub use self::evidence::Evidence;
pub use self::sentences::without_figures;
pub use self::sql::{is_factor, sql_constants};
