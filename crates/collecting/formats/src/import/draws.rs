//! What every importer makes of a call: its id, kind, arguments and pass.

use std::fmt;

use drawscope_capture::{
    Api, Arguments, Attachment, Call, Draw, DrawKind, Frame, GpuTime, Pass, PassKind,
};

use crate::error::quoted;

pub(super) const NO_TIME: &str = "the imported source has no GPU times";

/// A draw's id in its source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum SourceId {
    Number(u64),
    /// Submit, command buffer and draw: "1.1.31".
    Dotted(String),
}

impl SourceId {
    /// `None` for empty text.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(None);
        }
        // Spreadsheets turn 12 into 12.0, and no dotted number has a draw 0.
        if let Ok(number) = text.strip_suffix(".0").unwrap_or(text).parse() {
            return Ok(Some(Self::Number(number)));
        }
        if text.split('.').all(|part| part.parse::<u32>().is_ok()) {
            return Ok(Some(Self::Dotted(text.to_owned())));
        }
        Err(format!("{} is not a draw id such as 410 or 1.1.31", quoted(text)))
    }
}

impl fmt::Display for SourceId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Dotted(text) => text.fmt(out),
        }
    }
}

/// Gives each draw its `api_id`. Dotted ids stay whole in `dc_id`, and their draws are numbered on
/// from the highest plain id, since their last parts collide across command buffers.
pub(super) fn assign_ids(draws: &mut [Draw], ids: &[SourceId]) {
    let numbers = ids.iter().filter_map(|id| match id {
        SourceId::Number(number) => Some(*number),
        SourceId::Dotted(_) => None,
    });
    let mut last = numbers.max().unwrap_or(0);
    for (draw, id) in draws.iter_mut().zip(ids) {
        draw.call.id = match id {
            SourceId::Number(number) => *number,
            SourceId::Dotted(text) => {
                draw.dc_id.get_or_insert_with(|| text.clone());
                last = last.wrapping_add(1);
                last
            }
        };
    }
}

/// A draw without a time, as all of Snapdragon Profiler's are.
pub(super) fn untimed(name: &str, parameters: &str, arguments: Arguments) -> Draw {
    Draw {
        call: Call { id: 0, name: name.to_owned(), parameters: parameters.to_owned() },
        kind: kind_of(name),
        arguments,
        time: GpuTime::missing(NO_TIME),
        ..Draw::default()
    }
}

fn kind_of(name: &str) -> DrawKind {
    if name.contains("Dispatch") {
        DrawKind::Dispatch
    } else if name.contains("MeshTasks") {
        DrawKind::MeshTasks
    } else if name.contains("TraceRays") {
        DrawKind::TraceRays
    } else {
        DrawKind::Draw
    }
}

pub(super) fn api_of(draws: &[Draw]) -> Option<Api> {
    draws.iter().find_map(|draw| match draw.call.name.get(..2) {
        Some("vk") => Some(Api::Vulkan),
        Some("gl") => Some(Api::Gles),
        _ => None,
    })
}

/// SDPCLI writes 0 for whatever a call does not have or it did not record. Only the zeros that
/// the call really has are kept.
pub(super) fn without_filler(name: &str, written: Arguments) -> Arguments {
    fn keep<T: Default + PartialEq>(value: Option<T>, is_real: bool) -> Option<T> {
        value.filter(|value| is_real || *value != T::default())
    }
    let (plain, indexed) = (name == "vkCmdDraw", name == "vkCmdDrawIndexed");
    let indirect = matches!(name, "vkCmdDrawIndirect" | "vkCmdDrawIndexedIndirect");
    Arguments {
        vertex_count: keep(written.vertex_count, plain),
        index_count: keep(written.index_count, indexed),
        instance_count: keep(written.instance_count, plain || indexed),
        first_vertex: keep(written.first_vertex.or(Some(0)), plain),
        first_index: keep(written.first_index.or(Some(0)), indexed),
        vertex_offset: keep(written.vertex_offset.or(Some(0)), indexed),
        first_instance: keep(written.first_instance.or(Some(0)), plain || indexed),
        draw_count: keep(written.draw_count, indirect),
        group_count: keep(written.group_count, name == "vkCmdDispatch"),
    }
}

/// What a source knows of the pass that a draw is in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Surroundings {
    /// Changes at a boundary that nothing else here shows, such as a new command buffer.
    pub stretch: (u64, u64),
    pub render_pass_id: Option<u64>,
    pub framebuffer_id: Option<u64>,
    pub attachments: Vec<Attachment>,
}

/// No source records where passes begin, so a pass is a run of draws with equal surroundings.
#[derive(Default)]
pub(super) struct PassRuns {
    passes: Vec<Pass>,
    current: Option<(PassKind, Surroundings)>,
}

impl PassRuns {
    pub fn place(&mut self, draw: &mut Draw, surroundings: Surroundings) {
        let next = match draw.kind {
            DrawKind::Draw | DrawKind::MeshTasks => (PassKind::Render, surroundings),
            // Sources list the targets that happened to be bound last.
            DrawKind::Dispatch | DrawKind::TraceRays => {
                let stretch = surroundings.stretch;
                (PassKind::Compute, Surroundings { stretch, ..Surroundings::default() })
            }
        };
        if self.current.as_ref() != Some(&next) {
            let (kind, surroundings) = &next;
            let sized = || surroundings.attachments.iter().filter(|target| target.width > 0);
            self.passes.push(Pass {
                id: self.passes.len() as u32,
                kind: *kind,
                markers: draw.markers.clone(),
                render_pass_id: surroundings.render_pass_id,
                framebuffer_id: surroundings.framebuffer_id,
                width: sized().map(|target| target.width).min(),
                height: sized().map(|target| target.height).min(),
                attachments: surroundings.attachments.clone(),
                time: GpuTime::missing(NO_TIME),
                overhead: GpuTime::missing(NO_TIME),
                ..Pass::default()
            });
            self.current = Some(next);
        }
        if let Some(pass) = self.passes.last_mut() {
            // A pass is under the markers that all its draws are under.
            let shared = pass.markers.iter().zip(&draw.markers).take_while(|(a, b)| a == b).count();
            pass.markers.truncate(shared);
            draw.pass_id = Some(pass.id);
        }
    }

    pub fn finish(self, frame: &mut Frame) {
        frame.passes = self.passes;
    }
}

/// `None` for the index types that mean no indices.
pub(super) fn index_bytes(index_type: &str) -> Option<u32> {
    let sizes = [("UINT8", 1), ("UINT16", 2), ("UINT32", 4)];
    sizes.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(index_type)).map(|size| size.1)
}

pub(super) fn confidence(written: Option<f64>) -> Result<f64, String> {
    match written.unwrap_or(0.0) {
        confidence @ 0.0..=1.0 => Ok(confidence),
        other => Err(format!("the confidence {other} is not between 0 and 1")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_has_the_markers_that_its_draws_share() {
        let mut runs = PassRuns::default();
        for tree in ["Oak", "Birch"] {
            let markers = ["World", "Forest", tree].map(String::from).to_vec();
            runs.place(&mut Draw { markers, ..Draw::default() }, Surroundings::default());
        }
        assert_eq!(runs.passes[0].markers, ["World", "Forest"]);
    }
}
