//! Whether one shader can take another's place in a pipeline.
//!
//! Only the original is known to fit the pipeline's layout, the bound descriptors and the device's
//! features, so a replacement may need no more than the original does.

use drawscope_capture::{Scalar, Stage, UniformLayout};
use rspirv::spirv::{Capability, Decoration};

use crate::error::{Result, ShaderError, guarded};
use crate::ir::{Module, Op, Operand, Operands, Program};
use crate::reflect::reflect_program;
use crate::{InterfaceSlot, Reflection, Resource, ResourceKind, ShaderCode};

/// What every Vulkan device has without a feature being enabled.
const ALWAYS_AVAILABLE: [Capability; 10] = [
    Capability::Matrix,
    Capability::Shader,
    Capability::InputAttachment,
    Capability::Sampled1D,
    Capability::Image1D,
    Capability::SampledBuffer,
    Capability::ImageBuffer,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::StorageImageExtendedFormats,
];

/// `replacement` has the original's stage and entry point name. The error lists every mismatch.
pub fn check_replacement(original: &ShaderCode, replacement: &[u8]) -> Result<()> {
    guarded(|| {
        let (old_module, new_module) = (Module::load(original.spirv)?, Module::load(replacement)?);
        let old_program = Program::new(&old_module, original)?;
        let new_program = Program::new(&new_module, original)?;
        let (old, new) = (reflect_program(&old_program), reflect_program(&new_program));
        let mut problems = features(&old_module, &new_module);
        problems.extend(constants(&old_program, &new_program));
        problems.extend(new.resources.iter().filter_map(|it| resource(&old, it)));
        problems.extend(push_constants(old.push_constants.as_ref(), new.push_constants.as_ref()));
        problems.extend(interface(original.stage, &old, &new));
        for (is_new, what) in [
            (
                new.writes_through_address && !old.writes_through_address,
                "stores through a device address",
            ),
            (new.writes_unknown && !old.writes_unknown, "stores to something that has no binding"),
            (new.uses_unknown && !old.uses_unknown, "uses a descriptor that has no binding"),
        ] {
            problems.extend(is_new.then(|| format!("it {what}, and the original does not")));
        }
        if problems.is_empty() { Ok(()) } else { Err(ShaderError::Mismatch(problems)) }
    })
}

fn features(old: &Module, new: &Module) -> Vec<String> {
    let capabilities = |module: &Module| -> Vec<Capability> {
        let declared = module.preamble.iter().filter(|it| it.op() == Op::Capability);
        declared.flat_map(|it| &it.operands).map(Operand::unwrap_capability).collect()
    };
    let mut allowed = capabilities(old);
    // Declaring a capability also declares those that it builds on.
    let implied = |it: &Capability| Operand::Capability(*it).required_capabilities();
    allowed.extend(allowed.iter().flat_map(implied).collect::<Vec<_>>());
    allowed.extend(ALWAYS_AVAILABLE);
    let extra = capabilities(new).into_iter().filter(|it| !allowed.contains(it));
    let mut problems: Vec<String> = extra
        .map(|it| format!("it needs the capability {it:?}, which the app may not have enabled"))
        .collect();
    if new.version > old.version {
        let [old, new] = [old, new].map(|module| module.version.to_be_bytes()[2]);
        problems.push(format!("it is SPIR-V 1.{new}; compile it for 1.{old}, like the original"));
    }
    problems
}

/// The pipeline's values are given to the replacement byte for byte.
fn constants(old: &Program, new: &Program) -> Vec<String> {
    let declared = |program: &Program| -> Vec<_> {
        let describe = |id| {
            let number = program.number_in(program.type_id_of(id))?;
            let kind = (number.scalar == Scalar::Float, number.bits);
            Some((program.number(id, None, Decoration::SpecId)?, kind))
        };
        program.module.globals.iter().map(Operands::result).filter_map(describe).collect()
    };
    let old = declared(old);
    let differs = |it: &(u32, _)| !old.contains(it) && old.iter().any(|(id, _)| *id == it.0);
    let changed = declared(new).into_iter().filter(differs);
    changed.map(|(id, _)| format!("specialization constant {id} has another type")).collect()
}

