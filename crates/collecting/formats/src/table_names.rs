//! What the writers and the reader of drawscope's own tables must agree on.

use std::borrow::Cow;

pub(crate) const JSON_FORMAT: &str = "drawscope-export";
/// Raised only by a change that an older release could not read correctly.
pub(crate) const JSON_VERSION: u32 = 1;

/// Every other column of the draws table is a counter.
pub(crate) const DRAW_COLUMNS: [&str; 41] = [
    "api_id",
    "draw_index",
    "dc_id",
    "api_name",
    "kind",
    "pass_id",
    "marker",
    "category",
    "gpu_ns",
    "gpu_ns_low",
    "gpu_ns_high",
    "samples",
    "method",
    "reason",
    "subcategory",
    "detail",
    "reason_tags",
    "confidence",
    "label_source",
    "bottleneck_text",
    "markers",
    "pipeline_id",
    "parameters",
    "vertex_count",
    "index_count",
    "instance_count",
    "first_vertex",
    "first_index",
    "vertex_offset",
    "first_instance",
    "draw_count",
    "group_count_x",
    "group_count_y",
    "group_count_z",
    "work_vertices",
    "work_vertices_shaded",
    "work_primitives",
    "work_primitives_rasterized",
    "work_fragments",
    "work_samples_passed",
    "work_compute_invocations",
];

/// Stands before a counter's key where that alone would not do as a column's name.
pub(crate) const COUNTER_PREFIX: &str = "counter:";

/// Why the frame is partial and why it was throttled. A CSV export has each only where it applies.
pub(crate) const FLAW_COLUMNS: [&str; 2] = ["snapshot:partial", "snapshot:throttled"];

/// Puts an apostrophe before text that a spreadsheet would run as a formula, and before text that
/// [`unguarded`] would otherwise take an apostrophe or a space from.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

pub(crate) fn unguarded(text: &str) -> &str {
    let text = text.trim_start();
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(|c: char| c.is_whitespace() || "=+-@".contains(c))
}
