//! Takes a paused dispatch out of its app: for the host, or with no host into vksp's files.

mod addresses;
mod ids;
mod launch;
mod resources;
mod snapshot;

use std::sync::Arc;

use drawscope_protocol::{
    Contents, Data, Descriptor as Bound, Extracted, Reach, ReachedBinding, Read, UnitDraw,
};
use drawscope_vksp::{Addresses, Descriptor, Dispatch, Resource, mark_overlaps};

pub use ids::{next_dispatch_id, place_in};
pub use launch::Enabled;
pub use resources::exact_sampler;
pub use snapshot::Snapshot;

use crate::describe::Catalog;
use crate::track::{Objects, Pipeline};
use crate::vk::Command;

/// What a description of the unit says of a dispatch, and the little that it leaves out.
pub struct Dispatched {
    draw: UnitDraw,
    first_group: [u32; 3],
    enabled: Arc<Enabled>,
}

impl Dispatched {
    pub fn of(command: Command, draw: &UnitDraw, enabled: &Arc<Enabled>) -> Option<Self> {
        let first_group = match command {
            Command::DispatchBase(it) => [it.base_group_x, it.base_group_y, it.base_group_z],
            Command::Dispatch(_) | Command::DispatchIndirect(_) => [0; 3],
            _ => return None,
        };
        Some(Self { draw: draw.clone(), first_group, enabled: enabled.clone() })
    }

    pub fn extract(
        &self,
        pipeline: &Pipeline,
        (objects, catalog): (&Objects, &mut Catalog),
        reach: &Reach,
        read: &mut impl FnMut(&Catalog, Read) -> Result<Data, String>,
    ) -> Result<Extracted, String> {
        let (launch, robustness) = launch::of(self, pipeline, &mut |it| read(catalog, it))?;
        let mut found = Found::default();
        for binding in &reach.bindings {
            let added = self.add_binding(binding, catalog, &mut found);
            added.map_err(|cause| format!("binding {}: {cause}", binding.slot))?;
        }
        if reach.addresses != Addresses::Unused {
            addresses::follow(&launch, reach, (objects, catalog), &mut found, read)?;
        }
        let Found { mut descriptors, contents, windows } = found;
        mark_overlaps(&mut descriptors, windows)?;
        let extensions = self.enabled.extensions.clone();
        let dispatch =
            Dispatch { extensions, robustness, launch, descriptors, ..Default::default() };
        Ok(Extracted { dispatch, contents })
    }

    fn add_binding(
        &self,
        wanted: &ReachedBinding,
        catalog: &Catalog,
        found: &mut Found,
    ) -> Result<(), String> {
        let ReachedBinding { slot, kind, elements } = wanted;
        let set =
            self.draw.sets.iter().find(|it| it.set == slot.set).ok_or("its set is not bound")?;
        let held = catalog.sets.get(&set.contents_id);
        let held = held.filter(|it| !it.unknown_bindings.contains(&slot.binding));
        let held = &held.ok_or("the layer cannot tell what it holds")?.descriptors;
        let is_reached = |it: &&Bound| {
            it.binding == slot.binding
                && elements.as_ref().is_none_or(|all| all.contains(&it.element))
        };
        let before = found.descriptors.len();
        for bound in held.iter().filter(is_reached) {
            let describe = |resource| Descriptor {
                slot: *slot,
                element: bound.element,
                kind: *kind,
                resource,
            };
            if kind.has_buffer() {
                let range = set.range_of(bound);
                let (buffer, contents) = resources::buffer(*kind, bound, range)?;
                found.windows.extend(range.and_then(|range| {
                    let buffer = catalog.buffers.get(&range.buffer_id)?;
                    Some(resources::window(found.descriptors.len(), buffer, range))
                }));
                found.add(describe(Resource::Buffer(buffer)), contents);
            } else if kind.has_image() {
                // An element that was never written still has its immutable sampler.
                let Some(view) = bound.view_id.and_then(|id| catalog.views.get(&id)) else {
                    continue;
                };
                let (image, contents) = resources::image(view)?;
                found.add(describe(Resource::Image(image)), contents);
            }
            if kind.has_sampler() {
                let sampler = bound.sampler_id.and_then(|id| catalog.samplers.get(&id));
                let sampler = sampler.ok_or("it holds no sampler")?.exact.clone();
                let sampler =
                    sampler.ok_or("a Y'CbCr sampler or a custom border cannot be stored")?;
                found.add(describe(Resource::Sampler(sampler)), Contents::Reads(Vec::new()));
            }
        }
        if found.descriptors.len() == before {
            return Err(format!("no {kind} is bound to it"));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Found {
    descriptors: Vec<Descriptor>,
    contents: Vec<Contents>,
    /// For [`mark_overlaps`].
    windows: Vec<(usize, u64, std::ops::Range<u64>)>,
}

impl Found {
    fn add(&mut self, descriptor: Descriptor, contents: Contents) {
        self.descriptors.push(descriptor);
        self.contents.push(contents);
    }
}
