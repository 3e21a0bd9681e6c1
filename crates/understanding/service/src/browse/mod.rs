//! The operations of someone who looks through a project. They name a snapshot by its id, and are
//! quick when asked about the same one again.

mod aggregates;
mod draw;
mod draws;
mod numbers;
mod overview;
mod pictures;
mod pysdp_draw;
mod snapshots;

pub use aggregates::*;
pub use draw::*;
pub use draws::*;
pub use drawscope_store::{
    DrawCall, DrawColumns, MetricColumn, MetricStatistics, SnapshotDetails, StateCall,
};
pub use numbers::Aggregate;
pub(crate) use numbers::round;
pub use overview::*;
pub use pictures::*;
pub use pysdp_draw::*;
pub use snapshots::*;
