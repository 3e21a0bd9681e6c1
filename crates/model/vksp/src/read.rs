//! Reads the dispatch that a module describes.

use std::collections::HashMap;

use crate::grammar::*;
use crate::spirv::text::{number_of, tokens, unquoted};
use crate::spirv::{Module, Op};
use crate::*;

/// More than any device allows.
const MAX_PUSH_BYTES: u64 = 1 << 16;

/// The few kinds of instruction that a description is made of.
#[derive(Default)]
struct Table {
    imports: HashMap<u32, String>,
    strings: HashMap<u32, String>,
    constants: HashMap<u32, u32>,
    calls: Vec<Call>,
}

struct Call {
    id: u32,
    set: u32,
    number: u32,
    operands: Vec<u32>,
}

pub fn describe(module: &Module) -> Result<Dispatch> {
    let mut table = Table::default();
    for it in &module.instructions {
        match (it.op(), &it.operands[..]) {
            (Op::ExtInstImport, [id, ..]) => drop(table.imports.insert(*id, it.text(1))),
            (Op::String, [id, ..]) => drop(table.strings.insert(*id, it.text(1))),
            (Op::Constant, [_, id, value]) => drop(table.constants.insert(*id, *value)),
            (Op::ExtInst, &[_, id, set, number, ref operands @ ..]) => {
                table.calls.push(Call { id, set, number, operands: operands.to_vec() });
            }
            _ => {}
        }
    }
    table.dispatch()
}

/// From assembly, with no assembler.
pub fn describe_text(text: &str) -> Result<Dispatch> {
    let words: Vec<&str> = tokens(text).into_iter().map(|range| &text[range]).collect();
    let (mut table, mut ids, mut floats) = (Table::default(), HashMap::new(), Vec::new());
    let mut id = |name| {
        let next = ids.len() as u32;
        *ids.entry(name).or_insert(next)
    };
    for start in 0..words.len() {
        match words[start..] {
            [result, "=", "OpExtInstImport", name, ..] => {
                table.imports.insert(id(result), unquoted(name));
            }
            [result, "=", "OpString", text, ..] => {
                table.strings.insert(id(result), unquoted(text));
            }
            [result, "=", "OpTypeFloat", ..] => floats.push(result),
            [result, "=", "OpConstant", kind, value, ..] => {
                let value = match value.strip_prefix("0x") {
                    _ if floats.contains(&kind) => value.parse().ok().map(f32::to_bits),
                    Some(digits) => u32::from_str_radix(digits, 16).ok(),
                    None => value.parse().ok(),
                };
                table.constants.extend(value.map(|value| (id(result), value)));
            }
            [result, "=", "OpExtInst", _, set, name, ref rest @ ..] => {
                let is_operand = |at: &usize| {
                    rest[*at].starts_with('%') && rest.get(at + 1).is_none_or(|next| *next != "=")
                };
                let operands = (0..rest.len()).take_while(is_operand).map(|at| id(rest[at]));
                let operands = operands.collect();
                let number = name.parse().ok().or_else(|| number_of(name)).unwrap_or(0);
                table.calls.push(Call { id: id(result), set: id(set), number, operands });
            }
            _ => {}
        }
    }
    table.dispatch()
}

fn wrong(cause: impl Into<String>) -> Error {
    Error::Description(cause.into())
}

impl Table {
    fn calls_of(&self, set: &'static str) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |it| self.imports.get(&it.set).is_some_and(|it| it == set))
    }

    fn number(&self, id: u32) -> Result<u32> {
        self.constants.get(&id).copied().ok_or_else(|| wrong("an operand is no 32-bit constant"))
    }

    fn numbers(&self, ids: &[u32]) -> Result<Vec<u32>> {
        ids.iter().map(|id| self.number(*id)).collect()
    }

    fn string(&self, id: u32) -> Result<&str> {
        self.strings.get(&id).map(String::as_str).ok_or_else(|| wrong("an operand is no OpString"))
    }

