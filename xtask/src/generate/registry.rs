//! Reads the parts of `vk.xml` that the generator needs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

#[derive(Default)]
pub struct Registry {
    pub header_version: String,
    /// What the commands below can reach, by C name.
    pub types: BTreeMap<String, Type>,
    /// Without platform and video commands, which the layer never calls.
    pub commands: BTreeMap<String, Function>,
    pub constants: BTreeMap<String, String>,
    pub formats: Vec<Format>,
}

pub enum Type {
    Handle { is_dispatchable: bool, object_type: String },
    Enum(Vec<(String, i64)>),
    Flags { is_wide: bool, bits_name: Option<String>, bits: Vec<(String, i64)> },
    Struct(Struct),
}

pub struct Struct {
    pub is_union: bool,
    pub members: Vec<Declaration>,
    pub extends: Vec<String>,
    pub structure_type: Option<String>,
}

pub struct Function {
    pub parameters: Vec<Declaration>,
    pub returns: String,
    pub aliases: Vec<String>,
    /// `state`, `action`, `synchronization` and so on, joined by commas.
    pub tasks: String,
}

/// A member or a parameter, with aliases of its type resolved.
pub struct Declaration {
    pub name: String,
    pub type_name: String,
    pub pointers: usize,
    pub is_const: bool,
    pub dimensions: Vec<String>,
    /// A C expression over its siblings, or `null-terminated`.
    pub length: Option<String>,
    /// The registry cannot say when this pointer is valid.
    pub may_dangle: bool,
}

pub struct Format {
    pub name: String,
    pub block_bytes: String,
    pub block_extent: String,
    pub components: String,
    pub is_planar: bool,
}

type Aliases<'a> = BTreeMap<&'a str, &'a str>;

impl Registry {
    pub fn parse(xml: &str) -> Result<Self> {
        let document = Document::parse(xml)?;
        let root = document.root_element();
        let section = |name| child(root, name).with_context(|| format!("vk.xml has no <{name}>"));
        let type_nodes: BTreeMap<&str, Node> = children(section("types")?, "type")
            .filter_map(|node| Some((name_of(node)?, node)))
            .collect();
        let providers: Vec<Node> = children(root, "feature")
            .chain(children(section("extensions")?, "extension"))
            .collect();
        let aliases = type_aliases(&type_nodes);
        let required = required_names(&providers);

        let version = type_nodes.get("VK_HEADER_VERSION").context("vk.xml has no version")?;
        let mut registry = Self {
            header_version: text_of(*version).split_whitespace().last().unwrap_or("").to_owned(),
            commands: commands(section("commands")?, &required, &aliases),
            formats: children(section("formats")?, "format").map(format).collect(),
            ..Self::default()
        };
        for node in children(root, "enums").flat_map(|group| children(group, "enum")) {
            if let (Some("uint32_t"), Some(value)) =
                (node.attribute("type"), node.attribute("value"))
            {
                registry.constants.insert(attribute(node, "name"), value.to_owned());
            }
        }
        let mut values = enum_values(root, &providers);
        registry.types = (type_nodes.iter())
            .filter(|(name, node)| !node.has_attribute("alias") && !aliases.contains_key(*name))
            .filter(|(name, node)| {
                node.attribute("category") != Some("struct") || required.contains(*name)
            })
            .filter_map(|(name, node)| {
                Some(((*name).to_owned(), parse_type(name, *node, &aliases, &mut values)?))
            })
            .collect();
        let used = registry.commands.values().flat_map(|command| &command.parameters);
        let reached = registry.reach(used.map(|parameter| parameter.type_name.as_str()), |_| true);
        registry.types.retain(|name, _| reached.contains(name));
        Ok(registry)
    }

