//! Uncompressed formats: a list of bit fields.

use super::{Encoding, Format, Texel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numeric {
    /// Also sRGB, which is left encoded.
    Unorm,
    Snorm,
    /// Also scaled, which reads the same.
    Uint,
    Sint,
    Ufloat,
    Sfloat,
}

impl Numeric {
    pub(super) fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "UNORM" | "SRGB" => Self::Unorm,
            "SNORM" => Self::Snorm,
            "UINT" | "USCALED" => Self::Uint,
            "SINT" | "SSCALED" => Self::Sint,
            "UFLOAT" => Self::Ufloat,
            "SFLOAT" => Self::Sfloat,
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Ufloat | Self::Sfloat)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Channel {
    /// One of `RGBA`, `D`epth, `S`tencil, a shared `E`xponent, or `X` for padding.
    pub letter: char,
    /// From the lowest bit of the texel's first byte.
    shift: u32,
    bits: u32,
    numeric: Numeric,
}

/// `words` are the parts of a name such as `X8_D24_UNORM_PACK32`.
pub(super) fn parse(words: &[&str]) -> Option<Format> {
    let mut channels = Vec::new();
    let mut untyped = Vec::new();
    let mut word_bits = None;
    for word in words {
        if let Some(numeric) = Numeric::parse(word) {
            let typed = |(letter, bits)| Channel { letter, shift: 0, bits, numeric };
            channels.extend(untyped.drain(..).map(typed));
        } else if let Some((_, bits)) = word.split_once("PACK") {
            word_bits = Some(bits.parse().ok().filter(|bits| [8, 16, 32].contains(bits))?);
        } else {
            untyped.extend(fields(word)?);
        }
    }
    let mut used = 0;
    for channel in &mut channels {
        // A packed word lists its fields from the top bit down; otherwise they are in byte order.
        channel.shift = match word_bits {
            Some(word) => used / word * word + u32::checked_sub(word, used % word + channel.bits)?,
            None if channel.bits.is_multiple_of(8) => used,
            None => return None,
        };
        used += channel.bits;
    }
    let count = |letter| channels.iter().filter(|it| it.letter == letter).count();
    let is_whole = untyped.is_empty() && used.is_multiple_of(word_bits.unwrap_or(8)) && used <= 256;
    let has_known_floats = channels.iter().all(|channel| match channel.numeric {
        Numeric::Sfloat => [16, 32, 64].contains(&channel.bits),
        Numeric::Ufloat => (5..=11).contains(&channel.bits),
        _ => true,
    });
    if !is_whole || !has_known_floats || "RGBADSE".chars().any(|letter| count(letter) > 1) {
        return None;
    }
    let components = "RGBADS".chars().map(count).sum::<usize>() as u32;
    channels.retain(|channel| channel.letter != 'X');
    Some(Format {
        block_bytes: used / 8,
        block_size: (1, 1),
        components,
        numeric: channels.first()?.numeric,
        encoding: Encoding::Plain(channels),
    })
}

/// `R5G6B5` as letters and widths.
fn fields(word: &str) -> Option<Vec<(char, u32)>> {
    let is_letter = |letter: char| "RGBADSEX".contains(letter);
    let widths = word.strip_prefix(is_letter)?.split(is_letter);
    let widths = widths.map(|digits| digits.parse().ok().filter(|bits| (1..=64).contains(bits)));
    let letters = word.chars().filter(|letter| is_letter(*letter));
    letters.zip(widths).map(|(letter, bits)| Some((letter, bits?))).take(8).collect()
}

pub(super) fn decode(channels: &[Channel], bytes: &[u8]) -> Texel {
    let mut texel = [0.0, 0.0, 0.0, 1.0];
    let scale = (channels[0].letter == 'E').then(|| 2f32.powi(channels[0].raw(bytes) as i32 - 24));
    for channel in channels {
        let at = match channel.letter {
            'R' | 'D' => 0,
            'S' if channels.len() == 1 => 0,
            'G' => 1,
            'B' => 2,
            'A' => 3,
            _ => continue,
        };
        let raw = channel.raw(bytes);
        texel[at] = scale.map_or_else(|| channel.value(raw), |scale| raw as f32 * scale);
    }
    texel
}

impl Channel {
    fn raw(&self, bytes: &[u8]) -> u64 {
        let (first, end) = (self.shift / 8, (self.shift + self.bits).div_ceil(8));
        let mut word = [0; 8];
        word[..(end - first) as usize].copy_from_slice(&bytes[first as usize..end as usize]);
        u64::from_le_bytes(word) >> (self.shift % 8) & self.mask()
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn value(&self, raw: u64) -> f32 {
        let signed = (raw << (64 - self.bits)).cast_signed() >> (64 - self.bits);
        match (self.numeric, self.bits) {
            (Numeric::Unorm, _) => (raw as f64 / self.mask() as f64) as f32,
            (Numeric::Snorm, _) => (signed as f32 / (self.mask() >> 1) as f32).max(-1.0),
            (Numeric::Uint, _) => raw as f32,
            (Numeric::Sint, _) => signed as f32,
            // These are half floats without the sign and the lowest bits.
            (Numeric::Ufloat, bits) => half::f16::from_bits((raw << (15 - bits)) as u16).to_f32(),
            (Numeric::Sfloat, 16) => half::f16::from_bits(raw as u16).to_f32(),
            (Numeric::Sfloat, 32) => f32::from_bits(raw as u32),
            (Numeric::Sfloat, _) => f64::from_bits(raw) as f32,
        }
    }
}
