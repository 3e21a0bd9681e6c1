//! OpenGL ES formats under the names that the frame model uses, which are Vulkan's.

use crate::gl::enumerant_name;
use crate::gl::names::*;

/// An uncompressed format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub internal: u32,
    pub name: &'static str,
}

#[rustfmt::skip]
const FORMATS: &[(u32, &str)] = &[
    (RGBA8, "R8G8B8A8_UNORM"), (RGB8, "R8G8B8_UNORM"), (RG8, "R8G8_UNORM"), (R8, "R8_UNORM"),
    (BGRA8_EXT, "B8G8R8A8_UNORM"), (SRGB8_ALPHA8, "R8G8B8A8_SRGB"), (SRGB8, "R8G8B8_SRGB"),
    (SR8_EXT, "R8_SRGB"), (RGB565, "R5G6B5_UNORM_PACK16"), (RGBA4, "R4G4B4A4_UNORM_PACK16"),
    (RGB5_A1, "R5G5B5A1_UNORM_PACK16"), (RGB10_A2, "A2B10G10R10_UNORM_PACK32"),
    (RGB10_A2UI, "A2B10G10R10_UINT_PACK32"), (R11F_G11F_B10F, "B10G11R11_UFLOAT_PACK32"),
    (RGB9_E5, "E5B9G9R9_UFLOAT_PACK32"),
    (R8_SNORM, "R8_SNORM"), (RG8_SNORM, "R8G8_SNORM"), (RGB8_SNORM, "R8G8B8_SNORM"),
    (RGBA8_SNORM, "R8G8B8A8_SNORM"),
    (R16_EXT, "R16_UNORM"), (RG16_EXT, "R16G16_UNORM"), (RGBA16_EXT, "R16G16B16A16_UNORM"),
    (R16F, "R16_SFLOAT"), (RG16F, "R16G16_SFLOAT"), (RGB16F, "R16G16B16_SFLOAT"),
    (RGBA16F, "R16G16B16A16_SFLOAT"),
    (R32F, "R32_SFLOAT"), (RG32F, "R32G32_SFLOAT"), (RGB32F, "R32G32B32_SFLOAT"),
    (RGBA32F, "R32G32B32A32_SFLOAT"),
    (R8UI, "R8_UINT"), (RG8UI, "R8G8_UINT"), (RGB8UI, "R8G8B8_UINT"), (RGBA8UI, "R8G8B8A8_UINT"),
    (R8I, "R8_SINT"), (RG8I, "R8G8_SINT"), (RGB8I, "R8G8B8_SINT"), (RGBA8I, "R8G8B8A8_SINT"),
    (R16UI, "R16_UINT"), (RG16UI, "R16G16_UINT"), (RGB16UI, "R16G16B16_UINT"),
    (RGBA16UI, "R16G16B16A16_UINT"),
    (R16I, "R16_SINT"), (RG16I, "R16G16_SINT"), (RGB16I, "R16G16B16_SINT"),
    (RGBA16I, "R16G16B16A16_SINT"),
    (R32UI, "R32_UINT"), (RG32UI, "R32G32_UINT"), (RGB32UI, "R32G32B32_UINT"),
    (RGBA32UI, "R32G32B32A32_UINT"),
    (R32I, "R32_SINT"), (RG32I, "R32G32_SINT"), (RGB32I, "R32G32B32_SINT"),
    (RGBA32I, "R32G32B32A32_SINT"),
    (DEPTH_COMPONENT16, "D16_UNORM"), (DEPTH_COMPONENT24, "X8_D24_UNORM_PACK32"),
    (DEPTH_COMPONENT32F, "D32_SFLOAT"), (DEPTH_COMPONENT32_OES, "D32_UNORM"),
    (DEPTH24_STENCIL8, "D24_UNORM_S8_UINT"), (DEPTH32F_STENCIL8, "D32_SFLOAT_S8_UINT"),
    (STENCIL_INDEX8, "S8_UINT"),
];

impl Format {
    fn all() -> impl Iterator<Item = Self> + Clone {
        FORMATS.iter().map(|&(internal, name)| Self { internal, name })
    }

