//! The rules that let readers index a frame's tables without checking.

use std::collections::HashSet;

use super::{Estimate, Frame};

impl Frame {
    /// Checks that ids are unique, numbers are finite, and that every position lies inside its table.
    pub fn validate(&self) -> Result<(), String> {
        unique("draw", self.draws.iter().map(|draw| draw.api_id()))?;
        unique("pipeline", self.pipelines.iter().map(|pipeline| pipeline.id))?;
        unique("shader", self.shaders.iter().map(|shader| shader.id))?;
        unique("image", self.images.iter().map(|image| image.id))?;
        unique("buffer", self.buffers.iter().map(|buffer| buffer.id))?;
        if let Some((position, pass)) = (0..).zip(&self.passes).find(|(at, pass)| pass.id != *at) {
            return Err(format!("pass {} stands at position {position}", pass.id));
        }
        for draw in &self.draws {
            let in_draw = |cause| format!("draw {}: {cause}", draw.api_id());
            within("pass", draw.pass_id, self.passes.len()).map_err(in_draw)?;
            within("state", draw.state, self.states.len()).map_err(in_draw)?;
            within("mesh", draw.mesh, self.meshes.len()).map_err(in_draw)?;
            within("texture", draw.textures.iter().copied(), self.textures.len())
                .map_err(in_draw)?;
            let layouts = draw.uniforms.iter().map(|uniforms| uniforms.layout);
            within("uniform layout", layouts, self.uniform_layouts.len()).map_err(in_draw)?;
            if !draw.counters.is_empty() && draw.counters.len() != self.counters.len() {
                let (values, counters) = (draw.counters.len(), self.counters.len());
                return Err(in_draw(format!("{values} values for {counters} counters")));
            }
        }
        if !self.numbers().all(f64::is_finite) {
            return Err("it holds a number that is not finite".to_owned());
        }
        let passes = self.experiments.iter().map(|experiment| experiment.pass_id);
        within("pass", passes, self.passes.len()).map_err(|cause| format!("an experiment: {cause}"))
    }

    /// The numbers that have no way to be absent. JSON could not hold NaN or ∞ for them.
    fn numbers(&self) -> impl Iterator<Item = f64> {
        let of_passes = self.passes.iter().flat_map(|pass| {
            [&pass.time, &pass.overhead].into_iter().chain(pass.transfers.iter().map(|it| &it.time))
        });
        let times = of_passes.chain(self.draws.iter().map(|draw| &draw.time)).chain([&self.time]);
        let estimates = times
            .filter_map(|time| time.estimate)
            .chain(self.experiments.iter().filter_map(|it| it.saving));
        let ends = |estimate: Estimate| {
            estimate
                .interval
                .into_iter()
                .flat_map(|it| [it.low_ns, it.high_ns])
                .chain([estimate.ns])
        };
        let differences =
            self.experiments.iter().filter_map(|it| it.replacement.as_ref()?.difference);
        let bounds = self.meshes.iter().filter_map(|mesh| mesh.statistics?.bounds);
        let samplers = self.textures.iter().filter_map(|texture| texture.sampler.as_ref());
        let lods = samplers.flat_map(|it| [it.lod_bias, it.min_lod, it.max_lod]);
        let viewports = self.states.iter().filter_map(|state| state.viewport);
        let executables = self.pipelines.iter().flat_map(|pipeline| &pipeline.executables);
        (estimates.flat_map(ends))
            .chain(lods.chain(viewports.flatten()).map(f64::from))
            .chain(executables.flat_map(|it| &it.statistics).map(|it| it.value))
            .chain(differences.flat_map(|it| [it.max_difference, it.root_mean_square]))
            .chain(bounds.flatten().flatten().map(f64::from))
            .chain(self.series.iter().flat_map(|series| &series.samples).map(|(_, value)| *value))
            .chain(self.draws.iter().filter_map(|draw| Some(draw.label.as_ref()?.confidence)))
    }
}

fn unique(kind: &str, mut ids: impl Iterator<Item = u64>) -> Result<(), String> {
    let mut seen = HashSet::new();
    ids.find(|id| !seen.insert(*id)).map_or(Ok(()), |id| Err(format!("{kind} {id} appears twice")))
}

fn within(kind: &str, positions: impl IntoIterator<Item = u32>, len: usize) -> Result<(), String> {
    let outside = positions.into_iter().find(|position| *position as usize >= len);
    outside.map_or(Ok(()), |position| Err(format!("there is no {kind} {position}")))
}
