//! What a device must enable for each SPIR-V capability and extension: the shader runner's table.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::registry::{Registry, Type, children};

/// From the folder of the other generated files.
pub const FILE: &str = "../../../../collecting/runner/src/gpu/generated.rs";

/// What the runner asks for by name, since no capability stands for it.
const NAMED_FEATURES: &[&str] = &[
    "computeFullSubgroups",
    "maintenance4",
    "robustBufferAccess",
    "robustBufferAccess2",
    "samplerAnisotropy",
    "samplerFilterMinmax",
    "samplerMirrorClampToEdge",
    "scalarBlockLayout",
    "shaderDeviceClock",
    "shaderSampledImageArrayDynamicIndexing",
    "shaderStorageBufferArrayDynamicIndexing",
    "shaderStorageImageArrayDynamicIndexing",
    "shaderSubgroupClock",
    "shaderSubgroupExtendedTypes",
    "shaderUniformBufferArrayDynamicIndexing",
    "shaderZeroInitializeWorkgroupMemory",
    "subgroupBroadcastDynamicId",
    "subgroupSizeControl",
    "textureCompressionASTC_LDR",
    "textureCompressionBC",
    "textureCompressionETC2",
    "uniformBufferStandardLayout",
    "vulkanMemoryModelAvailabilityVisibilityChains",
    "workgroupMemoryExplicitLayoutScalarBlockLayout",
];

pub fn needs(xml: &str, registry: &Registry) -> Result<Vec<String>> {
    let document = Document::parse(xml)?;
    let root = document.root_element();
    let section = |name| children(root, name).next().with_context(|| format!("no <{name}>"));
    let aliases = children(section("types")?, "type")
        .filter_map(|node| node.attribute("name").zip(node.attribute("alias")));
    let is_for_devices = |node: &Node| {
        node.attribute("type") == Some("device")
            && node.attribute("supported").is_some_and(|it| it.split(',').any(|it| it == "vulkan"))
    };
    let extensions: Vec<Node> =
        children(section("extensions")?, "extension").filter(is_for_devices).collect();
    let mut table = Table { registry, aliases: aliases.collect(), sources: BTreeMap::new() };
    for provider in children(root, "feature").chain(extensions.iter().copied()) {
        let Some(source) = provider.attribute("name").and_then(source) else { continue };
        let types = children(provider, "require").flat_map(|it| children(it, "type"));
        for name in types.filter_map(|it| it.attribute("name")) {
            let name = table.aliases.get(name).copied().unwrap_or(name);
            table.sources.entry(name).or_default().push(source.clone());
        }
    }

    let mut lines =
        vec!["use super::features::{Source, Source::*, Way, feature, plain};".to_owned()];
    for (constant, group, item) in [
        ("CAPABILITIES", "spirvcapabilities", "spirvcapability"),
        ("SPIRV_EXTENSIONS", "spirvextensions", "spirvextension"),
    ] {
        let rows = children(section(group)?, item).map(|node| {
            let ways = children(node, "enable").flat_map(|enable| table.ways(enable));
            (node.attribute("name").unwrap_or_default(), ways.collect())
        });
        lines.extend(rows_of(constant, "Way", rows));
    }
    let named = NAMED_FEATURES.iter().map(|name| (*name, table.members(name, |_| true)));
    lines.extend(rows_of("FEATURES", "Way", named));
    let is_named = |node: &&Node| {
        let name = format!("Extension({:?})", node.attribute("name").unwrap_or_default());
        node.attribute("name").is_some_and(|_| lines.iter().any(|line| line.contains(&name)))
    };
    let mut pending: Vec<Node> = extensions.iter().filter(is_named).copied().collect();
    let mut dependencies = BTreeMap::new();
    let mut promotions = BTreeSet::new();
    while let Some(node) = pending.pop() {
        let name = node.attribute("name").unwrap_or_default();
        let words = node.attribute("depends").unwrap_or_default().split(['(', ')', '+', ',']);
        let by_name = |word| extensions.iter().find(|it| it.attribute("name") == Some(word));
        let needed: Vec<Node> = words.filter_map(by_name).copied().collect();
        let sources = needed.iter().filter_map(|it| source(it.attribute("name")?));
        if dependencies.insert(name, sources.collect::<Vec<_>>()).is_none() {
            pending.extend(needed);
        }
        let version = node.attribute("promotedto").filter(|it| it.starts_with("VK_VERSION"));
        promotions.extend(version.and_then(source).map(|version| (name, vec![version])));
    }
    dependencies.retain(|_, needed| !needed.is_empty());
    lines.extend(rows_of("DEPENDENCIES", "Source", dependencies));
    lines.extend(rows_of("PROMOTIONS", "Source", promotions));
    Ok(lines)
}

