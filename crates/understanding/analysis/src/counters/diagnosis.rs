//! Which unit of the GPU limits a draw, and whether that is abnormal.
//!
//! The units work in parallel, so a draw takes as long as the slowest. Each check first asks
//! whether its unit is the one holding the draw up, and then whether the work asked of it is out
//! of proportion to the pixels drawn. Only the first question's counters are needed, and all of
//! those are among the 17 that SDPCLI captures by default. A counter that is missing is never
//! taken for a value: without it there is no diagnosis, or none with a saving.

use super::reading::Reading;
use crate::finding::{Fact, Rule};
use crate::thresholds::CounterLimits;

pub struct Diagnosis {
    pub rule: Rule,
    /// The part of the draw's clocks that a fix could gain, where the counters say.
    pub avoidable: Option<f64>,
    pub facts: Vec<Fact>,
}

/// What is ordinary in this frame.
pub struct Norms {
    pub fragment_clocks: Option<f64>,
    /// Of the median draw in the same pass.
    pub vertices: Option<f64>,
}

/// The diagnosis with the most to gain. Preemption is blamed only when no unit is.
pub fn diagnose(reading: &Reading<'_>, norms: &Norms, limits: &CounterLimits) -> Option<Diagnosis> {
    let check = Check { reading, norms, limits };
    let own_work = if check.is_vertex_bound() {
        vec![check.vertex_shader().or_else(|| check.geometry())]
    } else {
        let waiting = check.texture().or_else(|| check.memory()).or_else(|| check.stalls());
        vec![check.arithmetic(), waiting, check.overdraw()]
    };
    let gain = |diagnosis: &Diagnosis| diagnosis.avoidable.unwrap_or(0.0);
    let best = own_work.into_iter().flatten().max_by(|a, b| gain(a).total_cmp(&gain(b)));
    best.or_else(|| check.preemption())
}

struct Check<'a> {
    reading: &'a Reading<'a>,
    norms: &'a Norms,
    limits: &'a CounterLimits,
}

/// A diagnosis needs at least one sign that the work is abnormal; `context` only explains.
fn diagnosis(
    rule: Rule,
    avoidable_pct: Option<f64>,
    context: impl IntoIterator<Item = Option<Fact>>,
    signs: impl IntoIterator<Item = Option<Fact>>,
) -> Option<Diagnosis> {
    let signs: Vec<_> = signs.into_iter().flatten().collect();
    (!signs.is_empty()).then(|| Diagnosis {
        rule,
        avoidable: avoidable_pct.map(|pct| (pct / 100.0).clamp(0.0, 1.0)),
        facts: context.into_iter().flatten().chain(signs).collect(),
    })
}

