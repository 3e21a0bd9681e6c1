//! Imports and exports real files. The archives are built from the format's description.

mod archive;
mod counter_join;
mod damaged_archives;
mod exports;
mod profiler_csv;
mod properties;
mod pysdp;
mod pysdp_summaries;
mod scratch;
mod sdp;
mod sdp_assets;
