//! Clues that need no names.

use super::traits::Traits;
use super::vote::{Clue, Kind};

pub fn clues(traits: &Traits, is_depth_only: bool) -> Vec<Clue> {
    if traits.is_compute {
        return vec![if traits.writes_image && traits.reads_frame {
            Clue::new(
                Kind::PostProcess,
                0.8,
                "a dispatch that turns one rendered image into another",
            )
        } else {
            Clue::new(Kind::Other, 0.6, "a dispatch").fallback()
        }];
    }
    let mut clues = Vec::new();
    if traits.is_skinned {
        clues.push(Clue::new(Kind::Character, 0.9, "its vertices are skinned"));
    } else if !traits.is_quad && traits.blends != Some(true) && !traits.is_overlay() {
        if traits.is_wide_and_flat {
            clues.push(Clue::new(Kind::Terrain, 0.65, "a wide, low mesh of many triangles"));
        }
        if traits.displaces && traits.is_wide_and_flat {
            clues.push(Clue::new(Kind::Terrain, 0.6, "a texture moves its vertices"));
        }
    }
    clues.push(match is_depth_only {
        true => Clue::new(Kind::Scene, 0.75, "nothing marks its mesh out").fallback(),
        false if traits.is_overlay() => overlay(traits),
        false => masked_effect(traits).unwrap_or_else(|| in_world(traits)),
    });
    clues
}

/// A draw that ignores depth.
fn overlay(traits: &Traits) -> Clue {
    let blends = traits.blends == Some(true);
    let is_bare =
        !traits.has_vertex_buffers || (!traits.reads_frame && traits.material_textures == 0);
    let guess = |kind, strength, reason| Clue::new(kind, strength, reason).fallback();
    if traits.is_screen_quad && traits.reads_frame {
        Clue::new(Kind::PostProcess, 0.92, "a full-screen draw that samples an earlier pass")
    } else if traits.is_screen_quad
        && !blends
        && traits.has_depth_target
        && traits.material_textures > 0
    {
        guess(Kind::Scene, 0.6, "an opaque backdrop").named("Sky")
    } else if traits.is_screen_quad && !blends && is_bare {
        guess(Kind::PostProcess, 0.7, "a full-screen draw with no mesh or no texture")
    } else if traits.has_float_target && traits.reads_frame {
        guess(Kind::PostProcess, 0.65, "it filters an earlier pass into an HDR target")
    } else if blends && traits.has_flat_positions && !traits.is_instanced {
        Clue::new(Kind::Ui, 0.9, "2D vertices blended without depth")
    } else if traits.has_float_target && blends {
        guess(Kind::Vfx, 0.6, "it blends into an HDR target without depth")
    } else if traits.is_lit() || traits.has_float_target {
        guess(Kind::Scene, 0.5, "a mesh drawn without depth")
    } else if blends {
        guess(Kind::Ui, 0.75, "it blends into a display-range target without depth")
    } else {
        guess(Kind::Ui, 0.65, "it draws to a display-range target without depth")
    }
}

/// Screen-space effects and deferred lights test depth only to skip pixels, such as the sky's.
fn masked_effect(traits: &Traits) -> Option<Clue> {
    let is_mask = traits.is_quad && traits.writes_depth == Some(false) && !traits.is_lit();
    let is_flat = is_mask || traits.is_screen_triangle;
    let is_filter = traits.is_screen_quad && traits.reads_frame;
    let is_light = traits.reads_frame_color && traits.material_textures == 0;
    let reason = "a quad, masked by depth, that works on an earlier pass";
    (is_flat && (is_filter || is_light)).then(|| Clue::new(Kind::PostProcess, 0.85, reason))
}

fn in_world(traits: &Traits) -> Clue {
    let is_layer =
        traits.is_screen_triangle || (traits.writes_depth == Some(false) && !traits.tests_equal);
    let is_effect = traits.is_see_through() && !traits.tests_equal;
    let is_sprites = traits.is_quad && traits.is_instanced;
    let is_backdrop = traits.blends == Some(false) || traits.is_screen_triangle;
    let guess = |kind, strength, reason| Clue::new(kind, strength, reason).fallback();
    if is_effect && is_sprites {
        Clue::new(Kind::Vfx, 0.88, "instanced quads, blended, that write no depth")
    } else if is_layer && is_backdrop && !traits.is_lit() && !traits.is_unseen {
        guess(Kind::Scene, 0.8, "unlit, and behind everything else").named("Sky")
    } else if is_effect && !traits.is_lit() {
        let strength = if traits.adds { 0.8 } else { 0.65 };
        guess(Kind::Vfx, strength, "unlit and blended, and it writes no depth")
    } else if is_sprites && traits.blends.is_none() {
        guess(Kind::Vfx, 0.75, "instanced quads")
    } else if traits.blends.is_none() {
        guess(Kind::Scene, 0.65, "geometry in a pass with depth")
    } else {
        guess(Kind::Scene, 0.75, "geometry that is tested against depth")
    }
}

/// For a label whose clues name none.
pub fn subcategory(kind: Kind, traits: &Traits) -> &'static str {
    match kind {
        _ if traits.is_compute => "Compute",
        Kind::Character => "SkinMesh",
        Kind::PostProcess => "Fullscreen",
        Kind::Ui => "UICanvas",
        Kind::Vfx if traits.is_quad => "ParticleBillboard",
        Kind::Vfx => "Particle",
        _ if traits.is_see_through() => "Transparent",
        _ => "Opaque",
    }
}
