//! Whether a dispatch gives a shader all that it uses. A driver would crash, or compute nonsense.

use drawscope_recorder::reach_of;
use drawscope_shader::Reflection;
use drawscope_vksp::spirv::Module;
use drawscope_vksp::{
    ADDRESSED_SET, Addresses, Descriptor, Dispatch, Kind, Launch, Resource, Slot,
};

use crate::{Result, code};

pub(super) fn check(
    module: &Module,
    reflection: &Reflection,
    launch: &mut Launch,
    dispatch: &Dispatch,
    notes: &mut Vec<String>,
) -> Result<()> {
    let reach = reach_of(&code::stripped(module), reflection)?;
    let at = |slot: Slot| dispatch.descriptors.iter().filter(move |it| it.slot == slot);
    for wanted in &reach.bindings {
        let (slot, kind) = (wanted.slot, wanted.kind);
        let Some(given) = at(slot).next().map(|it| it.kind) else {
            return Err(format!(
                "the shader uses binding {slot}, which the dispatch does not have"
            ));
        };
        let is_half = given == Kind::CombinedImageSampler
            && matches!(kind, Kind::Sampler | Kind::SampledImage);
        if given != kind && !is_half {
            return Err(format!(
                "binding {slot} is a {given}, but the shader takes it for a {kind}"
            ));
        }
    }
    for resource in &reflection.resources {
        let slot = Slot { set: resource.set, binding: resource.binding };
        if let Some(element) = resource
            .elements
            .iter()
            .flatten()
            .find(|it| at(slot).all(|given| given.element != **it))
        {
            return Err(format!(
                "the shader uses element {element} of binding {slot}, which the dispatch does not have"
            ));
        }
        for given in at(slot).filter(|it| resource.uses_element(it.element)) {
            if !resource.shapes.is_empty()
                && resource.shapes.iter().all(|it| !has_shape(given, it.dimensions, it.is_array))
            {
                return Err(format!(
                    "binding {slot} is another type of image than the shader declares"
                ));
            }
        }
    }
    if reach.addresses != Addresses::Unused
        && dispatch.descriptors.iter().all(|it| it.slot.set != ADDRESSED_SET)
    {
        notes.push(
            "the shader can use device addresses, and no buffer behind one was stored".into(),
        );
    }

    // A pipeline's range must cover the whole block, though the app may have set only a part.
    let (declared, given) =
        (reflection.push_constants.as_ref().map_or(0, |it| it.size), launch.push_bytes().len());
    if declared > 1 << 16 {
        return Err("the shader's push constants are over the limit of 64 KiB".to_owned());
    }
    if declared as usize > given {
        notes.push(format!("the shader has {declared} bytes of push constants and is given {given}; the rest are zeros"));
        let (bytes, stages) = (vec![0; declared as usize], drawscope_vksp::COMPUTE_STAGE);
        launch.push_constants.push(drawscope_vksp::PushConstants { offset: 0, bytes, stages });
    }
    Ok(())
}

fn has_shape(descriptor: &Descriptor, dimensions: &str, is_array: bool) -> bool {
    /// By `VkImageViewType`.
    const VIEWS: [(&str, bool); 7] = [
        ("1D", false),
        ("2D", false),
        ("3D", false),
        ("CUBE", false),
        ("1D", true),
        ("2D", true),
        ("CUBE", true),
    ];
    match &descriptor.resource {
        Resource::Image(image) => {
            VIEWS.get(image.view_kind as usize) == Some(&(dimensions, is_array))
        }
        _ => true,
    }
}