    /// A format without sizes takes them from the type of its pixels.
    pub fn of(internal: u32, pixel_type: u32) -> Option<Self> {
        let by_channels = |channels: usize| match pixel_type {
            FLOAT => [R32F, RG32F, RGB32F, RGBA32F][channels - 1],
            HALF_FLOAT | HALF_FLOAT_OES => [R16F, RG16F, RGB16F, RGBA16F][channels - 1],
            UNSIGNED_SHORT_5_6_5 => RGB565,
            UNSIGNED_SHORT_4_4_4_4 => RGBA4,
            UNSIGNED_SHORT_5_5_5_1 => RGB5_A1,
            UNSIGNED_INT_2_10_10_10_REV => RGB10_A2,
            _ => [R8, RG8, RGB8, RGBA8][channels - 1],
        };
        let sized = match internal {
            RED | ALPHA | LUMINANCE | ALPHA8_EXT | LUMINANCE8_EXT => by_channels(1),
            RG | LUMINANCE_ALPHA | LUMINANCE8_ALPHA8_EXT => by_channels(2),
            RGB => by_channels(3),
            RGBA => by_channels(4),
            BGRA_EXT => BGRA8_EXT,
            SRGB => SRGB8,
            SRGB_ALPHA_EXT => SRGB8_ALPHA8,
            DEPTH_COMPONENT if pixel_type == UNSIGNED_SHORT => DEPTH_COMPONENT16,
            DEPTH_COMPONENT => DEPTH_COMPONENT24,
            DEPTH_STENCIL => DEPTH24_STENCIL8,
            sized => sized,
        };
        Self::all().find(|it| it.internal == sized)
    }

    /// From what a framebuffer says of an attachment: its bits of red, green, blue, alpha, depth
    /// and stencil, its component type, and whether it is sRGB.
    pub fn with_bits(mut bits: [u32; 6], component: u32, is_srgb: bool) -> Option<Self> {
        // A deep window may have padding for alpha, and no such format can be asked for.
        match bits {
            [10, 10, 10, 0, ..] => bits[3] = 2,
            [16, 16, 16, 0, ..] => bits[3] = 16,
            _ => {}
        }
        let word = match component {
            _ if bits[..5] == [0; 5] => "UINT",
            _ if is_srgb => "SRGB",
            FLOAT => "FLOAT",
            INT => "SINT",
            UNSIGNED_INT if bits[4] == 0 => "UINT",
            SIGNED_NORMALIZED => "SNORM",
            _ => "UNORM",
        };
        Self::all()
            .find(|it| it.name.contains(word) && "RGBADS".chars().map(|c| it.bits(c)).eq(bits))
    }

