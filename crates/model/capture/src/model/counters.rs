//! Hardware counters, per draw and over time.

use serde::{Deserialize, Serialize};

use self::CounterUnit::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counter {
    /// pysdp's key where it has one: `clocks`, `tex_l1_miss_pct`.
    pub key: String,
    /// As the profiler shows it: "% Texture L1 Miss".
    pub name: String,
}

impl Counter {
    /// From a display name or a key. An unknown name gets the key that pysdp would give it.
    pub fn named(name: &str) -> Self {
        let name = name.trim();
        match KnownCounter::by_name(name).or_else(|| KnownCounter::by_key(name)) {
            Some(known) => Self { key: known.key.to_owned(), name: known.name.to_owned() },
            None => Self { key: key_of_unknown(name), name: name.to_owned() },
        }
    }

    pub fn known(&self) -> Option<&'static KnownCounter> {
        KnownCounter::by_key(&self.key)
    }
}

fn key_of_unknown(name: &str) -> String {
    let key = name.to_lowercase().replace("% ", "pct_").replace('%', "pct").replace(" / ", "_per_");
    key.replace(' ', "_").replace(['(', ')'], "").trim_matches('_').to_owned()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Series {
    pub name: String,
    pub category: Option<String>,
    pub process: Option<String>,
    /// Telemetry's name for the metric, which is the same on every device: `gpu.clock`.
    pub key: Option<String>,
    pub unit: Option<String>,
    /// Nanoseconds on the source's clock, and the value then.
    pub samples: Vec<(i64, f64)>,
}

/// One of Snapdragon Profiler's per-draw counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownCounter {
    pub key: &'static str,
    pub name: &'static str,
    pub unit: CounterUnit,
    /// SDPCLI records it unless told otherwise.
    pub is_default: bool,
}

