//! Each piece of state that a draw depends on, with how to read and write it.

use super::targets::{buffer_binding, indexed_binding, texture_binding};
use super::{Features, Setting, UniformType};
use crate::gl::Id::*;
use crate::gl::names::*;
use crate::gl::{Gl, Id};

/// Room for a matrix. Floats are their bits, and 64-bit numbers take two places.
pub type Value = [u32; 16];

pub fn value<const N: usize>(values: [u32; N]) -> Value {
    let mut value = [0; 16];
    value[..N].copy_from_slice(&values);
    value
}

/// Whether switching this capability leaves a pass fit to replay.
#[rustfmt::skip]
pub fn is_in_snapshots(capability: u32) -> bool {
    matches!(
        capability,
        BLEND | CULL_FACE | DEPTH_TEST | DITHER | POLYGON_OFFSET_FILL | SAMPLE_ALPHA_TO_COVERAGE
        | SAMPLE_COVERAGE | SCISSOR_TEST | STENCIL_TEST | PRIMITIVE_RESTART_FIXED_INDEX
        | RASTERIZER_DISCARD | SAMPLE_MASK | SAMPLE_SHADING | FRAMEBUFFER_SRGB_EXT | DEBUG_OUTPUT
        | DEBUG_OUTPUT_SYNCHRONOUS
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Enabled(u32),
    /// The arguments of one command that takes only numbers: `glViewport`, `glDepthFunc`.
    Arguments(Id),
    /// For one face: the arguments of `glStencilFuncSeparate` or its kin.
    Stencil(Id, u32),
    /// For one draw buffer, or for all before OpenGL ES 3.2: whether it blends, four factors, two
    /// operations, and four write masks.
    Blend(u32),
    SampleMask,
    PixelStore(u32),

    ActiveTexture,
    Program,
    ProgramPipeline,
    VertexArray,
    Renderbuffer,
    Buffer(u32),
    Framebuffer(u32),

    Texture {
        unit: u32,
        target: u32,
    },
    Sampler {
        unit: u32,
    },
    /// The texture, level, whether layered, layer, access and format.
    Image {
        unit: u32,
    },
    /// The buffer, offset and size.
    IndexedBuffer {
        target: u32,
        index: u32,
    },
    /// What an attribute is when its array is off.
    AttributeValue(u32),

    TextureParameter {
        target: u32,
        texture: u32,
        name: u32,
    },
    SamplerParameter {
        sampler: u32,
        name: u32,
    },
    Uniform {
        program: u32,
        location: u32,
        of: UniformType,
    },
    BlockBinding {
        program: u32,
        block: u32,
    },
    /// The program of one stage, which is named by its shader type.
    Stage {
        pipeline: u32,
        stage: u32,
    },
    WindowReadBuffer,
    ElementBuffer {
        array: u32,
    },
    AttributeEnabled {
        array: u32,
        index: u32,
    },
    /// Size, type, whether normalised, whether integer, stride, buffer, pointer and divisor.
    AttributePointer {
        array: u32,
        index: u32,
    },
    /// From OpenGL ES 3.1: size, type, whether normalised, whether integer, offset and binding.
    AttributeFormat {
        array: u32,
        index: u32,
    },
    /// The buffer, offset, stride and divisor.
    VertexBinding {
        array: u32,
        index: u32,
    },
}

impl Slot {
    pub const LAST_RANK: u8 = 2;

    /// A slot is reached only through slots of a higher rank.
    pub fn rank(self) -> u8 {
        match self {
            Self::ActiveTexture
            | Self::Program
            | Self::VertexArray
            | Self::Buffer(_)
            | Self::Framebuffer(_) => 2,
            Self::Texture { .. } => 1,
            _ => 0,
        }
    }

    /// What must be bound to reach it, and to write `new` to it.
    pub fn selectors(self, new: Option<&Value>) -> impl Iterator<Item = Setting> + use<> {
        let buffer = |target, at: usize| new.map(|it| (Self::Buffer(target), it[at]));
        let selectors = match self {
            Self::Texture { unit, .. } | Self::Sampler { unit } => {
                [Some((Self::ActiveTexture, TEXTURE0 + unit)), None]
            }
            Self::TextureParameter { target, texture, .. } => [
                Some((Self::Texture { unit: 0, target }, texture)),
                Some((Self::ActiveTexture, TEXTURE0)),
            ],
            // Binding at an index binds the target too.
            Self::IndexedBuffer { target, .. } => [buffer(target, 0), None],
            Self::Uniform { program, .. } => [Some((Self::Program, program)), None],
            Self::WindowReadBuffer => [Some((Self::Framebuffer(READ_FRAMEBUFFER), 0)), None],
            Self::AttributePointer { array, .. } => {
                [Some((Self::VertexArray, array)), buffer(ARRAY_BUFFER, 5)]
            }
            Self::ElementBuffer { array }
            | Self::AttributeEnabled { array, .. }
            | Self::AttributeFormat { array, .. }
            | Self::VertexBinding { array, .. } => [Some((Self::VertexArray, array)), None],
            _ => [None; 2],
        };
        selectors.into_iter().flatten().map(|(slot, name)| (slot, value([name])))
    }

    #[rustfmt::skip]
    pub fn read(self, gl: Gl, features: &Features) -> Value {
        let one = |name| value([gl.integer(name)]);
        let each = |names: &[u32], read: &dyn Fn(u32) -> u32| {
            std::array::from_fn(|at| names.get(at).map_or(0, |name| read(*name)))
        };
        let integers = |names: &[u32]| each(names, &|name| gl.integer(name));
        let at = |index| move |name| gl.value(glGetIntegeri_v, &[name, index]);
        let of_attribute = |index| move |name| gl.value(glGetVertexAttribiv, &[index, name]);
        let floats = |name| gl.values(glGetFloatv, &[name]);
        match self {
            Self::Enabled(capability) => value([gl.glIsEnabled(capability).into()]),
            Self::Arguments(command) => match command {
                glViewport => gl.values(glGetIntegerv, &[VIEWPORT]),
                glScissor => gl.values(glGetIntegerv, &[SCISSOR_BOX]),
                glDepthFunc => one(DEPTH_FUNC),
                glDepthMask => one(DEPTH_WRITEMASK),
                glCullFace => one(CULL_FACE_MODE),
                glFrontFace => one(FRONT_FACE),
                glClearStencil => one(STENCIL_CLEAR_VALUE),
                glPatchParameteri => value([PATCH_VERTICES, gl.integer(PATCH_VERTICES)]),
                glBlendColor => floats(BLEND_COLOR),
                glClearColor => floats(COLOR_CLEAR_VALUE),
                glClearDepthf => floats(DEPTH_CLEAR_VALUE),
                glDepthRangef => floats(DEPTH_RANGE),
                glLineWidth => floats(LINE_WIDTH),
                glMinSampleShading => floats(MIN_SAMPLE_SHADING_VALUE),
                glPolygonOffset => value([floats(POLYGON_OFFSET_FACTOR)[0], floats(POLYGON_OFFSET_UNITS)[0]]),
                glSampleCoverage => value([floats(SAMPLE_COVERAGE_VALUE)[0], gl.integer(SAMPLE_COVERAGE_INVERT)]),
                other => unreachable!("{other:?} is no slot"),
            },
            Self::Stencil(command, face) => integers(match (command, face) {
                (glStencilFuncSeparate, FRONT) => &[STENCIL_FUNC, STENCIL_REF, STENCIL_VALUE_MASK],
                (glStencilFuncSeparate, _) => &[STENCIL_BACK_FUNC, STENCIL_BACK_REF, STENCIL_BACK_VALUE_MASK],
                (glStencilOpSeparate, FRONT) => &[STENCIL_FAIL, STENCIL_PASS_DEPTH_FAIL, STENCIL_PASS_DEPTH_PASS],
                (glStencilOpSeparate, _) => &[STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_PASS],
                (_, FRONT) => &[STENCIL_WRITEMASK],
                _ => &[STENCIL_BACK_WRITEMASK],
            }),
            Self::Blend(index) => {
                let names = [BLEND_SRC_RGB, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_DST_ALPHA, BLEND_EQUATION_RGB, BLEND_EQUATION_ALPHA];
                let (is_on, mut blend, mask) = match features.version >= 32 {
                    true => (gl.glIsEnabledi(BLEND, index), each(&names, &at(index)), gl.values(glGetIntegeri_v, &[COLOR_WRITEMASK, index])),
                    false => (gl.glIsEnabled(BLEND), integers(&names), gl.values(glGetIntegerv, &[COLOR_WRITEMASK])),
                };
                blend.rotate_right(1);
                blend[0] = is_on.into();
                (0..4).for_each(|channel| blend[7 + channel] = (mask[channel] != 0).into());
                blend
            }
            Self::SampleMask => value([at(0)(SAMPLE_MASK_VALUE)]),
            Self::PixelStore(name) => one(name),
            Self::ActiveTexture => one(ACTIVE_TEXTURE),
            Self::Program => one(CURRENT_PROGRAM),
            Self::ProgramPipeline => one(PROGRAM_PIPELINE_BINDING),
            Self::VertexArray if !features.has_vertex_arrays => value([0]),
            Self::VertexArray => one(VERTEX_ARRAY_BINDING),
            Self::Renderbuffer => one(RENDERBUFFER_BINDING),
            Self::Buffer(target) => integers(buffer_binding(target).as_slice()),
            Self::Framebuffer(target) => value([features.bound(gl, target)]),
            Self::Texture { target, .. } => integers(texture_binding(target).as_slice()),
            Self::Sampler { .. } => one(SAMPLER_BINDING),
            Self::Image { unit } => each(&[IMAGE_BINDING_NAME, IMAGE_BINDING_LEVEL, IMAGE_BINDING_LAYERED, IMAGE_BINDING_LAYER, IMAGE_BINDING_ACCESS, IMAGE_BINDING_FORMAT], &at(unit)),
            Self::IndexedBuffer { target, index } => each(&indexed_binding(target), &|name| gl.value(glGetInteger64i_v, &[name, index])),
            Self::AttributeValue(index) => gl.values(glGetVertexAttribfv, &[index, CURRENT_VERTEX_ATTRIB]),
            // Every enumerant is exact as a float.
            Self::TextureParameter { target, name, .. } => gl.values(glGetTexParameterfv, &[target, name]),
            Self::SamplerParameter { sampler, name } => gl.values(glGetSamplerParameterfv, &[sampler, name]),
            Self::Uniform { program, location, of } => of.read(gl, program, location),
            Self::BlockBinding { program, block } => gl.values(glGetActiveUniformBlockiv, &[program, block, UNIFORM_BLOCK_BINDING]),
            Self::Stage { pipeline, stage } => gl.values(glGetProgramPipelineiv, &[pipeline, stage]),
            Self::WindowReadBuffer => one(READ_BUFFER),
            Self::ElementBuffer { .. } => one(ELEMENT_ARRAY_BUFFER_BINDING),
            Self::AttributeEnabled { index, .. } => value([of_attribute(index)(VERTEX_ATTRIB_ARRAY_ENABLED)]),
            Self::AttributePointer { index, .. } => {
                let get = of_attribute(index);
                let is_new = features.version >= 30;
                let has_divisors = is_new || features.extensions.iter().any(|it| it.ends_with("_instanced_arrays"));
                let [low, high, ..] = gl.values(glGetVertexAttribPointerv, &[index, VERTEX_ATTRIB_ARRAY_POINTER]);
                value([
                    get(VERTEX_ATTRIB_ARRAY_SIZE), get(VERTEX_ATTRIB_ARRAY_TYPE), get(VERTEX_ATTRIB_ARRAY_NORMALIZED),
                    if is_new { get(VERTEX_ATTRIB_ARRAY_INTEGER) } else { 0 },
                    get(VERTEX_ATTRIB_ARRAY_STRIDE), get(VERTEX_ATTRIB_ARRAY_BUFFER_BINDING), low, high,
                    if has_divisors { get(VERTEX_ATTRIB_ARRAY_DIVISOR) } else { 0 },
                ])
            }
            Self::AttributeFormat { index, .. } => each(&[VERTEX_ATTRIB_ARRAY_SIZE, VERTEX_ATTRIB_ARRAY_TYPE, VERTEX_ATTRIB_ARRAY_NORMALIZED, VERTEX_ATTRIB_ARRAY_INTEGER, VERTEX_ATTRIB_RELATIVE_OFFSET, VERTEX_ATTRIB_BINDING], &of_attribute(index)),
            Self::VertexBinding { index, .. } => {
                let offset = gl.value(glGetInteger64i_v, &[VERTEX_BINDING_OFFSET, index]);
                value([at(index)(VERTEX_BINDING_BUFFER), offset, at(index)(VERTEX_BINDING_STRIDE), at(index)(VERTEX_BINDING_DIVISOR)])
            }
        }
    }

    /// Its selectors must be set.
    #[rustfmt::skip]
    pub fn write(self, gl: Gl, features: &Features, value: &Value) {
        let call = |command: Id, before: &[u32], values: &[u32]| {
            let mut words = [0; 8];
            words.iter_mut().zip(before.iter().chain(values)).for_each(|(word, it)| *word = u64::from(*it));
            // SAFETY: none of the commands here takes a pointer.
            unsafe { gl.invoke(command, &words[..command.command().parameter_count()]) };
        };
        let switch = |on, off| if value[0] != 0 { on } else { off };
        match self {
            Self::Enabled(capability) => call(switch(glEnable, glDisable), &[capability], &[]),
            Self::Arguments(command) => call(command, &[], value),
            Self::Stencil(command, face) => call(command, &[face], value),
            Self::Blend(index) => {
                let (commands, index) = match features.version >= 32 {
                    true => ([switch(glEnablei, glDisablei), glBlendFuncSeparatei, glBlendEquationi, glBlendEquationSeparatei, glColorMaski], &[index][..]),
                    false => ([switch(glEnable, glDisable), glBlendFuncSeparate, glBlendEquation, glBlendEquationSeparate, glColorMask], &[][..]),
                };
                call(commands[0], &[BLEND], index);
                call(commands[1], index, &value[1..5]);
                // The advanced equations cannot be set apart.
                call(commands[if value[5] == value[6] { 2 } else { 3 }], index, &value[5..7]);
                call(commands[4], index, &value[7..11]);
            }
            Self::SampleMask => call(glSampleMaski, &[0], value),
            Self::PixelStore(name) => call(glPixelStorei, &[name], value),
            Self::ActiveTexture => call(glActiveTexture, &[], value),
            Self::Program => call(glUseProgram, &[], value),
            Self::ProgramPipeline => call(glBindProgramPipeline, &[], value),
            Self::VertexArray if !features.has_vertex_arrays => {}
            Self::VertexArray if features.version < 30 => call(glBindVertexArrayOES, &[], value),
            Self::VertexArray => call(glBindVertexArray, &[], value),
            Self::Renderbuffer => call(glBindRenderbuffer, &[RENDERBUFFER], value),
            Self::Buffer(target) => call(glBindBuffer, &[target], value),
            Self::Framebuffer(_) if features.version < 30 => call(glBindFramebuffer, &[FRAMEBUFFER], value),
            Self::Framebuffer(target) => call(glBindFramebuffer, &[target], value),
            Self::Texture { target, .. } => call(glBindTexture, &[target], value),
            Self::Sampler { unit } => call(glBindSampler, &[unit], value),
            Self::Image { unit } => call(glBindImageTexture, &[unit], value),
            Self::IndexedBuffer { target, index } if value[2] == 0 => call(glBindBufferBase, &[target, index], value),
            Self::IndexedBuffer { target, index } => call(glBindBufferRange, &[target, index], value),
            Self::AttributeValue(index) => gl.give(glVertexAttrib4fv, &[index], value),
            Self::TextureParameter { target, name, .. } => gl.give(glTexParameterfv, &[target, name], value),
            Self::SamplerParameter { sampler, name } => gl.give(glSamplerParameterfv, &[sampler, name], value),
            Self::Uniform { location, of, .. } => of.write(gl, location, value),
            Self::BlockBinding { program, block } => call(glUniformBlockBinding, &[program, block], value),
            Self::Stage { pipeline, stage } => call(glUseProgramStages, &[pipeline, crate::track::stage_bit(stage)], value),
            Self::WindowReadBuffer => call(glReadBuffer, &[], value),
            Self::ElementBuffer { .. } => call(glBindBuffer, &[ELEMENT_ARRAY_BUFFER], value),
            Self::AttributeEnabled { index, .. } => call(switch(glEnableVertexAttribArray, glDisableVertexAttribArray), &[index], &[]),
            Self::AttributePointer { index, .. } => {
                let [size, of, is_normalized, is_integer, stride, _, low, high, divisor, ..] = *value;
                let pointer = (u64::from(low) | u64::from(high) << 32) as usize as *const _;
                // SAFETY: the pointer is only kept. It is the app's own, or into a tape's copy.
                unsafe {
                    match is_integer {
                        0 => gl.glVertexAttribPointer(index, size as i32, of, is_normalized as u8, stride as i32, pointer),
                        _ => gl.glVertexAttribIPointer(index, size as i32, of, stride as i32, pointer),
                    }
                }
                match features.version {
                    30.. => gl.glVertexAttribDivisor(index, divisor),
                    _ if features.has("GL_EXT_instanced_arrays") => gl.glVertexAttribDivisorEXT(index, divisor),
                    _ if features.has("GL_ANGLE_instanced_arrays") => gl.glVertexAttribDivisorANGLE(index, divisor),
                    _ => {}
                }
            }
            Self::AttributeFormat { index, .. } => {
                let [size, of, is_normalized, is_integer, offset, binding, ..] = *value;
                match is_integer {
                    0 => call(glVertexAttribFormat, &[index, size, of, is_normalized, offset], &[]),
                    _ => call(glVertexAttribIFormat, &[index, size, of, offset], &[]),
                }
                gl.glVertexAttribBinding(index, binding);
            }
            Self::VertexBinding { index, .. } => {
                call(glBindVertexBuffer, &[index], value);
                gl.glVertexBindingDivisor(index, value[3]);
            }
        }
    }

    /// Where its value names a buffer.
    pub fn buffer_position(self) -> Option<usize> {
        match self {
            Self::Buffer(_)
            | Self::IndexedBuffer { .. }
            | Self::ElementBuffer { .. }
            | Self::VertexBinding { .. } => Some(0),
            Self::AttributePointer { .. } => Some(5),
            _ => None,
        }
    }
}
