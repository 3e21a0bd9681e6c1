//! The observations behind a finding, as data, so that any language can put them into words.

use drawscope_capture::Stage;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub enum Fact {
    /// The part of the frame that the draws or the pass take.
    CostShare {
        share: f64,
    },
    /// What the pass gained with a flat shader, beyond what it gained with one texel.
    ShadingTime {
        ns: f64,
    },
    /// Textures could not be taken away by themselves, so the shading time includes them.
    IncludesTextures,
    TextureTime {
        ns: f64,
    },
    /// What the draws cost with no pixels.
    GeometryTime {
        ns: f64,
    },
    /// All that the draws cost per pixel.
    PixelTime {
        ns: f64,
    },
    /// Against the whole cost of an ordinary fragment in the frame.
    FragmentCost {
        ratio: f64,
    },
    VertexCost {
        ratio: f64,
    },
    InvocationCost {
        ratio: f64,
    },
    /// Shading against filling the same pixels with one colour.
    FillCost {
        ratio: f64,
    },
    /// Arithmetic and texture instructions.
    Instructions {
        count: u32,
    },
    Triangles {
        count: f64,
        pixels_each: f64,
    },
    /// Against the median draw of the pass.
    Vertices {
        count: f64,
        ratio: f64,
    },
    /// On each pixel that the draws cover.
    Layers {
        layers: f64,
    },
    /// On each pixel of the whole target.
    TargetLayers {
        layers: f64,
    },
    /// The experiment uncovered other draws, whose extra cost hides some of the saving.
    UncoversOthers,
    /// Its experiments did not run, or were too noisy to tell.
    Untested,
    /// Draws of the same pipeline that have findings of their own are left out.
    RestOfGroup,
    Replacement {
        file: String,
    },
    ImageDifference {
        changed_share: f64,
        max_difference: f64,
    },
    /// A hardware counter, under its name in the capture.
    Counter {
        name: String,
        value: f64,
    },
    /// Spent on arithmetic for each fragment or vertex.
    ClocksEach {
        clocks: f64,
    },
    /// Of the traffic that was counted, which may be reads alone.
    BytesPerFragment {
        bytes: f64,
    },
    Preemptions {
        count: f64,
    },
    /// An image: a texture or an attachment.
    Image {
        id: Option<u64>,
        name: Option<String>,
        format: String,
        width: u32,
        height: u32,
    },
    /// Moved between tile memory and main memory in each frame.
    Traffic {
        bytes: f64,
    },
    /// The measured time of the pass's loads, clears and stores, which bounds the saving.
    PassOverhead {
        ns: f64,
    },
    LoadsOverwritten,
    LoadsUndefined,
    LoadsCleared,
    /// Nothing in this frame uses the result, though a later frame might.
    NeverRead,
    NeverTested,
    SameAttachments {
        first_pass: u32,
        passes: u32,
    },
    NoSamples {
        draws: u32,
    },
    TextureBytes {
        bytes: f64,
    },
    Minified {
        texels_per_pixel: f64,
    },
    VertexBytes {
        each: f64,
        total: f64,
    },
    HalfPrecision {
        share: f64,
    },
    /// As the driver compiled it, with a loop's body counted once.
    MachineCode {
        stage: Stage,
        instructions: f64,
        arithmetic: f64,
        transcendental: f64,
        texture: f64,
        idle_cycles: Option<f64>,
    },
    PrivateMemory {
        stage: Stage,
        accesses: Option<f64>,
    },
    /// Of four components each.
    Registers {
        stage: Stage,
        count: f64,
        waves: Option<f64>,
    },
    Discards,
    WritesDepth,
    /// Cheaper findings of the same rule that are not listed.
    MoreLikeIt {
        count: u32,
    },
    SmallDraws {
        draws: u32,
        vertices_each: f64,
    },
}
