//! One mip level's bytes, checked against its size and ready to decode.

use std::borrow::Cow;
use std::io::Cursor;

use drawscope_capture::{BlobSource, Pixels};

use crate::format::{Format, Texel};
use crate::{AssetError, Result};

const MAX_SIDE: u32 = 1 << 16;
/// 8192 × 8192. Compressed blocks grow up to 144 times as floats.
const MAX_SLICE_TEXELS: u64 = 1 << 26;
const MAX_TEXELS: u64 = 1 << 29;

pub struct Surface<'a> {
    format: Format,
    width: u32,
    height: u32,
    slices: u32,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Surface<'a> {
    pub fn load(pixels: &Pixels, blobs: &(impl BlobSource + ?Sized)) -> Result<Self> {
        let Pixels { format, width, height, slices, .. } = pixels;
        Self::new(format, *width, *height, *slices, blobs.blob(&pixels.blob)?)
    }

    /// The arguments mean what they do in [`Pixels`]. An image file brings its own size.
    pub fn new(
        format: &str,
        width: u32,
        height: u32,
        slices: u32,
        bytes: impl Into<Cow<'a, [u8]>>,
    ) -> Result<Self> {
        let bytes = bytes.into();
        if matches!(format, "PNG" | "JPEG" | "BMP") {
            // Files are often misnamed. The reader has a memory limit of its own.
            let file =
                image::ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?.decode()?;
            check_size(file.width(), file.height(), 1)?;
            let rgba = file.into_rgba8();
            return Self::new("R8G8B8A8_UNORM", rgba.width(), rgba.height(), 1, rgba.into_raw());
        }
        let name = format;
        let format = Format::parse(name).filter(Format::is_decodable);
        let format = format.ok_or_else(|| AssetError::UnknownFormat(name.to_owned()))?;
        check_size(width, height, slices)?;
        let (needed, present) =
            (format.slice_bytes(width, height) * u64::from(slices), bytes.len());
        if (present as u64) < needed {
            return Err(AssetError::Invalid(format!(
                "a {width}×{height}×{slices} {name} image needs {needed} bytes, but has {present}"
            )));
        }
        Ok(Self { format, width, height, slices, bytes })
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    pub fn slices(&self) -> u32 {
        self.slices
    }

    /// One slice as RGBA, row by row. Absent channels read 0, and absent alpha 1; depth or stencil
    /// is red; sRGB stays encoded.
    pub fn texels(&self, slice: u32) -> Result<Vec<[f32; 4]>> {
        self.check_slice(slice)?;
        Ok(self.bands(slice).flatten().collect())
    }

    pub(super) fn check_slice(&self, slice: u32) -> Result<()> {
        match slice < self.slices {
            true => Ok(()),
            false => {
                let last = self.slices - 1;
                Err(AssetError::Invalid(format!("there is no slice {slice}: the last is {last}")))
            }
        }
    }

    /// A slice's texels, a row of blocks at a time, so that it is never whole in memory as floats.
    pub(super) fn bands(&self, slice: u32) -> impl Iterator<Item = Vec<Texel>> {
        let (width, height) = (self.width as usize, self.height as usize);
        let (block_width, block_height) = self.format.block_size();
        let (block_width, block_height) = (block_width as usize, block_height as usize);
        let slice_bytes = self.format.slice_bytes(self.width, self.height) as usize;
        let band_bytes = self.format.slice_bytes(self.width, 1) as usize;
        let bytes = &self.bytes[slice as usize * slice_bytes..][..slice_bytes];
        bytes.chunks(band_bytes).enumerate().map(move |(down, band)| {
            let rows = block_height.min(height - down * block_height);
            let mut texels = vec![[0.0; 4]; width * rows];
            let mut block = vec![[0.0; 4]; block_width * block_height];
            for (across, bytes) in band.chunks(self.format.block_bytes() as usize).enumerate() {
                if block.len() == 1 {
                    self.format.decode_block(bytes, &mut texels[across..]);
                    continue;
                }
                self.format.decode_block(bytes, &mut block);
                let left = across * block_width;
                let columns = block_width.min(width - left);
                for (row, decoded) in texels.chunks_mut(width).zip(block.chunks(block_width)) {
                    row[left..left + columns].copy_from_slice(&decoded[..columns]);
                }
            }
            texels
        })
    }
}

fn check_size(width: u32, height: u32, slices: u32) -> Result<()> {
    let texels = u64::from(width) * u64::from(height);
    let cause = if texels == 0 || slices == 0 {
        "is empty"
    } else if width.max(height).max(slices) > MAX_SIDE
        || texels > MAX_SLICE_TEXELS
        || texels * u64::from(slices) > MAX_TEXELS
    {
        "is over the limit of 8192×8192 texels in a slice, or eight times that in all"
    } else {
        return Ok(());
    };
    Err(AssetError::Invalid(format!("a {width}×{height}×{slices} image {cause}")))
}