    fn bytes(&self, digits: u32, size: u32, what: &str) -> Result<Vec<u8>> {
        let (bytes, size) = (hex::decode(self.string(digits)?), self.number(size)?);
        let bytes = bytes.ok().filter(|bytes| bytes.len() == size as usize);
        bytes.ok_or_else(|| wrong(format!("the {what} are not {size} bytes in hexadecimal")))
    }

    fn dispatch(&self) -> Result<Dispatch> {
        let is_other = |name: &&String| name.starts_with(VKSP_PREFIX) && *name != VKSP_SET;
        if let Some(name) = self.imports.values().find(is_other) {
            return Err(wrong(format!(
                "it uses {name}, and only version 4 can be read: extract it from its trace again"
            )));
        }
        let configuration = self.calls_of(VKSP_SET).find(|call| call.number == CONFIGURATION);
        let mut dispatch = self.configuration(configuration.ok_or(Error::NotExtracted)?)?;
        let mut positions = HashMap::new();
        for call in self.calls_of(VKSP_SET) {
            match (call.number, &call.operands[..]) {
                (CONFIGURATION | START_COUNTER | STOP_COUNTER, _) => {}
                (PUSH_CONSTANTS, &[offset, size, digits, stages]) => {
                    dispatch.launch.push_constants.push(PushConstants {
                        offset: self.number(offset)?,
                        bytes: self.bytes(digits, size, "push constants")?,
                        stages: self.number(stages)?,
                    });
                }
                (MAP_ENTRY, &[id, offset, size]) => {
                    let [id, offset, size] = [id, offset, size].map(|it| self.number(it));
                    let entry = MapEntry { id: id?, offset: offset?, size: size? };
                    dispatch.launch.specialization.push(entry);
                }
                (BUFFER | IMAGE | SAMPLER, _) => {
                    positions.insert(call.id, dispatch.descriptors.len());
                    dispatch.descriptors.push(self.descriptor(call)?);
                }
                _ => return Err(miscounted(call)),
            }
        }
        for call in self.calls_of(OWN_SET) {
            self.add_own(call, &mut dispatch, &positions)?;
        }
        dispatch.descriptors.sort_by_key(|it| (it.slot, it.element));
        check(&dispatch)?;
        Ok(dispatch)
    }

    fn configuration(&self, call: &Call) -> Result<Dispatch> {
        let [extensions, size, digits, name, entry_point, x, y, z, id] = call.operands[..] else {
            return Err(miscounted(call));
        };
        let extensions = self.string(extensions)?.split('.').filter(|name| !name.is_empty());
        Ok(Dispatch {
            id: self.number(id)?,
            shader_name: self.string(name)?.to_owned(),
            extensions: extensions.map(str::to_owned).collect(),
            launch: Launch {
                entry_point: self.string(entry_point)?.to_owned(),
                groups: [self.number(x)?, self.number(y)?, self.number(z)?],
                specialization_data: self.bytes(digits, size, "specialization data")?,
                ..Launch::default()
            },
            ..Dispatch::default()
        })
    }

    fn descriptor(&self, call: &Call) -> Result<Descriptor> {
        let [set, binding, kind, ref mut rest @ ..] = self.numbers(&call.operands)?[..] else {
            return Err(miscounted(call));
        };
        let slot = Slot { set, binding };
        let fits = |kind: &Kind| match call.number {
            BUFFER => kind.has_buffer(),
            IMAGE => kind.has_image(),
            _ => kind.has_sampler(),
        };
        let unfit = || wrong(format!("binding {slot} cannot have descriptor type {kind}"));
        let kind = Kind::of(kind).filter(fits).ok_or_else(unfit)?;
        let resource = match call.number {
            BUFFER => Buffer::from_operands(rest).map(Resource::Buffer),
            IMAGE => Image::from_operands(rest).map(Resource::Image),
            _ => {
                if self.calls_of(OWN_SET).next().is_none() {
                    let floats = rest.iter_mut().enumerate();
                    let floats = floats.filter(|(at, _)| Sampler::FLOAT_OPERANDS.contains(at));
                    floats.for_each(|(_, bits)| *bits = repaired(*bits));
                }
                Sampler::from_operands(rest).map(Resource::Sampler)
            }
        };
        Ok(Descriptor {
            slot,
            element: 0,
            kind,
            resource: resource.ok_or_else(|| miscounted(call))?,
        })
    }

