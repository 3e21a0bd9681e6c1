//! Tells shadow maps from depth pre-passes by what later passes do with their output.

use drawscope_capture::{Draw, Pass};

use super::names::Names;
use super::traits::Traits;
use super::words::Meaning;
use crate::flow::{Flow, Output};
use crate::texel_format::color_channels;
use crate::view::{FrameView, is_color, pass_size};

/// Why geometry is drawn without being shaded.
#[derive(Clone, Copy, Debug)]
pub struct Purpose {
    pub is_shadow: bool,
    pub confidence: f64,
    pub reason: &'static str,
}

fn shadow(confidence: f64, reason: &'static str) -> Option<Purpose> {
    Some(Purpose { is_shadow: true, confidence, reason })
}

fn prepass(confidence: f64, reason: &'static str) -> Option<Purpose> {
    Some(Purpose { is_shadow: false, confidence, reason })
}

pub fn of_passes<'a>(
    view: &FrameView<'a>,
    flow: &Flow,
    names: &mut Names<'a>,
) -> Vec<Option<Purpose>> {
    let of_pass = |pass: &'a Pass| {
        let images = pass.attachments.iter().filter_map(|target| view.image(target.image_id?));
        let labels = pass.markers.iter().rev().chain(&pass.name);
        let named = names.meaning(labels.chain(images.flat_map(|it| &it.name)).map(String::as_str));
        let writes_color =
            view.pass_draws[pass.id as usize].iter().any(|&at| view.writes_color(view.draw(at)));
        match (pass.attachments.is_empty(), writes_color) {
            (true, _) => None,
            (false, true) => of_color_pass(flow, pass, named),
            (false, false) => of_depth_pass(flow, pass, named),
        }
    };
    view.frame.passes.iter().map(of_pass).collect()
}

pub fn of_draw(
    draw: &Draw,
    traits: &Traits,
    passes: &[Option<Purpose>],
    markers: Meaning,
) -> Option<Purpose> {
    // A full-screen draw in a shadow pass filters or copies the map.
    if traits.is_compute || (traits.is_screen_quad && traits.reads_frame) {
        return None;
    }
    match draw.pass_id.and_then(|pass| passes[pass as usize]) {
        None if traits.writes_color => None,
        None if traits.writes_depth == Some(false) => None,
        None => prepass(0.95, "it writes depth and no colour in a pass that shades"),
        Some(purpose) if purpose.confidence < 0.9 && markers.is_shadow => {
            shadow(0.97, "its debug label speaks of shadows")
        }
        purpose => purpose,
    }
}

fn of_depth_pass(flow: &Flow, pass: &Pass, named: Meaning) -> Option<Purpose> {
    let depth = |is: fn(&Output) -> bool| {
        flow.outputs(pass).any(|(it, output)| !is_color(it) && is(output))
    };
    let is_screen_sized = pass_size(pass) == flow.screen;
    if depth(|output| output.is_compared) && !named.is_prepass {
        shadow(0.99, "its depth is later sampled with a comparison")
    } else if named.is_shadow {
        shadow(0.98, "its pass is named for shadows")
    } else if named.is_prepass {
        prepass(0.98, "its pass is named as a depth pre-pass")
    } else if depth(|output| output.is_loaded_beside_color) {
        prepass(0.97, "a later colour pass tests against its depth")
    } else if is_screen_sized {
        prepass(0.8, "it writes only depth, at the size of the screen")
    } else if depth(|output| output.is_sampled) {
        shadow(0.92, "it writes only depth, which a later pass samples")
    } else {
        shadow(0.85, "it writes only depth, at another size than the screen's")
    }
}

/// Variance and exponential shadow maps keep their depth in a colour attachment.
fn of_color_pass(flow: &Flow, pass: &Pass, named: Meaning) -> Option<Purpose> {
    let is_screen_sized = pass_size(pass) == flow.screen;
    let is_square = pass_size(pass).is_some_and(|(width, height)| width == height);
    let mut colors = flow.outputs(pass).filter(|(target, _)| is_color(target));
    let holds_depths = colors.all(|(target, _)| matches!(color_channels(&target.format), 1 | 2));
    let has_depth = !pass.attachments.iter().all(is_color);
    if named.is_prepass {
        prepass(0.95, "its pass is named as a depth pre-pass")
    } else if is_screen_sized {
        None
    } else if named.is_shadow && (is_square || holds_depths) {
        shadow(0.95, "its pass is named for shadows")
    } else if is_square && flow.outputs(pass).any(|(_, output)| output.is_compared) {
        shadow(0.95, "its depth is later sampled with a comparison")
    } else if is_square && holds_depths && has_depth {
        shadow(0.75, "it draws geometry to a square target of one or two channels")
    } else {
        None
    }
}
