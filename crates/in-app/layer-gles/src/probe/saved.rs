//! Copies of what a unit writes, from before it ran or after.

use std::ops::Range;

use super::buffers::{buffer_size, copy_buffer};
use super::surface::{blit, framebuffer_of, image_like, renderbuffer};
use crate::describe::{Bound, Picture, Source};
use crate::formats::Format;
use crate::gl::names::*;
use crate::state::{Machine, Slot};

/// Its objects are the machine's temporaries, which the caller must keep.
#[derive(Default)]
pub struct Saved {
    /// In the order of the target's attachments.
    attachments: Vec<Result<Backup, String>>,
    storage: Vec<(Storage, Result<Backup, String>)>,
}

/// What a shader may store to.
#[derive(Clone)]
pub enum Storage {
    Buffer(u32),
    /// With its mip.
    Image(Picture, u32),
}

pub enum Backup {
    /// The app's framebuffer and ours, for each layer.
    Blitted {
        pairs: Vec<[u32; 2]>,
        aspects: u32,
        size: [u32; 2],
    },
    /// No blit can write samples. Each side is a name and a target.
    Samples {
        theirs: [u32; 2],
        ours: [u32; 2],
        size: [u32; 2],
    },
    Buffer {
        theirs: u32,
        ours: u32,
        size: u64,
    },
}

impl Saved {
    pub fn add_attachment(&mut self, machine: &mut Machine, bound: &Bound) {
        let Bound { picture, format, mip, layers, .. } = bound;
        self.attachments.push(Backup::of_image(machine, picture, *format, *mip, layers.clone()));
    }

    pub fn add_buffer(&mut self, machine: &mut Machine, name: u32) {
        self.add_storage(machine, Storage::Buffer(name));
    }

    pub fn add_storage_image(&mut self, machine: &mut Machine, picture: &Picture, mip: u32) {
        let is_same = |(known, _): &(Storage, _)| matches!(known, Storage::Image(it, at) if it.source == picture.source && *at == mip);
        if !self.storage.iter().any(is_same) {
            self.add_storage(machine, Storage::Image(picture.clone(), mip));
        }
    }

    fn add_storage(&mut self, machine: &mut Machine, storage: Storage) {
        // An earlier shader's stores may not have landed.
        machine.gl.glMemoryBarrier(ALL_BARRIER_BITS);
        let backup = match &storage {
            &Storage::Buffer(theirs) => buffer_size(machine, theirs).and_then(|size| {
                Ok(Backup::Buffer { theirs, ours: copy_buffer(machine, theirs, 0..size, 0)?, size })
            }),
            Storage::Image(picture, mip) => {
                let layers = picture.layers(*mip);
                let format = picture.format.ok_or_else(|| "its format is not known".to_owned());
                format.and_then(|format| Backup::of_image(machine, picture, format, *mip, layers))
            }
        };
        self.storage.push((storage, backup));
    }

    pub fn has_storage(&self) -> bool {
        !self.storage.is_empty()
    }

    pub fn storage(&self) -> impl Iterator<Item = &Storage> {
        self.storage.iter().map(|it| &it.0)
    }

    /// The same things as they are now.
    pub fn again(&self, machine: &mut Machine, attachments: &[Bound]) -> Self {
        let mut saved = Self::default();
        attachments.iter().for_each(|bound| saved.add_attachment(machine, bound));
        self.storage.iter().for_each(|(storage, _)| saved.add_storage(machine, storage.clone()));
        saved
    }

    /// Why one of the attachments that are `needed` has no copy.
    pub fn missing_attachment(
        &self,
        attachments: &[Bound],
        needed: impl Fn(&Bound) -> bool,
    ) -> Option<String> {
        let mut backups = attachments.iter().zip(&self.attachments).filter(|it| needed(it.0));
        backups.find_map(|(_, backup)| backup.as_ref().err().cloned())
    }

    /// Why something that a shader stores to has no copy.
    pub fn missing_storage(&self) -> Option<&String> {
        self.storage.iter().find_map(|(_, backup)| backup.as_ref().err())
    }

    /// Puts back all storage, and the attachments at the positions that are `wanted`.
    pub fn restore(&self, machine: &mut Machine, wanted: impl Fn(usize) -> bool) {
        if self.has_storage() {
            machine.gl.glMemoryBarrier(ALL_BARRIER_BITS);
        }
        self.restore_attachments(machine, wanted);
        self.storage.iter().flat_map(|it| &it.1).for_each(|backup| backup.copy(machine, true));
    }

    pub fn restore_attachments(&self, machine: &mut Machine, wanted: impl Fn(usize) -> bool) {
        let attachments = self.attachments.iter().enumerate().filter(|(at, _)| wanted(*at));
        attachments.flat_map(|it| it.1).for_each(|backup| backup.copy(machine, true));
    }
}

impl Backup {
    fn of_image(
        machine: &mut Machine,
        picture: &Picture,
        format: Format,
        mip: u32,
        layers: Range<u32>,
    ) -> Result<Self, String> {
        let (Picture { source, image, .. }, version) = (picture, machine.features.version);
        let size = [image.width, image.height].map(|side| (side >> mip).max(1));
        source.check_readable()?;
        machine.gl.take_errors();
        let backup = match (*source, image.samples) {
            _ if version < 30 => return Err("OpenGL ES 2.0 cannot copy it".to_owned()),
            (_, 1) => {
                let pair = |layer| {
                    let ours = image_like(machine, format, size);
                    let ours = framebuffer_of(machine, ours, format, 0, 0);
                    [framebuffer_of(machine, *source, format, mip, layer), ours]
                };
                Self::Blitted { pairs: layers.map(pair).collect(), aspects: format.aspects(), size }
            }
            (Source::Renderbuffer(name), samples) if version >= 32 => {
                let ours = [renderbuffer(machine, format, size, samples), RENDERBUFFER];
                Self::Samples { theirs: [name, RENDERBUFFER], ours, size }
            }
            (Source::Texture { name, target }, samples) if version >= 32 && image.layers == 1 => {
                let ours = [renderbuffer(machine, format, size, samples), RENDERBUFFER];
                Self::Samples { theirs: [name, target], ours, size }
            }
            _ => return Err("its samples cannot be copied".to_owned()),
        };
        backup.copy(machine, false);
        machine.gl.check("to copy it").map(|()| backup)
    }

    fn copy(&self, machine: &mut Machine, is_back: bool) {
        fn ends<T>(theirs: T, ours: T, is_back: bool) -> (T, T) {
            if is_back { (ours, theirs) } else { (theirs, ours) }
        }
        let gl = machine.gl;
        match *self {
            Self::Blitted { ref pairs, aspects, size } => {
                for (from, to) in pairs.iter().map(|&[theirs, ours]| ends(theirs, ours, is_back)) {
                    blit(machine, from, to, aspects, size);
                }
            }
            Self::Samples { theirs, ours, size } => {
                let ((from, to), [width, height]) =
                    (ends(theirs, ours, is_back), size.map(u32::cast_signed));
                gl.glCopyImageSubData(
                    from[0], from[1], 0, 0, 0, 0, to[0], to[1], 0, 0, 0, 0, width, height, 1,
                );
            }
            Self::Buffer { theirs, ours, size } => {
                let (from, to) = ends(theirs, ours, is_back);
                machine.set(Slot::Buffer(COPY_READ_BUFFER), [from]);
                machine.set(Slot::Buffer(COPY_WRITE_BUFFER), [to]);
                gl.glCopyBufferSubData(COPY_READ_BUFFER, COPY_WRITE_BUFFER, 0, 0, size as isize);
            }
        }
    }
}
