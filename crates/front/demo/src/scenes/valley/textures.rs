//! Procedural textures. Surfaces take their hue from vertex colours, and their pattern from here.

use crate::scenes::noise::{fractal, hash, ramp};

pub type Texels = Vec<[u8; 4]>;

/// A square texture from a function of coordinates that run from 0 to 1.
pub fn paint(side: u32, texel: impl Fn(f32, f32) -> [f32; 3]) -> Texels {
    let coordinate = |index: u32| (index as f32 + 0.5) / side as f32;
    let byte = |value: f32| (value * 255.0 + 0.5) as u8;
    (0..side * side)
        .map(|index| texel(coordinate(index % side), coordinate(index / side)))
        .map(|[red, green, blue]| [byte(red), byte(green), byte(blue), 255])
        .collect()
}

/// Grass in red and green, earth in blue.
pub fn ground() -> Texels {
    paint(128, |u, v| {
        let blades = hash((u * 128.0) as i32, (v * 64.0) as i32, 1);
        let tufts = fractal(u * 8.0, v * 8.0, 8, 3);
        [
            0.3 + 0.5 * tufts + 0.2 * blades,
            0.42 + 0.3 * tufts + 0.2 * blades,
            0.45 + 0.42 * fractal(u * 16.0, v * 16.0, 16, 2),
        ]
    })
}

pub fn rock() -> Texels {
    paint(128, |u, v| [0.35 + 0.62 * fractal(u * 8.0, v * 8.0, 8, 4); 3])
}

pub fn leaves() -> Texels {
    paint(64, |u, v| [0.42 + 0.5 * fractal(u * 8.0, v * 8.0, 8, 2); 3])
}

/// Staggered courses, for walls and for roofs.
pub fn masonry() -> Texels {
    paint(128, |u, v| {
        let row = v * 6.0;
        let column = u * 4.0 + row.floor() * 0.5;
        let joint = ramp(0.0, 0.16, row.fract()).min(ramp(0.0, 0.08, column.fract()));
        [0.36 + joint * (0.26 + 0.2 * hash(column as i32 % 4, row as i32, 2)); 3]
    })
}

pub fn cloth() -> Texels {
    paint(32, |u, v| [0.62 + 0.08 * (((u * 16.0) as i32 + (v * 16.0) as i32) % 2) as f32; 3])
}

/// Red is the cover, and green is how much the low sun lights it.
pub fn clouds() -> Texels {
    paint(256, |u, v| {
        let density = |v: f32| fractal(u * 6.0, v * 6.0, 6, 4);
        let (here, sunward) = (density(v), density(v - 0.012));
        [ramp(0.42, 0.6, here), ramp(-0.09, 0.08, here - sunward), 0.0]
    })
}

pub fn white_noise(side: u32) -> Texels {
    let channel =
        |u: f32, v: f32, seed| hash((u * side as f32) as i32, (v * side as f32) as i32, seed);
    paint(side, |u, v| [channel(u, v, 3), channel(u, v, 4), channel(u, v, 5)])
}