fn resource(old: &Reflection, new: &Resource) -> Option<String> {
    let name = new.name.as_ref().map_or(String::new(), |name| format!(" ({name:?})"));
    let place = format!("set {} binding {}{name}", new.set, new.binding);
    let mut there =
        old.resources.iter().filter(|it| (it.set, it.binding) == (new.set, new.binding));
    let Some(first) = there.clone().next() else {
        return Some(format!("it uses {place}, which the original does not"));
    };
    let has = |kind| there.clone().any(|it| it.kind == kind);
    // One combined descriptor can be declared as an image and a sampler at the same binding.
    let is_split = has(ResourceKind::SampledImage) && has(ResourceKind::Sampler);
    let Some(old) = there.find(|old| match (old.kind, new.kind) {
        (
            ResourceKind::CombinedImageSampler,
            ResourceKind::SampledImage | ResourceKind::Sampler,
        ) => true,
        (ResourceKind::SampledImage, ResourceKind::CombinedImageSampler) => is_split,
        (old, new) => old == new,
    }) else {
        return Some(format!(
            "{place} is a {:?}, but a {:?} in the original",
            new.kind, first.kind
        ));
    };
    let size = |it: &Resource| it.layout.as_ref().map_or(0, |layout| layout.size);
    let stays_inside = match (&new.elements, &old.elements) {
        (Some(elements), _) => elements.iter().all(|element| old.uses_element(*element)),
        (None, Some(elements)) => new.count.is_some_and(|count| {
            count as usize <= elements.len() && (0..count).all(|at| old.uses_element(at))
        }),
        (None, None) => true,
    };
    if new.is_written && !old.is_written {
        Some(format!("it writes {place}, which the original only reads"))
    } else if new.count.zip(old.count).is_some_and(|(new, old)| new > old) {
        Some(format!("{place} is a longer array than in the original"))
    } else if !stays_inside {
        Some(format!("it uses elements of {place} that the original does not"))
    } else if size(new) > size(old) {
        Some(format!("{place} holds {} bytes, but {} in the original", size(new), size(old)))
    } else if !new.shapes.iter().all(|shape| old.shapes.contains(shape)) {
        Some(format!("{place} is another type of image than in the original"))
    } else {
        None
    }
}

fn push_constants(old: Option<&UniformLayout>, new: Option<&UniformLayout>) -> Option<String> {
    let range = |layout: &UniformLayout| {
        (layout.members.iter().map(|member| member.offset).min().unwrap_or(0), layout.size)
    };
    let (start, end) = range(new?);
    let Some((old_start, old_end)) = old.map(range) else {
        return Some("it uses push constants, and the original does not".to_owned());
    };
    (start < old_start || end > old_end).then(|| {
        format!("its push constants span bytes {start} to {end}, the original's {old_start} to {old_end}")
    })
}

fn interface(stage: Stage, old: &Reflection, new: &Reflection) -> Vec<String> {
    let mut problems = Vec::new();
    let mut require =
        |needed: &[InterfaceSlot], offered: &[InterfaceSlot], verb: &str, lack: &str| {
            for slot in needed.iter().filter(|slot| slot.is_used && !is_covered(slot, offered)) {
                let name = slot.name.as_ref().map_or(String::new(), |name| format!(" ({name:?})"));
                let (count, scalar, location) = (slot.components, slot.scalar, slot.location);
                problems
                    .push(format!("{verb} {scalar}{count} at location {location}{name}, {lack}"));
            }
        };
    require(&new.inputs, &old.inputs, "it reads", "which the original is not given");
    match stage {
        Stage::Fragment => {
            require(&new.outputs, &old.outputs, "it writes", "which the original does not")
        }
        _ => require(&old.outputs, &new.outputs, "the original writes", "and it does not"),
    }
    problems
}

fn is_covered(slot: &InterfaceSlot, offered: &[InterfaceSlot]) -> bool {
    let kind = |it: &InterfaceSlot| (it.location, it.index, it.scalar, it.bits);
    let components = |it: &InterfaceSlot| {
        it.first_component..it.first_component.saturating_add(it.components.min(4))
    };
    components(slot).all(|component| {
        offered
            .iter()
            .any(|other| kind(other) == kind(slot) && components(other).contains(&component))
    })
}
