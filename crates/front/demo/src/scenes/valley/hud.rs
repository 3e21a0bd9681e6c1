//! The game's interface: panels, a map and text, drawn over the finished picture.

use anyhow::Result;
use ash::vk::{self, Format};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3Swizzles, Vec4, vec2, vec4};

use super::{camera::CAMPFIRE, font, land, textures};
use crate::{
    category::Category,
    gpu::{
        Binding, Blend, Depth, Draw, Filter, Geometry, Gpu, Image, Load, Material, PipelineSpec,
        Step, Stream, shader,
    },
};

/// The interface is laid out on a canvas of this size, which is stretched over the picture.
const CANVAS: Vec2 = vec2(960.0, 540.0);
const GLASS: u32 = 0x15122aa8;
const RIM: u32 = 0xffe2b0b0;
const WHITE: u32 = 0xfff8ecff;
const GOLD: u32 = 0xffcf5aff;
const MAP_CENTRE: Vec2 = vec2(-2.0, -12.0);
const MAP_SPAN: f32 = 84.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct UiVertex {
    position: Vec2,
    uv: Vec2,
    colour: [u8; 4],
}

const STREAM: Stream = Stream {
    stride: size_of::<UiVertex>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[
        (Format::R32G32_SFLOAT, 8),
        (Format::R32G32_SFLOAT, 8),
        (Format::R8G8B8A8_UNORM, 4),
    ],
};

pub fn pass(gpu: &Gpu, picture: Image) -> Result<Step> {
    let target = gpu.target("UI pass", picture, Load::Keep, None)?;
    let sprite = |name, texels: textures::Texels| -> Result<[Binding; 1]> {
        let side = texels.len().isqrt() as u32;
        Ok([Binding::Texture(gpu.unmipped_texture(name, &texels, side)?, Filter::Clamped)])
    };
    let spec = |fragment| PipelineSpec {
        vertex: shader!("ui.vert"),
        fragment: Some(fragment),
        streams: &[STREAM],
        blend: Blend::Alpha,
        depth: Depth::Off,
    };
    let sheen = sprite("UI sheen", textures::paint(16, |_, v| [1.0 - 0.3 * v; 3]))?;
    let glyphs = sprite("UI font", font::atlas())?;
    let panel = gpu.material("UI panel", target, spec(shader!("ui_panel.frag")), &sheen)?;
    let mut canvas = Canvas {
        panel,
        map: gpu.rebind(panel, &sprite("UI map", map())?)?,
        text: gpu.material("UI text", target, spec(shader!("ui_text.frag")), &glyphs)?,
        pixels_per_unit: picture.height as f32 / CANVAS.y,
        vertices: Vec::new(),
        draws: Vec::new(),
    };
    lay_out(&mut canvas);
    let vertices =
        gpu.upload("UI vertices", &canvas.vertices, vk::BufferUsageFlags::VERTEX_BUFFER)?;
    canvas.draws.iter_mut().for_each(|draw| draw.geometry.streams = vec![vertices]);
    Ok(Step::Pass { target, draws: canvas.draws })
}

fn lay_out(canvas: &mut Canvas) {
    for (name, y, share, colour) in
        [("health", 34.0, 0.82, 0xff6058ff), ("magic", 52.0, 0.55, 0x58b8ffff)]
    {
        canvas.panel(&format!("{name} track"), vec2(152.0, y), vec2(160.0, 14.0), GLASS, GLASS);
        let width = 156.0 * share;
        canvas.panel(
            &format!("{name} bar"),
            vec2(74.0 + width / 2.0, y),
            vec2(width, 10.0),
            colour,
            colour,
        );
    }
    canvas.panel("level badge", vec2(43.0, 43.0), Vec2::splat(50.0), 0x2c2450e8, GOLD);
    canvas.text("12", vec2(43.0, 43.0), 17.0, WHITE);
    canvas.panel("purse", vec2(768.0, 34.0), vec2(104.0, 26.0), GLASS, GLASS);
    canvas.panel("coin", vec2(730.0, 34.0), Vec2::splat(17.0), GOLD, WHITE);
    canvas.text("2480", vec2(777.0, 34.0), 11.0, GOLD);

    let map_centre = vec2(890.0, 70.0);
    canvas.shape("map", canvas.map, map_centre, Vec2::splat(104.0), 0xffffffe8, RIM);
    let player = map_centre + (CAMPFIRE.xz() - MAP_CENTRE) / MAP_SPAN * 104.0;
    canvas.panel("map marker", player, Vec2::splat(9.0), 0xff6058ff, WHITE);
    canvas.text("EMBER LAKE", vec2(890.0, 136.0), 8.5, WHITE);

    canvas.panel("quest", vec2(480.0, 508.0), vec2(330.0, 30.0), GLASS, 0xffe2b060);
    canvas.text("LIGHT THE LANTERNS", vec2(458.0, 508.0), 11.0, WHITE);
    canvas.text("5/7", vec2(600.0, 508.0), 11.0, GOLD);

    canvas.panel("stick base", vec2(82.0, 462.0), Vec2::splat(100.0), 0x15122a50, 0xffffff70);
    canvas.panel("stick", vec2(92.0, 454.0), Vec2::splat(44.0), 0xffffff90, 0xffffffc0);
    let buttons =
        [("JUMP", 888.0, 468.0, 78.0), ("RUN", 806.0, 492.0, 52.0), ("USE", 908.0, 388.0, 52.0)];
    for (name, x, y, size) in buttons {
        canvas.panel(
            &format!("{} button", name.to_lowercase()),
            vec2(x, y),
            Vec2::splat(size),
            GLASS,
            RIM,
        );
        canvas.text(name, vec2(x, y), size / 6.0, WHITE);
    }
}

