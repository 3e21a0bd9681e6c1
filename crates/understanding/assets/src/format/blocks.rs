//! Block-compressed formats.

use super::{Encoding, Format, Numeric, Texel, astc};

const MAX_BLOCK_TEXELS: usize = 12 * 12;
/// What ASTC decoders show for a block that breaks the rules.
const ERROR_COLOR: Texel = [1.0, 0.0, 1.0, 1.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc6,
    Bc7,
    Etc2,
    Etc2OneBitAlpha,
    Etc2Alpha,
    Eac,
    Astc,
    /// Only its size is known.
    Pvrtc,
}

pub(super) fn parse(words: &[&str]) -> Option<Format> {
    let (numeric, name) = words.split_last()?;
    let mut numeric = Numeric::parse(numeric)?;
    let mut block_size = (4, 4);
    let (codec, block_bytes, components) = match name {
        ["BC1", "RGB"] => (Codec::Bc1, 8, 3),
        ["BC1", "RGBA"] => (Codec::Bc1, 8, 4),
        ["BC2"] => (Codec::Bc2, 16, 4),
        ["BC3"] => (Codec::Bc3, 16, 4),
        ["BC4"] => (Codec::Bc4, 8, 1),
        ["BC5"] => (Codec::Bc5, 16, 2),
        ["BC6H"] => (Codec::Bc6, 16, 3),
        ["BC7"] => (Codec::Bc7, 16, 4),
        ["ETC2", "R8G8B8"] => (Codec::Etc2, 8, 3),
        ["ETC2", "R8G8B8A1"] => (Codec::Etc2OneBitAlpha, 8, 4),
        ["ETC2", "R8G8B8A8"] => (Codec::Etc2Alpha, 16, 4),
        ["EAC", "R11"] => (Codec::Eac, 8, 1),
        ["EAC", "R11G11"] => (Codec::Eac, 16, 2),
        ["ASTC", size] => {
            let side =
                |text: &str| text.parse().ok().filter(|it| [4, 5, 6, 8, 10, 12].contains(it));
            let (width, height) = size.split_once(['x', 'X'])?;
            block_size = (side(width)?, side(height)?);
            // The decoder clamps HDR blocks to 8 bits.
            numeric = if numeric.is_float() { Numeric::Sfloat } else { Numeric::Unorm };
            (Codec::Astc, 16, 4)
        }
        ["PVRTC1" | "PVRTC2", rate @ ("2BPP" | "4BPP")] => {
            block_size.0 = if *rate == "2BPP" { 8 } else { 4 };
            (Codec::Pvrtc, 8, 4)
        }
        _ => return None,
    };
    Some(Format {
        encoding: Encoding::Compressed(codec),
        block_bytes,
        block_size,
        components,
        numeric,
    })
}

pub(super) fn decode(codec: Codec, format: &Format, bytes: &[u8], texels: &mut [Texel]) {
    let is_signed = matches!(format.numeric, Numeric::Snorm | Numeric::Sfloat);
    let (width, height) = (format.block_size.0 as usize, format.block_size.1 as usize);
    match codec {
        Codec::Bc1 => from_bytes(bcdec_rs::bc1, bytes, texels),
        Codec::Bc2 => from_bytes(bcdec_rs::bc2, bytes, texels),
        Codec::Bc3 => from_bytes(bcdec_rs::bc3, bytes, texels),
        Codec::Bc7 => from_bytes(bcdec_rs::bc7, bytes, texels),
        Codec::Bc4 => from_floats(bcdec_rs::bc4_float, 1, is_signed, bytes, texels),
        Codec::Bc5 => from_floats(bcdec_rs::bc5_float, 2, is_signed, bytes, texels),
        Codec::Bc6 => from_floats(bcdec_rs::bc6h_float, 3, is_signed, bytes, texels),
        Codec::Etc2 => {
            from_words(|out| texture2ddecoder::decode_etc2_rgb_block(bytes, out), texels)
        }
        Codec::Etc2OneBitAlpha => {
            from_words(|out| texture2ddecoder::decode_etc2_rgba1_block(bytes, out), texels);
            // A clear texel is black, but the decoder leaves its colour.
            texels.iter_mut().filter(|texel| texel[3] == 0.0).for_each(|texel| *texel = [0.0; 4]);
        }
        Codec::Etc2Alpha => {
            from_words(|out| texture2ddecoder::decode_etc2_rgba8_block(bytes, out), texels);
        }
        Codec::Eac => eac(bytes, is_signed, texels),
        Codec::Astc if bytes.try_into().is_ok_and(|it| astc::is_legal(it, format.block_size)) => {
            from_words(
                |out| texture2ddecoder::decode_astc_block(bytes, width, height, out),
                texels,
            );
        }
        Codec::Astc | Codec::Pvrtc => texels.fill(ERROR_COLOR),
    }
    if format.components < 4 {
        texels.iter_mut().for_each(|texel| texel[3] = 1.0);
    }
}

