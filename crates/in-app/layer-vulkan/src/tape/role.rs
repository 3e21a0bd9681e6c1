//! What each command means for cutting a command buffer and replaying its parts.

use std::ffi::c_char;

use crate::vk::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Sets state that must be set again after a cut.
    State,
    Draw,
    MeshTasks,
    Dispatch,
    TraceRays,
    Transfer,
    BeginPass,
    NextSubpass,
    EndPass,
    /// Belongs to a render pass and ends with it: clears, transform feedback, attachment mappings.
    InPass,
    Barrier,
    WaitEvents,
    /// Changes something that the app can observe, without work worth timing: events, timestamps,
    /// query resets. A replay leaves it out.
    Signal,
    BeginQuery,
    EndQuery,
    BeginConditional,
    EndConditional,
    BeginLabel,
    EndLabel,
    InsertLabel,
    Execute,
}

impl Role {
    /// It can change image layouts or open labels, which outlast the submit, or end a frame.
    #[inline]
    pub fn has_lasting_effect(self) -> bool {
        use Role::*;
        matches!(
            self,
            BeginPass | Barrier | WaitEvents | BeginLabel | EndLabel | InsertLabel | Execute
        )
    }

    pub fn is_label(self) -> bool {
        matches!(self, Self::BeginLabel | Self::EndLabel | Self::InsertLabel)
    }
}

#[inline(always)]
pub fn role(command: Command) -> Role {
    use Command::*;
    match command {
        Draw(_)
        | DrawIndexed(_)
        | DrawIndirect(_)
        | DrawIndexedIndirect(_)
        | DrawIndirectCount(_)
        | DrawIndexedIndirectCount(_)
        | DrawIndirectByteCountEXT(_)
        | DrawMultiEXT(_)
        | DrawMultiIndexedEXT(_) => Role::Draw,
        DrawMeshTasksEXT(_)
        | DrawMeshTasksIndirectEXT(_)
        | DrawMeshTasksIndirectCountEXT(_)
        | DrawMeshTasksNV(_)
        | DrawMeshTasksIndirectNV(_)
        | DrawMeshTasksIndirectCountNV(_) => Role::MeshTasks,
        Dispatch(_) | DispatchBase(_) | DispatchIndirect(_) => Role::Dispatch,
        TraceRaysKHR(_) | TraceRaysIndirectKHR(_) | TraceRaysIndirect2KHR(_) => Role::TraceRays,
        BeginRenderPass(_) | BeginRenderPass2(_) | BeginRendering(_) => Role::BeginPass,
        NextSubpass(_) | NextSubpass2(_) => Role::NextSubpass,
        EndRenderPass(_) | EndRenderPass2(_) | EndRendering(_) | EndRendering2KHR(_) => {
            Role::EndPass
        }
        ClearAttachments(_)
        | BeginTransformFeedbackEXT(_)
        | EndTransformFeedbackEXT(_)
        | BeginCustomResolveEXT(_)
        | SetRenderingAttachmentLocations(_)
        | SetRenderingInputAttachmentIndices(_) => Role::InPass,
        PipelineBarrier(_) | PipelineBarrier2(_) => Role::Barrier,
        WaitEvents(_) | WaitEvents2(_) => Role::WaitEvents,
        SetEvent(_)
        | SetEvent2(_)
        | ResetEvent(_)
        | ResetEvent2(_)
        | WriteTimestamp(_)
        | WriteTimestamp2(_)
        | WriteBufferMarkerAMD(_)
        | WriteBufferMarker2AMD(_)
        | SetCheckpointNV(_)
        | ResetQueryPool(_) => Role::Signal,
        BeginQuery(_) | BeginQueryIndexedEXT(_) => Role::BeginQuery,
        EndQuery(_) | EndQueryIndexedEXT(_) => Role::EndQuery,
        BeginConditionalRenderingEXT(_) => Role::BeginConditional,
        EndConditionalRenderingEXT(_) => Role::EndConditional,
        BeginDebugUtilsLabelEXT(_) | DebugMarkerBeginEXT(_) => Role::BeginLabel,
        EndDebugUtilsLabelEXT(_) | DebugMarkerEndEXT(_) => Role::EndLabel,
        InsertDebugUtilsLabelEXT(_) | DebugMarkerInsertEXT(_) => Role::InsertLabel,
        ExecuteCommands(_) => Role::Execute,
        _ if command.is_state() => Role::State,
        _ => Role::Transfer,
    }
}

/// The text of a label command, which lives as long as the command does. It may be null.
pub fn label_of(command: Command) -> *const c_char {
    // SAFETY: on a tape these are valid or null.
    let text = unsafe {
        match command {
            Command::BeginDebugUtilsLabelEXT(it) => {
                it.p_label_info.as_ref().map(|info| info.p_label_name)
            }
            Command::InsertDebugUtilsLabelEXT(it) => {
                it.p_label_info.as_ref().map(|info| info.p_label_name)
            }
            Command::DebugMarkerBeginEXT(it) => {
                it.p_marker_info.as_ref().map(|info| info.p_marker_name)
            }
            Command::DebugMarkerInsertEXT(it) => {
                it.p_marker_info.as_ref().map(|info| info.p_marker_name)
            }
            _ => None,
        }
    };
    text.unwrap_or(std::ptr::null())
}
