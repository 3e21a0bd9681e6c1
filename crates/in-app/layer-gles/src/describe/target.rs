//! A framebuffer's attachments.

use drawscope_capture::{Attachment, AttachmentRole, Image, LoadOp, StoreOp};

use super::{Describer, Picture, Source};
use crate::formats::Format;
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::Slot;

/// What a pass draws to.
#[derive(Default)]
pub struct Target {
    pub framebuffer: u32,
    pub attachments: Vec<Bound>,
    pub size: [u32; 2],
    pub samples: u32,
    /// Non-zero with multiview.
    pub view_mask: u32,
    /// It has an attachment that the layer cannot reach by name.
    pub is_partly_unknown: bool,
}

/// One attachment, and what the pass does with it.
#[derive(Clone)]
pub struct Bound {
    pub picture: Picture,
    pub format: Format,
    /// The bits of `glClear` that reach it.
    pub aspects: u32,
    /// For colour: its attachment point, and its place among the draw buffers.
    pub point: u32,
    pub draw_buffer: u32,
    pub mip: u32,
    pub layers: std::ops::Range<u32>,
    /// Aspects that were wholly cleared, or invalidated, before any draw.
    pub cleared: u32,
    pub undefined: u32,
    /// Aspects that were invalidated after the last draw.
    pub discarded: u32,
    /// Aspects that a draw or a clear may have changed.
    pub written: u32,
    /// Aspects that a draw's depth or stencil test reads.
    pub tested: u32,
}

impl Describer<'_, '_> {
    /// Of the framebuffer that the app has bound for drawing.
    pub fn target(&mut self, window: Window) -> Target {
        let (gl, features) = (self.machine.gl, self.machine.features);
        let framebuffer = gl.integer(FRAMEBUFFER_BINDING);
        let mut target =
            Target { framebuffer, samples: gl.integer(SAMPLES).max(1), ..Target::default() };
        let colours = (0..features.draw_buffers).map(|at| match features.version {
            30.. => (gl.integer(DRAW_BUFFER0 + at), at),
            _ => (COLOR_ATTACHMENT0, 0),
        });
        let others = [(DEPTH_ATTACHMENT, 0), (STENCIL_ATTACHMENT, 0)];
        for (point, draw_buffer) in
            colours.filter(|it| it.0 != NONE).chain(others).collect::<Vec<_>>()
        {
            match (self.attachment(FRAMEBUFFER, point, window), target.attachments.last_mut()) {
                (Ok(None), _) => {}
                (Ok(Some(new)), Some(last))
                    if point == STENCIL_ATTACHMENT
                        && last.picture.image.id == new.picture.image.id =>
                {
                    last.aspects |= new.aspects;
                }
                (Ok(Some(new)), _) => target.attachments.push(Bound { draw_buffer, ..new }),
                (Err(Unreachable), _) => target.is_partly_unknown = true,
            }
        }
        let sizes = target.attachments.iter().map(Bound::size);
        target.size = sizes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap_or_else(|| {
            let names = [FRAMEBUFFER_DEFAULT_WIDTH, FRAMEBUFFER_DEFAULT_HEIGHT];
            let get = |name| gl.value(Id::glGetFramebufferParameteriv, &[FRAMEBUFFER, name]);
            if features.version >= 31 { names.map(get) } else { [0, 0] }
        });
        if let Some(first) = target.attachments.first().filter(|_| framebuffer != 0) {
            let views = self.views(FRAMEBUFFER, first.point).min(31);
            target.view_mask = (1 << views) - 1;
        }
        target
    }

    /// 0 without multiview.
    fn views(&self, binding: u32, point: u32) -> u32 {
        let query = [binding, point, FRAMEBUFFER_ATTACHMENT_TEXTURE_NUM_VIEWS_OVR];
        let ask = || self.machine.gl.value(Id::glGetFramebufferAttachmentParameteriv, &query);
        // NVIDIA says that an ordinary texture has one.
        self.machine.features.has("GL_OVR_multiview").then(ask).filter(|it| *it > 1).unwrap_or(0)
    }

