//! Turns a capture's raw pixels, vertices and uniforms into things that people can read.
//!
//! Everything here is a pure function of the frame model and its blobs. A capture may have come
//! from anyone, so every size is checked against the bytes that are really there.

mod format;
mod mesh;
mod pixels;
mod uniforms;

pub use format::Format;
pub use image::RgbaImage;
pub use mesh::{
    Geometry, IndexData, Primitive, decode_mesh, mesh_obj, mesh_statistics, obj_statistics,
    stream_bytes, vertex_range,
};
pub use pixels::{
    HEAT_COLORS, OverdrawStatistics, PreviewOptions, Surface, coverage_overlay, difference,
    heat_map, overdraw_statistics, png, preview, screenshot_preview, shrink, texture_preview,
};
pub use uniforms::{UniformValue, uniform_text, uniform_values};

type Result<T> = std::result::Result<T, AssetError>;

#[derive(Debug, thiserror::Error)]
pub enum AssetError {
    #[error(transparent)]
    Blob(#[from] std::io::Error),
    #[error("the format {0:?} cannot be decoded")]
    UnknownFormat(String),
    #[error("the image file cannot be handled: {0}")]
    Image(#[from] image::ImageError),
    /// The capture does not hold it; the text says why.
    #[error("{0}")]
    Missing(String),
    /// The data contradicts its description, or is over a limit.
    #[error("{0}")]
    Invalid(String),
}
