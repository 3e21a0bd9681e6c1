//! Builds what the binary embeds, so that one installed file is the whole product.

mod layer;
mod ui;

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../..");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    ui::embed(&workspace, &out_dir)?;
    layer::embed(&workspace, &out_dir)
}
