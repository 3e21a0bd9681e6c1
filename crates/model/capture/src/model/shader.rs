//! Pipelines, their shaders, and the values that shaders were given.

use serde::{Deserialize, Serialize};

use super::named_enum;
use crate::BlobId;

/// A pipeline object, or one combination of shader objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pipeline {
    pub id: u64,
    pub name: Option<String>,
    pub layout_id: Option<u64>,
    pub stages: Vec<PipelineStage>,
    /// What the driver compiled it to.
    pub executables: Vec<Executable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineStage {
    pub stage: Stage,
    /// Absent when the code is not known.
    pub shader_id: Option<u64>,
    #[serde(default)]
    pub specialization: Vec<Specialization>,
}

named_enum! {
    Stage {
        Vertex = "vertex",
        TessellationControl = "tessellation_control",
        TessellationEvaluation = "tessellation_evaluation",
        Geometry = "geometry",
        Task = "task",
        Mesh = "mesh",
        Fragment = "fragment",
        Compute = "compute",
        RayGeneration = "ray_generation",
        AnyHit = "any_hit",
        ClosestHit = "closest_hit",
        Miss = "miss",
        Intersection = "intersection",
        Callable = "callable",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Specialization {
    pub constant_id: u32,
    pub name: Option<String>,
    /// As the shader's type for it reads: "true", "16", "0.5".
    pub value: String,
    /// The value's bytes, little-endian.
    pub bits: u64,
}

/// One entry point of one piece of code. Pipelines with the same code share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shader {
    pub id: u64,
    pub stage: Stage,
    pub name: Option<String>,
    pub entry_point: Option<String>,
    /// The forms that were captured. Readable forms of SPIR-V are made on demand.
    #[serde(default)]
    pub code: Vec<Code>,
    pub statistics: Option<ShaderStatistics>,
}

impl Shader {
    pub fn code_in(&self, language: Language) -> Option<&BlobId> {
        self.code.iter().find(|code| code.language == language).map(|code| &code.blob)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub language: Language,
    pub blob: BlobId,
}

named_enum! {
    Language {
        SpirV = "spv",
        Glsl = "glsl",
        Hlsl = "hlsl",
        /// SPIR-V as text, or a driver's assembly.
        Disassembly = "disasm",
    }
}

/// Counted in the code that the entry point can reach, with a loop's body counted once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ShaderStatistics {
    pub instructions: u32,
    pub alu: u32,
    /// The part of `alu` that is transcendental: sin, exp, pow, sqrt and their kin.
    pub transcendental: u32,
    /// Floating-point operations at 32 or 64 bits, and at 16 bits or relaxed precision.
    pub full_precision: u32,
    pub half_precision: u32,
    pub texture_samples: u32,
    /// The part of `texture_samples` that compares depth, as shadow lookups do.
    pub depth_compares: u32,
    pub branches: u32,
    pub loops: u32,
    pub discards: bool,
    pub writes_depth: bool,
    pub forces_early_tests: bool,
    pub writes_storage: bool,
    /// It picks matrices from an array by a vertex input, as skinning does.
    pub indexes_matrices_by_input: bool,
    pub workgroup_size: Option<[u32; 3]>,
    /// The names of its inputs, outputs and resources, where the code has them.
    pub identifiers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Executable {
    pub name: String,
    pub stages: Vec<Stage>,
    pub statistics: Vec<DriverStatistic>,
    pub texts: Vec<DriverText>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DriverStatistic {
    pub name: String,
    pub description: String,
    pub value: f64,
}

/// Assembly or an intermediate form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DriverText {
    pub name: String,
    pub text: BlobId,
}

/// The bytes of one uniform block, or of the push constants, as a draw saw them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniforms {
    /// Position in the frame's `uniform_layouts`.
    pub layout: u32,
    pub data: BlobId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct UniformLayout {
    pub name: Option<String>,
    /// Set and binding; absent for push constants.
    pub binding: Option<(u32, u32)>,
    pub size: u32,
    /// Structs are flattened: "light.color".
    pub members: Vec<UniformMember>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UniformMember {
    pub name: String,
    pub offset: u32,
    pub scalar: Scalar,
    pub scalar_bytes: u32,
    pub rows: u32,
    pub columns: u32,
    pub matrix_stride: u32,
    pub is_row_major: bool,
    /// Length and stride of each array around it, outermost first.
    pub arrays: Vec<(u32, u32)>,
}

named_enum! {
    Scalar {
        Float = "float",
        Signed = "int",
        Unsigned = "uint",
        Bool = "bool",
    }
}
