//! Answers the host while the layer is paused.

mod build;
mod count_pass;
mod counters;
mod executables;
mod measure;
mod protect;
mod replay;

use std::sync::atomic::Ordering;

use drawscope_protocol::{Data, Extracted, Reach, Read, Reply, Request, Variant};

use crate::describe::{Catalog, Facts};
use crate::driver::Driver;
use crate::gpu::{Reads, Source, Work};
use crate::stream::Targets;
use crate::track::{Image, Objects, Pipeline, Shared};
use crate::vk::{self, ImageAspectFlags as Aspect};
use build::Built;
use count_pass::CountPass;
use protect::Saved;
use replay::Choice;
pub use replay::Replay;

/// The pause before a unit. Dropping it frees all that the host asked for.
pub struct Probe<'a> {
    work: &'a mut Work,
    objects: &'a Objects,
    catalog: &'a mut Catalog,
    replay: Replay<'a>,
    targets: Option<&'a Targets>,
    facts: Facts,
    cannot_replay: Option<String>,
    saved: Option<Saved>,
    built: Vec<Built>,
    count_pass: Option<CountPass>,
}

/// What the replays of a protected unit share.
struct Runner<'p, 'a> {
    work: &'p mut Work,
    replay: &'p Replay<'a>,
    targets: Option<&'a Targets>,
    facts: &'p Facts,
    saved: &'p Saved,
    built: &'p [Built],
    count_pass: Option<&'p CountPass>,
}

impl<'a> Probe<'a> {
    pub fn new(
        work: &'a mut Work,
        (objects, catalog): (&'a Objects, &'a mut Catalog),
        replay: Replay<'a>,
        targets: Option<&'a Targets>,
        facts: Facts,
        cannot_replay: Option<String>,
    ) -> Self {
        Self {
            work,
            objects,
            catalog,
            replay,
            targets,
            facts,
            cannot_replay,
            saved: None,
            built: Vec::new(),
            count_pass: None,
        }
    }

    pub fn serve(&mut self, request: Request) -> Result<Reply, String> {
        match request {
            Request::Protect(writes) => {
                self.saved = None;
                self.cannot_replay.clone().map_or(Ok(()), Err)?;
                self.saved = Some(Saved::new(
                    self.work,
                    (self.objects, self.catalog),
                    self.targets,
                    &self.facts,
                    &writes,
                )?);
                Ok(Reply::Done)
            }
            Request::Time { variants, order } => {
                self.runner()?.time(&variants, &order).map(Reply::Times)
            }
            Request::Stamp { repeats } => self.runner()?.stamp(repeats).map(Reply::Stamps),
            Request::ProgramBinary { .. } => Err("Vulkan has no programs".to_owned()),
            Request::ListCounters => counters::list(self.work).map(Reply::CounterList),
            Request::ReadCounters { counters, runs } => match runs {
                Some(runs) => self.runner()?.counters_of_runs(&counters, &runs),
                None => self.runner()?.counters_of_draws(&counters),
            }
            .map(Reply::Counters),
            Request::Count(variant) => self.runner()?.count(&variant).map(Reply::Counts),
            Request::Render { variant, reads } => {
                let sources = reads
                    .iter()
                    .map(|read| {
                        source(&self.work.driver, (self.objects, self.catalog), read, self.targets)
                    })
                    .collect();
                self.runner()?.render(&variant, sources).map(Reply::Data)
            }
            Request::CountFragments { variant, counted } => {
                self.runner()?.count_fragments(&variant, &counted).map(Reply::Data)
            }
            Request::Build { pipeline_id, change } => {
                if change.counts_fragments && self.count_pass.is_none() {
                    self.count_pass = Some(CountPass::new(
                        &self.work.driver,
                        self.targets.ok_or("only a render pass has fragments")?,
                    )?);
                }
                let count_pass = self.count_pass.as_ref().filter(|_| change.counts_fragments);
                let built = Built::new(
                    &self.work.driver,
                    self.pipeline(pipeline_id)?,
                    &change,
                    self.targets,
                    count_pass,
                    Default::default(),
                )?;
                self.built.push(built);
                Ok(Reply::Built(self.built.len() as u64 - 1))
            }
            Request::Executables { pipeline_id } => {
                executables::of(&self.work.driver, self.pipeline(pipeline_id)?)
                    .map(Reply::Executables)
            }
            Request::Extract(reach) => {
                extract(self.work, (self.objects, self.catalog), &self.facts, &reach)
                    .map(|extracted| Reply::Extracted(Box::new(extracted)))
            }
            request @ Request::Read(_) => {
                serve_reads(self.work, (self.objects, self.catalog), request)
            }
        }
    }

    fn pipeline(&self, id: u64) -> Result<&Shared<Pipeline>, String> {
        let mut used = self.facts.draws.iter().filter_map(|draw| draw.pipeline.as_ref());
        used.find(|pipeline| pipeline.id() == id)
            .ok_or_else(|| format!("this unit does not use pipeline {id}"))
    }

    fn runner(&mut self) -> Result<Runner<'_, 'a>, String> {
        Ok(Runner {
            saved: self.saved.as_ref().ok_or("what the unit writes has not been saved")?,
            work: self.work,
            replay: &self.replay,
            targets: self.targets,
            facts: &self.facts,
            built: &self.built,
            count_pass: self.count_pass.as_ref(),
        })
    }
}

