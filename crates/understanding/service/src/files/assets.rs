//! Paths for what lies inside a capture. pysdp's scripts and agents expect a file for each shader,
//! texture and mesh; these are made when they are asked for, and never written.

use std::path::PathBuf;

use drawscope_capture::Stage;

use crate::browse::{PictureOf, PictureStyle};
use crate::code::CodeForm;
use crate::{Error, Result, Service, SnapshotId};

const FOLDER: &str = "snapshots";
const EXTENSIONS: [(CodeForm, &str); 4] = [
    (CodeForm::Glsl, "glsl"),
    (CodeForm::Hlsl, "hlsl"),
    (CodeForm::Disassembly, "disasm"),
    (CodeForm::Driver, "txt"),
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Asset {
    Screenshot,
    Code { api_id: u64, stage: Stage, form: CodeForm },
    Texture { api_id: u64, index: usize },
    Mesh { api_id: u64 },
}

impl Service {
    pub(crate) fn asset_folder(&self, id: SnapshotId) -> PathBuf {
        self.project_dir().join(FOLDER).join(id.to_string())
    }

    pub(crate) fn asset_path(&self, id: SnapshotId, asset: Asset) -> String {
        let name = match asset {
            Asset::Screenshot => "screenshot.png".to_owned(),
            Asset::Code { api_id, stage, form } => {
                let extension = EXTENSIONS.iter().find(|it| it.0 == form).map_or("", |it| it.1);
                format!("draw-{api_id}-{stage}.{extension}")
            }
            Asset::Texture { api_id, index } => format!("draw-{api_id}-texture-{index}.png"),
            Asset::Mesh { api_id } => format!("draw-{api_id}-mesh.obj"),
        };
        self.asset_folder(id).join(name).display().to_string()
    }

    pub(crate) fn asset_at(&self, path: &str) -> Option<(SnapshotId, Asset)> {
        let path = self.project_dir().join(path);
        let id = path.parent()?.strip_prefix(self.project_dir().join(FOLDER)).ok()?;
        let words: Vec<&str> = path.file_name()?.to_str()?.split(['-', '.']).collect();
        let asset = match words[..] {
            ["screenshot", "png"] => Asset::Screenshot,
            ["draw", api_id, "mesh", "obj"] => Asset::Mesh { api_id: api_id.parse().ok()? },
            ["draw", api_id, "texture", index, "png"] => {
                Asset::Texture { api_id: api_id.parse().ok()?, index: index.parse().ok()? }
            }
            ["draw", api_id, stage, extension] => Asset::Code {
                api_id: api_id.parse().ok()?,
                stage: *Stage::ALL.iter().find(|it| it.as_str() == stage)?,
                form: EXTENSIONS.iter().find(|it| it.1 == extension)?.0,
            },
            _ => return None,
        };
        Some((id.to_str()?.parse().ok()?, asset))
    }

    pub(super) fn make_asset(&self, id: SnapshotId, asset: Asset) -> Result<Vec<u8>> {
        let picture = |of| self.picture(id, of, &PictureStyle::default());
        match asset {
            Asset::Screenshot => picture(PictureOf::Screenshot),
            Asset::Texture { api_id, index } => {
                picture(PictureOf::Texture { api_id, index, mip: None })
            }
            Asset::Mesh { api_id } => self.draw_mesh(id, api_id),
            Asset::Code { api_id, stage, form } => {
                let code = self.draw_code(id, api_id, form, Some(stage))?.swap_remove(0);
                let missing = || Error::NotFound(code.reason.unwrap_or_default());
                Ok(code.text.ok_or_else(missing)?.into_bytes())
            }
        }
    }
}
