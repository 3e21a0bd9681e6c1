//! What the runner is asked, and what it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use drawscope_vksp::buffers::Records;
use drawscope_vksp::{Dispatch, Launch, Slot};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// Its `launch` is not used: each shader has its own.
    pub dispatch: Dispatch,
    /// Of the lengths that the dispatch states. A binding that has none holds zeros.
    pub records: Records,
    /// They run in turn on the same resources.
    pub shaders: Vec<Shader>,
    /// The bindings that any of the shaders can write.
    pub written: BTreeSet<Slot>,
    /// The bindings to read back.
    pub outputs: BTreeSet<Slot>,
    /// The lengths that the shaders declare for arrays of descriptors.
    pub array_lengths: BTreeMap<Slot, u32>,
    pub settings: Settings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shader {
    /// Valid once it is stripped of its non-semantic instructions.
    pub spirv: ByteBuf,
    pub launch: Launch,
    pub workgroup_size: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// A device's number from 0, or a part of its name. By default the first that is no CPU.
    pub device: Option<String>,
    /// From 0 (low) to 3 (realtime).
    pub priority: Option<u32>,
    pub cold_runs: u32,
    pub hot_runs: Runs,
    /// Before each run, puts back what the shaders write.
    pub restores: bool,
    pub counts_sections: bool,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Runs {
    Count(u32),
    /// Warms up, and then runs as often as fits.
    For(Duration),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub device: String,
    pub is_software: bool,
    /// What was enabled.
    pub extensions: Vec<String>,
    pub features: Vec<String>,
    pub tick_ns: f64,
    /// The wall time of the timed runs' submits, and of waiting for them.
    pub submit_ns: f64,
    pub wait_ns: f64,
    /// One for each of the job's.
    pub shaders: Vec<ShaderOutcome>,
    /// With several shaders, what the first one left in a second run.
    pub repeated_outputs: Option<Records>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShaderOutcome {
    /// Each run's GPU time. The shaders' runs with the same position were made back to back.
    pub cold_ns: Vec<f64>,
    pub hot_ns: Vec<f64>,
    pub outputs: Records,
    pub sections: Option<Sections>,
}

/// Ticks of the shader clock, summed over invocations and runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sections {
    pub runs: u32,
    pub invocations: u64,
    /// Invocations that are in no sum, since the clock wrapped or ran past 32 bits in them.
    pub left_out: u64,
    pub entry_point_ticks: u64,
    /// Each `StartCounter`'s name, in the module's order.
    pub ticks: Vec<(String, u64)>,
}
