//! Frames of any size, as files to import.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;

use anyhow::Result;

/// As `export --format csv` writes them, with values that follow from the seed.
pub fn write_draws(file: &Path, draws: u64, counters: &[&str], seed: u64) -> Result<()> {
    let columns = "api_id,draw_index,api_name,kind,pass_id,markers,pipeline_id,vertex_count";
    let mut text = format!("{columns},{}\n", counters.join(","));
    for index in 0..draws {
        let (pass, pipeline) = (index * 20 / draws, index % 500);
        let group = ["Shadow", "Terrain", "Character", "Particles", "UI"][index as usize % 5];
        let marker = format!(r#""[""{group}"",""mesh {}""]""#, index % 3000);
        write!(text, "{},{index},vkCmdDraw,draw,{pass},{marker},{pipeline},36", index + 1)?;
        let mut values =
            blake3::Hasher::new().update(&(seed * draws + index).to_le_bytes()).finalize_xof();
        for name in counters {
            let mut bytes = [0; 2];
            values.fill(&mut bytes);
            let value = u16::from_le_bytes(bytes);
            write!(text, ",{}", if name.ends_with("_pct") { value % 101 } else { value })?;
        }
        text.push('\n');
    }
    Ok(fs::write(file, text)?)
}