impl Check<'_> {
    /// The part of the draw's time in which shader cores have anything to do.
    fn busy(&self) -> Option<f64> {
        Some(self.reading.pct("shaders_busy_pct")? / 100.0)
    }

    /// Of the time that shaders are busy.
    fn vertex_pct(&self) -> Option<f64> {
        self.reading.pct("time_shading_vertices_pct")
    }

    /// Of the draw's whole time. The counters are relative to the time that shaders are busy.
    fn arithmetic_pct(&self) -> Option<f64> {
        let units = ["time_alus_working_pct", "time_efus_working_pct"];
        let working = units.into_iter().filter_map(|key| self.reading.pct(key)).reduce(f64::max);
        Some(self.busy()? * working?)
    }

    /// Of the draw's whole time: all but that in which fragments are shaded.
    fn front_end_pct(&self) -> Option<f64> {
        Some(100.0 - self.busy()? * (100.0 - self.vertex_pct()?))
    }

    /// Fetching and setting up triangles keeps no shader core busy, so a draw with more vertices
    /// than fragments and idle cores is held up before its pixels too.
    fn is_vertex_bound(&self) -> bool {
        let Self { reading, limits, .. } = self;
        let is_high = |key| reading.pct(key) >= Some(limits.busy_pct);
        let is_starved = reading.pct("shaders_busy_pct").is_some_and(|busy| busy < limits.busy_pct);
        let is_dense = (reading.vertices.zip(reading.fragments))
            .is_some_and(|(vertices, fragments)| vertices > fragments / limits.pixels_per_triangle);
        is_high("time_shading_vertices_pct")
            || is_high("vertex_fetch_stall_pct")
            || (is_starved && is_dense)
    }

    fn geometry(&self) -> Option<Diagnosis> {
        let Self { reading, norms, limits } = self;
        let size = reading.pixels_per_triangle().zip(reading.triangles());
        let dense = size.filter(|(pixels_each, _)| *pixels_each < limits.pixels_per_triangle);
        let outsized = || {
            let count = reading.vertices.filter(|_| reading.fragments == Some(0.0))?;
            let median = norms.vertices.filter(|median| *median > 0.0)?;
            let ratio = count / reading.draw_count() as f64 / median;
            (ratio >= limits.vertex_count_ratio).then_some(Fact::Vertices { count, ratio })
        };
        diagnosis(
            Rule::DenseGeometry,
            self.front_end_pct().map(|pct| pct - limits.vertex_time_pct),
            [reading.shown("time_shading_vertices_pct"), reading.shown("vertex_fetch_stall_pct")],
            [dense.map(|(pixels_each, count)| Fact::Triangles { count, pixels_each }), outsized()],
        )
    }

    fn vertex_shader(&self) -> Option<Diagnosis> {
        let Self { reading, limits, .. } = self;
        // Only that counter says that the arithmetic is the vertices'.
        self.vertex_pct()?;
        let pct = self.arithmetic_pct().filter(|pct| *pct >= limits.busy_pct)?;
        let vertices = reading.vertices.filter(|count| *count > 0.0);
        let clocks_each = vertices.map(|count| reading.clocks * pct / 100.0 / count);
        diagnosis(
            Rule::CostlyVertexShader,
            Some(pct - limits.vertex_time_pct),
            [reading.shown("time_shading_vertices_pct"), reading.shown("time_alus_working_pct")],
            [
                reading.at_least("alu_per_vertex", limits.alu_instructions),
                clocks_each
                    .filter(|it| *it >= limits.alu_clocks)
                    .map(|clocks| Fact::ClocksEach { clocks }),
            ],
        )
    }

    /// The draw's clocks for each fragment, in ordinary fragments, if that is abnormal.
    fn fragment_cost(&self) -> Option<Fact> {
        let ratio = self.reading.per_fragment(self.reading.clocks)? / self.norms.fragment_clocks?;
        (ratio >= self.limits.shader_cost_ratio).then_some(Fact::FragmentCost { ratio })
    }

    fn arithmetic(&self) -> Option<Diagnosis> {
        let Self { reading, limits, .. } = self;
        let pct = self.arithmetic_pct().filter(|pct| *pct >= limits.busy_pct)?;
        // Otherwise the clocks may be the vertex shader's.
        let is_of_fragments = self.vertex_pct().is_some()
            || reading.pct("time_shading_fragments_pct") >= Some(limits.busy_pct);
        let clocks_each =
            reading.per_fragment(reading.clocks * pct / 100.0).filter(|_| is_of_fragments);
        let is_compute = reading.pct("time_compute_pct") >= Some(limits.busy_pct);
        // Once arithmetic is out of the way, the texture units set the pace.
        let next_limit = reading.pct("tex_pipes_busy_pct");
        diagnosis(
            if is_compute { Rule::CostlyDispatch } else { Rule::CostlyShader },
            next_limit.map(|next| pct.min(100.0 - next)),
            [reading.shown("shaders_busy_pct"), reading.shown("time_alus_working_pct")],
            [
                self.fragment_cost().filter(|_| is_of_fragments),
                reading.at_least("alu_per_fragment", limits.alu_instructions),
                clocks_each
                    .filter(|it| *it >= limits.alu_clocks)
                    .map(|clocks| Fact::ClocksEach { clocks }),
            ],
        )
    }

    /// Shaders wait for texels that miss the cache, or the texture units cannot filter any faster.
    fn texture(&self) -> Option<Diagnosis> {
        let Self { reading, limits, .. } = self;
        let stall =
            reading.pct("tex_fetch_stall_pct").filter(|pct| *pct >= limits.texture_stall_pct);
        let pipes = reading.pct("tex_pipes_busy_pct").filter(|pct| *pct >= limits.busy_pct);
        let pct = [stall, pipes].into_iter().flatten().reduce(f64::max)?;
        let bytes = reading.sum("tex_mem_read_bytes").or(reading.pixel_read_bytes());
        let bytes = bytes.and_then(|bytes| reading.per_fragment(bytes));
        // Few requests reach L2 from a warm L1, so its miss rate matters only on a costly draw.
        let l2 = reading.at_least("tex_l2_miss_pct", limits.texture_l2_miss_pct);
        diagnosis(
            Rule::TextureTraffic,
            self.arithmetic_pct().map(|next| pct.min(100.0 - next)),
            [
                reading.shown("tex_fetch_stall_pct"),
                reading.at_least("tex_pipes_busy_pct", limits.busy_pct),
            ],
            [
                reading.at_least("tex_l1_miss_pct", limits.texture_l1_miss_pct),
                l2.filter(|_| self.fragment_cost().is_some()),
                reading.at_least("textures_per_fragment", limits.textures_per_fragment),
                bytes
                    .filter(|it| *it >= limits.bytes_per_fragment)
                    .map(|bytes| Fact::BytesPerFragment { bytes }),
            ],
        )
    }

    /// Traffic that textures do not explain: storage buffers, wide targets, spilled registers.
    fn memory(&self) -> Option<Diagnosis> {
        let Self { reading, limits, .. } = self;
        // Without the writes this is too low, which can hide the problem but not invent it.
        let bytes = reading.pixel_read_bytes()? + reading.sum("write_total_bytes").unwrap_or(0.0);
        let stall = reading.pct("stalled_on_system_mem_pct");
        let is_held_up = stall.map_or(bytes / reading.clocks >= limits.bytes_per_clock, |stall| {
            stall >= limits.memory_stall_pct
        });
        let pct = stall.or(reading.pct("shaders_stalled_pct")).filter(|_| is_held_up)?;
        let heavy = reading.per_fragment(bytes).filter(|bytes| *bytes >= limits.bytes_per_fragment);
        diagnosis(
            Rule::MemoryTraffic,
            Some(pct),
            [reading.shown("stalled_on_system_mem_pct").or(reading.shown("shaders_stalled_pct"))],
            [heavy.map(|bytes| Fact::BytesPerFragment { bytes })],
        )
    }

    /// Shaders that wait for neither textures nor memory have too few waves to switch to.
    fn stalls(&self) -> Option<Diagnosis> {
        let Self { reading, limits, .. } = self;
        // Without a counter of its stalls, memory has been ruled out by the bytes moved.
        let has_traffic =
            reading.pixel_read_bytes().and(reading.sum("write_total_bytes")).is_some();
        let on_memory = reading.pct("stalled_on_system_mem_pct").or(has_traffic.then_some(0.0))?;
        let explained = reading.pct("tex_fetch_stall_pct")?.max(on_memory);
        let pct = reading.pct("shaders_stalled_pct")? - explained;
        let context =
            ["shaders_stalled_pct", "wave_context_occupancy_pct", "instruction_cache_miss_pct"];
        let sign = self.fragment_cost().filter(|_| pct >= limits.shader_stall_pct);
        diagnosis(Rule::StalledShader, Some(pct), context.map(|key| reading.shown(key)), [sign])
    }

    /// More fragments than the target has pixels must lie on top of each other. Fewer layers
    /// relieve whichever unit limits the draw.
    fn overdraw(&self) -> Option<Diagnosis> {
        let Self { reading, limits, .. } = self;
        let least = if reading.draw_count() > 1 { limits.group_layers } else { limits.layers };
        let layers = reading.layers().filter(|layers| *layers >= least)?;
        let sign = Fact::TargetLayers { layers };
        diagnosis(Rule::Overdraw, Some(100.0 * (1.0 - 1.0 / layers)), [], [Some(sign)])
    }

    /// Clocks go on counting while other work has the GPU, which leaves every unit looking idle.
    fn preemption(&self) -> Option<Diagnosis> {
        let count = self.reading.sum("preemptions").filter(|count| *count >= 1.0)?;
        self.reading.pct("shaders_busy_pct").filter(|busy| *busy < self.limits.busy_pct)?;
        let facts = [Fact::Preemptions { count }, self.fragment_cost()?];
        let facts = facts.into_iter().chain(self.reading.shown("avg_preemption_delay")).collect();
        Some(Diagnosis { rule: Rule::Preempted, avoidable: None, facts })
    }
}
