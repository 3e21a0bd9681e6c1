//! What the words in a name mean: the vocabulary of Unity, Unreal, Godot and hand-written engines.
//!
//! Names are matched by whole words, so "build" holds no "ui" and "mask" no "sk".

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
const PREPASS: &str = "prepass zprepass predepth depthonly earlyz";

/// What a shader's own variables give away. Most words would mislead there: every lit shader has
/// a "sky" or an "ssao" uniform.
const IDENTIFIERS: &[Entry] = &[
    (Character, None, "bone joint skinning blendindice blendweight skinindex skinweight"),
    (Terrain, None, "terrain landscape heightfield splat splatmap clipmap"),
    (Vfx, None, "particle"),
    (Ui, Some("Text"), "font glyph"),
];

pub fn of_name(name: &str) -> Meaning {
    let words = Words::of(name);
    let entry = SPECIFIC.iter().find(|(.., list)| words.has_any(list));
    // Unreal's asset prefixes for skeletal and static meshes.
    let prefixed = [("SK_", Character), ("SKM_", Character), ("SM_", Scene)];
    let prefixed =
        prefixed.iter().find(|(prefix, _)| name.split(' ').any(|it| it.starts_with(prefix)));
    let kind = entry.map(|(kind, ..)| *kind).or(prefixed.map(|(_, kind)| *kind));
    let is_broad = kind.is_none() && words.has_any(BROAD);
    Meaning {
        kind: kind.or(is_broad.then_some(Scene)),
        subcategory: entry.and_then(|(_, subcategory, _)| *subcategory),
        is_broad,
        is_shadow: words.has_any(SHADOW) && !words.has_any("noshadow receiveshadow"),
        is_prepass: words.has_any(PREPASS),
    }
}

pub fn of_identifier(identifier: &str) -> Meaning {
    let words = Words::of(identifier);
    let entry = IDENTIFIERS.iter().find(|(.., list)| words.has_any(list));
    Meaning {
        kind: entry.map(|(kind, ..)| *kind),
        subcategory: entry.and_then(|(_, subcategory, _)| *subcategory),
        ..Meaning::default()
    }
}

/// Lower-case words and pairs of words, each also without its plural "s".
struct Words(Vec<String>);

impl Words {
    fn of(name: &str) -> Self {
        let spaced = heck::ToSnakeCase::to_snake_case(name);
        let single: Vec<&str> =
            spaced.split(|c: char| !c.is_ascii_alphabetic()).filter(|it| !it.is_empty()).collect();
        let pairs = single.windows(2).map(<[&str]>::concat);
        let mut words: Vec<String> =
            single.iter().map(|it| (*it).to_owned()).chain(pairs).collect();
        let singular: Vec<_> =
            words.iter().filter_map(|it| it.strip_suffix('s')).map(String::from).collect();
        words.extend(singular);
        Self(words)
    }

    fn has_any(&self, list: &str) -> bool {
        list.split(' ').any(|known| self.0.iter().any(|word| word == known))
    }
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