impl KnownCounter {
    pub fn by_key(key: &str) -> Option<&'static Self> {
        KNOWN_COUNTERS.iter().find(|known| known.key == key)
    }

    /// Ignores case and spaces, which the profiler's own exports do not keep steady.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase())
        }
        KNOWN_COUNTERS.iter().find(|known| letters(known.name).eq(letters(name)))
    }

    /// Whether a sum over draws means anything. Such values are whole numbers.
    pub fn is_additive(&self) -> bool {
        matches!(self.unit, Cycles | Count | Bytes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterUnit {
    Cycles,
    Count,
    Bytes,
    /// An average for each fragment or vertex.
    BytesEach,
    Microseconds,
    Pixels,
    Ratio,
    /// From 0 to 100.
    Percent,
}

impl CounterUnit {
    pub fn as_str(self) -> &'static str {
        match self {
            Cycles => "cycles",
            Count => "count",
            Bytes | BytesEach => "bytes",
            Microseconds => "µs",
            Pixels => "pixels",
            Ratio => "ratio",
            Percent => "%",
        }
    }
}

const fn by_default(key: &'static str, name: &'static str, unit: CounterUnit) -> KnownCounter {
    KnownCounter { key, name, unit, is_default: true }
}

const fn on_request(key: &'static str, name: &'static str, unit: CounterUnit) -> KnownCounter {
    KnownCounter { key, name, unit, is_default: false }
}

/// In the order of the columns of pysdp's `metrics` table.
pub const KNOWN_COUNTERS: &[KnownCounter] = &[
    by_default("clocks", "Clocks", Cycles),
    by_default("preemptions", "Preemptions", Count),
    by_default("avg_preemption_delay", "Avg Preemption Delay", Microseconds),
    by_default("read_total_bytes", "Read Total (Bytes)", Bytes),
    by_default("write_total_bytes", "Write Total (Bytes)", Bytes),
    on_request("tex_mem_read_bytes", "Texture Memory Read BW (Bytes)", Bytes),
    on_request("vertex_mem_read_bytes", "Vertex Memory Read (Bytes)", Bytes),
    on_request("sp_mem_read_bytes", "SP Memory Read (Bytes)", Bytes),
    on_request("avg_bytes_per_fragment", "Avg Bytes / Fragment", BytesEach),
    on_request("avg_bytes_per_vertex", "Avg Bytes / Vertex", BytesEach),
    by_default("fragments_shaded", "Fragments Shaded", Count),
    by_default("vertices_shaded", "Vertices Shaded", Count),
    on_request("reused_vertices", "Reused Vertices", Count),
    on_request("pre_clipped_polygons", "Pre-clipped Polygons", Count),
    by_default("lrz_pixels_killed", "LRZ Pixels Killed", Count),
    on_request("avg_polygon_area", "Average Polygon Area", Pixels),
    on_request("avg_vertices_per_polygon", "Average Vertices / Polygon", Ratio),
    on_request("prims_clipped_pct", "% Prims Clipped", Percent),
    on_request("prims_trivially_rejected_pct", "% Prims Trivially Rejected", Percent),
    by_default("tex_fetch_stall_pct", "% Texture Fetch Stall", Percent),
    by_default("tex_l1_miss_pct", "% Texture L1 Miss", Percent),
    on_request("tex_l2_miss_pct", "% Texture L2 Miss", Percent),
    by_default("tex_pipes_busy_pct", "% Texture Pipes Busy", Percent),
    on_request("linear_filtered_pct", "% Linear Filtered", Percent),
    on_request("nearest_filtered_pct", "% Nearest Filtered", Percent),
    on_request("anisotropic_filtered_pct", "% Anisotropic Filtered", Percent),
    on_request("non_base_level_tex_pct", "% Non-Base Level Textures", Percent),
    on_request("l1_tex_cache_miss_per_pixel", "L1 Texture Cache Miss Per Pixel", Ratio),
    by_default("textures_per_fragment", "Textures / Fragment", Ratio),
    on_request("textures_per_vertex", "Textures / Vertex", Ratio),
    by_default("shaders_busy_pct", "% Shaders Busy", Percent),
    by_default("shaders_stalled_pct", "% Shaders Stalled", Percent),
    by_default("time_alus_working_pct", "% Time ALUs Working", Percent),
    on_request("time_efus_working_pct", "% Time EFUs Working", Percent),
    by_default("time_shading_vertices_pct", "% Time Shading Vertices", Percent),
    by_default("time_shading_fragments_pct", "% Time Shading Fragments", Percent),
    on_request("time_compute_pct", "% Time Compute", Percent),
    on_request("shader_alu_capacity_pct", "% Shader ALU Capacity Utilized", Percent),
    on_request("wave_context_occupancy_pct", "% Wave Context Occupancy", Percent),
    on_request("instruction_cache_miss_pct", "% Instruction Cache Miss", Percent),
    on_request("fragment_instructions", "Fragment Instructions", Count),
    on_request("fragment_alu_instr_full", "Fragment ALU Instructions (Full)", Count),
    on_request("fragment_alu_instr_half", "Fragment ALU Instructions (Half)", Count),
    on_request("fragment_efu_instructions", "Fragment EFU Instructions", Count),
    on_request("vertex_instructions", "Vertex Instructions", Count),
    on_request("alu_per_fragment", "ALU / Fragment", Ratio),
    on_request("alu_per_vertex", "ALU / Vertex", Ratio),
    on_request("efu_per_fragment", "EFU / Fragment", Ratio),
    on_request("efu_per_vertex", "EFU / Vertex", Ratio),
    on_request("vertex_fetch_stall_pct", "% Vertex Fetch Stall", Percent),
    on_request("stalled_on_system_mem_pct", "% Stalled on System Memory", Percent),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_known_counter_is_found_by_its_own_name_and_key() {
        assert_eq!(KNOWN_COUNTERS.len(), 51);
        assert_eq!(KNOWN_COUNTERS.iter().filter(|known| known.is_default).count(), 17);
        for known in KNOWN_COUNTERS {
            assert_eq!(KnownCounter::by_name(&known.name.to_uppercase()), Some(known));
            assert_eq!(Counter::named(known.key).name, known.name);
        }
    }

    #[test]
    fn an_unknown_name_gets_the_key_that_pysdp_gives_it() {
        assert_eq!(Counter::named("% L1 Hit").key, "pct_l1_hit");
        assert_eq!(Counter::named("GPU % Bus Busy").key, "gpu_pct_bus_busy");
        assert_eq!(Counter::named("Clocks / Second (Peak)").key, "clocks_per_second_peak");
    }
}
