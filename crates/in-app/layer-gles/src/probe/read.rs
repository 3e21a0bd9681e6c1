//! Reads images and buffers for the host.
//!
//! OpenGL ES can read back only colour that can be drawn to. So a shader samples the image and
//! packs its texels into integers, which serves for depth and for compressed textures too.

use std::ops::Range;

use drawscope_protocol::{BufferRange, Data, PixelLayout, Read};

use super::buffers::read_buffer;
use super::programs::Programs;
use super::scratch::Scratch;
use super::surface::{blit, framebuffer_of, read_pixels, renderbuffer, texture, write_plainly};
use super::why_no_drawing;
use crate::describe::{Catalog, Contents, Picture, Source};
use crate::formats::Format;
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::{Machine, Slot, UniformType};

const PACKED: Format = Format { internal: RGBA32UI, name: "R32G32B32A32_UINT" };
const EXTERNAL: &str = "#extension GL_OES_EGL_image_external_essl3 : require\n";

pub struct Reader<'a, 'f> {
    pub machine: &'a mut Machine<'f>,
    pub programs: &'a mut Programs,
}

/// How texels reach the host.
#[derive(Clone, Copy)]
struct Packing {
    format: &'static str,
    bytes: u32,
    /// The start of the sampler's type.
    prefix: &'static str,
    /// From the texel `t` to a `uvec4`.
    expression: &'static str,
}

impl Packing {
    #[rustfmt::skip]
    fn of(format: &str, is_stencil: bool) -> Self {
        let has = |word| format.contains(word);
        let (format, bytes, prefix, expression) = match () {
            () if is_stencil => ("S8_UINT", 1, "u", "t"),
            () if has("D16") || has("D24") || has("D32") => ("D32_SFLOAT", 4, "", "floatBitsToUint(t)"),
            () if has("UINT") => ("R32G32B32A32_UINT", 16, "u", "t"),
            () if has("SINT") => ("R32G32B32A32_SINT", 16, "i", "uvec4(t)"),
            () if has("32_SFLOAT") || has("16_UNORM") => ("R32G32B32A32_SFLOAT", 16, "", "floatBitsToUint(t)"),
            () if has("FLOAT") || has("SNORM") || has("R10") || has("R11") => {
                ("R16G16B16A16_SFLOAT", 8, "", "uvec4(packHalf2x16(t.xy), packHalf2x16(t.zw), 0, 0)")
            }
            () if has("SRGB") => ("R8G8B8A8_SRGB", 4, "", "bytes(vec4(encoded(t.rgb), t.a))"),
            () => ("R8G8B8A8_UNORM", 4, "", "bytes(t)"),
        };
        Self { format, bytes, prefix, expression }
    }

    /// Each pixel that it draws holds 16 bytes of one row. `where` gives the mip and the layer.
    fn shader(self, target: u32) -> String {
        let Self { bytes, prefix, expression, .. } = self;
        let face = "face((vec2(at) + 0.5) / vec2(textureSize(source, where.x).xy) * 2.0 - 1.0)";
        let (kind, fetch) = match target {
            TEXTURE_3D => ("3D", "texelFetch(source, ivec3(at, where.y), where.x)".to_owned()),
            TEXTURE_2D_ARRAY => {
                ("2DArray", "texelFetch(source, ivec3(at, where.y), where.x)".to_owned())
            }
            TEXTURE_CUBE_MAP => ("Cube", format!("textureLod(source, {face}, float(where.x))")),
            TEXTURE_CUBE_MAP_ARRAY => (
                "CubeArray",
                format!("textureLod(source, vec4({face}, where.y / 6), float(where.x))"),
            ),
            TEXTURE_EXTERNAL_OES => ("ExternalOES", "texelFetch(source, at, 0)".to_owned()),
            _ => ("2D", "texelFetch(source, at, where.x)".to_owned()),
        };
        let extension = if target == TEXTURE_EXTERNAL_OES { EXTERNAL } else { "" };
        let store = match bytes {
            16 => "words = p;".to_owned(),
            8 => "words[2 * i] = p.x; words[2 * i + 1] = p.y;".to_owned(),
            _ => format!("words[i * {bytes} / 4] |= p.x << (i * {bytes} % 4 * 8);"),
        };
        format!(
            "{extension}precision highp float; precision highp int;
            uniform highp {prefix}sampler{kind} source;
            uniform ivec2 where;
            out uvec4 result;
            uvec4 bytes(vec4 t) {{
                uvec4 b = uvec4(clamp(t, 0.0, 1.0) * 255.0 + 0.5);
                return uvec4(b.r | b.g << 8 | b.b << 16 | b.a << 24);
            }}
            vec3 encoded(vec3 c) {{
                return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThan(c, vec3(0.0031308)));
            }}
            vec3 face(vec2 c) {{
                int f = where.y % 6;
                return f == 0 ? vec3(1, -c.y, -c.x) : f == 1 ? vec3(-1, -c.y, c.x) : f == 2 ? vec3(c.x, 1, c.y)
                    : f == 3 ? vec3(c.x, -1, -c.y) : f == 4 ? vec3(c.x, -c.y, 1) : vec3(-c.x, -c.y, -1);
            }}
            void main() {{
                uvec4 words = uvec4(0);
                int last = textureSize(source, where.x).x - 1;
                for (int i = 0; i < 16 / {bytes}; i++) {{
                    ivec2 at = ivec2(min(int(gl_FragCoord.x) * (16 / {bytes}) + i, last), gl_FragCoord.y);
                    {prefix}vec4 t = {fetch};
                    uvec4 p = {expression};
                    {store}
                }}
                result = words;
            }}"
        )
    }
}

