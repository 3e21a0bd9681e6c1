//! Runs read-only SQL.

pub use drawscope_store::{QueryLimits, Rows};

use crate::{Result, Service};

/// For a query that comes over a network.
pub const INTERACTIVE_LIMITS: QueryLimits =
    QueryLimits { time: std::time::Duration::from_secs(10), rows: 100_000 };

impl Service {
    pub fn query(&self, sql: &str, limits: QueryLimits) -> Result<Rows> {
        Ok(self.store.query(sql, limits)?)
    }
}
