//! What each draw of a frame really is.

use serde::Serialize;

use crate::{
    category::{Category, Problem},
    gpu::{Frame, Step},
};

#[derive(Serialize)]
pub struct Description {
    /// Execution order among draws and dispatches, from 0.
    pub index: usize,
    /// Its `index` without `--edit`; absent for an inserted draw, and for a dispatch.
    pub origin: Option<usize>,
    pub name: String,
    /// A dispatch is in no pass.
    pub pass: Option<&'static str>,
    pub pipeline: &'static str,
    pub category: Category,
    pub problem: Option<Problem>,
}

pub fn describe(frame: &Frame) -> Vec<Description> {
    let mut all = Vec::new();
    let mut add = |name: &str, origin, pass, pipeline, category, problem| {
        let (index, name) = (all.len(), name.to_owned());
        all.push(Description { index, origin, name, pass, pipeline, category, problem });
    };
    for step in &frame.steps {
        match step {
            Step::Pass { target, draws } => {
                for draw in draws {
                    let pipeline = draw.material.name;
                    add(
                        &draw.name,
                        draw.origin,
                        Some(target.name),
                        pipeline,
                        draw.category,
                        draw.problem,
                    );
                }
            }
            Step::Dispatch { category, material, .. } => {
                add(material.name, None, None, material.name, *category, None);
            }
            Step::Copy { .. } => {}
        }
    }
    all
}
