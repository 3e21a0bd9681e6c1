//! `drawscope write-layer`

use std::path::PathBuf;

use anyhow::Result;
use drawscope_service::trace::write_layer;

use crate::Status;
use crate::context::{Context, LAYERS};
use crate::terminal::clean;

/// Write out the Vulkan layer and its manifest, to trace apps that drawscope does not start
#[derive(clap::Args)]
pub struct Args {
    /// The folder, which is made if need be and may be moved afterwards
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Name it VK_LAYER_SHADER_PROFILER, for scripts that load vulkan-shader-profiler
    #[arg(long)]
    as_vksp: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    context.print(&write_layer(LAYERS, &args.folder, args.as_vksp)?, |layer| {
        format!(
            "Wrote the layer. An app is traced when it runs with these variables:\n  \
             VK_ADD_LAYER_PATH={}\n  VK_LOADER_LAYERS_ENABLE={}\n  VKSP_TRACE_DEST=app.trace",
            clean(&layer.folder),
            layer.name
        )
    })?;
    Ok(Status::Fine)
}
