//! Memory, buffers, images and samplers, with all that is needed to make them again.

use drawscope_perfetto::EventWriter;

use crate::entry::Allocator;
use crate::trace::{Call, now_ns};
use crate::vk::{self, Handle, Status};

/// Runs and writes a call that makes one object, which `describe` annotates if that worked.
fn creation(
    device: vk::Device,
    [name, result]: [&'static str; 2],
    create: impl FnOnce() -> Status,
    describe: impl FnOnce(&mut EventWriter),
) -> Status {
    let start = now_ns();
    let status = create();
    let mut call = Call::since(start);
    call.named(name).pointer("device", device.raw());
    if status == Status::SUCCESS {
        describe(&mut call.detail(result));
    }
    status
}

/// Runs and writes a call that binds each object, by its handle, to memory at an offset. A call
/// that binds several gets a slice for each, under the name of the call that binds one.
fn binding(
    device: vk::Device,
    [name, key]: [&'static str; 2],
    bind: impl FnOnce() -> Status,
    bound: impl Iterator<Item = (u64, vk::DeviceMemory, u64)>,
) -> Status {
    let mut start = now_ns();
    let status = bind();
    let end = now_ns();
    for (object, memory, offset) in bound {
        (Call::between(std::mem::replace(&mut start, end), end).named(name))
            .pointer("device", device.raw())
            .pointer(key, object)
            .pointer("memory", memory.raw())
            .uint("offset", offset);
    }
    status
}

const BIND_BUFFER: [&str; 2] = ["vkBindBufferMemory", "buffer"];
const BIND_IMAGE: [&str; 2] = ["vkBindImageMemory", "image"];

fn describe_image(event: &mut EventWriter, it: &vk::ImageCreateInfo) {
    event
        .uint("flags", it.flags.0)
        .uint("imageType", it.image_type.0 as u32)
        .uint("format", it.format.0 as u32);
    event
        .uint("width", it.extent.width)
        .uint("depth", it.extent.depth)
        .uint("height", it.extent.height);
    event
        .uint("mipLevels", it.mip_levels)
        .uint("arrayLayers", it.array_layers)
        .uint("samples", it.samples.0);
    event
        .uint("tiling", it.tiling.0 as u32)
        .uint("usage", it.usage.0)
        .uint("sharingMode", it.sharing_mode.0 as u32);
    event
        .uint("queueFamilyIndexCount", it.queue_family_index_count)
        .uint("initialLayout", it.initial_layout.0 as u32);
}

fn describe_view(event: &mut EventWriter, it: &vk::ImageViewCreateInfo) {
    let (swizzle, range) = (it.components, it.subresource_range);
    event.pointer("image", it.image.raw()).uint("flags", it.flags.0);
    event.uint("format", it.format.0 as u32).uint("viewType", it.view_type.0 as u32);
    event.uint("components_a", swizzle.a.0 as u32).uint("components_b", swizzle.b.0 as u32);
    event.uint("components_g", swizzle.g.0 as u32).uint("components_r", swizzle.r.0 as u32);
    event.uint("aspectMask", range.aspect_mask.0).uint("baseMipLevel", range.base_mip_level);
    event
        .uint("baseArrayLayer", range.base_array_layer)
        .uint("levelCount", range.level_count)
        .uint("layerCount", range.layer_count);
}

fn describe_sampler(event: &mut EventWriter, it: &vk::SamplerCreateInfo) {
    event
        .uint("flags", it.flags.0)
        .uint("magFilter", it.mag_filter.0 as u32)
        .uint("minFilter", it.min_filter.0 as u32);
    event
        .uint("mipmapMode", it.mipmap_mode.0 as u32)
        .uint("addressModeU", it.address_mode_u.0 as u32);
    event
        .uint("addressModeV", it.address_mode_v.0 as u32)
        .uint("addressModeW", it.address_mode_w.0 as u32);
    event
        .double("mipLodBias", it.mip_lod_bias)
        .uint("anisotropyEnable", it.anisotropy_enable)
        .double("maxAnisotropy", it.max_anisotropy);
    event.uint("compareEnable", it.compare_enable).uint("compareOp", it.compare_op.0 as u32);
    event
        .double("minLod", it.min_lod)
        .double("maxLod", it.max_lod)
        .uint("borderColor", it.border_color.0 as u32);
    event.uint("unnormalizedCoordinates", it.unnormalized_coordinates);
    // SAFETY: the info is the app's, and valid.
    if let Some(reduction) = unsafe { vk::find::<vk::SamplerReductionModeCreateInfo>(it.p_next) } {
        event.uint("reductionMode", reduction.reduction_mode.0 as u32);
    }
}

entries! {
    [c"vkAllocateMemory"]
    fn allocate(device; handle: vk::Device, info: *const vk::MemoryAllocateInfo, allocator: Allocator, out: *mut vk::DeviceMemory) -> Status {
        let create = || device.driver.table.allocate_memory(handle, info, allocator, out);
        creation(handle, ["vkAllocateMemory", "vkAllocateMemory-mem"], create, |event| {
            event.pointer("memory", (*out).raw()).uint("size", (*info).allocation_size).uint("type", (*info).memory_type_index);
        })
    }

    [c"vkCreateBuffer"]
    fn create_buffer(device; handle: vk::Device, info: *const vk::BufferCreateInfo, allocator: Allocator, out: *mut vk::Buffer) -> Status {
        let (create, it) = (|| device.driver.table.create_buffer(handle, info, allocator, out), &*info);
        creation(handle, ["vkCreateBuffer", "vkCreateBuffer-result"], create, |event| {
            event.pointer("buffer", (*out).raw()).uint("flags", it.flags.0).uint("size", it.size).uint("usage", it.usage.0);
            event.uint("sharingMode", it.sharing_mode.0 as u32).uint("queueFamilyIndexCount", it.queue_family_index_count);
        })
    }

    [c"vkCreateBufferView"]
    fn create_buffer_view(device; handle: vk::Device, info: *const vk::BufferViewCreateInfo, allocator: Allocator, out: *mut vk::BufferView) -> Status {
        let (create, it) = (|| device.driver.table.create_buffer_view(handle, info, allocator, out), &*info);
        creation(handle, ["vkCreateBufferView", "vkCreateBufferView-result"], create, |event| {
            event.pointer("pView", (*out).raw()).pointer("buffer", it.buffer.raw()).uint("flags", it.flags.0);
            event.uint("format", it.format.0 as u32).uint("offset", it.offset).uint("range", it.range);
        })
    }

    [c"vkCreateImage"]
    fn create_image(device; handle: vk::Device, info: *const vk::ImageCreateInfo, allocator: Allocator, out: *mut vk::Image) -> Status {
        let create = || device.driver.table.create_image(handle, info, allocator, out);
        creation(handle, ["vkCreateImage", "vkCreateImage-result"], create, |event| describe_image(event.pointer("image", (*out).raw()), &*info))
    }

    [c"vkCreateImageView"]
    fn create_image_view(device; handle: vk::Device, info: *const vk::ImageViewCreateInfo, allocator: Allocator, out: *mut vk::ImageView) -> Status {
        let create = || device.driver.table.create_image_view(handle, info, allocator, out);
        creation(handle, ["vkCreateImageView", "vkCreateImageView-result"], create, |event| describe_view(event.pointer("pView", (*out).raw()), &*info))
    }

    [c"vkCreateSampler"]
    fn create_sampler(device; handle: vk::Device, info: *const vk::SamplerCreateInfo, allocator: Allocator, out: *mut vk::Sampler) -> Status {
        let create = || device.driver.table.create_sampler(handle, info, allocator, out);
        creation(handle, ["vkCreateSampler", "vkCreateSampler-result"], create, |event| describe_sampler(event.pointer("sampler", (*out).raw()), &*info))
    }

    [c"vkBindBufferMemory"]
    fn bind_buffer(device; handle: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> Status {
        let bind = || device.driver.table.bind_buffer_memory(handle, buffer, memory, offset);
        binding(handle, BIND_BUFFER, bind, [(buffer.raw(), memory, offset)].into_iter())
    }

    [c"vkBindBufferMemory2", c"vkBindBufferMemory2KHR"]
    fn bind_buffers(device; handle: vk::Device, count: u32, infos: *const vk::BindBufferMemoryInfo) -> Status {
        let bound = vk::slice(infos, count).iter().map(|it| (it.buffer.raw(), it.memory, it.memory_offset));
        binding(handle, BIND_BUFFER, || device.driver.table.bind_buffer_memory2(handle, count, infos), bound)
    }

    [c"vkBindImageMemory"]
    fn bind_image(device; handle: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) -> Status {
        let bind = || device.driver.table.bind_image_memory(handle, image, memory, offset);
        binding(handle, BIND_IMAGE, bind, [(image.raw(), memory, offset)].into_iter())
    }

    [c"vkBindImageMemory2", c"vkBindImageMemory2KHR"]
    fn bind_images(device; handle: vk::Device, count: u32, infos: *const vk::BindImageMemoryInfo) -> Status {
        let bound = vk::slice(infos, count).iter().map(|it| (it.image.raw(), it.memory, it.memory_offset));
        binding(handle, BIND_IMAGE, || device.driver.table.bind_image_memory2(handle, count, infos), bound)
    }
}
