//! Finds the buffers that a shader can reach through device addresses.

use std::collections::BTreeSet;

use drawscope_protocol::{BufferRange, Contents, Data, Reach, Read};
use drawscope_vksp::{
    ADDRESSED_SET, Addresses, Buffer, Descriptor, Kind, Launch, Resource, Slot, possible_addresses,
};

use super::{Found, resources};
use crate::describe::Catalog;
use crate::track::Objects;

pub(super) fn follow(
    launch: &Launch,
    reach: &Reach,
    (objects, catalog): (&Objects, &mut Catalog),
    found: &mut Found,
    read: &mut impl FnMut(&Catalog, Read) -> Result<Data, String>,
) -> Result<(), String> {
    let buffers = objects.addressable_buffers();
    let ends = buffers.iter().map(|(start, buffer)| start + buffer.size);
    let span = buffers.first().map_or(0, |it| it.0)..ends.max().unwrap_or(0);
    // Of buffers that overlap, it takes the last one that starts before the address.
    let pointed_at = |bytes: &[u8]| -> BTreeSet<usize> {
        let holder = |(_, value): (usize, u64)| {
            let before = &buffers[..buffers.partition_point(|(start, _)| *start <= value)];
            before.iter().rposition(|(start, buffer)| value - start < buffer.size)
        };
        possible_addresses(bytes, span.clone()).filter_map(holder).collect()
    };
    let mut pending = pointed_at(&launch.push_bytes());
    pending.extend(pointed_at(&launch.specialization_data));
    let (mut added, mut scanned) = (BTreeSet::new(), 0);
    let mut room = reach.most_searched_bytes.unwrap_or(u64::MAX);
    loop {
        while let Some(position) = pending.pop_first() {
            if !added.insert(position) {
                continue;
            }
            let (address, buffer) = &buffers[position];
            let described = Buffer::of_window(Kind::StorageBuffer, buffer.size)
                .map_err(|cause| format!("of a buffer that an address points into, {cause}"))?;
            let range =
                BufferRange { buffer_id: catalog.buffer(buffer), offset: 0, size: buffer.size };
            found.windows.push(resources::window(found.descriptors.len(), buffer, range));
            let descriptor = Descriptor {
                slot: Slot { set: ADDRESSED_SET, binding: added.len() as u32 - 1 },
                element: 0,
                kind: Kind::StorageBuffer,
                resource: Resource::Buffer(Buffer { address: Some(*address), ..described }),
            };
            found.add(descriptor, Contents::of_buffer(range));
        }
        let Some(descriptor) = found.descriptors.get(scanned) else { return Ok(()) };
        if reach.addresses == Addresses::InBuffersToo && descriptor.kind.has_buffer() {
            let too_much = "there are too many bytes to search for device addresses";
            room = room.checked_sub(descriptor.stored_bytes()).ok_or(too_much)?;
            let mut bytes = Vec::new();
            found.contents[scanned].fetch(&mut bytes, &mut |it| read(catalog, it))?;
            pending = pointed_at(&bytes);
        }
        scanned += 1;
    }
}
