-- What users make in the web UI, and what the server needs to notice changes.

CREATE TABLE questions (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    model_name TEXT NOT NULL,
    model_params TEXT NOT NULL,
    viz_type TEXT NOT NULL,
    viz_config TEXT NOT NULL DEFAULT '{}',
    is_builtin INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);

CREATE TABLE dashboards (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    question_ids TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    updated_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);

INSERT INTO questions (id, title, model_name, model_params, viz_type, is_builtin) VALUES
    ('builtin-category-breakdown', 'Cost by category', 'category_breakdown', '{}', 'bar_chart', 1),
    ('builtin-top-bottleneck-dcs', 'Costliest draws', 'top_bottleneck_dcs', '{"top_n":20}', 'table', 1),
    ('builtin-label-quality', 'Confidence of the labels', 'label_quality', '{}', 'bar_chart', 1);

INSERT INTO dashboards (id, title, question_ids) VALUES ('builtin-overview', 'Overview',
    '["builtin-category-breakdown","builtin-top-bottleneck-dcs","builtin-label-quality"]');

-- The user's choices for a snapshot; NULL leaves what its capture says.
CREATE TABLE snapshot_preferences (
    snapshot_id INTEGER PRIMARY KEY,
    name TEXT,
    version_id TEXT,
    rotation INTEGER NOT NULL DEFAULT 0
);

-- Files in the project folder that were imported unasked, so that a deleted snapshot stays deleted.
CREATE TABLE dropped_files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;

-- Making one means reading the whole frame.
CREATE TABLE thumbnails (snapshot_id INTEGER PRIMARY KEY, png BLOB NOT NULL);

-- Counts a snapshot's analyses, so that a process can tell that what it remembers is out of date.
ALTER TABLE snapshots ADD revision INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER count_analyses AFTER UPDATE OF analyzed_at ON snapshots BEGIN
    UPDATE snapshots SET revision = revision + 1 WHERE snapshot_id = new.snapshot_id;
END;

-- Copies of other tables' values in a form that is quick to read. No promise is made about them.
CREATE TABLE packed_columns (
    snapshot_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (snapshot_id, name)
);
