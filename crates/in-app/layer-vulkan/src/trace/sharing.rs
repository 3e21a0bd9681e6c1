//! When one timestamp may end a dispatch and begin the next.
//!
//! A timestamp that waits for earlier work leaves the GPU idle for a microsecond or two. Between
//! two dispatches that the app's own barrier separates, a pair is twice that cost for nothing but
//! keeping the barrier out of the slices.

use drawscope_layer_core::{setting, write_log};

use crate::tape::{Role, role};
use crate::vk::{self, Command, PipelineStageFlags as Stages};

const VARIABLE: &str = "DRAWSCOPE_TIMESTAMPS";

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Each dispatch has two of its own.
    Never,
    /// The shared one stands before the second dispatch, and waits for the first.
    Ahead,
    /// It stands behind the second dispatch, at the top of the pipe. NVIDIA's driver reads no
    /// command past a barrier until the work before it has ended, so this marks the launch, while
    /// the GPU is busy anyway. Vulkan promises no such thing.
    Behind,
}

impl Sharing {
    pub fn choose(driver_name: Option<&str>) -> Self {
        // Its loader lets an app look up commands without a device, and those go unseen.
        if cfg!(target_os = "android") {
            return Self::Never;
        }
        let (usual, shared) = match driver_name.is_some_and(|name| name.starts_with("NVIDIA")) {
            true => (Self::Behind, Self::Behind),
            false => (Self::Never, Self::Ahead),
        };
        match setting(VARIABLE).filter(|value| !value.is_empty()) {
            None => usual,
            Some(value) if value == "paired" => Self::Never,
            Some(value) if value == "shared" => shared,
            Some(value) => {
                write_log(format_args!(
                    "{VARIABLE} is {value:?}, which is neither paired nor shared: ignoring it"
                ));
                usual
            }
        }
    }
}

/// What a command does to the dispatch before it, whose slice has not been ended.
pub enum Effect {
    None,
    /// No later dispatch starts until it has finished.
    Awaits,
    /// The command takes time of its own, or might.
    Ends,
}

impl Effect {
    /// # Safety
    /// The command must be valid.
    #[inline(always)]
    pub unsafe fn of(command: Command) -> Self {
        match role(command) {
            Role::State | Role::Dispatch => Self::None,
            role if role.is_label() => Self::None,
            // SAFETY: passed on to the caller.
            Role::Barrier if unsafe { only_orders_dispatches(command) } => Self::Awaits,
            _ => Self::Ends,
        }
    }
}

/// Changing an image's layout or a resource's owner can be work.
#[inline(always)]
unsafe fn only_orders_dispatches(barrier: Command) -> bool {
    macro_rules! changes_nothing {
        ($buffers:expr, $images:expr) => {
            $buffers.iter().all(|it| it.src_queue_family_index == it.dst_queue_family_index)
                && $images.iter().all(|it| {
                    it.src_queue_family_index == it.dst_queue_family_index
                        && it.old_layout == it.new_layout
                })
        };
    }
    // SAFETY: passed on to the caller.
    unsafe {
        match barrier {
            Command::PipelineBarrier(of) => {
                let buffers =
                    vk::slice(of.p_buffer_memory_barriers, of.buffer_memory_barrier_count);
                let images = vk::slice(of.p_image_memory_barriers, of.image_memory_barrier_count);
                changes_nothing!(buffers, images)
                    && joins_dispatches([of.src_stage_mask.0, of.dst_stage_mask.0].map(u64::from))
            }
            Command::PipelineBarrier2(of) => {
                let of = &*of.p_dependency_info;
                let memory = vk::slice(of.p_memory_barriers, of.memory_barrier_count);
                let buffers =
                    vk::slice(of.p_buffer_memory_barriers, of.buffer_memory_barrier_count);
                let images = vk::slice(of.p_image_memory_barriers, of.image_memory_barrier_count);
                let mut stages =
                    (memory.iter().map(|it| [it.src_stage_mask.0, it.dst_stage_mask.0]))
                        .chain(buffers.iter().map(|it| [it.src_stage_mask.0, it.dst_stage_mask.0]))
                        .chain(images.iter().map(|it| [it.src_stage_mask.0, it.dst_stage_mask.0]));
                changes_nothing!(buffers, images) && stages.any(joins_dispatches)
            }
            _ => false,
        }
    }
}

/// Both kinds of stage mask have these bits in the same places.
#[inline]
fn joins_dispatches(before_and_after: [u64; 2]) -> bool {
    let compute = u64::from((Stages::COMPUTE_SHADER | Stages::ALL_COMMANDS).0);
    before_and_after.iter().all(|stages| stages & compute != 0)
}
