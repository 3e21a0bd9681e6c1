//! The two sets of non-semantic instructions that describe a dispatch. Every operand is an id.

pub const VKSP_SET: &str = "NonSemantic.VkspReflection.4";
pub(crate) const VKSP_PREFIX: &str = "NonSemantic.VkspReflection.";

pub(crate) const CONFIGURATION: u32 = 1;
pub const START_COUNTER: u32 = 2;
pub const STOP_COUNTER: u32 = 3;
pub(crate) const PUSH_CONSTANTS: u32 = 4;
pub(crate) const MAP_ENTRY: u32 = 5;
pub(crate) const BUFFER: u32 = 6;
pub(crate) const IMAGE: u32 = 7;
pub(crate) const SAMPLER: u32 = 8;

/// From instruction 1 on.
pub(crate) const VKSP_NAMES: [&str; 8] = [
    "Configuration",
    "StartCounter",
    "StopCounter",
    "PushConstants",
    "SpecializationMapEntry",
    "DescriptorSetBuffer",
    "DescriptorSetImage",
    "DescriptorSetSampler",
];

/// What vksp's set cannot say. All but the first instruction add to the descriptor that their first
/// operand names.
pub(crate) const OWN_SET: &str = "NonSemantic.DrawscopeReplay.1";

/// First group (x, y, z), stage flags, subgroup size or 0, robustness.
pub(crate) const STAGE: u32 = 1;
/// Array element.
pub(crate) const ELEMENT: u32 = 2;
/// Stretch of memory, offset in it.
pub(crate) const SHARED: u32 = 3;
/// Low word, high word.
pub(crate) const ADDRESS: u32 = 4;
pub(crate) const PACKED: u32 = 5;
/// Reduction mode.
pub(crate) const REDUCTION: u32 = 6;
