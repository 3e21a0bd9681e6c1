use std::collections::HashMap;

use drawscope_assets::Surface;
use drawscope_capture::BlobId;

pub type Blobs = HashMap<BlobId, Vec<u8>>;

pub fn add(blobs: &mut Blobs, bytes: impl Into<Vec<u8>>) -> BlobId {
    let id = BlobId::try_from(format!("{:032x}", blobs.len())).unwrap();
    blobs.insert(id.clone(), bytes.into());
    id
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// One row of texels.
pub fn row(format: &str, width: u32, bytes: impl Into<Vec<u8>>) -> Surface<'static> {
    Surface::new(format, width, 1, 1, bytes.into()).unwrap()
}
