//! An extracted dispatch, and its files.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use drawscope_recorder::TakenDispatch;
use drawscope_vksp::buffers::{self, Records};
use drawscope_vksp::spirv::text::with_names;
use drawscope_vksp::spirv::{Module, is_binary};
use drawscope_vksp::{Dispatch, Resource, annotate, describe, describe_text};
use serde::Serialize;

use crate::code::{self, in_file};
use crate::{Result, text};

pub struct Extraction {
    /// It may hold counters, and a description that `dispatch` replaces when it is saved.
    pub(crate) module: Module,
    pub(crate) dispatch: Dispatch,
    pub inputs: Option<Records>,
    /// What the app's own run left in the bindings that the shader can write.
    pub outputs: Option<Records>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// `shader-entry-X.Y.Z`
    pub title: String,
    pub dispatch_id: u32,
    pub shader: String,
    pub entry_point: String,
    pub groups: [u32; 3],
    /// What the app had enabled.
    pub app_extensions: Vec<String>,
    /// Each constant's id and its bits.
    pub specialization: Vec<(u32, u64)>,
    /// From offset 0.
    pub push_constants: Vec<u8>,
    pub bindings: Vec<BindingSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BindingSummary {
    /// `SET.BINDING`
    pub binding: String,
    pub kind: String,
    pub elements: usize,
    pub bytes: u64,
    /// An image's size and format.
    pub image: Option<String>,
}

/// Where what the app computed is kept, as a buffers file.
pub fn outputs_path(module: &Path) -> PathBuf {
    buffers::suffixed(module, ".outputs")
}

impl Extraction {
    pub(crate) fn new(module: Module, dispatch: Dispatch) -> Self {
        Self { module, dispatch, inputs: None, outputs: None, notes: Vec::new() }
    }

    pub fn of_taken(taken: TakenDispatch) -> Result<Self> {
        let TakenDispatch { spirv, dispatch, inputs, outputs } = taken;
        let extraction = Self::new(Module::parse(&spirv).map_err(text)?, dispatch);
        Ok(Self { inputs: Some(inputs), outputs: Some(outputs), ..extraction })
    }

    /// Without its data. `target` is one of [`TARGET_ENVIRONMENTS`](crate::TARGET_ENVIRONMENTS).
    pub fn load(path: &Path, target: Option<&str>) -> Result<Self> {
        let module = code::module_of(path, &code::read(path)?, target)?;
        let dispatch = describe(&module).map_err(in_file(path))?;
        Ok(Self::new(module, dispatch))
    }

    pub fn read_buffers(&self, path: &Path) -> Result<Records> {
        buffers::read(path, &self.dispatch).map_err(text)
    }

    /// Writes the module, and beside it the data that there is.
    pub fn save(&mut self, path: &Path, is_binary: bool) -> Result<()> {
        annotate(&mut self.module, &self.dispatch);
        let bytes = if is_binary { self.module.to_bytes() } else { self.assembly()?.into_bytes() };
        let data = [(&self.inputs, buffers::path_for(path)), (&self.outputs, outputs_path(path))];
        let unwritten = data.iter().filter(|(records, _)| records.is_none()).map(|it| it.1.clone());
        let of_bindings = buffers::files_of_bindings(path).map_err(text)?.into_iter();
        let of_bindings = of_bindings.filter_map(|(file, slot)| slot.map(|_| file));
        for stale in unwritten.filter(|file| file.exists()).chain(of_bindings) {
            self.notes.push(set_aside(&stale)?);
        }
        buffers::save(path, |file| file.write_all(&bytes)).map_err(text)?;
        if let Err(cause) = code::module_of(path, &bytes, None) {
            self.notes.push(format!("to run it on this machine, extract it with -b: {cause}"));
        }
        for (records, path) in data {
            if let Some(records) = records {
                buffers::write(&path, self.dispatch.id, records).map_err(text)?;
            }
        }
        Ok(())
    }

    pub fn assembly(&self) -> Result<String> {
        let assembly = drawscope_shader::disassemble(&self.module.to_bytes());
        assembly
            .map(|it| with_names(&it))
            .map_err(|error| format!("{error}; -b writes it as it is"))
    }

    /// The shader as GLSL, with its specialization built in: a start for an edit.
    pub fn glsl(&self) -> Result<String> {
        let launch = &self.dispatch.launch;
        code::with_code(&code::frozen(&self.module, launch), launch, drawscope_shader::glsl)
            .map_err(text)
    }

    pub fn summary(&self) -> Summary {
        let Dispatch { id, shader_name, extensions, launch, descriptors, .. } = &self.dispatch;
        let bindings = descriptors.chunk_by(|a, b| a.slot == b.slot).map(|all| BindingSummary {
            binding: all[0].slot.to_string(),
            kind: all[0].kind.to_string(),
            elements: all.chunk_by(|a, b| a.element == b.element).count(),
            bytes: all.iter().map(|it| it.stored_bytes()).sum(),
            image: all.iter().find_map(|it| {
                let Resource::Image(image) = &it.resource else { return None };
                let format = drawscope_vulkan::Format(image.view_format as i32).short_name();
                Some(format!(
                    "{}x{}x{} {format}",
                    image.width,
                    image.height,
                    image.depth.max(image.layers)
                ))
            }),
        });
        Summary {
            title: self.dispatch.title(),
            dispatch_id: *id,
            shader: shader_name.clone(),
            entry_point: launch.entry_point.clone(),
            groups: launch.groups,
            app_extensions: extensions.clone(),
            specialization: launch.constants(),
            push_constants: launch.push_bytes(),
            bindings: bindings.collect(),
        }
    }

    /// Joins a module's files of one binding each into its buffers file. Gives the bindings, and the
    /// files that were passed over.
    pub fn merge_buffers(module: &Path) -> Result<(Vec<String>, Vec<PathBuf>)> {
        let dispatch = description(module)?;
        let (records, skipped) = buffers::read_each(module, &dispatch).map_err(text)?;
        let path = buffers::path_for(module);
        if records.is_empty() {
            return Err(format!("there is no file {}.SET.BINDING", path.display()));
        }
        buffers::write(&path, dispatch.id, &records).map_err(text)?;
        Ok((records.keys().map(ToString::to_string).collect(), skipped))
    }

    /// The reverse, from the buffers file `from`.
    pub fn split_buffers(module: &Path, from: &Path) -> Result<Vec<PathBuf>> {
        let records = buffers::read(from, &description(module)?).map_err(text)?;
        buffers::write_each(module, &records).map_err(text)
    }
}

/// A replay would take an earlier extraction's data for this one's. Gives a note for the user.
fn set_aside(stale: &Path) -> Result<String> {
    let name = stale.file_name().unwrap_or_default();
    let aside = stale.with_file_name([OsStr::new("old-"), name].join(OsStr::new("")));
    let (from, to) = (stale.display(), aside.display());
    fs::rename(stale, &aside).map_err(|cause| format!("cannot move {from} aside: {cause}"))?;
    Ok(format!("{from} was of an earlier extraction, and is now {to}"))
}

/// Needs no assembler.
fn description(path: &Path) -> Result<Dispatch> {
    let bytes = code::read(path)?;
    let described = match is_binary(&bytes) {
        true => Module::parse(&bytes).and_then(|module| describe(&module)),
        false => describe_text(&code::decoded(path, &bytes)?),
    };
    described.map_err(in_file(path))
}
