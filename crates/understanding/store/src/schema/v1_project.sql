-- Snapshots, and how they are filed.

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    description TEXT,
    color TEXT NOT NULL DEFAULT '#6366f1',
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);

CREATE TABLE versions (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT,
    ordinal INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (project_id, name)
);

CREATE TABLE snapshots (
    snapshot_id INTEGER PRIMARY KEY AUTOINCREMENT,
    sdp_name TEXT NOT NULL,
    run_name TEXT NOT NULL,
    snapshot_dir TEXT,
    ingested_at TEXT NOT NULL,
    snap_index INTEGER,
    capture_time TEXT,
    project_id TEXT NOT NULL,
    version_id TEXT NOT NULL,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    app TEXT,
    api TEXT,
    gpu TEXT,
    driver TEXT,
    device_model TEXT,
    is_software INTEGER NOT NULL,
    draw_count INTEGER NOT NULL,
    pass_count INTEGER NOT NULL,
    gpu_ns REAL,
    gpu_ns_low REAL,
    gpu_ns_high REAL,
    method TEXT,
    reason TEXT,
    clocks INTEGER,
    partial TEXT,
    throttled TEXT,
    notes TEXT NOT NULL,
    analyzed_at TEXT,
    cost_unit TEXT,
    frame_cost REAL,
    is_rough INTEGER NOT NULL DEFAULT 0,
    failed_stages TEXT NOT NULL DEFAULT '[]',
    content_hash TEXT NOT NULL UNIQUE,
    file_name TEXT NOT NULL,
    -- The order of storing, which ids lose when an import is replaced and clocks may never have had.
    sequence INTEGER NOT NULL UNIQUE
);
CREATE INDEX snapshots_by_name ON snapshots (name);
CREATE INDEX snapshots_by_source ON snapshots (snapshot_dir, snap_index);

-- The capture that each id stands for. A rebuild gets these rows back, so that the user's go to no other.
CREATE TABLE snapshot_identities (
    snapshot_id INTEGER PRIMARY KEY,
    content_hash TEXT NOT NULL UNIQUE,
    -- It was made here from its source, so that importing that again replaces it.
    is_converted INTEGER NOT NULL
);

-- Capture files that are to be removed. Without this, one that outlived a kill would be taken for
-- a file that is not indexed yet.
CREATE TABLE discarded_files (file_name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE sdp_files (
    path TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    size INTEGER,
    modified REAL,
    app TEXT,
    activity TEXT,
    device_model TEXT,
    device_manufacturer TEXT,
    device_platform TEXT,
    gpu_renderer TEXT,
    api TEXT,
    capture_time TEXT,
    snapshot_count INTEGER,
    analysis_dir TEXT,
    scan_dir TEXT,
    ingested_at TEXT NOT NULL,
    project_id TEXT NOT NULL,
    version_id TEXT NOT NULL,
    label TEXT,
    thumbnail TEXT
);

CREATE TABLE snapshot_descriptions (
    snapshot_id INTEGER PRIMARY KEY,
    screenshot_path TEXT,
    screenshot_width INTEGER,
    screenshot_height INTEGER,
    screenshot_size INTEGER,
    description TEXT,
    vlm_model TEXT,
    status TEXT,
    error_msg TEXT,
    generated_at TEXT
);
