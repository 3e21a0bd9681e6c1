//! Turns other tools' files into capture files.
//!
//! The same source always gives the same frame, so that the store can tell that it has it.

mod conversion;
mod counters;
mod draws;
mod images;
mod inspect;
mod listing;
mod pipelines;
mod pysdp;

use std::path::Path;

pub use conversion::{Conversion, Converted};

use crate::error::{Place, Result};

/// Adds to `out` a capture for each snapshot that `path` holds.
pub fn import(path: &Path, out: &mut Conversion) -> Result<()> {
    let path = path.canonicalize().in_file(path)?;
    if path.is_file() {
        return out.copy(&path);
    }
    let listing = listing::Listing::of(&path)?;
    if pysdp::draw_list(&listing).is_some() || listing.folders.is_empty() {
        return pysdp::import(&path, out);
    }
    let snapshots = listing.folders.iter().filter(|(name, _)| listing::capture_id(name).is_some());
    snapshots.into_iter().try_for_each(|(_, folder)| pysdp::import(folder, out))
}
