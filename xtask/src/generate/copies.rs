//! Emits the code that copies a command with all that it points to, and that shows it as text.

use std::collections::BTreeSet;

use super::commands::command_name;
use super::names::{field_name, type_name};
use super::registry::{Declaration, Function, Registry, Type};
use super::types::join;

/// Copied by hand in the `vulkan` crate's `irregular.rs`, since their pointers follow rules that the
/// registry does not state.
const COPIED_BY_HAND: &[&str] = &[
    "VkAccelerationStructureBuildGeometryInfoKHR",
    "VkAccelerationStructureGeometryKHR",
    "VkWriteDescriptorSet",
    "vkCmdBuildAccelerationStructuresKHR",
    "vkCmdDrawMultiEXT",
    "vkCmdDrawMultiIndexedEXT",
];

/// Unions that commands use only as plain values.
const PLAIN_UNIONS: &[&str] = &[
    "VkClearColorValue",
    "VkClearValue",
    "VkDeviceOrHostAddressConstKHR",
    "VkDeviceOrHostAddressKHR",
];

/// Pointers that the registry doubts, but that are valid or null wherever we copy them.
const VALID_OR_NULL: &[&str] = &[
    "pClearValues",
    "pColor",
    "pColorAttachmentLocations",
    "pCounterBuffers",
    "pSampleMask",
    "pSizes",
];

/// Commands whose meaning the layer does not model. They make a command buffer opaque.
const NOT_TAPED: &[&str] = &[
    "ARM",
    "AccelerationStructureNV",
    "GeneratedCommands",
    "HUAWEI",
    "INTEL",
    "Micromap",
    "OpticalFlow",
    "PerTileExecution",
    "DispatchTile",
    "TraceRaysNV",
];

/// What the layer keeps of pipelines and shader objects, to compile changed copies.
const KEPT_CREATE_INFOS: &[&str] = &[
    "VkComputePipelineCreateInfo",
    "VkPipelineColorBlendStateCreateInfo",
    "VkPipelineDepthStencilStateCreateInfo",
    "VkPipelineInputAssemblyStateCreateInfo",
    "VkPipelineMultisampleStateCreateInfo",
    "VkPipelineRasterizationStateCreateInfo",
    "VkPipelineTessellationStateCreateInfo",
    "VkPipelineVertexInputStateCreateInfo",
    "VkShaderCreateInfoEXT",
];

/// The layer copies these itself, a member at a time, and needs only their chains.
const CHAINS_OF: &[&str] = &["VkGraphicsPipelineCreateInfo", "VkPipelineViewportStateCreateInfo"];

pub fn taped_commands(registry: &Registry) -> Vec<(&str, &Function)> {
    let is_taped = |name: &str, function: &Function| {
        name.starts_with("vkCmd")
            && !NOT_TAPED.iter().any(|part| name.contains(part))
            && are_copyable(registry, name, &function.parameters)
    };
    let commands = registry.commands.iter().map(|(name, function)| (name.as_str(), function));
    commands.filter(|(name, function)| is_taped(name, function)).collect()
}

fn are_copyable(registry: &Registry, owner: &str, members: &[Declaration]) -> bool {
    let member_is_copyable = |member: &Declaration| {
        let is_valid = !member.may_dangle || VALID_OR_NULL.contains(&member.name.as_str());
        let is_followable = member.pointers == 1 && member.is_const && is_valid;
        member.name == "pNext"
            || is_kept_as_is(member)
            || ((member.pointers == 0 || is_followable) && is_copyable(registry, &member.type_name))
    };
    COPIED_BY_HAND.contains(&owner) || members.iter().all(member_is_copyable)
}

fn is_copyable(registry: &Registry, name: &str) -> bool {
    match registry.structure(name) {
        Some(union) if union.is_union => PLAIN_UNIONS.contains(&name),
        Some(structure) => {
            let is_sized = |member: &Declaration| member.name != "opaqueCaptureDescriptorData";
            structure.members.iter().all(is_sized)
                && are_copyable(registry, name, &structure.members)
        }
        None => !name.starts_with("PFN_"),
    }
}

