//! A dispatch out of a captured frame.

use drawscope_capture::{BlobSource, Draw, DrawKind, Frame, Language};
use drawscope_vksp::spirv::Module;
use drawscope_vksp::{Slot, describe};

use crate::{Extraction, Result, text};

impl Extraction {
    /// Its dispatchId is the draw's `api_id`.
    pub fn of_capture(frame: &Frame, draw: &Draw, blobs: &dyn BlobSource) -> Result<Self> {
        let api_id = draw.api_id();
        if draw.kind != DrawKind::Dispatch {
            return Err(format!(
                "{api_id} is a {}, and only a dispatch can be extracted",
                draw.call.name
            ));
        }
        let refusal = |cause: &str| format!("dispatch {api_id} cannot be extracted: {cause}");
        let replay = draw.replay.as_ref();
        let replay =
            replay.ok_or_else(|| refusal("only drawscope's Vulkan layer keeps what that needs"))?;
        let missing = replay.missing.as_deref();
        let description =
            replay.description.as_ref().ok_or_else(|| refusal(missing.unwrap_or_default()))?;
        let pipeline = frame.pipelines.iter().find(|it| Some(it.id) == draw.pipeline_id);
        let shader_id = pipeline.and_then(|it| it.stages.first()?.shader_id);
        let shader = frame.shaders.iter().find(|it| Some(it.id) == shader_id);
        let code = shader.and_then(|it| Some((it, it.code_in(Language::SpirV)?)));
        let (shader, code) = code.ok_or_else(|| refusal("its SPIR-V was not captured"))?;

        let module_in = |blob| Module::parse(&blobs.blob(blob).map_err(text)?).map_err(text);
        let mut dispatch = describe(&module_in(description)?).map_err(text)?;
        dispatch.id = api_id.try_into().map_err(|_| refusal("its id is over 32 bits"))?;
        let name = pipeline.and_then(|it| it.name.clone()).or_else(|| shader.name.clone());
        dispatch.shader_name = name.unwrap_or_else(|| format!("shader_{}", shader.id));
        let sizes = dispatch.record_sizes();
        let mut extraction = Self::new(module_in(code)?, dispatch);
        if let Some(cause) = missing {
            extraction
                .notes
                .push(format!("the capture has no data for dispatch {api_id}: {cause}"));
            return Ok(extraction);
        }
        let inputs = extraction.inputs.insert(Default::default());
        for (set, binding, blob) in &replay.bindings {
            let (slot, bytes) =
                (Slot { set: *set, binding: *binding }, blobs.blob(blob).map_err(text)?);
            if sizes.get(&slot) != Some(&(bytes.len() as u64)) {
                return Err(refusal(&format!("the capture's data for binding {slot} is damaged")));
            }
            inputs.insert(slot, bytes.into());
        }
        Ok(extraction)
    }
}