    /// The types that `roots` contain, point to or can be extended by, passing only `admit`ted ones.
    pub fn reach<'a>(
        &'a self,
        roots: impl Iterator<Item = &'a str>,
        admit: impl Fn(&str) -> bool,
    ) -> BTreeSet<String> {
        let mut reached = BTreeSet::new();
        let mut open: Vec<&str> = roots.collect();
        while let Some(name) = open.pop() {
            if !admit(name) || !reached.insert(name.to_owned()) {
                continue;
            }
            if let Some(parent) = self.structure(name) {
                open.extend(parent.members.iter().map(|member| member.type_name.as_str()));
                let extends =
                    |(_, other): &(&str, &Struct)| other.extends.iter().any(|it| it == name);
                open.extend(self.structures().filter(extends).map(|(name, _)| name));
            }
        }
        reached
    }

    pub fn structure(&self, name: &str) -> Option<&Struct> {
        match self.types.get(name) {
            Some(Type::Struct(structure)) => Some(structure),
            _ => None,
        }
    }

    pub fn structures(&self) -> impl Iterator<Item = (&str, &Struct)> {
        self.types.iter().filter_map(|(name, kind)| match kind {
            Type::Struct(structure) => Some((name.as_str(), structure)),
            _ => None,
        })
    }
}

/// Maps each alias to its target, and each `FlagBits` enum to its `Flags` type.
fn type_aliases<'a>(nodes: &BTreeMap<&'a str, Node<'a, '_>>) -> Aliases<'a> {
    let alias = |(name, node): (&&'a str, &Node<'a, '_>)| match node.attribute("alias") {
        Some(target) => Some((*name, target)),
        None if node.attribute("category") == Some("bitmask") => Some((bits_name(*node)?, *name)),
        None => None,
    };
    nodes.iter().filter_map(alias).collect()
}

fn bits_name<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute("requires").or(node.attribute("bitvalues"))
}

fn required_names<'a>(providers: &[Node<'a, '_>]) -> BTreeSet<&'a str> {
    let is_wanted = |node: &&Node| {
        !node.has_attribute("platform") && !attribute(**node, "name").contains("video")
    };
    (providers.iter().filter(is_wanted))
        .flat_map(|provider| children(*provider, "require"))
        .flat_map(|require| require.children())
        .filter_map(|node| node.attribute("name"))
        .collect()
}

fn commands(
    section: Node,
    required: &BTreeSet<&str>,
    aliases: &Aliases,
) -> BTreeMap<String, Function> {
    let mut commands = BTreeMap::new();
    for node in children(section, "command") {
        let Some(prototype) = child(node, "proto").map(|proto| declaration(proto, aliases)) else {
            continue;
        };
        if required.contains(prototype.name.as_str()) {
            let is_alias = |other: &Node| other.attribute("alias") == Some(&prototype.name);
            let function = Function {
                parameters: children(node, "param").map(|it| declaration(it, aliases)).collect(),
                returns: prototype.type_name,
                aliases: (children(section, "command").filter(is_alias))
                    .map(|alias| attribute(alias, "name"))
                    .collect(),
                tasks: attribute(node, "tasks"),
            };
            commands.insert(prototype.name, function);
        }
    }
    commands
}

/// Each enum's values, those that later versions and extensions add included.
fn enum_values(root: Node, providers: &[Node]) -> BTreeMap<String, Vec<(String, i64)>> {
    let mut values: BTreeMap<String, Vec<(String, i64)>> = BTreeMap::new();
    let own = children(root, "enums").flat_map(|group| {
        children(group, "enum").map(move |node| (attribute(group, "name"), node, None))
    });
    let added = providers.iter().flat_map(|provider| {
        (children(*provider, "require").flat_map(|require| children(require, "enum")))
            .map(|node| (attribute(node, "extends"), node, provider.attribute("number")))
    });
    for (owner, node, extension_number) in own.chain(added) {
        let (name, list) = (attribute(node, "name"), values.entry(owner).or_default());
        if let Some(value) = enum_value(node, extension_number)
            && list.iter().all(|(known, _)| *known != name)
        {
            list.push((name, value));
        }
    }
    values
}

