//! The tools that only read, and the route behind each.

pub struct Entry {
    pub name: &'static str,
    /// As the OpenAPI document spells it.
    pub route: &'static str,
    pub shape: Shape,
    pub about: &'static str,
}

/// What the route's reply holds, and so how it is paged.
#[derive(Clone, Copy)]
pub enum Shape {
    Object,
    Rows,
    /// Long text, under this key.
    Text(&'static str),
    Picture,
    /// Any bytes.
    File,
}

const fn tool(name: &'static str, route: &'static str, shape: Shape, about: &'static str) -> Entry {
    Entry { name, route, shape, about }
}

/// For pysdp's aggregates, whose shapes have no room to say it.
macro_rules! with_caveat {
    ($text:literal) => {
        concat!(
            $text,
            " A metric leaves out the draws that lack it, which dc_count does not, and times include \
             estimates: is_rough in get_cost_groups says when that matters."
        )
    };
}

pub const TOOLS: &[Entry] = &[
    // pysdp's.
    tool(
        "get_snapshots",
        "/api/data/snapshots",
        Shape::Rows,
        "List the captured frames, the newest first. Other tools take a `snapshot_id` from \
         here.",
    ),
    tool(
        "get_draw_calls",
        "/api/data/draw_calls",
        Shape::Rows,
        "List a snapshot's draws and dispatches with their times, labels and counters. For the \
         costliest, sort by `cost` in `desc` order. Rows are wide: query_sql gives only the \
         columns you name.",
    ),
    tool(
        "get_dc_detail",
        "/api/data/dc/{api_id}",
        Shape::Object,
        "One draw's label, counters, shaders, textures and render targets, in pysdp's form. The \
         paths in it work with the get_file tools. get_draw also has its experiments.",
    ),
    tool(
        "get_available_metrics",
        "/api/data/available_metrics",
        Shape::Rows,
        "The metrics that vary among a snapshot's draws.",
    ),
    tool(
        "get_clock_correlation",
        "/api/data/clock_correlation",
        Shape::Rows,
        "How well each metric predicts a draw's cost, by falling R². Cost is `clocks` where \
         there are counters, else `gpu_ns`.",
    ),
    tool(
        "get_label_correlations",
        "/api/data/label_correlations",
        Shape::Rows,
        "Pearson's r of one metric against cost, in each category of draws.",
    ),
    tool(
        "get_label_agg",
        "/api/data/label_agg",
        Shape::Rows,
        "One aggregate of one metric for each category of draws, the largest first.",
    ),
    tool(
        "get_label_agg_all",
        "/api/data/label_agg_all",
        Shape::Rows,
        with_caveat!("One aggregate of every metric for each category of draws."),
    ),
    tool(
        "get_label_agg_multi",
        "/api/data/label_agg_multi",
        Shape::Rows,
        with_caveat!(
            "Sum, median, minimum, maximum and variance of every metric for each category of draws."
        ),
    ),
    tool(
        "get_label_metrics",
        "/api/data/label_metrics",
        Shape::Rows,
        with_caveat!("A summary of each category of draws, the costliest first."),
    ),
    tool(
        "get_models",
        "/api/data/models",
        Shape::Rows,
        "The built-in queries that saved questions rest on.",
    ),
    tool(
        "get_questions",
        "/api/data/questions",
        Shape::Rows,
        "The saved questions' definitions. Nothing is run.",
    ),
    tool(
        "get_question",
        "/api/data/questions/{question_id}",
        Shape::Object,
        "One saved question's definition.",
    ),
    tool(
        "get_dashboards",
        "/api/data/dashboards",
        Shape::Rows,
        "The saved dashboards, each a list of questions.",
    ),
    tool(
        "get_dashboard",
        "/api/data/dashboards/{dashboard_id}",
        Shape::Object,
        "One saved dashboard.",
    ),
    tool(
        "get_file_read",
        "/api/files/read",
        Shape::Text("content"),
        "Read a text file in the project folder, such as a report or a draw's shader.",
    ),
    tool(
        "get_file_raw",
        "/api/files/raw",
        Shape::File,
        "A file in the project folder as it is: a picture, text, or else base64.",
    ),
    tool(
        "get_file_image",
        "/api/files/image",
        Shape::Picture,
        "Look at a picture in the project folder.",
    ),
    // Our own.
    tool(
        "get_findings",
        "/api/data/findings",
        Shape::Rows,
        "What makes a frame slow, ranked: the draws, the cause, the evidence, what a fix would \
         save, and advice. Start here.",
    ),
    tool(
        "get_passes",
        "/api/data/passes",
        Shape::Rows,
        "A snapshot's render, compute and transfer passes with their times, in execution order.",
    ),
    tool(
        "get_pass",
        "/api/data/passes/{pass_id}",
        Shape::Object,
        "One pass's attachments, loads and stores, overdraw and transfers.",
    ),
    tool(
        "get_draw",
        "/api/data/draws/{api_id}",
        Shape::Object,
        "Everything about one draw: its time with interval and method, experiments, findings, \
         state, shaders, textures and mesh.",
    ),
    tool(
        "get_cost_groups",
        "/api/data/groups",
        Shape::Rows,
        "A frame's cost summed by category, pass, marker, pipeline or shader, the costliest \
         first.",
    ),
    tool(
        "get_shader_source",
        "/api/data/draws/{api_id}/code",
        Shape::Text("text"),
        "A draw's shaders as text, each with its `shader_id`. Name a `stage` to get more of it \
         in one page.",
    ),
    tool(
        "query_sql",
        "/api/data/query",
        Shape::Rows,
        "Run one read-only SQLite query. The main views are `snapshots`, `draws` (snapshot_id, \
         api_id, draw_index, api_name, pass_id, marker, category, gpu_ns, gpu_ns_low, \
         gpu_ns_high, method, reason, clocks), `passes` and `findings`. `SELECT name, sql FROM \
         sqlite_schema` describes all.",
    ),
    tool(
        "compare_snapshots",
        "/api/data/diff",
        Shape::Object,
        "Compare two builds: the frame's, each pass's and each draw's change of cost with its \
         interval, and what differs in the work (shader source, textures, geometry, state). Only \
         a `verdict` of slower or faster is beyond the noise, and none counts if there are \
         `obstacles`.",
    ),
    tool(
        "check_snapshot",
        "/api/data/check",
        Shape::Object,
        "Say whether a build passes against a baseline, a TOML budget, or both, as CI would.",
    ),
    tool(
        "get_trend",
        "/api/data/trend",
        Shape::Object,
        "A frame's cost in each version of a project, with the snapshots to compare.",
    ),
    tool(
        "get_telemetry",
        "/api/data/telemetry",
        Shape::Object,
        "Whether the device was throttled while a frame was measured, and the range of its loads, \
         clocks, temperatures and power then. The samples are in the table series_samples.",
    ),
    tool("get_screenshot", "/api/images/screenshot", Shape::Picture, "Look at the frame."),
    tool(
        "get_finding_image",
        "/api/images/finding",
        Shape::Picture,
        "Look at the picture that shows a finding best.",
    ),
    tool(
        "get_pass_image",
        "/api/images/pass",
        Shape::Picture,
        "Look at what a pass left in an attachment.",
    ),
    tool(
        "get_overdraw_image",
        "/api/images/overdraw",
        Shape::Picture,
        "Look at a heat map of how often a pass shaded each pixel.",
    ),
    tool(
        "get_draw_image",
        "/api/images/coverage",
        Shape::Picture,
        "Look at the pixels that a draw covers, marked on its pass's picture. Only costly draws \
         have one.",
    ),
    tool(
        "get_texture_image",
        "/api/images/texture",
        Shape::Picture,
        "Look at a texture that a draw uses.",
    ),
];
