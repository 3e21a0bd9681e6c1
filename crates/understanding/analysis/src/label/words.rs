//! What the words in a name mean: the vocabulary of Unity, Unreal, Godot and hand-written engines.
//!
//! Names are matched by whole words, so "build" holds no "ui" and "mask" no "sk".

use std::sync::LazyLock;

use heck::ToSnakeCase;
use rustc_hash::FxHashMap;

use super::vote::Kind::{self, *};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Meaning {
    pub kind: Option<Kind>,
    pub subcategory: Option<&'static str>,
    /// The name is that of a pass that holds all sorts of things, such as "BasePass".
    pub is_broad: bool,
    pub is_shadow: bool,
    pub is_prepass: bool,
}

type Entry = (Kind, Option<&'static str>, &'static str);

/// The first match wins, so effects come before what they are applied to: "TerrainBlur".
/// Two neighbouring words also match as one.
const SPECIFIC: &[Entry] = &[
    (PostProcess, Some("Bloom"), "bloom glow"),
    (PostProcess, Some("SSAO"), "ssao hbao gtao ambientocclusion"),
    (PostProcess, Some("TAA"), "taa temporalaa tsr"),
    (PostProcess, Some("ToneMapping"), "tonemap tonemapping tonemapper uberpost colorgrading"),
    (PostProcess, Some("GaussianBlur"), "blur gaussian"),
    (Vfx, Some("Trail"), "trail ribbon"),
    (Vfx, None, "particle vfx fx niagara emitter smoke spark explosion flame"),
    (Ui, Some("Text"), "font glyph textmesh tmp"),
    (Ui, None, "ui gui hud ugui ngui imgui uir slate umg canvas widget menu minimap button"),
    (
        PostProcess,
        None,
        "postprocess postprocessing postfx post imageeffect fxaa smaa mlaa dof depthoffield ssr \
         vignette blit composite downsample upsample upscale fsr hzb copydepth copycolor \
         eyeadaptation luminance",
    ),
    (Terrain, None, "terrain landscape heightmap heightfield splat splatmap clipmap"),
    (
        Character,
        None,
        "character skinned skinning gpuskin skeletal skeleton avatar npc player enemy",
    ),
    (Scene, Some("Sky"), "sky skybox skydome atmosphere"),
    (Scene, Some("Water"), "water ocean"),
    (Scene, None, "staticmesh foliage prop building"),
];
const BROAD: &str = "opaque basepass gbuffer forward scene world transparent translucency";
const SHADOW: &str = "shadow shadowmap shadowcaster csm";
const NOT_SHADOW: &str = "noshadow receiveshadow";
const PREPASS: &str = "prepass zprepass predepth depthonly earlyz";

/// What a shader's own variables give away. Most words would mislead there: every lit shader has
/// a "sky" or an "ssao" uniform.
const IDENTIFIERS: &[Entry] = &[
    (Character, None, "bone joint skinning blendindice blendweight skinindex skinweight"),
    (Terrain, None, "terrain landscape heightfield splat splatmap clipmap"),
    (Vfx, None, "particle"),
    (Ui, Some("Text"), "font glyph"),
];

/// What one word can mean.
#[derive(Clone, Copy, PartialEq)]
enum Sense {
    /// A position in [`SPECIFIC`].
    Specific(usize),
    /// A position in [`IDENTIFIERS`].
    Identifier(usize),
    Broad,
    Shadow,
    NotShadow,
    Prepass,
}

static SENSES: LazyLock<FxHashMap<&str, Vec<Sense>>> = LazyLock::new(|| {
    let specific = SPECIFIC.iter().enumerate().map(|(at, entry)| (entry.2, Sense::Specific(at)));
    let identifiers =
        IDENTIFIERS.iter().enumerate().map(|(at, entry)| (entry.2, Sense::Identifier(at)));
    let others = [
        (BROAD, Sense::Broad),
        (SHADOW, Sense::Shadow),
        (NOT_SHADOW, Sense::NotShadow),
        (PREPASS, Sense::Prepass),
    ];
    let mut senses: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (list, sense) in specific.chain(identifiers).chain(others) {
        list.split(' ').for_each(|word| senses.entry(word).or_default().push(sense));
    }
    senses
});

pub fn of_name(name: &str) -> Meaning {
    let senses = senses(name);
    let has = |wanted: Sense| senses.contains(&wanted);
    let entry = (0..SPECIFIC.len()).find(|&at| has(Sense::Specific(at))).map(|at| SPECIFIC[at]);
    // Unreal's asset prefixes for skeletal and static meshes.
    let prefixed = name.split(' ').find_map(|asset| match asset.split_once('_') {
        Some(("SK" | "SKM", _)) => Some(Character),
        Some(("SM", _)) => Some(Scene),
        _ => None,
    });
    let kind = entry.map(|(kind, ..)| kind).or(prefixed);
    let is_broad = kind.is_none() && has(Sense::Broad);
    Meaning {
        kind: kind.or(is_broad.then_some(Scene)),
        subcategory: entry.and_then(|(_, subcategory, _)| subcategory),
        is_broad,
        is_shadow: has(Sense::Shadow) && !has(Sense::NotShadow),
        is_prepass: has(Sense::Prepass),
    }
}

pub fn of_identifier(identifier: &str) -> Meaning {
    let senses = senses(identifier);
    let position = (0..IDENTIFIERS.len()).find(|&at| senses.contains(&Sense::Identifier(at)));
    position.map_or_else(Meaning::default, |at| {
        let (kind, subcategory, _) = IDENTIFIERS[at];
        Meaning { kind: Some(kind), subcategory, ..Meaning::default() }
    })
}

/// Of each word and each pair of neighbours, with or without a plural "s".
fn senses(name: &str) -> Vec<Sense> {
    let spaced = name.to_snake_case();
    let (mut found, mut pair, mut previous) = (Vec::new(), String::new(), "");
    for word in spaced.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
        pair.clear();
        pair.extend([previous, word]);
        for form in [word, &pair] {
            let known = SENSES.get(form).or_else(|| SENSES.get(form.strip_suffix('s')?));
            found.extend(known.into_iter().flatten());
        }
        previous = word;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn engines_names_are_understood() {
        for (name, kind) in [
            ("UGUI.Rendering.RenderOverlays", Some(Ui)),
            ("Canvas.RenderSubBatch", Some(Ui)),
            ("UberPostProcess", Some(PostProcess)),
            ("ParticleSystem.Draw", Some(Vfx)),
            ("Camera.RenderSkybox", Some(Scene)),
            ("SlateUI Title = Game", Some(Ui)),
            ("PostProcessing", Some(PostProcess)),
            ("M_Body SK_Mannequin", Some(Character)),
            ("LandscapeMaterialInstanceConstant_3", Some(Terrain)),
            ("Render CanvasItems", Some(Ui)),
            ("Glow", Some(PostProcess)),
            ("build_mask_guide", None),
            ("Command Graph (L4) (Draw)", None),
        ] {
            assert_eq!(of_name(name).kind, kind, "{name}");
        }
        for name in ["DrawOpaqueObjects", "MobileBasePass", "Render 3D Transparent Pass"] {
            assert!(of_name(name).is_broad, "{name}");
        }
        for name in ["Shadows.RenderShadowMap", "ShadowDepths", "Render Directional Shadows"] {
            assert!(of_name(name).is_shadow, "{name}");
        }
        for name in ["DepthNormalPrepass", "PrePass DDM_AllOpaque", "Render Depth Pre-Pass"] {
            assert!(of_name(name).is_prepass, "{name}");
        }
    }
}
