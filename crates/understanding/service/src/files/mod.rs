//! Files in the project folder, for someone who may have nothing outside it.

mod assets;
mod incoming;

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(crate) use assets::Asset;
pub use incoming::{Filing, ImportResult};
use serde::Serialize;

use crate::browse::{PictureStyle, picture_in_file};
use crate::{Error, Result, Service};

/// The most that is read into memory, as text or as a picture.
const MAX_READ_BYTES: u64 = 64 << 20;

pub enum FileContent {
    OnDisk(PathBuf),
    /// Made from a capture.
    Made(Vec<u8>),
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileText {
    pub content: String,
    pub path: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileEntry {
    pub path: String,
    pub name: String,
    pub size: u64,
    /// In seconds since 1970.
    pub modified: Option<f64>,
    /// In lower case, without the dot.
    pub ext: String,
    pub is_dir: bool,
}

impl Service {
    /// `path` is absolute, or starts at the project folder.
    pub fn file(&self, path: &str) -> Result<FileContent> {
        if let Some((id, asset)) = self.asset_at(path) {
            return self.make_asset(id, asset).map(FileContent::Made);
        }
        let file = self.confine("path", path)?;
        if !file.is_file() {
            return Err(Error::Invalid(format!("path: {path} is not a file")));
        }
        Ok(FileContent::OnDisk(file))
    }

    /// `lines` is the most to give; 0 is all.
    pub fn file_text(&self, path: &str, lines: usize) -> Result<FileText> {
        let bytes = self.file_bytes(path)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let lines = text.split_inclusive('\n').take(if lines == 0 { usize::MAX } else { lines });
        Ok(FileText {
            content: lines.collect(),
            path: path.to_owned(),
            name: name_of(path.as_ref()),
        })
    }

    /// A PNG of a PNG, JPEG or BMP file.
    pub fn file_picture(&self, path: &str, style: &PictureStyle) -> Result<Vec<u8>> {
        style.finish(0, || picture_in_file(&self.file_bytes(path)?))
    }

    /// Folders first, then by name. What cannot be had is not listed.
    pub fn list_files(&self, dir: &str) -> Result<Vec<FileEntry>> {
        let listing = fs::read_dir(self.confine("dir", dir)?);
        let listing = listing.map_err(|cause| Error::Invalid(format!("dir: {dir}: {cause}")))?;
        let entry = |path: PathBuf| {
            let text = self.project_dir().join(dir).join(path.file_name()?).to_str()?.to_owned();
            let metadata = self.confine("dir", &text).ok()?.metadata().ok()?;
            let modified =
                metadata.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
            Some(FileEntry {
                name: name_of(&path),
                size: metadata.len(),
                modified: modified.map(|since| since.as_secs_f64()),
                ext: path.extension().unwrap_or_default().to_string_lossy().to_lowercase(),
                is_dir: metadata.is_dir(),
                path: text,
            })
        };
        let mut entries: Vec<_> = listing.flatten().filter_map(|it| entry(it.path())).collect();
        entries.sort_by(|a, b| (b.is_dir, &a.name).cmp(&(a.is_dir, &b.name)));
        Ok(entries)
    }

    /// The real path of something that exists in the project folder, wherever its links lead.
    pub fn confine(&self, parameter: &str, path: &str) -> Result<PathBuf> {
        let root = self.project_dir().canonicalize().map_err(anyhow::Error::from)?;
        let refuse = |why: &str| Error::Forbidden(format!("{parameter}: {path} {why}"));
        let outside = || refuse("is outside the project folder");
        let named = self.project_dir().join(path);
        // Before the disk is asked: on Windows, asking about a network path signs in to that host.
        let starts_inside = named.starts_with(self.project_dir()) || named.starts_with(&root);
        if !starts_inside || named.components().any(|part| part == Component::ParentDir) {
            return Err(outside());
        }
        // Judged by what there is of it, a path outside does not tell whether it exists.
        let (existing, real) = (named.ancestors())
            .find_map(|ancestor| Some((ancestor, ancestor.canonicalize().ok()?)))
            .ok_or_else(outside)?;
        let inside = real.strip_prefix(&root).map_err(|_| outside())?;
        if inside.iter().any(|name| is_private(&name.to_string_lossy().to_lowercase())) {
            return Err(refuse("is private: it may hold keys, or is the database"));
        }
        if existing != named {
            return Err(Error::NotFound(format!("{parameter}: {path} does not exist")));
        }
        Ok(real)
    }

    fn file_bytes(&self, path: &str) -> Result<Vec<u8>> {
        let file = match self.file(path)? {
            FileContent::Made(bytes) => return Ok(bytes),
            FileContent::OnDisk(file) => file,
        };
        if file.metadata().is_ok_and(|it| it.len() > MAX_READ_BYTES) {
            return Err(Error::Invalid(format!("path: {path} is over the limit of 64 MiB")));
        }
        fs::read(file).map_err(|cause| Error::Invalid(format!("path: {path}: {cause}")))
    }
}

/// Closing the database's file would also drop this process's locks on it.
fn is_private(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("drawscope.db")
        || [".ini", ".env", "drawscope.toml"].iter().any(|ending| name.ends_with(ending))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
