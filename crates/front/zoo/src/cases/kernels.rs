//! One dispatch a frame, whose result depends on every way in which it is given something.

use crate::kit::*;

/// Bindings 3 and 4 overlap, and the shader reads through 4 what it wrote through 3.
pub unsafe fn kernel_with_images() -> Result<()> {
    let gpu = needs().open()?;
    let tints: Vec<f32> = (0..256).map(|at| at as f32 / 1024.0).collect();
    let tints = gpu.buffer("tints", BufferUsage::UNIFORM_BUFFER, &tints)?;
    let words: Vec<u32> = (0..1024).collect();
    let words = gpu.buffer("words", BufferUsage::STORAGE_BUFFER, &words)?;
    let spec = ImageSpec { mips: 4, ..ImageSpec::texture() };
    let picture = |n| -> Result<Image> {
        let image = gpu.texture(&format!("picture-{n}"), spec)?;
        let view = gpu.view(image.handle, &spec, spec.range().base_mip_level(1).level_count(2))?;
        Ok(Image { view, ..image })
    };
    let pictures: Vec<Image> = (0..4).map(picture).collect::<Result<_>>()?;
    let sampler = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_BORDER)
        .border_color(vk::BorderColor::FLOAT_OPAQUE_WHITE)
        .max_lod(1.0);
    let spec = ImageSpec { size: [8, 8, 1], layout: ImageLayout::GENERAL, ..ImageSpec::color() };
    let canvas = gpu.image("canvas", spec.also(ImageUsage::STORAGE))?;
    let window = |offset, range| Slot {
        kind: vk::DescriptorType::STORAGE_BUFFER,
        ..Slot::uniform(words, offset, range)
    };
    let layout = gpu.layout(&[
        Slot { kind: vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, ..Slot::uniform(tints, 256, 16) },
        Slot::textures(&pictures, gpu.sampler_from(&sampler)?),
        Slot::image(vk::DescriptorType::STORAGE_IMAGE, canvas),
        window(1024, 512),
        window(1280, 256),
    ])?;
    let source = "
        layout(local_size_x = 8, local_size_y = 4) in;
        layout(binding = 0) uniform Tint { vec4 tint; };
        layout(binding = 1) uniform sampler2D pictures[4];
        layout(binding = 2, rgba8) uniform image2D canvas;
        layout(binding = 3) volatile buffer Written { uint written[]; };
        layout(binding = 4) volatile readonly buffer Seen { uint seen[]; };
        layout(push_constant) uniform Steps { uint first; uint second; };
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID.xy);
            uint index = 8 * at.y + at.x;
            written[64 + index] += first + 16 * second;
            memoryBarrierBuffer();
            vec2 uv = vec2(at) / 5.0;
            vec4 sum = textureLod(pictures[1], uv, 0) + textureLod(pictures[3], uv, 1);
            sum += tint + imageLoad(canvas, at) + float(seen[index] % 256) / 256.0;
            imageStore(canvas, at, fract(sum));
        }";
    let kernel = gpu.compute(Layout { set: vk::DescriptorSet::null(), ..layout }, source)?;
    gpu.run(|cmd, frame| {
        gpu.bind(cmd, kernel);
        let offsets = [256 * (frame % 2)];
        gpu.cmd_bind_descriptor_sets(cmd, kernel.point, layout.handle, 0, &[layout.set], &offsets);
        gpu.push(cmd, kernel, 0, cast_slice(&[frame, 99]));
        gpu.push(cmd, kernel, 4, bytes_of(&2));
        gpu.cmd_dispatch(cmd, 1, 2, 1);
    })
}

/// A pushed descriptor and a texel buffer, in groups that do not start at 0.
pub unsafe fn kernel_with_pushes() -> Result<()> {
    let gpu = needs().extension(khr::push_descriptor::NAME).open()?;
    let functions = gpu.functions(khr::push_descriptor::Device::new);
    let sums = gpu.buffer("sums", BufferUsage::STORAGE_BUFFER, &[1u32; 32])?;
    let texels: Vec<u16> = (0..512).collect();
    let texels = gpu.buffer("texels", BufferUsage::UNIFORM_TEXEL_BUFFER, &texels)?;
    let view =
        vk::BufferViewCreateInfo::default().buffer(texels.handle).format(vk::Format::R16_UINT);
    let view = gpu.create_buffer_view(&view.offset(256).range(64), None)?;
    let view = [gpu.own(view, Device::destroy_buffer_view)];
    let kind = vk::DescriptorType::UNIFORM_TEXEL_BUFFER;
    let slots = [Slot::storage(sums), Slot { kind, ..Slot::storage(texels) }];
    let layout =
        gpu.bare_layout(&slots, vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)?;
    let source = "
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Sums { uint sums[]; };
        layout(binding = 1) uniform usamplerBuffer texels;
        void main() {
            uint at = gl_GlobalInvocationID.x;
            sums[at] += texelFetch(texels, int(at)).x;
        }";
    let stage = gpu.stage(Shaders::COMPUTE, source)?;
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle);
    let info = info.flags(vk::PipelineCreateFlags::DISPATCH_BASE);
    let made = gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
    let kernel = gpu.adopt(made, &[stage], vk::PipelineBindPoint::COMPUTE, layout)?;
    gpu.run(|cmd, _| {
        let mut writes = writes(vk::DescriptorSet::null(), &slots);
        writes[1] = writes[1].texel_buffer_view(&view);
        gpu.bind(cmd, kernel);
        functions.cmd_push_descriptor_set(cmd, kernel.point, layout.handle, 0, &writes);
        gpu.cmd_dispatch_base(cmd, 1, 0, 0, 2, 1, 1);
    })
}

/// A push constant points to a buffer that points into the middle of another.
pub unsafe fn kernel_with_addresses() -> Result<()> {
    let gpu = needs()
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true))
        .open()?;
    let usage = BufferUsage::SHADER_DEVICE_ADDRESS;
    gpu.buffer("unreached", usage, &[7u32; 64])?;
    let sums = gpu.buffer("sums", usage, &[1u32; 32])?;
    let table = gpu.scratch(usage, 16)?;
    table.write(0, &[5, sums.address + 64]);
    let source = "
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 8) in;
        layout(buffer_reference) buffer Sums { uint values[]; };
        layout(buffer_reference) readonly buffer Table { uint step; Sums sums; };
        layout(push_constant) uniform Pointer { Table table; };
        void main() { table.sums.values[gl_LocalInvocationIndex] += table.step; }";
    let kernel = gpu.compute(gpu.bare_layout(&[], Default::default())?, source)?;
    gpu.run(|cmd, _| {
        gpu.bind(cmd, kernel);
        gpu.push(cmd, kernel, 0, bytes_of(&table.address));
        gpu.cmd_dispatch(cmd, 1, 1, 1);
    })
}
