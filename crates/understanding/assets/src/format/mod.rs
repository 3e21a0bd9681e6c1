//! What a texel or vertex format holds, worked out from its Vulkan name.

mod astc;
mod blocks;
mod channels;

use blocks::Codec;
use channels::Channel;
pub(crate) use channels::Numeric;

/// Red, green, blue and alpha. Depth and stencil are read as red.
pub(crate) type Texel = [f32; 4];

#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    encoding: Encoding,
    block_bytes: u32,
    block_size: (u32, u32),
    components: u32,
    numeric: Numeric,
}

#[derive(Clone, Debug, PartialEq)]
enum Encoding {
    Plain(Vec<Channel>),
    Compressed(Codec),
}

impl Format {
    /// Takes a name with or without `VK_FORMAT_` and `_BLOCK`. `None` for video formats with
    /// planes or chroma subsampling, and for anything that is no Vulkan format.
    pub fn parse(name: &str) -> Option<Self> {
        let mut words: Vec<&str> = name.trim_start_matches("VK_FORMAT_").split('_').collect();
        words.retain(|word| !matches!(*word, "BLOCK" | "KHR" | "EXT" | "IMG"));
        blocks::parse(&words).or_else(|| channels::parse(&words))
    }

    /// The bytes of one block; an uncompressed format's block is one texel.
    pub fn block_bytes(&self) -> u32 {
        self.block_bytes
    }

    /// A block's width and height in texels.
    pub fn block_size(&self) -> (u32, u32) {
        self.block_size
    }

    pub fn bytes_per_texel(&self) -> f64 {
        f64::from(self.block_bytes) / f64::from(self.block_size.0 * self.block_size.1)
    }

    /// The bytes of one slice with tightly packed rows.
    pub fn slice_bytes(&self, width: u32, height: u32) -> u64 {
        let (across, down) =
            (width.div_ceil(self.block_size.0), height.div_ceil(self.block_size.1));
        (u64::from(across) * u64::from(down)).saturating_mul(self.block_bytes.into())
    }

    pub fn components(&self) -> u32 {
        self.components
    }

    pub fn is_compressed(&self) -> bool {
        matches!(self.encoding, Encoding::Compressed(_))
    }

    pub fn has_depth(&self) -> bool {
        self.has_channel('D')
    }

    pub fn has_stencil(&self) -> bool {
        self.has_channel('S')
    }

    pub(crate) fn has_channel(&self, letter: char) -> bool {
        matches!(&self.encoding, Encoding::Plain(all) if all.iter().any(|it| it.letter == letter))
    }

    pub(crate) fn numeric(&self) -> Numeric {
        self.numeric
    }

    pub(crate) fn is_decodable(&self) -> bool {
        self.encoding != Encoding::Compressed(Codec::Pvrtc)
    }

    /// From `block_bytes` bytes to a block's texels, row by row.
    pub(crate) fn decode_block(&self, bytes: &[u8], texels: &mut [Texel]) {
        match &self.encoding {
            Encoding::Plain(channels) => texels[0] = channels::decode(channels, bytes),
            Encoding::Compressed(codec) => blocks::decode(*codec, self, bytes, texels),
        }
    }
}
