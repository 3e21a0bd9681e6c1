//! The events that the metrics are derived from, as each generation numbers and names them.

use crate::Generation::{self, A6, A7, A8};

/// A block of the GPU with a few counters of its own. The values are the kernel's ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    Cp = 0x00,
    Rbbm = 0x01,
    Pc = 0x02,
    Hlsq = 0x04,
    Tse = 0x06,
    Uche = 0x08,
    Tp = 0x09,
    Sp = 0x0A,
    Bus = 0x0D,
    Lrz = 0x19,
    Cmp = 0x1A,
    /// From a7xx on, binning has a pipe of its own, with the same events.
    BinningPc = 0x2D,
    BinningTp = 0x30,
    BinningSp = 0x31,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Countable {
    pub group: Group,
    /// Within its group.
    pub id: u32,
    /// As drivers list it, on this generation.
    pub name: &'static str,
    pub(crate) event: Event,
}

macro_rules! events {
    ($($event:ident: $group:ident $(+ $twin:ident)?, $ids:expr, $name:literal $(| $a8_name:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Event {
            $($event,)*
        }

        /// Each event's groups, its ids on a6xx, a7xx and a8xx, and its name, then a8xx's.
        const EVENTS: &[(Event, &[Group], [u32; 3], &[&str])] = &[
            $((Event::$event, &[Group::$group $(, Group::$twin)?], $ids, &[$name $(, $a8_name)?]),)*
        ];
    };
}

/// The generation lacks it, or no metric there needs it.
const NO: u32 = u32::MAX;

events! {
    AlwaysCount: Cp, [0, 0, 1], "PERF_CP_ALWAYS_COUNT";
    CpBusy: Cp, [2, NO, NO], "PERF_CP_BUSY_CYCLES";
    Preemptions: Cp, [3, 3, 4], "PERF_CP_NUM_PREEMPTIONS";
    GpuBusy: Rbbm, [NO, 6, 3], "PERF_RBBM_STATUS_MASKED" | "PERF_RBBM_US_STATUS_MASKED";
    VertexStalls: Pc + BinningPc, [NO, 2, 62], "PERF_PC_STALL_CYCLES_VFD" | "PERF_PC_S_STALL_CYCLES_VFD";
    VertexHits: Pc + BinningPc, [20, 19, 68], "PERF_PC_VERTEX_HITS" | "PERF_PC_S_VERTEX_HITS";
    Vertices: Pc + BinningPc, [26, 25, 73], "PERF_PC_VS_INVOCATIONS" | "PERF_PC_S_VS_INVOCATIONS";
    Quads: Hlsq, [8, NO, NO], "PERF_HLSQ_QUADS";
    InputPrimitives: Tse, [6, 6, 7], "PERF_TSE_INPUT_PRIM" | "PERF_TSE_BE_INPUT_PRIM";
    RejectedPrimitives: Tse, [8, 8, 9], "PERF_TSE_TRIVAL_REJ_PRIM" | "PERF_TSE_BE_TRIVAL_REJ_PRIM";
    ClippedPrimitives: Tse, [9, 9, 10], "PERF_TSE_CLIPPED_PRIM" | "PERF_TSE_BE_CLIPPED_PRIM";
    VisiblePrimitives: Tse, [14, 14, 15], "PERF_TSE_OUTPUT_VISIBLE_PRIM" | "PERF_TSE_BE_OUTPUT_VISIBLE_PRIM";
    MemoryStalls: Uche, [NO, 1, 2], "PERF_UCHE_STALL_CYCLES_ARBITER";
    TextureBeats: Uche, [4, 4, 26], "PERF_UCHE_VBIF_READ_BEATS_TP";
    VertexBeats: Uche, [5, 5, 27], "PERF_UCHE_VBIF_READ_BEATS_VFD";
    ShaderBeats: Uche, [8, 8, 25], "PERF_UCHE_VBIF_READ_BEATS_SP";
    L2Requests: Uche, [9, 9, 12], "PERF_UCHE_READ_REQUESTS_TP";
    TextureBusy: Tp, [NO, 0, 1], "PERF_TP_BUSY_CYCLES";
    L1Requests: Tp + BinningTp, [6, 6, 7], "PERF_TP_L1_CACHELINE_REQUESTS";
    L1Misses: Tp + BinningTp, [7, 7, 8], "PERF_TP_L1_CACHELINE_MISSES";
    Texels: Tp + BinningTp, [10, 10, 11], "PERF_TP_OUTPUT_PIXELS";
    NearestTexels: Tp + BinningTp, [25, 25, 26], "PERF_TP_OUTPUT_PIXELS_POINT";
    LinearTexels: Tp + BinningTp, [26, 26, 27], "PERF_TP_OUTPUT_PIXELS_BILINEAR";
    AnisotropicTexels: Tp + BinningTp, [28, 28, 29], "PERF_TP_OUTPUT_PIXELS_ANISO";
    BaseLevelTexels: Tp + BinningTp, [29, 29, 30], "PERF_TP_OUTPUT_PIXELS_ZERO_LOD";
    ShaderBusy: Sp, [0, 0, 1], "PERF_SP_BUSY_CYCLES";
    AluWorking: Sp, [1, 1, 2], "PERF_SP_ALU_WORKING_CYCLES";
    EfuWorking: Sp, [2, 2, 151], "PERF_SP_EFU_WORKING_CYCLES";
    TextureStalls: Sp + BinningSp, [NO, 4, 4], "PERF_SP_STALL_CYCLES_TP";
    ShaderStalls: Sp, [NO, 7, 7], "PERF_SP_NON_EXECUTION_CYCLES";
    Waves: Sp, [NO, 8, 8], "PERF_SP_WAVE_CONTEXTS";
    WaveCycles: Sp, [NO, 9, 9], "PERF_SP_WAVE_CONTEXT_CYCLES";
    VertexTextures: Sp + BinningSp, [33, 33, 33], "PERF_SP_VS_STAGE_TEX_INSTRUCTIONS";
    VertexEfu: Sp + BinningSp, [34, 34, 34], "PERF_SP_VS_STAGE_EFU_INSTRUCTIONS";
    VertexAlu: Sp + BinningSp, [35, 35, 35], "PERF_SP_VS_STAGE_FULL_ALU_INSTRUCTIONS";
    FragmentEfu: Sp, [39, 39, 39], "PERF_SP_FS_STAGE_EFU_INSTRUCTIONS";
    FragmentFullAlu: Sp, [40, 40, 40], "PERF_SP_FS_STAGE_FULL_ALU_INSTRUCTIONS";
    FragmentHalfAlu: Sp, [41, 41, 41], "PERF_SP_FS_STAGE_HALF_ALU_INSTRUCTIONS";
    CodeRequests: Sp + BinningSp, [NO, 51, 51], "PERF_SP_ICL1_REQUESTS";
    CodeMisses: Sp + BinningSp, [NO, 52, 52], "PERF_SP_ICL1_MISSES";
    FragmentTime: Sp, [74, 74, 74], "PERF_SP_ANY_EU_WORKING_FS_STAGE";
    VertexTime: Sp + BinningSp, [76, 76, 76], "PERF_SP_ANY_EU_WORKING_VS_STAGE";
    ComputeTime: Sp, [78, 78, 78], "PERF_SP_ANY_EU_WORKING_CS_STAGE";
    Pixels: Sp, [NO, 101, 101], "PERF_SP_PIXELS";
    CompressedBeats: Cmp, [NO, 7, 8], "PERF_CMPDECMP_VBIF_READ_DATA";
    LrzPixels: Lrz, [17, 17, 18], "PERF_LRZ_TOTAL_PIXEL";
    LrzVisiblePixels: Lrz, [18, 18, 19], "PERF_LRZ_VISIBLE_PIXEL_AFTER_LRZ";
    Read0: Bus, [NO, 34, 34], "PERF_GBIF_AXI0_READ_DATA_BEATS_TOTAL";
    Read1: Bus, [NO, 35, 35], "PERF_GBIF_AXI1_READ_DATA_BEATS_TOTAL";
    Read2: Bus, [NO, NO, 112], "PERF_GBIF_AXI2_READ_DATA_BEATS_TOTAL";
    Read3: Bus, [NO, NO, 113], "PERF_GBIF_AXI3_READ_DATA_BEATS_TOTAL";
    Write0: Bus, [NO, 46, 46], "PERF_GBIF_AXI0_WRITE_DATA_BEATS_TOTAL";
    Write1: Bus, [NO, 47, 47], "PERF_GBIF_AXI1_WRITE_DATA_BEATS_TOTAL";
    Write2: Bus, [NO, NO, 124], "PERF_GBIF_AXI2_WRITE_DATA_BEATS_TOTAL";
    Write3: Bus, [NO, NO, 125], "PERF_GBIF_AXI3_WRITE_DATA_BEATS_TOTAL";
}

impl Group {
    pub fn is_binning(self) -> bool {
        matches!(self, Self::BinningPc | Self::BinningTp | Self::BinningSp)
    }
}

impl Countable {
    /// All that the metrics of a generation need.
    pub fn all(generation: Generation) -> Vec<Self> {
        let mut all = Vec::new();
        for &(event, groups, [a6, a7, a8], names) in EVENTS {
            let (id, name, groups) = match generation {
                A6 => (a6, names[0], &groups[..1]),
                A7 => (a7, names[0], groups),
                A8 => (a8, names[names.len() - 1], groups),
            };
            let groups = groups.iter().filter(|_| id != NO);
            all.extend(groups.map(|&group| Self { group, id, name, event }));
        }
        all
    }

    /// Whether a driver's counter is this one. Drivers give the binning pipe's the main pipe's
    /// names, in a group that starts with "BV", and Qualcomm's leaves the bus's prefix out.
    pub fn is_listed_as(&self, group: &str, name: &str) -> bool {
        let is_named = name == self.name || self.name.strip_prefix("PERF_GBIF_") == Some(name);
        is_named && group.starts_with("BV") == self.group.is_binning()
    }

    /// A group's name that [`is_listed_as`](Self::is_listed_as) accepts.
    pub fn group_name(&self) -> &'static str {
        if self.group.is_binning() { "BV" } else { "BR" }
    }
}
