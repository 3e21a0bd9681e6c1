//! Everything that calls Vulkan.
//!
//! Each object belongs to the [`Gpu`], which destroys them all when it goes, and every submit is
//! waited for at once. So a handle is valid, and idle between calls, while that is borrowed.

// This module is the boundary with the driver.
#![allow(unsafe_code)]

mod bench;
mod descriptors;
mod device;
mod features;
#[rustfmt::skip]
mod generated;
mod images;
mod memory;
mod resources;

pub use bench::{Bench, Pipeline};
pub use device::{Choice, Gpu};
pub use features::Features;
