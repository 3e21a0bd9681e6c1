//! Textures of each shape and format.

use vk::{Format, ImageViewType as Kind};

use crate::kit::*;

/// Mips, a cube, an array and a volume.
pub unsafe fn texture_shapes() -> Result<()> {
    let plain = ImageSpec::texture();
    sample_all(
        &needs().open()?,
        &[
            ("mipped", ImageSpec { size: [32, 8, 1], mips: 6, ..plain }),
            ("cube", ImageSpec { kind: Kind::CUBE, layers: 6, mips: 2, ..plain }),
            ("stack", ImageSpec { kind: Kind::TYPE_2D_ARRAY, layers: 3, ..plain }),
            ("volume", ImageSpec { kind: Kind::TYPE_3D, size: [8, 8, 4], mips: 2, ..plain }),
        ],
    )
}

pub unsafe fn hdr_and_depth_textures() -> Result<()> {
    let formats = [("hdr", Format::R16G16B16A16_SFLOAT), ("depth", Format::D16_UNORM)];
    sample_formats(&needs().open()?, &formats)
}

pub unsafe fn bc_textures() -> Result<()> {
    let gpu = needs().core(|features| features.texture_compression_bc(true)).open()?;
    sample_formats(&gpu, &[("bc1", Format::BC1_RGBA_UNORM_BLOCK), ("bc7", Format::BC7_SRGB_BLOCK)])
}

pub unsafe fn etc2_textures() -> Result<()> {
    let gpu = needs().core(|features| features.texture_compression_etc2(true)).open()?;
    let formats =
        [("etc2", Format::ETC2_R8G8B8_UNORM_BLOCK), ("eac", Format::EAC_R11G11_UNORM_BLOCK)];
    sample_formats(&gpu, &formats)
}

pub unsafe fn astc_texture() -> Result<()> {
    let gpu = needs().core(|features| features.texture_compression_astc_ldr(true)).open()?;
    sample_formats(&gpu, &[("astc", Format::ASTC_6X6_UNORM_BLOCK)])
}

/// Each is 20 by 12 with three mips, so that the smaller mips end in partial blocks.
unsafe fn sample_formats(gpu: &Gpu, formats: &[(&str, Format)]) -> Result<()> {
    let spec = |format| ImageSpec { format, size: [20, 12, 1], mips: 3, ..ImageSpec::texture() };
    let textures: Vec<_> = formats.iter().map(|(name, format)| (*name, spec(*format))).collect();
    sample_all(gpu, &textures)
}

/// One draw samples them all, each through a variable of the texture's name.
unsafe fn sample_all(gpu: &Gpu, textures: &[(&str, ImageSpec)]) -> Result<()> {
    let (mut slots, mut declarations, mut sum) = (Vec::new(), String::new(), "0".to_owned());
    for (binding, (name, spec)) in textures.iter().enumerate() {
        slots.push(Slot::textures(&[gpu.texture(name, *spec)?], gpu.sampler()?));
        let (sampler, place) = match spec.kind {
            Kind::CUBE => ("samplerCube", "vec3(uv, 1)"),
            Kind::TYPE_2D_ARRAY => ("sampler2DArray", "vec3(uv, 1)"),
            Kind::TYPE_3D => ("sampler3D", "uv.xyx"),
            _ => ("sampler2D", "uv"),
        };
        declarations += &format!("layout(binding = {binding}) uniform {sampler} {name};\n");
        sum += &format!(" + texture({name}, {place}) / 64");
    }
    let scene = gpu.shaded_scene(gpu.layout(&slots)?, &shade(&declarations, &sum))?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[3]))
}

/// Three textures are bound. The shader samples one, declares another and ignores the third. The
/// one in use is a view of mips 1 and 2, with a sampler of its own binding.
pub unsafe fn unused_textures() -> Result<()> {
    let gpu = needs().open()?;
    let mut used = gpu.texture("used", ImageSpec { mips: 4, ..ImageSpec::texture() })?;
    used.view =
        gpu.view(used.handle, &used.spec, used.spec.range().base_mip_level(1).level_count(2))?;
    let sampler = gpu.sampler_from(
        &vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .max_lod(2.0),
    )?;
    let sampler = gpu.name(sampler, "smooth")?;
    let layout = gpu.layout(&[
        Slot::textures(&[gpu.texture("declared", ImageSpec::texture())?], sampler),
        Slot::image(vk::DescriptorType::SAMPLED_IMAGE, used),
        Slot { kind: vk::DescriptorType::SAMPLER, ..Slot::textures(&[used], sampler) },
        Slot::textures(&[gpu.texture("ignored", ImageSpec::texture())?], sampler),
    ])?;
    let declarations = "
        layout(binding = 0) uniform sampler2D declared;
        layout(binding = 1) uniform texture2D used;
        layout(binding = 2) uniform sampler filtering;";
    let fragment = shade(declarations, "texture(sampler2D(used, filtering), uv) / 64");
    let scene = gpu.shaded_scene(layout, &fragment)?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[3]))
}

/// A pass with no colour and no fragment shader draws tile `frame % 7` into a depth image, which
/// the next pass samples with a comparison.
pub unsafe fn shadow_map() -> Result<()> {
    let gpu = needs().open()?;
    let layout = ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL;
    let image =
        gpu.image("shadow", ImageSpec { layout, ..ImageSpec::depth().also(ImageUsage::SAMPLED) })?;
    let pass = gpu.pass(&[image.cleared()])?;
    let pipeline =
        gpu.pipeline(Graphics { fragment: "", blend: &[], depth: depth_test(), ..pass.tiles() })?;
    let shadow = Scene { image, pass, pipeline };
    let compare =
        vk::SamplerCreateInfo::default().compare_enable(true).compare_op(vk::CompareOp::LESS);
    let layout = gpu.layout(&[Slot::textures(&[image], gpu.sampler_from(&compare)?)])?;
    let declaration = "layout(binding = 0) uniform sampler2DShadow shadow;";
    let scene =
        gpu.shaded_scene(layout, &shade(declaration, "texture(shadow, vec3(uv / 4, 0.9)) / 255"))?;
    gpu.run(|cmd, frame| {
        gpu.draw_scene(cmd, &shadow, &[frame % 7]);
        gpu.draw_scene(cmd, &scene, &[2]);
    })
}
