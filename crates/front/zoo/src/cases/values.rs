//! Values with known contents, for a capture to show by name.

use crate::kit::*;

/// The block is rewritten in each frame, and ends with the frame's number.
pub unsafe fn uniforms() -> Result<()> {
    let gpu = needs().open()?;
    let mut words: [f32; 32] = std::array::from_fn(|index| index as f32);
    words[28] = 0.0;
    let buffer = gpu.buffer("material", BufferUsage::UNIFORM_BUFFER, &words)?;
    let block = "
        struct Light { vec3 direction; float power; };
        layout(binding = 0) uniform Material { mat4 transform; Light light; float weights[2]; int frame; };";
    let extra = "(transform[3] + light.power + weights[1] + 256 * frame) / 65536";
    let layout = gpu.layout(&[Slot::uniform(buffer, 0, vk::WHOLE_SIZE)])?;
    let scene = gpu.shaded_scene(layout, &shade(block, extra))?;
    gpu.run(|cmd, frame| {
        buffer.write(4 * 28, &[frame]);
        gpu.draw_scene(cmd, &scene, &[0]);
    })
}

/// All of them are pushed before the pass, and only `step` again for the second draw.
pub unsafe fn push_constants() -> Result<()> {
    let gpu = needs().open()?;
    let block = "layout(push_constant) uniform Step { vec4 glow; uint step; };";
    let scene = gpu.shaded_scene(Layout::default(), &shade(block, "glow * step / 255"))?;
    gpu.run(|cmd, frame| {
        gpu.push(cmd, scene.pipeline, 0, cast_slice(&[0.25f32, 0.5, 0.75, 1.0]));
        gpu.push(cmd, scene.pipeline, 16, bytes_of(&frame));
        gpu.in_scene(cmd, &scene, || {
            gpu.draw_tiles(cmd, &[0]);
            gpu.push(cmd, scene.pipeline, 16, bytes_of(&(frame + 10)));
            gpu.draw_tiles(cmd, &[1]);
        });
    })
}

pub unsafe fn specialization() -> Result<()> {
    let gpu = needs().open()?;
    let constants = "
        layout(constant_id = 1) const bool LIT = false;
        layout(constant_id = 4) const int TAPS = 1;
        layout(constant_id = 7) const float GAIN = 1;";
    let entry = |constant_id, offset| vk::SpecializationMapEntry { constant_id, offset, size: 4 };
    let (entries, data) = ([entry(7, 0), entry(1, 4), entry(4, 8)], [0.5f32.to_bits(), 1, 16]);
    let scene = gpu.scene_of(Graphics {
        fragment: &shade(constants, "(LIT ? TAPS * GAIN / 255 : 0)"),
        specialization: vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(cast_slice(&data)),
        ..Default::default()
    })?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0]))
}
