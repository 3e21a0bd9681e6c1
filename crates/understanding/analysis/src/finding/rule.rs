//! The kinds of finding. Their names are stored and queried, so one may be added but not changed.

use drawscope_capture::named_enum;

named_enum! {
    Cause {
        Shader = "shader",
        Texture = "texture",
        Geometry = "geometry",
        Overdraw = "overdraw",
        Bandwidth = "bandwidth",
        Submission = "submission",
        Preemption = "preemption",
        /// Work whose result nobody sees.
        UnusedWork = "unused_work",
        Precision = "precision",
        EarlyDepth = "early_depth",
        /// The cost is abnormal, and nothing says why.
        Unknown = "unknown",
    }
}

named_enum! {
    /// From the strongest to the weakest.
    Evidence {
        Experiment = "experiment",
        Counters = "counters",
        Heuristic = "heuristic",
    }
}

named_enum! {
    Rule {
        CostlyShader = "costly_shader",
        CostlyVertexShader = "costly_vertex_shader",
        CostlyDispatch = "costly_dispatch",
        StalledShader = "stalled_shader",
        ReplacedShader = "replaced_shader",
        TextureTraffic = "texture_traffic",
        DenseGeometry = "dense_geometry",
        Overdraw = "overdraw",
        MemoryTraffic = "memory_traffic",
        Preempted = "preempted",
        UnexplainedCost = "unexplained_cost",
        NeedlessLoad = "needless_load",
        NeedlessStore = "needless_store",
        UnusedAttachment = "unused_attachment",
        MergeablePasses = "mergeable_passes",
        UnreadOutput = "unread_output",
        NoPixels = "no_pixels",
        UncompressedTexture = "uncompressed_texture",
        UnmippedTexture = "unmipped_texture",
        SubPixelTriangles = "sub_pixel_triangles",
        FatVertices = "fat_vertices",
        FullPrecision = "full_precision",
        LateDepth = "late_depth",
        TinyDraws = "tiny_draws",
        SpilledRegisters = "spilled_registers",
        ManyRegisters = "many_registers",
    }
}

impl Rule {
    pub fn cause(self) -> Cause {
        use Rule::*;
        match self {
            CostlyShader | CostlyVertexShader | CostlyDispatch | StalledShader | ReplacedShader => {
                Cause::Shader
            }
            TextureTraffic | UnmippedTexture => Cause::Texture,
            DenseGeometry | SubPixelTriangles => Cause::Geometry,
            Overdraw => Cause::Overdraw,
            MemoryTraffic | NeedlessLoad | NeedlessStore | UnusedAttachment | MergeablePasses
            | UncompressedTexture | FatVertices => Cause::Bandwidth,
            Preempted => Cause::Preemption,
            UnexplainedCost => Cause::Unknown,
            UnreadOutput | NoPixels => Cause::UnusedWork,
            FullPrecision => Cause::Precision,
            LateDepth => Cause::EarlyDepth,
            TinyDraws => Cause::Submission,
            SpilledRegisters | ManyRegisters => Cause::Shader,
        }
    }
}
