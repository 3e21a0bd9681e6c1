//! A frame as plain data, so that it can be recorded, described or varied.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};

use super::{Buffer, Material, Target};
use crate::category::{Category, Problem};

#[derive(Clone)]
pub struct Frame {
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    Pass {
        target: Target,
        draws: Vec<Draw>,
    },
    /// Writes a buffer that a later `Copy` reads.
    Dispatch {
        category: Category,
        material: Material,
        groups: u32,
    },
    /// Fills a vertex buffer.
    Copy {
        name: &'static str,
        from: Buffer,
        to: Buffer,
    },
}

#[derive(Clone)]
pub struct Draw {
    pub name: String,
    pub category: Category,
    pub problem: Option<Problem>,
    /// Its place in the frame before any edits.
    pub origin: Option<usize>,
    pub material: Material,
    pub geometry: Geometry,
    pub constants: Constants,
}

#[derive(Clone)]
pub struct Geometry {
    pub streams: Vec<Buffer>,
    /// 32-bit.
    pub indices: Option<Buffer>,
    /// The first index, or the first vertex when there are no indices.
    pub first: u32,
    pub count: u32,
    pub instances: std::ops::Range<u32>,
}

/// The push constants of `object.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Constants {
    pub model: Mat4,
    pub tint: Vec4,
    pub params: Vec4,
}

impl Frame {
    pub fn passes(&mut self) -> impl Iterator<Item = (Target, &mut Vec<Draw>)> {
        self.steps.iter_mut().filter_map(|step| match step {
            Step::Pass { target, draws } => Some((*target, draws)),
            _ => None,
        })
    }

    /// The draws of the pass that has the most, among those with colour.
    pub fn fullest_pass(&mut self) -> Option<&mut Vec<Draw>> {
        let coloured = self.passes().filter(|(target, _)| !target.output.is_depth());
        coloured.map(|(_, draws)| draws).max_by_key(|draws| draws.len())
    }
}

impl Default for Constants {
    fn default() -> Self {
        Self { model: Mat4::IDENTITY, tint: Vec4::ONE, params: Vec4::ZERO }
    }
}

impl Geometry {
    /// Vertices that the shader makes from their index.
    pub fn generated(count: u32, instances: u32) -> Self {
        Self { streams: Vec::new(), indices: None, first: 0, count, instances: 0..instances }
    }
}

impl Draw {
    pub fn new(
        name: impl Into<String>,
        category: Category,
        material: Material,
        geometry: Geometry,
    ) -> Self {
        let constants = Constants::default();
        Self {
            name: name.into(),
            category,
            problem: None,
            origin: None,
            material,
            geometry,
            constants,
        }
    }

    pub fn at(mut self, model: Mat4) -> Self {
        self.constants.model = model;
        self
    }

    pub fn tint(mut self, tint: Vec4) -> Self {
        self.constants.tint = tint;
        self
    }

    pub fn params(mut self, params: Vec4) -> Self {
        self.constants.params = params;
        self
    }
}
