//! Records a unit again, with some draws left out or given other pipelines.

use super::build::Built;
use crate::describe::Misdeclared;
use crate::gpu::Recording;
use crate::stream::{Item, LiveState};
use crate::tape::{Role, role};
use crate::track::{Pipeline, Recipe, Shared};
use crate::vk::{self, Command, cmd};

#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Keep(Option<&'a Shared<Pipeline>>),
    Skip,
    Swap(&'a Built),
}

/// A unit without the app's queries, events and labels.
pub struct Replay<'a> {
    state: Vec<Command<'a>>,
    misdeclared: Misdeclared,
    /// The conditional rendering that is in force around the unit.
    condition: Option<Command<'a>>,
    commands: Vec<Command<'a>>,
}

impl<'a> Replay<'a> {
    /// `lead` lies between the cut, where `state` is in force, and the unit's `work`.
    pub fn new(
        mut state: Vec<Command<'a>>,
        misdeclared: Misdeclared,
        lead: &[Item<'a>],
        work: &[Item<'a>],
    ) -> Self {
        let mut condition = None;
        for command in lead.iter().filter_map(Item::command) {
            match role(command) {
                Role::State => state.push(command),
                Role::BeginConditional => condition = Some(command),
                Role::EndConditional => condition = None,
                _ => {}
            }
        }
        let is_replayed = |command: &Command| {
            let role = role(*command);
            !role.is_label()
                && !matches!(
                    role,
                    Role::Signal | Role::WaitEvents | Role::BeginQuery | Role::EndQuery
                )
        };
        Self {
            state,
            misdeclared,
            condition,
            commands: work.iter().filter_map(Item::command).filter(is_replayed).collect(),
        }
    }

    pub fn command_count(&self) -> usize {
        self.state.len() + self.commands.len()
    }

    pub fn draw_roles(&self) -> impl Iterator<Item = Role> {
        self.commands.iter().map(|command| role(*command)).filter(|role| is_draw(*role))
    }

    /// `around` is given each draw that is not skipped, by position, and must record it once.
    pub fn whole(
        &self,
        recording: &Recording,
        choices: &[Choice],
        around: impl FnMut(usize, &dyn Fn()),
    ) {
        self.set_state(recording, |command| recording.replay(command));
        self.play(recording, choices, |command| recording.replay(command), around);
        self.end_condition(recording);
    }

    pub fn set_state(&self, recording: &Recording, other: impl Fn(Command)) {
        self.misdeclared.restate(recording);
        self.state.iter().copied().for_each(other);
        self.condition.iter().for_each(|begin| recording.replay(*begin));
    }

    /// Follows [`set_state`](Self::set_state). `other` records the commands that are no draws.
    pub fn play(
        &self,
        recording: &Recording,
        choices: &[Choice],
        mut other: impl FnMut(Command),
        mut around: impl FnMut(usize, &dyn Fn()),
    ) {
        let mut scissors = LiveState::default();
        self.state
            .iter()
            .filter(|command| is_scissor(**command))
            .for_each(|command| scissors.set(*command));
        let mut choices = choices.iter().enumerate();
        // The build that is wholly bound, and whether any of ours may still be bound in part.
        let (mut bound, mut is_changed) = (None::<&Built>, false);
        for &command in &self.commands {
            if !is_draw(role(command)) {
                if is_scissor(command) {
                    scissors.set(command);
                } else if matches!(command, Command::BindPipeline(_) | Command::BindShadersEXT(_)) {
                    bound = None;
                }
                other(command);
                continue;
            }
            match choices.next() {
                Some((index, Choice::Keep(pipeline))) => {
                    if let Some(pipeline) = pipeline.filter(|_| is_changed) {
                        bind_original(recording, pipeline);
                        (bound, is_changed) = (None, false);
                    }
                    around(index, &|| recording.replay(command));
                }
                Some((index, &Choice::Swap(built))) => {
                    if !bound.is_some_and(|bound| std::ptr::eq(bound, built)) {
                        built.bind(recording);
                        (bound, is_changed) = (Some(built), true);
                    }
                    let own_scissors = built
                        .dynamic_scissor
                        .map(|pixel| set_all_to(recording, scissors.commands(), pixel));
                    around(index, &|| recording.replay(command));
                    own_scissors
                        .into_iter()
                        .flatten()
                        .for_each(|command| recording.replay(command));
                }
                Some((_, Choice::Skip)) | None => {}
            }
        }
    }

    /// Follows [`play`](Self::play), outside the render pass.
    pub fn end_condition(&self, recording: &Recording) {
        self.condition.iter().for_each(|_| recording.add(cmd::EndConditionalRenderingEXT {}));
    }
}

fn is_draw(role: Role) -> bool {
    matches!(role, Role::Draw | Role::MeshTasks | Role::Dispatch | Role::TraceRays)
}

fn is_scissor(command: Command) -> bool {
    matches!(command, Command::SetScissor(_) | Command::SetScissorWithCount(_))
}

/// Repeats the scissor commands with `pixel` for every rectangle, and hands them back.
fn set_all_to<'a>(
    recording: &Recording,
    scissors: Vec<Command<'a>>,
    pixel: vk::Rect2D,
) -> Vec<Command<'a>> {
    for scissor in &scissors {
        match scissor {
            Command::SetScissor(it) => recording.add(cmd::SetScissor {
                p_scissors: vec![pixel; it.scissor_count as usize].as_ptr(),
                ..**it
            }),
            Command::SetScissorWithCount(it) => {
                recording.add(cmd::SetScissorWithCount {
                    p_scissors: vec![pixel; it.scissor_count as usize].as_ptr(),
                    ..**it
                });
            }
            _ => {}
        }
    }
    scissors
}

fn bind_original(recording: &Recording, pipeline: &Pipeline) {
    let pipeline_bind_point = match &pipeline.recipe {
        Recipe::Graphics(_) => vk::PipelineBindPoint::GRAPHICS,
        Recipe::Compute(_) => vk::PipelineBindPoint::COMPUTE,
        Recipe::RayTracing => vk::PipelineBindPoint::RAY_TRACING_KHR,
        Recipe::Shaders(shaders) => {
            return bind_shaders(
                recording,
                shaders.iter().map(|shader| (shader.code.stage, shader.handle)),
            );
        }
    };
    recording.add(cmd::BindPipeline { pipeline_bind_point, pipeline: pipeline.handle });
}

pub fn bind_shaders(
    recording: &Recording,
    shaders: impl Iterator<Item = (vk::ShaderStageFlags, vk::ShaderEXT)>,
) {
    let (stages, handles): (Vec<_>, Vec<_>) = shaders.unzip();
    recording.add(cmd::BindShadersEXT {
        stage_count: stages.len() as u32,
        p_stages: stages.as_ptr(),
        p_shaders: handles.as_ptr(),
    });
}
