//! Textures, renderbuffers and windows, and how a shader sees a texture.

use drawscope_capture::{Image, Sampler, View};
use drawscope_protocol::ViewObject;

use super::Describer;
use super::render_state::{comparison, name};
use crate::formats::{Format, texture_format_name};
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::{Setting, Slot, Value};
use crate::track::TextureShape;

/// An image that the host can ask to read.
#[derive(Clone)]
pub struct Picture {
    pub source: Source,
    pub image: Image,
    /// Absent when it is compressed.
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The context may read from another surface than the one that it draws to.
    Window {
        is_readable: bool,
    },
    Renderbuffer(u32),
    Texture {
        name: u32,
        target: u32,
    },
}

impl Picture {
    pub fn layers(&self, mip: u32) -> std::ops::Range<u32> {
        0..self.image.layers.max(self.image.depth >> mip)
    }

    /// What is drawn to comes out with its top row first, like a window. Other textures come out
    /// as they were uploaded.
    pub fn is_read_from_top(&self) -> bool {
        self.image.is_target
            && !matches!(self.source, Source::Texture { target: TEXTURE_CUBE_MAP, .. })
    }
}

impl Source {
    pub fn check_readable(self) -> Result<(), String> {
        match self {
            Self::Window { is_readable: false } => {
                Err("the app reads from another EGL surface".to_owned())
            }
            _ => Ok(()),
        }
    }
}

/// Whether [`Describer::sampled`] keeps this parameter of a texture or a sampler.
pub fn is_parameter_kept(name: u32, version: u32) -> bool {
    match name {
        TEXTURE_MIN_FILTER
        | TEXTURE_MAG_FILTER
        | TEXTURE_WRAP_S
        | TEXTURE_WRAP_T
        | TEXTURE_MAX_ANISOTROPY_EXT => true,
        TEXTURE_WRAP_R
        | TEXTURE_COMPARE_MODE
        | TEXTURE_COMPARE_FUNC
        | TEXTURE_MIN_LOD
        | TEXTURE_MAX_LOD
        | TEXTURE_BASE_LEVEL
        | TEXTURE_MAX_LEVEL
        | TEXTURE_SWIZZLE_R..=TEXTURE_SWIZZLE_A => version >= 30,
        DEPTH_STENCIL_TEXTURE_MODE => version >= 31,
        _ => false,
    }
}

impl Describer<'_, '_> {
    /// The host takes a later description of an image in place of an earlier one.
    pub(super) fn add_picture(&mut self, picture: Picture) -> Picture {
        let id = picture.image.id;
        if self.catalog.pictures.get(&id).is_none_or(|known| known.image != picture.image) {
            self.catalog.unsent.images.push(picture.image.clone());
            self.catalog.pictures.insert(id, picture.clone());
        }
        picture
    }

    /// `None` if it has no storage, or none that can be learned of.
    pub fn texture(&mut self, name: u32, target: u32) -> Option<Picture> {
        let mut shape = self.objects.textures.get(&name).copied().unwrap_or_default();
        if shape.size[0] == 0 {
            shape = self.ask_driver(name, target, shape)?;
        }
        let ([width, height, third], format) =
            (shape.size, Format::of(shape.internal, shape.pixel_type));
        let image = Image {
            id: self.objects.id(Kind::Texture, name),
            name: self.objects.label_of(Kind::Texture, name),
            format: texture_format_name(shape.internal, shape.pixel_type),
            width,
            height,
            depth: if target == TEXTURE_3D { third } else { 1 },
            layers: match target {
                TEXTURE_3D => 1,
                TEXTURE_CUBE_MAP => 6,
                _ => third,
            },
            mips: shape.mips.max(1),
            samples: shape.samples.max(1),
            is_target: self.objects.targets.contains(&name),
            is_external: shape.is_external,
            ..Image::default()
        };
        Some(self.add_picture(Picture { source: Source::Texture { name, target }, image, format }))
    }

    fn ask_driver(
        &mut self,
        name: u32,
        target: u32,
        mut shape: TextureShape,
    ) -> Option<TextureShape> {
        let gl = self.machine.gl;
        if name == 0 || target == TEXTURE_BUFFER || gl.glIsTexture(name) == 0 {
            return None;
        }
        if target == TEXTURE_EXTERNAL_OES {
            let [width, height] = crate::probe::external_size(self.machine, name).ok()?;
            (shape.size, shape.internal) = ([width, height, 1], RGBA8);
        } else if self.machine.features.version >= 31 {
            self.machine.set(Slot::Texture { unit: 0, target }, [name]);
            self.machine.set(Slot::ActiveTexture, [TEXTURE0]);
            let face =
                if target == TEXTURE_CUBE_MAP { TEXTURE_CUBE_MAP_POSITIVE_X } else { target };
            let get = |name| gl.value(Id::glGetTexLevelParameteriv, &[face, 0, name]);
            shape.size = [TEXTURE_WIDTH, TEXTURE_HEIGHT, TEXTURE_DEPTH].map(get);
            shape.internal = get(TEXTURE_INTERNAL_FORMAT);
        }
        (shape.size[0] > 0).then_some(shape)
    }