fn rows_of<'a>(
    constant: &str,
    kind: &str,
    rows: impl IntoIterator<Item = (&'a str, Vec<String>)>,
) -> Vec<String> {
    let mut lines = vec![format!("\npub const {constant}: &[(&str, &[{kind}])] = &[")];
    for (name, mut values) in rows {
        let mut seen = BTreeSet::new();
        values.retain(|value| seen.insert(value.clone()));
        lines.push(format!("    ({name:?}, &[{}]),", values.join(", ")));
    }
    lines.push("];".to_owned());
    lines
}

/// Of a name such as `VK_COMPUTE_VERSION_1_2` or `VK_KHR_shader_clock`.
fn source(name: &str) -> Option<String> {
    match name.split_once("VERSION_1_") {
        _ if !name.starts_with("VK_") => None,
        Some((_, minor)) => Some(format!("Version({minor})")),
        None => Some(format!("Extension({name:?})")),
    }
}

struct Table<'a> {
    registry: &'a Registry,
    aliases: BTreeMap<&'a str, &'a str>,
    /// The versions and then the extensions that provide each type.
    sources: BTreeMap<&'a str, Vec<String>>,
}

impl Table<'_> {
    fn ways(&self, enable: Node) -> Vec<String> {
        let Some((structure, feature)) =
            enable.attribute("struct").zip(enable.attribute("feature"))
        else {
            let names = ["version", "extension", "requires"].map(|key| enable.attribute(key));
            let sources =
                names.into_iter().flatten().flat_map(|it| it.split(',')).filter_map(source);
            return sources.map(|source| format!("plain({source})")).collect();
        };
        // A core feature stands both in a struct of its own and in that of its version.
        let is_core = |name: &str| name.ends_with("Features");
        let structure = self.aliases.get(structure).copied().unwrap_or(structure);
        self.members(feature, |name| name == structure || is_core(name) && is_core(structure))
    }

    /// A version's struct comes first, since it may not be chained with the structs that it replaces.
    fn members(&self, feature: &str, admit: impl Fn(&str) -> bool) -> Vec<String> {
        let Some(Type::Enum(tags)) = self.registry.types.get("VkStructureType") else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (name, kind) in &self.registry.types {
            let Type::Struct(structure) = kind else { continue };
            let switches = structure.members.iter().filter(|it| it.type_name == "VkBool32");
            let index = switches.into_iter().position(|member| member.name == feature);
            let Some(index) = index.filter(|_| name.contains("Features") && admit(name)) else {
                continue;
            };
            let is_its = |(tag, _): &&(String, i64)| Some(tag) == structure.structure_type.as_ref();
            let tag = tags.iter().find(is_its).map_or(0, |(_, number)| *number);
            for source in self.sources.get(name.as_str()).into_iter().flatten() {
                let way = format!("feature({source}, {feature:?}, {tag}, {index})");
                found.push((!name.starts_with("VkPhysicalDeviceVulkan1"), way));
            }
        }
        found.sort_by_key(|(is_later, _)| *is_later);
        found.into_iter().map(|(_, way)| way).collect()
    }
}