/// No query gives the size of an external texture, but a shader can.
pub fn external_size(machine: &mut Machine, name: u32) -> Result<[u32; 2], String> {
    let shader = format!(
        "{EXTERNAL}uniform highp samplerExternalOES source; out highp uvec4 size;
        void main() {{ size = uvec4(textureSize(source, 0), 0, 0); }}"
    );
    if machine.features.version < 30 {
        return Err("OpenGL ES 2.0 does not tell".to_owned());
    }
    // A machine of its own, so that its program is not in use when it is deleted.
    let (gl, mut programs) = (machine.gl, Programs::default());
    let size = {
        let machine = &mut Machine::new(gl, machine.features);
        let target = Source::Renderbuffer(renderbuffer(machine, PACKED, [1, 1], 1));
        let framebuffer = framebuffer_of(machine, target, PACKED, 0, 0);
        let mut reader = Reader { machine, programs: &mut programs };
        let drawn = reader.draw(&shader, (name, TEXTURE_EXTERNAL_OES), [0, 0, 1, 1], [0; 2]);
        drawn.map(|()| read_pixels(machine, framebuffer, [1, 1], UNSIGNED_INT))
    };
    programs.release(gl);
    size.map(|bytes| [0, 1].map(|at| u32::from_ne_bytes(bytes.as_chunks().0[at])))
}

impl Reader<'_, '_> {
    /// The pictures of a `scratch` framebuffer are read in place of the app's.
    pub fn read_all(
        &mut self,
        reads: &[Read],
        catalog: &Catalog,
        scratch: Option<&Scratch>,
    ) -> Vec<Result<Data, String>> {
        let (gl, features) = (self.machine.gl, self.machine.features);
        let read = |read: &Read| {
            // So that each read's copies are freed before the next is made.
            let machine = &mut Machine::new(gl, features);
            match *read {
                Read::Buffer(range) => buffer(machine, range, catalog),
                Read::Image { image_id, mip, base_layer, layers, stencil } => {
                    let mut reader = Reader { machine, programs: self.programs };
                    let mut in_place = scratch.iter().flat_map(|it| &it.pictures);
                    if let Some(picture) = in_place.find(|it| it.image.id == image_id) {
                        return reader.image(picture, 0, 0..1, stencil);
                    }
                    let picture =
                        catalog.pictures.get(&image_id).ok_or("the image is not known")?;
                    let layers = match picture.image.depth {
                        1 => base_layer..base_layer + layers,
                        depth => 0..(depth >> mip).max(1),
                    };
                    reader.image(picture, mip, layers, stencil)
                }
            }
        };
        reads.iter().map(read).collect()
    }

