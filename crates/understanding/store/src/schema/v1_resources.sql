-- What draws use.

CREATE TABLE pipelines (
    snapshot_id INTEGER NOT NULL,
    pipeline_id INTEGER NOT NULL,
    name TEXT,
    layout_id INTEGER,
    PRIMARY KEY (snapshot_id, pipeline_id)
) WITHOUT ROWID;

CREATE TABLE shader_stages (
    snapshot_id INTEGER NOT NULL,
    pipeline_id INTEGER NOT NULL,
    stage TEXT NOT NULL,
    module_id INTEGER,
    entry_point TEXT,
    file_path TEXT,
    -- A ray tracing pipeline has several shaders of one stage.
    position INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, pipeline_id, position)
) WITHOUT ROWID;

CREATE TABLE shaders (
    snapshot_id INTEGER NOT NULL,
    shader_id INTEGER NOT NULL,
    stage TEXT NOT NULL,
    name TEXT,
    entry_point TEXT,
    code_hash TEXT,
    instructions INTEGER,
    alu INTEGER,
    transcendental INTEGER,
    full_precision INTEGER,
    half_precision INTEGER,
    texture_samples INTEGER,
    branches INTEGER,
    loops INTEGER,
    discards INTEGER,
    writes_depth INTEGER,
    writes_storage INTEGER,
    PRIMARY KEY (snapshot_id, shader_id)
) WITHOUT ROWID;

CREATE TABLE driver_statistics (
    snapshot_id INTEGER NOT NULL,
    pipeline_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    executable TEXT NOT NULL,
    name TEXT NOT NULL,
    value REAL,
    PRIMARY KEY (snapshot_id, pipeline_id, position)
) WITHOUT ROWID;

CREATE TABLE textures (
    snapshot_id INTEGER NOT NULL,
    texture_id INTEGER NOT NULL,
    width INTEGER,
    height INTEGER,
    depth INTEGER,
    format TEXT,
    layers INTEGER,
    levels INTEGER,
    file_path TEXT,
    name TEXT,
    samples INTEGER,
    gpu_bytes INTEGER,
    is_target INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, texture_id)
) WITHOUT ROWID;

CREATE TABLE dc_textures (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    texture_id INTEGER NOT NULL,
    PRIMARY KEY (snapshot_id, api_id, texture_id)
) WITHOUT ROWID;

CREATE TABLE meshes (
    snapshot_id INTEGER NOT NULL,
    api_id INTEGER NOT NULL,
    mesh_file TEXT,
    vertex_count INTEGER,
    face_count INTEGER,
    normal_count INTEGER,
    uv_count INTEGER,
    bbox_min TEXT,
    bbox_max TEXT,
    topology TEXT,
    bytes_per_vertex INTEGER,
    index_reuse REAL,
    PRIMARY KEY (snapshot_id, api_id)
) WITHOUT ROWID;

CREATE VIEW dc_shader_stages AS
SELECT DISTINCT d.snapshot_id, d.api_id, d.pipeline_id, s.stage
FROM draw_calls AS d
JOIN shader_stages AS s USING (snapshot_id, pipeline_id);
