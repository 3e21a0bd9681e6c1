//! IR3, the machine code of Adreno GPUs, as Mesa's tools and Turnip print it.

mod binary;
mod line;

pub use binary::disassemble_program;
use drawscope_capture::DriverStatistic;

use self::line::Instruction;

/// Mesa's own estimate of how long a transcendental result takes.
const TRANSCENDENTAL_CYCLES: u32 = 10;

/// Instructions, with each repeat and each idle cycle counted as one, and a loop's body once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mix {
    /// 0 is flow and nops, 1 moves, 2 and 3 arithmetic, 4 transcendental, 5 texture, 6 memory and
    /// 7 barriers.
    pub categories: [u32; 8],
    pub nops: u32,
    pub moves: u32,
    pub conversions: u32,
    pub full_precision: u32,
    pub half_precision: u32,
    /// Waits for a short operation, `(ss)`, and for a texture or memory, `(sy)`.
    pub short_waits: u32,
    pub long_waits: u32,
    /// The cycles that short waits lose to transcendental results.
    pub short_stall_cycles: u32,
    /// To and from private memory: spilled registers and arrays that are indexed at run time.
    pub private_stores: u32,
    pub private_loads: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// What each invocation runs.
    pub body: Mix,
    /// What runs once for a draw.
    pub preamble: Mix,
    /// The nops after the end.
    pub padding: u32,
    /// Up to the highest that is named, in fours.
    pub full_registers: u32,
    pub half_registers: u32,
}

impl Mix {
    pub fn instructions(&self) -> u32 {
        self.categories.iter().sum()
    }

    fn add(&mut self, it: &Instruction) {
        let times = |is_so: bool| u32::from(is_so) * it.issues;
        self.categories[usize::from(it.category)] += it.issues;
        self.categories[0] += it.idle;
        self.nops += it.idle + times(it.name == "nop");
        self.moves += times(it.name.starts_with("mov"));
        self.conversions += times(it.name == "cov");
        self.full_precision += times(it.is_float && !it.is_half);
        self.half_precision += times(it.is_float && it.is_half);
        self.short_waits += u32::from(it.waits_short);
        self.long_waits += u32::from(it.waits_long);
        self.private_stores += times(it.name == "stp");
        self.private_loads += times(it.name == "ldp");
    }
}

/// `None` unless the text is a whole IR3 program with no instruction that is not known.
pub fn parse(text: &str) -> Option<Program> {
    /// Far more than any shader has, and few enough that no sum can overflow.
    const MOST_LINES: usize = 1 << 22;
    let mut program = Program::default();
    let (mut is_preamble, mut has_ended, mut result_in) = (false, false, 0);
    for line in text.lines().take(MOST_LINES) {
        let Some(it) = line::parse(line).ok()? else { continue };
        if has_ended && it.name == "nop" {
            program.padding += it.issues;
            continue;
        }
        is_preamble |= it.name == "shps";
        let mix = if is_preamble { &mut program.preamble } else { &mut program.body };
        mix.add(&it);
        if it.waits_short {
            mix.short_stall_cycles += std::mem::take(&mut result_in);
        }
        result_in = match it.category {
            4 => TRANSCENDENTAL_CYCLES,
            _ => result_in.saturating_sub(it.issues + it.idle),
        };
        is_preamble &= it.name != "shpe";
        has_ended = matches!(it.name, "end" | "chsh");
        program.full_registers = program.full_registers.max(it.full_registers);
        program.half_registers = program.half_registers.max(it.half_registers);
    }
    has_ended.then_some(program)
}

/// The category of the instruction on this line.
pub fn category(line: &str) -> Option<u8> {
    Some(line::parse(line).ok()??.category)
}

impl Program {
    /// Under Turnip's names, where it has them.
    pub fn statistics(&self) -> Vec<DriverStatistic> {
        let body = &self.body;
        let named = [
            ("Instruction Count", body.instructions()),
            ("NOPs Count", body.nops),
            ("MOV Count", body.moves),
            ("COV Count", body.conversions),
            ("Registers used", self.full_registers),
            ("Half-registers used", self.half_registers),
            ("Instructions with SS sync bit", body.short_waits),
            ("Instructions with SY sync bit", body.long_waits),
            ("Estimated cycles stalled on SS", body.short_stall_cycles),
            ("STP Count", body.private_stores),
            ("LDP Count", body.private_loads),
            ("Preamble Instruction Count", self.preamble.instructions()),
            ("Full-precision float instructions", body.full_precision),
            ("Half-precision float instructions", body.half_precision),
        ];
        let categories =
            (0..).zip(body.categories).map(|(at, n)| (format!("cat{at} instructions"), n));
        let statistic = |(name, count): (String, u32)| DriverStatistic {
            name,
            description: "Counted by drawscope in the IR3 assembly.".to_owned(),
            value: count.into(),
        };
        named
            .map(|(name, n)| (name.to_owned(), n))
            .into_iter()
            .chain(categories)
            .map(statistic)
            .collect()
    }
}
