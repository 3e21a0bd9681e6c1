//! The ways to give a shader its resources. Every case gives it a tint and a picture.

use vk::DescriptorSetLayoutCreateFlags as LayoutFlags;

use crate::kit::*;

/// Four pairs to choose from. Pair `n` is the uniform `tint`, with `(n + 1) / 256` in each
/// component, and the texture "picture-n".
pub struct Tint {
    pub fragment: String,
    buffer: Buffer,
    pictures: Vec<Image>,
    sampler: vk::Sampler,
}

const TINT_STRIDE: u64 = 256;
const TINT_BYTES: u64 = 16;
const TINT_BLOCK: &str = "layout(binding = 0) uniform Tint { vec4 tint; };";

impl Tint {
    pub unsafe fn new(gpu: &Gpu) -> Result<Self> {
        Self::with_usage(gpu, BufferUsage::empty())
    }

    unsafe fn with_usage(gpu: &Gpu, usage: BufferUsage) -> Result<Self> {
        let mut tints = [[0.0f32; 64]; 4];
        for (n, tint) in (1u8..).zip(&mut tints) {
            tint[..4].fill(f32::from(n) / 256.0);
        }
        let picture = |n| gpu.texture(&format!("picture-{n}"), ImageSpec::texture());
        let declarations = format!("{TINT_BLOCK} layout(binding = 1) uniform sampler2D picture;");
        Ok(Self {
            fragment: shade(&declarations, "tint * texture(picture, uv)"),
            buffer: gpu.buffer(
                "tints",
                usage | BufferUsage::UNIFORM_BUFFER,
                tints.as_flattened(),
            )?,
            pictures: (0..4).map(picture).collect::<Result<_>>()?,
            sampler: gpu.sampler()?,
        })
    }

    pub fn slots(&self, n: usize) -> [Slot; 2] {
        let tint = Slot::uniform(self.buffer, n as u64 * TINT_STRIDE, TINT_BYTES);
        [tint, Slot::textures(&self.pictures[n..=n], self.sampler)]
    }
}

/// Tile `n` gets pair `n`. For tile 2 only the tint is pushed, so picture 1 stays.
pub unsafe fn push_descriptors() -> Result<()> {
    let gpu = needs().extension(khr::push_descriptor::NAME).open()?;
    let functions = gpu.functions(khr::push_descriptor::Device::new);
    let tint = Tint::new(&gpu)?;
    let layout = gpu.bare_layout(&tint.slots(0), LayoutFlags::PUSH_DESCRIPTOR_KHR)?;
    let scene = gpu.shaded_scene(layout, &tint.fragment)?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            for (n, pushed) in [(0, 2), (1, 2), (2, 1)] {
                let slots = tint.slots(n);
                let writes = writes(vk::DescriptorSet::null(), &slots[..pushed]);
                functions.cmd_push_descriptor_set(
                    cmd,
                    scene.pipeline.point,
                    layout.handle,
                    0,
                    &writes,
                );
                gpu.draw_tiles(cmd, &[n as u32]);
            }
        });
    })
}

/// Each frame resets its pool and allocates two sets again. Tile `n` gets pair `(frame + n) % 4`.
/// Other frames name both sets, and put a buffer at a third binding that the shader does not use.
/// Frame 3 names only the first set, and leaves that binding unwritten.
pub unsafe fn pool_reset() -> Result<()> {
    let gpu = needs().open()?;
    let tint = Tint::new(&gpu)?;
    // Not an image: older versions of lavapipe crash on an unwritten one, though it is unused.
    let unused = gpu.buffer("unused", BufferUsage::UNIFORM_BUFFER, &[0.0f32; 4])?;
    let slots = |n| {
        let [tint, picture] = tint.slots(n);
        [tint, picture, Slot::uniform(unused, 0, TINT_BYTES)]
    };
    let layout = gpu.bare_layout(&slots(0), Default::default())?;
    let (scene, pool) = (gpu.shaded_scene(layout, &tint.fragment)?, gpu.set_pool(&slots(0), 2)?);
    let layouts = [layout.set_layout; 2];
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    gpu.run(|cmd, frame| {
        gpu.reset_descriptor_pool(pool, Default::default()).expect("resetting");
        let sets = gpu.allocate_descriptor_sets(&info).expect("allocating");
        let (named, written) = if frame == 3 { (1, 2) } else { (2, 3) };
        for set in &sets[..named] {
            gpu.name(*set, format!("set of frame {frame}")).expect("naming");
        }
        gpu.in_scene(cmd, &scene, || {
            for (tile, set) in (0..).zip(sets) {
                let slots = slots((frame + tile) as usize % 4);
                gpu.update_descriptor_sets(&writes(set, &slots[..written]), &[]);
                gpu.bind(cmd, Pipeline { layout: Layout { set, ..layout }, ..scene.pipeline });
                gpu.draw_tiles(cmd, &[tile]);
            }
        });
    })
}

#[repr(C)]
struct TemplateData(vk::DescriptorBufferInfo, vk::DescriptorImageInfo);

