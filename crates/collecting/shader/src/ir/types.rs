//! Types, decoded on demand.

use drawscope_capture::Scalar;
use rspirv::spirv::StorageClass;

use super::{Id, Instruction, Op, Operand, Operands, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub scalar: Scalar,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Type<'m> {
    Number(Number),
    /// The component type and the count.
    Vector(Id, u32),
    /// The column type and the count.
    Matrix(Id, u32),
    /// The element type and the length, unless that is unsized or cannot be worked out.
    Array(Id, Option<u32>),
    Struct(&'m Instruction),
    /// The pointee is 0 for an untyped pointer.
    Pointer(StorageClass, Id),
    Image(&'m Instruction),
    SampledImage(Id),
    Sampler,
    AccelerationStructure,
    Tensor,
    Other,
}

impl<'m> Program<'m> {
    pub fn decode(&self, type_id: Id) -> Type<'m> {
        let Some(it) = self.definition(type_id) else { return Type::Other };
        let number = |scalar, bits| Type::Number(Number { scalar, bits });
        match (it.op(), it.operands.first()) {
            (Op::TypeBool, _) => number(Scalar::Bool, 32),
            (Op::TypeFloat, _) => number(Scalar::Float, it.literal(0)),
            (Op::TypeInt, _) if it.literal(1) == 0 => number(Scalar::Unsigned, it.literal(0)),
            (Op::TypeInt, _) => number(Scalar::Signed, it.literal(0)),
            (Op::TypeVector, _) => Type::Vector(it.id(0), it.literal(1)),
            (Op::TypeMatrix, _) => Type::Matrix(it.id(0), it.literal(1)),
            (Op::TypeArray | Op::TypeRuntimeArray, _) => {
                Type::Array(it.id(0), self.specialized_u32(it.id(1)))
            }
            (Op::TypeStruct, _) => Type::Struct(it),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, Some(Operand::StorageClass(class))) => {
                Type::Pointer(*class, it.id(1))
            }
            (Op::TypeImage, _) => Type::Image(it),
            (Op::TypeSampledImage, _) => Type::SampledImage(it.id(0)),
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeAccelerationStructureKHR, _) => Type::AccelerationStructure,
            (Op::TypeTensorARM, _) => Type::Tensor,
            _ => Type::Other,
        }
    }

    pub fn type_of(&self, value: Id) -> Type<'m> {
        self.decode(self.type_id_of(value))
    }

    /// Where a pointer points.
    pub fn class_of(&self, pointer: Id) -> Option<StorageClass> {
        match self.type_of(pointer) {
            Type::Pointer(class, _) => Some(class),
            _ => None,
        }
    }

    /// The type of what a pointer or a variable holds.
    pub fn pointee(&self, pointer: Id) -> Id {
        match (self.definition(pointer), self.type_of(pointer)) {
            (Some(variable), _) if variable.op() == Op::UntypedVariableKHR => variable.id(1),
            (_, Type::Pointer(_, pointee)) => pointee,
            _ => 0,
        }
    }

    pub fn without_arrays(&self, mut type_id: Id) -> Id {
        while let Type::Array(element, _) = self.decode(type_id) {
            type_id = element;
        }
        type_id
    }

    /// What a scalar, vector or matrix is made of.
    pub fn number_in(&self, type_id: Id) -> Option<Number> {
        match self.decode(type_id) {
            Type::Number(number) => Some(number),
            Type::Vector(part, _) | Type::Matrix(part, _) => self.number_in(part),
            _ => None,
        }
    }

    /// The `OpTypeImage` of an image or a sampled image.
    pub fn image_type(&self, type_id: Id) -> Option<&'m Instruction> {
        match self.decode(type_id) {
            Type::Image(image) => Some(image),
            Type::SampledImage(image) => self.image_type(image),
            _ => None,
        }
    }
}