    /// Of the channel with this letter.
    pub fn bits(self, letter: char) -> u32 {
        let fields = self.name.split('_').filter(|word| word.contains(char::is_numeric));
        let mut fields = fields.filter(|word| !word.starts_with("PACK"));
        let rest = fields.find_map(|word| word.split_once(letter)).map_or("", |it| it.1);
        rest.split(char::is_alphabetic).next().and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    /// What a blit of it takes.
    pub fn aspects(self) -> u32 {
        match (self.bits('D') > 0, self.bits('S') > 0) {
            (false, false) => COLOR_BUFFER_BIT,
            (true, false) => DEPTH_BUFFER_BIT,
            (false, true) => STENCIL_BUFFER_BIT,
            (true, true) => DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT,
        }
    }

    pub fn attachment_point(self) -> u32 {
        match self.aspects() {
            COLOR_BUFFER_BIT => COLOR_ATTACHMENT0,
            DEPTH_BUFFER_BIT => DEPTH_ATTACHMENT,
            STENCIL_BUFFER_BIT => STENCIL_ATTACHMENT,
            _ => DEPTH_STENCIL_ATTACHMENT,
        }
    }
}

/// Of a texture, compressed or not.
pub fn texture_format_name(internal: u32, pixel_type: u32) -> String {
    if let Some(format) = Format::of(internal, pixel_type) {
        return format.name.to_owned();
    }
    let Some(name) = enumerant_name(internal, "InternalFormat") else {
        return format!("{internal:#x}");
    };
    let has = |word| name.contains(word);
    let astc = name.split('_').skip_while(|word| *word != "ASTC").nth(1);
    let family = match astc {
        Some(size) => &format!("ASTC_{size}"),
        _ if has("PUNCHTHROUGH") => "ETC2_R8G8B8A1",
        _ if has("ETC2_EAC") => "ETC2_R8G8B8A8",
        _ if has("ETC") => "ETC2_R8G8B8",
        _ if has("RG11_EAC") => "EAC_R11G11",
        _ if has("R11_EAC") => "EAC_R11",
        _ if has("DXT1") && (has("RGBA") || has("ALPHA")) => "BC1_RGBA",
        _ if has("DXT1") => "BC1_RGB",
        _ if has("DXT3") => "BC2",
        _ if has("DXT5") => "BC3",
        _ if has("RGTC1") => "BC4",
        _ if has("RGTC2") => "BC5",
        _ if has("BPTC_SIGNED") => return "BC6H_SFLOAT".to_owned(),
        _ if has("BPTC_UNSIGNED") => return "BC6H_UFLOAT".to_owned(),
        _ if has("BPTC") => "BC7",
        _ if has("2BPP") => "PVRTC1_2BPP",
        _ if has("4BPP") => "PVRTC1_4BPP",
        _ => return name.to_owned(),
    };
    let numeric = [("SRGB", "SRGB"), ("SIGNED", "SNORM")].into_iter().find(|it| has(it.0));
    format!("{family}_{}", numeric.map_or("UNORM", |it| it.1))
}

/// An attribute's format, and its bytes.
pub fn vertex_format(size: u32, of: u32, is_normalized: bool, is_integer: bool) -> (String, u32) {
    let (bits, sign) = match of {
        BYTE => (8, 'S'),
        UNSIGNED_BYTE => (8, 'U'),
        SHORT | HALF_FLOAT | HALF_FLOAT_OES => (16, 'S'),
        UNSIGNED_SHORT => (16, 'U'),
        UNSIGNED_INT | UNSIGNED_INT_2_10_10_10_REV => (32, 'U'),
        _ => (32, 'S'),
    };
    let numeric = match of {
        FLOAT | HALF_FLOAT | HALF_FLOAT_OES => "FLOAT",
        FIXED => "FIXED",
        _ if is_integer => "INT",
        _ if is_normalized => "NORM",
        _ => "SCALED",
    };
    if matches!(of, INT_2_10_10_10_REV | UNSIGNED_INT_2_10_10_10_REV) {
        return (format!("A2B10G10R10_{sign}{numeric}_PACK32"), 4);
    }
    let fields: String =
        "RGBA".chars().take(size as usize).map(|it| format!("{it}{bits}")).collect();
    (format!("{fields}_{sign}{numeric}"), size * bits / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn textures_get_vulkans_names() {
        for (internal, pixel_type, name) in [
            (RGB, UNSIGNED_SHORT_5_6_5, "R5G6B5_UNORM_PACK16"),
            (RGBA, HALF_FLOAT_OES, "R16G16B16A16_SFLOAT"),
            (ETC1_RGB8_OES, 0, "ETC2_R8G8B8_UNORM"),
            (COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, 0, "ETC2_R8G8B8A8_SRGB"),
            (COMPRESSED_SIGNED_RG11_EAC, 0, "EAC_R11G11_SNORM"),
            (COMPRESSED_SRGB8_ALPHA8_ASTC_10x6, 0, "ASTC_10x6_SRGB"),
            (COMPRESSED_RGBA_S3TC_DXT1_EXT, 0, "BC1_RGBA_UNORM"),
        ] {
            assert_eq!(texture_format_name(internal, pixel_type), name);
        }
    }

    #[test]
    fn attachments_are_known_by_their_bits() {
        for (bits, component, is_srgb, internal) in [
            ([8, 8, 8, 8, 0, 0], UNSIGNED_NORMALIZED, false, RGBA8),
            ([8, 8, 8, 8, 0, 0], UNSIGNED_NORMALIZED, true, SRGB8_ALPHA8),
            ([10, 10, 10, 0, 0, 0], UNSIGNED_NORMALIZED, false, RGB10_A2),
            ([11, 11, 10, 0, 0, 0], FLOAT, false, R11F_G11F_B10F),
            ([0, 0, 0, 0, 24, 0], UNSIGNED_NORMALIZED, false, DEPTH_COMPONENT24),
            ([0, 0, 0, 0, 32, 8], FLOAT, false, DEPTH32F_STENCIL8),
            ([0, 0, 0, 0, 0, 8], NONE, false, STENCIL_INDEX8),
        ] {
            let found = Format::with_bits(bits, component, is_srgb);
            assert_eq!(found.map(|it| it.internal), Some(internal), "{bits:?}");
        }
    }
}
