//! Plays a trace's events up to a dispatch, to know what it had bound.

use std::collections::{BTreeMap, HashMap};

use drawscope_perfetto::Event;
use drawscope_vksp::{COMPUTE_STAGE, Launch, MapEntry, PushConstants, Robustness, Slot};

use super::objects::{Held, Objects};
use super::{ADVICE, word};
use crate::Result;

const COMPUTE_BIND_POINT: u64 = 1;
const DYNAMIC_TYPES: [u32; 2] = [8, 9];

/// By binding and element.
type Set<'a> = BTreeMap<(u32, u32), Held<'a>>;

#[derive(Clone, Default)]
struct Pipeline<'a> {
    data: Vec<u8>,
    entries: Vec<MapEntry>,
    stage: Option<&'a Event>,
    shader: Option<&'a str>,
}

enum Bound<'a> {
    /// The sets of its call up to itself, and the dynamic offsets of that call.
    Allocated {
        handles: Vec<u64>,
        offsets: Vec<u8>,
    },
    Pushed(Set<'a>),
}

#[derive(Default)]
pub struct State<'a> {
    objects: Objects<'a>,
    devices: Vec<&'a Event>,
    /// Each module's name.
    modules: HashMap<u64, &'a str>,
    /// Those whose last event, which names the shader, has yet to come.
    unfinished: HashMap<u64, Pipeline<'a>>,
    pipelines: HashMap<u64, Pipeline<'a>>,
    sets: HashMap<u64, Set<'a>>,
    pipeline: Option<Pipeline<'a>>,
    bound: HashMap<u32, Bound<'a>>,
    /// Of the latest call that binds sets: its sets so far, and its dynamic offsets.
    binding: (Vec<u64>, Vec<u8>),
    /// The newest first.
    pushes: Vec<PushConstants>,
}

impl<'a> State<'a> {
    pub fn after(history: &'a [Event]) -> Self {
        let mut state = Self::default();
        history.iter().for_each(|event| state.take(event));
        state
    }

    fn take(&mut self, event: &'a Event) {
        self.objects.take(event);
        let handle = |key| event.number(key).unwrap_or(0);
        let is_compute =
            event.number("pipelineBindPoint").is_none_or(|it| it == COMPUTE_BIND_POINT);
        let place = || (word(event, "dstBinding"), word(event, "dstArrayElement"));
        match &*event.name {
            "vkCreateDevice-enabled" => self.devices.push(event),
            name if name.starts_with("vkCreateShaderModule-") => {
                self.modules.extend(event.number("module").zip(event.text("shader")));
            }
            "vkCreateComputePipelines-specialization" | "vkCreateShadersEXT-specialization" => {
                let data = event.hex("pData").unwrap_or_default();
                self.unfinished
                    .insert(handle("pipeline"), Pipeline { data, ..Pipeline::default() });
            }
            "vkCreateComputePipelines-MapEntry" | "vkCreateShadersEXT-MapEntry" => {
                let [id, offset, size] =
                    ["constantID", "offset", "size"].map(|key| word(event, key));
                let pipeline = self.unfinished.entry(handle("pipeline")).or_default();
                pipeline.entries.push(MapEntry { id, offset, size });
            }
            "vkCreateShadersEXT-shader"
                if event.number("stage").is_some_and(|it| it != u64::from(COMPUTE_STAGE)) =>
            {
                self.unfinished.remove(&handle("pipeline"));
                self.pipelines.remove(&handle("pipeline"));
            }
            "vkCreateComputePipelines-shader" | "vkCreateShadersEXT-shader" => {
                let begun = self.unfinished.remove(&handle("pipeline")).unwrap_or_default();
                let shader = event.text("shader").or(self.modules.get(&handle("module")).copied());
                self.pipelines
                    .insert(handle("pipeline"), Pipeline { stage: Some(event), shader, ..begun });
            }
            "vkCreateGraphicsPipelines-shader" => drop(self.pipelines.remove(&handle("pipeline"))),
            "vkUpdateDescriptorSets-write" => {
                let held = self.objects.held_by(event);
                self.sets.entry(handle("dstSet")).or_default().insert(place(), held);
            }
            "vkUpdateDescriptorSets-copy" => self.copy(event),
            "vkCmdBindPipeline" | "vkCmdBindShadersEXT" if is_compute => {
                self.pipeline =
                    self.pipelines.get(&handle("pipeline")).cloned().or(self.pipeline.take());
            }
            "vkCmdBindDescriptorSets" => {
                self.binding = (Vec::new(), event.hex("pDynamicOffsets").unwrap_or_default());
            }
            "vkCmdBindDescriptorSets-ds" if is_compute => {
                self.binding.0.push(handle("dstSet"));
                let (handles, offsets) = self.binding.clone();
                let number = word(event, "firstSet").wrapping_add(word(event, "index"));
                self.bound.insert(number, Bound::Allocated { handles, offsets });
            }
            "vkCmdPushDescriptorSet-write" if is_compute => {
                let mut set = match self.bound.remove(&word(event, "set")) {
                    Some(Bound::Pushed(set)) => set,
                    _ => Set::new(),
                };
                set.insert(place(), self.objects.held_by(event));
                self.bound.insert(word(event, "set"), Bound::Pushed(set));
            }
            "vkCmdPushConstants" if word(event, "stageFlags") & COMPUTE_STAGE != 0 => {
                let (offset, bytes) =
                    (word(event, "offset"), event.hex("pValues").unwrap_or_default());
                let end = |it: &PushConstants| it.offset as usize + it.bytes.len();
                let push = PushConstants { offset, bytes, stages: word(event, "stageFlags") };
                self.pushes.retain(|old| old.offset < offset || end(old) > end(&push));
                self.pushes.insert(0, push);
            }
            _ => {}
        }
    }

