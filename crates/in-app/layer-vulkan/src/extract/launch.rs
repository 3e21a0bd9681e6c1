//! How a dispatch's pipeline was made, and what the call itself asked for.

use std::ffi::c_void;

use drawscope_protocol::{BufferRange, Data, Read};
use drawscope_vksp::{COMPUTE_STAGE, Launch, MapEntry, PushConstants, Robustness};

use super::Dispatched;
use crate::track::{Pipeline, Recipe};
use crate::vk;

/// What the app enabled on its device.
pub struct Enabled {
    pub extensions: Vec<String>,
    pub robustness: Robustness,
}

impl Enabled {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn of(info: &vk::DeviceCreateInfo) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let names = vk::slice(info.pp_enabled_extension_names, info.enabled_extension_count);
            let chained = vk::find::<vk::PhysicalDeviceFeatures2>(info.p_next);
            let core = chained.map(|it| &it.features).or(info.p_enabled_features.as_ref());
            let strict = vk::find::<vk::PhysicalDeviceRobustness2FeaturesKHR>(info.p_next);
            Self {
                extensions: names.iter().filter_map(|name| vk::string(*name)).collect(),
                robustness: if strict.is_some_and(|it| it.robust_buffer_access2 != 0) {
                    Robustness::Zero
                } else if core.is_some_and(|it| it.robust_buffer_access != 0) {
                    Robustness::Contained
                } else {
                    Robustness::Undefined
                },
            }
        }
    }
}

pub(super) fn of(
    dispatched: &Dispatched,
    pipeline: &Pipeline,
    read: &mut impl FnMut(Read) -> Result<Data, String>,
) -> Result<(Launch, Robustness), String> {
    // What concerns subgroups in a shader object's flags lies one bit higher than in a stage's.
    let (stage_flags, chains, specialization) = match &pipeline.recipe {
        Recipe::Compute(kept) => {
            let stage = &kept.info.stage;
            (stage.flags.0, [stage.p_next, kept.info.p_next], stage.p_specialization_info)
        }
        Recipe::Shaders(shaders) if shaders.len() == 1 => {
            let info = &shaders[0].kept.info;
            (info.flags.0 >> 1 & 3, [info.p_next; 2], info.p_specialization_info)
        }
        _ => return Err("its pipeline is no compute pipeline".to_owned()),
    };
    let pushed = &dispatched.draw.push_constants;
    let pushed = PushConstants { offset: 0, bytes: pushed.to_vec(), stages: COMPUTE_STAGE };
    // SAFETY: the pipeline keeps deep copies of its create info.
    unsafe {
        let info = specialization.as_ref().copied().unwrap_or_default();
        let entries = vk::slice(info.p_map_entries, info.map_entry_count).iter();
        let entries = entries.map(|it| MapEntry {
            id: it.constant_id,
            offset: it.offset,
            size: it.size as u32,
        });
        let size = vk::find::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(chains[0]);
        let launch = Launch {
            entry_point: pipeline.stages.iter().map(|it| it.entry_point.as_str()).collect(),
            groups: groups(dispatched, read)?,
            first_group: dispatched.first_group,
            specialization_data: vk::slice(info.p_data.cast(), info.data_size as u32).to_vec(),
            specialization: entries.collect(),
            push_constants: Vec::from_iter(Some(pushed).filter(|it| !it.bytes.is_empty())),
            stage_flags,
            subgroup_size: size.map(|it| it.required_subgroup_size),
        };
        let own = chains.into_iter().find_map(|chain| own_robustness(chain));
        Ok((launch, own.unwrap_or(dispatched.enabled.robustness)))
    }
}

unsafe fn own_robustness(chain: *const c_void) -> Option<Robustness> {
    use vk::PipelineRobustnessBufferBehavior as Behavior;
    // SAFETY: the caller passes a valid chain.
    match unsafe { vk::find::<vk::PipelineRobustnessCreateInfo>(chain) }?.storage_buffers {
        Behavior::DISABLED => Some(Robustness::Undefined),
        Behavior::ROBUST_BUFFER_ACCESS => Some(Robustness::Contained),
        Behavior::ROBUST_BUFFER_ACCESS_2 => Some(Robustness::Zero),
        _ => None,
    }
}

fn groups(
    dispatched: &Dispatched,
    read: &mut impl FnMut(Read) -> Result<Data, String>,
) -> Result<[u32; 3], String> {
    let unknown = || "its group counts are not known".to_owned();
    let Some(indirect) = dispatched.draw.indirect else {
        return dispatched.draw.draw.arguments.group_count.ok_or_else(unknown);
    };
    let range = BufferRange { buffer_id: indirect.buffer_id, offset: indirect.offset, size: 12 };
    let data = read(Read::Buffer(range))?;
    let words = data.bytes.as_chunks().0.first_chunk().ok_or_else(unknown)?;
    Ok(words.map(u32::from_le_bytes))
}
