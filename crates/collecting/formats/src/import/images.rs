//! Format names, attachment roles and picture files.

use std::io::Cursor;

use drawscope_capture::{AttachmentRole, CaptureWriter, Frame, Pixels};
use image::{ImageFormat, ImageReader};

use crate::error::{Result, quoted};

/// The model's name for a `VkFormat`. An unknown number stays opaque, as `Format_<number>`.
pub(super) fn format_of_number(number: i64) -> String {
    let name = i32::try_from(number).map(|raw| format!("{:?}", ash::vk::Format::from_raw(raw)));
    match name {
        _ if number == 0 => String::new(),
        Ok(name) if name.starts_with(|c: char| c.is_ascii_alphabetic()) => format_of_name(&name),
        _ => format!("Format_{number}"),
    }
}

pub(super) fn format_of_name(name: &str) -> String {
    let name = name.trim();
    if let Some(Ok(number)) = name.strip_prefix("Format_").map(str::parse) {
        return format_of_number(number);
    }
    let name = name.trim_start_matches("VK_FORMAT_").trim_end_matches("_BLOCK");
    if name.starts_with("ASTC_") { name.replace('X', "x") } else { name.to_owned() }
}

/// The format decides where it is known, since SDPCLI writes `Color` when its own lookup fails.
pub(super) fn attachment_role(stated: &str, format: &str) -> Result<AttachmentRole, String> {
    let stated = match stated.trim() {
        "" => AttachmentRole::Color,
        name => *AttachmentRole::ALL
            .iter()
            .find(|role| role.as_str().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
            format!("{} is not Color, Depth, Stencil or DepthStencil", quoted(name))
        })?,
    };
    let has_depth = ["D16_", "D24_", "D32_", "X8_D24_"].iter().any(|d| format.starts_with(d));
    Ok(match (stated, has_depth, format.ends_with("S8_UINT")) {
        (AttachmentRole::Color, true, true) => AttachmentRole::DepthStencil,
        (AttachmentRole::Color, true, false) => AttachmentRole::Depth,
        (AttachmentRole::Color, false, true) => AttachmentRole::Stencil,
        _ => stated,
    })
}

/// Stores a PNG, JPEG or BMP file as it is. `None` if the bytes are none of them.
pub(super) fn store_picture(bytes: &[u8], writer: &mut CaptureWriter) -> Result<Option<Pixels>> {
    let (kind, format) = match image::guess_format(bytes) {
        Ok(kind @ ImageFormat::Png) => (kind, "PNG"),
        Ok(kind @ ImageFormat::Jpeg) => (kind, "JPEG"),
        Ok(kind @ ImageFormat::Bmp) => (kind, "BMP"),
        _ => return Ok(None),
    };
    let Ok((width, height)) = ImageReader::with_format(Cursor::new(bytes), kind).into_dimensions()
    else {
        return Ok(None);
    };
    let blob = writer.add_blob(bytes)?;
    Ok(Some(Pixels { blob, format: format.to_owned(), width, height, slices: 1, mip: 0 }))
}

/// Takes the best picture among the lower-case file names of a snapshot's folder.
pub(super) fn add_screenshot<'a>(
    frame: &mut Frame,
    names: impl Iterator<Item = &'a str>,
    mut read: impl FnMut(&str) -> Result<Vec<u8>>,
    writer: &mut CaptureWriter,
) -> Result<()> {
    const BEST_FIRST: [&str; 4] =
        ["snapshot_screenshot.png", "snapshot_screenshot.jpg", "1_screenshot.bmp", "snapshot.png"];
    const ENDINGS: [&str; 5] = [".png", ".jpg", ".jpeg", ".bmp", "screenshot.dat"];
    let mut pictures: Vec<&str> =
        names.filter(|name| ENDINGS.iter().any(|ending| name.ends_with(ending))).collect();
    pictures.sort_by_key(|name| {
        (BEST_FIRST.iter().position(|best| best == name).unwrap_or(BEST_FIRST.len()), *name)
    });
    for name in &pictures {
        frame.screenshot = store_picture(&read(name)?, writer)?;
        if frame.screenshot.is_some() {
            return Ok(());
        }
    }
    if let Some(name) = pictures.first() {
        frame.notes.push(format!("There is no screenshot: {name} is not a readable picture."));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_format_gives_one_name() {
        for spelling in ["VK_FORMAT_ASTC_6x6_SRGB_BLOCK", "ASTC_6x6_SRGB", "Format_166"] {
            assert_eq!(format_of_name(spelling), "ASTC_6x6_SRGB");
        }
        assert_eq!(format_of_number(43), "R8G8B8A8_SRGB");
        assert_eq!(format_of_number(0x8058), "Format_32856");
    }
}
