//! A folder that is filled out of sight, and then takes the place of an earlier export.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::error::{Error, Place, Result};
use crate::export::files::Output;

/// Stands near the top of our `dc.json`, and tells it from one that pysdp wrote.
pub(super) const WRITTEN_BY: &str = concat!("drawscope ", env!("CARGO_PKG_VERSION"));
const MARK: &str = "\"written_by\":\"drawscope ";

pub(super) struct Folder {
    destination: PathBuf,
    staging: TempDir,
    pub file_count: usize,
}

impl Folder {
    /// Refuses a folder with anything in it that the export would replace, unless that is an
    /// earlier export: pysdp's labels there may have cost hours of a language model's time.
    pub fn begin(destination: &Path) -> Result<Self> {
        fs::create_dir_all(destination).in_file(destination)?;
        if let Some(first) = replaced(destination)?.first()
            && !is_export(destination)
        {
            let cause =
                "drawscope did not write this, so it will not replace it: choose another folder";
            return Err(Error::in_file(first, cause));
        }
        let staging = TempDir::with_prefix_in(".writing-", destination).in_file(destination)?;
        // Where one of these is missing, readers look for it beside the folder instead.
        for name in ["shaders", "textures", "meshes"] {
            fs::create_dir(staging.path().join(name)).in_file(destination)?;
        }
        Ok(Self { destination: destination.to_owned(), staging, file_count: 0 })
    }

    pub fn write_with(
        &mut self,
        name: &str,
        write: impl FnOnce(Output<'_>) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.staging.path().join(name);
        let written = (|| {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            let mut out = BufWriter::new(File::create(&path)?);
            write(&mut out)?;
            out.flush()
        })();
        self.file_count += 1;
        written.in_file(&self.destination.join(name))
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.write_with(name, |out| out.write_all(bytes))
    }

    pub fn write_json(&mut self, name: &str, value: &Value) -> Result<()> {
        self.write_with(name, |out| Ok(serde_json::to_writer_pretty(out, value)?))
    }

    pub fn finish(self) -> Result<()> {
        for old in replaced(&self.destination)? {
            let is_folder = old.is_dir() && !old.is_symlink();
            if is_folder { fs::remove_dir_all(&old) } else { fs::remove_file(&old) }
                .in_file(&old)?;
        }
        for entry in fs::read_dir(self.staging.path()).in_file(&self.destination)? {
            let entry = entry.in_file(&self.destination)?;
            let to = self.destination.join(entry.file_name());
            fs::rename(entry.path(), &to).in_file(&to)?;
        }
        Ok(())
    }
}

fn is_export(folder: &Path) -> bool {
    let mut head = Vec::new();
    let read =
        File::open(folder.join("dc.json")).and_then(|it| it.take(256).read_to_end(&mut head));
    read.is_ok() && String::from_utf8_lossy(&head).contains(MARK)
}

/// What is there under a name that an export can have.
fn replaced(folder: &Path) -> Result<Vec<PathBuf>> {
    const NAMES: [&str; 11] = [
        "dc.json",
        "metrics.json",
        "shaders.json",
        "textures.json",
        "buffers.json",
        "label.json",
        "status.json",
        "snapshot.png",
        "shaders",
        "textures",
        "meshes",
    ];
    const ENDINGS: [&str; 4] =
        ["_status.json", "_topdc.json", "_index.json", "_scene_description.md"];
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).in_file(folder)? {
        let entry = entry.in_file(folder)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_numbered =
            name.starts_with("snapshot_") && ENDINGS.iter().any(|it| name.ends_with(it));
        if is_numbered || NAMES.contains(&name.as_str()) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
