//! What must be noted of a share group's objects in every frame, since the driver will not tell
//! later: the source of deleted shaders, and before OpenGL ES 3.1 the size of a texture.

mod programs;
mod textures;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::programs::{STAGES, attached_sources, stage_bit};
pub use self::textures::TextureShape;
use crate::gl::Kind;

#[derive(Default)]
pub struct Objects {
    last_id: u64,
    /// Unlike names, these are never reused.
    ids: FxHashMap<(Kind, u32), u64>,
    labels: FxHashMap<(Kind, u32), String>,
    pub textures: FxHashMap<u32, TextureShape>,
    /// The textures that have been attached to a framebuffer.
    pub targets: FxHashSet<u32>,
    /// Each program's shaders as it was linked: their types and sources.
    pub sources: FxHashMap<u32, Vec<(u32, String)>>,
}

impl Objects {
    pub fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn id(&mut self, kind: Kind, name: u32) -> u64 {
        self.ids.get(&(kind, name)).copied().unwrap_or_else(|| self.renew(kind, name))
    }

    /// For an object that is no longer what it was.
    pub fn renew(&mut self, kind: Kind, name: u32) -> u64 {
        let id = self.new_id();
        self.ids.insert((kind, name), id);
        id
    }

    pub fn label(&mut self, kind: Kind, name: u32, label: String) {
        self.labels.insert((kind, name), label);
    }

    pub fn label_of(&self, kind: Kind, name: u32) -> Option<String> {
        self.labels.get(&(kind, name)).filter(|label| !label.is_empty()).cloned()
    }

    pub fn link(&mut self, program: u32, sources: Vec<(u32, String)>) {
        self.renew(Kind::Program, program);
        self.sources.insert(program, sources);
    }

    pub fn define_texture(&mut self, name: u32, new: TextureShape) {
        let old = self.textures.get(&name).copied();
        let shape = new.applied_to(old);
        if old.is_some_and(|old| (old.size, old.internal) != (shape.size, shape.internal)) {
            self.renew(Kind::Texture, name);
        }
        self.textures.insert(name, shape);
    }

    pub fn note_attached(&mut self, texture: u32) {
        self.targets.insert(texture);
    }

    pub fn forget(&mut self, kind: Kind, name: u32) {
        self.ids.remove(&(kind, name));
        self.labels.remove(&(kind, name));
        match kind {
            Kind::Texture => drop((self.textures.remove(&name), self.targets.remove(&name))),
            Kind::Program => drop(self.sources.remove(&name)),
            _ => {}
        }
    }
}