impl TemplateData {
    fn of(slots: &[Slot; 2]) -> Self {
        Self(slots[0].buffers[0], slots[1].images[0])
    }
}

unsafe fn template(
    gpu: &Gpu,
    layout: Layout,
    kind: vk::DescriptorUpdateTemplateType,
) -> Result<vk::DescriptorUpdateTemplate> {
    let one = vk::DescriptorUpdateTemplateEntry::default().descriptor_count(1);
    let entries = [
        one.descriptor_type(vk::DescriptorType::UNIFORM_BUFFER),
        one.descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
            .dst_binding(1)
            .offset(std::mem::offset_of!(TemplateData, 1)),
    ];
    let info = vk::DescriptorUpdateTemplateCreateInfo::default()
        .descriptor_update_entries(&entries)
        .template_type(kind)
        .descriptor_set_layout(layout.set_layout)
        .pipeline_layout(layout.handle);
    Ok(gpu.create_descriptor_update_template(&info, None)?)
}

/// The set first holds pair 0; a template replaces that with pair 2.
pub unsafe fn update_template() -> Result<()> {
    let gpu = needs().open()?;
    let tint = Tint::new(&gpu)?;
    let layout = gpu.layout(&tint.slots(0))?;
    let template = template(&gpu, layout, vk::DescriptorUpdateTemplateType::DESCRIPTOR_SET)?;
    let data = TemplateData::of(&tint.slots(2));
    gpu.update_descriptor_set_with_template(layout.set, template, (&raw const data).cast());
    gpu.destroy_descriptor_update_template(template, None);
    let scene = gpu.shaded_scene(layout, &tint.fragment)?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0]))
}

/// Tile `n` gets pair `n` from data that is overwritten as soon as it has been pushed.
pub unsafe fn push_template() -> Result<()> {
    let gpu = needs().extension(khr::push_descriptor::NAME).open()?;
    let functions = gpu.functions(khr::push_descriptor::Device::new);
    let tint = Tint::new(&gpu)?;
    let layout = gpu.bare_layout(&tint.slots(0), LayoutFlags::PUSH_DESCRIPTOR_KHR)?;
    let scene = gpu.shaded_scene(layout, &tint.fragment)?;
    let template = template(&gpu, layout, vk::DescriptorUpdateTemplateType::PUSH_DESCRIPTORS_KHR)?;
    gpu.own(template, Device::destroy_descriptor_update_template);
    let mut data = TemplateData::of(&tint.slots(0));
    gpu.resubmit(&[gpu.record(|cmd| {
        gpu.in_scene(cmd, &scene, || {
            for n in 0..2 {
                let data_pointer = (&raw const data).cast();
                functions.cmd_push_descriptor_set_with_template(
                    cmd,
                    template,
                    layout.handle,
                    0,
                    data_pointer,
                );
                gpu.draw_tiles(cmd, &[n]);
                data = TemplateData::of(&tint.slots(n as usize + 1));
            }
        });
    })?])
}

/// The descriptor starts at tint 1, and tile `n` moves it on by `n`. The set is a copy of another.
pub unsafe fn dynamic_offsets() -> Result<()> {
    let gpu = needs().open()?;
    let tint = Tint::new(&gpu)?;
    let mut slots = tint.slots(1);
    slots[0].kind = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
    let original = gpu.layout(&slots)?;
    let set = gpu.empty_set(original.set_layout, &slots, Default::default())?;
    let copy =
        vk::CopyDescriptorSet::default().src_set(original.set).dst_set(set).descriptor_count(1);
    gpu.update_descriptor_sets(&[], &[copy, copy.src_binding(1).dst_binding(1)]);
    let layout = Layout { set: vk::DescriptorSet::null(), ..original };
    let scene = gpu.shaded_scene(layout, &tint.fragment)?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            for n in 0..3 {
                let offsets = [n * TINT_STRIDE as u32];
                gpu.cmd_bind_descriptor_sets(
                    cmd,
                    scene.pipeline.point,
                    layout.handle,
                    0,
                    &[set],
                    &offsets,
                );
                gpu.draw_tiles(cmd, &[n]);
            }
        });
    })
}

/// An array of all four pictures, of which the shader samples 1 and 3.
pub unsafe fn descriptor_array() -> Result<()> {
    let gpu = needs().open()?;
    let tint = Tint::new(&gpu)?;
    let [uniform, _] = tint.slots(0);
    let layout = gpu.layout(&[uniform, Slot::textures(&tint.pictures, tint.sampler)])?;
    let declarations = format!("{TINT_BLOCK} layout(binding = 1) uniform sampler2D pictures[4];");
    let fragment =
        shade(&declarations, "tint * (texture(pictures[1], uv) + texture(pictures[3], uv))");
    let scene = gpu.shaded_scene(layout, &fragment)?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0]))
}

