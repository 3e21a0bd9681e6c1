//! Which variables each pointer, image and sampler may come from.
//!
//! Order and calling context are ignored, so a parameter comes from every argument passed to it.
//! Specialization is ignored too: the answers hold for every pipeline that uses the code.

use std::collections::BTreeSet;

use rspirv::spirv::StorageClass;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Id, Instruction, Op, Operands, Program, Type, is_variable};

/// A variable, narrowed by the first index applied to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    /// 0 for a pointer or handle that was made from a number, or read from a buffer.
    pub variable: Id,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Part {
    Whole,
    At(u32),
    /// Indexed by something that is not constant.
    Any,
}

impl Place {
    const UNKNOWN: Self = Self { variable: 0, part: Part::Any };

    pub fn overlaps(self, other: Self) -> bool {
        let differ = matches!((self.part, other.part), (Part::At(a), Part::At(b)) if a != b);
        self.variable == other.variable && !differ
    }
}

type Places = BTreeSet<Place>;

#[derive(Default)]
pub(crate) struct Origins {
    /// By value; under a function's id, what it returns.
    values: FxHashMap<Id, Places>,
    /// The pointers and handles that were stored in each variable.
    contents: FxHashMap<Id, Places>,
    /// The types that are, or hold, a pointer or a handle.
    tracked: FxHashSet<Id>,
    has_grown: bool,
}

impl Origins {
    pub fn trace(program: &Program) -> Self {
        let mut origins = Self::default();
        for global in &program.module.globals {
            let is_tracked = match program.decode(global.result()) {
                Type::Array(..) | Type::Struct(_) => global.ids().any(|part| {
                    // A struct may name a pointer type that is declared later.
                    origins.tracked.contains(&part)
                        || matches!(program.decode(part), Type::Pointer(..))
                }),
                Type::Number(_) | Type::Vector(..) | Type::Matrix(..) | Type::Other => false,
                _ => true,
            };
            if is_tracked {
                origins.tracked.insert(global.result());
            }
            origins.step(program, 0, global);
        }
        origins.has_grown = true;
        while std::mem::take(&mut origins.has_grown) {
            for function in program.functions.iter().rev() {
                function.instructions().for_each(|it| origins.step(program, function.id(), it));
            }
        }
        origins
    }

    pub fn of(&self, value: Id) -> impl Iterator<Item = Place> {
        self.values.get(&value).into_iter().flatten().copied()
    }

    fn step(&mut self, program: &Program, function: Id, it: &Instruction) {
        if let Some(callee) = program.callee(it) {
            let parameters = &program.functions[callee].parameters;
            for (parameter, argument) in parameters.iter().zip(it.ids().skip(1)) {
                self.add(parameter.result(), self.of(argument).collect());
            }
        }
        match it.op() {
            Op::Store => self.store(it.id(0), self.of(it.id(1)).collect()),
            Op::CopyMemory if self.tracked.contains(&program.pointee(it.id(1))) => {
                self.store(it.id(0), self.load(program, it.id(1)));
            }
            Op::ReturnValue => self.add(function, self.of(it.id(0)).collect()),
            _ if !it.result_type.is_some_and(|id| self.tracked.contains(&id)) => {}
            op if is_variable(op) => {
                self.add(it.result(), vec![Place { variable: it.result(), part: Part::Whole }]);
                self.store(it.result(), it.ids().flat_map(|id| self.of(id)).collect());
            }
            _ => self.add(it.result(), self.sources(program, it)),
        }
    }

    fn sources(&self, program: &Program, it: &Instruction) -> Vec<Place> {
        let narrowed = |base: Id, part: Part| {
            let narrow = move |place: Place| match place.part {
                Part::Whole => Place { part, ..place },
                _ => place,
            };
            self.of(base).map(narrow).collect()
        };
        let index = |id| program.fixed_u32(id).map_or(Part::Any, Part::At);
        match it.op() {
            Op::Undef | Op::ConstantNull => Vec::new(),
            Op::Load => self.load(program, it.id(0)),
            Op::FunctionCall => self.of(it.id(0)).collect(),
            Op::AccessChain | Op::InBoundsAccessChain if it.operands.len() > 1 => {
                narrowed(it.id(0), index(it.id(1)))
            }
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::CopyObject
            | Op::Image
            | Op::SampledImage
            | Op::ImageTexelPointer
            | Op::Phi
            | Op::Select => it.ids().flat_map(|id| self.of(id)).collect(),
            // Pointer arithmetic and casts may land anywhere in the variable.
            _ if it.ids().any(|id| self.tracked.contains(&program.type_id_of(id))) => {
                let places = it.ids().flat_map(|id| self.of(id));
                places.map(|place| Place { part: Part::Any, ..place }).collect()
            }
            _ => vec![Place::UNKNOWN],
        }
    }

    fn load(&self, program: &Program, pointer: Id) -> Vec<Place> {
        let mut places = Vec::new();
        for place in self.of(pointer) {
            match program.class_of(place.variable) {
                Some(StorageClass::Function | StorageClass::Private) => {
                    let held = self.contents.get(&place.variable).into_iter().flatten();
                    places.extend(held);
                }
                Some(
                    StorageClass::UniformConstant
                    | StorageClass::TileImageEXT
                    | StorageClass::TileAttachmentQCOM,
                ) => places.push(place),
                _ => places.push(Place::UNKNOWN),
            }
        }
        places
    }

    fn store(&mut self, pointer: Id, places: Vec<Place>) {
        if places.is_empty() {
            return;
        }
        for target in self.of(pointer).collect::<Vec<_>>() {
            self.has_grown |= grow(self.contents.entry(target.variable).or_default(), &places);
        }
    }

    fn add(&mut self, value: Id, places: Vec<Place>) {
        if !places.is_empty() {
            self.has_grown |= grow(self.values.entry(value).or_default(), &places);
        }
    }
}

fn grow(known: &mut Places, more: &[Place]) -> bool {
    let before = known.len();
    known.extend(more);
    known.len() > before
}