/// A checkpoint marker is a value. Template data has a size that only the layer knows.
fn is_kept_as_is(member: &Declaration) -> bool {
    member.length.is_none() && ["pCheckpointMarker", "pData"].contains(&member.name.as_str())
}

pub fn copies(registry: &Registry, taped: &[(&str, &Function)]) -> Vec<String> {
    let parameters = taped.iter().flat_map(|(_, function)| &function.parameters);
    let extensions = (registry.structures())
        .filter(|(_, it)| it.extends.iter().any(|parent| CHAINS_OF.contains(&parent.as_str())));
    let roots = (parameters.map(|parameter| parameter.type_name.as_str()))
        .chain(KEPT_CREATE_INFOS.iter().copied())
        .chain(extensions.map(|(name, _)| name));
    let copied: BTreeSet<String> = registry.reach(roots, |name| is_copyable(registry, name));

    let mut lines = vec!["use crate::prelude::*;\n".to_owned()];
    let structures =
        || registry.structures().filter(|(name, it)| copied.contains(*name) && !it.is_union);
    for (name, structure) in structures() {
        lines.extend(implement(registry, name, type_name(name), &structure.members));
    }
    for (name, function) in taped {
        let path = format!("cmd::{}", command_name(name));
        lines.extend(implement(registry, name, &path, &function.parameters[1..]));
    }
    let links = structures().filter(|(_, it)| it.extends.iter().any(|parent| !parent.is_empty()));
    lines.push(format!("chain_links!({});", join(links.map(|(name, _)| type_name(name).into()))));
    lines
}

fn implement(
    registry: &Registry,
    c_name: &str,
    path: &str,
    members: &[Declaration],
) -> Vec<String> {
    let (mut copy, mut show) = (String::new(), String::new());
    for member in members.iter().filter(|it| it.name != "sType" && !is_kept_as_is(it)) {
        let (label, field) = (&member.name, format!("it.{}", field_name(&member.name)));
        let is_array_parameter = c_name.starts_with("vk") && !member.dimensions.is_empty();
        let length = member.length.as_deref().map(|length| expression(registry, length, members));
        if label == "pNext" {
            copy += &format!(" {field} = arena.chain({field});");
        } else if member.pointers > 1 || !is_copyable(registry, &member.type_name) {
            // Only in what is copied by hand; left out of the text.
        } else if member.pointers == 0 && !is_array_parameter {
            if registry.structure(&member.type_name).is_some() {
                copy += &format!(" {field}.own(arena);");
            }
            show += &format!(" text.field(\"{label}\", &{field});");
        } else if member.type_name == "char" {
            copy += &format!(" {field} = arena.string({field});");
            show += &format!(" text.string(\"{label}\", {field});");
        } else if let Some(length) = length {
            let kind = if member.type_name == "void" { "bytes" } else { "slice" };
            copy += &format!(" {field} = arena.{kind}({field}, {length});");
            show += &format!(" text.{kind}(\"{label}\", {field}, {length});");
        } else {
            copy += &format!(" {field} = arena.one({field});");
            show += &format!(" text.one(\"{label}\", {field});");
        }
    }
    let mut lines = vec![format!("show!({path}, |it, text| {{{show} }});")];
    if !COPIED_BY_HAND.contains(&c_name) {
        lines.push(format!("own!({path}, |it, arena| {{{copy} }});"));
    }
    lines
}

/// A C length such as `(samples + 31) / 32` as a `usize` expression.
fn expression(registry: &Registry, length: &str, siblings: &[Declaration]) -> String {
    let word = |word: &str| {
        let name = word.trim_matches(['(', ')']);
        let Some(sibling) = siblings.iter().find(|sibling| sibling.name == name) else {
            return word.to_owned();
        };
        let is_flags = matches!(registry.types.get(&sibling.type_name), Some(Type::Flags { .. }));
        word.replace(
            name,
            &format!("it.{}{} as usize", field_name(name), if is_flags { ".0" } else { "" }),
        )
    };
    length.split(' ').map(word).collect::<Vec<_>>().join(" ")
}
