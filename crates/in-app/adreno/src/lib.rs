//! What is particular to Qualcomm's Adreno GPUs, and to no graphics API.
//!
//! A [`Chip`] has [`Countable`]s: events that its hardware can count. A layer reads them through
//! the driver, or through [`Kgsl`], and the host turns them into Snapdragon Profiler's
//! [`metrics`]. Ids and formulas are those that Mesa's freedreno project has published.

mod chips;
mod countables;
#[cfg(unix)]
mod kgsl;
mod metrics;

pub use chips::{Chip, Generation, QUALCOMM};
pub use countables::{Countable, Group};
#[cfg(unix)]
pub use kgsl::Kgsl;
pub use metrics::metrics;