    pub fn image(
        &mut self,
        picture: &Picture,
        mip: u32,
        layers: Range<u32>,
        is_stencil: bool,
    ) -> Result<Data, String> {
        let Picture { source, image, format } = picture;
        source.check_readable()?;
        let size = [image.width, image.height].map(|side| (side >> mip).max(1));
        let is_stencil = is_stencil || image.format == "S8_UINT";
        let packing = Packing::of(&image.format, is_stencil);
        let (mut bytes, version) = (Vec::new(), self.machine.features.version);
        // A blit of depth needs the very format that the driver chose, which sampling does not.
        let is_sampled = version >= 30
            && image.samples == 1
            && (!image.is_target || packing.format == "D32_SFLOAT");
        self.machine.gl.take_errors();
        for layer in layers.clone() {
            let pixels = match (*source, format) {
                (Source::Texture { name, target }, _) if is_sampled => {
                    self.sample((name, target), mip, layer, size, packing, is_stencil)?
                }
                (_, Some(format)) => self.copy_out(picture, *format, mip, layer, size, packing)?,
                (_, None) => {
                    return Err("OpenGL ES 2.0 cannot read a compressed texture".to_owned());
                }
            };
            add_rows(&mut bytes, &pixels, size, packing.bytes, picture.is_read_from_top());
        }
        self.machine.gl.check("to read it")?;
        Ok(data(bytes, packing, size, layers.len() as u32))
    }

    /// The red channel of a texture of the layer's own.
    pub fn counts(&mut self, name: u32, size: [u32; 2]) -> Result<Data, String> {
        let expression = "uvec4(packHalf2x16(vec2(min(t.r, 65504.0), 0)))";
        let packing = Packing { format: "R16_SFLOAT", bytes: 2, prefix: "", expression };
        let (pixels, mut bytes) =
            (self.sample((name, TEXTURE_2D), 0, 0, size, packing, false)?, Vec::new());
        add_rows(&mut bytes, &pixels, size, packing.bytes, true);
        self.machine.gl.check("to read the counts").map(|()| data(bytes, packing, size, 1))
    }

    /// Through a framebuffer, which resolves samples and reaches what is no texture.
    fn copy_out(
        &mut self,
        picture: &Picture,
        format: Format,
        mip: u32,
        layer: u32,
        size: [u32; 2],
        packing: Packing,
    ) -> Result<Vec<u8>, String> {
        let theirs = framebuffer_of(self.machine, picture.source, format, mip, layer);
        let is_plain = packing.format.starts_with("R8G8B8A8");
        match self.machine.features.version {
            ..30 if is_plain => return Ok(read_pixels(self.machine, theirs, size, UNSIGNED_BYTE)),
            ..30 => return Err("OpenGL ES 2.0 can read only 8-bit colour".to_owned()),
            30 if packing.bytes == 1 => return Err("OpenGL ES 3.0 cannot read stencil".to_owned()),
            _ => {}
        }
        let name = texture(self.machine, format, size);
        let ours = framebuffer_of(
            self.machine,
            Source::Texture { name, target: TEXTURE_2D },
            format,
            0,
            0,
        );
        let aspects = match format.aspects() {
            _ if packing.bytes == 1 => STENCIL_BUFFER_BIT,
            aspects => aspects & !STENCIL_BUFFER_BIT,
        };
        blit(self.machine, theirs, ours, aspects, size);
        match is_plain {
            true => Ok(read_pixels(self.machine, ours, size, UNSIGNED_BYTE)),
            false => self.sample((name, TEXTURE_2D), 0, 0, size, packing, packing.bytes == 1),
        }
    }

    /// Its rows are padded to 16 bytes.
    fn sample(
        &mut self,
        source: (u32, u32),
        mip: u32,
        layer: u32,
        size: [u32; 2],
        packing: Packing,
        is_stencil: bool,
    ) -> Result<Vec<u8>, String> {
        let ((texture, target), machine) = (source, &mut *self.machine);
        let parameter = |name| Slot::TextureParameter { target, texture, name };
        let mut base = 0;
        if target != TEXTURE_EXTERNAL_OES {
            base = f32::from_bits(machine.name(parameter(TEXTURE_BASE_LEVEL))) as u32;
            let mut set =
                |name, value: u32| machine.set(parameter(name), [(value as f32).to_bits()]);
            (0..)
                .zip([RED, GREEN, BLUE, ALPHA])
                .for_each(|(at, own)| set(TEXTURE_SWIZZLE_R + at, own));
            if is_stencil || (packing.format == "D32_SFLOAT" && machine.features.version >= 31) {
                let mode = if is_stencil { STENCIL_INDEX } else { DEPTH_COMPONENT };
                machine.set(parameter(DEPTH_STENCIL_TEXTURE_MODE), [(mode as f32).to_bits()]);
            }
        }
        let packed = [(size[0] * packing.bytes).div_ceil(16), size[1]];
        let output = Source::Renderbuffer(renderbuffer(machine, PACKED, packed, 1));
        let framebuffer = framebuffer_of(machine, output, PACKED, 0, 0);
        let place = [mip.checked_sub(base).ok_or("it is below the texture's base level")?, layer];
        self.draw(&packing.shader(target), source, [0, 0, packed[0], packed[1]], place)?;
        Ok(read_pixels(self.machine, framebuffer, packed, UNSIGNED_INT))
    }

