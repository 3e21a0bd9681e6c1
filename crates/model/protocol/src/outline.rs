//! What a batch did, in few enough bytes to be sent for every frame while a spike is waited for.

use drawscope_capture::{DrawKind, PassKind, Transfer};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub frame: u64,
    /// Each debug label, with the position of the one around it.
    pub labels: Vec<(Option<u32>, String)>,
    /// The commands that the draws were made with.
    pub commands: Vec<(String, DrawKind)>,
    /// Ids and names.
    pub pipelines: Vec<(u64, Option<String>)>,
    pub units: Vec<OutlinedUnit>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutlinedUnit {
    /// As in [`UnitTime`](crate::UnitTime).
    pub index: u32,
    pub kind: PassKind,
    /// The position of the innermost label around it.
    pub label: Option<u32>,
    pub name: Option<String>,
    pub size: Option<(u32, u32)>,
    pub transfer: Option<Transfer>,
    pub draws: Vec<OutlinedDraw>,
}

/// Field names are sent with every draw, so they are cut to a letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutlinedDraw {
    /// Positions in the outline's lists.
    #[serde(rename = "c")]
    pub command: u32,
    #[serde(rename = "l")]
    pub label: Option<u32>,
    #[serde(rename = "p")]
    pub pipeline: Option<u32>,
    #[serde(rename = "n")]
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Counts {
    /// An indirect call's are on the GPU.
    #[default]
    Unknown,
    /// With the instances.
    #[serde(rename = "v")]
    Vertices(u32, u32),
    #[serde(rename = "i")]
    Indices(u32, u32),
    #[serde(rename = "g")]
    Groups([u32; 3]),
}
