//! Which features a job needs. What the app had enabled does not matter.

use std::collections::HashMap;

use drawscope_vksp::spirv::{Capability, Decoration, ExecutionMode, Module, Op, StorageClass};
use drawscope_vksp::{Kind, Launch, Resource, Robustness};

use crate::gpu::Features;
use crate::{Job, Result};

pub fn of_shader(module: &Module, launch: &Launch, features: &mut Features) -> Result<()> {
    const VARYING_SUBGROUPS: u32 = 1;
    const FULL_SUBGROUPS: u32 = 2;
    features.require_spirv(module.minor_version())?;
    for it in module.all(Op::Capability) {
        features.require_capability(it.word(0))?;
    }
    for it in module.all(Op::Extension) {
        features.require_spirv_extension(&it.text(0))?;
    }
    let is_sized_by_ids =
        module.all(Op::ExecutionModeId).any(|it| it.word(1) == ExecutionMode::LocalSizeId as u32);
    let variables =
        |class: StorageClass| module.all(Op::Variable).filter(move |it| it.word(2) == class as u32);
    let zeroes_shared_memory = variables(StorageClass::Workgroup).any(|it| it.operands.len() > 3);
    let sets_subgroups =
        launch.subgroup_size.is_some() || launch.stage_flags & VARYING_SUBGROUPS != 0;
    for (name, is_needed) in [
        ("maintenance4", is_sized_by_ids),
        ("shaderZeroInitializeWorkgroupMemory", zeroes_shared_memory),
        ("subgroupSizeControl", sets_subgroups),
        ("computeFullSubgroups", launch.stage_flags & FULL_SUBGROUPS != 0),
    ] {
        if is_needed {
            features.require(name)?;
        }
    }

    // These only permit more, and telling exactly whether a shader relies on one takes a validator.
    let has = |capability| module.has_capability(capability);
    let widths = module.all(Op::TypeInt).chain(module.all(Op::TypeFloat)).map(|it| it.word(1));
    let has_other_widths = widths.into_iter().any(|bits| bits != 32);
    let mut declared = module.all(Op::Capability).filter_map(|it| Capability::from_u32(it.word(0)));
    let has_subgroups = declared.any(|it| format!("{it:?}").starts_with("GroupNonUniform"));
    let is_packed = is_packed_tightly(module);
    let has_blocks_in_shared_memory = has(Capability::WorkgroupMemoryExplicitLayoutKHR);
    let is_uniform_std430 = variables(StorageClass::Uniform).next().is_some()
        && module.minor_version() >= 3
        && strides(module).any(|(_, stride)| stride % 16 != 0);
    for (name, may_be_needed) in [
        ("scalarBlockLayout", is_packed),
        (
            "workgroupMemoryExplicitLayoutScalarBlockLayout",
            is_packed && has_blocks_in_shared_memory,
        ),
        ("uniformBufferStandardLayout", is_uniform_std430),
        ("shaderSubgroupExtendedTypes", has_subgroups && has_other_widths),
        ("subgroupBroadcastDynamicId", module.all(Op::GroupNonUniformBroadcast).next().is_some()),
        ("vulkanMemoryModelAvailabilityVisibilityChains", has(Capability::VulkanMemoryModel)),
        ("shaderSubgroupClock", has(Capability::ShaderClockKHR)),
        ("shaderDeviceClock", has(Capability::ShaderClockKHR)),
    ] {
        if may_be_needed {
            features.enable(name);
        }
    }
    Ok(())
}

fn strides(module: &Module) -> impl Iterator<Item = (u32, u32)> {
    let strides =
        module.all(Op::Decorate).filter(|it| it.word(1) == Decoration::ArrayStride as u32);
    strides.map(|it| (it.word(0), it.word(2)))
}

/// Whether something in a block is less aligned than std430 wants.
fn is_packed_tightly(module: &Module) -> bool {
    let (mut alignments, mut members) = (HashMap::new(), HashMap::new());
    for it in &module.instructions {
        let of = |id: u32| alignments.get(&id).copied().unwrap_or(8u32);
        let alignment = match it.op() {
            Op::TypeInt | Op::TypeFloat => it.word(1) / 8,
            Op::TypeVector => of(it.word(1)).saturating_mul(if it.word(2) == 2 { 2 } else { 4 }),
            Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => of(it.word(1)),
            Op::TypeStruct => {
                let parts = it.operands.iter().skip(1).map(|part| of(*part));
                members.extend((0..).map(|at| (it.word(0), at)).zip(parts.clone()));
                parts.max().unwrap_or(1)
            }
            _ => continue,
        };
        alignments.insert(it.word(0), alignment);
    }
    let is_off = |bytes: u32, alignment: Option<&u32>| {
        alignment.is_some_and(|it| !bytes.is_multiple_of(*it))
    };
    let is_placed =
        |kind| [Decoration::Offset, Decoration::MatrixStride].map(|it| it as u32).contains(&kind);
    let mut places = module.all(Op::MemberDecorate).filter(|it| is_placed(it.word(2)));
    places.any(|it| is_off(it.word(3), members.get(&(it.word(0), it.word(1)))))
        || strides(module).any(|(array, stride)| is_off(stride, alignments.get(&array)))
}

pub fn of_dispatch(job: &Job, features: &mut Features) -> Result<()> {
    const MIRROR_CLAMP_TO_EDGE: u32 = 4;
    // It changes the code that a driver makes, and what a read out of bounds gives.
    if job.dispatch.robustness >= Robustness::Contained {
        features.require("robustBufferAccess")?;
    }
    if job.dispatch.robustness == Robustness::Zero {
        features.enable("robustBufferAccess2");
    }
    for descriptor in &job.dispatch.descriptors {
        if descriptor.element > 0 || job.array_lengths.contains_key(&descriptor.slot) {
            features.enable(match descriptor.kind {
                Kind::UniformBuffer => "shaderUniformBufferArrayDynamicIndexing",
                Kind::StorageBuffer => "shaderStorageBufferArrayDynamicIndexing",
                Kind::StorageImage => "shaderStorageImageArrayDynamicIndexing",
                _ => "shaderSampledImageArrayDynamicIndexing",
            });
        }
        match &descriptor.resource {
            Resource::Buffer(buffer) if buffer.address.is_some() => {
                features.require_capability(Capability::PhysicalStorageBufferAddresses as u32)?
            }
            Resource::Buffer(_) => {}
            Resource::Image(image) => {
                let name = drawscope_vulkan::Format(image.format as i32).short_name();
                for (start, feature) in [
                    ("BC", "textureCompressionBC"),
                    ("ETC2", "textureCompressionETC2"),
                    ("EAC", "textureCompressionETC2"),
                    ("ASTC", "textureCompressionASTC_LDR"),
                ] {
                    if name.starts_with(start) {
                        features.enable(feature);
                    }
                }
            }
            Resource::Sampler(it) => {
                let modes = [it.address_u, it.address_v, it.address_w];
                for (name, is_needed) in [
                    ("samplerAnisotropy", it.is_anisotropic != 0),
                    ("samplerFilterMinmax", it.reduction != 0),
                    ("samplerMirrorClampToEdge", modes.contains(&MIRROR_CLAMP_TO_EDGE)),
                ] {
                    if is_needed {
                        features.require(name)?;
                    }
                }
            }
        }
    }
    Ok(())
}

/// Whether the device can count sections.
pub fn of_counters(features: &mut Features) -> bool {
    features.enable("shaderSubgroupClock")
}
