//! Turns a frame and its analysis into rows.

mod analysis;
mod counters;
mod filing;
mod resources;
mod work;

pub use analysis::analysis;
use drawscope_capture::Frame;
pub use filing::{Entry, Filing, NEW_UUID, recount_archives};

use crate::Result;
use crate::naming::Names;
use crate::read::pack_metrics;
use crate::table::Writer;

pub fn frame(writer: Writer, frame: &Frame, entry: &Entry) -> Result<()> {
    let names = Names::of(frame);
    filing::snapshot(writer, frame, entry)?;
    work::passes(writer, frame, &names)?;
    work::draws(writer, frame, &names)?;
    work::experiments(writer, frame)?;
    resources::pipelines(writer, frame)?;
    resources::shaders(writer, frame)?;
    resources::textures(writer, frame)?;
    resources::meshes(writer, frame)?;
    counters::of_draws(writer, frame)?;
    pack_metrics(writer, frame.draws.len())?;
    counters::series(writer, frame)
}
