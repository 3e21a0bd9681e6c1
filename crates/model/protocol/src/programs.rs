//! OpenGL ES programs, which are GLSL and are reflected by the driver.

use drawscope_capture::{Stage, UniformLayout};
use serde::{Deserialize, Serialize};

/// A linked program, or the programs of a program pipeline. Its id is a draw's `pipeline_id`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramObject {
    pub id: u64,
    pub name: Option<String>,
    /// The source is absent when the app gave the driver a program binary.
    pub stages: Vec<(Stage, Option<String>)>,
    /// The driver's extensions, which a shader can test for with `#ifdef`.
    pub extensions: Vec<String>,
    /// Each location and its name.
    pub attributes: Vec<(u32, String)>,
    /// The uniforms outside any block, which a draw gives as its push constants.
    pub uniforms: Option<UniformLayout>,
    /// A draw binds each in set 0, with its position here as the binding.
    pub resources: Vec<ProgramResource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramResource {
    pub name: String,
    pub kind: ProgramResourceKind,
    /// 1 when it is no array.
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProgramResourceKind {
    Sampler,
    Image,
    UniformBlock(UniformLayout),
}