    fn add_own(
        &self,
        call: &Call,
        dispatch: &mut Dispatch,
        positions: &HashMap<u32, usize>,
    ) -> Result<()> {
        let unknown = || {
            let number = call.number;
            wrong(format!("instruction {number} of {OWN_SET} is unknown, or has wrong operands"))
        };
        if call.number == STAGE {
            let [x, y, z, flags, subgroup_size, robustness] = self.numbers(&call.operands)?[..]
            else {
                return Err(unknown());
            };
            dispatch.robustness = Robustness::of(robustness).ok_or_else(unknown)?;
            (dispatch.launch.first_group, dispatch.launch.stage_flags) = ([x, y, z], flags);
            dispatch.launch.subgroup_size = (subgroup_size != 0).then_some(subgroup_size);
            return Ok(());
        }
        let (target, operands) = call.operands.split_first().ok_or_else(unknown)?;
        let descriptor = &mut dispatch.descriptors[*positions.get(target).ok_or_else(unknown)?];
        match (call.number, &mut descriptor.resource, &self.numbers(operands)?[..]) {
            (ELEMENT, _, [element]) => descriptor.element = *element,
            (SHARED, Resource::Buffer(it), &[stretch, offset]) => {
                it.shared = Some((stretch, offset));
            }
            (ADDRESS, Resource::Buffer(it), &[low, high]) => {
                it.address = Some(u64::from(high) << 32 | u64::from(low));
            }
            (PACKED, Resource::Image(it), []) => it.is_packed = true,
            (REDUCTION, Resource::Sampler(it), [mode]) => it.reduction = *mode,
            _ => return Err(unknown()),
        }
        Ok(())
    }
}

fn miscounted(call: &Call) -> Error {
    match VKSP_NAMES.get((call.number as usize).wrapping_sub(1)) {
        Some(name) => wrong(format!("{name} cannot have {} operands", call.operands.len())),
        None => wrong(format!("{VKSP_SET} has no such instruction as one that it uses")),
    }
}

/// vksp's extractor writes a float's bits as a number: 1.0 becomes 1065353216.0. No sampler has a
/// real value of that size.
fn repaired(bits: u32) -> u32 {
    let value = f32::from_bits(bits);
    if (5e8..4.3e9).contains(&value) { value as u32 } else { bits }
}

fn check(dispatch: &Dispatch) -> Result<()> {
    let launch = &dispatch.launch;
    let end = |push: &PushConstants| u64::from(push.offset) + push.bytes.len() as u64;
    if launch.push_constants.iter().any(|push| end(push) > MAX_PUSH_BYTES) {
        return Err(wrong("its push constants are over the limit of 64 KiB"));
    }
    if launch.constants().len() != launch.specialization.len() {
        return Err(wrong("a SpecializationMapEntry lies outside the specialization data"));
    }
    for binding in dispatch.descriptors.chunk_by(|a, b| a.slot == b.slot) {
        let Descriptor { slot, kind, .. } = binding[0];
        let parts = if kind == Kind::CombinedImageSampler { 2 } else { 1 };
        let is_whole = |element: &[Descriptor]| {
            let samplers = element.iter().filter(|it| matches!(it.resource, Resource::Sampler(_)));
            element.len() == parts && samplers.count() == usize::from(kind.has_sampler())
        };
        let mut elements = binding.chunk_by(|a, b| a.element == b.element);
        if binding.iter().any(|it| it.kind != kind) || !elements.all(is_whole) {
            return Err(wrong(format!("binding {slot} is described twice, or only in part")));
        }
        let is_outside =
            |it: &Descriptor| matches!(&it.resource, Resource::Buffer(it) if it.window().is_none());
        if binding.iter().any(is_outside) {
            return Err(wrong(format!(
                "the range of binding {slot} is empty or outside its memory"
            )));
        }
        if binding.iter().map(Descriptor::stored_bytes).sum::<u64>() > MAX_RECORD_BYTES {
            return Err(wrong(format!("binding {slot} is over the limit of 4 GiB")));
        }
    }
    Ok(())
}