/// The buffer is recorded once. Before frame `n`, element 5 of a large, otherwise empty array is
/// set to picture `n % 4`, and a push constant picks that element.
pub unsafe fn update_after_bind() -> Result<()> {
    let mut features = vk::PhysicalDeviceVulkan12Features::default()
        .descriptor_binding_sampled_image_update_after_bind(true)
        .descriptor_binding_partially_bound(true)
        .runtime_descriptor_array(true);
    let gpu = needs()
        .core(|features| features.shader_sampled_image_array_dynamic_indexing(true))
        .feature(&mut features)
        .open()?;
    let tint = Tint::new(&gpu)?;
    let slots = tint.slots(0);
    let mut bindings = bindings(&slots);
    bindings[1].descriptor_count = 64;
    let late =
        vk::DescriptorBindingFlags::UPDATE_AFTER_BIND | vk::DescriptorBindingFlags::PARTIALLY_BOUND;
    let flags = [Default::default(), late];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info =
        vk::DescriptorSetLayoutCreateInfo::default().flags(LayoutFlags::UPDATE_AFTER_BIND_POOL);
    let mut layout = gpu.layout_from(&info.bindings(&bindings).push_next(&mut flags))?;
    layout.set =
        gpu.empty_set(layout.set_layout, &slots, vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)?;
    gpu.update_descriptor_sets(&writes(layout.set, &slots[..1]), &[]);
    let declarations = format!(
        "#extension GL_EXT_nonuniform_qualifier : require
        {TINT_BLOCK}
        layout(binding = 1) uniform sampler2D pictures[];
        layout(push_constant) uniform Choice {{ int choice; }};"
    );
    let scene =
        gpu.shaded_scene(layout, &shade(&declarations, "tint * texture(pictures[choice], uv)"))?;
    let work = gpu.record(|cmd| {
        gpu.push(cmd, scene.pipeline, 0, bytes_of(&5));
        gpu.draw_scene(cmd, &scene, &[0]);
    })?;
    for frame in frames() {
        let slots = tint.slots(frame as usize % 4);
        gpu.update_descriptor_sets(&[writes(layout.set, &slots)[1].dst_array_element(5)], &[]);
        gpu.submit_and_wait(&[work])?;
    }
    gpu.report()
}

/// Pair 2, as bytes in a buffer.
pub unsafe fn descriptor_buffer() -> Result<()> {
    let gpu = needs()
        .extension(ext::descriptor_buffer::NAME)
        .feature(
            &mut vk::PhysicalDeviceDescriptorBufferFeaturesEXT::default().descriptor_buffer(true),
        )
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true))
        .open()?;
    let functions = gpu.functions(ext::descriptor_buffer::Device::new);
    let sizes: vk::PhysicalDeviceDescriptorBufferPropertiesEXT<'_> = gpu.properties();
    let tint = Tint::with_usage(&gpu, BufferUsage::SHADER_DEVICE_ADDRESS)?;
    let slots = tint.slots(2);
    let layout = gpu.bare_layout(&slots, LayoutFlags::DESCRIPTOR_BUFFER_EXT)?;
    let usage = BufferUsage::RESOURCE_DESCRIPTOR_BUFFER_EXT
        | BufferUsage::SAMPLER_DESCRIPTOR_BUFFER_EXT
        | BufferUsage::SHADER_DEVICE_ADDRESS;
    let table =
        gpu.scratch(usage, functions.get_descriptor_set_layout_size(layout.set_layout) as usize)?;
    let uniform = vk::DescriptorAddressInfoEXT::default()
        .address(tint.buffer.address + 2 * TINT_STRIDE)
        .range(TINT_BYTES);
    let picture = &slots[1].images[0];
    for (binding, size, data) in [
        (
            0,
            sizes.uniform_buffer_descriptor_size,
            vk::DescriptorDataEXT { p_uniform_buffer: &uniform },
        ),
        (
            1,
            sizes.combined_image_sampler_descriptor_size,
            vk::DescriptorDataEXT { p_combined_image_sampler: picture },
        ),
    ] {
        let mut bytes = vec![0; size];
        let info = vk::DescriptorGetInfoEXT::default().ty(slots[binding as usize].kind).data(data);
        functions.get_descriptor(&info, &mut bytes);
        let offset = functions.get_descriptor_set_layout_binding_offset(layout.set_layout, binding);
        table.write(offset as usize, &bytes);
    }
    let image = gpu.image("canvas", ImageSpec::color())?;
    let pass = gpu.pass(&[image.loaded()])?;
    let graphics = Graphics { layout, fragment: &tint.fragment, ..pass.tiles() };
    let pipeline = gpu.pipeline_with(graphics, |info| {
        info.flags = vk::PipelineCreateFlags::DESCRIPTOR_BUFFER_EXT
    })?;
    let scene = Scene { image, pass, pipeline };
    gpu.run(|cmd, _| {
        let binding =
            vk::DescriptorBufferBindingInfoEXT::default().address(table.address).usage(usage);
        functions.cmd_bind_descriptor_buffers(cmd, &[binding]);
        functions.cmd_set_descriptor_buffer_offsets(
            cmd,
            pipeline.point,
            layout.handle,
            0,
            &[0],
            &[0],
        );
        gpu.draw_scene(cmd, &scene, &[0, 1]);
    })
}
