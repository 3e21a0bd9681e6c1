//! Writes a dispatch into a module. Unlike vksp's, the result keeps SPIR-V's order of sections.

use std::collections::HashMap;

use crate::grammar::*;
use crate::spirv::{Instruction, Module, NON_SEMANTIC_EXTENSION, Op};
use crate::{Descriptor, Dispatch, Resource, Sampler};

/// Takes the place of any description that the module has.
pub fn annotate(module: &mut Module, dispatch: &Dispatch) {
    let old = module.imports(|name| name.starts_with(VKSP_PREFIX) || name == OWN_SET);
    module.remove(|it| match it.op() {
        Op::ExtInstImport => old.contains(&it.word(0)),
        _ => it.is_extended() && old.contains(&it.word(2)),
    });
    if module.minor_version() < 6 {
        module.add_once(Instruction::with_text(Op::Extension, &[], NON_SEMANTIC_EXTENSION));
    }
    let mut writer = Writer::new(module);
    writer.launch(dispatch);
    dispatch.descriptors.iter().for_each(|descriptor| writer.descriptor(descriptor));
    for entry in &dispatch.launch.specialization {
        let operands = writer.numbers(&[entry.id, entry.offset, entry.size]);
        writer.call(writer.vksp, MAP_ENTRY, &operands);
    }
    let globals = [writer.new_constants, writer.calls].concat();
    module.add_globals(globals);
}

struct Writer<'a> {
    module: &'a mut Module,
    vksp: u32,
    own: u32,
    void: u32,
    unsigned: u32,
    /// By type and value.
    constants: HashMap<(u32, u32), u32>,
    new_constants: Vec<Instruction>,
    calls: Vec<Instruction>,
}

impl<'a> Writer<'a> {
    fn new(module: &'a mut Module) -> Self {
        let [vksp, own] = [VKSP_SET, OWN_SET].map(|name| {
            let id = module.new_id();
            module.add(Instruction::with_text(Op::ExtInstImport, &[id], name));
            id
        });
        let known = module.all(Op::Constant).map(|it| ((it.word(0), it.word(2)), it.word(1)));
        Self {
            constants: known.collect(),
            void: module.simple_type(Op::TypeVoid, &[]),
            unsigned: module.simple_type(Op::TypeInt, &[32, 0]),
            module,
            vksp,
            own,
            new_constants: Vec::new(),
            calls: Vec::new(),
        }
    }

    fn constant(&mut self, kind: u32, bits: u32) -> u32 {
        *self.constants.entry((kind, bits)).or_insert_with(|| {
            let id = self.module.new_id();
            self.new_constants.push(Instruction::new(Op::Constant, &[kind, id, bits]));
            id
        })
    }

    fn numbers(&mut self, values: &[u32]) -> Vec<u32> {
        values.iter().map(|value| self.constant(self.unsigned, *value)).collect()
    }

    fn string(&mut self, text: &str) -> u32 {
        let id = self.module.new_id();
        self.module.add(Instruction::with_text(Op::String, &[id], text));
        id
    }

    /// The ids of their length and of their digits.
    fn bytes(&mut self, bytes: &[u8]) -> [u32; 2] {
        [self.constant(self.unsigned, bytes.len() as u32), self.string(&hex::encode(bytes))]
    }

    fn call(&mut self, set: u32, number: u32, operands: &[u32]) -> u32 {
        let id = self.module.new_id();
        let operands = [&[self.void, id, set, number], operands].concat();
        self.calls.push(Instruction::new(Op::ExtInst, &operands));
        id
    }

    fn launch(&mut self, dispatch: &Dispatch) {
        let launch = &dispatch.launch;
        let extensions: String = dispatch.extensions.iter().flat_map(|name| [".", name]).collect();
        let mut operands = vec![self.string(&extensions)];
        operands.extend(self.bytes(&launch.specialization_data));
        operands.extend([self.string(&dispatch.shader_name), self.string(&launch.entry_point)]);
        operands.extend(self.numbers(&[&launch.groups[..], &[dispatch.id]].concat()));
        self.call(self.vksp, CONFIGURATION, &operands);

        let stage =
            [launch.stage_flags, launch.subgroup_size.unwrap_or(0), dispatch.robustness as u32];
        let operands = self.numbers(&[launch.first_group, stage].concat());
        self.call(self.own, STAGE, &operands);

        for push in &launch.push_constants {
            let [size, digits] = self.bytes(&push.bytes);
            let [offset, stages] =
                [push.offset, push.stages].map(|value| self.constant(self.unsigned, value));
            self.call(self.vksp, PUSH_CONSTANTS, &[offset, size, digits, stages]);
        }
    }

    fn descriptor(&mut self, descriptor: &Descriptor) {
        let Descriptor { slot, element, kind, resource } = descriptor;
        let mut operands = self.numbers(&[slot.set, slot.binding, *kind as u32]);
        let mut additions = Vec::from_iter((*element != 0).then(|| (ELEMENT, vec![*element])));
        let number = match resource {
            Resource::Buffer(buffer) => {
                operands.extend(self.numbers(&buffer.operands()));
                additions.extend(buffer.shared.map(|(stretch, at)| (SHARED, vec![stretch, at])));
                let halves = |address: u64| vec![address as u32, (address >> 32) as u32];
                additions.extend(buffer.address.map(|address| (ADDRESS, halves(address))));
                BUFFER
            }
            Resource::Image(image) => {
                operands.extend(self.numbers(&image.operands()));
                additions.extend(image.is_packed.then(|| (PACKED, Vec::new())));
                IMAGE
            }
            Resource::Sampler(sampler) => {
                let float = self.module.simple_type(Op::TypeFloat, &[32]);
                for (at, bits) in sampler.operands().into_iter().enumerate() {
                    let is_float = Sampler::FLOAT_OPERANDS.contains(&at);
                    operands
                        .push(self.constant(if is_float { float } else { self.unsigned }, bits));
                }
                let mode = sampler.reduction;
                additions.extend((mode != 0).then(|| (REDUCTION, vec![mode])));
                SAMPLER
            }
        };
        let id = self.call(self.vksp, number, &operands);
        for (number, values) in additions {
            let operands = [vec![id], self.numbers(&values)].concat();
            self.call(self.own, number, &operands);
        }
    }
}
