//! Does what the command line asks.

use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::{
    describe::describe,
    edits,
    estimate::Estimate,
    gpu::{Gpu, Labels},
    options::{Options, SceneName},
    scenes::{Accuracy, Output, Scene, Valley},
    spike::Spike,
    truth,
};

const FRAMES_PER_SECOND: f32 = 30.0;

pub fn run(options: &Options) -> Result<()> {
    let problems = &options.problems.0;
    ensure!(
        !options.time_fixes
            || options.regress.is_some()
            || (options.scene == SceneName::Valley && !problems.is_empty()),
        "--time-fixes needs the valley scene with at least one planted problem, or --regress"
    );
    let gpu = Gpu::open(Labels { names: !options.no_labels, frame_end: options.xr_label })?;
    let (size, load) = (options.size, options.load);
    let load_of = |problem| options.load_of.filter(|it| it.0 == problem).map_or(load, |it| it.1);
    let scene: Box<dyn Scene> = match options.scene {
        SceneName::Valley => Box::new(Valley::new(&gpu, size, &load_of, problems)?),
        SceneName::Blended => Box::new(Accuracy::blended(&gpu, size, load, options.draws)?),
        SceneName::Opaque => Box::new(Accuracy::opaque(&gpu, size, load, options.draws)?),
    };
    scene.set_time(&gpu, 0.0)?;
    let mut frame = scene.frame(problems);
    if let Some(regression) = options.regress {
        regression.apply(&gpu, &mut frame, options.regress_by as f32)?;
    }
    gpu.full_barrier();
    gpu.submit().context("cannot upload the scene")?;

    edits::crowd(&mut frame, options.crowd);
    edits::number(&mut frame);
    edits::shuffle(&mut frame, f32::from(options.edit) / 100.0, options.seed);
    if options.describe {
        return print_json(&describe(&frame));
    } else if options.truth {
        return print_json(&truth::time_draws(&gpu, &frame, options.rounds)?);
    } else if let Some(regression) = options.regress.filter(|_| options.time_fixes) {
        let undone = (regression.draw(), scene.frame(problems));
        return print_json(&truth::time_undoing(&gpu, &frame, undone, options.rounds)?);
    } else if options.time_fixes {
        let only = options.load_of.map(|it| it.0);
        return print_json(&truth::time_fixes(&gpu, &*scene, (problems, only), options.rounds)?);
    }
    let mut spike = options.spike.map(|cause| Spike::prepare(&gpu, cause, &frame)).transpose()?;

    let wants_result = options.screenshot.is_some() || options.checksum;
    let mut frames_ns = Vec::new();
    for index in 0..options.frames.unwrap_or(if wants_result { 1 } else { u64::MAX }) {
        let started = Instant::now();
        if options.animate {
            scene.set_time(&gpu, index as f32 / FRAMES_PER_SECOND)?;
        }
        match spike.as_mut().filter(|_| index + 1 == options.spike_frame) {
            Some(spike) => spike.record(&gpu)?,
            None => gpu.record(&frame),
        }
        gpu.submit().with_context(|| format!("frame {} failed", index + 1))?;
        frames_ns.extend(options.pace.then(|| started.elapsed().as_nanos() as f64));
    }
    if options.pace {
        writeln!(std::io::stdout(), "median frame, ns: {:.0}", Estimate::median(&frames_ns).ns)?;
    }
    if let Some(path) = &options.screenshot {
        let picture = scene.picture();
        let (colour, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
        let texels = gpu.read_image(picture)?;
        image::save_buffer_with_format(
            path,
            &texels,
            picture.width,
            picture.height,
            colour,
            format,
        )
        .with_context(|| format!("cannot save {}", path.display()))?;
    }
    if options.checksum {
        for (name, output) in scene.outputs() {
            let bytes = match output {
                Output::Image(image) => gpu.read_image(image)?,
                Output::Buffer(buffer) => gpu.read_buffer(buffer)?,
            };
            writeln!(std::io::stdout(), "{}  {name}", blake3::hash(&bytes))?;
        }
    }
    Ok(())
}

fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}
