//! Which operands an instruction reads or writes through.
//!
//! The lists name what is known to be harmless, so an unfamiliar instruction counts as both.

use rspirv::spirv::{GlslStd450Op, StorageClass};

use crate::ir::{Id, Instruction, Op, Operands, Program, Type};

/// The pointers and images that it may write through. A call's writes are its callee's.
pub(crate) fn written_operands(program: &Program, instruction: &Instruction) -> Vec<Id> {
    let only_reads = matches!(
        program.glsl_op(instruction),
        Some(
            GlslStd450Op::InterpolateAtCentroid
                | GlslStd450Op::InterpolateAtSample
                | GlslStd450Op::InterpolateAtOffset
        )
    );
    match instruction.op() {
        Op::Store | Op::CopyMemory | Op::CopyMemorySized => vec![instruction.id(0)],
        Op::Load
        | Op::AtomicLoad
        | Op::CooperativeMatrixLoadKHR
        | Op::CooperativeMatrixLoadNV
        | Op::CooperativeMatrixLoadTensorNV
        | Op::CooperativeVectorLoadNV
        | Op::CooperativeVectorMatrixMulNV
        | Op::CooperativeVectorMatrixMulAddNV
        | Op::UntypedPrefetchKHR => Vec::new(),
        op if only_reads || only_passes_pointers(op) => Vec::new(),
        _ => {
            let writes_handles = instruction.class.opname.contains("Write");
            let is_written = |id: &Id| match program.type_of(*id) {
                Type::Pointer(..) => true,
                Type::Image(_) | Type::Tensor => writes_handles,
                _ => false,
            };
            instruction.ids().filter(is_written).collect()
        }
    }
}

/// The pointers that it may read through. A call's reads are its callee's.
pub(crate) fn read_operands(program: &Program, instruction: &Instruction) -> Vec<Id> {
    match instruction.op() {
        Op::CopyMemory | Op::CopyMemorySized => vec![instruction.id(1)],
        op if op == Op::Store || only_passes_pointers(op) => Vec::new(),
        _ => instruction.ids().filter(|id| program.class_of(*id).is_some()).collect(),
    }
}

fn only_passes_pointers(op: Op) -> bool {
    matches!(
        op,
        Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::RawAccessChainNV
            | Op::ImageTexelPointer
            | Op::UntypedImageTexelPointerEXT
            | Op::BufferPointerEXT
            | Op::ArrayLength
            | Op::UntypedArrayLengthKHR
            | Op::Variable
            | Op::UntypedVariableKHR
            | Op::CopyObject
            | Op::Bitcast
            | Op::ConvertPtrToU
            | Op::PtrEqual
            | Op::PtrNotEqual
            | Op::PtrDiff
            | Op::Select
            | Op::Phi
            | Op::CompositeConstruct
            | Op::CompositeInsert
            | Op::FunctionCall
            | Op::ReturnValue
    )
}

/// Whether a write through this pointer or image outlives the draw or dispatch. Outputs do not
/// count: where they go is the pipeline's business.
pub(crate) fn is_storage(program: &Program, written: Id) -> bool {
    !matches!(
        program.class_of(written),
        Some(
            StorageClass::Function
                | StorageClass::Private
                | StorageClass::Input
                | StorageClass::Output
                | StorageClass::Workgroup
                | StorageClass::TaskPayloadWorkgroupEXT
                | StorageClass::CallableDataKHR
                | StorageClass::IncomingCallableDataKHR
                | StorageClass::RayPayloadKHR
                | StorageClass::IncomingRayPayloadKHR
                | StorageClass::HitAttributeKHR
                | StorageClass::HitObjectAttributeNV
                | StorageClass::HitObjectAttributeEXT
        )
    )
}

pub(crate) fn is_discard(op: Op) -> bool {
    matches!(op, Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation)
}
