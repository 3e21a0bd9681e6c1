//! A stroke font, baked into a distance-field atlas.

use glam::{Vec2, vec2};

use super::textures::Texels;

/// Strokes are separated by spaces. A point is two digits: x from 0 to 4, then y from 0 down to 6.
const GLYPHS: [(char, &str); 40] = [
    ('A', "062046 1434"),
    ('B', "033342413000063645443303"),
    ('C', "4130100105163645"),
    ('D', "00304145360600"),
    ('E', "40000646 0333"),
    ('F', "400006 0333"),
    ('G', "41301001051636454323"),
    ('H', "0006 4046 0343"),
    ('I', "1030 2026 1636"),
    ('J', "4045361605"),
    ('K', "0006 401346 0313"),
    ('L', "000646"),
    ('M', "0600234046"),
    ('N', "06004640"),
    ('O', "103041453616050110"),
    ('P', "06003041423303"),
    ('Q', "103041453616050110 2446"),
    ('R', "06003041423303 2346"),
    ('S', "413010010213334445361605"),
    ('T', "0040 2026"),
    ('U', "000516364540"),
    ('V', "002640"),
    ('W', "0016233640"),
    ('X', "0046 4006"),
    ('Y', "002340 2326"),
    ('Z', "00400646"),
    ('0', "103041453616050110"),
    ('1', "112026 1636"),
    ('2', "01103041420646"),
    ('3', "01103041423323 334445361605"),
    ('4', "36300444"),
    ('5', "400002324345361605"),
    ('6', "30100105163645443303"),
    ('7', "004016"),
    ('8', "13020110304142331304051636454433"),
    ('9', "16364541301001021343"),
    ('/', "3016"),
    ('+', "0343 2125"),
    ('-', "1333"),
    (':', "2222 2525"),
];

const CELLS_ACROSS: usize = 8;
const CELL_TEXELS: usize = 32;
/// A cell's side, in the units of the strokes. The glyph is in its middle.
pub const CELL: f32 = 10.0;
pub const CAP_HEIGHT: f32 = 6.0;
pub const ADVANCE: f32 = 6.1;
/// The distance that a texel of 255 stands for.
pub const RANGE: f32 = 2.0;

/// The corners of a letter's cell in the atlas, or nothing for a blank.
pub fn cell(letter: char) -> Option<[Vec2; 2]> {
    let index = GLYPHS.iter().position(|&(it, _)| it == letter)?;
    let corner = vec2((index % CELLS_ACROSS) as f32, (index / CELLS_ACROSS) as f32);
    Some([corner, corner + 1.0].map(|it| it / CELLS_ACROSS as f32))
}

pub fn atlas() -> Texels {
    let side = CELLS_ACROSS * CELL_TEXELS;
    let mut texels = vec![[255; 4]; side * side];
    for (index, (_, strokes)) in GLYPHS.iter().enumerate() {
        let segments = segments(strokes);
        let (left, top) = (index % CELLS_ACROSS * CELL_TEXELS, index / CELLS_ACROSS * CELL_TEXELS);
        for texel in 0..CELL_TEXELS * CELL_TEXELS {
            let (x, y) = (texel % CELL_TEXELS, texel / CELL_TEXELS);
            let in_cell = (vec2(x as f32, y as f32) + 0.5) / CELL_TEXELS as f32 - 0.5;
            let point = in_cell * CELL + vec2(2.0, 3.0);
            let nearest = segments.iter().map(|&it| distance(point, it)).fold(RANGE, f32::min);
            texels[(top + y) * side + left + x] = [(nearest / RANGE * 255.0) as u8; 4];
        }
    }
    texels
}

fn segments(strokes: &str) -> Vec<[Vec2; 2]> {
    let point = |digits: &[u8]| vec2(f32::from(digits[0] - b'0'), f32::from(digits[1] - b'0'));
    (strokes.split(' '))
        .flat_map(|stroke| stroke.as_bytes().windows(4).step_by(2))
        .map(|ends| [point(&ends[..2]), point(&ends[2..])])
        .collect()
}

fn distance(point: Vec2, [from, to]: [Vec2; 2]) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-6);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
