//! An offscreen OpenGL ES 3.0 scene with planted performance problems.
//!
//! This is an ordinary program that knows nothing of the profiler. It can say what it draws and
//! measure what its own draws cost, which tests and benchmarks take as the truth.
#![allow(unsafe_code, reason = "it calls the driver")]

mod meshes;
mod scene;
mod truth;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use drawscope_demo_gles::glow::{self, HasContext};
use drawscope_demo_gles::{Display, pixels};

use self::scene::{Problem, Scene};

/// Draws a scene to an EGL pbuffer, until it is ended.
#[derive(Parser)]
#[command(name = "drawscope-demo-gles", version)]
struct Options {
    /// Planted problems to fix
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',')]
    fix: Vec<Problem>,
    /// The picture's height [default: 360 on a CPU, 1080 on a GPU]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(i32).range(36..=4320))]
    height: Option<i32>,
    /// Stop after this many frames [default: 1 with --screenshot or --checksum, else never]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Leave out debug groups and object labels
    #[arg(long)]
    no_labels: bool,
    /// Save the last frame as a PNG file
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Print a hash of each frame
    #[arg(long)]
    checksum: bool,
    /// Measure what leaving out each draw saves, as JSON
    #[arg(long, conflicts_with_all = ["frames", "screenshot", "checksum"])]
    truth: bool,
    /// Timed pairs for each figure of --truth; planted draws get four times as many
    #[arg(long, value_name = "N", default_value = "31", value_parser = value_parser!(u32).range(6..=10_000))]
    rounds: u32,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let display = Display::open(0)?;
    let context = Some(display.context(3, None)?);
    display.make_current(context, None)?;
    let gl = display.functions();
    // SAFETY: a context is current.
    let device = unsafe { gl.get_parameter_string(glow::RENDERER) };
    let is_cpu = ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|name| device.contains(name));
    let height = options.height.unwrap_or(if is_cpu { 360 } else { 1080 });
    let size = [height * 16 / 9, height];
    let surface = display.surface(size)?;
    display.make_current(context, Some(surface))?;
    let scene = Scene::new(&gl, size, is_cpu, &options.fix, !options.no_labels)?;
    if options.truth {
        let report = truth::measure(&gl, &scene, device, is_cpu, options.rounds)?;
        return Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&report)?)?);
    }

    let wants_result = options.screenshot.is_some() || options.checksum;
    let frames = options.frames.unwrap_or(if wants_result { 1 } else { u64::MAX });
    for number in 1..=frames {
        scene.draw(None);
        if options.checksum {
            writeln!(std::io::stdout(), "frame {number} {}", blake3::hash(&pixels(&gl, size)))?;
        }
        if let Some(path) = options.screenshot.as_ref().filter(|_| number == frames) {
            let picture =
                image::RgbaImage::from_raw(size[0] as u32, size[1] as u32, pixels(&gl, size));
            let picture =
                image::imageops::flip_vertical(&picture.context("the picture is cut short")?);
            let saved = picture.save_with_format(path, image::ImageFormat::Png);
            saved.with_context(|| format!("cannot save {}", path.display()))?;
        }
        display.egl.swap_buffers(display.display, surface)?;
        // A pbuffer has no display to hold the app back.
        // SAFETY: a context is current.
        unsafe { gl.finish() };
    }
    Ok(())
}
