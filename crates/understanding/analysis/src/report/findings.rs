//! One card for each finding.

use serde::Serialize;

use super::Pictures;
use super::charts::{Span, Timeline, spans};
use super::page::{Embedded, Sources, range};
use crate::experiment::estimate::is_beyond_noise;
use crate::wording::numbers::{percent, time};
use crate::{Cause, Evidence, Finding, Language, Wording};

#[derive(Serialize)]
pub struct Card {
    pub(super) rank: u32,
    text: Wording,
    cause: Cause,
    evidence: Evidence,
    saving: Option<String>,
    range: Option<String>,
    share: Option<String>,
    /// The saving against the largest, from 0 to 100.
    bar: f64,
    picture: Option<Embedded>,
    parts: Vec<Part>,
    /// Where its draws lie on the timeline.
    places: Vec<Span>,
    key: String,
}

#[derive(Serialize)]
struct Part {
    name: &'static str,
    time: String,
    span: Span,
}

pub fn cards(
    sources: Sources<'_>,
    language: Language,
    pictures: &Pictures,
    timeline: Option<&Timeline>,
) -> Vec<Card> {
    let findings = &sources.analysis.findings;
    let largest =
        findings.iter().filter_map(|it| it.saving_share).fold(f64::MIN_POSITIVE, f64::max);
    let card = |finding: &Finding| Card {
        rank: finding.rank,
        text: finding.wording(language),
        cause: finding.cause,
        evidence: finding.evidence,
        saving: finding.saving.map(|saving| time(saving.ns)),
        range: finding.saving.and_then(range),
        share: finding.saving_share.map(|share| match finding.saving {
            Some(_) => percent(share),
            None => format!("≈ {}", percent(share)),
        }),
        bar: (finding.saving_share.unwrap_or(0.0) / largest * 100.0).round(),
        picture: pictures.findings.get(&finding.rank).map(Embedded::from),
        parts: parts(sources, finding),
        places: timeline.map(|timeline| timeline.places(sources.view, finding)).unwrap_or_default(),
        key: finding.key.clone(),
    };
    findings.iter().map(card).collect()
}

fn parts(sources: Sources<'_>, finding: &Finding) -> Vec<Part> {
    let splits =
        sources.analysis.splits.iter().filter(|_| finding.evidence == Evidence::Experiment);
    let measured =
        splits.filter(|it| it.api_ids == finding.api_ids && it.is_conclusive()).flat_map(|it| {
            [
                ("geometry", it.geometry),
                ("fill", it.fill),
                ("shader", it.shader),
                ("texture", it.texture),
            ]
        });
    let real: Vec<_> = measured
        .filter_map(|(name, part)| Some((name, part.filter(is_beyond_noise)?.ns)))
        .collect();
    let spans = spans(real.iter().map(|(_, ns)| *ns));
    real.iter().zip(spans).map(|(&(name, ns), span)| Part { name, time: time(ns), span }).collect()
}
