//! Tells legal ASTC blocks from the rest.
//!
//! Texture memory that an app has not filled yet is full of illegal blocks. A GPU shows those in
//! magenta, while the decoder panics on some and makes colours up for others.

/// The bits that one weight takes at each precision, in fifteenths.
const WEIGHT_COST: [u32; 12] = [15, 24, 30, 35, 39, 45, 50, 54, 60, 65, 69, 75];
const ONE_COLOR_MODE: u32 = 0x1fc;

pub(super) fn is_legal(block: [u8; 16], (block_width, block_height): (u32, u32)) -> bool {
    let bits =
        |first: u32, count: u32| (u128::from_le_bytes(block) >> first) as u32 & ((1 << count) - 1);
    if bits(0, 9) == ONE_COLOR_MODE {
        return true;
    }
    let (a, b) = (bits(5, 2), bits(7, 2));
    let (mut is_precise, mut is_dual) = (bits(9, 1), bits(10, 1));
    let (range, width, height) = match (bits(0, 2), bits(2, 2), b) {
        (0, 0, _) => return false,
        (0, range, 0) => (range, 12, a + 2),
        (0, range, 1) => (range, a + 2, 12),
        (0, range, 2) => {
            (is_precise, is_dual) = (0, 0);
            (range, a + 6, bits(9, 2) + 6)
        }
        (0, range, _) if a == 0 => (range, 6, 10),
        (0, range, _) if a == 1 => (range, 10, 6),
        (0, ..) => return false,
        (range, 0, _) => (range, b + 4, a + 2),
        (range, 1, _) => (range, b + 8, a + 2),
        (range, 2, _) => (range, a + 2, b + 8),
        (range, _, 0 | 1) => (range, a + 2, b + 6),
        (range, ..) => (range, b, a + 2),
    };
    let weights = width * height * (1 + is_dual);
    let precision = range * 2 + bits(4, 1) - 2 + is_precise * 6;
    let weight_bits = (weights * WEIGHT_COST[precision as usize]).div_ceil(15);

    let partitions = bits(11, 2) + 1;
    let (header_bits, color_pairs) = match (partitions, bits(23, 2)) {
        (1, _) => (17, bits(15, 2) + 1),
        (_, 0) => (29, (bits(27, 2) + 1) * partitions),
        (_, class) => (25 + 3 * partitions, class * partitions + bits(25, partitions).count_ones()),
    };
    // The coarsest colours take 13 bits for 5 values.
    let least_color_bits = (color_pairs * 2 * 13).div_ceil(5);
    width <= block_width
        && height <= block_height
        && weights <= 64
        && (24..=96).contains(&weight_bits)
        && partitions + is_dual <= 4
        && color_pairs <= 9
        && header_bits + 2 * is_dual + weight_bits + least_color_bits <= 128
}
