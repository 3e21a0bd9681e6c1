//! Keeps what a dispatch needs to run again by itself.

use std::collections::HashSet;

use drawscope_capture::{DrawKind, Replay};
use drawscope_protocol::{Reach, Unit};
use drawscope_vksp::annotate;
use drawscope_vksp::spirv::Module;

use super::FrameCapture;
use super::blobs::Kind;
use super::shaders::code_of;
use crate::Options;
use crate::dispatch::{reach_of, read_records};
use crate::link::Link;

pub(super) struct Replays {
    limit: u64,
    spent: u64,
    /// The signatures of the dispatches whose data is kept.
    kept: HashSet<u64>,
}

impl Replays {
    pub fn new(options: &Options) -> Self {
        let limit = options.dispatch_bytes.unwrap_or(options.max_bytes / 8);
        Self { limit, spent: 0, kept: HashSet::new() }
    }

    /// Dispatches like one that is kept stop early, so that there is room for one of each kind.
    fn room_for(&self, signature: u64) -> u64 {
        let ceiling = if self.kept.contains(&signature) { self.limit / 4 } else { self.limit };
        ceiling.saturating_sub(self.spent)
    }
}

impl FrameCapture {
    pub(super) fn keep_replay(&mut self, unit: &mut Unit, link: &mut Link) {
        if matches!(&unit.draws[..], [only] if only.draw.kind == DrawKind::Dispatch) {
            let mut replay = Replay::default();
            replay.missing = self.fill_replay(&mut replay, unit, link).err();
            unit.draws[0].draw.replay = Some(Box::new(replay));
        }
    }

    fn fill_replay(
        &mut self,
        replay: &mut Replay,
        unit: &Unit,
        link: &mut Link,
    ) -> Result<(), String> {
        unit.cannot_pause.clone().map_or(Ok(()), Err)?;
        let unknown = "its shader is not known";
        let pipeline_id = unit.draws[0].draw.pipeline_id;
        let (_, reflection) = self.shaders.reflections(pipeline_id).next().ok_or(unknown)?;
        let stage = pipeline_id.and_then(|id| self.objects.pipelines.get(&id)?.stages.first());
        let reach = reach_of(code_of(stage.ok_or(unknown)?, &self.objects)?.spirv, reflection)?;
        let room = self.replays.room_for(unit.signature).min(self.blobs.room(Kind::Data));
        let extracted = link.extract(Reach { most_searched_bytes: Some(room), ..reach })?;

        let mut description = Module::empty();
        annotate(&mut description, &extracted.dispatch);
        replay.description = Some(self.blobs.add(Kind::Code, &description.to_bytes())?);
        let bytes: u64 = extracted.dispatch.record_sizes().values().sum();
        if bytes > room {
            return Err(format!("its {bytes} bytes of data did not fit (see --dispatch-data)"));
        }
        self.replays.spent += bytes;
        self.replays.kept.insert(unit.signature);
        let records = read_records(link, &extracted, |_| true)?.into_iter();
        let stored = records.map(|(slot, bytes)| {
            Ok::<_, String>((slot.set, slot.binding, self.blobs.add(Kind::Data, &bytes)?))
        });
        replay.bindings = stored.collect::<Result<_, _>>()?;
        Ok(())
    }
}
