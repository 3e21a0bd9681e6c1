-- Hardware counters, for each draw and over time.

-- The counters that a snapshot has.
CREATE TABLE counters (
    snapshot_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (snapshot_id, key)
) WITHOUT ROWID;

CREATE TABLE metrics (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    clocks INTEGER,
    preemptions INTEGER,
    avg_preemption_delay REAL,
    read_total_bytes INTEGER,
    write_total_bytes INTEGER,
    tex_mem_read_bytes INTEGER,
    vertex_mem_read_bytes INTEGER,
    sp_mem_read_bytes INTEGER,
    avg_bytes_per_fragment REAL,
    avg_bytes_per_vertex REAL,
    fragments_shaded INTEGER,
    vertices_shaded INTEGER,
    reused_vertices INTEGER,
    pre_clipped_polygons INTEGER,
    lrz_pixels_killed INTEGER,
    avg_polygon_area REAL,
    avg_vertices_per_polygon REAL,
    prims_clipped_pct REAL,
    prims_trivially_rejected_pct REAL,
    tex_fetch_stall_pct REAL,
    tex_l1_miss_pct REAL,
    tex_l2_miss_pct REAL,
    tex_pipes_busy_pct REAL,
    linear_filtered_pct REAL,
    nearest_filtered_pct REAL,
    anisotropic_filtered_pct REAL,
    non_base_level_tex_pct REAL,
    l1_tex_cache_miss_per_pixel REAL,
    textures_per_fragment REAL,
    textures_per_vertex REAL,
    shaders_busy_pct REAL,
    shaders_stalled_pct REAL,
    time_alus_working_pct REAL,
    time_efus_working_pct REAL,
    time_shading_vertices_pct REAL,
    time_shading_fragments_pct REAL,
    time_compute_pct REAL,
    shader_alu_capacity_pct REAL,
    wave_context_occupancy_pct REAL,
    instruction_cache_miss_pct REAL,
    fragment_instructions INTEGER,
    fragment_alu_instr_full INTEGER,
    fragment_alu_instr_half INTEGER,
    fragment_efu_instructions INTEGER,
    vertex_instructions INTEGER,
    alu_per_fragment REAL,
    alu_per_vertex REAL,
    efu_per_fragment REAL,
    efu_per_vertex REAL,
    vertex_fetch_stall_pct REAL,
    stalled_on_system_mem_pct REAL,
    PRIMARY KEY (snapshot_id, api_id)
) WITHOUT ROWID;

-- The values of counters that have no column in `metrics`.
CREATE TABLE other_metrics (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (snapshot_id, api_id, key)
) WITHOUT ROWID;

CREATE TABLE series (
    snapshot_id INTEGER NOT NULL,
    series_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    category TEXT,
    process TEXT,
    key TEXT,
    unit TEXT,
    sample_count INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, series_id)
) WITHOUT ROWID;

CREATE TABLE series_samples (
    snapshot_id INTEGER NOT NULL,
    series_id INTEGER NOT NULL,
    sample_index INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    value REAL,
    PRIMARY KEY (snapshot_id, series_id, sample_index)
) WITHOUT ROWID;
