//! Device addresses. Nothing says which bytes hold one, so they are recognised by their values.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::spirv::{Capability, Module, Op, StorageClass};

/// Where a shader can get device addresses from. The fewer bytes are searched, the less likely
/// it is that a plain number is taken for an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addresses {
    #[default]
    Unused,
    /// Push constants and specialization constants.
    InConstants,
    InBuffersToo,
}

impl Addresses {
    pub fn of(module: &Module) -> Self {
        use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Uniform};
        if !module.has_capability(Capability::PhysicalStorageBufferAddresses) {
            return Self::Unused;
        }
        let (mut words, mut holders) = (HashSet::new(), HashSet::new());
        for it in &module.instructions {
            let class = StorageClass::from_u32(it.word(1));
            let can_hold_one = match it.op() {
                Op::TypeInt if it.word(1) == 32 => !words.insert(it.word(0)),
                Op::TypeInt => it.word(1) == 64,
                Op::TypeVector if it.word(2) == 2 && words.contains(&it.word(1)) => true,
                Op::TypeVector | Op::TypeArray | Op::TypeRuntimeArray => {
                    holders.contains(&it.word(1))
                }
                Op::TypeStruct => it.operands.iter().skip(1).any(|part| holders.contains(part)),
                Op::TypePointer
                    if matches!(class, Some(Uniform | StorageBuffer | PhysicalStorageBuffer))
                        && holders.contains(&it.word(2)) =>
                {
                    return Self::InBuffersToo;
                }
                Op::TypePointer | Op::TypeForwardPointer => class == Some(PhysicalStorageBuffer),
                Op::TypeUntypedPointerKHR => return Self::InBuffersToo,
                _ => false,
            };
            holders.extend(can_hold_one.then(|| it.word(0)));
        }
        Self::InConstants
    }
}

/// Each 64-bit value within `span` that starts at a multiple of four bytes, and where it starts.
pub fn possible_addresses(bytes: &[u8], span: Range<u64>) -> impl Iterator<Item = (usize, u64)> {
    let values = bytes.as_chunks::<4>().0.windows(2).enumerate().map(|(at, pair)| {
        let [low, high] = [pair[0], pair[1]].map(u32::from_le_bytes);
        (4 * at, u64::from(high) << 32 | u64::from(low))
    });
    values.filter(move |(_, value)| span.contains(value))
}
