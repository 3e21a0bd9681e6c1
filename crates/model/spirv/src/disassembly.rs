//! SPIR-V assembly in the syntax of `spirv-as`, with the module's own names for ids.
//!
//! rspirv prints neither names nor every literal in a form that assembles again.

use std::fmt::Write;

use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Id, Operands, Parsed, Result, parse};

const RESULT_COLUMNS: usize = 14;

/// The whole module, with every entry point and its debug information. It may panic as [`parse`] may.
pub fn disassemble(spirv: &[u8]) -> Result<String> {
    let parsed = parse(spirv)?;
    let definitions = parsed.instructions.iter().filter_map(|it| Some((it.result_id?, it)));
    let mut printer = Printer { definitions: definitions.collect(), names: FxHashMap::default() };
    printer.choose_names(&parsed);
    let [_, major, minor, _] = parsed.version.to_be_bytes();
    let mut text = format!("; SPIR-V\n; Version: {major}.{minor}\n; Bound: {}\n", parsed.bound);
    for instruction in &parsed.instructions {
        let is_wrapped = parsed.spec_operations.contains(&instruction.result());
        // Writing to a string cannot fail.
        let _ = writeln!(text, "{}", printer.line(instruction, is_wrapped));
    }
    Ok(text)
}

struct Printer<'a> {
    definitions: FxHashMap<Id, &'a Instruction>,
    names: FxHashMap<Id, String>,
}

impl Printer<'_> {
    fn choose_names(&mut self, parsed: &Parsed) {
        let mut taken = FxHashSet::default();
        for it in &parsed.instructions {
            let part = |position| self.name(it.id(position));
            let (id, name) = match it.op() {
                // glslang appends a function's signature to its name.
                Op::Name => (it.id(0), it.text(1).split('(').next().unwrap_or("").to_owned()),
                Op::TypeVoid | Op::TypeBool => (it.result(), it.class.opname[4..].to_lowercase()),
                Op::TypeFloat => (it.result(), format!("f{}", it.literal(0))),
                Op::TypeInt if it.literal(1) == 0 => (it.result(), format!("u{}", it.literal(0))),
                Op::TypeInt => (it.result(), format!("i{}", it.literal(0))),
                Op::TypeVector | Op::TypeMatrix => {
                    (it.result(), format!("{}x{}", part(0), it.literal(1)))
                }
                Op::TypePointer => (it.result(), format!("{}_{}", it.operands[0], part(1))),
                Op::Constant => {
                    let type_name = self.name(it.result_type.unwrap_or(0));
                    (it.result(), format!("{type_name}_{}", self.operand(it, 0).replace('-', "n")))
                }
                _ => continue,
            };
            let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
            let mut name: String = name.chars().take(64).map(plain).collect();
            if name.starts_with(|first: char| !first.is_ascii_digit())
                && !self.names.contains_key(&id)
            {
                while !taken.insert(name.clone()) {
                    name = format!("{name}_{id}");
                }
                self.names.insert(id, name);
            }
        }
    }

    fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn line(&self, it: &Instruction, is_wrapped: bool) -> String {
        let result = it.result_id.map_or(String::new(), |id| format!("%{} =", self.name(id)));
        let opname = if is_wrapped { "SpecConstantOp" } else { it.class.opname };
        let mut words = vec![format!("{result:>RESULT_COLUMNS$} Op{opname}")];
        words.extend(it.result_type.map(|id| format!("%{}", self.name(id))));
        words.extend(is_wrapped.then(|| it.class.opname.to_owned()));
        words.extend((0..it.operands.len()).map(|position| self.operand(it, position)));
        words.join(" ")
    }

    fn operand(&self, it: &Instruction, position: usize) -> String {
        let operand = &it.operands[position];
        if let Some(id) = operand.id_ref_any() {
            return format!("%{}", self.name(id));
        }
        let literal_type = match it.op() {
            Op::Constant | Op::SpecConstant => it.result_type,
            Op::Switch => self.definitions.get(&it.id(0)).and_then(|selector| selector.result_type),
            _ => None,
        };
        let literal_type = literal_type.and_then(|id| self.definitions.get(&id));
        match (operand, literal_type) {
            (Operand::LiteralBit32(bits), Some(of)) => number(u64::from(*bits), of),
            (Operand::LiteralBit64(bits), Some(of)) => number(*bits, of),
            (Operand::LiteralString(text), _) => {
                format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
            }
            (Operand::LiteralExtInstInteger(code), _) => {
                let set = self.definitions.get(&it.id(0));
                let is_glsl = set.is_some_and(|set| set.text(0) == "GLSL.std.450");
                let known = GlslStd450Op::from_u32(*code).filter(|_| is_glsl);
                known.map_or(code.to_string(), |op| format!("{op:?}"))
            }
            _ => {
                // rspirv prints the newer bit masks as Rust values; `!` assembles a raw word.
                let text = operand.disassemble();
                let raw = || rspirv::binary::Assemble::assemble(operand)[0];
                if text.contains('(') { format!("!{}", raw()) } else { text }
            }
        }
    }
}

fn number(bits: u64, of_type: &Instruction) -> String {
    match (of_type.op(), of_type.literal(0)) {
        (Op::TypeFloat, 16) => float(half::f16::from_bits(bits as u16).to_f64(), None, 16),
        (Op::TypeFloat, 32) => {
            let value = f32::from_bits(bits as u32);
            float(value.into(), Some(format!("{value:?}")), 128)
        }
        (Op::TypeFloat, _) => float(f64::from_bits(bits), None, 1024),
        (_, 64) if of_type.literal(1) != 0 => bits.cast_signed().to_string(),
        _ if of_type.literal(1) != 0 => (bits as u32).cast_signed().to_string(),
        _ => bits.to_string(),
    }
}

/// `spirv-as` takes infinity and NaN as hexadecimal floats with the exponent that overflows.
fn float(value: f64, shortest: Option<String>, overflow: u32) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    match value {
        _ if value.is_nan() => format!("{sign}0x1.8p+{overflow}"),
        _ if value.is_infinite() => format!("{sign}0x1p+{overflow}"),
        _ => shortest.unwrap_or_else(|| format!("{value:?}")),
    }
}
