//! The JSON of pysdp's per-draw files. One shape serves all six, and the old merged file too.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::{Error, Result};
use crate::pysdp_names::{DrawExtension, FrameExtension};
use crate::text::json::{self, List, Real, Text, Whole};

#[derive(Default)]
pub(super) struct Envelope {
    pub snapshot_id: Option<u64>,
    pub sdp_name: Option<String>,
    pub total_dc_count: Option<u64>,
    pub extension: Option<FrameExtension>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object that describes a draw")]
pub(super) struct Entry<'a> {
    pub dc_id: Text<'a>,
    pub api_id: Text<'a>,
    pub api_name: Text<'a>,
    pub parameters: Text<'a>,
    pub setpass: List<StateCall<'a>>,
    pub pipeline_id: Whole<u64>,
    pub layout_id: Whole<u64>,
    pub render_pass_id: Whole<u64>,
    pub vertex_count: Whole<u32>,
    pub index_count: Whole<u32>,
    pub instance_count: Whole<u32>,
    pub first_vertex: Whole<u32>,
    pub first_index: Whole<u32>,
    pub vertex_offset: Whole<i32>,
    pub first_instance: Whole<u32>,
    pub draw_count: Whole<u32>,
    pub group_count_x: Whole<u32>,
    pub group_count_y: Whole<u32>,
    pub group_count_z: Whole<u32>,
    pub render_targets: List<Target<'a>>,
    pub metrics_available: Option<bool>,
    pub metrics: Option<Metrics<'a>>,
    pub shader_stages: List<ShaderStage<'a>>,
    pub texture_ids: List<Whole<u64>>,
    pub textures: List<Texture<'a>>,
    pub vertex_buffers: List<VertexBuffer>,
    pub index_buffer: Option<IndexBuffer<'a>>,
    pub mesh_file: Text<'a>,
    pub label: Option<Label<'a>>,
    pub drawscope: Option<Box<DrawExtension>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object that describes a call")]
pub(super) struct StateCall<'a> {
    pub id: Whole<u64>,
    pub name: Text<'a>,
    pub parameters: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object that describes a target")]
pub(super) struct Target<'a> {
    pub attachment_index: Whole<u32>,
    pub attachment_type: Text<'a>,
    pub resource_id: Whole<u64>,
    pub renderpass_id: Whole<u64>,
    pub framebuffer_id: Whole<u64>,
    pub width: Whole<u32>,
    pub height: Whole<u32>,
    pub format: Text<'a>,
}

/// Its `file` is left out: the extractor picks it by a loose match, and can name the wrong one.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object that describes a stage")]
pub(super) struct ShaderStage<'a> {
    pub stage: Text<'a>,
    pub module_id: Whole<u64>,
    pub entry_point: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object that describes a texture")]
pub(super) struct Texture<'a> {
    pub texture_id: Whole<u64>,
    pub width: Whole<u32>,
    pub height: Whole<u32>,
    pub depth: Whole<u32>,
    pub format: Text<'a>,
    pub layers: Whole<u32>,
    pub levels: Whole<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object that describes a vertex buffer")]
pub(super) struct VertexBuffer {
    pub binding: Whole<u32>,
    pub buffer_id: Whole<u64>,
    pub offset: Whole<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object for the index buffer")]
pub(super) struct IndexBuffer<'a> {
    pub buffer_id: Whole<u64>,
    pub offset: Whole<u64>,
    pub index_type: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object that describes a label")]
pub(super) struct Label<'a> {
    pub category: Text<'a>,
    pub subcategory: Text<'a>,
    pub detail: Text<'a>,
    pub reason_tags: List<Text<'a>>,
    pub confidence: Real,
    pub label_source: Text<'a>,
    pub bottleneck_text: Text<'a>,
}

pub(super) struct Metrics<'a>(pub Vec<(Text<'a>, Real)>);

impl<'de: 'a, 'a> Deserialize<'de> for Metrics<'a> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct Pairs;
        impl<'de> Visitor<'de> for Pairs {
            type Value = Metrics<'de>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("an object of counters")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut pairs = Vec::with_capacity(64);
                while let Some(pair) = map.next_entry()? {
                    pairs.push(pair);
                }
                Ok(Metrics(pairs))
            }
        }
        reader.deserialize_map(Pairs)
    }
}

type Take<'f> = &'f mut dyn FnMut(Entry<'_>) -> Result<(), String>;

/// Hands over the entries one at a time, so that they are never all in memory.
pub(super) fn read(path: &Path, take: Take<'_>) -> Result<Envelope> {
    let text = crate::text::read(path)?;
    let envelope = json::parse_with(&json::without_non_finite(&text), path.display(), File(take))?;
    envelope.ok_or_else(|| Error::in_file(path, "there is no \"draw_calls\" list"))
}

struct File<'f>(Take<'f>);

impl<'de> DeserializeSeed<'de> for File<'_> {
    type Value = Option<Envelope>;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for File<'_> {
    type Value = Option<Envelope>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object with a \"draw_calls\" list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut envelope, mut has_draws) = (Envelope::default(), false);
        while let Some(key) = map.next_key::<Text<'_>>()? {
            match key.trimmed() {
                "snapshot_id" => envelope.snapshot_id = map.next_value::<Whole<_>>()?.0,
                "sdp_name" => envelope.sdp_name = map.next_value::<Text<'_>>()?.non_empty(),
                "total_dc_count" => envelope.total_dc_count = map.next_value::<Whole<_>>()?.0,
                "drawscope" => envelope.extension = map.next_value()?,
                "draw_calls" => {
                    map.next_value_seed(DrawCalls(self.0))?;
                    has_draws = true;
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(has_draws.then_some(envelope))
    }
}

struct DrawCalls<'f>(Take<'f>);

impl<'de> DeserializeSeed<'de> for DrawCalls<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for DrawCalls<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of draws")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut number = 0;
        while let Some(entry) = list.next_element()? {
            number += 1;
            self.0(entry)
                .map_err(|cause| de::Error::custom(format!("{} {number}: {cause}", json::ENTRY)))?;
        }
        Ok(())
    }
}
