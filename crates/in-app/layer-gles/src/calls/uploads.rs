//! What the app hands to textures and buffers in a watched frame.
//!
//! The driver copies or converts it inside the call, so the call's time is the upload's. Timing
//! each on the GPU would split the passes of an app that streams its vertices.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::Call;
use crate::context::Context;
use crate::gl::Id::*;
use crate::gl::names::*;

/// Runs the call and counts it, if it is an upload and the host wants to know.
pub fn watch(call: &Call, context: &Context) {
    let Some(bytes) = context.group.wants_outlines().then(|| bytes(call, context)).flatten() else {
        return;
    };
    let started = Instant::now();
    call.run();
    context.group.upload_ns.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
    context.group.upload_bytes.fetch_add(bytes, Relaxed);
}

/// For a call that defines an image. With a pixel buffer, its last argument is an offset.
pub fn has_source(call: &Call, context: &Context) -> bool {
    call.arguments.last() != Some(&0)
        || (context.features.version >= 30 && call.gl.integer(PIXEL_UNPACK_BUFFER_BINDING) != 0)
}

/// `None` for a call that only allocates or maps.
fn bytes(call: &Call, context: &Context) -> Option<u64> {
    let number = |name| call.named::<i32>(name).map(|it| it.max(0) as u64);
    match call.twin() {
        glBufferData | glBufferSubData | glBufferStorageEXT => {
            call.named::<usize>("data").filter(|data| *data != 0)?;
            call.named::<isize>("size").map(|size| size.max(0) as u64)
        }
        glCompressedTexImage2D
        | glCompressedTexImage3D
        | glCompressedTexSubImage2D
        | glCompressedTexSubImage3D => number("imageSize").filter(|_| has_source(call, context)),
        glTexImage2D | glTexImage3D | glTexSubImage2D | glTexSubImage3D => {
            let pixel = pixel_bytes(call.named("format")?, call.named("type")?);
            let sides = ["width", "height", "depth"].into_iter().filter_map(number);
            has_source(call, context).then(|| sides.fold(pixel, u64::saturating_mul))
        }
        _ => None,
    }
}

fn pixel_bytes(format: u32, pixel_type: u32) -> u64 {
    let channels = match format {
        RGBA | RGBA_INTEGER | BGRA_EXT | SRGB_ALPHA_EXT => 4,
        RGB | RGB_INTEGER | SRGB => 3,
        RG | RG_INTEGER | LUMINANCE_ALPHA => 2,
        _ => 1,
    };
    match pixel_type {
        BYTE | UNSIGNED_BYTE => channels,
        SHORT | UNSIGNED_SHORT | HALF_FLOAT | HALF_FLOAT_OES => 2 * channels,
        INT | UNSIGNED_INT | FLOAT => 4 * channels,
        // The others pack a whole pixel.
        UNSIGNED_INT_2_10_10_10_REV
        | UNSIGNED_INT_10F_11F_11F_REV
        | UNSIGNED_INT_5_9_9_9_REV
        | UNSIGNED_INT_24_8 => 4,
        FLOAT_32_UNSIGNED_INT_24_8_REV => 8,
        _ => 2,
    }
}
