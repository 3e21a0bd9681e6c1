//! What the driver says that a draw's programs use.

use std::collections::HashSet;
use std::sync::Arc;

use drawscope_capture::{Stage, UniformLayout, UniformMember};
use drawscope_protocol::{ProgramObject, ProgramResource, ProgramResourceKind};

use super::Describer;
use crate::gl::names::*;
use crate::gl::{Gl, Id, Kind};
use crate::state::UniformType;
use crate::track::STAGES;

const LONGEST_NAME: u32 = 1024;

/// A program, or the programs of a program pipeline.
#[derive(Default)]
pub struct Pipeline {
    pub object: ProgramObject,
    /// One for each element of an array.
    pub uniforms: Vec<Uniform>,
    pub blocks: Vec<Block>,
    /// The target and index of each storage and atomic counter buffer.
    pub storage: Vec<(u32, u32)>,
    /// Each attribute's name, first location, and number of locations.
    pub attributes: Vec<(String, u32, u32)>,
}

pub struct Uniform {
    pub program: u32,
    pub name: String,
    pub location: u32,
    pub of: UniformType,
    /// Of a sampler or an image: its binding and element.
    pub resource: (u32, u32),
}

pub struct Block {
    pub program: u32,
    pub index: u32,
    pub name: String,
    pub binding: u32,
    pub size: u32,
}

impl Describer<'_, '_> {
    /// Each program comes with the type of the shader that it is used for, or 0 for all.
    pub fn pipeline(&mut self, programs: &[(u32, u32)], is_compute: bool) -> Arc<Pipeline> {
        let key: Vec<u64> =
            programs.iter().map(|it| self.objects.id(Kind::Program, it.0)).collect();
        if let Some(known) = self.catalog.pipelines.get(&key) {
            return known.clone();
        }
        let (gl, features) = (self.machine.gl, self.machine.features);
        let mut pipeline = Pipeline::default();
        pipeline.object.id = if let [only] = key[..] { only } else { self.objects.new_id() };
        pipeline.object.name =
            programs.iter().find_map(|it| self.objects.label_of(Kind::Program, it.0));
        pipeline.object.extensions.clone_from(&features.extensions);
        for (shader_type, _, stage) in STAGES {
            let program = programs.iter().find(|it| [0, shader_type].contains(&it.1));
            let sources = program.and_then(|it| self.objects.sources.get(&it.0));
            let source = sources.and_then(|all| all.iter().find(|it| it.0 == shader_type));
            let is_needed = match stage {
                Stage::Compute => is_compute,
                Stage::Vertex | Stage::Fragment => !is_compute,
                _ => source.is_some(),
            };
            if is_needed {
                pipeline.object.stages.push((stage, source.map(|it| it.1.clone())));
            }
        }
        let mut names: Vec<u32> = programs.iter().map(|it| it.0).collect();
        names.dedup();
        for (at, &program) in names.iter().enumerate() {
            if at == 0 && !is_compute {
                pipeline.add_attributes(gl, program);
            }
            pipeline.add_uniforms(gl, program, features.version);
            if features.version >= 31 {
                pipeline.add_storage(gl, program);
            }
        }
        self.catalog.unsent.programs.push(pipeline.object.clone());
        self.catalog.pipelines.entry(key).or_insert(Arc::new(pipeline)).clone()
    }
}

/// The name, array length and type of an active uniform or attribute.
fn active(
    gl: Gl,
    is_uniform: bool,
    program: u32,
    index: u32,
) -> (String, u32, Option<UniformType>) {
    let (mut bytes, mut length, mut count, mut of) = (vec![0; LONGEST_NAME as usize], 0, 0, 0);
    let query = if is_uniform { Gl::glGetActiveUniform } else { Gl::glGetActiveAttrib };
    let room = bytes.len() as i32;
    // SAFETY: the driver writes one number to each, and no more text than there is room for.
    unsafe {
        query(gl, program, index, room, &mut length, &mut count, &mut of, bytes.as_mut_ptr())
    };
    bytes.truncate(length as usize);
    (String::from_utf8_lossy(&bytes).into_owned(), count as u32, UniformType::of(of))
}

