//! Joins what a shader uses with what the app bound.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;

use drawscope_protocol::{BoundSet, Descriptor, Unit, UnitDraw, Writes};
use drawscope_shader::Resource;

use super::objects::Objects;
use super::shaders::Shaders;

/// The descriptors at one binding of a draw, or `None` if the layer does not know them.
pub(super) fn at<'a>(
    draw: &'a UnitDraw,
    objects: &'a Objects,
    set: u32,
    binding: u32,
) -> Option<(&'a BoundSet, &'a [Descriptor])> {
    let bound = draw.sets.iter().find(|bound| bound.set == set)?;
    let contents = objects.sets.get(&bound.contents_id)?;
    let all = &contents.descriptors;
    let start = all.partition_point(|descriptor| descriptor.binding < binding);
    let end = all.partition_point(|descriptor| descriptor.binding <= binding);
    (!contents.unknown_bindings.contains(&binding)).then_some((bound, &all[start..end]))
}

/// Those that a shader's resource can reach.
pub(super) fn used_by<'a>(
    draw: &'a UnitDraw,
    objects: &'a Objects,
    resource: &'a Resource,
) -> Option<(&'a BoundSet, impl Iterator<Item = &'a Descriptor>)> {
    let (bound, descriptors) = at(draw, objects, resource.set, resource.binding)?;
    Some((bound, descriptors.iter().filter(|descriptor| resource.uses_element(descriptor.element))))
}

/// Everything that a unit's shaders can write, or why that is not known. Replaying such a unit
/// could change what the app computes.
pub(super) fn writes(unit: &Unit, objects: &Objects, shaders: &Shaders) -> Result<Writes, String> {
    let (mut buffers, mut views, mut any_addressable_buffer) =
        (BTreeSet::new(), BTreeSet::new(), false);
    let mut seen = HashSet::new();
    for draw in unit.draws.iter().filter(|draw| seen.insert(binding_key(draw))) {
        let stages =
            shaders.stages(draw.draw.pipeline_id).ok_or("the shaders of a draw are not known")?;
        for (stage, reflected) in stages {
            let reflection = reflected
                .as_ref()
                .map_err(|cause| format!("what a {stage} shader writes is not known: {cause}"))?;
            if reflection.writes_unknown {
                return Err(format!("a {stage} shader writes to memory that cannot be identified"));
            }
            any_addressable_buffer |= reflection.writes_through_address;
            for resource in reflection.resources.iter().filter(|resource| resource.is_written) {
                let unknown = || {
                    let (set, binding) = (resource.set, resource.binding);
                    format!(
                        "a {stage} shader writes to set {set}, binding {binding}, whose contents are not known"
                    )
                };
                let (bound, descriptors) = used_by(draw, objects, resource).ok_or_else(unknown)?;
                for descriptor in descriptors {
                    if descriptor.buffer.is_some() {
                        buffers.insert(bound.range_of(descriptor).ok_or_else(unknown)?);
                    }
                    views.extend(descriptor.view_id);
                }
            }
        }
    }
    let (buffers, view_ids) = (buffers.into_iter().collect(), views.into_iter().collect());
    Ok(Writes { buffers, view_ids, any_addressable_buffer })
}

/// Equal for draws that reach the same descriptors with the same shaders.
fn binding_key(draw: &UnitDraw) -> impl Hash + Eq {
    let sets = draw.sets.iter().map(|set| (set.set, set.contents_id, &set.dynamic_offsets[..]));
    (draw.draw.pipeline_id, sets.collect::<Vec<_>>())
}
