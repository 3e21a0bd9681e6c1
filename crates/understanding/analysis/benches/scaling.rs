//! How the analysis grows with the frame: `cargo bench -p drawscope-analysis`.
//!
//! The baseline is parsing the same frame from JSON, which every analysis has to do first.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

use drawscope_analysis::{Inputs, Thresholds, analyze};
use drawscope_capture::*;

const DRAWS_PER_PASS: u64 = 500;
const DRAWS_PER_PIPELINE: u64 = 8;

fn main() {
    let (blobs, corrections, thresholds) = (HashMap::new(), HashMap::new(), Thresholds::default());
    let inputs = Inputs { blobs: &blobs, thresholds: &thresholds, corrections: &corrections };
    println!("  draws  analysis  µs a draw  against parsing");
    for draws in [1_000, 10_000, 100_000] {
        let frame = frame(draws);
        let json = serde_json::to_vec(&frame).expect("a frame can be written");
        let analysis = fastest(|| assert_eq!(black_box(analyze(&frame, inputs)).failures, []));
        let parsing = fastest(|| drop(black_box(serde_json::from_slice::<Frame>(&json))));
        let each = analysis * 1e6 / draws as f64;
        println!("{draws:7}  {analysis:6.3} s  {each:9.1}  {:14.2}×", analysis / parsing);
    }
}

fn fastest(run: impl Fn()) -> f64 {
    let seconds = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    (0..3).map(seconds).fold(f64::MAX, f64::min)
}

/// Every draw has all 51 counters and a debug label of its own.
fn frame(draws: u64) -> Frame {
    let scattered = |seed: u64| (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as f64 / 655.36;
    let target = Attachment { width: 1920, height: 1080, ..Attachment::default() };
    let pass = |id| Pass { id: id as u32, attachments: vec![target.clone()], ..Pass::default() };
    let shader = |id| Shader {
        id,
        stage: Stage::Fragment,
        name: Some(format!("Material{id}")),
        entry_point: None,
        code: Vec::new(),
        statistics: Some(ShaderStatistics::default()),
    };
    let pipeline = |id| {
        let stage = PipelineStage {
            stage: Stage::Fragment,
            shader_id: Some(id),
            specialization: Vec::new(),
        };
        Pipeline { id, stages: vec![stage], ..Pipeline::default() }
    };
    let draw = |id: u64| Draw {
        call: Call { id, ..Call::default() },
        pass_id: Some((id / DRAWS_PER_PASS) as u32),
        pipeline_id: Some(id / DRAWS_PER_PIPELINE),
        markers: vec!["DrawOpaqueObjects".to_owned(), format!("MossyRock_{id}")],
        counters: (0..KNOWN_COUNTERS.len() as u64)
            .map(|at| Some(scattered(id * id * 64 + at)))
            .collect(),
        ..Draw::default()
    };
    Frame {
        passes: (0..draws / DRAWS_PER_PASS).map(pass).collect(),
        shaders: (0..draws / DRAWS_PER_PIPELINE).map(shader).collect(),
        pipelines: (0..draws / DRAWS_PER_PIPELINE).map(pipeline).collect(),
        draws: (0..draws).map(draw).collect(),
        counters: KNOWN_COUNTERS.iter().map(|known| Counter::named(known.key)).collect(),
        ..Frame::default()
    }
}
