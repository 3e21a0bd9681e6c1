//! Rows for labels, findings and statistics. They replace those of an earlier analysis.

use std::collections::{BTreeMap, BTreeSet};

use drawscope_analysis::{CostUnit, Evidence, Finding, Group, Statistics};
use drawscope_capture::{Frame, Label};
use rusqlite::params;

use crate::naming::total_clocks;
use crate::read::pack_draws;
use crate::table::{Writer, insert, json};
use crate::{Analyzed, Corrections, Grouping, Result, now};

const TABLES: [&str; 5] =
    ["labels", "frame_findings", "finding_draws", "statistics", "metric_statistics"];

pub fn analysis(
    writer: Writer,
    frame: &Frame,
    Analyzed { analysis, failed_stages }: &Analyzed,
    corrections: &Corrections,
) -> Result<()> {
    TABLES.iter().try_for_each(|table| writer.clear(table))?;
    labels(writer, frame, &analysis.labels, corrections)?;
    pack_draws(writer)?;
    findings(writer, &analysis.findings)?;
    let (unit, frame_cost) = match &analysis.statistics {
        Some(all) => statistics(writer, all).map(|()| (all.unit, all.frame_cost))?,
        // The draws can still be ranked when that stage has failed.
        None => match total_clocks(frame).filter(|_| frame.time.ns().is_none()) {
            Some(clocks) => (Some(CostUnit::Clocks), Some(clocks)),
            None => (Some(CostUnit::Ns), frame.time.ns()),
        },
    };
    let unit = unit.map(|unit| if unit == CostUnit::Clocks { "clocks" } else { "ns" });
    writer.connection.execute(
        "UPDATE snapshots SET analyzed_at = ?, cost_unit = ?, frame_cost = ?, is_rough = ?,
         failed_stages = ? WHERE snapshot_id = ?",
        params![
            now(),
            unit,
            frame_cost.filter(|it| *it > 0.0),
            analysis.statistics.as_ref().is_some_and(|it| it.is_rough),
            json(failed_stages),
            writer.snapshot_id
        ],
    )?;
    Ok(())
}

fn labels(
    writer: Writer,
    frame: &Frame,
    labels: &[Label],
    corrections: &Corrections,
) -> Result<()> {
    let (mut table, now) = (writer.table("labels"), now());
    let mut votes = vec![BTreeMap::new(); frame.passes.len()];
    for (index, draw) in frame.draws.iter().enumerate() {
        // The user's and the imported labels stand even when labelling has failed.
        let label = corrections.get(&draw.api_id()).or(labels.get(index)).or(draw.label.as_ref());
        let Some(label) = label else { continue };
        insert!(
            table,
            api_id = draw.api_id(),
            category = label.category,
            subcategory = label.subcategory,
            detail = label.detail,
            reason_tags = json(&label.reason_tags),
            confidence = label.confidence,
            label_source = label.source,
            bottleneck_text = label.bottleneck_text,
            labeled_at = now,
        )?;
        if let Some(pass) = draw.pass_id {
            *votes[pass as usize].entry(&label.category).or_insert(0_usize) += 1;
        }
    }
    let sql = "UPDATE frame_passes SET category = ? WHERE snapshot_id = ? AND pass_id = ?";
    let mut update = writer.connection.prepare(sql)?;
    for (pass_id, votes) in votes.iter().enumerate() {
        let winner = votes.iter().max_by_key(|(_, count)| **count).map(|(category, _)| category);
        update.execute(params![winner, writer.snapshot_id, pass_id])?;
    }
    Ok(())
}

