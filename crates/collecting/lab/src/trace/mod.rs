//! A dispatch out of a Perfetto trace, ours or vksp's. A trace holds no buffer's contents.

mod objects;
mod state;

use std::path::Path;

use drawscope_perfetto::find_dispatch;
use drawscope_protocol::ReachedBinding;
use drawscope_recorder::reach_of;
use drawscope_vksp::spirv::Module;
use drawscope_vksp::{Addresses, Descriptor, Dispatch, Resource, mark_overlaps};

use self::state::State;
use crate::{Extraction, Result, code, text};

const ADVICE: &str = "extract it from the running app instead";

impl Extraction {
    /// `shader` is a SPIR-V file to use in place of the trace's.
    pub fn of_trace(
        path: &Path,
        id: u32,
        process_id: Option<u32>,
        shader: Option<&Path>,
    ) -> Result<Self> {
        let found = find_dispatch(path, id.into(), process_id).map_err(text)?;
        let refusal = |cause: String| {
            format!("dispatch {id} cannot be extracted from {}: {cause}", path.display())
        };
        let state = State::after(&found.history);
        let (shader_name, launch) =
            state.launch(&found.call, found.gpu.as_ref()).map_err(refusal)?;

        let (mut notes, traced) = (Vec::new(), found.shader(&shader_name));
        let absent = shader.filter(|path| !path.exists());
        notes.extend(
            absent.map(|it| {
                format!("{} does not exist, so the trace's shader is used", it.display())
            }),
        );
        let module = match (shader.filter(|_| absent.is_none()), traced.spirv, traced.text) {
            (Some(path), ..) => code::module_of(path, &code::read(path)?, None)?,
            (_, Some(spirv), _) => Module::parse(&spirv).map_err(|error| refusal(text(error)))?,
            (_, _, Some(source)) => {
                let mut module = code::module_of(Path::new(&shader_name), source.as_bytes(), None)
                    .map_err(|cause| refusal(format!("is a part of its text lost? {cause}")))?;
                // Only for the version that it settles on: `run` reports what is wrong.
                let _ = code::check(&mut module, &mut notes);
                module
            }
            _ => {
                return Err(refusal(format!(
                    "it lacks the code of {shader_name}; name a file with -s"
                )));
            }
        };

        let reflection = code::reflection(&module, &launch).map_err(refusal)?;
        let reach = reach_of(&code::stripped(&module), &reflection).map_err(refusal)?;
        if reach.addresses != Addresses::Unused {
            notes.push(format!(
                "the shader uses device addresses, and a trace does not say of what; {ADVICE}"
            ));
        }
        let (mut descriptors, mut windows) = (Vec::new(), Vec::new());
        for ReachedBinding { slot, kind, elements } in reach.bindings {
            let refusal = |cause| refusal(format!("binding {slot}: {cause}; {ADVICE}"));
            let is_reached = |element| elements.as_ref().is_none_or(|all| all.contains(&element));
            // A trace has no layouts, so a binding that the shader does not use counts as one.
            let length_of = |binding| {
                let mut all = reflection.resources.iter();
                let declared = all.find(|it| (it.set, it.binding) == (slot.set, binding));
                declared.map_or(1, |it| it.count.unwrap_or(u32::MAX))
            };
            let held: Vec<_> =
                state.bound_at(slot, length_of).into_iter().filter(|it| is_reached(it.0)).collect();
            let is_missing = |element: &u32| held.iter().all(|it| it.0 != *element);
            if held.is_empty() || elements.iter().flatten().any(is_missing) {
                return Err(refusal("the trace does not say all that it holds".to_owned()));
            }
            for (element, held) in held {
                let describe = |resource| Descriptor { slot, element, kind, resource };
                if kind.has_buffer() {
                    let (buffer, memory, range) = held.buffer(kind).map_err(refusal)?;
                    windows.push((descriptors.len(), memory, range));
                    descriptors.push(describe(Resource::Buffer(buffer)));
                }
                if kind.has_image() {
                    descriptors.push(describe(Resource::Image(held.image().map_err(refusal)?)));
                }
                if kind.has_sampler() {
                    descriptors.push(describe(Resource::Sampler(held.sampler().map_err(refusal)?)));
                }
            }
        }
        mark_overlaps(&mut descriptors, windows).map_err(refusal)?;
        let (extensions, robustness) = state.enabled(&found.call);
        let dispatch = Dispatch { id, shader_name, extensions, robustness, launch, descriptors };
        Ok(Self { notes, ..Self::new(module, dispatch) })
    }
}

/// An annotation that is absent counts as 0.
fn word(event: &drawscope_perfetto::Event, key: &str) -> u32 {
    event.number(key).unwrap_or(0) as u32
}
