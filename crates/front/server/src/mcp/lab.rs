//! The shader lab's tools. They run an agent's code on the GPU, so they come with those that launch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use drawscope_service::shader::{self, App, Element, ModuleTrial, Tolerance};
use drawscope_service::{Error, Service};
use rmcp::RoleServer;
use rmcp::model::{ContentBlock, JsonObject, Tool};
use rmcp::service::RequestContext;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::Outcome;
use super::control::{parse, tool};
use super::paging::{self, MAX_CHARS, Page};
use crate::state::{AppState, Options};

#[derive(Deserialize, ToSchema)]
struct ExtractDispatch {
    /// With `api_id`; by default the newest snapshot.
    snapshot_id: Option<u64>,
    /// A dispatch of that snapshot.
    api_id: Option<u64>,
    /// In place of those: a dispatchId from a trace of the app. The app is started to get it.
    dispatch_id: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
struct GetModuleSource {
    /// As extract_dispatch gives it, or any file name in the project's `shaders` folder.
    module: String,
    /// How many characters to skip.
    offset: Option<usize>,
}

#[derive(Deserialize, ToSchema)]
struct RunShader {
    /// As extract_dispatch gives it, or any file name in the project's `shaders` folder.
    module: String,
    /// A whole edited shader to compare with it, in GLSL, HLSL or SPIR-V assembly.
    source: Option<String>,
    /// The edit's three group counts, if its workgroups have another size.
    groups: Option<[u32; 3]>,
    /// Lets floats differ by this much.
    tolerance: Option<f64>,
    /// Lets floats differ by this share of their size.
    relative_tolerance: Option<f64>,
    /// `f16`, `f32` or `f64`: how to read a buffer whose `element` is `mixed`.
    #[schema(value_type = Option<String>)]
    mixed_as: Option<Element>,
    /// The seconds to spend timing; 2 by default.
    measure_for: Option<f64>,
    /// A device's number from 0, or a part of its name.
    device: Option<String>,
}

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<ExtractDispatch>(
            "extract_dispatch",
            "Take one compute dispatch, with its data, out of a snapshot or the app. Gives a \
             `module` for get_module_source and run_shader, which need no app.",
        ),
        tool::<GetModuleSource>(
            "get_module_source",
            "An extracted dispatch's shader as GLSL, to edit.",
        ),
        tool::<RunShader>(
            "run_shader",
            "Time an extracted dispatch by itself. With `source`, the `comparison` says whether the \
             edit's outputs are equal, and gives its speed-up with a 95% interval and a verdict. \
             An edit counts only if its outputs' `result` is not `different`.",
        ),
    ]
}

/// Stops the work if the call is given up.
struct Cancel(Arc<AtomicBool>);

impl Drop for Cancel {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub async fn call(
    state: &AppState,
    name: &str,
    arguments: JsonObject,
    context: &RequestContext<RoleServer>,
) -> Outcome {
    let cancel = Cancel(Arc::default());
    let (flag, options, tool) = (cancel.0.clone(), state.options.clone(), name.to_owned());
    let work = state.run(move |service| {
        let fitted = |data: Value| paging::fitted(json!({"ok": true, "data": data}));
        Ok(match &*tool {
            "extract_dispatch" => {
                fitted(extract(service, parse(arguments).map_err(Error::Invalid)?, &options, flag)?)
            }
            "get_module_source" => {
                let GetModuleSource { module, offset } =
                    parse(arguments).map_err(Error::Invalid)?;
                let reply = json!({"ok": true, "data": {"text": service.module_glsl(&module)?}});
                paging::text(reply, "text", Page { offset: offset.unwrap_or(0), limit: MAX_CHARS })
            }
            _ => fitted(run(service, parse(arguments).map_err(Error::Invalid)?, flag)?),
        })
    });
    let text = context.ct.run_until_cancelled(work).await.ok_or("it was cancelled")?;
    Ok(vec![ContentBlock::text(text.map_err(|error| error.message)?)])
}

fn extract(
    service: &Service,
    asked: ExtractDispatch,
    options: &Options,
    cancel: Arc<AtomicBool>,
) -> drawscope_service::Result<Value> {
    let (extraction, name) = match asked {
        ExtractDispatch { snapshot_id, api_id: Some(api_id), dispatch_id: None } => {
            let reference = snapshot_id.map(|id| id.to_string());
            let name =
                format!("snapshot-{}-{api_id}.spv", reference.as_deref().unwrap_or("newest"));
            (service.captured_dispatch(reference.as_deref(), api_id)?, name)
        }
        ExtractDispatch { snapshot_id: None, api_id: None, dispatch_id: Some(id) } => {
            let command =
                if options.program.is_empty() { &options.demo_program } else { &options.program };
            let app = App { command: command.clone(), cancel, ..App::default() };
            (shader::from_app(app, id, service.layers())?, format!("dispatch-{id}.spv"))
        }
        _ => return Err(Error::Invalid("give either api_id or dispatch_id".to_owned())),
    };
    Ok(json!(service.keep_module(extraction, &name)?))
}

fn run(
    service: &Service,
    asked: RunShader,
    cancel: Arc<AtomicBool>,
) -> drawscope_service::Result<Value> {
    let RunShader { module, source, groups, mixed_as, measure_for, device, .. } = asked;
    let tolerance =
        Tolerance { absolute: asked.tolerance, relative: asked.relative_tolerance, mixed_as };
    let trial = ModuleTrial { source, groups, tolerance, measure_for, device };
    let mut report = json!(service.try_module(&module, trial, cancel)?);
    // The extraction has told these, and they would cost a model as much again in every round.
    if let Value::Object(fields) = &mut report {
        fields.retain(|key, _| {
            !["app_extensions", "push_constants", "specialization", "bindings"].contains(&&**key)
        });
    }
    Ok(report)
}