    /// The ids of the view and the sampler at a texture unit. What they depend on is added to
    /// `settings`.
    pub fn sampled(
        &mut self,
        unit: u32,
        target: u32,
        settings: &mut Vec<Setting>,
    ) -> Option<(u64, u64)> {
        let features = self.machine.features;
        let is_new = features.version >= 30;
        let mut read = |slot: Slot| {
            settings.push((slot, self.machine.app(slot)));
            settings[settings.len() - 1].1
        };
        let texture = read(Slot::Texture { unit, target })[0];
        let sampler = if is_new { read(Slot::Sampler { unit })[0] } else { 0 };
        let is_filtered = !matches!(
            target,
            TEXTURE_BUFFER | TEXTURE_2D_MULTISAMPLE | TEXTURE_2D_MULTISAMPLE_ARRAY
        );
        let is_plain = is_new && is_filtered && target != TEXTURE_EXTERNAL_OES;
        let mut get = |name: u32, is_there: bool, of_sampler: bool, otherwise: f32| match sampler {
            _ if !is_there => otherwise,
            1.. if of_sampler => f32::from_bits(read(Slot::SamplerParameter { sampler, name })[0]),
            _ => f32::from_bits(read(Slot::TextureParameter { target, texture, name })[0]),
        };
        let [min, mag, s, t] =
            [TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER, TEXTURE_WRAP_S, TEXTURE_WRAP_T]
                .map(|name| get(name, is_filtered, true, NEAREST as f32) as u32);
        let r = get(TEXTURE_WRAP_R, is_plain, true, t as f32) as u32;
        let is_compared = get(TEXTURE_COMPARE_MODE, is_plain, true, 0.0) != 0.0;
        let function = get(TEXTURE_COMPARE_FUNC, is_plain, true, 0.0) as u32;
        let min_lod = get(TEXTURE_MIN_LOD, is_plain, true, 0.0).max(0.0);
        let max_lod = get(TEXTURE_MAX_LOD, is_plain, true, 1000.0);
        let anisotropy =
            get(TEXTURE_MAX_ANISOTROPY_EXT, is_filtered && features.has_anisotropy, true, 1.0);
        let base = get(TEXTURE_BASE_LEVEL, is_plain, false, 0.0) as u32;
        let top = get(TEXTURE_MAX_LEVEL, is_plain, false, 1000.0) as u32;
        let channels = [RED, GREEN, BLUE, ALPHA, ZERO, ONE];
        let swizzle: String = (0..4)
            .map(|at| {
                get(TEXTURE_SWIZZLE_R + at, is_plain, false, channels[at as usize] as f32) as u32
            })
            .filter_map(|source| {
                "rgba01".chars().nth(channels.iter().position(|it| *it == source)?)
            })
            .collect();
        let is_stencil =
            get(DEPTH_STENCIL_TEXTURE_MODE, is_plain && features.version >= 31, false, 0.0)
                == STENCIL_INDEX as f32;

        let image = self.texture(texture, target)?.image;
        let has_mips = !matches!(min, NEAREST | LINEAR);
        let base_mip = base.min(image.mips - 1);
        let mips = if has_mips { top.clamp(base_mip, image.mips - 1) - base_mip + 1 } else { 1 };
        let swizzle = (swizzle != "rgba").then_some(swizzle);
        let view = View { base_mip, mips, swizzle, ..whole_view(&image, target) };
        let filter = |is_linear| if is_linear { "LINEAR" } else { "NEAREST" }.to_owned();
        let sampler = Sampler {
            name: self.objects.label_of(Kind::Sampler, sampler),
            mag_filter: filter(mag == LINEAR),
            min_filter: filter(matches!(
                min,
                LINEAR | LINEAR_MIPMAP_NEAREST | LINEAR_MIPMAP_LINEAR
            )),
            mipmap_mode: filter(matches!(min, NEAREST_MIPMAP_LINEAR | LINEAR_MIPMAP_LINEAR)),
            address_modes: [s, t, r]
                .map(|mode| name(if is_filtered { mode } else { CLAMP_TO_EDGE })),
            max_anisotropy: (anisotropy > 1.0).then_some(anisotropy),
            compare: is_compared.then(|| comparison(function)),
            lod_bias: 0.0,
            min_lod,
            max_lod: if has_mips { max_lod } else { 0.0 },
        };
        let view = self.view(ViewObject { id: 0, image_id: image.id, view, is_stencil });
        Some((view, self.sampler(sampler.made_finite())))
    }

    /// The texture at an image unit, and the id of its view.
    pub fn stored(&mut self, unit: &Value, declared: u32) -> Option<(Picture, u64)> {
        let [name, base_mip, is_layered, layer, ..] = *unit;
        // A shader may see one layer of an array as a flat image.
        let target = self.objects.textures.get(&name).map_or(declared, |shape| shape.target);
        let picture = self.texture(name, target)?;
        let mut view = View { base_mip, mips: 1, ..whole_view(&picture.image, declared) };
        if is_layered == 0 && picture.image.layers > 1 {
            (view.base_layer, view.layers) = (layer, 1);
        }
        let id =
            self.view(ViewObject { id: 0, image_id: picture.image.id, view, is_stencil: false });
        Some((picture, id))
    }
}

fn whole_view(image: &Image, target: u32) -> View {
    let kind = match target {
        TEXTURE_3D => "3D",
        TEXTURE_CUBE_MAP => "CUBE",
        TEXTURE_CUBE_MAP_ARRAY => "CUBE_ARRAY",
        TEXTURE_2D_ARRAY | TEXTURE_2D_MULTISAMPLE_ARRAY => "2D_ARRAY",
        _ => "2D",
    };
    let (kind, format) = (kind.to_owned(), image.format.clone());
    View { kind, format, mips: image.mips, layers: image.layers, ..View::default() }
}