fn member(name: &str, offset: u32, of: UniformType, count: u32) -> Option<UniformMember> {
    let UniformType::Numbers { scalar, columns, rows } = of else { return None };
    let (columns, rows) = (u32::from(columns), u32::from(rows));
    Some(UniformMember {
        name: name.trim_end_matches("[0]").to_owned(),
        offset,
        scalar,
        scalar_bytes: 4,
        rows,
        columns,
        matrix_stride: if columns > 1 { 4 * rows } else { 0 },
        is_row_major: false,
        arrays: name.ends_with("[0]").then_some((count, 4 * rows * columns)).into_iter().collect(),
    })
}

impl Pipeline {
    /// Checks that a draw with this pipeline gives a changed copy all that it uses. A new store would
    /// also escape being saved.
    ///
    /// One of the host's own rewrites may revive inputs that the compiler had found dead. Their
    /// values do not matter, and this gives the locations of such attributes.
    pub fn fit(&self, gl: Gl, copy: u32, version: u32, is_own: bool) -> Result<Vec<u32>, String> {
        let mut other = Self::default();
        other.add_attributes(gl, copy);
        other.add_uniforms(gl, copy, version);
        if version >= 31 {
            other.add_storage(gl, copy);
        }
        let key = |it: &Uniform| (it.name.trim_end_matches("[0]").to_owned(), it.of);
        let given: HashSet<_> = self.uniforms.iter().map(key).collect();
        let is_spared = |it: &Uniform| is_own && matches!(it.of, UniformType::Numbers { .. });
        let uniform = other.uniforms.iter().find(|it| !is_spared(it) && !given.contains(&key(it)));
        let block =
            other.blocks.iter().find(|new| self.blocks.iter().all(|it| it.name != new.name));
        let attributes = other.attributes.iter().filter(|it| !self.attributes.contains(it));
        let stores = other.storage.iter().any(|it| !self.storage.contains(it));
        let names = [
            uniform.map(|it| it.name.as_str()),
            block.map(|it| it.name.as_str()),
            attributes.clone().find(|_| !is_own).map(|it| it.0.as_str()),
            stores.then_some("storage buffer"),
        ];
        match names.into_iter().flatten().next() {
            Some(name) => Err(format!("the original has no {name} of that type and place")),
            None => Ok(attributes.flat_map(|&(_, first, count)| first..first + count).collect()),
        }
    }

    fn add_attributes(&mut self, gl: Gl, program: u32) {
        for index in 0..gl.value(Id::glGetProgramiv, &[program, ACTIVE_ATTRIBUTES]) {
            let (name, _, of) = active(gl, false, program, index);
            let Some(location) = gl.find(Id::glGetAttribLocation, program, &name) else { continue };
            let count =
                if let Some(UniformType::Numbers { columns, .. }) = of { columns } else { 1 };
            self.object
                .attributes
                .extend((0..count.into()).map(|at| (location + at, name.clone())));
            self.attributes.push((name, location, count.into()));
        }
    }