fn map() -> textures::Texels {
    textures::paint(64, |u, v| {
        let ground = land::vertex(MAP_CENTRE + (vec2(u, v) - 0.5) * MAP_SPAN);
        let dry = (ground.position.y * 3.0 + 0.5).clamp(0.0, 1.0);
        let water = [0.2, 0.42, 0.62];
        [0, 1, 2].map(|it| f32::from(ground.colour[it]) / 235.0 * dry + water[it] * (1.0 - dry))
    })
}

struct Canvas {
    panel: Material,
    map: Material,
    text: Material,
    pixels_per_unit: f32,
    vertices: Vec<UiVertex>,
    draws: Vec<Draw>,
}

impl Canvas {
    fn panel(&mut self, name: &str, centre: Vec2, size: Vec2, fill: u32, rim: u32) {
        self.shape(name, self.panel, centre, size, fill, rim);
    }

    /// A rectangle with fully rounded ends.
    fn shape(
        &mut self,
        name: &str,
        material: Material,
        centre: Vec2,
        size: Vec2,
        fill: u32,
        rim: u32,
    ) {
        let first = self.vertices.len();
        self.quad(centre, size, [Vec2::ZERO, Vec2::ONE], fill);
        let half = size / 2.0;
        let params = vec4(half.x, half.y, half.min_element() - 0.5, 1.6) * self.pixels_per_unit;
        let rim = Vec4::from(rim.to_be_bytes().map(f32::from)) / 255.0;
        self.draws.push(self.draw_from(first, name, material).tint(rim).params(params));
    }

    fn text(&mut self, text: &str, centre: Vec2, height: f32, colour: u32) {
        let first = self.vertices.len();
        let unit = height / font::CAP_HEIGHT;
        for (index, letter) in text.chars().enumerate() {
            let from_centre = (index as f32 - (text.len() - 1) as f32 / 2.0) * font::ADVANCE * unit;
            if let Some(cell) = font::cell(letter) {
                self.quad(
                    centre + Vec2::X * from_centre,
                    Vec2::splat(font::CELL * unit),
                    cell,
                    colour,
                );
            }
        }
        let params = Vec4::X * font::RANGE * unit * self.pixels_per_unit;
        self.draws.push(self.draw_from(first, &format!("text {text}"), self.text).params(params));
    }

    fn quad(&mut self, centre: Vec2, size: Vec2, [from, to]: [Vec2; 2], colour: u32) {
        let corners = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::ZERO, Vec2::ONE, Vec2::X];
        self.vertices.extend(corners.map(|corner| UiVertex {
            position: centre + (corner - 0.5) * size,
            uv: from + (to - from) * corner,
            colour: colour.to_be_bytes(),
        }));
    }

    fn draw_from(&self, first: usize, name: &str, material: Material) -> Draw {
        let count = (self.vertices.len() - first) as u32;
        let geometry = Geometry { first: first as u32, ..Geometry::generated(count, 1) };
        Draw::new(format!("UI {name}"), Category::Ui, material, geometry)
            .at(Mat4::orthographic_rh(0.0, CANVAS.x, 0.0, CANVAS.y, -1.0, 1.0))
    }
}
