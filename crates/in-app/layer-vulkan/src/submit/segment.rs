//! Re-records a stretch of a stream for real, with a timestamp after each unit in it.

use drawscope_layer_core::Session;
use drawscope_protocol::{Event, UnitTime};

use crate::describe::Misdeclared;
use crate::gpu::{Timestamps, Work};
use crate::stream::{Item, LiveState, Stream, apply_layouts};
use crate::tape::{Role, role};
use crate::track::Objects;
use crate::vk::{self, Command, Status};

/// Goes through a stream from its start, so that the app's work is recorded once and in order.
pub struct Cursor<'a> {
    stream: &'a Stream<'a>,
    frame: u64,
    first_unit_index: u32,
    position: usize,
    next_unit: usize,
    state: LiveState<'a>,
    labels: Labels<'a>,
    /// Of the unit that the next segment holds.
    pub misdeclared: Misdeclared,
}

/// What the stream's labels amount to. A cut must not fall between a label's two ends, since older
/// Mesa crashes on a buffer that begins a label after ending one that it did not begin. So pairs
/// are left out, and the unpaired ones get buffers of their own.
#[derive(Default)]
struct Labels<'a> {
    closed: Vec<Command<'a>>,
    opened: Vec<Command<'a>>,
}

impl Labels<'_> {
    fn flush(
        &mut self,
        work: &mut Work,
        buffers: &mut Vec<vk::CommandBuffer>,
    ) -> Result<(), Status> {
        for commands in [&mut self.closed, &mut self.opened].into_iter().filter(|it| !it.is_empty())
        {
            let recording = work.begin()?;
            commands.drain(..).for_each(|command| recording.replay(command));
            buffers.push(recording.end()?);
        }
        Ok(())
    }
}

pub struct Segment {
    pub buffers: Vec<vk::CommandBuffer>,
    pub timing: Option<Timing>,
}

/// Unit `n` lies between places `n` and `n + 1`.
pub struct Timing {
    frame: u64,
    stamps: Timestamps,
    units: Vec<UnitTime>,
}

impl Timing {
    /// Once the segment has run. Gives back the pool.
    pub fn report(self, session: &mut Session) -> Timestamps {
        let Ok(ticks) = self.stamps.ticks() else { return self.stamps };
        let time = |(place, unit): (usize, UnitTime)| {
            Some(UnitTime {
                ns: ticks.ns_between(place, place + 1).filter(|ns| *ns >= 0.0)?,
                ..unit
            })
        };
        session.send(&Event::Timed {
            frame: self.frame,
            times: self.units.into_iter().enumerate().filter_map(time).collect(),
        });
        self.stamps
    }
}

impl<'a> Cursor<'a> {
    pub fn new(stream: &'a Stream<'a>, frame: u64, first_unit_index: u32) -> Self {
        Self {
            stream,
            frame,
            first_unit_index,
            position: 0,
            next_unit: 0,
            state: LiveState::default(),
            labels: Labels::default(),
            misdeclared: Misdeclared::default(),
        }
    }

    pub fn state(&self) -> Vec<Command<'a>> {
        self.state.commands()
    }

    /// Records up to the cut at `end`. After an earlier part of the batch it starts with a barrier.
    pub fn record(
        &mut self,
        objects: &Objects,
        work: &mut Work,
        end: usize,
        follows_a_cut: bool,
    ) -> Result<Segment, Status> {
        let spans = &self.stream.units[self.next_unit..];
        let spans = &spans[..spans.partition_point(|span| span.work.end <= end)];
        let stamps =
            (!spans.is_empty()).then(|| Timestamps::reusing(work, spans.len() + 1).ok()).flatten();
        let (mut buffers, mut recording) = (Vec::new(), work.begin()?);
        if follows_a_cut {
            recording.barrier();
            std::mem::take(&mut self.misdeclared).restate(&recording);
        }
        if let Some(stamps) = &stamps {
            stamps.reset(&recording);
            stamps.write_exactly(&recording);
        }
        self.state().into_iter().for_each(|command| recording.replay(command));
        let mut unit_ends = spans.iter().map(|span| span.work.end).peekable();
        for (position, item) in (self.position..).zip(&self.stream.items[self.position..end]) {
            match item {
                Item::Command(command) => match role(*command) {
                    Role::BeginLabel => self.labels.opened.push(*command),
                    Role::EndLabel if self.labels.opened.pop().is_some() => {}
                    Role::EndLabel => self.labels.closed.push(*command),
                    _ => recording.replay(*command),
                },
                Item::Fresh => {}
                Item::Opaque(opaque) => {
                    buffers.push(recording.end()?);
                    self.labels.flush(work, &mut buffers)?;
                    buffers.extend(&opaque.buffers);
                    recording = work.begin()?;
                }
            }
            self.state.take(item);
            item.commands().iter().for_each(|command| apply_layouts(objects, *command));
            if let Some(stamps) = unit_ends.next_if_eq(&(position + 1)).and(stamps.as_ref()) {
                stamps.write_exactly(&recording);
            }
        }
        buffers.push(recording.end()?);
        if end == self.stream.items.len() {
            self.labels.flush(work, &mut buffers)?;
        }
        let indices = self.first_unit_index + self.next_unit as u32..;
        let units = indices.zip(spans).map(|(index, span)| UnitTime {
            index,
            signature: span.signature,
            shape: span.shape,
            ns: 0.0,
        });
        let timing =
            stamps.map(|stamps| Timing { frame: self.frame, stamps, units: units.collect() });
        (self.position, self.next_unit) = (end, self.next_unit + spans.len());
        Ok(Segment { buffers, timing })
    }
}
