//! Where things lie in a project folder.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Result, StoreError};

pub struct Folder {
    root: PathBuf,
}

/// A scratch folder on the project's own disk. It goes, with all that is left in it, when dropped.
pub struct Staging {
    folder: TempDir,
}

impl Staging {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Folder {
    pub(crate) fn create(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).map_err(StoreError::io(root))?;
        fs::create_dir_all(root.join("captures")).map_err(StoreError::io(&root))?;
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("drawscope.db")
    }

    pub fn capture(&self, file_name: &str) -> PathBuf {
        self.root.join("captures").join(file_name)
    }

    pub fn staging(&self) -> Result<Staging> {
        Ok(Staging { folder: TempDir::new_in(&self.root).map_err(StoreError::io(&self.root))? })
    }
}