    /// A copy runs over into the next bindings. The trace has no layouts, so that can be followed
    /// only between the same places; otherwise what it may have reached is forgotten.
    fn copy(&mut self, event: &Event) {
        let place = |binding, element| (word(event, binding), word(event, element));
        let (from, to) =
            (place("srcBinding", "srcArrayElement"), place("dstBinding", "dstArrayElement"));
        let count = word(event, "descriptorCount") as usize;
        let source = event.number("srcSet").and_then(|set| self.sets.get(&set));
        let copied: Vec<_> = source
            .into_iter()
            .flat_map(|set| set.range(from..))
            .take(count)
            .map(|(at, held)| (*at, *held))
            .collect();
        let target = self.sets.entry(event.number("dstSet").unwrap_or(0)).or_default();
        let is_in_step =
            |(step, (at, _)): (u32, &(_, _))| *at == (from.0, from.1.wrapping_add(step));
        if copied.len() == count && (0..).zip(&copied).all(is_in_step) {
            target.extend(
                (0..).zip(copied).map(|(step, (_, held))| ((to.0, to.1.wrapping_add(step)), held)),
            );
        } else if copied.len() == count && from == to {
            target.extend(copied);
        } else {
            target.split_off(&to);
        }
    }

    /// With the shader's name. `gpu` is the dispatch's slice on its queue.
    pub fn launch(&self, call: &Event, gpu: Option<&Event>) -> Result<(String, Launch)> {
        let pipeline = self
            .pipeline
            .clone()
            .ok_or_else(|| format!("its pipeline is not described; {ADVICE}"))?;
        // vksp names a GPU slice after the last pipeline of any kind, so that comes second.
        let of_gpu = |key| gpu.and_then(|it| it.text(key));
        let shader = pipeline.shader.or(of_gpu("shader")).ok_or("its shader is not named")?;
        let of_stage = |key| pipeline.stage.map_or(0, |it| word(it, key));
        let entry_point = pipeline.stage.and_then(|it| it.text("pName")).or(of_gpu("shader_name"));
        if &*call.name == "vkCmdDispatchIndirect" {
            return Err(format!("it is indirect, so its group counts were in a buffer; {ADVICE}"));
        }
        let launch = Launch {
            entry_point: entry_point.unwrap_or("main").to_owned(),
            groups: ["groupCountX", "groupCountY", "groupCountZ"].map(|key| word(call, key)),
            first_group: ["baseGroupX", "baseGroupY", "baseGroupZ"].map(|key| word(call, key)),
            push_constants: self.pushes.clone(),
            stage_flags: of_stage("stageCreateFlags"),
            subgroup_size: Some(of_stage("requiredSubgroupSize")).filter(|size| *size != 0),
            specialization_data: pipeline.data,
            specialization: pipeline.entries,
        };
        Ok((shader.to_owned(), launch))
    }

