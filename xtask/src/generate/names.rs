//! C names and declarations as Rust ones.

use heck::{ToShoutySnakeCase, ToSnakeCase};

use super::registry::{Declaration, Registry};

pub fn type_name(c_name: &str) -> &str {
    match c_name {
        "void" => "c_void",
        "char" => "c_char",
        "float" => "f32",
        "double" => "f64",
        "uint8_t" => "u8",
        "uint16_t" => "u16",
        "uint32_t" | "VkBool32" | "VkSampleMask" => "u32",
        "uint64_t" | "VkDeviceSize" | "VkDeviceAddress" => "u64",
        "int" | "int32_t" => "i32",
        "int64_t" => "i64",
        "size_t" => "usize",
        "VkResult" => "Status",
        "VkRemoteAddressNV" => "*mut c_void",
        _ if c_name.starts_with("PFN_") => "VoidFunction",
        _ => c_name.trim_start_matches("Vk"),
    }
}

pub fn field_name(c_name: &str) -> String {
    match c_name.to_snake_case() {
        name if name == "type" => "kind".to_owned(),
        name => name,
    }
}

pub fn function_name(c_name: &str) -> String {
    c_name.trim_start_matches("vk").to_snake_case()
}

/// `VK_IMAGE_TYPE_2D` of `VkImageType` is `_2D`; `VK_ACCESS_2_NONE` of `VkAccessFlagBits2` is `NONE`.
pub fn value_name(c_type: &str, c_value: &str) -> String {
    let base = c_type.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    let vendor = &c_type[base.len()..];
    let prefix = base.replace("FlagBits", "_").to_shouty_snake_case() + "_";
    let name = c_value.strip_prefix(&prefix).unwrap_or(&c_value["VK_".len()..]);
    let mut words: Vec<&str> = name.split('_').collect();
    if words.len() > 1 && words.last() == Some(&vendor) {
        words.pop();
    }
    if let Some(bit) =
        words.iter().rposition(|word| *word == "BIT").filter(|_| base.contains("FlagBits"))
    {
        words.remove(bit);
    }
    let name = words.join("_");
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

pub fn member_type(registry: &Registry, member: &Declaration) -> String {
    let pointer = if member.is_const || member.name == "pNext" { "*const " } else { "*mut " };
    let element = pointer.repeat(member.pointers) + type_name(&member.type_name);
    member.dimensions.iter().rev().fold(element, |inner, size| {
        format!("[{inner}; {}]", registry.constants.get(size).unwrap_or(size))
    })
}

/// `name: type` pairs. An array parameter is a pointer in C.
pub fn parameter_list(registry: &Registry, parameters: &[Declaration]) -> String {
    let declare = |parameter: &Declaration| {
        let pointer = if parameter.dimensions.is_empty() { "" } else { "*const " };
        format!("{}: {pointer}{}", field_name(&parameter.name), member_type(registry, parameter))
    };
    parameters.iter().map(declare).collect::<Vec<_>>().join(", ")
}
