//! The program's own measurement of what a frame saves when a draw is left out.
//!
//! Each sample is the difference between two frames run back to back. Their order alternates and
//! the draws take turns, so drift in clocks or load falls on all of them alike.

use std::time::Instant;

use anyhow::{Result, ensure};
use drawscope_demo::Estimate;
use drawscope_demo_gles::glow::{self, HasContext};
use serde::Serialize;

use crate::scene::{Problem, Scene};

const PLANTED_ROUNDS_FACTOR: u32 = 4;
/// On a CPU, enough to show that a draw is not among the costliest.
const FEW_ROUNDS: u32 = 6;

#[derive(Serialize)]
pub struct Report {
    device: String,
    device_is_cpu: bool,
    frame: Estimate,
    savings: Vec<Saving>,
}

#[derive(Serialize)]
struct Saving {
    index: usize,
    name: String,
    problem: Option<Problem>,
    saving: Estimate,
}

pub fn measure(
    gl: &glow::Context,
    scene: &Scene,
    device: String,
    is_cpu: bool,
    rounds: u32,
) -> Result<Report> {
    let has_timer = gl.supported_extensions().contains("GL_EXT_disjoint_timer_query");
    ensure!(is_cpu || has_timer, "the driver has no timer queries");
    let (mut frames_ns, mut savings_ns) = (Vec::new(), vec![Vec::new(); scene.draws.len()]);
    // Drivers compile at first use.
    time_pair(gl, scene, [None; 2], is_cpu)?;
    for round in 0..rounds * PLANTED_ROUNDS_FACTOR {
        for (index, draw) in scene.draws.iter().enumerate() {
            if draw.problem.is_some() || round < if is_cpu { FEW_ROUNDS } else { rounds } {
                let (mut pair, whole) = ([Some(index); 2], round as usize % 2);
                pair[whole] = None;
                let times_ns = time_pair(gl, scene, pair, is_cpu)?;
                frames_ns.push(times_ns[whole]);
                savings_ns[index].push(times_ns[whole] - times_ns[1 - whole]);
            }
        }
    }
    let savings =
        scene.draws.iter().zip(savings_ns).enumerate().map(|(index, (draw, samples))| Saving {
            index,
            name: draw.name.clone(),
            problem: draw.problem,
            saving: Estimate::median(&samples),
        });
    Ok(Report {
        device,
        device_is_cpu: is_cpu,
        frame: Estimate::median(&frames_ns),
        savings: savings.collect(),
    })
}

/// Each frame leaves out the draw that is given for it.
fn time_pair(
    gl: &glow::Context,
    scene: &Scene,
    pair: [Option<usize>; 2],
    is_cpu: bool,
) -> Result<[f64; 2]> {
    // SAFETY: a context is current, and these calls follow no pointer.
    unsafe {
        if is_cpu {
            return Ok(pair.map(|left_out| {
                let started = Instant::now();
                scene.draw(left_out);
                gl.finish();
                started.elapsed().as_nanos() as f64
            }));
        }
        let queries = [gl.create_query(), gl.create_query()].into_iter();
        let queries = queries.collect::<Result<Vec<_>, _>>().map_err(anyhow::Error::msg)?;
        // The GPU is kept busy, so that it waits for no call of a frame that is timed.
        scene.draw(None);
        for (query, left_out) in queries.iter().zip(pair) {
            gl.begin_query(glow::TIME_ELAPSED, *query);
            scene.draw(left_out);
            gl.end_query(glow::TIME_ELAPSED);
        }
        Ok([0, 1].map(|at| {
            let ns = gl.get_query_parameter_u32(queries[at], glow::QUERY_RESULT);
            gl.delete_query(queries[at]);
            f64::from(ns)
        }))
    }
}
