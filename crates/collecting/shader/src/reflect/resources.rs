//! The descriptors that an entry point uses, and which of them it writes.

use std::collections::{BTreeMap, BTreeSet};

use drawscope_capture::{Scalar, UniformLayout};
use rspirv::spirv::{Decoration, Dim, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{layout, variable_name};
use crate::flow::{Origins, Part, Place, is_storage, written_operands};
use crate::ir::{Id, Instruction, Op, Operand, Operands, Program, Type};

/// Variables of one kind that share a binding are one resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub set: u32,
    pub binding: u32,
    pub name: Option<String>,
    pub kind: ResourceKind,
    /// 1 when it is no array; absent when the array has no fixed length.
    pub count: Option<u32>,
    /// The elements that are used, sorted; absent when an index is not constant.
    pub elements: Option<Vec<u32>>,
    /// The shader may write some element of this binding, through any variable.
    pub is_written: bool,
    /// For a separate image, the samplers that it is sampled with.
    pub samplers: Vec<SamplerUse>,
    /// Of a uniform buffer: one element's contents.
    pub layout: Option<UniformLayout>,
    /// How its variables see an image or texel buffer.
    pub shapes: Vec<ImageShape>,
}

impl Resource {
    pub fn uses_element(&self, element: u32) -> bool {
        match &self.elements {
            Some(elements) => elements.contains(&element),
            None => self.count.is_none_or(|count| element < count),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ResourceKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SamplerUse {
    pub set: u32,
    pub binding: u32,
    /// Absent when the index is not constant.
    pub element: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    /// `1D`, `2D`, `3D`, `CUBE`, `BUFFER` or `ATTACHMENT`.
    pub dimensions: &'static str,
    pub is_array: bool,
    pub is_multisampled: bool,
    pub scalar: Option<Scalar>,
}

#[derive(Default)]
pub(super) struct Usage {
    used: FxHashMap<Id, BTreeSet<Part>>,
    written: FxHashSet<Id>,
    /// Each image variable with a sampler that it meets.
    pairs: BTreeSet<(Id, Place)>,
    pub writes_through_address: bool,
    pub writes_unknown: bool,
    pub uses_unknown: bool,
}

impl Usage {
    pub fn of(program: &Program, origins: &Origins) -> Self {
        let mut usage = Self::default();
        let mut pairs = Vec::new();
        for instruction in program.instructions() {
            usage.note_uses(program, origins, instruction);
            for target in written_operands(program, instruction) {
                usage.note_write(program, origins, target);
            }
            if instruction.op() == Op::SampledImage {
                pairs.push((instruction.id(0), instruction.id(1)));
            }
        }
        usage.pair_samplers(program, origins, pairs);
        usage
    }

    pub fn uses(&self, variable: Id) -> bool {
        self.used.contains_key(&variable)
    }

    pub fn writes(&self, variable: Id) -> bool {
        self.written.contains(&variable)
    }

    fn note_uses(&mut self, program: &Program, origins: &Origins, instruction: &Instruction) {
        // These hand a whole array on, and the indexing that follows says which part is used.
        let narrows = matches!(
            instruction.op(),
            Op::AccessChain | Op::InBoundsAccessChain | Op::FunctionCall | Op::CopyObject
        );
        for id in instruction.ids() {
            let is_address = program.class_of(id) == Some(StorageClass::PhysicalStorageBuffer);
            let is_handle = program.image_type(program.type_id_of(id)).is_some();
            for place in origins.of(id).filter(|_| !is_address) {
                let parts = self.used.entry(place.variable).or_default();
                if !(narrows && place.part == Part::Whole) {
                    parts.insert(place.part);
                }
                let is_descriptor = is_handle
                    || program.class_of(place.variable) == Some(StorageClass::UniformConstant);
                self.uses_unknown |= is_descriptor && program.binding(place.variable).is_none();
            }
        }
    }

    fn note_write(&mut self, program: &Program, origins: &Origins, target: Id) {
        if program.class_of(target) == Some(StorageClass::PhysicalStorageBuffer) {
            self.writes_through_address = true;
            return;
        }
        self.written.extend(origins.of(target).map(|place| place.variable));
        let is_known = origins.of(target).next().is_some()
            && origins.of(target).all(|place| program.binding(place.variable).is_some());
        self.writes_unknown |= is_storage(program, target) && !is_known;
    }

    /// A helper that takes an image and a sampler pairs them call by call, not each with each.
    fn pair_samplers(&mut self, program: &Program, origins: &Origins, mut pairs: Vec<(Id, Id)>) {
        let mut parameters = FxHashMap::default();
        for (function, contents) in program.functions.iter().enumerate() {
            let ids = contents.parameters.iter().map(Operands::result);
            parameters.extend(ids.enumerate().map(|(at, id)| (id, (function, at + 1))));
        }
        let parameter_behind = |id: Id| match program.definition(id) {
            Some(load) if load.op() == Op::Load => parameters.get(&load.id(0)).copied(),
            _ => parameters.get(&id).copied(),
        };
        let mut seen = FxHashSet::default();
        while let Some((image, sampler)) = pairs.pop() {
            match (parameter_behind(image), parameter_behind(sampler)) {
                _ if !seen.insert((image, sampler)) => {}
                (Some((function, image)), Some((same, sampler))) if function == same => {
                    let calls =
                        program.instructions().filter(|it| program.callee(it) == Some(function));
                    pairs.extend(calls.map(|call| (call.id(image), call.id(sampler))));
                }
                _ => {
                    for image in origins.of(image) {
                        self.pairs.extend(origins.of(sampler).map(|it| (image.variable, it)));
                    }
                }
            }
        }
    }

    pub fn resources(&self, program: &Program) -> Vec<Resource> {
        let mut merged = BTreeMap::<_, Resource>::new();
        for variable in program.global_variables().filter(|id| self.uses(*id)) {
            let Some(resource) = self.describe(program, variable) else { continue };
            merged
                .entry((resource.set, resource.binding, resource.kind))
                .and_modify(|first| first.absorb(&resource))
                .or_insert(resource);
        }
        let written: FxHashSet<_> =
            self.written.iter().filter_map(|variable| program.binding(*variable)).collect();
        let mut resources: Vec<Resource> = merged.into_values().collect();
        for resource in &mut resources {
            resource.is_written = written.contains(&(resource.set, resource.binding));
        }
        resources
    }

    fn describe(&self, program: &Program, variable: Id) -> Option<Resource> {
        let (set, binding) = program.binding(variable)?;
        let type_id = program.without_arrays(program.pointee(variable));
        let kind = kind_of(program, variable, type_id);
        let parts = self.used.get(&variable)?.iter();
        let pairs = self.pairs.iter().filter(|(image, _)| *image == variable);
        let samplers = pairs.filter_map(|(_, sampler)| {
            let (set, binding) = program.binding(sampler.variable)?;
            Some(SamplerUse { set, binding, element: element_of(program, *sampler) })
        });
        let elements: Option<BTreeSet<u32>> =
            parts.map(|part| element_of(program, Place { variable, part: *part })).collect();
        Some(Resource {
            set,
            binding,
            name: variable_name(program, variable),
            kind,
            count: count_of(program, program.pointee(variable)),
            elements: elements.map(Vec::from_iter),
            is_written: false,
            samplers: samplers.collect(),
            layout: (kind == ResourceKind::UniformBuffer)
                .then(|| layout::of_block(program, variable)),
            shapes: program
                .image_type(type_id)
                .map(|it| shape_of(program, it))
                .into_iter()
                .collect(),
        })
    }
}

impl Resource {
    fn absorb(&mut self, alias: &Self) {
        self.name = self.name.take().or_else(|| alias.name.clone());
        self.count = self.count.zip(alias.count).map(|(own, other)| own.max(other));
        self.elements = self.elements.as_ref().zip(alias.elements.as_ref()).map(union);
        self.samplers = union((&self.samplers, &alias.samplers));
        self.shapes.extend(&alias.shapes);
        let size = |resource: &Self| resource.layout.as_ref().map(|layout| layout.size);
        if size(alias) > size(self) {
            self.layout.clone_from(&alias.layout);
        }
    }
}

fn union<T: Ord + Copy>((first, second): (&Vec<T>, &Vec<T>)) -> Vec<T> {
    first.iter().chain(second).copied().collect::<BTreeSet<T>>().into_iter().collect()
}

fn count_of(program: &Program, type_id: Id) -> Option<u32> {
    match program.decode(type_id) {
        Type::Array(element, length) => length?.checked_mul(count_of(program, element)?),
        _ => Some(1),
    }
}

fn element_of(program: &Program, place: Place) -> Option<u32> {
    match (program.decode(program.pointee(place.variable)), place.part) {
        (Type::Array(element, _), Part::At(at)) if count_of(program, element) == Some(1) => {
            Some(at)
        }
        (Type::Array(..), _) => None,
        _ => Some(0),
    }
}

fn kind_of(program: &Program, variable: Id, type_id: Id) -> ResourceKind {
    const STORAGE: u32 = 2;
    if let Some(image) = program.image_type(type_id) {
        let is_combined = matches!(program.decode(type_id), Type::SampledImage(_));
        return match (shape_of(program, image).dimensions, image.literal(5)) {
            ("ATTACHMENT", _) => ResourceKind::InputAttachment,
            ("BUFFER", STORAGE) => ResourceKind::StorageTexelBuffer,
            ("BUFFER", _) => ResourceKind::UniformTexelBuffer,
            (_, STORAGE) => ResourceKind::StorageImage,
            _ if is_combined => ResourceKind::CombinedImageSampler,
            _ => ResourceKind::SampledImage,
        };
    }
    match (program.class_of(variable), program.decode(type_id)) {
        (Some(StorageClass::StorageBuffer), _) => ResourceKind::StorageBuffer,
        (Some(StorageClass::Uniform), _) if program.has(type_id, None, Decoration::BufferBlock) => {
            ResourceKind::StorageBuffer
        }
        (Some(StorageClass::Uniform), _) => ResourceKind::UniformBuffer,
        (_, Type::Sampler) => ResourceKind::Sampler,
        (_, Type::AccelerationStructure) => ResourceKind::AccelerationStructure,
        _ => ResourceKind::Other,
    }
}

fn shape_of(program: &Program, image: &Instruction) -> ImageShape {
    let dimensions = match image.operands.get(1) {
        Some(Operand::Dim(Dim::Dim1D)) => "1D",
        Some(Operand::Dim(Dim::Dim3D)) => "3D",
        Some(Operand::Dim(Dim::DimCube)) => "CUBE",
        Some(Operand::Dim(Dim::DimBuffer)) => "BUFFER",
        Some(Operand::Dim(Dim::DimSubpassData | Dim::DimTileImageDataEXT)) => "ATTACHMENT",
        _ => "2D",
    };
    ImageShape {
        dimensions,
        is_array: image.literal(3) != 0,
        is_multisampled: image.literal(4) != 0,
        scalar: program.number_in(image.id(0)).map(|number| number.scalar),
    }
}
