//! Repeatable randomness.

/// From 0 to 1.
pub fn hash(x: i32, y: i32, seed: u32) -> f32 {
    let mut bits = (x as u32).wrapping_mul(0x9e37_79b1)
        ^ (y as u32).wrapping_mul(0x85eb_ca77)
        ^ seed.wrapping_add(1).wrapping_mul(0xc2b2_ae3d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0x297a_2d39);
    ((bits ^ (bits >> 16)) >> 8) as f32 / (1 << 24) as f32
}

/// Octaves of smooth noise, from 0 to 1, that repeat every `period` units.
pub fn fractal(x: f32, y: f32, period: i32, octaves: u32) -> f32 {
    let (mut sum, mut total) = (0.0, 0.0);
    for octave in 0..octaves {
        let scale = (1 << octave) as f32;
        sum += smooth(x * scale, y * scale, period << octave, octave) / scale;
        total += 1.0 / scale;
    }
    sum / total
}

fn smooth(x: f32, y: f32, period: i32, seed: u32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let (across, down) = (ramp(0.0, 1.0, x - left), ramp(0.0, 1.0, y - top));
    let corner = |dx: i32, dy: i32| {
        hash((left as i32 + dx).rem_euclid(period), (top as i32 + dy).rem_euclid(period), seed)
    };
    let row = |dy| corner(0, dy) * (1.0 - across) + corner(1, dy) * across;
    row(0) * (1.0 - down) + row(1) * down
}

/// GLSL's `smoothstep`, except that `from` may be above `to`.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub struct Random {
    seed: u32,
    drawn: i32,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        Self { seed, drawn: 0 }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.drawn += 1;
        low + (high - low) * hash(self.drawn, 0, self.seed)
    }
}
