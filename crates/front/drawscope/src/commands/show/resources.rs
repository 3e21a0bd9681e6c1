//! The sections that say what a draw uses.

use drawscope_capture::{BlendEquation, Sampler, ShaderStatistics, TextureUsage};
use drawscope_service::show::{DrawDetail, TextureDetail};
use indicatif::HumanBytes;
use serde_json::Value;

use super::{Facts, listed, when};
use crate::terminal::clean;
use crate::terminal::numbers::{amount, count, counted};

/// A block of bone matrices would fill many screens. `--json` has everything.
const MOST_VALUES: usize = 40;
const MOST_VALUE_LETTERS: usize = 200;

pub fn attachments(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for it in &detail.attachments {
        let about = [
            it.texture_id.map(|id| object("texture", id, &it.name)),
            it.width.zip(it.height).map(|(width, height)| format!("{width}×{height}")),
            it.format.clone(),
            it.samples.filter(|samples| *samples > 1).map(|samples| format!("{samples} samples")),
            it.load.map(|op| format!("load: {op}")),
            it.store.map(|op| format!("store: {op}")),
            it.stencil_load.map(|op| format!("stencil load: {op}")),
            it.stencil_store.map(|op| format!("stencil store: {op}")),
            when(it.is_resolve_target, "resolve target"),
            when(it.is_input, "input"),
            when(it.is_read_only, "read-only"),
        ];
        facts.add(format!("{} {}", it.index, it.role), listed(about));
    }
    facts.section("Attachments")
}

pub fn shaders(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for shader in &detail.shaders {
        let id = shader.shader_id.map(|id| object("shader", id, &shader.name));
        let entry = shader.entry_point.as_ref().map(|name| format!("entry point {name}"));
        let about = listed([id.or(Some("code not captured".to_owned())), entry]);
        facts.add(shader.stage.as_str(), about);
        if let Some(statistics) = &shader.statistics {
            shader_statistics(statistics).into_iter().for_each(|line| facts.add("", line));
        }
        for constant in &shader.specialization {
            let name = object("constant", constant.constant_id.into(), &constant.name);
            facts.add("", Some(format!("{name} = {}", constant.value)));
        }
    }
    facts.section("Shaders")
}

fn shader_statistics(it: &ShaderStatistics) -> [Option<String>; 2] {
    let some =
        |number: u32, one, several| (number > 0).then(|| counted(number as usize, one, several));
    let counts = [
        some(it.instructions, "instruction", "instructions"),
        some(it.alu, "ALU", "ALU"),
        some(it.transcendental, "transcendental", "transcendental"),
        some(it.texture_samples, "texture sample", "texture samples"),
        some(it.branches, "branch", "branches"),
        some(it.loops, "loop", "loops"),
    ];
    let traits = [
        some(it.full_precision, "at full precision", "at full precision"),
        some(it.half_precision, "at half precision", "at half precision"),
        when(it.discards, "discards"),
        when(it.writes_depth, "writes depth"),
        when(it.forces_early_tests, "forces early tests"),
        when(it.writes_storage, "writes storage"),
        it.workgroup_size.map(|[x, y, z]| format!("workgroup {x}×{y}×{z}")),
    ];
    [listed(counts), listed(traits)]
}

pub fn driver_statistics(detail: &DrawDetail) -> String {
    let executables = detail.pipeline.iter().flat_map(|pipeline| &pipeline.executables);
    let sections = executables.map(|executable| {
        let mut facts = Facts::default();
        executable.statistics.iter().for_each(|it| facts.add(&it.name, Some(amount(it.value))));
        facts.section(&format!("Driver statistics: {}", clean(&executable.name)))
    });
    sections.collect()
}

pub fn textures(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for it in &detail.textures {
        let element = when(it.element > 0, &format!("[{}]", it.element)).unwrap_or_default();
        let slot = it.set.zip(it.binding).map(|(set, binding)| format!("{set}.{binding}"));
        let name = listed([slot, it.variable.clone()]).unwrap_or_default() + &element;
        facts.add(name, texture(it));
        facts.add("", it.sampler.as_ref().and_then(sampler));
        facts.add("", it.missing.as_ref().map(|why| format!("no pixels: {why}")));
    }
    facts.section("Textures")
}

fn texture(it: &TextureDetail) -> Option<String> {
    let depth = it.depth.filter(|depth| *depth > 1).map(|depth| format!("×{depth}"));
    let size = it.width.zip(it.height).map(|(width, height)| format!("{width}×{height}"));
    listed([
        Some(object("texture", it.texture_id, &it.name)),
        size.map(|size| size + &depth.unwrap_or_default()),
        it.view.as_ref().map(|view| view.kind.clone()).filter(|kind| kind != "2D"),
        it.layers.filter(|layers| *layers > 1).map(|layers| format!("{layers} layers")),
        it.format.clone(),
        it.levels.map(|levels| counted(levels as usize, "mip", "mips")),
        it.gpu_bytes.map(|bytes| HumanBytes(bytes).to_string()),
        when(it.usage != TextureUsage::Sampled, it.usage.as_str()),
    ])
}

