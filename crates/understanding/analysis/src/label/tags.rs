//! pysdp's reason tags, each given only for something that the capture shows.

use super::traits::Traits;
use super::vote::Kind;

/// Full HD.
const LARGE_TARGET_PIXELS: f64 = 1920.0 * 1080.0;
/// Colour, normal and roughness at the least.
const PBR_TEXTURES: usize = 3;
const MANY_SAMPLES: u32 = 8;

pub fn of(traits: &Traits, kind: Kind, subcategory: &str) -> Vec<String> {
    let is_depth_only = matches!(subcategory, "ShadowDepth" | "DepthOnly");
    let is_surface = matches!(kind, Kind::Scene | Kind::Terrain | Kind::Character)
        && !is_depth_only
        && !traits.is_compute;
    let has_maps = is_surface && traits.material_textures >= PBR_TEXTURES;
    let tags = [
        ("compute_dispatch", traits.is_compute),
        ("shadow_depth_write", subcategory == "ShadowDepth"),
        ("depth_only", is_depth_only && !traits.writes_color),
        ("opaque_geometry", is_surface && !traits.is_see_through()),
        ("transparent_geometry", is_surface && traits.is_see_through()),
        ("skinned_mesh", traits.is_skinned),
        ("pbr_material", has_maps && kind != Kind::Terrain),
        ("multi_texture_blend", has_maps && kind == Kind::Terrain),
        ("high_uv_sampling", traits.texture_samples >= MANY_SAMPLES),
        ("shadow_pcf_sample", traits.samples_shadows),
        ("instanced_draw", traits.is_instanced),
        ("alpha_test", traits.discards && traits.writes_depth == Some(true)),
        ("gaussian_blur", subcategory == "GaussianBlur"),
        ("tone_mapping", subcategory == "ToneMapping"),
        ("ssao", subcategory == "SSAO"),
        ("bloom", subcategory == "Bloom"),
        ("taa", subcategory == "TAA"),
        ("particle_billboard", subcategory == "ParticleBillboard"),
        ("trail_ribbon", subcategory == "Trail"),
        ("ui_canvas", kind == Kind::Ui),
        ("font_glyph", subcategory == "Text"),
        ("mrt_output", traits.color_targets > 1),
        ("large_render_target", traits.target_area > LARGE_TARGET_PIXELS),
    ];
    tags.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag.to_owned()).collect()
}
