//! Groups draws, and says what a model is shown of a group.
//!
//! Nothing that differs between two captures of one scene is shown, such as ids and times, so that
//! the second capture is answered from the cache.

use std::collections::HashMap;

use drawscope_capture::{Draw, Frame, Pass, Pipeline, PipelineStage, RenderState, Shader};
use serde_json::{Value, json};

/// Of the names, states and textures that differ within a group.
const MAX_EXAMPLES: usize = 8;
const MAX_NAME_CHARS: usize = 200;

/// Positions among the frame's draws, in order. Never empty.
pub type Group = Vec<usize>;

pub struct Source<'a> {
    pub frame: &'a Frame,
    /// A shader as GLSL or HLSL, else in any readable form.
    pub code: &'a (dyn Fn(&Shader, &PipelineStage) -> Option<String> + Sync),
    /// For all of a group's shaders together.
    pub max_shader_chars: usize,
}

/// What stands for a draw's shaders: the best that the capture has.
#[derive(PartialEq, Eq, Hash)]
enum Program<'a> {
    Shaders(Vec<u64>),
    Pipeline(u64),
    Markers(&'a [String]),
}

/// A draw with no pipeline and no name is in no group, since there is nothing to show of it.
pub fn groups(frame: &Frame, chosen: impl IntoIterator<Item = usize>) -> Vec<Group> {
    let pipelines: HashMap<_, _> = frame.pipelines.iter().map(|it| (it.id, it)).collect();
    let passes: Vec<String> = frame.passes.iter().map(|it| pass(it).to_string()).collect();
    let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
    for at in chosen {
        let draw = &frame.draws[at];
        let stages = draw.pipeline_id.and_then(|id| pipelines.get(&id)).map(|it| &it.stages);
        let shaders: Option<Vec<_>> = stages.into_iter().flatten().map(|it| it.shader_id).collect();
        let program = match (shaders.filter(|ids| !ids.is_empty()), draw.pipeline_id) {
            (Some(ids), _) => Program::Shaders(ids),
            (None, Some(id)) => Program::Pipeline(id),
            (None, None) if draw.markers.is_empty() => continue,
            (None, None) => Program::Markers(&draw.markers),
        };
        let pass = draw.pass_id.and_then(|id| passes.get(id as usize));
        let place = *places.entry((program, pass, draw.subpass)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Group::new);
        groups[place].push(at);
    }
    groups
}

impl Source<'_> {
    pub(super) fn draws(&self, group: &Group) -> Value {
        let frame = self.frame;
        let draws = || group.iter().map(|&at| &frame.draws[at]);
        let first = &frame.draws[group[0]];
        let range = |of: fn(&Draw) -> Option<u32>| {
            draws().filter_map(of).min().zip(draws().filter_map(of).max())
        };
        let texture = |at: &u32| {
            let texture = frame.textures.get(*at as usize)?;
            let image = frame.images.iter().find(|image| image.id == texture.image_id)?;
            Some(json!({
                "variable": texture.variable.as_deref().map(short),
                "name": image.name.as_deref().map(short),
                "format": image.format,
                "size": [image.width, image.height],
                "is_render_target": image.is_target,
            }))
        };
        let states = draws().filter_map(|draw| frame.states.get(draw.state? as usize));
        let named = draws().filter(|draw| !draw.markers.is_empty());
        let mut facts = json!({
            "calls": examples(draws().map(|draw| json!(short(&draw.call.name)))),
            "markers": examples(named.map(|draw| json!(short(&draw.markers.join(" / "))))),
            "pipeline": self.pipeline(first).and_then(|it| it.name.as_deref()).map(short),
            "vertices_from_to": range(|it| it.arguments.index_count.or(it.arguments.vertex_count)),
            "instances_from_to": range(|it| it.arguments.instance_count),
            "workgroups": first.arguments.group_count,
            "states": examples(states.map(state)),
            "textures": examples(draws().flat_map(|draw| &draw.textures).filter_map(texture)),
            "pass": first.pass_id.and_then(|id| frame.passes.get(id as usize)).map(pass),
        });
        if let Some(fields) = facts.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && *value != json!([]));
        }
        facts
    }

    pub(super) fn shaders(&self, group: &Group) -> Value {
        let pipeline = self.pipeline(&self.frame.draws[group[0]]);
        let stages = pipeline.map_or(&[][..], |it| &it.stages);
        let shown = stages.iter().filter_map(|stage| {
            let shader = self.frame.shaders.iter().find(|it| Some(it.id) == stage.shader_id)?;
            let code = (self.code)(shader, stage);
            Some(json!({
                "stage": stage.stage,
                "name": shader.name.as_deref().map(short),
                "code": code.map(|code| excerpt(&code, self.max_shader_chars / stages.len())),
            }))
        });
        shown.collect()
    }

    fn pipeline(&self, draw: &Draw) -> Option<&Pipeline> {
        self.frame.pipelines.iter().find(|it| Some(it.id) == draw.pipeline_id)
    }
}

fn pass(pass: &Pass) -> Value {
    let targets = pass.attachments.iter();
    let targets = targets.map(|it| format!("{} {} {}x{}", it.role, it.format, it.width, it.height));
    let names = pass.markers.iter().chain(&pass.name).map(|name| short(name));
    json!({
        "kind": pass.kind,
        "names": names.collect::<Vec<_>>(),
        "targets": targets.collect::<Vec<_>>(),
    })
}

fn state(state: &RenderState) -> Value {
    let blend = state.color_targets.iter().find_map(|target| target.blend.as_ref());
    json!({
        "depth_test": state.depth_compare,
        "depth_write": state.depth_write,
        "cull": state.cull_mode,
        "blend": blend.map(|it| [&it.color.source, &it.color.destination]),
    })
}

fn examples(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut distinct = Vec::new();
    for value in values {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
        if distinct.len() == MAX_EXAMPLES {
            break;
        }
    }
    distinct
}

fn short(name: &str) -> String {
    excerpt(name, MAX_NAME_CHARS)
}

/// A shader's declarations are at its start, and its entry point is at its end.
fn excerpt(text: &str, max_chars: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= max_chars {
        return text.to_owned();
    }
    let (head, tail) = (max_chars / 3, max_chars - max_chars / 3);
    letters[..head].iter().chain(&['…']).chain(&letters[letters.len() - tail..]).collect()
}