impl<'p> Runner<'p, '_> {
    /// What to do with each draw. A counting pipeline fits only the counting pass, and the reverse.
    fn choices(
        &self,
        variant: &Variant,
        counts_fragments: bool,
    ) -> Result<Vec<Choice<'p>>, String> {
        let mut choices: Vec<_> =
            self.facts.draws.iter().map(|draw| Choice::Keep(draw.pipeline.as_ref())).collect();
        if !counts_fragments && !variant.swaps.is_empty() && !self.facts.feedback.is_empty() {
            return Err("pipelines cannot be swapped in a pass with transform feedback".to_owned());
        }
        for &(draw, id) in &variant.swaps {
            let own = self.facts.draws.get(draw as usize).and_then(|draw| draw.pipeline.as_ref());
            let fits = |built: &&Built| {
                own.is_some_and(|own| own.id() == built.pipeline_id)
                    && built.counts_fragments == counts_fragments
            };
            let built = self
                .built
                .get(id as usize)
                .filter(fits)
                .ok_or_else(|| format!("build {id} does not fit draw {draw}"))?;
            choices[draw as usize] = Choice::Swap(built);
        }
        for range in &variant.skipped {
            let skipped = choices.get_mut(range.start as usize..range.end as usize);
            skipped.ok_or_else(|| format!("the unit has no draws {range:?}"))?.fill(Choice::Skip);
        }
        if counts_fragments && choices.iter().any(|choice| matches!(choice, Choice::Keep(_))) {
            return Err("every draw must be skipped or swapped to count fragments".to_owned());
        }
        Ok(choices)
    }

    fn render(
        self,
        variant: &Variant,
        sources: Vec<Result<Source, String>>,
    ) -> Result<Vec<Result<Data, String>>, String> {
        let (choices, reads) = (self.choices(variant, false)?, Reads::plan(self.work, sources)?);
        self.work.run(|recording| {
            self.replay.whole(recording, &choices, |_, draw| draw());
            recording.barrier();
            reads.record(recording);
            self.saved.restore(recording);
        })?;
        reads.collect()
    }
}

/// Serves a pause in which nothing can be replayed.
pub fn serve_reads(
    work: &mut Work,
    known: (&Objects, &Catalog),
    request: Request,
) -> Result<Reply, String> {
    let Request::Read(reads) = request else {
        return Err("only reads work in this pause".to_owned());
    };
    let sources = reads.iter().map(|read| source(&work.driver, known, read, None)).collect();
    Reads::now(work, sources).map(Reply::Data)
}

pub fn read_one(work: &mut Work, known: (&Objects, &Catalog), read: Read) -> Result<Data, String> {
    let source = source(&work.driver, known, &read, None);
    Reads::now(work, vec![source])?.remove(0)
}

pub fn extract(
    work: &mut Work,
    (objects, catalog): (&Objects, &mut Catalog),
    facts: &Facts,
    reach: &Reach,
) -> Result<Extracted, String> {
    let (Some(dispatched), [draw]) = (&facts.dispatched, &facts.draws[..]) else {
        return Err("it is not one dispatch by itself".to_owned());
    };
    let pipeline = draw.pipeline.as_ref().ok_or("the layer does not know its pipeline")?;
    dispatched.extract(pipeline, (objects, catalog), reach, &mut |catalog, read| {
        read_one(work, (objects, catalog), read)
    })
}

/// With `after`, the read follows a replay of that pass.
fn source(
    driver: &Driver,
    (objects, catalog): (&Objects, &Catalog),
    read: &Read,
    after: Option<&Targets>,
) -> Result<Source, String> {
    match *read {
        Read::Buffer(range) => Source::buffer(
            catalog.buffers.get(&range.buffer_id).ok_or("no such buffer")?,
            range.offset,
            range.size,
        ),
        Read::Image { image_id, mip, base_layer, layers, stencil } => {
            let image = catalog.images.get(&image_id).ok_or("no such image")?;
            if image.is_doubtful.load(Ordering::Relaxed) {
                return Err(
                    "its layout is not known: another process has it, or queues ran out of order"
                        .to_owned(),
                );
            }
            if after.is_none() && objects.is_displaced(driver, image) {
                return Err("another image has taken over its memory".to_owned());
            }
            let aspects = image.shape.format.aspects();
            let aspect = if stencil || aspects == Aspect::STENCIL {
                Aspect::STENCIL
            } else {
                aspects.without(Aspect::STENCIL)
            };
            let range = vk::ImageSubresourceRange {
                aspect_mask: aspect,
                base_mip_level: mip,
                level_count: 1,
                base_array_layer: base_layer,
                layer_count: layers,
            };
            let layout_of = |layer| {
                after
                    .and_then(|pass| final_layout(pass, image, aspect, mip, layer))
                    .unwrap_or_else(|| image.layout(aspect, mip, layer))
            };
            Source::image(image, range, layout_of)
        }
    }
}

fn final_layout(
    pass: &Targets,
    image: &Shared<Image>,
    aspect: Aspect,
    mip: u32,
    layer: u32,
) -> Option<vk::ImageLayout> {
    let target = pass.attachments.iter().find(|target| {
        let range = &target.view.range;
        let has_layer =
            (range.base_array_layer..range.base_array_layer + range.layer_count).contains(&layer);
        target.view.image.id() == image.id()
            && target.aspects.contains(aspect)
            && range.base_mip_level == mip
            && has_layer
    })?;
    Some(target.usage.after[usize::from(aspect == Aspect::STENCIL)])
}
