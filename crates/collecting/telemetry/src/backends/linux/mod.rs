//! Linux and Android: readers of `/proc` and `/sys`, which work the same through a shell.

#[cfg(feature = "cpu")]
pub mod cpu;
#[cfg(feature = "cpu")]
mod cpu_load;
#[cfg(feature = "gpu")]
mod drm_load;
mod gauges;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "power")]
pub mod power;
#[cfg(feature = "thermal")]
pub mod thermal;