fn from_bytes(decode: fn(&[u8], &mut [u8], usize), bytes: &[u8], texels: &mut [Texel]) {
    let mut rgba = [[0; 4]; 16];
    decode(bytes, rgba.as_flattened_mut(), 4 * 4);
    for (texel, rgba) in texels.iter_mut().zip(rgba) {
        *texel = rgba.map(|value| f32::from(value) / 255.0);
    }
}

fn from_floats(
    decode: fn(&[u8], &mut [f32], usize, bool),
    components: usize,
    is_signed: bool,
    bytes: &[u8],
    texels: &mut [Texel],
) {
    let mut values = [0.0; 16 * 3];
    decode(bytes, &mut values, 4 * components, is_signed);
    for (texel, values) in texels.iter_mut().zip(values.chunks(components)) {
        *texel = [0.0; 4];
        texel[..components].copy_from_slice(values);
    }
}

fn from_words(decode: impl Fn(&mut [u32]), texels: &mut [Texel]) {
    let mut words = [0; MAX_BLOCK_TEXELS];
    decode(&mut words);
    for (texel, word) in texels.iter_mut().zip(words) {
        let [blue, green, red, alpha] = word.to_le_bytes();
        *texel = [red, green, blue, alpha].map(|value| f32::from(value) / 255.0);
    }
}

/// texture2ddecoder reads these blocks' indices in the wrong byte order, and keeps only 8 bits.
fn eac(bytes: &[u8], is_signed: bool, texels: &mut [Texel]) {
    /// Each table's steps down. Its steps up are one less than these.
    const STEPS: [[i32; 4]; 16] = [
        [3, 6, 9, 15],
        [3, 7, 10, 13],
        [2, 5, 8, 13],
        [2, 4, 6, 13],
        [3, 6, 8, 12],
        [3, 7, 9, 11],
        [4, 7, 8, 11],
        [3, 5, 8, 11],
        [2, 6, 8, 10],
        [2, 5, 8, 10],
        [2, 4, 8, 10],
        [2, 5, 7, 10],
        [3, 4, 7, 10],
        [1, 2, 3, 10],
        [4, 6, 8, 9],
        [3, 5, 7, 9],
    ];
    texels.fill([0.0; 4]);
    for (component, block) in bytes.as_chunks::<8>().0.iter().enumerate() {
        let (base, least, most) = match is_signed {
            true => (i32::from(block[0].cast_signed().max(-127)) * 8, -1023, 1023),
            false => (i32::from(block[0]) * 8 + 4, 0, 2047),
        };
        let multiplier = (i32::from(block[1] >> 4) * 8).max(1);
        let steps = STEPS[usize::from(block[1] & 15)];
        for at in 0..16 {
            let index = (u64::from_be_bytes(*block) >> (45 - 3 * at) & 7) as usize;
            let step = if index < 4 { -steps[index] } else { steps[index - 4] - 1 };
            let value = (base + step * multiplier).clamp(least, most);
            // Indices run down each column.
            texels[at % 4 * 4 + at / 4][component] = value as f32 / most as f32;
        }
    }
}
