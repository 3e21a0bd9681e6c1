//! What kind of numbers a binding holds, which a tolerance needs to know.

use std::collections::{BTreeSet, HashMap};

use drawscope_vksp::spirv::{Decoration, Module, Op};
use drawscope_vksp::{Descriptor, Resource, Slot};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    F16,
    F32,
    F64,
    Unorm8,
    Unorm16,
    /// Integers of any width, compared exactly, four bytes at a time.
    Integer,
    /// Of several kinds, or of one that is not known: compared like integers.
    Mixed,
}

impl Element {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Unorm8 => 1,
            Self::F16 | Self::Unorm16 => 2,
            Self::F32 | Self::Integer | Self::Mixed => 4,
            Self::F64 => 8,
        }
    }

    /// `None` where only the bits count.
    pub(super) fn value(self, bytes: &[u8]) -> Option<f64> {
        Some(match self {
            Self::F16 => half::f16::from_le_bytes(bytes.try_into().ok()?).into(),
            Self::F32 => f32::from_le_bytes(bytes.try_into().ok()?).into(),
            Self::F64 => f64::from_le_bytes(bytes.try_into().ok()?),
            Self::Unorm8 => f64::from(*bytes.first()?) / 255.0,
            Self::Unorm16 => f64::from(u16::from_le_bytes(bytes.try_into().ok()?)) / 65535.0,
            Self::Integer | Self::Mixed => return None,
        })
    }

    pub(super) fn of(descriptor: &Descriptor, module: &Module) -> Self {
        match &descriptor.resource {
            Resource::Image(image) if image.is_packed => Self::of_format(image.view_format),
            Resource::Buffer(it) if descriptor.kind.has_texel_buffer() => {
                Self::of_format(it.view_format)
            }
            Resource::Buffer(_) => Self::of_block(descriptor.slot, module),
            _ => Self::Mixed,
        }
    }

    fn of_format(format: u32) -> Self {
        let name = drawscope_vulkan::Format(format as i32).short_name();
        let (channels, kind) = name.split_once('_').unwrap_or_default();
        let widths: BTreeSet<&str> =
            channels.split(char::is_alphabetic).filter(|it| !it.is_empty()).collect();
        match (&Vec::from_iter(widths)[..], kind) {
            (["16"], "SFLOAT") => Self::F16,
            (["32"], "SFLOAT") => Self::F32,
            (["64"], "SFLOAT") => Self::F64,
            (["8"], "UNORM" | "SRGB") => Self::Unorm8,
            (["16"], "UNORM") => Self::Unorm16,
            (_, "UINT" | "SINT") => Self::Integer,
            _ => Self::Mixed,
        }
    }

    /// By all the variables that the module declares there.
    fn of_block(slot: Slot, module: &Module) -> Self {
        let decorated = |kind: Decoration, value: u32| -> BTreeSet<u32> {
            let all = module.all(Op::Decorate);
            all.filter(|it| it.word(1) == kind as u32 && it.word(2) == value)
                .map(|it| it.word(0))
                .collect()
        };
        let variables = &decorated(Decoration::DescriptorSet, slot.set)
            & &decorated(Decoration::Binding, slot.binding);
        let common = |a, b| if a == b { a } else { Self::Mixed };
        let (mut types, mut found) = (HashMap::new(), Vec::new());
        for it in &module.instructions {
            let of = |id: &u32| types.get(id).copied().unwrap_or(Self::Mixed);
            let element = match (it.op(), &it.operands[..]) {
                (Op::TypeFloat, [_, 16]) => Self::F16,
                (Op::TypeFloat, [_, 32]) => Self::F32,
                (Op::TypeFloat, [_, 64]) => Self::F64,
                (Op::TypeInt, _) => Self::Integer,
                (
                    Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray,
                    [_, part, ..],
                ) => of(part),
                (Op::TypePointer, [_, _, pointee]) => of(pointee),
                (Op::TypeStruct, [_, parts @ ..]) => {
                    parts.iter().map(of).reduce(common).unwrap_or(Self::Mixed)
                }
                (Op::Variable, [kind, id, ..]) if variables.contains(id) => {
                    found.push(of(kind));
                    continue;
                }
                _ => continue,
            };
            types.insert(it.word(0), element);
        }
        found.into_iter().reduce(common).unwrap_or(Self::Mixed)
    }
}
