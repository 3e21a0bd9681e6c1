//! Statistics of imported shaders and meshes.

use drawscope_capture::{BlobSource, Mesh, MeshStatistics, ShaderStatistics, Stage};

#[derive(Default)]
pub(super) struct Inspected {
    pub statistics: Option<ShaderStatistics>,
}

pub(super) fn spirv(_code: &[u8], _stage: Stage, _entry_point: Option<&str>) -> Inspected {
    Inspected::default()
}

pub(super) fn mesh(_mesh: &Mesh, _blobs: &dyn BlobSource) -> Option<MeshStatistics> {
    None
}
