//! Runs read-only SQL.

pub use drawscope_store::{QueryLimits, Rows};

use crate::{Result, Service};

impl Service {
    pub fn query(&self, sql: &str, limits: QueryLimits) -> Result<Rows> {
        Ok(self.store.query(sql, limits)?)
    }
}
