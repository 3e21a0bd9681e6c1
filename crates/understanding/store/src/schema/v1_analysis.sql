-- What the analysis made of a frame, and the user's say in it.

-- The user's own data. It outlives re-analysis, and the replacing of an import.
CREATE TABLE label_corrections (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    category TEXT NOT NULL,
    subcategory TEXT NOT NULL,
    detail TEXT NOT NULL,
    reason_tags TEXT NOT NULL,
    corrected_at TEXT NOT NULL,
    PRIMARY KEY (snapshot_id, api_id)
) WITHOUT ROWID;

CREATE TABLE labels (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    category TEXT NOT NULL,
    subcategory TEXT NOT NULL,
    detail TEXT NOT NULL,
    reason_tags TEXT NOT NULL,
    confidence REAL,
    label_source TEXT NOT NULL,
    bottleneck_text TEXT,
    embedding BLOB,
    labeled_at TEXT NOT NULL,
    PRIMARY KEY (snapshot_id, api_id)
) WITHOUT ROWID;

CREATE TABLE frame_findings (
    snapshot_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    key TEXT NOT NULL,
    api_id INTEGER,
    pass_id INTEGER,
    cause TEXT NOT NULL,
    evidence TEXT NOT NULL,
    saving_ns REAL,
    saving_ns_low REAL,
    saving_ns_high REAL,
    saving_share REAL,
    advice TEXT NOT NULL,
    rule TEXT NOT NULL,
    title TEXT NOT NULL,
    subject TEXT NOT NULL,
    explanation TEXT NOT NULL,
    draw_count INTEGER NOT NULL,
    texture_id INTEGER,
    reason TEXT,
    PRIMARY KEY (snapshot_id, rank)
) WITHOUT ROWID;

CREATE TABLE finding_draws (
    snapshot_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, rank, api_id)
) WITHOUT ROWID;

CREATE TABLE statistics (
    snapshot_id INTEGER NOT NULL,
    grouped_by TEXT NOT NULL,
    rank INTEGER NOT NULL,
    group_id INTEGER,
    name TEXT,
    draw_count INTEGER NOT NULL,
    measured_count INTEGER NOT NULL,
    is_rough INTEGER NOT NULL,
    gpu_ns REAL,
    clocks INTEGER,
    share REAL,
    vertices INTEGER,
    triangles INTEGER,
    fragments INTEGER,
    read_bytes INTEGER,
    write_bytes INTEGER,
    mean_confidence REAL,
    cost_min REAL,
    cost_p50 REAL,
    cost_p90 REAL,
    cost_p95 REAL,
    cost_p99 REAL,
    cost_max REAL,
    PRIMARY KEY (snapshot_id, grouped_by, rank)
) WITHOUT ROWID;

CREATE TABLE metric_statistics (
    snapshot_id INTEGER NOT NULL,
    grouped_by TEXT NOT NULL,
    rank INTEGER NOT NULL,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    draw_count INTEGER NOT NULL,
    total REAL,
    mean REAL,
    correlation REAL,
    min REAL,
    p50 REAL,
    p90 REAL,
    p95 REAL,
    p99 REAL,
    max REAL,
    PRIMARY KEY (snapshot_id, grouped_by, rank, position)
) WITHOUT ROWID;

CREATE VIEW snapshot_stats AS
SELECT g.snapshot_id, g.name AS category, g.draw_count AS dc_count, g.clocks AS clocks_sum,
    round(100.0 * g.clocks / s.clocks, 2) AS clocks_pct, g.mean_confidence AS avg_conf,
    s.analyzed_at AS computed_at
FROM statistics AS g JOIN snapshots AS s USING (snapshot_id)
WHERE g.grouped_by = 'category';

CREATE VIEW draws AS
SELECT d.snapshot_id, d.api_id, d.draw_index, d.api_name, d.pass_id, d.marker, l.category,
    d.gpu_ns, d.gpu_ns_low, d.gpu_ns_high, d.method, d.reason, m.clocks,
    d.name, d.kind, l.subcategory, d.pipeline_id, p.name AS pipeline_name,
    d.vertices, d.vertices_shaded, d.primitives, d.primitives_rasterized, d.fragments,
    d.samples_passed, d.compute_invocations, d.notes
FROM draw_calls AS d
LEFT JOIN labels AS l USING (snapshot_id, api_id)
LEFT JOIN metrics AS m USING (snapshot_id, api_id)
LEFT JOIN pipelines AS p USING (snapshot_id, pipeline_id);

CREATE VIEW findings AS
SELECT snapshot_id, rank, key, api_id, pass_id, cause, evidence, saving_ns, saving_ns_low,
    saving_ns_high, saving_share, advice, rule, title, subject, explanation, draw_count, texture_id,
    reason
FROM frame_findings;
