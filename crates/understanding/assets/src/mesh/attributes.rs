//! Reads vertex attributes, and guesses which are the position, the normal and the UV.

use std::collections::hash_map::Entry;

use drawscope_capture::{Attribute, BlobSource, Mesh, Stream};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::format::{Format, Numeric, Texel};

/// Twice what devices offer.
const MAX_ATTRIBUTES: usize = 64;
const NORMAL_SAMPLES: usize = 64;

/// How many bytes of a binding hold `elements` vertices or instances, counted from the start of
/// the first. The last one ends with its last attribute, which may be before or after the stride.
pub fn stream_bytes(attributes: &[Attribute], stream: &Stream, elements: u32) -> u64 {
    let end = |attribute: &Attribute| {
        let size = Format::parse(&attribute.format).map(|format| format.block_bytes());
        size.map_or(stream.stride.into(), |size| u64::from(attribute.offset) + u64::from(size))
    };
    let last = attributes.iter().filter(|it| it.binding == stream.binding).map(end).max();
    match (elements.checked_sub(1), last) {
        (Some(before), Some(last)) => u64::from(before) * u64::from(stream.stride) + last,
        _ => 0,
    }
}

/// The attributes' own sizes: what a vertex fetches, without padding and per-instance data.
pub(super) fn bytes_per_vertex(mesh: &Mesh) -> Option<u32> {
    let size =
        |(attribute, _): (&Attribute, _)| Some(Format::parse(&attribute.format)?.block_bytes());
    per_vertex(mesh).map(size).sum::<Option<u32>>().filter(|bytes| *bytes > 0)
}

/// A stride of 0 gives every vertex the same value, so it describes no shape.
fn per_vertex(mesh: &Mesh) -> impl Iterator<Item = (&Attribute, &Stream)> {
    mesh.attributes.iter().take(MAX_ATTRIBUTES).filter_map(|attribute| {
        let stream = mesh.streams.iter().find(|stream| stream.binding == attribute.binding)?;
        (!stream.per_instance && stream.stride > 0).then_some((attribute, stream))
    })
}

pub(super) struct Source<'a> {
    attribute: &'a Attribute,
    stream: &'a Stream,
    format: Format,
    role: Option<Role>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Position,
    Normal,
    Uv,
    Other,
}

pub(super) struct Columns<'a> {
    /// By binding.
    data: FxHashMap<u32, Vec<u8>>,
    pub position: Option<Source<'a>>,
    pub normal: Option<Source<'a>>,
    pub uv: Option<Source<'a>>,
}

impl<'a> Columns<'a> {
    /// A telling name wins. Among the others the lowest location with a fitting format does.
    pub fn choose(
        mesh: &'a Mesh,
        blobs: &(impl BlobSource + ?Sized),
        vertices: &[u32],
    ) -> Result<Self> {
        let mut columns =
            Self { data: FxHashMap::default(), position: None, normal: None, uv: None };
        let mut sources = Vec::new();
        for (attribute, stream) in per_vertex(mesh) {
            let format = Format::parse(&attribute.format)
                .filter(|format| !format.is_compressed() && format.components() >= 2);
            let (Some(format), Some(blob)) = (format, &stream.data) else { continue };
            if let Entry::Vacant(entry) = columns.data.entry(stream.binding) {
                entry.insert(blobs.blob(blob)?);
            }
            let role = attribute.name.as_deref().and_then(role_of);
            sources.push(Source { attribute, stream, format, role });
        }
        sources.sort_by_key(|source| source.attribute.location);
        let mut take = |role,
                        is_possible: fn(&Source) -> bool,
                        is_likely: &dyn Fn(&Source) -> bool| {
            let named = sources.iter().position(|it| it.role == Some(role) && is_possible(it));
            let guessed = || {
                sources.iter().position(|it| it.role.is_none() && is_possible(it) && is_likely(it))
            };
            named.or_else(guessed).map(|at| sources.remove(at))
        };
        // Bytes are colours or bone indices far more often than positions.
        let is_wide = |it: &Source| it.format.block_bytes() > it.format.components();
        let position = take(Role::Position, |_| true, &is_wide)
            .or_else(|| take(Role::Position, |_| true, &|_| true));
        let is_unit = |it: &Source| columns.holds_unit_vectors(it, vertices);
        let normal = take(Role::Normal, |it| it.format.components() >= 3, &is_unit);
        let is_pair =
            |it: &Source| it.format.components() == 2 && it.format.numeric() != Numeric::Snorm;
        let uv = take(Role::Uv, |_| true, &is_pair);
        Ok(Self { position, normal, uv, ..columns })
    }

    /// `None` when the vertex lies outside the captured data.
    pub fn read(&self, source: &Source, vertex: u32) -> Option<Texel> {
        let element = u64::from(vertex.checked_sub(source.stream.first_element)?);
        let start = element * u64::from(source.stream.stride) + u64::from(source.attribute.offset);
        let bytes = self.data.get(&source.stream.binding)?.get(usize::try_from(start).ok()?..)?;
        let mut value = [[0.0; 4]];
        source.format.decode_block(bytes.get(..source.format.block_bytes() as usize)?, &mut value);
        Some(value[0])
    }

    /// Pure red, green and blue have length 1 too, but colours are never signed.
    fn holds_unit_vectors(&self, source: &Source, vertices: &[u32]) -> bool {
        let sample = vertices.iter().step_by(vertices.len() / NORMAL_SAMPLES + 1);
        let values: Vec<Texel> = sample.filter_map(|vertex| self.read(source, *vertex)).collect();
        let is_unit = |[x, y, z, _]: &&Texel| (x * x + y * y + z * z - 1.0).abs() < 0.1;
        matches!(source.format.numeric(), Numeric::Snorm | Numeric::Sfloat)
            && values.iter().filter(is_unit).count() * 10 > values.len() * 9
    }
}

fn role_of(name: &str) -> Option<Role> {
    // The first match wins: "vertex_color" is a colour, and "binormal" is no normal.
    const WORDS: [(Role, &[&str]); 4] = [
        (Role::Other, &["col", "tangent", "binormal", "weight", "bone", "joint", "blend", "prev"]),
        (Role::Normal, &["norm", "nrm"]),
        (Role::Uv, &["uv", "tex_coord", "texcoord", "texturecoord", "texture_coord"]),
        (Role::Position, &["pos", "vert"]),
    ];
    let name = name.to_lowercase();
    let is_named = |(_, words): &(Role, &[&str])| words.iter().any(|word| name.contains(word));
    WORDS.into_iter().find(is_named).map(|(role, _)| role)
}
