//! What the name of a format says about it.

pub fn is_compressed(format: &str) -> bool {
    ["BC", "ASTC", "ETC2", "EAC", "PVRTC"].iter().any(|family| format.starts_with(family))
}

/// The letter and width of each channel: `B10G11R11_UFLOAT_PACK32` has three.
fn channels(format: &str) -> impl Iterator<Item = (char, u32)> {
    let is_layout = |part: &&str| {
        part.ends_with(|last: char| last.is_ascii_digit())
            && part.chars().all(|c| c.is_ascii_digit() || "RGBADSXE".contains(c))
    };
    format.split('_').filter(is_layout).flat_map(|part| {
        let letters = part.chars().filter(char::is_ascii_alphabetic);
        let widths = part.split(|c: char| !c.is_ascii_digit()).filter_map(|bits| bits.parse().ok());
        letters.zip(widths)
    })
}

pub fn color_channels(format: &str) -> usize {
    channels(format).filter(|(letter, _)| "RGBA".contains(*letter)).count()
}

/// Absent for compressed and unknown formats.
pub fn bytes_per_texel(format: &str) -> Option<f64> {
    let bits: f64 = channels(format).map(|(_, bits)| f64::from(bits)).sum();
    (bits > 0.0 && !is_compressed(format)).then_some(bits / 8.0)
}

pub fn is_float(format: &str) -> bool {
    format.contains("FLOAT")
}

pub fn is_integer(format: &str) -> bool {
    ["UINT", "SINT", "USCALED"].iter().any(|kind| format.contains(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_sizes_and_channels() {
        for (format, bytes, colors) in [
            ("R8G8B8A8_UNORM", Some(4.0), 4),
            ("R16G16_SFLOAT", Some(4.0), 2),
            ("B10G11R11_UFLOAT_PACK32", Some(4.0), 3),
            ("D24_UNORM_S8_UINT", Some(4.0), 0),
            ("X8_D24_UNORM_PACK32", Some(4.0), 0),
            ("BC7_SRGB", None, 0),
            ("ASTC_6x6_SRGB", None, 0),
            ("ETC2_R8G8B8_UNORM", None, 3),
            ("Format_157", None, 0),
        ] {
            assert_eq!((bytes_per_texel(format), color_channels(format)), (bytes, colors));
        }
    }
}