    /// Runs a fragment shader on a rectangle of the bound framebuffer. It gets an unfiltered
    /// texture, and `place` in its uniform `where`.
    pub fn draw(
        &mut self,
        shader: &str,
        (name, target): (u32, u32),
        rectangle: [u32; 4],
        place: [u32; 2],
    ) -> Result<(), String> {
        let machine = &mut *self.machine;
        let gl = machine.gl;
        why_no_drawing(gl, machine.features).map_or(Ok(()), Err)?;
        let program = self.programs.own(
            gl,
            if target == TEXTURE_CUBE_MAP_ARRAY { 32 } else { 30 },
            shader,
        )?;
        if let Some(location) = gl.find(Id::glGetUniformLocation, program, "where") {
            let of = UniformType::Numbers {
                scalar: drawscope_capture::Scalar::Signed,
                columns: 1,
                rows: 2,
            };
            machine.set(Slot::Uniform { program, location, of }, place);
        }
        let [sampler, array] =
            [Kind::Sampler, Kind::VertexArray].map(|kind| machine.temporary(kind));
        // A texture with one mip would be incomplete if mips were asked for.
        let filter = if place[0] > 0 { NEAREST_MIPMAP_NEAREST } else { NEAREST };
        let parameters = [
            (TEXTURE_MIN_FILTER, filter),
            (TEXTURE_MAG_FILTER, NEAREST),
            (TEXTURE_WRAP_S, CLAMP_TO_EDGE),
            (TEXTURE_WRAP_T, CLAMP_TO_EDGE),
        ];
        parameters
            .into_iter()
            .for_each(|(name, value)| gl.glSamplerParameteri(sampler, name, value as i32));
        machine.set(Slot::Texture { unit: 0, target }, [name]);
        machine.set(Slot::Sampler { unit: 0 }, [sampler]);
        machine.set(Slot::Program, [program]);
        machine.set(Slot::VertexArray, [array]);
        write_plainly(machine, rectangle);
        // SAFETY: the vertex array has no arrays.
        unsafe { gl.glDrawArrays(TRIANGLES, 0, 3) };
        Ok(())
    }
}

fn buffer(machine: &mut Machine, range: BufferRange, catalog: &Catalog) -> Result<Data, String> {
    let BufferRange { buffer_id, offset, size } = range;
    let bytes = match catalog.buffers.get(&buffer_id).ok_or("the buffer is not known")? {
        Contents::Buffer(name) => read_buffer(machine, *name, offset..offset.saturating_add(size))?,
        Contents::Memory(start, bytes) => {
            let rest = offset.checked_sub(*start).and_then(|skipped| bytes.get(skipped as usize..));
            let rest = rest.ok_or("it lies outside what the draw read")?;
            rest[..rest.len().min(size as usize)].to_vec()
        }
    };
    Ok(Data { bytes: bytes.into(), layout: None })
}

/// Takes the padding off the rows.
fn add_rows(
    all: &mut Vec<u8>,
    pixels: &[u8],
    [width, height]: [u32; 2],
    bytes: u32,
    is_flipped: bool,
) {
    let (pitch, height) = (pixels.len() / height as usize, height as usize);
    for row in (0..height).map(|row| if is_flipped { height - 1 - row } else { row }) {
        all.extend_from_slice(&pixels[row * pitch..][..(width * bytes) as usize]);
    }
}

fn data(bytes: Vec<u8>, packing: Packing, [width, height]: [u32; 2], slices: u32) -> Data {
    let format = packing.format.to_owned();
    Data { bytes: bytes.into(), layout: Some(PixelLayout { format, width, height, slices }) }
}
