//! What the driver compiled a costly shader to.

use drawscope_capture::{Executable, Stage};

use super::advise;
use crate::finding::{Candidate, Context, Fact, Rule};
use crate::view::FrameView;

/// Shorter code explains no cost.
const LEAST_INSTRUCTIONS: f64 = 50.0;

/// A statistic's names: those of Turnip and of parsed IR3, then Qualcomm's. A driver that has
/// several of them gets their sum.
type Names = &'static [&'static str];

const INSTRUCTIONS: Names = &["Instruction Count", "Instruction count all"];
const ARITHMETIC: Names = &[
    "cat2 instructions",
    "cat3 instructions",
    "ALU instruction count 32bit",
    "ALU instruction count 16bit",
];
const TRANSCENDENTAL: Names = &["cat4 instructions", "Complex instruction count"];
const TEXTURE: Names = &["cat5 instructions", "Texture read instruction count"];
const IDLE: Names = &["NOPs Count", "Estimated cycles stalled on SS"];
const LONG_WAITS: Names = &["Instructions with SY sync bit", "Long latency sync instruction count"];
const REGISTERS: Names =
    &["Registers used", "Full precision register footprint per shader instance"];
const PRIVATE_ACCESSES: Names = &["STP Count", "LDP Count"];
const SCRATCH: Names = &["Scratch memory usage per shader instance"];
const FULL: Names = &["Full-precision float instructions", "ALU instruction count 32bit"];
const HALF: Names = &["Half-precision float instructions", "ALU instruction count 16bit"];

pub fn find(context: Context<'_>) -> Vec<Candidate> {
    let limits = &context.limits.advice;
    let mut found = Vec::new();
    for draws in &context.view.pipeline_groups {
        for stage in [Stage::Vertex, Stage::Fragment, Stage::Compute] {
            let Some(code) = compiled(context.view, draws, stage) else { continue };
            let advice = |rule, fact| {
                Some(advise(context, rule, draws, limits.min_cost_share)?.with([fact]))
            };
            let mix = mix(code, stage).and_then(|mix| advice(Rule::CostlyShader, mix));
            found.extend(mix.map(|it| Candidate { only_explains: true, ..it }));

            let is_used = |names| value(code, names).is_some_and(|count| count > 0.0);
            let registers = value(code, REGISTERS).filter(|count| *count >= limits.max_registers);
            if is_used(PRIVATE_ACCESSES) || is_used(SCRATCH) {
                let accesses = value(code, PRIVATE_ACCESSES);
                found.extend(advice(
                    Rule::SpilledRegisters,
                    Fact::PrivateMemory { stage, accesses },
                ));
            } else if let Some(count) = registers.filter(|_| is_used(LONG_WAITS)) {
                let waves = value(code, &["Max Waves Per Core"]);
                found.extend(advice(Rule::ManyRegisters, Fact::Registers { stage, count, waves }));
            }
        }
    }
    found
}

/// The fragment shader's float instructions at full and at half precision.
pub fn precision(view: &FrameView<'_>, draws: &[usize]) -> Option<(f64, f64)> {
    let code = compiled(view, draws, Stage::Fragment)?;
    value(code, FULL).zip(value(code, HALF))
}

/// A vertex shader's second executable is its shortened copy for binning.
fn compiled<'a>(view: &FrameView<'a>, draws: &[usize], stage: Stage) -> Option<&'a Executable> {
    let pipeline = view.pipeline(view.draw(draws[0]))?;
    pipeline.executables.iter().find(|executable| executable.stages == [stage])
}

fn value(code: &Executable, names: Names) -> Option<f64> {
    let is_named = |name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let found = code.statistics.iter().filter(|statistic| is_named(&statistic.name));
    found.map(|statistic| statistic.value).reduce(|sum, value| sum + value)
}

fn mix(code: &Executable, stage: Stage) -> Option<Fact> {
    Some(Fact::MachineCode {
        stage,
        instructions: value(code, INSTRUCTIONS).filter(|count| *count >= LEAST_INSTRUCTIONS)?,
        arithmetic: value(code, ARITHMETIC)?,
        transcendental: value(code, TRANSCENDENTAL)?,
        texture: value(code, TEXTURE)?,
        idle_cycles: value(code, IDLE),
    })
}
