//! Builds what the binary embeds, so that one installed file is the whole product.

mod layer;
mod ui;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, thread};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Result<()> {
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../..");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    // Cargo runs this script late, when it has little else to keep the cores busy with.
    thread::scope(|scope| {
        let ui = scope.spawn(|| ui::embed(&workspace, &out_dir));
        layer::embed(&workspace, &out_dir)?;
        ui.join().map_err(|_| "building the web UI panicked")?
    })
}
