//! Does what the command line asks.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::{
    describe::describe,
    gpu::{Gpu, Labels},
    options::{Options, SceneName},
    scenes::{Accuracy, Output, Scene, Valley},
    truth,
};

const FRAMES_PER_SECOND: f32 = 30.0;

pub fn run(options: &Options) -> Result<()> {
    let problems = &options.problems.0;
    ensure!(
        !options.time_fixes || (options.scene == SceneName::Valley && !problems.is_empty()),
        "--time-fixes needs the valley scene with at least one planted problem"
    );
    let gpu = Gpu::open(Labels { names: !options.no_labels, frame_end: options.xr_label })?;
    let (size, load) = (options.size, options.load);
    let scene: Box<dyn Scene> = match options.scene {
        SceneName::Valley => Box::new(Valley::new(&gpu, size, load, problems)?),
        SceneName::Blended => Box::new(Accuracy::blended(&gpu, size, load, options.draws)?),
        SceneName::Opaque => Box::new(Accuracy::opaque(&gpu, size, load, options.draws)?),
    };
    scene.set_time(&gpu, 0.0)?;
    gpu.full_barrier();
    gpu.submit().context("cannot upload the scene")?;

    let frame = scene.frame(problems);
    if options.describe {
        return print_json(&describe(&frame));
    } else if options.truth {
        return print_json(&truth::time_draws(&gpu, &frame, options.rounds)?);
    } else if options.time_fixes {
        return print_json(&truth::time_fixes(&gpu, &*scene, problems, options.rounds)?);
    }

    let wants_result = options.screenshot.is_some() || options.checksum;
    for index in 0..options.frames.unwrap_or(if wants_result { 1 } else { u64::MAX }) {
        if options.animate {
            scene.set_time(&gpu, index as f32 / FRAMES_PER_SECOND)?;
        }
        gpu.record(&frame);
        gpu.submit().with_context(|| format!("frame {} failed", index + 1))?;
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
