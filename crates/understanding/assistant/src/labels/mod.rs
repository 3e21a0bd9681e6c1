//! Asks what draws are, once for all that share their shaders and their pass.

mod context;

use drawscope_analysis::CATEGORIES;
use drawscope_capture::Label;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::context::{Group, Source, groups};
use crate::prompts::Prompt;
use crate::template::{self, unfenced};
use crate::{Model, ModelError};

/// `Label::source` of what comes from here.
pub const SOURCE: &str = "llm";

#[rustfmt::skip]
const SUBCATEGORIES: &[&str] = &[
    "Opaque", "Transparent", "Sky", "Water", "SkinMesh", "DepthOnly", "ShadowDepth", "Fullscreen",
    "GaussianBlur", "ToneMapping", "SSAO", "Bloom", "TAA", "Particle", "ParticleBillboard", "Trail",
    "UICanvas", "Text", "Compute",
];
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "pbr_material", "multi_texture_blend", "high_uv_sampling", "skinned_mesh", "morphing",
    "instanced_draw", "compute_dispatch", "gaussian_blur", "tone_mapping", "ssao", "bloom", "taa",
    "shadow_depth_write", "shadow_pcf_sample", "particle_billboard", "trail_ribbon", "ui_canvas",
    "font_glyph", "depth_only", "opaque_geometry", "transparent_geometry", "large_render_target",
    "mrt_output", "alpha_test",
];
const MAX_DETAIL_CHARS: usize = 120;
const MAX_TAGS: usize = 6;
/// 1 is kept for the user's word.
const MOST_CONFIDENCE: f64 = 0.99;

#[derive(Deserialize)]
struct Answer {
    category: String,
    #[serde(default)]
    subcategory: String,
    #[serde(default)]
    detail: String,
    #[serde(default)]
    reason_tags: Vec<String>,
    confidence: f64,
}

pub fn label(
    model: &Model,
    prompt: &Prompt,
    source: &Source,
    group: &Group,
) -> Result<Label, ModelError> {
    let mut question = prompt.question(&[
        ("categories", &CATEGORIES.join(", ")),
        ("subcategories", &SUBCATEGORIES.join(", ")),
        ("tags", &TAGS.join(", ")),
        ("draws", &template::data(&source.draws(group))),
        ("shaders", &template::data(&source.shaders(group))),
    ]);
    question.schema = Some(schema());
    model.answer(&question, check)
}

fn schema() -> Value {
    let one_of = |names: &[&str]| json!({"type": "string", "enum": names});
    let tenths: Vec<f64> = (0..=10).map(|it| f64::from(it) / 10.0).collect();
    json!({
        "type": "object",
        "properties": {
            "category": one_of(&CATEGORIES),
            "subcategory": one_of(SUBCATEGORIES),
            "detail": {"type": "string", "maxLength": MAX_DETAIL_CHARS},
            "reason_tags": {"type": "array", "items": one_of(TAGS), "maxItems": MAX_TAGS},
            // llama.cpp enforces a list, but no bounds on a fraction.
            "confidence": {"type": "number", "enum": tenths},
        },
        "required": ["category", "subcategory", "detail", "reason_tags", "confidence"],
        "additionalProperties": false,
    })
}

/// A category outside the vocabulary spoils the answer. A subcategory or a tag is only dropped.
fn check(text: &str) -> Result<Label, String> {
    let answer: Answer = serde_json::from_str(unfenced(text)).map_err(|it| it.to_string())?;
    let known = |names: &[&str], given: &str| {
        names.iter().find(|it| it.eq_ignore_ascii_case(given.trim())).map(|it| (*it).to_owned())
    };
    let category = known(&CATEGORIES, &answer.category);
    if !(0.0..=1.0).contains(&answer.confidence) {
        return Err("its confidence is not from 0 to 1".to_owned());
    }
    let is_given = |tag: &&&str| answer.reason_tags.iter().any(|it| it.eq_ignore_ascii_case(tag));
    Ok(Label {
        category: category.ok_or("its category is not in the vocabulary")?,
        subcategory: known(SUBCATEGORIES, &answer.subcategory).unwrap_or_default(),
        detail: answer.detail.trim().chars().take(MAX_DETAIL_CHARS).collect(),
        reason_tags: TAGS.iter().filter(is_given).map(|tag| (*tag).to_owned()).collect(),
        confidence: answer.confidence.min(MOST_CONFIDENCE),
        source: SOURCE.to_owned(),
        bottleneck_text: None,
    })
}
