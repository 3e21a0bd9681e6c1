-- What the GPU was asked to do, and how long it took.

CREATE TABLE frame_passes (
    snapshot_id INTEGER NOT NULL,
    pass_id INTEGER NOT NULL,
    marker TEXT,
    width INTEGER,
    height INTEGER,
    gpu_ns REAL,
    gpu_ns_low REAL,
    gpu_ns_high REAL,
    method TEXT,
    reason TEXT,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    category TEXT,
    draw_count INTEGER NOT NULL,
    clocks INTEGER,
    overhead_ns REAL,
    layers INTEGER,
    queue INTEGER NOT NULL,
    submit INTEGER NOT NULL,
    renderpass_id INTEGER,
    framebuffer_id INTEGER,
    notes TEXT,
    PRIMARY KEY (snapshot_id, pass_id)
) WITHOUT ROWID;

CREATE TABLE attachments (
    snapshot_id INTEGER NOT NULL,
    pass_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    attachment_index INTEGER NOT NULL,
    attachment_type TEXT NOT NULL,
    texture_id INTEGER,
    resource_id INTEGER,
    width INTEGER,
    height INTEGER,
    format TEXT,
    samples INTEGER,
    load_op TEXT,
    store_op TEXT,
    is_resolve_target INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, pass_id, position)
) WITHOUT ROWID;

CREATE TABLE transfers (
    snapshot_id INTEGER NOT NULL,
    pass_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    api_name TEXT NOT NULL,
    parameters TEXT,
    source_texture_id INTEGER,
    destination_texture_id INTEGER,
    gpu_ns REAL,
    gpu_ns_low REAL,
    gpu_ns_high REAL,
    method TEXT,
    reason TEXT,
    PRIMARY KEY (snapshot_id, pass_id, position)
) WITHOUT ROWID;

CREATE TABLE draw_calls (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    -- No type: a numeric one would turn the dotted id "1.10" into 1.1.
    dc_id NOT NULL,
    api_name TEXT NOT NULL,
    pipeline_id INTEGER,
    parameters TEXT,
    vertex_count INTEGER,
    index_count INTEGER,
    instance_count INTEGER,
    first_vertex INTEGER,
    first_index INTEGER,
    vertex_offset INTEGER,
    first_instance INTEGER,
    draw_count INTEGER,
    group_count_x INTEGER,
    group_count_y INTEGER,
    group_count_z INTEGER,
    draw_index INTEGER NOT NULL,
    kind TEXT NOT NULL,
    pass_id INTEGER,
    marker TEXT,
    name TEXT NOT NULL,
    gpu_ns REAL,
    gpu_ns_low REAL,
    gpu_ns_high REAL,
    method TEXT,
    reason TEXT,
    vertices INTEGER,
    vertices_shaded INTEGER,
    primitives INTEGER,
    primitives_rasterized INTEGER,
    fragments INTEGER,
    samples_passed INTEGER,
    compute_invocations INTEGER,
    notes TEXT,
    PRIMARY KEY (snapshot_id, api_id)
) WITHOUT ROWID;

CREATE TABLE setpass (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    call_id INTEGER NOT NULL,
    call_name TEXT NOT NULL,
    parameters TEXT,
    position INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, api_id, position)
) WITHOUT ROWID;

CREATE TABLE experiments (
    snapshot_id INTEGER NOT NULL,
    experiment_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    pass_id INTEGER NOT NULL,
    api_id INTEGER,
    draw_count INTEGER NOT NULL,
    saving_ns REAL,
    saving_ns_low REAL,
    saving_ns_high REAL,
    reason TEXT,
    changes_other_draws INTEGER NOT NULL,
    shader_id INTEGER,
    replacement_file TEXT,
    pixels INTEGER,
    changed_pixels INTEGER,
    max_difference REAL,
    rms_difference REAL,
    PRIMARY KEY (snapshot_id, experiment_id)
) WITHOUT ROWID;

CREATE TABLE experiment_draws (
    snapshot_id INTEGER NOT NULL,
    experiment_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, experiment_id, api_id)
) WITHOUT ROWID;

CREATE VIEW passes AS
SELECT snapshot_id, pass_id, marker, width, height, gpu_ns, gpu_ns_low, gpu_ns_high, method, reason,
    name, kind, category, draw_count, clocks, overhead_ns, layers, queue, submit, notes
FROM frame_passes;

CREATE VIEW dc_render_targets AS
SELECT d.snapshot_id, d.api_id, a.attachment_index, a.attachment_type, a.resource_id,
    p.renderpass_id, p.framebuffer_id, a.width, a.height, a.format
FROM draw_calls AS d
JOIN frame_passes AS p USING (snapshot_id, pass_id)
JOIN attachments AS a USING (snapshot_id, pass_id);
