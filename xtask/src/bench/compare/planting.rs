//! Builds of the demo in which one draw makes the frame slower by a wanted share.

use anyhow::Result;

use super::super::programs::{Programs, Truth};
use super::words;

const MOST_STEPS: usize = 7;
/// The search stops at an amount that is within this share of what is wanted.
const NEAR: f64 = 0.06;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Scene {
    Blended,
    Valley,
}

/// A way to make one draw slower.
pub struct Cause {
    pub name: &'static str,
    /// The kind of difference that `diff` must name first.
    pub kind: &'static str,
    amount: f64,
}

/// Sets the amount at which the demo's own timing shows the frame to be `wanted` slower, and times
/// that afresh, since the search favours a timing that came close by luck.
pub fn calibrate(
    programs: &Programs,
    (scene, size): (Scene, &str),
    cause: &mut Cause,
    wanted: f64,
) -> Result<Truth> {
    let time = |amount: f64| -> Result<Truth> {
        let (_, worse) = scene.builds(&Cause { amount, ..*cause });
        programs.ask_demo(&words(&format!("{worse} {size} --time-fixes")))
    };
    let amount = search(cause.amount, |amount| Ok(added_share(&time(amount)?) / wanted))?;
    let truth = time(amount)?;
    cause.amount = amount;
    Ok(truth)
}

/// The amount for which `effect` is nearest 1. A GPU hides some work behind other work, so the
/// effect need not be in proportion, and the search keeps between what was too little and too much.
fn search(mut amount: f64, effect: impl Fn(f64) -> Result<f64>) -> Result<f64> {
    let (mut low, mut high, mut best) = (None, None, (f64::INFINITY, amount));
    for _ in 0..MOST_STEPS {
        let effect = effect(amount)?.max(0.0);
        if (effect - 1.0).abs() < best.0 {
            best = ((effect - 1.0).abs(), amount);
        }
        if best.0 <= NEAR {
            break;
        }
        *(if effect < 1.0 { &mut low } else { &mut high }) = Some((amount, effect));
        amount = match low.zip(high) {
            Some((low, high)) => {
                low.0 + (high.0 - low.0) * ((1.0 - low.1) / (high.1 - low.1)).clamp(0.1, 0.9)
            }
            None => amount / effect.clamp(0.1, 10.0),
        };
    }
    Ok(best.1)
}

/// The demo times the slower frame, and what undoing the change saves.
pub fn added_share(truth: &Truth) -> f64 {
    let added = truth.savings[0].saving.ns;
    added / (truth.frame.ns - added)
}

impl Scene {
    pub fn causes(self) -> [Cause; 4] {
        let (causes, amount) = match self {
            Self::Blended => (["shader", "geometry", "coverage", "uniforms"], 40.0),
            Self::Valley => (["shader", "texture", "geometry", "overdraw"], 0.3),
        };
        // More layers of mist are more instances.
        let kind = |name| if name == "overdraw" { "geometry" } else { name };
        causes.map(|name| Cause { name, kind: kind(name), amount })
    }

    /// The demo's arguments without the regression, and with it.
    pub fn builds(self, cause: &Cause) -> (String, String) {
        let Cause { name, amount, .. } = *cause;
        match self {
            Self::Blended => {
                let amount = amount.round().clamp(1.0, 100_000.0);
                let usual = "--scene blended".to_owned();
                (usual.clone(), format!("{usual} --regress {name} --regress-by {amount}"))
            }
            Self::Valley => {
                let load = format!("--load-of {name}={:.3}", amount.clamp(0.05, 16.0));
                let others: Vec<_> =
                    self.causes().map(|it| it.name).into_iter().filter(|it| *it != name).collect();
                (format!("{load} --problems {}", others.join(",")), load)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_work_that_costs_nothing_at_first() {
        let hidden = |amount: f64| (amount - 2000.0).max(0.0) / 500.0;
        let found = search(40.0, |amount| Ok(hidden(amount))).unwrap();
        assert!((hidden(found) - 1.0).abs() <= NEAR, "{found}");
        assert_eq!(search(40.0, |amount| Ok(amount / 80.0)).unwrap(), 80.0);
    }
}