    pub fn enabled(&self, call: &Event) -> (Vec<String>, Robustness) {
        let is_its =
            |it: &&&Event| call.number("device").is_none_or(|own| it.number("device") == Some(own));
        let device = self.devices.iter().rfind(is_its);
        let names = device.and_then(|it| it.text("ppEnabledExtensionNames")).unwrap_or_default();
        (
            names.split('.').filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            device.and_then(|it| Robustness::of(word(it, "robustness"))).unwrap_or_default(),
        )
    }

    /// Each element of a binding that is known. Writes made after the set was bound count too.
    /// `length_of` gives the number of elements of another binding in that set.
    pub fn bound_at(&self, slot: Slot, length_of: impl Fn(u32) -> u32) -> Vec<(u32, Held<'a>)> {
        let (sets, offsets): (Vec<_>, &[u8]) = match self.bound.get(&slot.set) {
            Some(Bound::Pushed(set)) => (vec![Some(set)], &[]),
            Some(Bound::Allocated { handles, offsets }) => {
                (handles.iter().map(|handle| self.sets.get(handle)).collect(), offsets)
            }
            None => return Vec::new(),
        };
        // Dynamic offsets go to the call's sets in order, and the last of these sets is the one meant.
        let mut offsets = offsets.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let mut found = Vec::new();
        for set in sets {
            found.clear();
            for (&(binding, element), held) in set.into_iter().flatten() {
                let mut held = *held;
                if DYNAMIC_TYPES.contains(&word(held.write, "descriptorType")) {
                    held.dynamic_offset = offsets.next().unwrap_or(0).into();
                }
                found.push((binding, element, held));
            }
        }
        elements_of(slot.binding, &found, length_of)
    }
}

/// A write runs over into the next bindings, but a trace lists all of it under the first. So a
/// binding that was never named has what lies past the end of the last one that was.
fn elements_of<T: Copy>(
    binding: u32,
    sorted: &[(u32, u32, T)],
    length_of: impl Fn(u32) -> u32,
) -> Vec<(u32, T)> {
    let Some(&(named, ..)) = sorted.iter().rfind(|it| it.0 <= binding) else { return Vec::new() };
    let before = (named..binding).take(sorted.len()).map(length_of).fold(0, u32::saturating_add);
    let written = sorted.iter().filter(|it| it.0 == named);
    written.filter_map(|(_, element, held)| Some((element.checked_sub(before)?, *held))).collect()
}

#[cfg(test)]
mod tests {
    use super::elements_of;

    #[test]
    fn a_write_runs_over_into_bindings_that_were_never_named() {
        let written = [(1, 0, 'a'), (1, 1, 'b'), (1, 2, 'c'), (1, 3, 'd'), (5, 0, 'e')];
        let first = |binding| {
            let length_of = |binding| if binding == 1 { 2 } else { 1 };
            elements_of(binding, &written, length_of).first().copied()
        };
        let expected = [None, Some('a'), Some('c'), Some('d'), None, Some('e'), None];
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(first), expected.map(|it| it.map(|held| (0, held))));
    }
}