fn findings(writer: Writer, findings: &[Finding]) -> Result<()> {
    let (mut table, mut draws) = (writer.table("frame_findings"), writer.table("finding_draws"));
    for finding in findings {
        let interval = finding.saving.and_then(|saving| saving.interval);
        let api_ids = BTreeSet::from_iter(&finding.api_ids);
        let reason = finding.saving.is_none().then_some(match finding.evidence {
            Evidence::Counters => "counters give a share of the frame and no time",
            _ => "no experiment timed this change",
        });
        insert!(
            table,
            rank = finding.rank,
            key = finding.key,
            api_id = finding.api_id,
            pass_id = finding.pass_id,
            cause = finding.cause.as_str(),
            evidence = finding.evidence.as_str(),
            saving_ns = finding.saving.map(|saving| saving.ns),
            saving_ns_low = interval.map(|interval| interval.low_ns),
            saving_ns_high = interval.map(|interval| interval.high_ns),
            saving_share = finding.saving_share,
            advice = finding.text.advice,
            rule = finding.rule.as_str(),
            title = finding.text.title,
            subject = finding.text.place,
            explanation = finding.text.reasons.join(" "),
            draw_count = api_ids.len(),
            texture_id = finding.image_id,
            reason = reason,
        )?;
        for api_id in api_ids {
            insert!(draws, rank = finding.rank, api_id = api_id)?;
        }
    }
    Ok(())
}

fn statistics(writer: Writer, all: &Statistics) -> Result<()> {
    // There can be as many markers, pipelines and shaders as draws, so their metrics stay out.
    let whole_frame = std::slice::from_ref(&all.frame);
    for (grouped_by, groups, has_metrics) in [
        ("frame", whole_frame, true),
        (Grouping::Category.as_str(), &all.by_category, true),
        (Grouping::Pass.as_str(), &all.by_pass, true),
        (Grouping::Marker.as_str(), &all.by_marker, false),
        (Grouping::Pipeline.as_str(), &all.by_pipeline, false),
        (Grouping::Shader.as_str(), &all.by_shader, false),
    ] {
        totals(writer, grouped_by, groups, all.unit)?;
        if has_metrics {
            metrics(writer, grouped_by, groups)?;
        }
    }
    Ok(())
}

fn totals(
    writer: Writer,
    grouped_by: &str,
    groups: &[Group],
    unit: Option<CostUnit>,
) -> Result<()> {
    let mut table = writer.table("statistics");
    for (group, rank) in groups.iter().zip(1_u32..) {
        let (totals, costs) = (&group.totals, group.cost_percentiles);
        insert!(
            table,
            grouped_by = grouped_by,
            rank = rank,
            group_id = group.id,
            name = group.name,
            draw_count = group.draw_count,
            measured_count = group.measured_count,
            is_rough = group.is_rough,
            gpu_ns = group.cost.filter(|_| unit == Some(CostUnit::Ns)),
            clocks = totals.clocks,
            share = group.share,
            vertices = totals.vertices,
            triangles = totals.triangles,
            fragments = totals.fragments,
            read_bytes = totals.read_bytes,
            write_bytes = totals.write_bytes,
            mean_confidence = group.mean_confidence,
            cost_min = costs.map(|it| it.min),
            cost_p50 = costs.map(|it| it.p50),
            cost_p90 = costs.map(|it| it.p90),
            cost_p95 = costs.map(|it| it.p95),
            cost_p99 = costs.map(|it| it.p99),
            cost_max = costs.map(|it| it.max),
        )?;
    }
    Ok(())
}

fn metrics(writer: Writer, grouped_by: &str, groups: &[Group]) -> Result<()> {
    let mut table = writer.table("metric_statistics");
    for (group, rank) in groups.iter().zip(1_u32..) {
        for (position, metric) in group.metrics.iter().enumerate() {
            let values = &metric.percentiles;
            insert!(
                table,
                grouped_by = grouped_by,
                rank = rank,
                position = position,
                key = metric.key,
                draw_count = metric.count,
                total = metric.total,
                mean = metric.mean,
                correlation = metric.correlation,
                min = values.min,
                p50 = values.p50,
                p90 = values.p90,
                p95 = values.p95,
                p99 = values.p99,
                max = values.max,
            )?;
        }
    }
    Ok(())
}