fn enum_value(node: Node, extension_number: Option<&str>) -> Option<i64> {
    if let Some(bit) = node.attribute("bitpos") {
        return Some(1 << bit.parse::<u32>().ok()?);
    }
    if let Some(offset) = node.attribute("offset") {
        let extension: i64 = node.attribute("extnumber").or(extension_number)?.parse().ok()?;
        let value = 1_000_000_000 + (extension - 1) * 1000 + offset.parse::<i64>().ok()?;
        return Some(if node.has_attribute("dir") { -value } else { value });
    }
    let value = node.attribute("value")?;
    value.strip_prefix("0x").map_or_else(|| value.parse(), |hex| i64::from_str_radix(hex, 16)).ok()
}

fn parse_type(
    name: &str,
    node: Node,
    aliases: &Aliases,
    values: &mut BTreeMap<String, Vec<(String, i64)>>,
) -> Option<Type> {
    let base = child(node, "type").and_then(|base| base.text());
    Some(match node.attribute("category")? {
        "handle" => Type::Handle {
            is_dispatchable: base == Some("VK_DEFINE_HANDLE"),
            object_type: attribute(node, "objtypeenum"),
        },
        "enum" => Type::Enum(values.remove(name).unwrap_or_default()),
        "bitmask" => Type::Flags {
            is_wide: base == Some("VkFlags64"),
            bits_name: bits_name(node).map(str::to_owned),
            bits: bits_name(node).and_then(|bits| values.remove(bits)).unwrap_or_default(),
        },
        category @ ("struct" | "union") => Type::Struct(Struct {
            is_union: category == "union",
            members: children(node, "member").map(|it| declaration(it, aliases)).collect(),
            extends: (attribute(node, "structextends").split(','))
                .map(|parent| resolve(parent, aliases).to_owned())
                .collect(),
            structure_type: children(node, "member")
                .find_map(|member| member.attribute("values").map(str::to_owned)),
        }),
        _ => return None,
    })
}

fn declaration(node: Node, aliases: &Aliases) -> Declaration {
    let text = text_of(node);
    let part = |name| child(node, name).and_then(|part| part.text()).unwrap_or_default();
    let length = node.attribute("altlen").or(node.attribute("len"));
    Declaration {
        name: part("name").to_owned(),
        type_name: resolve(part("type"), aliases).to_owned(),
        pointers: text.matches('*').count(),
        is_const: text.trim_start().starts_with("const"),
        dimensions: (text.split('[').skip(1))
            .map(|dimension| dimension.trim().trim_end_matches(']').to_owned())
            .collect(),
        length: length.and_then(|length| length.split(',').next()).map(str::to_owned),
        may_dangle: node.has_attribute("noautovalidity"),
    }
}

fn format(node: Node) -> Format {
    Format {
        name: attribute(node, "name"),
        block_bytes: attribute(node, "blockSize"),
        block_extent: node.attribute("blockExtent").unwrap_or("1,1,1").to_owned(),
        components: children(node, "component").map(|it| attribute(it, "name")).collect(),
        is_planar: child(node, "plane").is_some(),
    }
}

fn resolve<'a>(name: &'a str, aliases: &Aliases<'a>) -> &'a str {
    aliases.get(name).map_or(name, |target| resolve(target, aliases))
}

/// The child elements of that name that belong to Vulkan, rather than to Vulkan SC or to nothing.
pub fn children<'a, 'x>(
    node: Node<'a, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| {
        let apis = child.attribute("api").or(child.attribute("supported")).unwrap_or("vulkan");
        child.has_tag_name(name) && apis.split(',').any(|api| api == "vulkan")
    })
}

fn child<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> Option<Node<'a, 'x>> {
    children(node, name).next()
}

fn name_of<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute("name").or_else(|| child(node, "name")?.text())
}

fn attribute(node: Node, name: &str) -> String {
    node.attribute(name).unwrap_or_default().to_owned()
}

fn text_of(node: Node) -> String {
    let parts = node.children().filter(|part| !part.has_tag_name("comment"));
    parts.filter_map(|part| part.text()).collect()
}