    /// Of the framebuffer at `binding`. A window's colour may be named by either point.
    pub fn attachment(
        &mut self,
        binding: u32,
        point: u32,
        window: Window,
    ) -> Result<Option<Bound>, Unreachable> {
        let (gl, version) = (self.machine.gl, self.machine.features.version);
        let is_window = self.machine.features.bound(gl, binding) == 0;
        let (aspects, of_window) = match point {
            DEPTH_ATTACHMENT => (DEPTH_BUFFER_BIT, DEPTH),
            STENCIL_ATTACHMENT => (STENCIL_BUFFER_BIT, STENCIL),
            _ => (COLOR_BUFFER_BIT, BACK),
        };
        let query = |point, name| {
            gl.value(Id::glGetFramebufferAttachmentParameteriv, &[binding, point, name])
        };
        let get = |name| query(if is_window { of_window } else { point }, name);
        let is_colour = aspects == COLOR_BUFFER_BIT;
        let bits = |at: usize| match version {
            _ if (at < 4) != is_colour => 0,
            // A window's depth and stencil are one image here.
            30.. if is_window && at >= 4 => {
                query([DEPTH, STENCIL][at - 4], FRAMEBUFFER_ATTACHMENT_RED_SIZE + at as u32)
            }
            30.. => get(FRAMEBUFFER_ATTACHMENT_RED_SIZE + at as u32),
            _ => gl.integer(RED_BITS + at as u32),
        };
        let kind = if is_window { NONE } else { get(FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) };
        if (is_window && window.size[0] == 0) || (!is_window && kind == NONE) {
            return Ok(None);
        }
        let bits: [u32; 6] = std::array::from_fn(bits);
        if !is_colour && bits[if aspects == DEPTH_BUFFER_BIT { 4 } else { 5 }] == 0 {
            return Ok(None);
        }
        let (component, is_srgb) = match version {
            30.. if is_window && bits[4] > 0 => {
                (query(DEPTH, FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE), false)
            }
            30.. => (
                get(FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE),
                get(FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == SRGB,
            ),
            _ => (UNSIGNED_NORMALIZED, false),
        };
        let format = Format::with_bits(bits, component, is_srgb);
        let (mut mip, mut layers) = (0, 0..1);
        let picture = match (kind, get(FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)) {
            (TEXTURE, name) => {
                let target = self.objects.textures.get(&name).map_or(TEXTURE_2D, |it| it.target);
                let picture = self.texture(name, target).ok_or(Unreachable)?;
                let face = get(FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE);
                let first = face
                    .checked_sub(TEXTURE_CUBE_MAP_POSITIVE_X)
                    .unwrap_or_else(|| get(FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER));
                mip = get(FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
                layers = match self.views(binding, point) {
                    0 if get(FRAMEBUFFER_ATTACHMENT_LAYERED) != 0 => picture.layers(mip),
                    0 => first..first + 1,
                    views => {
                        let first = get(FRAMEBUFFER_ATTACHMENT_TEXTURE_BASE_VIEW_INDEX_OVR);
                        first..first + views
                    }
                };
                picture
            }
            (RENDERBUFFER, name) => self.renderbuffer(name).ok_or(Unreachable)?,
            _ => self.window(format.ok_or(Unreachable)?, window),
        };
        // A driver may give more bits than were asked for, and may tell of one aspect of two.
        let packed = picture.format.filter(|it| it.attachment_point() == DEPTH_STENCIL_ATTACHMENT);
        let format = packed.or(format).or(picture.format).ok_or(Unreachable)?;
        let (cleared, undefined, discarded, written, tested) = Default::default();
        Ok(Some(Bound {
            picture,
            format,
            aspects,
            point,
            draw_buffer: 0,
            mip,
            layers,
            cleared,
            undefined,
            discarded,
            written,
            tested,
        }))
    }

    pub fn renderbuffer(&mut self, name: u32) -> Option<Picture> {
        let gl = self.machine.gl;
        // Binding the name of a deleted one would make a new one.
        (gl.glIsRenderbuffer(name) != 0).then(|| self.machine.set(Slot::Renderbuffer, [name]))?;
        let get = |name| gl.value(Id::glGetRenderbufferParameteriv, &[RENDERBUFFER, name]);
        let format = Format::of(get(RENDERBUFFER_INTERNAL_FORMAT), 0)?;
        let size = [RENDERBUFFER_WIDTH, RENDERBUFFER_HEIGHT].map(get);
        let image = Image {
            id: self.objects.id(Kind::Renderbuffer, name),
            name: self.objects.label_of(Kind::Renderbuffer, name),
            ..flat_target(format, size, get(RENDERBUFFER_SAMPLES))
        };
        Some(self.add_picture(Picture {
            source: Source::Renderbuffer(name),
            image,
            format: Some(format),
        }))
    }

    fn window(&mut self, format: Format, window: Window) -> Picture {
        let is_colour = format.aspects() == COLOR_BUFFER_BIT;
        let image = Image {
            id: self.id_of(&(window.handle, window.size, is_colour)).0,
            name: Some(if is_colour { "EGL surface" } else { "EGL surface's depth" }.to_owned()),
            is_external: true,
            ..flat_target(format, window.size, self.machine.gl.integer(SAMPLES))
        };
        let source = Source::Window { is_readable: window.is_readable };
        match self.catalog.pictures.get_mut(&image.id) {
            Some(known) => {
                known.source = source;
                known.clone()
            }
            None => self.add_picture(Picture { source, image, format: Some(format) }),
        }
    }
}

/// The context's EGL surface.
#[derive(Clone, Copy)]
pub struct Window {
    pub handle: usize,
    pub size: [u32; 2],
    /// It is also the surface that the context reads from.
    pub is_readable: bool,
}

/// An attachment that was deleted while attached, or has a format with no name.
pub struct Unreachable;

fn flat_target(format: Format, [width, height]: [u32; 2], samples: u32) -> Image {
    let (format, samples) = (format.name.to_owned(), samples.max(1));
    let one = Image { depth: 1, layers: 1, mips: 1, is_target: true, ..Image::default() };
    Image { format, width, height, samples, ..one }
}

impl Target {
    pub fn has(&self, aspect: u32) -> bool {
        self.attachments.iter().any(|it| it.aspects & aspect != 0)
    }

    pub fn is_layered(&self) -> bool {
        self.view_mask != 0 || self.attachments.iter().any(|it| it.layers.len() > 1)
    }

    pub fn colours(&self) -> impl Iterator<Item = &Bound> {
        self.attachments.iter().filter(|it| it.aspects == COLOR_BUFFER_BIT)
    }
}

impl Bound {
    /// Whether the pass begins with what was in one of these aspects.
    pub fn loads(&self, aspects: u32) -> bool {
        aspects & !(self.cleared | self.undefined) != 0
    }

    pub fn size(&self) -> [u32; 2] {
        [self.picture.image.width, self.picture.image.height].map(|side| (side >> self.mip).max(1))
    }

    /// `is_continued` says that the layer, and not the app, began the pass.
    pub fn describe(&self, index: u32, samples: u32, is_continued: bool) -> Attachment {
        let load = |aspect: u32| match () {
            () if self.cleared & aspect != 0 => Some(LoadOp::Clear),
            () if self.undefined & aspect != 0 => Some(LoadOp::DontCare),
            () => (!is_continued).then_some(LoadOp::Load),
        };
        let store = |aspect: u32| match self.discarded & aspect {
            0 => Some(StoreOp::Store),
            _ => Some(StoreOp::DontCare),
        };
        let (role, main) = match self.aspects {
            COLOR_BUFFER_BIT => (AttachmentRole::Color, COLOR_BUFFER_BIT),
            DEPTH_BUFFER_BIT => (AttachmentRole::Depth, DEPTH_BUFFER_BIT),
            STENCIL_BUFFER_BIT => (AttachmentRole::Stencil, STENCIL_BUFFER_BIT),
            _ => (AttachmentRole::DepthStencil, DEPTH_BUFFER_BIT),
        };
        let stencil = Some(self.aspects & STENCIL_BUFFER_BIT).filter(|bit| *bit != 0);
        let [width, height] = self.size();
        Attachment {
            index,
            role,
            image_id: Some(self.picture.image.id),
            format: self.picture.image.format.clone(),
            width,
            height,
            samples,
            mip: self.mip,
            base_layer: self.layers.start,
            load: load(main),
            store: store(main),
            stencil_load: stencil.and_then(load),
            stencil_store: stencil.and_then(store),
            is_read_only: self.written == 0,
            ..Attachment::default()
        }
    }
}
