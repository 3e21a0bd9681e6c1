//! What makes a comparison unfair.

use std::collections::BTreeSet;

use drawscope_capture::{Device, Frame};

use super::clocks;
use super::side::Side;
use crate::CostUnit;

const NAMES: [&str; 2] = ["base", "new"];

pub fn obstacles(base: &Side<'_>, new: &Side<'_>, unit: Option<CostUnit>) -> Vec<String> {
    let frames = || base.frames.iter().chain(&new.frames).map(|known| known.view.frame);
    let mut obstacles = Vec::new();
    type Aspect = fn(&Device) -> &Option<String>;
    let aspects: [(&str, Aspect); 3] =
        [("GPUs", |it| &it.gpu), ("devices", |it| &it.model), ("drivers", |it| &it.driver)];
    for (what, aspect) in aspects {
        let mut names: Vec<&str> = Vec::new();
        for name in frames().filter_map(|frame| aspect(&frame.source.device).as_deref()) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        if names.len() > 1 {
            obstacles.push(format!("the {what} differ: {}", names.join(" and ")));
            break;
        }
    }
    if unit.is_none() {
        obstacles.push("the two sides have no measure of cost in common".to_owned());
    } else if unit == Some(CostUnit::Ns) && obstacles.is_empty() {
        obstacles.extend(clocks::mismatch([base, new]).or_else(|| untimed_passes([base, new])));
    }
    for (side, name) in [base, new].into_iter().zip(NAMES) {
        let flaws = side.frames.iter().flat_map(|known| flaws(known.view.frame));
        let flaws: BTreeSet<_> = flaws.collect();
        obstacles.extend(flaws.into_iter().map(|flaw| format!("on the {name} side, {flaw}")));
    }
    obstacles
}

/// A pass's time is not the sum of its draws', so the one cannot be held against the other.
fn untimed_passes(sides: [&Side<'_>; 2]) -> Option<String> {
    let is_timed =
        sides.map(|side| side.last().view.frame.passes.iter().any(|it| it.time.ns().is_some()));
    (is_timed[0] != is_timed[1]).then(|| {
        let name = NAMES[usize::from(is_timed[0])];
        format!("the {name} side has times for its draws alone, and the other for whole passes")
    })
}

/// Why a frame's costs do not stand for its build.
pub fn flaws(frame: &Frame) -> Vec<String> {
    let partial =
        frame.partial.iter().map(|why| format!("a frame is only partly captured ({why})"));
    let throttled = frame.throttled.iter().map(|why| format!("the GPU was throttled ({why})"));
    partial.chain(throttled).collect()
}
