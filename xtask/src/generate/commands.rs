//! Emits the dispatch tables and the commands that a tape can hold.

use super::names::{field_name, function_name, parameter_list, type_name};
use super::registry::{Declaration, Function, Registry};
use super::types::join;

/// Asking a loader for an instance function that it does not know uses up one of its few slots for
/// those, and can crash an old one. So the table has only what the layer calls.
const INSTANCE_FUNCTIONS: &[&str] = &[
    "vkCreateDevice",
    "vkDestroyInstance",
    "vkEnumerateDeviceExtensionProperties",
    "vkGetPhysicalDeviceFeatures",
    "vkGetPhysicalDeviceImageFormatProperties",
    "vkGetPhysicalDeviceMemoryProperties",
    "vkGetPhysicalDeviceProperties",
    "vkGetPhysicalDeviceProperties2",
    "vkGetPhysicalDeviceQueueFamilyProperties",
    "vkGetPhysicalDeviceSurfaceCapabilitiesKHR",
];

const DEVICE_HANDLES: &[&str] = &["VkDevice", "VkQueue", "VkCommandBuffer"];

pub fn tables(registry: &Registry) -> Vec<String> {
    let mut lines = vec!["use crate::prelude::*;".to_owned()];
    for (table, is_of_device) in [("InstanceTable", false), ("DeviceTable", true)] {
        lines.push(format!("\ntable! {{ {table}"));
        for (name, function) in &registry.commands {
            let is_listed = match is_of_device {
                true => DEVICE_HANDLES.contains(&function.parameters[0].type_name.as_str()),
                false => INSTANCE_FUNCTIONS.contains(&name.as_str()),
            };
            if is_listed {
                let returns =
                    if function.returns == "void" { "()" } else { type_name(&function.returns) };
                let parameters = parameter_list(registry, &function.parameters);
                let names = c_names(name, function);
                lines.push(format!(
                    "    {} [{names}] ({parameters}) -> {returns};",
                    function_name(name)
                ));
            }
        }
        lines.push("}".to_owned());
    }
    lines
}

pub fn tape_commands(registry: &Registry, taped: &[(&str, &Function)]) -> Vec<String> {
    let mut lines = vec!["use crate::prelude::*;\n\ncommands! {".to_owned()];
    for (name, function) in taped {
        let parameters = &function.parameters[1..];
        let is_state = function.tasks == "state";
        let selectors = parameters.iter().filter(|it| is_state && selects_state(name, it));
        lines.push(format!(
            "    {} {} [{}] is_state: {is_state}, selectors: [{}], ({});",
            command_name(name),
            function_name(name),
            c_names(name, function),
            join(selectors.map(|selector| field_name(&selector.name))),
            parameter_list(registry, parameters),
        ));
    }
    lines.push("}".to_owned());
    lines
}

pub fn command_name(c_name: &str) -> &str {
    c_name.trim_start_matches("vkCmd")
}

/// Whether a parameter says which piece of state is set, rather than what it is set to. A pointer
/// does so by being null or not.
fn selects_state(command: &str, parameter: &Declaration) -> bool {
    let name = parameter.name.as_str();
    parameter.pointers > 0
        || name.starts_with("first")
        || name.ends_with("Count")
        || [
            "faceMask",
            "pipelineBindPoint",
            "layout",
            "set",
            "stageFlags",
            "descriptorUpdateTemplate",
        ]
        .contains(&name)
        || (command == "vkCmdPushConstants" && ["offset", "size"].contains(&name))
}

fn c_names(name: &str, function: &Function) -> String {
    join(
        [name]
            .into_iter()
            .chain(function.aliases.iter().map(String::as_str))
            .map(|it| format!("c\"{it}\"")),
    )
}
