//! Turns candidates into the ranked list.

use drawscope_capture::Label;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Candidate, Cause, Context, Evidence, Fact, Finding, Rule, Subject, key};
use crate::view::FrameView;
use crate::{Language, Wording};

/// Findings with a saving come first, by its size; then advice, by the cost that it concerns.
pub fn rank(context: Context<'_>, labels: &[Label], candidates: Vec<Candidate>) -> Vec<Finding> {
    let view = context.view;
    let mut candidates = fold_advice_into_findings(candidates);
    let order = |it: &Candidate| (it.saving_share.unwrap_or(-1.0), it.stake);
    candidates.sort_by(|a, b| {
        let (a, b) = (order(a), order(b));
        b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    // "Cause unknown" adds nothing to advice that names a likely one.
    let advised =
        candidates.iter().filter(|it| matches!(it.rule.cause(), Cause::Texture | Cause::Geometry));
    let advised: FxHashSet<usize> = advised.flat_map(|it| it.draws.iter().copied()).collect();
    candidates.retain(|it| it.rule != Rule::UnexplainedCost || !advised.contains(&it.draws[0]));
    // Before the cut, so that a key does not depend on which look-alikes survive it.
    let keys = key::assign(view, &candidates);
    let kept =
        cut_repeated_advice(candidates.into_iter().zip(keys), context.limits.advice.most_per_rule);
    let ranked = kept.into_iter().zip(1..);
    ranked.map(|((candidate, key), rank)| finish(view, labels, candidate, key, rank)).collect()
}

/// Keeps the first few of each rule of advice. The last of them says how many more there are.
fn cut_repeated_advice(
    ranked: impl Iterator<Item = (Candidate, String)>,
    most: f64,
) -> Vec<(Candidate, String)> {
    let mut kept = Vec::new();
    let mut tallies: FxHashMap<Rule, (u32, Option<usize>)> = FxHashMap::default();
    for (candidate, key) in ranked {
        if candidate.evidence == Evidence::Heuristic {
            let (count, last_kept) = tallies.entry(candidate.rule).or_default();
            *count += 1;
            if f64::from(*count) > most {
                continue;
            }
            *last_kept = Some(kept.len());
        }
        kept.push((candidate, key));
    }
    for (count, last_kept) in tallies.into_values() {
        let count = count.saturating_sub(most as u32);
        if let Some(position) = last_kept.filter(|_| count > 0) {
            kept[position].0.facts.push(Fact::MoreLikeIt { count });
        }
    }
    kept
}

/// Advice on draws that already have a finding of the same cause explains that finding: an
/// unmipped texture is why the texture experiment gained so much.
fn fold_advice_into_findings(candidates: Vec<Candidate>) -> Vec<Candidate> {
    let (advice, mut kept): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|candidate| candidate.evidence == Evidence::Heuristic);
    let mut owners: FxHashMap<(Cause, usize), usize> = FxHashMap::default();
    for (position, finding) in kept.iter().enumerate() {
        owners.extend(finding.draws.iter().map(|&draw| ((finding.rule.cause(), draw), position)));
    }
    for advice in advice {
        let cause = match advice.rule {
            Rule::UncompressedTexture => Cause::Texture,
            Rule::FullPrecision => Cause::Shader,
            rule => rule.cause(),
        };
        let owner = |draw: &usize| owners.get(&(cause, *draw)).copied();
        match advice.draws.iter().find_map(owner) {
            Some(position) => absorb(&mut kept[position], advice),
            None if advice.only_explains => {}
            None => kept.push(advice),
        }
    }
    kept
}

fn absorb(finding: &mut Candidate, advice: Candidate) {
    // A measured finding has counted its own triangles or draws. The facts that follow an image are
    // about that image, so only one can be named.
    if matches!(advice.rule, Rule::SubPixelTriangles | Rule::TinyDraws)
        || finding.image_id.is_some_and(|id| Some(id) != advice.image_id)
    {
        return;
    }
    finding.image_id = advice.image_id;
    for fact in advice.facts {
        if !matches!(fact, Fact::CostShare { .. }) && !finding.facts.contains(&fact) {
            finding.facts.push(fact);
        }
    }
}

fn finish(
    view: &FrameView<'_>,
    labels: &[Label],
    candidate: Candidate,
    key: String,
    rank: u32,
) -> Finding {
    let cost = |index: &usize| view.costs.draws[*index].unwrap_or(f64::MIN);
    let costliest = candidate.draws.iter().rev().max_by(|a, b| cost(a).total_cmp(&cost(b)));
    let mut finding = Finding {
        rank,
        key,
        rule: candidate.rule,
        cause: candidate.rule.cause(),
        evidence: candidate.evidence,
        api_id: costliest.map(|&index| view.draw(index).api_id()),
        api_ids: candidate.draws.iter().map(|&index| view.draw(index).api_id()).collect(),
        pass_id: candidate.pass_id,
        image_id: candidate.image_id,
        subject: subject(view, labels, costliest.copied(), &candidate),
        saving: candidate.saving,
        saving_share: candidate.saving_share,
        facts: candidate.facts,
        text: Wording::default(),
    };
    finding.text = finding.wording(Language::English);
    finding
}

fn subject(
    view: &FrameView<'_>,
    labels: &[Label],
    draw: Option<usize>,
    candidate: &Candidate,
) -> Subject {
    let Some(draw) = draw else {
        let pass = candidate.pass_id.map(|id| &view.frame.passes[id as usize]);
        return Subject {
            name: pass.and_then(|pass| pass.markers.last().or(pass.name.as_ref())).cloned(),
            category: None,
            call: pass.and_then(|pass| pass.begin.as_ref()).map(|call| call.name.clone()),
        };
    };
    Subject {
        name: view.name_of(&candidate.draws).map(str::to_owned),
        category: labels.get(draw).map(|label| label.category.clone()),
        call: Some(view.draw(draw).call.name.clone()).filter(|name| !name.is_empty()),
    }
}
