mod formats;
mod meshes;
mod pictures;
mod support;
mod uniforms;
mod untrusted;
