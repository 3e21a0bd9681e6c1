//! What a unit has left in all that it writes, to tell whether a replay did the app's work.

use std::hash::BuildHasher;
use std::ops::Range;

use drawscope_protocol::Data;
use rustc_hash::FxBuildHasher;

use super::buffers::read_buffer;
use super::programs::Programs;
use super::read::Reader;
use super::saved::Storage;
use super::scratch::Scratch;
use crate::describe::Picture;
use crate::gl::names::*;
use crate::state::Machine;
use crate::tape::Tape;

/// Of one storage buffer.
const MOST_BYTES: u64 = 64 << 20;

pub struct Results(Vec<Result<Seen, String>>);

#[derive(PartialEq)]
enum Seen {
    Hash(u64),
    /// Of a window, or of what stands in for one. A driver may draw a window upside down, and so
    /// put the samples of an edge elsewhere.
    Roughly(Data),
}

impl Results {
    /// Of the app's own attachments, or else of those `in_place` of them. `is_rough` is for a
    /// window that is replayed on scratch, where only colour is compared.
    pub fn read(
        tape: &Tape,
        in_place: Option<&Scratch>,
        is_rough: bool,
        machine: &Machine,
        programs: &mut Programs,
    ) -> Self {
        let (gl, features) = (machine.gl, machine.features);
        let mut image = |picture: &Picture, mip, layers: Range<u32>, is_stencil| {
            // So that each read's copies are freed before the next is made.
            let machine = &mut Machine::new(gl, features);
            Reader { machine, programs }.image(picture, mip, layers, is_stencil)
        };
        let hash = |bytes: &[u8]| Seen::Hash(FxBuildHasher.hash_one(bytes));
        let aspects = [COLOR_BUFFER_BIT, DEPTH_BUFFER_BIT, STENCIL_BUFFER_BIT];
        let aspects = if is_rough { &aspects[..1] } else { &aspects[..] };
        let mut all = Vec::new();
        for (at, bound) in tape.target.attachments.iter().enumerate() {
            for aspect in aspects.iter().filter(|it| bound.written & !bound.discarded & **it != 0) {
                let is_stencil = *aspect == STENCIL_BUFFER_BIT;
                let data = match in_place {
                    Some(scratch) => image(&scratch.pictures[at], 0, 0..1, is_stencil),
                    None => image(&bound.picture, bound.mip, bound.layers.clone(), is_stencil),
                };
                all.push(data.map(|it| if is_rough { Seen::Roughly(it) } else { hash(&it.bytes) }));
            }
        }
        for storage in tape.before.storage() {
            all.push(match storage {
                Storage::Buffer(name) => {
                    read_buffer(&mut Machine::new(gl, features), *name, 0..MOST_BYTES)
                        .map(|bytes| hash(&bytes))
                }
                Storage::Image(picture, mip) => {
                    image(picture, *mip, picture.layers(*mip), false).map(|it| hash(&it.bytes))
                }
            });
        }
        Self(all)
    }

    /// Whether `other` is the same wherever these could be read. An error says why nothing could be
    /// compared.
    pub fn are_matched_by(&self, other: &Self) -> Result<bool, String> {
        let compared = self.0.iter().zip(&other.0).map(|pair| match pair {
            (Err(cause), _) => Err(cause.clone()),
            (Ok(own), Ok(other)) if own == other => Ok(true),
            (Ok(Seen::Roughly(own)), Ok(Seen::Roughly(other))) => looks_alike(own, other),
            _ => Ok(false),
        });
        let both = |a: Result<bool, String>, b: Result<bool, String>| match (a, b) {
            (Ok(a), Ok(b)) => Ok(a && b),
            (a, b) => b.or(a),
        };
        compared.reduce(both).unwrap_or_else(|| Err("it keeps none of its results".to_owned()))
    }
}

/// Whether nearly every pixel of `other` lies within the colours around that pixel in `own`.
fn looks_alike(own: &Data, other: &Data) -> Result<bool, String> {
    /// One step of a dithered 5-bit channel.
    const SLACK: u8 = 9;
    const PIXELS_TO_ONE_ODD: usize = 100;
    let layout = own.layout.as_ref().filter(|it| it.format.starts_with("R8G8B8A8"));
    let layout = layout.ok_or("a window with more than 8 bits to a channel is not compared")?;
    let (width, height) = (layout.width as usize, layout.height as usize);
    let (own, other) = (own.bytes.as_chunks::<4>().0, other.bytes.as_chunks::<4>().0);
    let around = |at: usize, end: usize| at.saturating_sub(1)..(at + 2).min(end);
    let is_odd = |at: &usize| {
        let near = around(at / width, height)
            .flat_map(|y| around(at % width, width).map(move |x| own[y * width + x]));
        (0..4).any(|channel| {
            let level = other[*at][channel];
            near.clone().all(|it| level > it[channel].saturating_add(SLACK))
                || near.clone().all(|it| level < it[channel].saturating_sub(SLACK))
        })
    };
    let mut odd = (0..own.len()).filter(|at| own[*at] != other[*at]).filter(is_odd);
    Ok(odd.nth(own.len() / PIXELS_TO_ONE_ODD).is_none())
}