fn sampler(it: &Sampler) -> Option<String> {
    let mut addressing = it.address_modes.to_vec();
    if addressing.iter().all(|mode| *mode == addressing[0]) {
        addressing.truncate(1);
    }
    listed([
        Some(format!("min {}, mag {}, mip {}", it.min_filter, it.mag_filter, it.mipmap_mode)),
        Some(addressing.join("/")),
        it.max_anisotropy.map(|most| format!("{most}× anisotropic")),
        it.compare.as_ref().map(|compare| format!("compare {compare}")),
        when(it.lod_bias != 0.0, &format!("bias {}", it.lod_bias)),
    ])
}

pub fn mesh(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    if let Some(mesh) = &detail.mesh {
        let restart = when(mesh.primitive_restart, "primitive restart");
        facts.add("topology", listed([mesh.topology.clone(), restart]));
        if let Some(it) = &mesh.statistics {
            facts.add("vertices", Some(count(it.vertex_count)));
            facts.add("faces", Some(count(it.face_count)));
            facts.add("bytes per vertex", it.bytes_per_vertex.map(|bytes| bytes.to_string()));
            facts.add("index reuse", it.index_reuse.map(amount));
            facts.add("bounds", it.bounds.map(|[low, high]| format!("{low:.3?} to {high:.3?}")));
        }
        for it in &mesh.attributes {
            let place = format!("{}, binding {}, offset {}", it.format, it.binding, it.offset);
            facts.add(format!("attribute {}", it.location), listed([it.name.clone(), Some(place)]));
        }
    }
    for it in &detail.buffers {
        let binding = it.binding.map(|binding| format!(" {binding}")).unwrap_or_default();
        let about = [
            Some(object("buffer", it.buffer_id, &it.name)),
            when(it.offset > 0, &format!("offset {}", it.offset)),
            it.index_bytes.map(|bytes| format!("{} bits", u64::from(bytes) * 8)),
        ];
        facts.add(format!("{} buffer{binding}", it.role), listed(about));
    }
    facts.section("Mesh")
}

pub fn state(detail: &DrawDetail) -> String {
    let Some(it) = &detail.state else { return String::new() };
    let mut facts = Facts::default();
    let depth = [
        Some(it.depth_compare.clone().unwrap_or_else(|| "no test".to_owned())),
        when(it.depth_write, "writes"),
        when(it.depth_bias, "biased"),
        when(it.stencil_test, "stencil test"),
    ];
    facts.add("depth", listed(depth));
    let raster = [
        Some(format!("cull {}, front {}, {}", it.cull_mode, it.front_face, it.polygon_mode)),
        when(it.samples > 1, &format!("{} samples", it.samples)),
        when(it.alpha_to_coverage, "alpha to coverage"),
        when(it.rasterizer_discard, "discards everything"),
    ];
    facts.add("raster", listed(raster));
    for (index, target) in it.color_targets.iter().enumerate() {
        let channels = "RGBA".chars().zip(0..).filter(|(_, bit)| target.write_mask >> bit & 1 == 1);
        let channels: String = channels.map(|(letter, _)| letter).collect();
        let blend = target.blend.as_ref().map_or("no blending".to_owned(), |blend| {
            format!("color {}, alpha {}", equation(&blend.color), equation(&blend.alpha))
        });
        let written = if channels.is_empty() { "nothing" } else { &channels };
        facts.add(format!("target {index}"), Some(format!("writes {written}, {blend}")));
    }
    facts.add("viewport", it.viewport.map(|[x, y, w, h]| format!("{w}×{h} at {x}, {y}")));
    facts.add("scissor", it.scissor.map(|[x, y, w, h]| format!("{w}×{h} at {x}, {y}")));
    facts.section("State")
}

fn equation(it: &BlendEquation) -> String {
    format!("{}({}, {})", it.operation, it.source, it.destination)
}

pub fn uniforms(detail: &DrawDetail) -> String {
    let sections = detail.uniforms.iter().map(|block| {
        let mut facts = Facts::default();
        for it in block.values.iter().take(MOST_VALUES) {
            let mut text = value(&it.value);
            if let Some((end, _)) = text.char_indices().nth(MOST_VALUE_LETTERS) {
                text.replace_range(end.., "… (all in --json)");
            }
            facts.add(format!("{} {}", it.type_name, it.name), Some(text));
        }
        let more = block.values.len().saturating_sub(MOST_VALUES);
        facts.add("…", when(more > 0, &format!("{more} more in --json")));
        let slot =
            block.set.zip(block.binding).map(|(set, binding)| format!("Uniforms {set}.{binding}"));
        let name = block.name.as_ref().map(|name| format!(": {}", clean(name))).unwrap_or_default();
        facts.section(&(slot.unwrap_or_else(|| "Push constants".to_owned()) + &name))
    });
    sections.collect()
}

fn value(it: &Value) -> String {
    match it {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn state_calls(detail: &DrawDetail) -> String {
    let mut facts = Facts::default();
    for call in &detail.state_calls {
        facts.add(call.id.to_string(), Some(format!("{}({})", call.name, call.parameters)));
    }
    facts.section("State calls since the draw before")
}

/// `texture 12 "bark"`
fn object(kind: &str, id: u64, name: &Option<String>) -> String {
    let name = name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default();
    format!("{kind} {id}{name}")
}
