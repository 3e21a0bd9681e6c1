//! Emits handles, enums, flags, structs and the format table.

use super::names::{field_name, member_type, type_name, value_name};
use super::registry::{Registry, Type};

pub fn types(registry: &Registry) -> Vec<String> {
    let mut lines = vec!["use crate::prelude::*;\n".to_owned()];
    lines.extend(registry.types.iter().map(|(name, kind)| declare(registry, name, kind)));
    let chained = registry.structures().filter(|(_, it)| it.structure_type.is_some());
    lines.push(format!(
        "structure_sizes!({});",
        join(chained.map(|(name, _)| type_name(name).into()))
    ));
    lines
}

fn declare(registry: &Registry, c_name: &str, kind: &Type) -> String {
    let name = type_name(c_name);
    match kind {
        Type::Handle { is_dispatchable, object_type } => {
            let raw = if *is_dispatchable { "usize" } else { "u64" };
            format!("handle!({name}: {raw} = {});", value_name("VkObjectType", object_type))
        }
        Type::Enum(values) => {
            let value = |(value, number): &(String, i64)| {
                format!("{} = {number}", value_name(c_name, value))
            };
            format!("enumeration!({name} {{ {} }});", join(values.iter().map(value)))
        }
        Type::Flags { is_wide, bits_name, bits } => {
            let owner = bits_name.as_deref().unwrap_or(c_name);
            let bit =
                |(bit, number): &(String, i64)| format!("{} = {number:#x}", value_name(owner, bit));
            let raw = if *is_wide { "u64" } else { "u32" };
            format!("flags!({name}: {raw} {{ {} }});", join(bits.iter().map(bit)))
        }
        Type::Struct(structure) => {
            let keyword = if structure.is_union { "union" } else { "struct" };
            let tag = (structure.structure_type.as_ref())
                .map(|tag| format!(" = {}", value_name("VkStructureType", tag)))
                .unwrap_or_default();
            let members = (structure.members.iter()).map(|member| {
                format!("{}: {}", field_name(&member.name), member_type(registry, member))
            });
            format!("structure!({keyword} {name}{tag} {{ {} }});", join(members))
        }
    }
}

pub fn formats(registry: &Registry) -> Vec<String> {
    let mut lines = vec![
        "use crate::prelude::*;\n\npub const FORMATS: &[(Format, FormatInfo)] = &[".to_owned(),
    ];
    let Some(Type::Enum(known)) = registry.types.get("VkFormat") else { return lines };
    for format in
        registry.formats.iter().filter(|it| known.iter().any(|(name, _)| *name == it.name))
    {
        lines.push(format!(
            "    (Format::{}, FormatInfo {{ block_bytes: {}, block_extent: [{}], has_depth: {}, \
             has_stencil: {}, is_planar: {} }}),",
            value_name("VkFormat", &format.name),
            format.block_bytes,
            format.block_extent,
            format.components.contains('D'),
            format.components.contains('S'),
            format.is_planar,
        ));
    }
    lines.push("];".to_owned());
    lines
}

pub fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