    /// Values are packed in the order of `uniforms`, with no padding.
    fn add_uniforms(&mut self, gl: Gl, program: u32, version: u32) {
        let count = |name| gl.value(Id::glGetProgramiv, &[program, name]);
        let mut members =
            vec![Vec::new(); if version >= 30 { count(ACTIVE_UNIFORM_BLOCKS) } else { 0 } as usize];
        for index in 0..count(ACTIVE_UNIFORMS) {
            let (name, length, Some(of)) = active(gl, true, program, index) else { continue };
            let get = |property| {
                let mut value = -1;
                if version >= 30 {
                    // SAFETY: it reads one index and writes one number.
                    unsafe { gl.glGetActiveUniformsiv(program, 1, &index, property, &mut value) };
                }
                value.cast_unsigned()
            };
            if let Some(members) = members.get_mut(get(UNIFORM_BLOCK_INDEX) as usize) {
                members.extend(member(&name, get(UNIFORM_OFFSET), of, length).map(|it| {
                    UniformMember {
                        matrix_stride: get(UNIFORM_MATRIX_STRIDE),
                        is_row_major: get(UNIFORM_IS_ROW_MAJOR) != 0,
                        arrays: it
                            .arrays
                            .iter()
                            .map(|it| (it.0, get(UNIFORM_ARRAY_STRIDE)))
                            .collect(),
                        ..it
                    }
                }));
            } else if gl.find(Id::glGetUniformLocation, program, &name).is_some() {
                self.add_uniform(gl, program, &name, length, of);
            }
        }
        for (index, members) in (0..).zip(members) {
            let name = gl.text(Id::glGetActiveUniformBlockName, &[program, index], LONGEST_NAME);
            let size =
                gl.value(Id::glGetActiveUniformBlockiv, &[program, index, UNIFORM_BLOCK_DATA_SIZE]);
            let binding = self.object.resources.len() as u32;
            let layout = UniformLayout {
                name: Some(name.clone()),
                binding: Some((0, binding)),
                size,
                members,
            };
            let kind = ProgramResourceKind::UniformBlock(layout);
            self.object.resources.push(ProgramResource { name: name.clone(), kind, count: 1 });
            self.blocks.push(Block { program, index, name, binding, size });
        }
    }

    fn add_uniform(&mut self, gl: Gl, program: u32, name: &str, count: u32, of: UniformType) {
        let (stem, binding) = (name.trim_end_matches("[0]"), self.object.resources.len() as u32);
        let resource = |kind| ProgramResource { name: stem.to_owned(), kind, count };
        match of {
            UniformType::Sampler(_) => {
                self.object.resources.push(resource(ProgramResourceKind::Sampler))
            }
            UniformType::Image(_) => {
                self.object.resources.push(resource(ProgramResourceKind::Image))
            }
            UniformType::AtomicCounter => return,
            UniformType::Numbers { columns, rows, .. } => {
                let layout = self.object.uniforms.get_or_insert_with(|| UniformLayout {
                    name: Some("uniforms".to_owned()),
                    ..UniformLayout::default()
                });
                let name = if count > 1 { &format!("{stem}[0]") } else { name };
                layout.members.extend(member(name, layout.size, of, count));
                layout.size += count * 4 * u32::from(columns * rows);
            }
        }
        for element in 0..count {
            let name = if count > 1 { format!("{stem}[{element}]") } else { name.to_owned() };
            // Writing to location -1 does nothing.
            let location = gl.find(Id::glGetUniformLocation, program, &name).unwrap_or(u32::MAX);
            self.uniforms.push(Uniform {
                program,
                name,
                location,
                of,
                resource: (binding, element),
            });
        }
    }

    fn add_storage(&mut self, gl: Gl, program: u32) {
        let interfaces = [
            (SHADER_STORAGE_BLOCK, SHADER_STORAGE_BUFFER),
            (ATOMIC_COUNTER_BUFFER, ATOMIC_COUNTER_BUFFER),
        ];
        for (interface, target) in interfaces {
            let count =
                gl.value(Id::glGetProgramInterfaceiv, &[program, interface, ACTIVE_RESOURCES]);
            for index in 0..count {
                let (mut binding, no_length) = (0, std::ptr::null_mut());
                // SAFETY: it reads one property and writes one number.
                unsafe {
                    gl.glGetProgramResourceiv(
                        program,
                        interface,
                        index,
                        1,
                        &BUFFER_BINDING,
                        1,
                        no_length,
                        &mut binding,
                    );
                }
                self.storage.push((target, binding as u32));
            }
        }
    }
}
