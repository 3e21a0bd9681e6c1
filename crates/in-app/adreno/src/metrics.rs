//! Snapdragon Profiler's metrics, under pysdp's keys.

use std::ops::{Add, Div, Mul, Sub};

use crate::countables::Event::{self, *};
use crate::{Chip, Countable, Generation};

const BYTES_IN_A_BEAT: f64 = 32.0;

/// Unknown once anything that went into it is, or after a division by zero.
#[derive(Clone, Copy)]
struct Value(Option<f64>);

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self(Some(number))
    }
}

macro_rules! arithmetic {
    ($($operator:ident::$method:ident),*) => {$(
        impl<T: Into<Value>> $operator<T> for Value {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let result = self.0.zip(other.into().0).map(|(a, b)| a.$method(b));
                Self(result.filter(|result| result.is_finite()))
            }
        }
    )*};
}
arithmetic!(Add::add, Sub::sub, Mul::mul, Div::div);

/// The metrics that `counts` are enough for. Each count is of one stretch of work, in which the
/// GPU was never idle. Nothing is made up for a countable that is missing or `None`.
pub fn metrics(chip: Chip, counts: &[(Countable, Option<f64>)]) -> Vec<(&'static str, f64)> {
    let pipe = |event: Event, is_binning: bool| {
        let is_it = |it: &Countable| it.event == event && it.group.is_binning() == is_binning;
        Value(counts.iter().find(|it| is_it(&it.0)).and_then(|it| it.1))
    };
    let is_a6 = chip.generation == Generation::A6;
    let main = |event| pipe(event, false);
    let both = |event| if is_a6 { main(event) } else { main(event) + pipe(event, true) };
    let percent = |part: Value, whole: Value| part / whole * 100.0;

    let busy = main(if is_a6 { CpBusy } else { GpuBusy });
    // Read from the CPU, the free-running clock would count the waits around the work too.
    let clocks = Value(main(AlwaysCount).0.or(busy.0));
    let cores = f64::from(chip.shader_cores);
    let unit_cycles = busy * (2.0 * cores);
    let (vertices, primitives) = (both(Vertices), main(InputPrimitives));
    let fragments = if is_a6 { main(Quads) * 4.0 } else { main(Pixels) };
    // Instructions are counted for each quad.
    let per_count = if is_a6 { 1.0 } else { 4.0 };
    let fragment_alu = main(FragmentFullAlu) + main(FragmentHalfAlu) / 2.0;
    let bytes = |event| main(event) * BYTES_IN_A_BEAT;
    let bus = |ports: [Event; 4]| {
        let used = if chip.generation == Generation::A8 { 4 } else { 2 };
        ports[..used].iter().fold(Value::from(0.0), |sum, port| sum + bytes(*port))
    };
    // From a7xx on, the fragment stage's time includes compute.
    let fragment_time = main(FragmentTime) - if is_a6 { 0.0.into() } else { main(ComputeTime) };
    let shading_time = fragment_time + both(VertexTime) + main(ComputeTime);
    let shaders_busy = match main(ShaderBusy) {
        own if is_a6 => percent(own, clocks * cores),
        Value(Some(0.0)) => percent(main(TextureBusy), unit_cycles),
        own => percent(own, unit_cycles),
    };
    let (l2_misses, alu_lanes) = if is_a6 { (0.5, 64.0) } else { (2.0, 128.0) };
    let alu_work = both(VertexAlu) + fragment_alu;
    let efu_cycles = main(ShaderBusy) * if is_a6 { 2.0 } else { 1.0 };

    let all = [
        ("clocks", clocks),
        ("preemptions", main(Preemptions) / if is_a6 { 1.0 } else { 2.0 }),
        ("read_total_bytes", bus([Read0, Read1, Read2, Read3])),
        ("write_total_bytes", bus([Write0, Write1, Write2, Write3])),
        ("tex_mem_read_bytes", bytes(TextureBeats) + bytes(CompressedBeats)),
        ("vertex_mem_read_bytes", bytes(VertexBeats)),
        ("sp_mem_read_bytes", bytes(ShaderBeats)),
        ("avg_bytes_per_fragment", bytes(TextureBeats) / fragments),
        ("avg_bytes_per_vertex", bytes(VertexBeats) / vertices),
        ("fragments_shaded", fragments),
        ("vertices_shaded", vertices),
        ("reused_vertices", both(VertexHits)),
        ("pre_clipped_polygons", primitives),
        ("lrz_pixels_killed", main(LrzPixels) - main(LrzVisiblePixels)),
        ("avg_polygon_area", fragments / main(VisiblePrimitives)),
        ("avg_vertices_per_polygon", vertices / primitives),
        ("prims_clipped_pct", percent(main(ClippedPrimitives), primitives)),
        ("prims_trivially_rejected_pct", percent(main(RejectedPrimitives), primitives)),
        ("tex_fetch_stall_pct", percent(both(TextureStalls), unit_cycles)),
        ("tex_l1_miss_pct", percent(both(L1Misses), both(L1Requests))),
        ("tex_l2_miss_pct", percent(main(TextureBeats) * l2_misses, main(L2Requests))),
        ("tex_pipes_busy_pct", percent(main(TextureBusy), unit_cycles)),
        ("linear_filtered_pct", percent(both(LinearTexels), both(Texels))),
        ("nearest_filtered_pct", percent(both(NearestTexels), both(Texels))),
        ("anisotropic_filtered_pct", percent(both(AnisotropicTexels), both(Texels))),
        ("non_base_level_tex_pct", percent(both(Texels) - both(BaseLevelTexels), both(Texels))),
        ("l1_tex_cache_miss_per_pixel", both(L1Misses) / fragments),
        ("textures_per_fragment", main(Texels) / fragments),
        ("textures_per_vertex", both(VertexTextures) * per_count / vertices),
        ("shaders_busy_pct", shaders_busy),
        ("shaders_stalled_pct", percent(main(ShaderStalls), unit_cycles)),
        ("time_alus_working_pct", percent(main(AluWorking), main(ShaderBusy) * 2.0)),
        ("time_efus_working_pct", percent(main(EfuWorking), efu_cycles)),
        ("time_shading_vertices_pct", percent(both(VertexTime), shading_time)),
        ("time_shading_fragments_pct", percent(fragment_time, shading_time)),
        ("time_compute_pct", percent(main(ComputeTime), shading_time)),
        ("shader_alu_capacity_pct", percent(alu_work, main(ShaderBusy) * alu_lanes)),
        ("wave_context_occupancy_pct", percent(main(Waves), main(WaveCycles) * 16.0)),
        ("instruction_cache_miss_pct", percent(both(CodeMisses), both(CodeRequests))),
        ("fragment_instructions", (fragment_alu + main(FragmentEfu)) * per_count),
        ("fragment_alu_instr_full", main(FragmentFullAlu) * per_count),
        ("fragment_alu_instr_half", main(FragmentHalfAlu) * per_count),
        ("fragment_efu_instructions", main(FragmentEfu) * per_count),
        ("vertex_instructions", (both(VertexAlu) + both(VertexEfu)) * per_count),
        ("alu_per_fragment", fragment_alu * 4.0 / fragments),
        ("alu_per_vertex", both(VertexAlu) * per_count / vertices),
        ("efu_per_fragment", main(FragmentEfu) * 4.0 / fragments),
        ("efu_per_vertex", both(VertexEfu) * per_count / vertices),
        ("vertex_fetch_stall_pct", percent(both(VertexStalls), busy)),
        ("stalled_on_system_mem_pct", percent(main(MemoryStalls), busy * 4.0)),
    ];
    // Counts from different runs can make a difference come out below zero.
    let known = |(key, value): (_, Value)| Some((key, value.0.filter(|value| *value >= 0.0)?));
    all.into_iter().filter_map(known).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// Every countable reads 1, unless it is given by its group's and its own id.
    fn derive(name: &str, given: &[(u32, u32, Option<f64>)]) -> HashMap<&'static str, f64> {
        let chip = Chip::by_name(name).unwrap();
        let count = |it: Countable| {
            let found = given.iter().find(|given| (given.0, given.1) == (it.group as u32, it.id));
            (it, found.map_or(Some(1.0), |given| given.2))
        };
        let counts: Vec<_> = Countable::all(chip.generation).into_iter().map(count).collect();
        metrics(chip, &counts).into_iter().collect()
    }

    #[test]
    fn a7xx_adds_the_binning_pipe_and_counts_instructions_by_quads() {
        let given = [
            (0x00, 0, 1100.0),
            (0x01, 6, 1000.0),
            (0x0A, 0, 9000.0),
            (0x0A, 4, 500.0),
            (0x31, 4, 100.0),
            (0x02, 25, 30.0),
            (0x2D, 25, 10.0),
            (0x0A, 101, 800.0),
            (0x0A, 40, 2000.0),
            (0x0A, 41, 4000.0),
            (0x0A, 74, 90.0),
            (0x0A, 76, 9.0),
            (0x0A, 78, 20.0),
            (0x0D, 34, 2.0),
        ];
        let metrics = derive("FD740", &given.map(|(group, id, count)| (group, id, Some(count))));
        for (key, value) in [
            ("clocks", 1100.0),
            ("shaders_busy_pct", 75.0),
            ("tex_fetch_stall_pct", 5.0),
            ("vertices_shaded", 40.0),
            ("fragment_alu_instr_half", 16000.0),
            ("alu_per_fragment", 20.0),
            ("time_shading_fragments_pct", 70.0),
            ("time_shading_vertices_pct", 10.0),
            ("read_total_bytes", 96.0),
        ] {
            assert_eq!(metrics[key], value, "{key}");
        }
    }

    #[test]
    fn a6xx_and_a8xx_have_their_own_ids_and_formulas() {
        let given =
            [(0, 0, 1000.0), (0x0A, 0, 1500.0), (4, 8, 50.0), (0x0A, 40, 99.5), (2, 26, 7.0)];
        let a6 = derive("FD660", &given.map(|(group, id, count)| (group, id, Some(count))));
        let keys = ["shaders_busy_pct", "fragments_shaded", "alu_per_fragment", "vertices_shaded"];
        assert_eq!(keys.map(|key| a6[key]), [50.0, 200.0, 2.0, 7.0]);
        assert!(!a6.contains_key("shaders_stalled_pct") && !a6.contains_key("read_total_bytes"));

        let a8 = derive("Adreno 830", &[(0, 1, Some(500.0)), (2, 73, Some(9.0))]);
        let keys = ["clocks", "vertices_shaded", "write_total_bytes"];
        assert_eq!(keys.map(|key| a8[key]), [500.0, 10.0, 128.0]);
    }

    #[test]
    fn what_lacks_a_count_or_a_divisor_is_left_out() {
        let all = derive("FD740", &[]);
        assert_eq!(all.len(), 50);
        assert!(all.keys().all(|key| drawscope_capture::KnownCounter::by_key(key).is_some()));
        let some = derive("FD740", &[(0x2D, 25, None), (0x0A, 101, Some(0.0))]);
        for key in ["vertices_shaded", "alu_per_vertex", "alu_per_fragment"] {
            assert!(!some.contains_key(key), "{key}");
        }
        assert_eq!(some["fragments_shaded"], 0.0);
    }
}
